"""`vimai editors`: the running editors, best match first."""

import argparse
from pathlib import Path

from vimai import config
from vimai.config.settings import shown
from vimai.editor import discovery
from vimai.errors import VimaiError


def main(arguments: list[str]) -> int:
    argparse.ArgumentParser(
        prog="vimai editors",
        description="List the running editors, best match first. * marks the one that gives "
        "automatic context in this directory.",
    ).parse_args(arguments)
    cwd = Path.cwd()
    found = discovery.editors(config.load(cwd, only=discovery.SETTINGS).settings, cwd)
    if not found:
        raise VimaiError(discovery.NONE_FOUND)
    rows = [["EDITOR", "PID", "DIRECTORY", "FILE", "ADDRESS"]]
    for each in found:
        file = each.file.removeprefix(f"{each.cwd}/") or "-"
        rows.append(
            [shown("", cell) for cell in (each.name, each.pid, each.cwd, file, each.address)]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        mark = "*" if number == 1 and found[0].related else " "
        print("  ".join([mark, *map(str.ljust, row, widths)]).rstrip())
    return 0
