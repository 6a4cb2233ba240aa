"""`vimai context` and `vimai editors`, beside real editors."""

import json
import os
import signal
import socket
import threading
from pathlib import Path

import pytest

from tests.support.outside import hook, quit_editor


def context(machine, *arguments, **options):
    done = machine.run("context", *arguments, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def failure(machine, *arguments, **options):
    done = machine.run(*arguments, **options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    return done.stderr


def test_a_neovim_without_the_plugin_is_read_and_left_as_it_was(machine, neovim):
    editor = neovim()
    editor.type("jve")
    assert "Live selection (characterwise, line 2):\n```python\nsecond\n```" in context(machine)
    assert json.loads(context(machine, "--json", "--full"))["selection"]["lines"] == ["second"]
    assert (editor.eval("mode()"), editor.messages.count("E")) == ("v", 0)


def test_an_old_neovim_is_read_too(machine, neovim):
    program = os.environ.get("TEST_OLD_NVIM", "/usr/bin/nvim")
    if not Path(program).exists():
        pytest.skip("set TEST_OLD_NVIM to a Neovim 0.7")
    editor = neovim(program=program)
    editor.eval("setqflist(map(range(99), {_, n -> {'bufnr': 1, 'lnum': 1, 'text': 'no. ' .. n}}))")
    editor.type("Vj")
    text = context(machine)
    assert "first = 1\nsecond = 2\n```" in text
    assert "2. app.py:1: no. 1\n" in text


@pytest.mark.parametrize("variable", ["XDG_RUNTIME_DIR", "NVIM_APPNAME"])
def test_a_socket_is_found_in_the_temp_folder_and_under_another_name(machine, neovim, variable):
    usual = machine.env
    machine.env = {name: value for name, value in usual.items() if name != variable}
    machine.env |= {variable: "lazyvim"} if variable == "NVIM_APPNAME" else {}
    neovim()
    machine.env = usual
    assert "app.py" in context(machine)


def test_bytes_that_are_not_text_reach_no_terminal(machine, neovim):
    neovim(text=b"\x1b[2J \x00 caf\xc3\xa9 \xff\n").ex("edit ++enc=utf-8 ++bad=keep")
    assert "␛[2J ␊ café \ufffd" in context(machine)


def test_json_holds_no_secret(machine, neovim):
    neovim(".env", "TOKEN=hunter2\n").type("V")
    text = context(machine, "--json")
    assert json.loads(text)["file"]["secret"]
    assert "hunter2" not in text


def test_the_best_match_is_the_same_directory_then_a_file_inside_then_a_parent(machine, neovim):
    here = machine.project / "here"
    same = neovim("same.py", cwd=here)
    file_inside = neovim(here / "inside.py", cwd=machine.root / "elsewhere")
    parent = neovim("parent.py")
    neovim("unrelated.py", cwd=machine.root / "project2")

    rows = machine.run("editors", cwd=here).stdout.splitlines()[1:]
    names = ["same.py", "inside.py", "parent.py", "unrelated.py"]
    assert [Path(row.split()[-2]).name for row in rows] == names
    assert [row[0] for row in rows] == ["*", " ", " ", " "]
    for editor, name in zip([same, file_inside, parent], names, strict=False):
        assert f"{name} (python" in hook(machine, cwd=here)
        quit_editor(editor)
    assert hook(machine, cwd=here) is None
    assert "this one is in an unrelated directory" in context(machine, cwd=here)


def test_an_editor_in_the_home_folder_does_not_match_every_project(machine, neovim):
    neovim(cwd=machine.home)
    (machine.home / "project").mkdir()
    assert hook(machine, cwd=machine.home / "project") is None
    assert hook(machine, cwd=machine.home)


def test_a_directory_matches_through_a_link(machine, neovim):
    neovim()
    (machine.root / "link").symlink_to(machine.project)
    assert hook(machine, cwd=machine.root / "link")


def test_a_named_editor_wins_the_flag_first_then_the_setting_then_nvim(machine, neovim):
    neovim()
    flag, setting, parent = (neovim(f"{n}.py", cwd=machine.root / n).address for n in "abc")
    assert "c.py" in hook(machine, NVIM=parent)
    env = {"NVIM": parent, "VIMAI_EDITOR": setting}
    assert "b.py" in hook(machine, **env)
    assert "a.py" in context(machine, "--editor", flag, env=env)
    rows = machine.run("editors", env=env).stdout.splitlines()[1:]
    assert [row.split()[-2] for row in rows] == ["b.py", "c.py", "app.py", "a.py"]


def test_a_neovim_can_be_named_by_host_and_port(machine, neovim):
    address = neovim().eval("serverstart('127.0.0.1:0')")
    assert "app.py" in context(machine, "--editor", address)


def test_a_killed_editor_is_skipped_even_when_the_setting_names_it(machine, neovim):
    dead = neovim("dead.py")
    os.kill(dead.pid, signal.SIGKILL)
    dead.process.wait(30)
    assert Path(dead.address).is_socket()
    assert "no running editor found" in failure(machine, "editors")
    neovim()
    assert "app.py" in hook(machine, VIMAI_EDITOR=dead.address)
    assert "no editor at" in failure(machine, "context", "--editor", dead.address)


def test_a_stuck_editor_does_not_hide_the_others(machine, neovim):
    stuck = neovim("stuck.py")
    os.kill(stuck.pid, signal.SIGSTOP)
    hasty = {"VIMAI_PROMPT_TIMEOUT_MS": "50"}
    assert "did not answer in 50 ms" in failure(machine, "context", env=hasty)
    assert hook(machine, **hasty) is None
    neovim()
    assert "app.py" in hook(machine, VIMAI_PROMPT_TIMEOUT_MS="4000")


def test_an_editor_at_a_hit_enter_prompt_is_not_waited_for(machine, neovim):
    editor = neovim()
    editor.press(':echo "a\\nb"\r')
    editor.see("Press ENTER")
    assert "waiting for a key" in failure(machine, "context")


def test_a_link_to_a_socket_is_not_followed(machine, neovim):
    editor = neovim()
    moved = Path(editor.address).rename(machine.root / "moved")
    Path(editor.address).symlink_to(moved)
    assert "no running editor found" in failure(machine, "context")


@pytest.mark.parametrize("reply", [b"HTTP/1.1 400\r\n", b"\x94\x01\x01\xc0\x80", b"\xc1"])
def test_something_that_is_no_editor_gets_one_line(machine, reply):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(machine.runtime / "nvim.1.0"))
        listener.listen()

        def answer():
            with listener.accept()[0] as connection:
                connection.recv(1024)
                connection.sendall(reply)

        threading.Thread(target=answer, daemon=True).start()
        assert "does not answer as an editor" in failure(machine, "context")
