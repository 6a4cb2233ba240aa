"""What the commands that ask from a terminal share."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vimai import log, process
from vimai.chat.caller import Caller
from vimai.chat.chat import Chat
from vimai.chat.sessions import Sessions
from vimai.events import FLOWING, Part

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def add_options(parser: argparse.ArgumentParser, *, session: bool = True) -> None:
    parser.add_argument("--model", help="use this model")
    parser.add_argument("--profile", help="use this profile")
    if session:
        parser.add_argument("--session", metavar="FILE", type=Path, help="keep the turns here")
    parser.set_defaults(session=None)


def start_chat(options: argparse.Namespace) -> Chat:
    log.start()
    path = options.session and options.session.absolute()
    chat = Chat(Sessions(os.getpid(), path, pinned=bool(path)))
    chat.chosen = {
        name: value for name in ("model", "profile") if (value := getattr(options, name))
    }
    return chat


def harmless(text: str) -> str:
    """Text that cannot move a terminal's cursor, or give it orders."""
    # A piece of an answer may end between the two halves of a CRLF.
    text = text.replace("\r\n", "\n").removesuffix("\r")
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


class TerminalCaller(Caller):
    """The answer alone goes to standard output, and all else to standard error."""

    def __init__(self) -> None:
        self.cwd = Path.cwd()
        self._is_screen = sys.stdout.isatty()
        self._open: str = ""
        """The kind of the line that has been left unfinished."""

    def begin(self, question: str, model: str) -> None:
        pass

    def show(self, part: Part) -> None:
        if part.kind != self._open:
            self.end_line()
        if part.kind == "text":
            print(harmless(part.text) if self._is_screen else part.text, end="", flush=True)
        elif part.kind in ("note", "error"):
            print(f"vimai: {harmless(part.text)}", file=sys.stderr)
        elif sys.stderr.isatty():
            end = "" if part.kind in FLOWING else "\n"
            dim = "{}" if os.environ.get("NO_COLOR") else "\x1b[2m{}\x1b[0m"
            print(dim.format(harmless(part.text)), end=end, file=sys.stderr, flush=True)
        else:
            return
        self._open = part.kind if part.kind in FLOWING and not part.text.endswith("\n") else ""

    def end_line(self) -> None:
        if self._open:
            print(file=sys.stdout if self._open == "text" else sys.stderr, flush=True)
        self._open = ""

    def say(self, text: str) -> None:
        print(harmless(text), flush=True)

    def redraw(self, transcript: Sequence[Part]) -> None:
        pass

    async def confirm(self, question: str) -> bool:
        if not sys.stderr.isatty():
            self.show(Part("note", f"no terminal to ask on: {question}"))
            return False
        print(f"{harmless(question)} [y/N] ", end="", file=sys.stderr, flush=True)
        return (await process.in_thread(_typed_line)).strip().lower() in (b"y", b"yes")


def _typed_line() -> bytes:
    """From the terminal itself, because standard input may be the pipe that is asked about."""
    with suppress(OSError), open("CONIN$" if os.name == "nt" else "/dev/tty", "rb", 0) as terminal:
        return terminal.readline()
    return b""
