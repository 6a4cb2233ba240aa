import json
import os
import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support.endpoint import Endpoint
from tests.support.machine import install
from tests.support.terminal import Terminal

HINT = ":AI What is a Vim macro?"


@pytest.fixture
def name(program, machine):
    """The editor under test, as the only one on the machine's PATH."""
    name = "nvim" if Path(program).name.startswith("nvim") else "vim"
    machine.script(machine.bin / name, f'exec "{program}" "$@"')
    return name


@pytest.fixture
def start(machine):
    with ExitStack() as stack:

        def run(*arguments, command=None, **size):
            whole = [*(command or machine.command), "try", *arguments]
            terminal = Terminal(whole, machine.project, machine.env, **size)
            return stack.enter_context(closing(terminal))

        yield run


@pytest.fixture
def chosen(machine, endpoint, start):
    """Which stand-in editor `vimai try` starts, with what first argument and environment."""
    for each in ("vim", "nvim", "nano"):
        machine.script(machine.bin / each, 'echo "${0##*/} $1 [$VIRTUAL_ENV] $PATH."')

    def run(*arguments):
        terminal = start(*arguments)
        terminal.process.wait()
        return terminal.until(lambda: terminal.output.endswith(b"\n") and terminal.output.decode())

    return run


def test_with_no_vimrc_it_opens_the_file_gives_a_hint_and_answers(machine, name, endpoint, start):
    machine.write("-my file.txt", "some words\n")
    terminal = start("--", "-my file.txt", columns=80)
    terminal.see(f"{HINT}  or  :help vimai")
    assert "some words" in terminal.screen
    assert b"Press ENTER" not in terminal.output
    terminal.press(":AI hello\r")
    terminal.see("Answer 1.")
    assert not [*machine.home.glob(".vim*rc"), *machine.home.glob(".config/nvim/*")]


def test_it_works_from_an_odd_folder_under_a_vimrc_that_resets_runtimepath(
    machine, name, endpoint, start
):
    plugin = install(machine.root / "a, b é")
    (plugin / ".venv").unlink()
    (plugin / "doc/tags").unlink(missing_ok=True)
    text = "set runtimepath=$VIMRUNTIME noloadplugins\nlet g:vimai_model = 'from-vimrc'\n"
    vimrc = machine.write(machine.home / (".vimrc", ".config/nvim/init.vim")[name == "nvim"], text)
    terminal = start(command=[sys.executable, str(plugin / "main.py")])
    terminal.see(HINT)
    terminal.press(":AI hello\r")
    terminal.see("Answer 1.")
    assert endpoint.requests[0].body["model"] == "from-vimrc"
    terminal.press(":help vimai\r:call writefile([json_encode([expand('%:p')])], 'seen')\r")
    seen = machine.project / "seen"
    terminal.until(lambda: seen.exists() and seen.read_bytes())
    assert json.loads(seen.read_bytes()) == [str(plugin / "doc/vimai.txt")]
    assert vimrc.read_text() == text


def test_a_narrow_window_gets_no_hit_enter_prompt(name, endpoint, start):
    terminal = start(columns=40)
    terminal.see("Type  :AI")
    terminal.press("ityped")
    terminal.see("typed")
    assert b"Press ENTER" not in terminal.output


def test_a_vi_compatible_vim_says_why_there_is_no_plugin(machine, endpoint, start):
    machine.write(machine.home / ".vimrc", "set compatible")
    start("--editor", shutil.which(os.environ.get("TEST_VIM", "vim"))).see("'compatible' is set")


def test_a_key_can_be_piped_to_its_setup_and_the_keyboard_still_works(machine, name, start):
    with closing(Endpoint()) as server:
        command = ["/bin/sh", "-c", 'echo sk-piped | "$@"', "sh", *machine.command]
        terminal = start("--base-url", server.url, "--model", "m", "--key-stdin", command=command)
        terminal.see(HINT)
        terminal.press(":AI hello\r")
        terminal.see("Answer 2.")
        assert server.requests[1].headers["authorization"] == "Bearer sk-piped"


def test_with_nothing_configured_it_asks_first(machine, start):
    machine.script(machine.bin / "vim", "true")
    start().see("What should answer your questions?")


@pytest.mark.parametrize(
    ("env", "flags", "expected"),
    [
        ({}, (), "vim -c"),
        ({"EDITOR": "nvim"}, (), "nvim -c"),
        ({"VISUAL": "nvim -p", "EDITOR": "vim"}, (), "nvim -p"),
        ({"VISUAL": "nano", "EDITOR": "'unclosed"}, (), "vim -c"),
        ({"EDITOR": "vim"}, ("--editor", "nvim"), "nvim -c"),
        ({}, ("--editor", "absent"), "vimai: cannot find the editor absent"),
    ],
)
def test_the_users_own_editor_is_chosen(machine, chosen, env, flags, expected):
    machine.env |= env
    assert chosen(*flags).startswith(expected)


def test_someone_who_has_configured_neovim_gets_neovim(machine, chosen):
    machine.write(machine.home / ".config/nvim/init.lua", "")
    assert chosen().startswith("nvim ")


def test_the_editor_does_not_inherit_the_environment_of_uv_run(machine, chosen):
    path = f"{Path(sys.executable).parent}:{machine.bin}"
    machine.env |= {"UV_RUN_RECURSION_DEPTH": "1", "VIRTUAL_ENV": sys.prefix, "PATH": path}
    assert f"[] {machine.bin}." in chosen()


def test_a_missing_editor_or_terminal_is_reported_before_any_setup(machine):
    assert "neither vim nor nvim is on PATH" in machine.run("try").stderr
    machine.script(machine.bin / "vim", "true")
    assert "needs a terminal" in machine.run("try").stderr
