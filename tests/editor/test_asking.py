import pytest

from tests.support.editor import CTRL_W, ESC
from tests.support.endpoint import Gate, delta, error


def test_an_answer_streams_into_a_read_only_split_on_the_right(editor, endpoint):
    endpoint.reply("A macro ", gate := Gate(), "replays keys.")
    editor.ex("AI What is a Vim macro?")
    editor.see("A macro")
    editor.see("test-model | streaming")
    assert editor.windows == ["", "[AI Response]"]
    assert editor.eval("winnr()") == 1
    assert editor.eval("winlayout()[0]") == "row"
    assert editor.eval("[getwinvar(2, '&buftype'), getwinvar(2, '&modifiable')]") == ["nofile", 0]
    gate.set()
    editor.see("A macro replays keys.")
    editor.see("test-model | 42 tokens")
    assert editor.answer == "▌ What is a Vim macro?\n\nA macro replays keys."


@pytest.mark.parametrize(
    "prompt",
    [
        'what do % and # mean in "a|b" $(date) `id` <cword> <lt> \\n  two  spaces ',
        "--help",
        "/usr/bin/env or not?",
        "/foo\\|bar",
        "@../../x hello",
        "é語🙂 it's",
    ],
)
def test_a_prompt_arrives_exactly_as_typed(editor, endpoint, prompt):
    editor.ask(f"AI {prompt}")
    assert [request.prompt for request in endpoint.requests] == [prompt]


def test_lower_case_ai_asks_and_other_uses_of_ai_stay(editor, endpoint):
    editor.type(f"ione\rsaid{ESC}gg")
    editor.ex("set ai")
    editor.type("/ai\r")
    assert editor.eval("[&autoindent, @/, line('.')]") == [1, "ai", 2]
    editor.ask("ai is ai a word?")
    editor.ask("2ai! and this?")
    assert endpoint.requests[0].prompt == "is ai a word?"
    assert endpoint.requests[1].said == ["[No Name]:2\n```\nsaid\n```\n\nand this?"]


def test_loading_the_plugin_starts_nothing_and_typing_a_question_starts_the_server(
    editor, endpoint
):
    editor.ex("set nonumber")
    assert not editor.servers()
    assert "autoload/vimai" not in editor.eval("execute('scriptnames')")
    editor.type(f"{editor.colon}AI Wha")
    editor.until(lambda: endpoint.gets)
    assert len(editor.servers()) == 1
    assert not endpoint.requests


def test_the_status_line_says_waiting_until_the_first_word(editor, endpoint):
    endpoint.reply(Gate())
    editor.ex("AI hello")
    editor.see("test-model | waiting")


def test_earlier_turns_go_with_each_question(editor, endpoint):
    editor.ask("AI one")
    editor.ask("AI two")
    assert endpoint.requests[1].said == ["one", "Answer 1.", "two"]
    assert editor.answer == "▌ one\n\nAnswer 1.\n\n▌ two\n\nAnswer 2."


def test_the_next_question_brings_a_closed_window_back(editor):
    editor.ask("AI one")
    editor.type(f"{CTRL_W}l")
    editor.ex("q")
    assert editor.windows == [""]
    editor.ask("AI two")
    editor.see("Answer 1.")
    editor.see("Answer 2.")


def test_cancel_closes_the_connection_and_keeps_what_arrived(editor, endpoint, machine):
    endpoint.reply("Half an", Gate(), " answer")
    editor.ex("AI one")
    editor.shows("Half an")
    editor.ask("AICancel")
    editor.until(lambda: endpoint.requests[0].hung_up)
    assert editor.answer.endswith("Half an\n\n✗ cancelled")
    editor.ask("AI two")
    assert endpoint.requests[1].said == ["one", "Half an", "two"]


