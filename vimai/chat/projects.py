"""The map from a project's root to its conversation. Change it under the "sessions" lock."""

import os
import time
from pathlib import Path

from vimai import files, paths
from vimai.config import Settings

VERSION = 1
MAX_PROJECTS = 50

# A root's session file and when it was last used, with the most recent root last.
Entries = dict[str, tuple[str, float]]


class ProjectMap:
    def __init__(self) -> None:
        self._memory: Entries = {}

    def find(self, root: Path, settings: Settings) -> Path | None:
        session, used = self._read(settings).get(str(root), ("", 0.0))
        limit = settings.session_idle_minutes * 60
        is_idle = limit and time.time() - used > limit
        return Path(session) if not is_idle and _is_there(session) else None

    def touch(self, root: Path, session: Path, settings: Settings) -> None:
        """Note a use, unless the project has left that conversation behind meanwhile."""
        if self._read(settings).get(str(root), ("", 0.0))[0] == str(session):
            self.set(root, session, settings)

    def set(self, root: Path, session: Path | None, settings: Settings) -> None:
        # The name of a file that is gone may be given to another project's conversation.
        entries = {key: each for key, each in self._read(settings).items() if _is_there(each[0])}
        entries.pop(str(root), None)
        if session:
            entries[str(root)] = str(session), time.time()
        recent = list(entries.items())[-MAX_PROJECTS:]
        if settings.session_store == "memory":
            self._memory = dict(recent)
        else:
            listed = [{"root": root, "session": s, "used": used} for root, (s, used) in recent]
            files.write_document(path(), VERSION, {"projects": listed})

    def _read(self, settings: Settings) -> Entries:
        if settings.session_store == "memory":
            return dict(self._memory)
        try:
            listed = files.read_document(path(), VERSION)["projects"]
            return {each["root"]: (str(each["session"]), float(each["used"])) for each in listed}
        except (OSError, *files.DAMAGED):
            return {}


def path() -> Path:
    return paths.state_dir() / "projects.json"


def _is_there(session: str) -> bool:
    try:
        return files.is_own(os.lstat(session))
    except (OSError, ValueError):
        return False
