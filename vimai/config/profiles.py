"""Named sets of settings in the user's `profiles.toml`."""

import tomllib
from pathlib import Path
from typing import Any

from vimai import paths
from vimai.config.settings import Settings
from vimai.errors import VimaiError


def path() -> Path:
    return paths.config_dir() / "profiles.toml"


def read() -> dict[str, dict[str, Any]]:
    try:
        document = tomllib.loads(path().read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise VimaiError(f"cannot read {path()}: {error}") from error
    return {name: table for name, table in document.items() if isinstance(table, dict)}


def get(name: str) -> dict[str, Any]:
    known = read()
    if name not in known:
        raise VimaiError(
            f"no profile {name!r} in {path()}, which has: {', '.join(known) or 'none'}"
        )
    for key, value in known[name].items():
        if key not in Settings._fields or key == "profile":
            raise VimaiError(f"{path()}: {key!r} in [{name}] is not a setting")
        if isinstance(value, dict) != (key in ("headers", "params")):
            raise VimaiError(f"{path()}: in [{name}], headers and params alone are tables")
    return known[name]
