"""Private files: written atomically, read only if they are this user's, changed under a lock."""

import json
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vimai import paths
from vimai.errors import VimaiError

LOCK_SECONDS = 10


def is_own(status: os.stat_result) -> bool:
    """Whether this is a plain file of this user's, and so not something that was planted."""
    return stat.S_ISREG(status.st_mode) and (os.name == "nt" or status.st_uid == os.geteuid())


def write_private(path: Path, data: bytes) -> None:
    """Replace `path` whole, readable by its owner alone. A link there is replaced, not followed."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, scratch = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(scratch, path)
    except BaseException:
        os.unlink(scratch)
        raise


def write_document(path: Path, version: int, content: dict[str, Any]) -> None:
    write_private(path, json.dumps({"version": version, **content}).encode())


def read_document(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_document` wrote. Raise ValueError if the file is something else."""
    try:
        document = json.loads(path.read_bytes())
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(document, dict) or not isinstance(document.get("version"), int):
        raise ValueError("no format version")
    if document["version"] > version:
        raise VimaiError(f"{path} was written by a newer vimai: update this one")
    return document


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep this user's other vimai processes out. Raises OSError if the lock cannot be had."""
    from filelock import FileLock

    folder = paths.state_dir()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock").acquire(LOCK_SECONDS, poll_interval=0.005):
        yield
