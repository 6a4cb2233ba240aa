import pytest

from tests.support.editor import CTRL_C, CTRL_V, ESC, TAB
from tests.support.endpoint import Gate, calls

APP = """\
import os


@cache
def load(path):
    return open(path).read()


def save(path, text):
    open(path, "w").write(text)
"""
LOAD = "@cache\ndef load(path):\n    return open(path).read()"
SAVE = 'def save(path, text):\n    open(path, "w").write(text)'
MAPS = "map gA <Plug>(vimai-ask)\nmap g+ <Plug>(vimai-add)"


def block(label, text, language="python"):
    return f"{label}\n```{language}\n{text}\n```"


@pytest.fixture
def app(machine):
    machine.git("init")
    return machine.write("src/app.py", APP)


@pytest.fixture
def editor(launch, endpoint, app):
    return launch(app, vimrc=MAPS)


def test_a_range_is_sent_labelled_and_the_window_shows_only_the_label(editor, endpoint):
    editor.ask("9,10AI why?")
    assert endpoint.requests[0].prompt == f"{block('src/app.py:9-10', SAVE)}\n\nwhy?"
    assert editor.answer == "▌ why?\n▌+ src/app.py:9-10\n\nAnswer 1."


def test_ask_sends_the_unsaved_function_around_the_cursor_with_a_default_question(editor, endpoint):
    editor.type(f"ggOimport sys{ESC}7GA  # new{ESC}")
    editor.ask("AIAsk")
    code, question = endpoint.requests[0].prompt.split("\n\n")
    assert code == block("src/app.py:5-7", f"{LOAD}  # new")
    assert question.startswith("Explain what this code does")
    assert editor.answer.startswith(f"▌ {question}")


def test_a_typed_question_is_about_the_text_as_it_is_now(editor, endpoint, machine):
    def ask():
        editor.press(f"{editor.colon}AIAsk! why")
        editor.until(lambda: editor.eval("getcmdline()").endswith("why") and editor.servers())
        editor.type("?\r")
        editor.settle()
        return endpoint.requests[-1].prompt

    editor.type("9Gg+")
    editor.settle()
    editor.type("5G")
    assert block("src/app.py:4-6", LOAD) in ask()
    editor.type(f"ggOimport sys{ESC}6G")
    assert block("src/app.py:5-7", LOAD) in ask()
    editor.servers()[0].kill()
    editor.until(lambda: not editor.eval("vimai#client#is_ready()"))
    assert block("src/app.py:5-7", LOAD) in ask()
    editor.ex(f"split +1 {machine.write('b.py', SAVE + '  # b')}")
    prompt = ask()
    assert block("b.py:1-2", f"{SAVE}  # b") in prompt
    assert block("src/app.py:10-11", SAVE) in prompt


def test_outside_a_function_one_line_says_to_select_a_range(editor, endpoint):
    editor.ask("AIAsk why?")
    editor.told("select a range")
    assert editor.windows == ["app.py"]
    editor.ask("%AIAsk why?")
    assert [each.prompt.split("\n")[0] for each in endpoint.requests] == ["src/app.py:1-10"]


def test_neovim_finds_functions_in_other_languages_with_its_own_parser(editor, endpoint):
    editor.ex("enew | set filetype=glsl")
    editor.ex("call setline(1, ['int x;', 'void main() {', '  f();', '}']) | 3")
    if editor.is_nvim:
        editor.ex("lua vim.treesitter.language.register('c', 'glsl')")
    editor.ask("AIAsk why?")
    if editor.is_nvim:
        assert endpoint.requests[0].prompt.startswith("[No Name]:2-4\n```glsl\nvoid main")
    else:
        editor.told("select a range")


@pytest.mark.parametrize(
    ("keys", "label", "text"),
    [("lvjl", "1-2", "éb語\nc語d"), (f"{CTRL_V}j$", "1-2", "aéb語\nc語dé"), ("jV", "2", "c語dé")],
    ids=["characters", "block", "line"],
)
def test_a_visual_map_sends_exactly_the_selection(launch, machine, endpoint, keys, label, text):
    machine.write("a.txt", "aéb語\nc語dé\n")
    editor = launch("a.txt", vimrc=f"{MAPS}\nset selection=inclusive virtualedit=")
    editor.ex("call setreg('\"', 'kept') | 2mark a")
    state = '[@", @0, getpos("\'a"), getpos("\'[")]'
    before = editor.eval(state)
    editor.type(f"{keys}gA")
    editor.settle()
    assert endpoint.requests[0].prompt.startswith(block(f"a.txt:{label}", text, "text"))
    assert editor.eval(state) == before
    assert editor.eval("mode()") == "n"


