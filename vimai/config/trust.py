"""Which projects' `.env` files the user trusts, and with which values."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from vimai import files, paths
from vimai.config import envfile
from vimai.config.settings import shown, variable
from vimai.errors import VimaiError

VERSION = 1


def is_trusted(path: Path, values: Mapping[str, str]) -> bool:
    return _digests().get(str(path.parent.resolve())) == _digest(values)


def grant(folder: Path) -> str:
    """Trust the folder's `.env` until its values change. Return those values, for the user."""
    path = folder / ".env"
    values = envfile.read(path)
    if not values:
        raise VimaiError(f"nothing to trust: {path} holds none of vimai's settings")
    try:
        with files.locked("trust"):
            digests = {**_digests(), str(folder.resolve()): _digest(values)}
            files.write_document(_store(), VERSION, {"folders": digests})
    except OSError as error:
        raise VimaiError(f"cannot save {_store()}: {error.strerror}") from error
    lines = [f"    {variable(name)}={shown(name, value)}" for name, value in values.items()]
    return "\n".join([f"Trusted {path}, until these values change:", "", *lines])


def _store() -> Path:
    return paths.state_dir() / "trust.json"


def _digest(values: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _digests() -> dict[str, str]:
    try:
        return dict(files.read_document(_store(), VERSION)["folders"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}
