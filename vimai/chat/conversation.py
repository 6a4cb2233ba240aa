"""A conversation and its session file, which other processes may be adding to."""

import os
from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from vimai import files, paths
from vimai.chat import turn
from vimai.chat.budget import Cut
from vimai.chat.turn import Turn
from vimai.errors import VimaiError

VERSION = 1
MAX_BYTES = 2**28
# With any other, a file that does not open is more likely a slip than a damaged session.
_SUFFIXES = ("", ".json", ".session", ".tmp")


class Conversation:
    """With neither a `path` nor a `folder`, it lives in memory only."""

    def __init__(
        self, root: Path, *, path: Path | None = None, folder: Path | None = None, owner: int = 0
    ) -> None:
        self.root = root
        self.path = path
        self.turns: list[Turn] = []
        self.cut = Cut()
        self._folder = folder
        self._stem = f"vimai-session-{datetime.now():%Y-%m-%d-%H-%M}-{owner}"
        self._seen: tuple[int, ...] = ()
        # The changes that the file does not have yet.
        self._added: list[Turn] = []
        self._dropped: set[str] = set()

    @property
    def is_stored(self) -> bool:
        return bool(self.path or self._folder)

    def destination(self) -> Path:
        """Its file, or else the first free name for one."""
        if self.path:
            return self.path
        assert self._folder
        names = (f"{self._stem}{f'-{n}' if n > 1 else ''}.tmp" for n in count(1))
        return next(path for name in names if not os.path.lexists(path := self._folder / name))

    def refresh(self) -> str:
        """Read the file if it has changed. Return a note if it could not be used."""
        if self.path is None:
            return ""
        try:
            status = self.path.lstat()
            if not files.is_own(status):
                return self._leave(self.path)
            # An empty file, such as mktemp's, is an empty conversation.
            if status.st_size and _identity(status) != self._seen:
                self._read(self.path)
                self._seen = _identity(status)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise VimaiError(f"cannot read {self.path}: {error.strerror}") from error
        except files.DAMAGED:
            if self.path.suffix not in _SUFFIXES:
                raise VimaiError(f"{self.path} is not a session file: name a new one") from None
            return self._set_aside(self.path)
        return ""

    def change(self, add: Turn | None, drop: str, before: Callable[[], None] = lambda: None) -> str:
        """Add a turn, drop one by its id, and save. Return a note if something went wrong."""
        added = [add] if add else []
        self.turns = [each for each in self.turns if each.id != drop] + added
        if not self.is_stored:
            return ""
        self._added = [each for each in self._added if each.id != drop] + added
        self._dropped.add(drop)
        note = ""
        try:
            with files.locked("sessions"):
                before()
                note = self.refresh()
                self._write()
        except OSError as error:
            folders = "VIMAI_SESSION_DIR" if self._folder else "that folder"
            why = f"{error.strerror or error}: check {folders} and {paths.state_dir()}"
        except VimaiError as error:
            why = str(error)
        else:
            return note
        return f"{note}{'; ' if note else ''}not saved to {self.destination()}: {why}"

    def _write(self) -> None:
        path = self.destination()
        content = {"root": str(self.root), "turns": [each.to_json() for each in self.turns]}
        data = files.document(VERSION, content)
        _check_size(len(data))
        files.write_private(path, data)
        self.path, self._seen = path, _identity(path.lstat())
        self._added, self._dropped = [], set()

    def _read(self, path: Path) -> None:
        document = read(path)
        stored = [turn.from_json(each) for each in document["turns"]]
        left_out = self._dropped | {each.id for each in self._added}
        self.root = Path(document["root"])
        self.turns = [each for each in stored if each.id not in left_out] + self._added

    def _leave(self, path: Path) -> str:
        if self._folder is None:
            raise VimaiError(
                f"{path} is a link, a folder or another user's file: name a file of yours"
            )
        self.path = None
        return f"{path} is no longer your own file, so a new one takes its place"

    def _set_aside(self, path: Path) -> str:
        names = (Path(f"{path}.damaged{n or ''}") for n in count())
        aside = next(name for name in names if not os.path.lexists(name))
        try:
            path.rename(aside)
        except OSError as error:
            raise VimaiError(f"{path} is damaged, and cannot be moved: {error.strerror}") from error
        return f"{path} is not a whole session file: it is kept as {aside.name}"


def read(path: Path) -> dict[str, Any]:
    """A session file's `root` and stored `turns`. Raises one of DAMAGED if it is something else."""
    _check_size(path.stat().st_size)
    document = files.read_document(path, VERSION)
    turn.expect(str, document["root"])
    turn.expect(list, document["turns"])
    return document


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        limit = MAX_BYTES // 2**20
        raise VimaiError(f"the conversation is over the limit of {limit} MiB: /clear starts afresh")


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_mtime_ns, status.st_size