@pytest.mark.parametrize("way", ["visual", "range"])
def test_the_prompt_buffer_opens_with_the_code_attached(editor, endpoint, way):
    editor.type(f"9GVj{editor.leader}ai" if way == "visual" else f"{editor.colon}9,10AI\r")
    editor.see("app.py:9-10")
    editor.type(f"iwhy?{ESC}{editor.leader}s")
    editor.settle()
    assert endpoint.requests[0].prompt == f"{block('src/app.py:9-10', SAVE)}\n\nwhy?"


def test_the_default_question_can_open_as_a_draft_and_a_typed_one_goes_out(editor, endpoint):
    editor.ex("let [g:vimai_edit_question, g:vimai_references_question] = [1, 'Compare.']")
    editor.ask("9,10AIAdd")
    editor.ask("5 | AIAsk")
    editor.see("app.py:4-6 | 1 ref")
    assert editor.lines() == ["Compare."]
    editor.type(f"A Briefly.{ESC}{editor.leader}s")
    editor.ask("AIAsk typed")
    assert [each.prompt.split("\n")[-1] for each in endpoint.requests] == [
        "Compare. Briefly.",
        "typed",
    ]


def test_odd_bytes_and_fences_in_a_buffer_are_sent_as_text(launch, machine, endpoint):
    machine.write("a.md", b"```sh\r\nn\0ul \xe9 \xc3\xa9\r\n```\r\n")
    editor = launch("a.md", vimrc="set fileencodings=")
    editor.ask("edit ++enc=utf-8 ++bad=keep | redraw")
    editor.ask("%AI why?")
    expected = "a.md:1-3\n````markdown\n```sh\nn␀ul \ufffd é\n```\n````\n\nwhy?"
    assert endpoint.requests[0].prompt == expected


def test_too_much_code_is_refused_and_a_long_prompt_is_sent_whole(editor, endpoint):
    editor.ex("call setline(1, repeat('x', 2200000)) | set nowrap syntax=")
    editor.ask("1AI why?")
    assert "over the limit of 2 MiB" in editor.answer
    editor.ask("execute 'AI' repeat('y', 1000000)")
    assert [each.prompt for each in endpoint.requests] == ["y" * 1000000]
    assert "more bytes, sent but not shown" in editor.answer


def test_settings_and_the_projects_instructions_go_with_the_right_questions(editor, endpoint):
    editor.machine.write("AGENTS.md", "Use tabs.")
    editor.ex("let [g:vimai_system_prompt, g:vimai_references_prompt] = ['ALWAYS', 'REFS']")
    editor.ask("AI What is 2 + 2")
    editor.ask("1AI why?")
    editor.ask("9,10AIAdd")
    editor.ask("AI and now?")
    assert [each.system.split("\n\n")[1:] for each in endpoint.requests] == [
        ["ALWAYS"],
        ["ALWAYS"],
        ["ALWAYS", "REFS"],
    ]
    assert ["Use tabs." in each.prompt for each in endpoint.requests] == [False, True, False]


def test_references_go_first_and_are_not_sent_again_until_they_change(editor, endpoint):
    editor.type("5Gg+")
    editor.ask("9,10AI one")
    assert endpoint.requests[0].prompt.split("\n\n") == [
        block("src/app.py:4-6", LOAD),
        block("src/app.py:9-10", SAVE),
        "The question is about src/app.py:9-10, given above.",
        "one",
    ]
    editor.see("1 ref")
    editor.ask("AI two")
    editor.type(f"5GA  # changed{ESC}")
    editor.ask("AI three")
    assert endpoint.requests[1].prompt == "two"
    assert "# changed" in endpoint.requests[2].prompt


def test_asking_from_inside_a_reference_sends_it_once(editor, endpoint):
    editor.ask("%AIAdd")
    editor.ask("5 | AIAsk why?")
    assert endpoint.requests[0].prompt.count("def load") == 1
    assert "The question is about src/app.py:4-6" in endpoint.requests[0].prompt


