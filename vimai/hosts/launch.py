"""Start a coding agent in an editor's directory, with vimai's glue loaded."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Sequence
from pathlib import Path

from vimai import config, log, paths
from vimai.code.root import relative
from vimai.config import Settings, programs
from vimai.editor import discovery
from vimai.editor.discovery import Found
from vimai.errors import VimaiError

GLUE = paths.RUNTIME / "hosts"


def launch(agent: str, arguments: list[str], loader: Callable[[Path], list[str]]) -> int:
    """Become `agent`. `loader(directory)` gives the options that load the glue there."""
    address, arguments = _own_option(arguments)
    cwd = Path.cwd()
    names = (*discovery.SETTINGS, f"{agent}_command", f"{agent}_autoload")
    settings = config.load(cwd, chosen={"editor": address}, only=names).settings
    program = programs.find(settings, agent)
    environment = {**os.environ, "VIMAI_COMMAND": os.environ.get("VIMAI_COMMAND") or _own_path()}
    editor = discovery.pick(settings, cwd) if address else _choose(settings, cwd)
    if address and not (editor and editor.address == address):
        raise VimaiError(f"no editor answers at {address}: `vimai editors` lists those that do")
    if editor:
        cwd = editor.cwd if editor.cwd.is_dir() else cwd
        environment |= {"VIMAI_EDITOR": editor.address, "PWD": str(cwd)}
    else:
        print(f"vimai: starting {agent} with no editor (in Vim, run :AIShare)", file=sys.stderr)
    options = loader(cwd) if getattr(settings, f"{agent}_autoload") else []
    return _become([program, *options, *arguments], cwd, environment)


def _own_option(arguments: list[str]) -> tuple[str, list[str]]:
    """Only a leading --editor is vimai's. argparse would also take the agent's `--`."""
    match arguments:
        case ["--editor"]:
            raise VimaiError("--editor needs an address: `vimai editors` lists them")
        case ["--editor", address, *rest]:
            return address, rest
        case [first, *rest] if first.startswith("--editor="):
            return first.partition("=")[2], rest
    return "", arguments


def _own_path() -> str:
    folders = (os.path.dirname(sys.argv[0]), sysconfig.get_path("scripts"))
    found = shutil.which("vimai", path=os.pathsep.join(filter(None, folders)))
    return os.path.abspath(found) if found else "vimai"


def _choose(settings: Settings, cwd: Path) -> Found | None:
    editors = discovery.editors(settings, cwd)
    if not editors:
        return None
    best = editors[0]
    is_named = best.address in (settings.editor, os.environ.get("NVIM"))
    is_obvious = is_named or (best.related and len(editors) == 1)
    if not is_obvious and sys.stdin.isatty() and sys.stderr.isatty():
        return _ask(editors)
    return best if best.related else None


def _ask(editors: Sequence[Found]) -> Found | None:
    choices: dict[str, Found | None] = {}
    for number, editor in enumerate(editors, 1):
        choices[str(number)] = editor
        file = relative(Path(editor.file), editor.cwd) if editor.file else "[No Name]"
        line = log.one_line(f"{editor.name} in {editor.cwd}: {file}")
        print(f"{number:2}  {line}", file=sys.stderr)
    choices["0"] = None
    print(" 0  none: stay in this directory", file=sys.stderr)
    while True:
        print("Which editor? [1] ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise KeyboardInterrupt
        if (choice := line.strip() or "1") in choices:
            return choices[choice]


def _become(command: list[str], cwd: Path, environment: dict[str, str]) -> int:
    try:
        if os.name == "nt":
            # Windows cannot replace a process. Ctrl-C reaches the agent through the console.
            signal.signal(signal.SIGINT, lambda *_: None)
            return subprocess.call(command, cwd=cwd, env=environment)
        # Python ignores these, and the agent would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.chdir(cwd)
        os.execve(command[0], command, environment)
    except OSError as error:
        raise VimaiError(f"cannot run {command[0]} in {cwd}: {error.strerror}") from error
