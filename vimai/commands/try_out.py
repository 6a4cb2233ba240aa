"""`vimai try`: open the user's editor with the plugin loaded, and change no vimrc."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from vimai import config, paths
from vimai.commands import setup
from vimai.errors import VimaiError

# Debian's `vim.tiny` runs no plugins.
_EDITOR = re.compile(r"n?vim(?!\.tiny)([.-].*)?")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai try",
        description="Open your Vim or Neovim with vimai loaded. With nothing configured, or with "
        "any flag of `vimai setup`, set it up first.",
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="a file to open")
    parser.add_argument(
        "--editor", metavar="PROGRAM", help="vim, nvim or a path (default: $VISUAL or $EDITOR)"
    )
    setup.add_flags(parser)
    options = parser.parse_args(arguments)

    # Checking an endpoint changes this process's environment.
    editor, environment = _editor(options.editor), _environment()
    if not sys.stdout.isatty():
        raise VimaiError("`vimai try` opens an editor, so it needs a terminal: see `vimai ask`")
    if setup.has_answers(options) or not _is_configured():
        warned = setup.run(options)
        if warned and sys.stdin.isatty():
            setup.ask("Press Enter to open the editor")
    return _become([*editor, *_loading(), "--", *options.files], environment)


def _is_configured() -> bool:
    settings = config.load(Path.cwd()).settings
    return bool(settings.base_url) or settings.backend != "endpoint"


def _editor(chosen: str | None) -> list[str]:
    if chosen:
        if program := shutil.which(chosen):
            return [program]
        raise VimaiError(f"cannot find the editor {chosen}: give --editor vim, nvim or a path")
    has_nvim_config = (paths.config_dir().parent / "nvim").is_dir()
    usual = ("nvim", "vim") if has_nvim_config else ("vim", "nvim")
    for line in (os.environ.get("VISUAL", ""), os.environ.get("EDITOR", ""), *usual):
        # No words, or a quote left open, name no editor.
        with suppress(ValueError):
            name, *flags = shlex.split(line, posix=os.name == "posix")
            if _EDITOR.fullmatch(Path(name).name) and (program := shutil.which(name)):
                return [program, *flags]
    raise VimaiError("neither vim nor nvim is on PATH: install one, or give --editor PATH")


def _loading() -> list[str]:
    script = _quoted(str(paths.RUNTIME / "autoload/vimai/try.vim"))
    return [
        *("-c", f"execute 'source' fnameescape({script})"),
        *("-c", f"call vimai#try#start({_quoted(sys.executable)})"),
    ]


def _quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def _environment() -> dict[str, str]:
    """Undo `uv run`, or `:!python` and language servers would get vimai's Python."""
    environment = dict(os.environ)
    if environment.pop("UV_RUN_RECURSION_DEPTH", None):
        environment.pop("VIRTUAL_ENV", None)
        own = f"{Path(sys.executable).parent}{os.pathsep}"
        environment["PATH"] = environment.get("PATH", "").removeprefix(own)
    return environment


def _become(command: list[str], environment: dict[str, str]) -> int:
    sys.stdout.flush()
    if not sys.stdin.isatty():
        # A key was piped in. The editor reads the keyboard.
        os.dup2(sys.stdout.fileno(), sys.stdin.fileno())
    if os.name == "posix":
        os.execve(command[0], command, environment)
    return subprocess.call(command, env=environment)
