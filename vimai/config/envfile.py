"""vimai's own variables in a `.env` file. Nothing is exported."""

import io
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from vimai import files
from vimai.config.settings import NAMES, variable
from vimai.errors import VimaiError


def read(path: Path, names: Sequence[str] = NAMES) -> dict[str, str]:
    """The settings among `names` that the file holds. A folder, such as a virtualenv, has none."""
    return parse(path, files.read_text(path), names) if os.path.isfile(path) else {}


def parse(
    path: Path, text: str, names: Sequence[str] = NAMES, *, expand: bool = True
) -> dict[str, str]:
    # Looking first spares the prompt hook the import of dotenv.
    present = tuple(name for name in names if variable(name) in text)
    return dict(_parse(path, text, present, expand)) if present else {}


@lru_cache(maxsize=8)
def _parse(path: Path, text: str, names: tuple[str, ...], expand: bool) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    values: dict[str, str | None] = {}
    for key, value, (source, line), is_bad in parse_stream(io.StringIO(text)):
        meant = source if is_bad else key if key and value is None else ""
        if any(variable(name) in meant for name in names):
            line += source[: -len(source.lstrip())].count("\n")
            raise VimaiError(f"{path}, line {line}: expected NAME=value with matching quotes")
        values[key or ""] = value
    if expand and "${" in text:
        values = dotenv_values(stream=io.StringIO(text))
    return {name: value for name in names if (value := values.get(variable(name))) is not None}
