"""`vimai trust`: trust a directory's `.env`."""

import argparse
from pathlib import Path

from vimai.config import trust


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai trust", description="Show a directory's .env, and trust it until it changes."
    )
    parser.add_argument("directory", nargs="?", type=Path, default=".")
    print(trust.grant(parser.parse_args(arguments).directory.absolute()))
    return 0