def test_a_question_asked_during_another_waits_its_turn(editor, endpoint):
    endpoint.reply("First", gate := Gate(), " ends.")
    editor.ex("AI one")
    editor.shows("First")
    editor.ex("AI two\r")
    editor.ex("AI three")
    editor.see("2 queued")
    assert len(endpoint.requests) == 1
    gate.set()
    editor.settle()
    assert endpoint.requests[-1].said == ["one", "First ends.", "two", "Answer 2.", "three"]


def test_the_view_follows_the_stream_until_the_reader_moves_up(editor, endpoint):
    lines = [f"line {n}\n" for n in range(300)]
    first, second = Gate(), Gate()
    endpoint.reply(*lines[:100], first, *lines[100:200], second, *lines[200:])
    editor.ex("AI count")
    editor.see("line 99")
    editor.type(f"{CTRL_W}lgg")
    first.set()
    editor.shows("line 199")
    assert editor.eval("[line('.'), line('w0')]") == [1, 1]
    editor.type("G")
    second.set()
    editor.see("line 299")


def test_the_view_follows_a_line_that_is_taller_than_the_window(editor, endpoint):
    endpoint.reply("word " * 900, "middle ", gate := Gate(), "word " * 9000, "finish")
    editor.ex("AI hello")
    editor.see("middle")
    gate.set()
    editor.see("finish")


def syntax_at(editor, text):
    line = editor.answer.split("\n").index(text) + 1
    names = f"map(synstack({line}, 1), {{_, id -> synIDattr(id, ''name'')}})"
    return editor.eval(f"win_execute(win_getid(2), 'echon join({names})')")


def test_markdown_and_fenced_code_are_highlighted_and_an_open_fence_ends_with_its_turn(
    editor, endpoint
):
    endpoint.reply("# Title\n```py\nimport os\n```\nplain\n```\nnever closed")
    editor.ask("AI one")
    editor.ask("AI two")
    editor.until(lambda: "pythonInclude" in syntax_at(editor, "import os"))
    assert syntax_at(editor, "# Title") == "vimaiHeading"
    assert syntax_at(editor, "plain") == syntax_at(editor, "Answer 2.") == ""
    assert syntax_at(editor, "▌ two") == "vimaiQuestion"


def test_reasoning_is_folded_and_left_out_of_the_yanked_answer(editor, endpoint):
    endpoint.reply(delta(reasoning_content="hmm\nlet me see"), "<think>more</think>\n\nFour.")
    editor.ask("AI 2 + 2?")
    editor.see("reasoning, 2 lines")
    assert "let me see" not in editor.screen
    editor.type(f"{CTRL_W}lgy")
    assert editor.eval('@"') == "Four.\n"


def test_an_answer_is_only_text(editor, endpoint):
    text = "\x1b]0;title\x07\x1b[2J\ra\n:!rm x\n```2html\n```\nvim: set ft=sh modifiable:"
    endpoint.reply(text, "\0")
    editor.ex("set modeline")
    editor.ask("AI hello")
    editor.ex("AIToggle | AIToggle | wincmd l | doautocmd BufEnter")
    assert editor.answer.endswith(text + "␀")
    assert editor.eval("[&filetype, &modifiable, winnr('$')]") == ["vimai", 0, 2]
    assert b"\x1b]0;title" not in editor.output


@pytest.mark.parametrize(
    ("keys", "mode"),
    [("oalp\x0e", "ic"), ("A!", "i"), ("Vj", "V"), ("q:", "n"), ("/al", "c"), ("gt", "n")],
    ids=["completion", "insert", "visual", "command-line window", "search", "another tab"],
)
def test_text_that_arrives_disturbs_no_mode(editor, endpoint, keys, mode):
    endpoint.reply("one", gate := Gate(), "\ntwo" * 50, " end")
    editor.type(f"ialpha\ralpine{ESC}gg")
    editor.ex("tabnew | tabfirst")
    editor.ex("AI hello")
    editor.shows("one")
    editor.press(keys)
    editor.until(lambda: editor.eval("mode(1)") == mode and editor.eval("state('m')") == "")
    if mode == "n":
        editor.until(lambda: editor.eval("bufnr()") != 1)
    place = "[mode(1), win_getid(), getpos('.'), getpos('v'), pumvisible()]"
    before = editor.eval(place)
    gate.set()
    editor.until(lambda: editor.machine.saved())
    if keys != "q:":
        editor.shows("two end")
    assert editor.eval(place) == before
    editor.type("\r" if keys == "q:" else ESC)
    editor.shows("two end")


