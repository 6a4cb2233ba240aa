"""vimai's own variables in a `.env` file. Nothing is exported."""

import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from vimai.config.settings import NAMES, variable
from vimai.errors import VimaiError

MAX_BYTES = 2**20


def read(path: Path, names: Sequence[str] = NAMES, *, expand: bool = True) -> dict[str, str]:
    """The settings among `names` that the file holds. A folder, such as a virtualenv, has none."""
    try:
        if not path.is_file():
            return {}
        if path.stat().st_size > MAX_BYTES:
            raise VimaiError(f"{path} is over 1 MiB, which is too large for settings")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise VimaiError(f"{path} is not UTF-8 (UTF-16, perhaps): save it as UTF-8") from None
    except OSError as error:
        raise VimaiError(f"cannot read {path}: {error.strerror}") from error
    # Looking first spares the prompt hook the import of dotenv.
    present = tuple(name for name in names if variable(name) in text)
    return dict(_parse(path, text, present, expand)) if present else {}


@lru_cache(maxsize=8)
def _parse(path: Path, text: str, names: tuple[str, ...], expand: bool) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    for entry in parse_stream(io.StringIO(text)):
        if entry.error and any(variable(name) in entry.original.string for name in names):
            line = entry.original.line
            raise VimaiError(f"{path}, line {line}: expected NAME=value with matching quotes")
    values = dotenv_values(stream=io.StringIO(text), interpolate=expand)
    return {name: value for name in names if (value := values.get(variable(name))) is not None}
