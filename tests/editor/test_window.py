import pytest

from tests.support.editor import CTRL_C, CTRL_W, ESC
from tests.support.endpoint import Gate, error


def enter(editor):
    editor.ex("call win_gotoid(bufwinid(vimai#transcript#number()))")


def size(editor):
    return editor.eval("[winwidth(vimai#window#id()), winheight(vimai#window#id())]")


@pytest.mark.parametrize("position", ["right", "float"])
def test_a_follow_up_is_typed_below_text_that_is_still_streaming(launch, endpoint, position):
    editor = launch(vimrc=f"let g:vimai_window = '{position}'")
    endpoint.reply("one", gate := Gate(), "\nmore" * 40, " end")
    editor.ex("AI first")
    editor.shows("one")
    enter(editor)
    editor.type("\rsec")
    assert editor.eval("mode()") == "i"
    gate.set()
    editor.see("more end")
    editor.type("ond\r")
    editor.see("Answer 2.")
    assert endpoint.requests[1].prompt == "second"
    assert editor.eval("[bufname(), mode(), winnr('$')]") == ["[AI Response]", "n", 2]


def test_escape_keeps_a_follow_up_and_q_discards_it(editor, endpoint):
    editor.ask("AI first")
    enter(editor)
    editor.type(f"\rdraft{ESC}")
    editor.ex("AIToggle")
    assert editor.windows == [""]
    editor.ex("AIToggle")
    enter(editor)
    editor.type(f"\r more{ESC}")
    assert editor.lines() == ["draft more"]
    editor.type(f"q\r{ESC}")
    assert editor.lines() == [""]
    assert len(endpoint.requests) == 1


def test_a_follow_up_that_fails_is_back_the_next_time(editor, endpoint):
    editor.ask("AI first")
    endpoint.reply(error(500, "down"))
    enter(editor)
    editor.type("\rsecond\r")
    editor.settle()
    editor.type("\r")
    assert editor.lines() == ["second"]


def test_gy_yanks_the_last_answer_and_y_stays_vims(editor, endpoint):
    editor.ask("AI one")
    endpoint.reply("▌ not a question\r", "\n· not a tool\n")
    editor.ask("AI two")
    enter(editor)
    editor.type('"agy')
    assert editor.eval("@a") == "▌ not a question\n· not a tool\n"
    assert editor.eval("get(maparg('y', 'n', 0, 1), 'buffer')") == 0
    editor.type("[[")
    assert editor.eval("getline('.')") == "▌ two"
    editor.type("[[")
    assert editor.eval("getline('.')") == "▌ one"
    editor.type("]]")
    assert editor.eval("getline('.')") == "▌ two"


def test_a_hidden_answer_keeps_streaming_and_comes_back_in_any_tab(editor, endpoint):
    endpoint.reply("one", gate := Gate(), " two")
    editor.ex("AI hello")
    editor.shows("one")
    enter(editor)
    editor.type("q")
    assert editor.windows == [""]
    gate.set()
    editor.told("the answer is done")
    editor.ex("tabnew | AIToggle")
    editor.see("one two")
    assert editor.eval("[tabpagenr(), winnr()]") == [2, 1]


def test_ctrl_c_cancels(editor, endpoint):
    endpoint.reply("one", Gate())
    editor.ex("AI hello")
    editor.shows("one")
    enter(editor)
    editor.press(CTRL_C)
    editor.shows("cancelled")


def test_capital_q_cancels_closes_and_discards_the_view_but_not_the_conversation(editor, endpoint):
    endpoint.reply("one", Gate())
    editor.ex("AI hello")
    editor.ex("AI queued")
    editor.shows("one")
    enter(editor)
    editor.type("Q")
    editor.settle()
    assert (editor.windows, editor.answer) == ([""], "")
    editor.ask("AI next")
    assert editor.answer == "▌ next\n\nAnswer 2."
    assert endpoint.requests[1].said == ["hello", "one", "next"]


def test_a_size_set_by_hand_lasts_until_it_is_reset(launch, endpoint):
    editor = launch(vimrc="let g:vimai_window = {'width': 40}")
    editor.ask("AI hello")
    enter(editor)
    editor.type("2><+")
    assert size(editor)[0] == 50
    editor.type("M")
    assert size(editor)[0] > 110
    editor.type(f"M3{CTRL_W}>q")
    editor.ask("AI again")
    assert size(editor)[0] == 53
    enter(editor)
    editor.type("=q")
    editor.ex("AIToggle")
    assert size(editor)[0] == 40


def test_hiding_gives_the_other_windows_their_sizes_back(editor):
    editor.ex("vsplit | vertical resize 20 | split | resize 4")
    before = editor.eval("[winrestcmd(), winnr(), winnr('#')]")
    editor.ask("AI hello")
    editor.ex("AIToggle")
    assert editor.eval("[winrestcmd(), winnr(), winnr('#')]") == before


@pytest.mark.parametrize(
    ("setting", "command", "expected"),
    [
        ("left", "AI", ["row", 1, 1]),
        ("bottom", "AI", ["col", 2, 1]),
        ("tab", "AI", ["leaf", 1, 2]),
        ("right", "tab AI", ["leaf", 1, 2]),
        ("bottom", "vertical ai", ["row", 2, 1]),
        ("right", "topleft AI", ["col", 1, 1]),
    ],
)
def test_the_setting_or_a_modifier_places_the_window(launch, endpoint, setting, command, expected):
    editor = launch(vimrc=f"let g:vimai_window = '{setting}'")
    editor.ask(f"{command} hello")
    editor.see("Answer 1.")
    assert editor.eval("[winlayout()[0], win_id2win(vimai#window#id()), tabpagenr()]") == expected


