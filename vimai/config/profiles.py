"""Named sets of settings in the user's `profiles.toml`."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from vimai import files, paths
from vimai.config.settings import Settings
from vimai.errors import VimaiError


def path() -> Path:
    return paths.config_dir() / "profiles.toml"


def read() -> dict[str, dict[str, Any]]:
    try:
        document = tomllib.loads(files.read_text(path())) if os.path.exists(path()) else {}
    except tomllib.TOMLDecodeError as error:
        raise VimaiError(f"{path()} is not valid TOML: {error}") from error
    for key, value in document.items():
        if not isinstance(value, dict):
            raise VimaiError(f"{path()}: {key!r} must go under a profile's [name]")
    return document


def get(name: str) -> dict[str, Any]:
    known = read()
    if name not in known:
        quote = f'; a name with a dot needs quotes: ["{name}"]' if "." in name else ""
        raise VimaiError(
            f"no profile {name!r} in {path()}, which has: {', '.join(known) or 'none'}{quote}"
        )
    table = known[name]
    for key, value in table.items():
        if key not in Settings._fields or key == "profile":
            raise VimaiError(f"{path()}: {key!r} in [{name}] is not a setting")
        if isinstance(value, dict) != (key in ("headers", "params")):
            raise VimaiError(f"{path()}: in [{name}], headers and params alone are tables")
    for key, value in table.get("headers", {}).items():
        if not (isinstance(value, str) and (key + value).isascii() and (key + value).isprintable()):
            raise VimaiError(f"{path()}: the header {key!r} in [{name}] must be quoted ASCII text")
    try:
        json.dumps(table.get("params"))
    except TypeError:
        raise VimaiError(f"{path()}: put a date among the params of [{name}] in quotes") from None
    return table
