import pytest

from tests.support.editor import CTRL_W, ESC
from tests.support.endpoint import DROP, Gate, delta, error

BEFORE = [
    "class Shop:",
    "    def total(self):",
    "        a = 1",
    "        b = 2",
    "        c = 3",
    "        return a",
    "",
    "print(1)",
]
AFTER = [*BEFORE[:2], "        a = 10", *BEFORE[3:6], "        # end", *BEFORE[6:]]
# As models write it: with prose around it, and without the margin.
REWRITE = "Sure!\n```python\n" + "\n".join(line[4:] for line in AFTER[1:7]) + "\n```\nDone."


@pytest.fixture
def editor(launch, endpoint, machine):
    editor = launch(machine.write("shop.py", "\r\n".join(BEFORE) + "\r\n"))
    editor.type("3G")
    return editor


def propose(editor, endpoint, answer=REWRITE, command="AIEdit make it ten"):
    endpoint.reply(answer)
    editor.ask(command)


def test_an_edit_is_a_diff_and_accepting_it_is_one_undo_step(editor, endpoint, machine):
    editor.ex("aboveleft split | resize 9 | call setreg('\"', 'kept') | setlocal foldmethod=marker")
    state = '[winrestcmd(), win_getid(), @", @1, &diff, &wrap, &foldmethod, &fileformat]'
    before = editor.eval(state)
    editor.type(f"GA # mine{ESC}3G")
    propose(editor, endpoint)
    assert "def total" in endpoint.requests[0].prompt
    assert endpoint.requests[0].prompt.endswith("make it ten")
    assert editor.windows == ["shop.py", "[AI Proposal]", "shop.py"]
    assert editor.eval("[getwinvar(1, '&diff'), getwinvar(2, '&diff')]") == [1, 1]
    assert editor.lines()[:-1] == BEFORE[:-1]
    editor.type(f"{editor.leader}aa")
    assert editor.lines() == [*AFTER[:-1], "print(1) # mine"]
    assert editor.eval(state) == before
    assert editor.eval("maparg('<Leader>aa', 'n')") == ""
    assert machine.project.joinpath("shop.py").read_text().splitlines() == BEFORE
    editor.type("u")
    assert editor.lines() == [*BEFORE[:-1], "print(1) # mine"]


@pytest.mark.parametrize("keys", [":AIReject\r", f"{CTRL_W}lq", f"{CTRL_W}l:q\r"])
def test_rejecting_leaves_the_buffer_as_it_was(editor, endpoint, keys):
    propose(editor, endpoint)
    editor.type(keys.replace(":", editor.colon))
    editor.until(lambda: not editor.eval("&diff"))
    editor.ex("AIAccept")
    editor.told("there is no proposal")
    assert (editor.windows, editor.lines(), editor.eval("&modified")) == (["shop.py"], BEFORE, 0)


@pytest.mark.parametrize("hunk", ["3G", "7G"])
@pytest.mark.parametrize("above", [[], ["import os"]])
def test_a_hunk_taken_with_do_does_not_stop_the_rest(editor, endpoint, hunk, above):
    propose(editor, endpoint)
    editor.type(f"{hunk}do")
    assert editor.lines() not in (BEFORE, AFTER)
    editor.ex(f"call append(0, {above})")
    editor.ex("AIAccept")
    assert editor.lines() == above + AFTER


def test_the_target_follows_edits_made_while_waiting(editor, endpoint):
    endpoint.reply(gate := Gate(), REWRITE)
    editor.ex("AIEdit make it ten")
    editor.until(lambda: endpoint.requests)
    editor.press("ggOimport os")
    editor.see("import os")
    gate.set()
    editor.settle()
    assert editor.eval("[mode(), bufname()]") == ["i", "shop.py"]
    editor.type(ESC)
    editor.ex("AIAccept")
    assert editor.lines() == ["import os", *AFTER]


