"""Which running editor a caller in some directory means."""

import os
import time
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from vimai.config import Settings
from vimai.editor import sockets
from vimai.editor.redaction import Facts
from vimai.editor.transport import GoneError, fetch
from vimai.errors import VimaiError

# The settings that this module reads, for `config.load(only=...)`.
SETTINGS = ("editor", "prompt_timeout_ms")
NONE_FOUND = "no running editor found: start Neovim, or run :AIShare in Vim"

_NAMED, _SAME, _FILE_INSIDE, _AROUND, _UNRELATED = range(5)
# The share of the timeout that other editors still get once a related one has answered.
_GRACE = 1 / 8


class Found(NamedTuple):
    address: str
    cwd: Path
    file: str
    """The full name of the current file, or empty."""
    name: str
    pid: int
    rank: int
    facts: Facts

    @property
    def related(self) -> bool:
        """Whether it was named by VIMAI_EDITOR or $NVIM, or matches the caller's directory."""
        return self.rank < _UNRELATED


def editors(settings: Settings, cwd: Path) -> list[Found]:
    """The editors that answer, best match first."""
    named = _named(settings)
    found, _ = _survey([*named, *sockets.addresses()], named, settings, cwd, full=False)
    found.sort(key=lambda each: each.address != settings.editor)
    by_process: dict[int, Found] = {}
    for each in found:
        by_process.setdefault(each.pid, each)
    return list(by_process.values())


def pick(settings: Settings, cwd: Path) -> Found | None:
    """The editor to use without asking: never one in an unrelated directory."""
    try:
        found = best(settings, cwd)
    except VimaiError:
        return None
    return found if found.related else None


def best(settings: Settings, cwd: Path, *, full: bool = False) -> Found:
    """The editor for an explicit request. If it is unrelated, a note in its facts says so."""
    for address in _named(settings):
        try:
            return _ask(address, settings, cwd, full=full, named=True)
        except GoneError:
            # An address holds its editor's process id, so a restarted one must be looked for.
            continue
    found, errors = _survey(sockets.addresses(), [], settings, cwd, full=full)
    if found and found[0].related:
        return found[0]
    # The editor that is stuck may well be the one that is meant.
    if stuck := [error for error in errors if not isinstance(error, GoneError)]:
        raise stuck[0]
    if not found:
        raise VimaiError(NONE_FOUND)
    note = "no editor matches the caller's directory; this one is in an unrelated directory."
    return found[0]._replace(facts={**found[0].facts, "note": note})


def _named(settings: Settings) -> list[str]:
    return list(filter(None, (settings.editor, os.environ.get("NVIM"))))


def _survey(
    addresses: list[str], named: list[str], settings: Settings, cwd: Path, *, full: bool
) -> tuple[list[Found], list[VimaiError]]:
    """Ask all of them at once."""
    answers: SimpleQueue[Found | VimaiError] = SimpleQueue()

    def ask(address: str) -> None:
        try:
            answers.put(_ask(address, settings, cwd, full=full, named=address in named))
        except VimaiError as error:
            answers.put(error)

    for address in addresses:
        Thread(target=ask, args=(address,), daemon=True).start()
    seconds = settings.prompt_timeout_ms / 1000
    # Each thread keeps to the timeout by itself, and gets a moment more to say so.
    deadline = time.monotonic() + seconds * (1 + _GRACE)
    found, errors = [], []
    for _ in addresses:
        try:
            answer = answers.get(timeout=max(0, deadline - time.monotonic()))
        except Empty:
            break
        if isinstance(answer, VimaiError):
            errors.append(answer)
            continue
        found.append(answer)
        if answer.related:
            deadline = min(deadline, time.monotonic() + seconds * _GRACE)
    return sorted(found, key=_preference), errors


def _preference(found: Found) -> tuple[int, ...]:
    """Of equal matches: one with a file, then the one that last changed buffers, then the newer."""
    return found.rank, not found.file, -found.facts["used"], -found.pid


def _ask(address: str, settings: Settings, cwd: Path, *, full: bool, named: bool) -> Found:
    facts = fetch(address, full=full, seconds=settings.prompt_timeout_ms / 1000)
    folder, file = Path(facts["cwd"]), facts["file"]["path"] if "file" in facts else ""
    rank = _NAMED if named else _rank(_real(cwd), _real(folder), file)
    return Found(address, folder, file, facts["name"], facts["pid"], rank, facts)


def _rank(caller: Path, folder: Path, file: str) -> int:
    def holds(outer: Path, inner: Path) -> bool:
        """The home folder, and those above it, hold every project, and so say nothing."""
        return inner.is_relative_to(outer) and not _real(Path.home()).is_relative_to(outer)

    if folder == caller:
        return _SAME
    if os.path.isabs(file) and holds(caller, _real(Path(file))):
        return _FILE_INSIDE
    return _AROUND if holds(folder, caller) else _UNRELATED


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
