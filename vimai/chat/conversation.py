"""A conversation and its session file, which other processes may be adding to."""

import os
from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path

from vimai import files
from vimai.chat import turn
from vimai.chat.budget import Cut
from vimai.chat.turn import Turn
from vimai.errors import VimaiError

VERSION = 1
MAX_BYTES = 2**28

DAMAGED = (ValueError, KeyError, TypeError)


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
        self._unsaved: list[Turn] = []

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
            if _identity(status) != self._seen:
                # An empty file, such as mktemp's, is an empty conversation.
                self.root, stored = read(self.path) if status.st_size else (self.root, self.turns)
                self.turns = [*stored, *(each for each in self._unsaved if each not in stored)]
                self._seen = _identity(status)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise VimaiError(f"cannot read {self.path}: {error.strerror}") from error
        except DAMAGED:
            return self._set_aside(self.path)
        return ""

    def change(self, add: Turn | None, drop: str, before: Callable[[], None] = lambda: None) -> str:
        """Add a turn, drop one by its id, and save. Return a note if something went wrong."""
        notes = []

        def apply() -> None:
            gone = (drop, add and add.id)
            self.turns = [each for each in self.turns if each.id not in gone] + (
                [add] if add else []
            )

        try:
            if self.is_stored:
                with files.locked("sessions"):
                    before()
                    notes.append(self.refresh())
                    apply()
                    self._write()
            else:
                apply()
        except (OSError, VimaiError) as error:
            apply()
            self._unsaved = [each for each in self.turns if each is add or each in self._unsaved]
            reason = getattr(error, "strerror", None) or str(error)
            notes.append(f"not saved to {self.destination()} ({reason}): see VIMAI_SESSION_DIR")
        return "; ".join(filter(None, notes))

    def _write(self) -> None:
        path = self.destination()
        content = {"root": str(self.root), "turns": [each.to_json() for each in self.turns]}
        files.write_document(path, VERSION, content)
        self.path, self._seen, self._unsaved = path, _identity(path.lstat()), []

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


def read(path: Path) -> tuple[Path, list[Turn]]:
    """A session file's project and turns. Raises one of DAMAGED if it is something else."""
    if path.stat().st_size > MAX_BYTES:
        raise VimaiError(f"{path} is over the limit of {MAX_BYTES // 2**20} MiB for a conversation")
    document = files.read_document(path, VERSION)
    turns = [turn.from_json(each) for each in turn.expect(list, document["turns"])]
    return Path(turn.expect(str, document["root"])), turns


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_mtime_ns, status.st_size
