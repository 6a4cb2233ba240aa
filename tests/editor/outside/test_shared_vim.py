"""A Vim that is told to share, read from outside."""

import pytest

from tests.support.editor import ESC
from tests.support.outside import hook, quit_editor


@pytest.fixture
def vim(launch, machine):
    machine.env["VIMAI_PROMPT_TIMEOUT_MS"] = "20000"
    return lambda **options: launch(machine.write("app.py", "first = 1\nsecond = 2\n"), **options)


def sockets(machine):
    return list(machine.runtime.glob("vimai-editor-*/*"))


@pytest.mark.parametrize("program", ["vim"], indirect=True)
def test_a_vim_is_reachable_from_aishare_until_it_exits(vim, machine):
    editor = vim()
    assert hook(machine) is None
    editor.ex("AIShare")
    editor.until(lambda: sockets(machine))
    editor.type("jve")
    assert "Live selection (characterwise, line 2):\n```python\nsecond\n```" in hook(machine)
    assert machine.run("editors").stdout.splitlines()[1].split()[:3] == [
        "*",
        "Vim",
        str(editor.pid),
    ]
    editor.type(ESC)
    quit_editor(editor)
    editor.until(lambda: not list(machine.runtime.iterdir()))


@pytest.mark.parametrize("program", ["vim"], indirect=True)
def test_a_setting_shares_from_the_start_and_a_bang_stops_it(vim, machine):
    editor = vim(vimrc="let g:vimai_share = 1")
    editor.until(lambda: sockets(machine))
    assert "first = 1" in hook(machine)
    editor.ex("AIShare!")
    editor.until(lambda: not sockets(machine))
    assert hook(machine) is None
