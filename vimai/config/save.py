"""Change settings in the user's own `.env`, and leave its other lines as they are."""

import io
from collections.abc import Mapping

from dotenv.parser import parse_stream

from vimai import files, paths
from vimai.config.settings import variable
from vimai.errors import VimaiError


def save(changes: Mapping[str, str | None]) -> None:
    """Set each named setting in one write. None removes it."""
    # The user's own link, into a folder of dotfiles, stays a link.
    path = paths.user_env_file().resolve()
    added = "".join(_line(name, value) for name, value in changes.items() if value is not None)
    replaced = set(map(variable, changes))
    try:
        with files.locked("settings"):
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            entries = parse_stream(io.StringIO(text))
            kept = "".join(entry.original.string for entry in entries if entry.key not in replaced)
            gap = "\n" if kept and not kept.endswith("\n") else ""
            files.write_private(path, f"{kept}{gap}{added}".encode())
    except OSError as error:
        raise VimaiError(f"cannot save {path}: {error.strerror or error}") from error


def _line(name: str, value: str) -> str:
    if "${" in value:
        raise VimaiError(f"a .env file cannot hold '${{': set {variable(name)} in the environment")
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return f"{variable(name)}='{escaped}'\n"
