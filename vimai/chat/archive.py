"""All of this user's saved conversations: list, search, delete."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from vimai import files, log
from vimai.chat import conversation, leases, turn
from vimai.config import Settings
from vimai.errors import VimaiError

# The second group is there for a file that was kept aside, or a write that was interrupted.
_NAME = re.compile(r"\.?vimai-session-[\d-]+\.tmp(\..+)?")


@dataclass(frozen=True)
class Entry:
    path: Path
    time: datetime
    project: str
    question: str

    @property
    def line(self) -> str:
        project = log.one_line(self.project, 17)
        return f"{self.time:%Y-%m-%d %H:%M}  {project:<20}  {log.one_line(self.question, 100)}"


def folder(settings: Settings) -> Path:
    if settings.session_dir:
        return settings.session_dir
    # Python would pass over a temp folder that it cannot write to, and may end at the current one.
    return Path(os.environ.get("TMPDIR") or tempfile.gettempdir())


def heading(settings: Settings, count: int) -> str:
    where = f"{count} conversation{'' if count == 1 else 's'} in {folder(settings)}"
    if settings.session_dir:
        return where
    return f"{where}, which a reboot may empty: `vimai setup` offers a lasting folder"


def search(settings: Settings, words: Sequence[str]) -> list[Entry]:
    """The conversations that hold all the words, in any case, newest first."""
    entries, folded = [], [word.casefold() for word in words]
    for path in _own_files(settings):
        with suppress(OSError, VimaiError, *files.DAMAGED):
            if path.suffix == ".tmp" and (entry := _entry(path, folded)):
                entries.append(entry)
    return sorted(entries, key=lambda entry: entry.time, reverse=True)


def _entry(path: Path, words: Sequence[str]) -> Entry | None:
    document = conversation.read(path)
    project, turns = os.path.basename(document["root"]), document["turns"]
    if words:
        texts = [each["question"] for each in turns]
        texts += [piece["text"] for each in turns for piece in (*each["blocks"], *each["parts"])]
        whole = "\n".join([project, *texts]).casefold()
        if not all(word in whole for word in words):
            return None
    if not turns:
        return None
    when = datetime.fromtimestamp(turns[-1]["time"])
    return Entry(path, when, project, turn.expect(str, turns[0]["question"]))


def delete(targets: Sequence[Path], owner: int) -> tuple[int, int]:
    """Return how many were deleted, and how many were kept because another editor uses them."""
    try:
        with files.locked("sessions"):
            held = leases.held_by_others(owner)
            free = [path for path in targets if path.resolve() not in held]
            for path in free:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise VimaiError(f"cannot delete {error.filename}: {error.strerror}") from error
    return len(free), len(targets) - len(free)


def purge(settings: Settings, owner: int) -> tuple[int, int]:
    return delete(list(_own_files(settings)), owner)


def _own_files(settings: Settings) -> Iterator[Path]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder(settings)) as listing:
        for entry in listing:
            with suppress(FileNotFoundError):
                if _NAME.fullmatch(entry.name) and files.is_own(entry.stat(follow_symlinks=False)):
                    yield Path(entry.path)
