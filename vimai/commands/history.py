"""`vimai history`: list or search saved conversations."""

import argparse
from pathlib import Path

from vimai import config
from vimai.chat import archive


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai history",
        description="List conversations, newest first. `vimai chat --session FILE` resumes one.",
    )
    parser.add_argument("words", nargs="*", help="list only those that hold all of these")
    words = parser.parse_args(arguments).words
    settings = config.load(Path.cwd()).settings
    entries = archive.search(settings, words)
    print(archive.heading(settings, len(entries)))
    for entry in entries:
        print(f"{entry.line}\n{'':18}{entry.path}")
    return 0