def test_a_float_grows_from_its_top_edge_and_vim_gets_a_split(launch, endpoint):
    window = "{'position': 'float', 'width': 60, 'height': 20, 'grow': 1, 'min_height': 5}"
    editor = launch(vimrc=f"let g:vimai_window = {window}")
    endpoint.reply("start", first := Gate(), "\nline" * 7, second := Gate(), "\nline" * 30, " end")
    editor.ex("AI hello")
    editor.see("start")
    if not editor.is_nvim:
        assert editor.eval("winlayout()[0]") == "row"
        return
    editor.see("test-model | streaming")
    top = editor.eval("win_screenpos(vimai#window#id())")
    assert size(editor) == [60, 5]
    first.set()
    editor.until(lambda: size(editor) == [60, 10])
    second.set()
    editor.see("line end")
    assert size(editor) == [60, 20]
    assert editor.eval("win_screenpos(vimai#window#id())") == top


def test_an_option_shows_only_the_current_exchange(launch, endpoint):
    editor = launch(vimrc="let g:vimai_exchange_only = 1")
    editor.ask("AI one")
    editor.ask("AI two")
    assert editor.answer == "▌ two\n\nAnswer 2."
    assert endpoint.requests[1].said == ["one", "Answer 1.", "two"]


def test_the_keys_are_listed_as_they_are_set(launch, endpoint):
    editor = launch(vimrc="let g:vimai_keys = {'yank': 'Y'}")
    editor.ask("AI one")
    enter(editor)
    editor.type("g?")
    editor.see("Y      yank the last answer")
    editor.type("q")
    assert editor.eval("bufname()") == "[AI Response]"


def test_places_in_an_answer_open_in_the_code_window_or_fill_the_quickfix_list(
    launch, endpoint, machine
):
    machine.git("init")
    for name in ("src/a.py", "src/my b.py", "c|d.py"):
        machine.write(name, "1\n2\n3\n")
    endpoint.reply("See src/a.py:3, `src/my b.py:2-3` and gone.py:1.\nAlso (c|d.py:1) at 10:30.")
    editor = launch("src/a.py")
    editor.ask("AI where?")
    enter(editor)
    editor.type("3Gfbgf")
    assert editor.eval("[winnr(), expand('%:t'), line('.')]") == [1, "my b.py", 2]
    enter(editor)
    editor.type("gq")
    listed = "map(getqflist(), {_, each -> [fnamemodify(bufname(each.bufnr), ':t'), each.lnum]})"
    assert editor.eval(listed) == [["a.py", 3], ["my b.py", 2], ["c|d.py", 1]]


@pytest.mark.parametrize(
    ("place", "layout"), [("split", "col"), ("vsplit", "row"), ("float", None)]
)
def test_a_setting_places_the_terminal_and_the_answer_steps_aside(launch, endpoint, place, layout):
    editor = launch(vimrc=f"let g:vimai_terminal = '{place}'")
    editor.ask("AI one")
    editor.ex("AITerminal")
    editor.see("Ask away")
    assert "[AI Response]" not in editor.windows
    assert editor.eval("winlayout()[0]") == (layout or ("leaf" if editor.is_nvim else "row"))
    editor.press("\x04")
    editor.until(lambda: editor.windows == [""])
    editor.ex("AIToggle")
    editor.see("Answer 1.")


def test_a_narrow_status_line_keeps_the_model_and_the_tokens(launch, endpoint):
    editor = launch(columns=80)
    editor.ask("AI one")
    editor.see(" test-model | 42 tokens")


def test_a_failed_question_does_not_show_the_tokens_of_the_last(editor, endpoint):
    editor.ask("AI one")
    assert editor.eval("vimai#status()") == "test-model | 42 tokens"
    endpoint.reply(error(401, "Missing bearer"))
    editor.ask("AI two")
    assert editor.eval("vimai#status()") == "test-model"


def test_the_code_keeps_its_room_after_the_window_had_the_whole_screen(editor):
    editor.ask("AI one")
    usual = size(editor)
    enter(editor)
    editor.type(f"{CTRL_W}J")
    editor.ex("AIToggle | AIToggle")
    assert size(editor) == usual


def test_a_question_that_waited_leaves_the_reader_in_place(editor, endpoint):
    endpoint.reply("line\n" * 60, gate := Gate())
    editor.ex("AI one")
    editor.ex("AI two")
    editor.shows("line\n" * 60)
    enter(editor)
    editor.type("5G")
    gate.set()
    editor.shows("Answer 2.")
    assert editor.eval("line('.')") == 5


def test_reloading_the_window_keeps_its_text(editor):
    editor.ask("AI one")
    enter(editor)
    editor.ex("edit")
    assert editor.answer == "▌ one\n\nAnswer 1."
    assert editor.eval("synIDattr(synID(1, 5, 0), 'name')") == "vimaiQuestion"


def test_a_tab_that_opens_late_does_not_take_the_typing(launch, endpoint, machine):
    editor = launch(machine.write("a.py", "def f():\n    pass\n"))
    editor.type(f"{editor.colon}tab AIAsk why\rOone")
    editor.settle()
    editor.type(" two")
    assert editor.lines()[0] == "one two"


def test_a_path_is_found_among_brackets_and_other_scripts(editor, endpoint, machine):
    for name in ("app/(auth)/[id]/page.tsx", "a.py", "é.py"):
        machine.write(name, "\n" * 9)
    endpoint.reply("app/(auth)/[id]/page.tsx:2, “a.py:9”, 在a.py:8中, (é.py:3) [a.py:4](a.py:4).")
    editor.ask("AI where?")
    enter(editor)
    editor.type("gq")
    assert editor.eval("map(getqflist(), 'v:val.lnum')") == [2, 9, 8, 3, 4]
