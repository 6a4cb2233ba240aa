"""Neovims without the plugin, to be found from outside."""

import os
import shutil
from contextlib import ExitStack, closing

import pytest

from tests.support.editor import Editor


@pytest.fixture
def neovim(machine):
    """Start one: `neovim(name, text, cwd=...)`. A busy test machine gets time to answer."""
    machine.env["VIMAI_PROMPT_TIMEOUT_MS"] = "20000"
    default = shutil.which(os.environ.get("TEST_NVIM", "nvim"))
    with ExitStack() as stack:

        def start(name="app.py", text="first = 1\nsecond = 2\n", cwd=None, program=default):
            folder = machine.project / (cwd or ".")
            folder.mkdir(parents=True, exist_ok=True)
            files = [machine.write(folder / name, text)] if name else []
            editor = Editor(program, machine, *files, plugin=False, cwd=folder)
            editor.address = editor.eval("v:servername")
            return stack.enter_context(closing(editor))

        yield start