@pytest.mark.parametrize(
    ("edits", "label", "text"),
    [
        ([f"ggOa\rb{ESC}"], "6-8", LOAD),
        (["gg2dd"], "2-4", LOAD),
        ([f"4GO# above{ESC}", f"7Go# below{ESC}"], "5-7", LOAD),
        ([f"4Go@new{ESC}"], "4-7", LOAD.replace("\n", "\n@new\n", 1)),
        (["4Gdd"], "4-5", LOAD.split("\n", 1)[1]),
        (["6Gdd"], "4-5", LOAD.rsplit("\n", 1)[0]),
        (["4G3dd", "u"], "4-6", LOAD),
        (["4G3dd", "Gp"], "8-10", LOAD),
        ([":4,6move 0\r"], "1-3", LOAD),
        ([":%!sed 1d\r"], "3-5", LOAD),
        ([":%!sed -e 1d -e s/path/p/\r"], "3-5", LOAD.replace("path", "p")),
        (["ggdd", ":edit!\r"], "4-6", LOAD),
        (["ggdd", ":write | bunload\r"], "3-5", LOAD),
        (["ggdd", ":bwipeout!\r"], "4-6", LOAD),
        ([":bwipeout | edit src/app.py\r", "ggdd"], "3-5", LOAD),
    ],
)
def test_a_reference_follows_edits(editor, endpoint, edits, label, text):
    editor.ex("set noautochdir nomore report=99 shell=/bin/sh shellredir=>")
    editor.ex(f"cd {editor.machine.project}")
    editor.ask("4,6AIAdd")
    for keys in edits:
        editor.type(keys.replace(":", editor.colon, keys.startswith(":")))
    editor.ask("AI why?")
    assert endpoint.requests[0].prompt == f"{block(f'src/app.py:{label}', text)}\n\nwhy?"


def test_a_reference_whose_lines_are_gone_is_dropped_with_a_note(editor, endpoint):
    editor.ask("4,6AIAdd")
    editor.type("3G5dd")
    editor.ask("AI why?")
    assert endpoint.requests[0].prompt == "why?"
    assert "· dropped src/app.py:4-6: its lines are gone" in editor.answer
    assert "ref" not in editor.eval("vimai#status()")


def test_files_and_a_commands_output_are_attached_and_dropped(editor, endpoint, machine):
    machine.write("src/my notes.txt", "remember\r\n")
    editor.ex("cd %:h")
    editor.type(f"ggIUNSAVED {ESC}")
    editor.ask(f"AIAdd app.py my{TAB}")
    editor.ex("AIAdd !sleep 0.1; echo '50% #1' | cat")
    editor.ask("AI! one")
    assert "UNSAVED import os" in endpoint.requests[0].prompt
    assert block("src/my notes.txt:1", "remember", "txt") in endpoint.requests[0].prompt
    assert "| cat\n```\n50% #1\n```" in endpoint.requests[0].prompt
    for command in ("AIDrop 1", "AI! two", "AIDrop 7", "AIDrop", "AI! three", "AIAdd nothing.py"):
        editor.ask(command)
    assert endpoint.requests[1].prompt.startswith("src/my notes.txt")
    assert endpoint.requests[2].prompt == "three"
    editor.told("no reference 7")
    editor.told("nothing.py: no such file")


@pytest.mark.parametrize(
    "command", ["AIAdd .env", "AIAdd !cat .env", "AIAdd !cat .e*", "%AIAdd", "%AI why?"]
)
def test_attaching_a_secret_file_asks_first(launch, endpoint, machine, command):
    editor = launch(machine.write(".env", "TOKEN=hunter2\n"))
    for key in "ny":
        editor.press(f"{editor.colon}{command}\r")
        editor.see("Send it to the model?")
        editor.press(f"{key}\r")
        editor.until(lambda: "Send it to" not in editor.screen)
        editor.settle()
        editor.ask("AI hello")
        assert ("hunter2" in str(endpoint.requests[-1].body)) == (key == "y")


def test_the_question_about_a_secret_waits_for_normal_mode(editor, machine):
    secret = machine.write(".env", "TOKEN=hunter2\n")
    editor.ask("AIInfo")
    editor.type("q")
    editor.type(f"{editor.colon}AIAdd {secret}\rO")
    editor.eval("vimai#client#request('session', {}, {'done': {-> extend(g:, {'later': 1})}})")
    editor.until(lambda: editor.eval("get(g:, 'later')"))
    editor.type("key\r")
    assert editor.lines()[0] == "key"
    editor.press(ESC)
    editor.see("Send it to the model?")


@pytest.mark.parametrize(
    ("change", "label"),
    [
        (f"9Gwcwstore{ESC}ggOimport re{ESC}:edit!\r", "9-10"),
        (":%!sed -e s/save/store/ -e 1iimport\r", "10-11"),
        ("8GJ", "8-9"),
    ],
    ids=["reverted", "filtered", "joined"],
)
def test_a_reference_survives_a_change_to_its_first_line(editor, endpoint, change, label):
    editor.ask("9,10AIAdd")
    editor.type(change.replace(":", editor.colon))
    editor.ask("AI why?")
    assert endpoint.requests[0].prompt.startswith(f"src/app.py:{label}\n```python\ndef s")


