"""Code that goes with a question: lines, files, and the output of commands."""

import glob
import os
import re
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path

from vimai import log, process
from vimai.chat.caller import Caller
from vimai.chat.turn import Block
from vimai.code import secrets
from vimai.code.fence import fence
from vimai.code.root import relative
from vimai.errors import ExitError, VimaiError
from vimai.events import well_formed

MAX_BYTES = 2**21
COMMAND_SECONDS = 60


@dataclass(frozen=True)
class Code:
    text: str
    path: Path | None = None
    first: int = 0
    last: int = 0
    language: str = ""
    title: str = ""
    """What to call text that is not from a file."""
    partial: bool = False
    """Whether it is a selection that leaves out part of its lines."""

    def label(self, root: Path) -> str:
        name = relative(self.path, root) if self.path else self.title or "[No Name]"
        name = log.one_line(well_formed(name))
        if not self.first:
            return name
        return f"{name}:{self.first}" + (f"-{self.last}" if self.last > self.first else "")

    def block(self, root: Path) -> Block:
        label = self.label(root)
        if len(self.text) > MAX_BYTES:
            raise _too_large(label)
        return Block(label, well_formed(f"{label}\n{fence(self.text, self.language)}"))

    def contains(self, other: "Code") -> bool:
        same_place = (self.path, self.title) == (other.path, other.title)
        around = self.first <= other.first and other.last <= self.last
        return same_place and around and other.text in self.text

    def lines(self, first: int, last: int) -> "Code":
        """A part of a whole file."""
        text = "\n".join(self.text.split("\n", min(last, self.last))[first - 1 : last])
        return replace(self, text=text, first=first, last=min(last, self.last))


def text_of(lines: list[str]) -> str:
    """A buffer's lines as text. The editor gives a NUL as a line break inside its line."""
    text = "\n".join(lines)
    if text.count("\n") < len(lines):
        return text
    return "\n".join(line.replace("\n", "\N{SYMBOL FOR NULL}") for line in lines)


def decode(data: bytes, name: str, limit: int = MAX_BYTES) -> str:
    if len(data) > limit:
        raise _too_large(name, limit)
    if b"\0" in data:
        raise VimaiError(f"cannot attach {name}: it is binary or UTF-16, not UTF-8 text")
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n")


def from_file(path: Path, limit: int = MAX_BYTES) -> Code:
    try:
        if not path.is_file():
            raise VimaiError(
                f"cannot attach {path}: {'not a' if path.exists() else 'no such'} file"
            )
        with path.open("rb") as file:
            text = decode(file.read(limit + 1), str(path), limit)
    except OSError as error:
        raise VimaiError(f"cannot attach {path}: {error.strerror}") from error
    return Code(text, path, 1, text.count("\n") + 1, language=path.suffix.removeprefix("."))


async def from_command(shell: list[str], typed: str, cwd: Path) -> Code:
    title, pieces = f"$ {typed}", []
    try:
        run = process.output([*shell, typed], f"`{typed}`", cwd, COMMAND_SECONDS, MAX_BYTES)
        async with aclosing(run) as output:
            async for piece in output:
                pieces.append(piece)
    except TimeoutError:
        raise VimaiError(f"`{typed}` was stopped after {COMMAND_SECONDS} s") from None
    except ExitError as error:
        # A failing test or a diff that found something is just what people attach. 126 and 127
        # are the shell's own word that nothing ran.
        if not pieces or error.status in (126, 127):
            raise VimaiError(
                f"{error}: {b''.join(pieces)[:200].decode(errors='replace')}"
            ) from None
        title += f" (status {error.status})"
    if not pieces:
        raise VimaiError(f"`{typed}` printed nothing, so nothing is attached")
    return Code(b"".join(pieces).decode(errors="replace"), title=title)


async def approve(code: Code, caller: Caller) -> None:
    """Return only if `code` is not secret, or the user agrees to send it."""
    if code.path:
        secret = relative(code.path, caller.root) if secrets.is_secret_file(code.path) else ""
    else:
        names = _named_files(code, caller.cwd)
        secret = next((name for name in names if secrets.is_secret(caller.cwd / name)), "")
    if not secret and secrets.holds_private_key(code.text):
        secret = code.label(caller.root)
    if secret and not await caller.confirm(f"{secret} may hold secrets. Send it to the model?"):
        raise VimaiError(f"not sent: {secret} may hold secrets")


def _named_files(output: Code, cwd: Path) -> list[str]:
    """The files that a command's words, or the diff or the search that it printed, speak of."""
    words = re.findall(r"[^\s'\"<>|;&=:]+", output.title)
    expanded = [name for word in words for name in glob.glob(word, root_dir=cwd)]
    # A diff's files may be deleted, or named from another folder.
    changed = re.findall(r'(?m)^(?:\+\+\+|---) "?(?:[a-z]/)?([^\t\n\r"\0]+)', output.text)
    found = set(re.findall(r"(?m)^([^\s:\0]+):", output.text))
    return [*words, *expanded, *changed, *(name for name in found if os.path.lexists(cwd / name))]


def _too_large(name: str, limit: int = MAX_BYTES) -> VimaiError:
    return VimaiError(f"{name} is over the limit of {limit // 2**20} MiB: send a part of it")