def test_text_that_arrives_inside_an_expression_map_or_an_operator_waits_its_time(editor, endpoint):
    endpoint.reply("one", first := Gate(), " two")
    endpoint.reply(second := Gate(), "three")
    editor.ex("call setline(1, ['a', 'b', 'c']) | nnoremap <expr> gz getcharstr()")
    editor.ex("AI hello")
    editor.shows("one")
    editor.press("gz")
    first.set()
    editor.until(editor.machine.saved)
    editor.type("j")
    editor.shows("one two")
    editor.ex("AI again")
    editor.press("d")
    second.set()
    editor.until(lambda: editor.machine.saved() == [["hello", "again"]])
    editor.type("j")
    editor.shows("three")
    assert editor.lines() == ["a"]


def test_a_message_waits_while_the_user_types_a_command(editor, endpoint):
    endpoint.reply(gate := Gate(), "one")
    editor.ex("AI hello")
    editor.ex("AIToggle")
    editor.type(f"{editor.colon}echo 'half")
    gate.set()
    editor.settle()
    assert "the answer is done" not in editor.messages
    editor.see(":echo 'half")
    editor.type("'\r")
    editor.see("the answer is done")


def test_an_insert_that_text_arrived_during_is_one_undo_step(editor, endpoint):
    endpoint.reply("one", gate := Gate(), "\ntwo")
    editor.ex("AI hello")
    editor.shows("one")
    editor.press("ibefore")
    editor.see("before")
    gate.set()
    editor.shows("two")
    editor.type(f" after{ESC}u")
    assert editor.lines() == [""]


def test_wiping_the_buffer_in_mid_answer_loses_no_text(editor, endpoint):
    endpoint.reply("one", gate := Gate(), " two")
    editor.ex("AI hello")
    editor.shows("one")
    editor.ex("execute 'bwipeout' winbufnr(2)")
    gate.set()
    editor.settle()
    editor.ex("AIToggle")
    assert editor.answer == "▌ hello\n\none two"


def test_a_failure_is_one_line_and_the_question_is_kept(editor, endpoint):
    endpoint.reply(error(401, "Missing bearer"))
    editor.ask("AI hello")
    assert editor.answer.endswith(
        "no credential was sent; set OPENAI_API_KEY for this endpoint, or VIMAI_AUTH"
    )
    assert "Press ENTER" not in editor.screen
    editor.ask("AI /retry")
    assert endpoint.requests[1].said == ["hello"]


def test_user_events_and_the_status_function_follow_an_answer(launch, endpoint):
    editor = launch(
        vimrc="let g:seen = []\n"
        "autocmd User VimaiAnswerStart,VimaiAnswerEnd "
        "call add(g:seen, expand('<amatch>') .. ' ' .. vimai#status())"
    )
    assert editor.eval("vimai#status()") == ""
    editor.ask("AI hello")
    editor.ask("AI /clear")
    assert editor.eval("g:seen") == [
        "VimaiAnswerStart test-model | waiting",
        "VimaiAnswerEnd test-model | 42 tokens",
    ]


def test_text_is_unchanged_under_the_c_locale(launch, machine, endpoint):
    machine.env["LANG"] = "C"
    machine.write("a.txt", "café 語\n")
    endpoint.reply("naïve 語")
    editor = launch("a.txt")
    editor.ask("%AI what is it?")
    editor.ex(f"call writefile(getbufline(winbufnr(2), '$'), '{machine.project}/out')")
    assert "café 語" in endpoint.requests[0].prompt
    assert (machine.project / "out").read_text() == "naïve 語\n"
