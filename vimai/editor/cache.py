"""Snapshots for a host that outlives editors."""

import time
from pathlib import Path
from typing import NamedTuple

from vimai.config import Settings
from vimai.editor import discovery
from vimai.editor.redaction import Facts
from vimai.errors import VimaiError


class _Taken(NamedTuple):
    found: discovery.Found
    full: bool
    time: float


class Cache:
    """Looks for the editor anew for each snapshot, and so follows a restart."""

    def __init__(self, settings: Settings, cwd: Path) -> None:
        self._settings, self._cwd = settings, cwd
        self._last: _Taken | None = None

    def take(self, full: bool) -> Facts:
        """Recent facts; failing that, the last good ones with a note that they are stale."""
        last = self._last
        age = time.time() - last.time if last else 0
        if last and last.full == full and 0 <= age * 1000 < self._settings.snapshot_ttl_ms:
            return last.found.facts
        try:
            found = discovery.best(self._settings, self._cwd, full=full)
            if last and last.found.related and not found.related:
                raise VimaiError("no editor matches this directory any more")
        except VimaiError as error:
            if not last:
                raise
            note = f"STALE: this was taken {age:.0f} s ago, and now {error}"
            return {**last.found.facts, "note": note}
        self._last = _Taken(found, full, time.time())
        return found.facts
