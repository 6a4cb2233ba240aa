"""What a snapshot of a real editor holds."""

import json

import pytest

from tests.support.editor import CTRL_V, CTRL_W, ESC, literal
from vimai.editor.redaction import redact
from vimai.editor.snapshot import render, summary

CODE = "".join(f"value_{number} = {number}\n" for number in range(1, 201))
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{'hunter2A' * 8}\n" * 150

STATE = """[mode(1), getcurpos(), getpos('v'), getpos("'<"), getpos("'>"), getpos("''"),
    getpos("'["), winsaveview(), win_getid(), winnr('#'), tabpagenr(), getcwd(), @/, @", @0,
    visualmode(), getjumplist(), b:changedtick, getcmdline(), v:hlsearch, v:errmsg, g:events]"""
COUNT_EVENTS = """let g:events = 0
autocmd WinEnter,WinLeave,BufEnter,TabEnter,DirChanged,TextYankPost * let g:events += 1"""


def take(editor, full=False):
    return editor.eval(f"vimai#snapshot#take({int(full)})")


def shown(editor, full=False):
    return render(take(editor, full), full=full)


def open_terminal(editor, where):
    editor.ex(f"{where} new")
    editor.ex("terminal" if editor.is_nvim else "terminal ++curwin sh")
    editor.until(lambda: editor.eval("&buftype") == "terminal")


@pytest.fixture
def editor(launch, machine):
    return launch(machine.write("app.py", CODE), vimrc=f"set shell=/bin/sh\n{COUNT_EVENTS}")


def test_it_holds_the_file_the_cursor_the_selection_and_the_layout(editor, machine):
    machine.write("other.txt", "other\n")
    editor.ex("split other.txt | wincmd p")
    editor.type(f"/value_50\rA  # new{ESC}0lvjh")
    text = shown(editor)
    assert f"Directory: {machine.project}\n" in text
    assert "Current file: app.py (python, 200 lines, unsaved changes)" in text
    assert "Cursor: line 51, column 1, on the word value_51" in text
    assert "Last search pattern: value_50" in text
    assert "Live selection (characterwise, line" in text
    assert "```python\nalue_50 = 50  # new\n" in text
    assert " 41| value_41 = 41\n" in text
    assert ">51| value_51 = 51\n" in text
    assert "value_40" not in text
    assert "other.txt (line 1)" in text
    assert "app.py (unsaved)" in text
    assert "value_40" in shown(editor, full=True)


def test_a_finished_selection_is_called_the_last_one(editor):
    assert editor.eval("vimai#snapshot#selection()") == {}
    editor.type(f"3GVj{ESC}G")
    assert "no longer active (linewise, lines 3-4):\n```python\nvalue_3 = 3\n" in shown(editor)
    assert summary(take(editor)) == "editor: app.py:200, last selection"


def test_select_mode_is_a_live_selection(editor):
    editor.press("2GgH")
    editor.until(lambda: editor.eval("mode()") == "S")
    assert "Live selection (linewise, line 2)" in shown(editor)


def test_a_selection_whose_lines_are_gone_is_no_error(editor):
    editor.type(f"190G{CTRL_V}G{ESC}")
    editor.ex("lockmarks 100,$delete")
    assert "Cursor: line 99" in shown(editor)


def test_diagnostics_come_from_every_source_once_and_nearest_first(editor):
    far = {"bufnr": 1, "lnum": 150, "col": 1, "type": "W", "text": "far away"}
    near = {"bufnr": 1, "lnum": 2, "col": 3, "type": "E", "text": "close by"}
    listed = {"bufnr": 1, "lnum": 90, "col": 1, "text": "only listed"}
    editor.eval(f"setloclist(0, {literal([far, listed])})")
    ale = {"ale_buffer_info": {"1": {"loclist": [far, near]}}}
    editor.eval(f"len(extend(g:, {literal(ale)}))")
    expected = ["2:3: error: close by", "90:1: only listed", "150:1: warning: far away"]
    if editor.is_nvim:
        found = "{lnum = 9, col = 0, severity = 3, message = 'from LSP'}"
        editor.ex(f"lua vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 0, {{{found}}})")
        expected.insert(1, "10:1: info: from LSP")
    assert "first:\n" + "".join(f"- app.py:{row}\n" for row in expected) + "\n" in shown(editor)
    assert summary(take(editor)) == f"editor: app.py:1, {len(expected)} diagnostics"


def test_a_long_quickfix_list_is_shown_from_its_current_entry(editor):
    items = "map(range(1, 50000), {_, n -> {'bufnr': 1, 'lnum': 7, 'text': 'problem ' .. n}})"
    editor.eval(f"setqflist({items}) + setqflist([], 'a', {{'idx': 700, 'title': 'make'}})")
    editor.eval(f"setloclist(0, {items})")
    text = shown(editor)
    assert "Quickfix list (make):\n698. app.py:7: problem 698\n" in text
    assert "700. (current) app.py:7: problem 700\n" in text
    assert text.count("[49985 more items cut]") == 2


