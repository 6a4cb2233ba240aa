"""The text files that people write, and vimai's own: private, atomic, changed under a lock."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vimai import paths
from vimai.errors import VimaiError

LOCK_SECONDS = 10
MAX_TEXT_BYTES = 2**20

# What taking apart a stored document raises when it is something else.
DAMAGED = (ValueError, KeyError, TypeError, OverflowError)


def read_text(path: Path) -> str:
    """A file of settings or instructions, with any line endings and an optional byte-order mark."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise VimaiError(f"{path} is over the limit of {MAX_TEXT_BYTES // 2**20} MiB")
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := path.read_text(encoding="utf-8-sig")):
                return text
    except OSError as error:
        raise VimaiError(f"cannot read {path}: {error.strerror}") from error
    raise VimaiError(f"{path} is not UTF-8 (UTF-16 or Latin-1, perhaps): save it as UTF-8")


def is_own(status: os.stat_result) -> bool:
    """Whether this is a plain file of this user's, and so not something that was planted."""
    return stat.S_ISREG(status.st_mode) and (os.name == "nt" or status.st_uid == os.geteuid())


def write_private(path: Path, data: bytes) -> None:
    """Replace `path` whole, readable by its owner alone. A link there is replaced, not followed."""
    import tempfile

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
    write_private(path, document(version, content))


def document(version: int, content: dict[str, Any]) -> bytes:
    return json.dumps({"version": version, **content}).encode()


def read_document(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_document` wrote. Raise ValueError if the file is something else."""
    try:
        content = json.loads(path.read_bytes())
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(content, dict) or not isinstance(content.get("version"), int):
        raise ValueError("no format version")
    if content["version"] > version:
        raise VimaiError(f"{path} was written by a newer vimai: update this one")
    return content


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep this user's other vimai processes out. Raises OSError if the lock cannot be had."""
    from filelock import FileLock

    folder = paths.state_dir()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock").acquire(LOCK_SECONDS, poll_interval=0.005):
        yield