@pytest.mark.parametrize("moment", ["while waiting", "in the diff"])
def test_a_target_that_changed_is_not_overwritten(editor, endpoint, moment):
    endpoint.reply(gate := Gate(), REWRITE)
    editor.ex("AIEdit make it ten")
    editor.until(lambda: endpoint.requests)
    if moment == "in the diff":
        gate.set()
        editor.settle()
    editor.type(f"4GA0{ESC}")
    gate.set()
    editor.settle()
    editor.ex("AIAccept")
    editor.told("has changed since it was asked about")
    assert editor.lines() == [line.replace("2", "20") for line in BEFORE]


@pytest.mark.parametrize(
    "steps",
    [
        [error(500, "down")],
        [REWRITE, DROP],
        [REWRITE, delta("length")],
        [REWRITE, {"error": {"message": "overloaded"}}],
        [REWRITE, Gate()],
        ["I would rather not."],
        ["```python\ndef total(self):"],
        [f"{REWRITE}\n{REWRITE}"],
    ],
    ids=["refused", "cut", "length", "error", "cancelled", "prose", "unclosed", "two blocks"],
)
def test_an_answer_that_is_not_one_whole_block_cannot_be_accepted(editor, endpoint, steps):
    endpoint.reply(*steps)
    editor.ex("AIEdit make it ten")
    if isinstance(steps[-1], Gate):
        editor.shows("Done.")
        editor.ex("AICancel")
    editor.settle()
    assert "\n✗ " in editor.answer
    editor.ex("AIAccept")
    editor.told("there is no proposal")
    assert editor.lines() == BEFORE


def test_asking_for_a_change_brings_a_new_proposal(editor, endpoint):
    propose(editor, endpoint)
    endpoint.reply(REWRITE.replace("10", "11"))
    editor.press(f"{editor.leader}ac")
    editor.see("Change:")
    editor.type("eleven\r")
    editor.settle()
    assert endpoint.requests[1].said[1] == REWRITE
    assert endpoint.requests[1].prompt.endswith("eleven")
    editor.ex("AIAccept")
    assert editor.lines() == [line.replace("10", "11") for line in AFTER]
    assert editor.windows == ["shop.py"]


def test_outside_a_function_new_code_is_proposed_at_the_cursor(editor, endpoint):
    propose(editor, endpoint, "```\nprint(2)\n```", "$ | AIEdit count on")
    assert "print(1)\n<<<NEW CODE GOES HERE>>>" in endpoint.requests[0].prompt
    editor.ex("AIAccept")
    assert editor.lines() == [*BEFORE, "print(2)"]


def test_a_blank_line_between_methods_is_a_place_for_new_code(editor, endpoint):
    editor.ex("call append(1, ['    x = 1', '']) | 3")
    propose(editor, endpoint, "```\ny = 2\n```", "AIEdit add y")
    editor.ex("AIAccept")
    assert editor.lines() == [BEFORE[0], "    x = 1", "    y = 2", *BEFORE[1:]]


def test_a_whole_file_in_the_answer_changes_only_the_target(editor, endpoint):
    propose(editor, endpoint, "```\n" + "\n".join(AFTER) + "\n```")
    editor.ex("AIAccept")
    assert editor.lines() == AFTER


@pytest.mark.parametrize(("keys", "mode"), [("Vj", "V"), (f"{CTRL_W}l\rand", "i")])
def test_a_proposal_waits_for_a_selection_or_a_follow_up(editor, endpoint, keys, mode):
    endpoint.reply(gate := Gate(), REWRITE)
    editor.ex("AIEdit make it ten")
    editor.until(lambda: endpoint.requests)
    editor.type(keys)
    before = editor.eval("[mode(), bufname()]")
    gate.set()
    editor.settle()
    assert editor.eval("[mode(), bufname()]") == before
    assert before[0] == mode
    editor.type(ESC)
    editor.until(lambda: "[AI Proposal]" in editor.windows)
    editor.ex("AIAccept")
    assert editor.lines() == AFTER


def test_a_proposal_for_other_code_waits_for_the_first(editor, endpoint):
    propose(editor, endpoint)
    propose(editor, endpoint, "```\nprint(2)\n```", "8AIEdit count on")
    editor.ex("AIAccept")
    assert editor.lines() == AFTER
    editor.ex("AIAccept")
    assert editor.lines() == [*AFTER[:-1], "print(2)"]
    assert editor.windows == ["shop.py"]


