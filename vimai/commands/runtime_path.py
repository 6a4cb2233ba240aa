"""`vimai runtime-path`: print the folder to add to 'runtimepath'."""

import argparse

from vimai import paths


def main(arguments: list[str]) -> int:
    description = "Print the folder to add to 'runtimepath'."
    argparse.ArgumentParser(prog="vimai runtime-path", description=description).parse_args(
        arguments
    )
    print(paths.RUNTIME)
    return 0
