"""Which session files running editors are using, so that nothing deletes them."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vimai import files, paths
from vimai.errors import VimaiError

VERSION = 1


def hold(owner: int, sessions: Iterable[Path]) -> None:
    content = {"started": _started(owner), "sessions": sorted(map(str, sessions))}
    files.write_document(_folder() / f"{owner}.json", VERSION, content)
    held_by_others(owner)


def held_by_others(owner: int) -> set[Path]:
    """Also removes the leases of editors that have ended."""
    held: set[Path] = set()
    for lease in _folder().glob("*.json"):
        with suppress(OSError, VimaiError, *files.DAMAGED):
            content, pid = files.read_document(lease, VERSION), int(lease.stem)
            # The start time tells an editor from a later process with its pid. It wavers a little.
            if abs(_started(pid) - content["started"]) > 5 or not content["started"]:
                lease.unlink()
            elif pid != owner:
                held.update(Path(each).resolve() for each in content["sessions"])
    return held


def _folder() -> Path:
    return paths.state_dir() / "in-use"


def _started(pid: int) -> float:
    import psutil

    try:
        process = psutil.Process(pid)
        return 0 if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    except psutil.Error:
        return 0