@pytest.mark.parametrize("keys", [":AIAccept\ru", "3Gdo:AIReject\r"], ids=["undone", "a hunk"])
def test_a_block_can_be_proposed_again(editor, endpoint, keys):
    propose(editor, endpoint)
    editor.type(keys.replace(":", editor.colon))
    editor.ex("AIToggle")
    editor.type(f"{CTRL_W}lGkkga")
    editor.settle()
    editor.ex("AIAccept")
    assert editor.lines() == AFTER


def test_a_buffer_that_left_its_window_comes_back_out_of_diff_mode(editor, endpoint):
    state = "[&diff, &scrollbind, &wrap, &foldcolumn, &foldmethod, &foldenable]"
    before = editor.eval(state)
    propose(editor, endpoint)
    editor.ex("hide edit other.py | AIReject")
    editor.ex("buffer shop.py")
    assert editor.eval(state) == before


def test_a_range_can_be_rewritten_to_fewer_lines(editor, endpoint):
    propose(editor, endpoint, "```\na = 6\n```", "3,5AIEdit add them up")
    editor.ex("AIAccept")
    assert editor.lines() == [*BEFORE[:2], "        a = 6", *BEFORE[5:]]


def test_a_code_block_is_yanked_or_put_without_its_fence(editor, endpoint):
    endpoint.reply("1. Run:\n   ````md\n   ```\n   inner\n   ````\nor\n```\nsecond\n```")
    editor.ask("AI how?")
    editor.type(f"{CTRL_W}l6Ggc")
    assert editor.eval('@"') == "```\ninner\n"
    editor.type("8Ggc")
    editor.told("not on a code block")
    editor.type("Ggi")
    assert editor.lines() == [*BEFORE[:3], "second", *BEFORE[3:]]
    assert editor.eval('@"') == "```\ninner\n"


def test_ga_proposes_a_block_for_the_code_that_was_asked_about(editor, endpoint):
    editor.ask("AIAsk what is wrong?")
    endpoint.reply(REWRITE)
    editor.ask("AIFollow fix it")
    editor.type(f"{CTRL_W}lGkkga")
    editor.settle()
    assert editor.windows == ["shop.py", "[AI Proposal]"]
    editor.ex("AIAccept")
    assert editor.lines() == AFTER
    assert editor.windows == ["shop.py", "[AI Response]"]


def test_ga_keeps_the_rest_of_a_line_that_was_selected_in_part(editor, endpoint):
    editor.type(f"G0viw{editor.leader}ai")
    endpoint.reply("```\nlog\n```")
    editor.type(f"irename{ESC}{editor.leader}s")
    editor.settle()
    editor.type(f"{CTRL_W}lGga")
    editor.settle()
    editor.ex("AIAccept")
    assert editor.lines() == [*BEFORE[:-1], "log(1)"]


def test_ga_refuses_an_answer_that_was_cut_off(editor, endpoint):
    endpoint.reply(REWRITE, DROP)
    editor.ask("AIAsk fix it")
    editor.type(f"{CTRL_W}l7Gga")
    editor.told("not whole")


def test_bytes_that_are_not_utf8_survive_in_lines_that_stay(launch, endpoint, machine):
    path = machine.write("a.txt", b"caf\xe9\nold\n")
    editor = launch()
    editor.ex("edit ++enc=utf-8 ++bad=keep a.txt | redraw")
    propose(editor, endpoint, "```\ncaf\ufffd\nnew\n```", "%AIEdit renew")
    editor.ex("AIAccept | write!")
    assert path.read_bytes() == b"caf\xe9\nnew\n"


def test_an_edit_that_failed_is_proposed_when_it_is_retried(editor, endpoint):
    editor.ask("8AI about other code")
    editor.ex("let g:vimai_timeout = 'soon'")
    editor.ask("AIEdit make it ten")
    editor.ex("unlet g:vimai_timeout")
    propose(editor, endpoint, command="AI /retry")
    editor.ex("AIAccept")
    assert editor.lines() == AFTER
