"""`vimai pi`: start Pi beside an editor."""

import os
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from vimai.hosts.launch import GLUE, launch

# After `--extension`, Pi would send these to the model as a prompt.
SUBCOMMANDS = {"auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"}


def main(arguments: list[str]) -> int:
    def loader(cwd: Path) -> list[str]:
        named = dict(pairwise(arguments)).get("--agent-dir", os.environ.get("PI_CODING_AGENT_DIR"))
        folders = (cwd / os.path.expanduser(named or "~/.pi/agent"), cwd / ".pi")
        if SUBCOMMANDS.intersection(arguments[:1]) or any(map(_has_extension, folders)):
            return []
        return ["--extension", str(GLUE / "pi/vimai.ts")]

    return launch("pi", arguments, loader)


def _has_extension(folder: Path) -> bool:
    """Whether Pi loads a copy from there, under any name. A second one would be fatal to it."""
    signs = {
        "settings.json": (b"vimai.ts", b"hosts/pi"),
        "extensions/*.ts": (b'name: "editor_context"',),
        "extensions/*/index.ts": (b'name: "editor_context"',),
    }
    for pattern, texts in signs.items():
        for path in filter(Path.is_file, folder.glob(pattern)):
            with suppress(OSError):
                if any(text in path.read_bytes() for text in texts):
                    return True
    return False