def test_tools_are_offered_once_there_is_code_and_then_stay(editor, endpoint):
    for command in (
        "AI What is 2 + 2",
        "1AI why?",
        "AI thanks",
        "let g:vimai_tools = 'off'",
        "1AI x",
    ):
        editor.ask(command)
    editor.ex("let [g:vimai_tools, g:vimai_tool_list] = ['on', ['grep']]")
    editor.ask("AI! What is 2 + 2")
    every = ["read_file", "grep", "glob", "editor_context"]
    assert [each.tools for each in endpoint.requests] == [[], every, every, [], ["grep"]]


def test_tools_see_unsaved_text_and_their_uses_and_refusals_are_shown(editor, endpoint, machine):
    machine.write(".env", "TOKEN=hunter2")
    uses = [("read_file", {"path": "src/app.py"}), ("grep", {"pattern": "UNSAVED"})]
    endpoint.reply("Let me look.", calls(*uses, ("read_file", {"path": ".env"})))
    endpoint.reply("Found it.")
    editor.type(f"ggIUNSAVED {ESC}")
    editor.ask("9AI why?")
    read, found, refused = endpoint.requests[1].results
    assert "UNSAVED import os" in read
    assert "src/app.py:1" in found
    assert "hunter2" not in refused
    assert (
        "· Read(src/app.py)\n· Grep(UNSAVED)\n· Read(.env)\n· Read(.env) refused" in editor.answer
    )
    editor.ex("wincmd l")
    editor.type("gy")
    assert editor.eval('@"') == "Let me look.\n\nFound it.\n"


def test_a_setting_hides_the_tool_lines(editor, endpoint):
    endpoint.reply(calls(("glob", {"pattern": "**/*.py"})))
    editor.ex("let g:vimai_show_tools = v:false")
    editor.ask("9AI why?")
    assert endpoint.requests[1].results == ["src/app.py"]
    assert "Glob" not in editor.answer


def test_a_question_about_the_editor_gets_its_state_and_the_window_says_so(editor, endpoint):
    endpoint.reply(calls(("editor_context", {})))
    editor.ask("6 | AI what's wrong with the line under the cursor?")
    assert "return open(path).read()" in endpoint.requests[0].prompt
    assert endpoint.requests[0].prompt.endswith("under the cursor?")
    assert "▌+ editor: " in editor.answer
    assert "app.py" in endpoint.requests[1].results[0]


def test_a_queued_question_is_about_where_the_user_was_when_they_asked(editor, endpoint):
    endpoint.reply("Slow", gate := Gate())
    editor.ex("AI one")
    editor.ex("6 | AI explain this line")
    editor.ex("enew")
    gate.set()
    editor.settle()
    assert "app.py:6" in editor.answer


@pytest.mark.parametrize(
    ("setting", "prompt", "has_state", "tools"),
    [
        ("prompt_context = 'full'", "What is 2 + 2", True, 4),
        ("prompt_context = 'hint'", "What is 2 + 2", False, 1),
        ("prompt_context = 'off'", "explain this file", False, 4),
        ("context_disable = 1", "explain this file", False, 4),
    ],
)
def test_settings_decide_on_editor_state(editor, endpoint, setting, prompt, has_state, tools):
    editor.ex(f"let g:vimai_{setting}")
    editor.ask(f"AI {prompt}")
    assert ("import os" in endpoint.requests[0].prompt) == has_state
    assert len(endpoint.requests[0].tools) == tools


def test_the_vi_agent_knows_the_editor_and_reads_its_help_and_options(editor, endpoint):
    endpoint.reply(calls(("vim_help", {"query": "'textwidth'"}), ("vim_state", {"name": "'tw'"})))
    endpoint.reply("See `:help 'textwidth'` and |x|!echo|.")
    editor.ex("set textwidth=63")
    editor.ask("AI @vi how do I wrap?")
    assert f"editor is {'Neovim 0.' if editor.is_nvim else 'Vim 9.'}" in endpoint.requests[0].system
    documented, value = endpoint.requests[1].results
    assert "Maximum width of text" in documented
    assert "63" in value
    editor.ex("wincmd l | $")
    editor.type("0fwK")
    assert editor.eval("&buftype") == "help"
    assert "*'textwidth'*" in editor.eval("getline('.')")


def test_a_secret_that_the_user_declined_is_not_sent_by_retry(launch, endpoint, machine):
    editor = launch(machine.write(".env", "TOKEN=hunter2\n"), vimrc="let g:vimai_timeout = 'soon'")
    editor.press(f"{editor.colon}%AI why?\r")
    editor.see("Send it to the model?")
    editor.press("n\r")
    editor.shows("not sent")
    editor.ex("unlet g:vimai_timeout")
    editor.press(f"{editor.colon}AI /retry\r")
    editor.see("Send it to the model?")
    editor.press(CTRL_C)
    editor.until(lambda: "Send it to" not in editor.screen)
    editor.settle()
    assert editor.messages.count("not sent") == 2
    assert not endpoint.requests
