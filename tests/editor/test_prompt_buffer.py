import pytest

from tests.support.editor import ESC
from tests.support.endpoint import error


def test_the_prompt_buffer_sends_many_lines_and_is_wiped(editor, endpoint):
    editor.type(f"{editor.leader}ai")
    assert editor.eval("[bufname(), mode()]") == ["[AI Prompt]", "n"]
    buffer = editor.eval("bufnr()")
    editor.type(f"ione\r\rtwo{ESC}{editor.leader}s")
    editor.settle()
    assert endpoint.requests[0].prompt == "one\n\ntwo"
    assert not editor.eval(f"bufexists({buffer})")
    assert editor.windows == ["", "[AI Response]"]
    assert editor.eval("winnr()") == 1


@pytest.mark.parametrize("command", [":w\r", ":wq\r", ":x\r", ":update\r", "ZZ"])
def test_writing_sends_too(editor, endpoint, machine, command):
    editor.ex("AI")
    editor.type(f"ihello{ESC}")
    editor.type(command.replace(":", editor.colon))
    editor.shows("Answer 1.")
    assert [request.prompt for request in endpoint.requests] == ["hello"]
    assert editor.windows == ["", "[AI Response]"]
    assert not list(machine.project.iterdir())


def test_writing_all_files_or_to_a_file_sends_nothing_and_quitting_keeps_the_draft(
    editor, endpoint, machine
):
    editor.ex("AI")
    editor.type(f"ihalf a thought{ESC}")
    editor.ex("wall")
    editor.ex("w draft.md")
    editor.ex("q")
    editor.ask("AI")
    assert editor.lines() == ["half a thought"]
    assert (machine.project / "draft.md").read_text() == "half a thought\n"
    assert not endpoint.requests


def test_the_text_of_a_failed_request_is_back_the_next_time(editor, endpoint):
    endpoint.reply(error(500, "down"))
    editor.type(f"{editor.leader}aiione\rtwo{ESC}{editor.leader}s")
    editor.settle()
    editor.ex("AI")
    assert editor.lines() == ["one", "two"]
    editor.type(f"{editor.leader}s")
    editor.settle()
    editor.ex("AI")
    assert editor.lines() == [""]


def test_earlier_prompts_can_be_recalled_edited_and_sent(editor, endpoint):
    editor.ask("AI first")
    editor.ask("AI second")
    editor.type(f"{editor.leader}aiidraft{ESC}\x10\x10\x10")
    assert editor.lines() == ["first"]
    editor.type("\x0e\x0e")
    assert editor.lines() == ["draft"]
    editor.type(f"\x10A try{ESC}{editor.leader}s")
    editor.settle()
    assert endpoint.requests[2].prompt == "second try"


def test_an_empty_prompt_is_not_sent(editor, endpoint):
    editor.type(f"{editor.leader}ai{editor.leader}s")
    editor.told("nothing to send")
    assert editor.eval("bufname()") == "[AI Prompt]"


def test_the_users_own_global_key_stays(launch):
    editor = launch(vimrc="nnoremap <Leader>ai <Cmd>let g:mine = 1<CR>")
    editor.type(f"{editor.leader}ai")
    assert editor.eval("[g:mine, winnr('$')]") == [1, 1]


def test_keys_can_be_changed_or_turned_off(launch, endpoint):
    editor = launch(vimrc="let g:vimai_keys = {'prompt': 'gA', 'send': 'gs', 'older': ''}")
    assert editor.eval("maparg('<Leader>ai', 'n')") == ""
    editor.type(f"gAihello{ESC}")
    mapping = editor.eval("maparg('gs', 'n', 0, 1)")
    assert (mapping["rhs"], mapping["buffer"], mapping["nowait"]) == ("<Plug>(vimai-send)", 1, 1)
    assert editor.eval("maparg('<C-p>', 'n') .. maparg('<Leader>s', 'n')") == ""
    editor.type("gs")
    editor.shows("Answer 1.")


def test_all_keys_can_be_turned_off_and_the_plugs_remain(launch, endpoint):
    editor = launch(vimrc="let g:vimai_keys = 0\nfiletype plugin off")
    editor.ex("AI")
    assert editor.eval("maparg('<Leader>ai', 'n') .. maparg('<Leader>s', 'n')") == ""
    assert editor.eval("maparg('<Plug>(vimai-send)', 'n')")


def test_a_restored_session_has_no_dead_windows_and_asks_as_usual(editor, launch, endpoint):
    editor.ask("AI one")
    editor.ex("AI")
    editor.ex("mksession")
    later = launch()
    later.ex("source Session.vim")
    later.until(lambda: not any(name.startswith("[AI") for name in later.windows))
    later.type(f"{later.leader}aiitwo{ESC}{later.leader}s")
    later.shows("Answer 2.")
    later.see("test-model")


def test_a_float_does_not_cover_the_prompt(launch, endpoint):
    editor = launch(vimrc="let g:vimai_window = {'position': 'float', 'height': 0.9}")
    editor.ask("AI one")
    editor.type(f"{editor.leader}aiia question that is longer than the float's margin{ESC}")
    editor.see("a question that is longer than the float's margin")