@pytest.mark.parametrize("where", ["", "tab"])
def test_from_a_terminal_the_current_file_is_the_code_last_used(editor, where):
    editor.ex("topleft new | wincmd p")
    editor.type(f"5GV{ESC}")
    open_terminal(editor, where)
    assert summary(take(editor)) == "editor: app.py:5, last selection"
    assert "value_5 = 5" in take(editor)["selection"]["lines"]


def test_the_stamps_say_which_code_window_was_last_used(editor):
    code = editor.eval("win_getid()")
    editor.ex("new | new | let b:vimai = {} | new | let b:vimai = {}")
    editor.eval(f"setwinvar({code}, 'vimai_left', 1000000)")
    assert editor.eval("vimai#snapshot#window()") == code


def test_with_no_code_window_there_is_no_current_file(editor):
    editor.ex("let b:vimai = 1")
    assert editor.eval("vimai#snapshot#window()") == 0
    assert "No window shows a file." in shown(editor)
    assert summary(take(editor)) == "editor: no file"


@pytest.mark.parametrize(
    ("keys", "mode"),
    [
        ("", "n"),
        ("A", "i"),
        (f"{CTRL_V}j$", CTRL_V),
        ("/val", "c"),
        ("q/", "n"),
        (f"{CTRL_W}wvj", "v"),
        ("gt", "n"),
    ],
)
def test_taking_one_changes_nothing(editor, machine, keys, mode):
    editor.ex(f"tabnew {machine.home}/notes | let b:vimai = 1 | tabprevious")
    editor.ex("new | let b:vimai = 1 | call setline(1, ['a', 'b']) | wincmd p")
    editor.type(f"9G{CTRL_V}j${ESC}100G${keys}")
    before = editor.eval(" ".join(STATE.split()))
    assert before[0] == mode
    assert take(editor, full=True)["file"]["path"].endswith("app.py")
    assert editor.eval(" ".join(STATE.split())) == before


@pytest.mark.parametrize("kind", ["v", "V", CTRL_V])
def test_a_huge_selection_and_line_are_cut_and_say_so(launch, machine, kind):
    text = "x" * 1_000_000 + " needle " + "é" * 500_000 + "\n" + "short line\n" * 100_000
    editor = launch(machine.write("huge.txt", text), vimrc="set nowrap | syntax off")
    editor.type(f"G{kind}gg0fn")
    facts = take(editor)
    text = render(facts, full=False)
    assert len(json.dumps(facts)) < 20_000
    assert "on the word needle" in text
    assert "characters cut]xxx" in text
    assert "more lines cut]" in text


@pytest.mark.parametrize(
    ("name", "content"),
    [(".env", "TOKEN=hunter2\n" * 150), ("notes.txt", KEY), ("link.txt", None)],
    ids=["by name", "by content", "by link"],
)
def test_no_text_of_a_secret_file_gets_in(launch, machine, name, content):
    if content:
        machine.write(name, content)
    else:
        (machine.project / name).symlink_to(machine.write(".netrc", "hunter2\n" * 150))
    editor = launch(name)
    editor.ex("vimgrep /hunter/j % | lvimgrep /hunter/j %")
    editor.type(f"100G$*Vj{ESC}")
    assert "hunter2" in json.dumps(take(editor))
    assert "its text is withheld" in shown(editor)
    assert "secret text withheld" in summary(take(editor))
    assert "hunter" not in json.dumps(redact(take(editor))).replace("/hunter/", "")

    editor.ex("copen")
    assert "hunter2" not in shown(editor, full=True)
    editor.ex("cclose | edit plain.txt")
    assert "hunter2" not in shown(editor, full=True)
    assert "(withheld: secret file)" in shown(editor)
    editor.ex(f"bwipeout {name}")
    assert "hunter2" not in shown(editor, full=True)


def test_a_word_that_star_found_in_this_file_is_shown(editor):
    editor.type(f"Oneedle{ESC}*")
    assert "Last search pattern: \\<needle\\>" in shown(editor)


@pytest.mark.parametrize("keys", ["100G", f"100GV{ESC}G", "gg"])
def test_no_part_of_an_unsaved_private_key_gets_in(editor, keys):
    editor.eval(f"append(0, {literal(KEY.splitlines() + [''] * 300)})")
    editor.type(keys)
    assert "hunter2" in json.dumps(take(editor))
    assert "hunter2" not in shown(editor)


def test_code_that_only_names_a_private_key_is_shown(editor):
    editor.eval("setline(1, 'HEADER = \"-----BEGIN PRIVATE KEY-----\"')")
    assert "value_2 = 2" in shown(editor)
