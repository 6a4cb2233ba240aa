"""Which projects' `.env` files the user trusts, and with which values."""

import hashlib
import json
import os
import re
from pathlib import Path

from vimai import files, paths
from vimai.config import envfile
from vimai.config.settings import SECRET, shown, variable
from vimai.errors import VimaiError

VERSION = 1


def is_trusted(path: Path, text: str) -> bool:
    return _digests().get(str(path.parent.resolve())) == _digest(path, text)


def grant(folder: Path) -> str:
    """Trust the folder's `.env` until its values change. Return those values, for the user."""
    path = folder / ".env"
    text = files.read_text(path) if os.path.isfile(path) else ""
    written = envfile.parse(path, text, expand=False)
    if not written:
        raise VimaiError(f"nothing to trust: {path} holds none of vimai's settings")
    lines = [f"Trusted {path}, until these values change:", ""]
    for name, value in envfile.parse(path, text).items():
        lines.append(f"    {variable(name)}={shown(name, value)}")
        # The key is hidden, but not that it is one of the user's own.
        if name in SECRET and (references := re.findall(r"\$\{(\w+)", written[name])):
            lines[-1] += " from " + ", ".join(f"${{{each}}}" for each in references)
    try:
        with files.locked("trust"):
            digests = {**_digests(), str(folder.resolve()): _digest(path, text)}
            files.write_document(_store(), VERSION, {"folders": digests})
    except OSError as error:
        raise VimaiError(f"cannot save {_store()}: {error.strerror or error}") from error
    return "\n".join(lines)


def _store() -> Path:
    return paths.state_dir() / "trust.json"


def _digest(path: Path, text: str) -> str:
    """Expands nothing, since a few lines of `${…}` can grow to gigabytes."""
    values = envfile.parse(path, text, expand=False)
    # With a reference, any line may be part of a value.
    covered = text if any("${" in value for value in values.values()) else values
    return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()


def _digests() -> dict[str, str]:
    try:
        return dict(files.read_document(_store(), VERSION)["folders"])
    except (OSError, *files.DAMAGED):
        return {}
