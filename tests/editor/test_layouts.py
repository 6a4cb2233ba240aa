"""The plugin in each layout that an installation gives it."""

import shutil

import pytest

from tests.support.editor import literal
from tests.support.machine import CHECKOUT

POSIX_WHEEL = "tool/lib/python3.13/site-packages/vimai/runtime"
WINDOWS_WHEEL = "tool/Lib/site-packages/vimai/runtime"


@pytest.fixture
def installed(machine, launch):
    def at(folder):
        root = machine.project / folder
        shutil.copytree(CHECKOUT / "autoload", root / "autoload")
        return launch(plugin=False, vimrc=f"let &runtimepath ..= ',' .. {literal(str(root))}")

    return at


@pytest.mark.parametrize(
    ("root", "python"),
    [
        ("clone", "clone/.venv/bin/python"),
        ("clone", "clone/.venv/Scripts/python.exe"),
        (POSIX_WHEEL, "tool/bin/python"),
        (WINDOWS_WHEEL, "tool/Scripts/python.exe"),
    ],
)
def test_the_plugin_prefers_its_own_python_to_a_command_on_path(machine, installed, root, python):
    machine.write("tool/pyvenv.cfg", "")
    machine.script(machine.bin / "vimai", "")
    expected = [str(machine.script(python, "")), "-E", f"{machine.project / root}/main.py"]
    assert installed(root).eval("vimai#python#command()") == expected


def test_a_wheel_outside_a_virtual_environment_uses_the_command_on_path(machine, installed):
    machine.script("tool/bin/python", "")
    command = machine.script(machine.bin / "vimai", "")
    assert installed(POSIX_WHEEL).eval("vimai#python#command()") == [str(command)]


def test_a_broken_wheel_is_not_told_to_sync(installed):
    assert installed(POSIX_WHEEL).eval("vimai#python#advice()") == "install vimai again"


def test_the_help_tags_are_those_that_the_editor_would_write(machine, launch):
    """Or `:help` would miss a tag, and a plugin manager would leave its clone changed."""
    shutil.copytree(CHECKOUT / "doc", machine.project / "doc", ignore=lambda *_: ["tags"])
    launch().ex("helptags doc")
    written, committed = (root / "doc/tags" for root in (machine.project, CHECKOUT))
    assert committed.read_bytes() == written.read_bytes(), "run `:helptags doc` in the checkout"
