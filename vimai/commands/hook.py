"""`vimai hook`: editor context for a coding agent's prompt. A failure would block that prompt."""

import sys

from vimai.hosts.hook import respond

# Not argparse, which is slow to import and exits with 2 on a bad argument.
_HELP = """\
usage: vimai hook

Read a UserPromptSubmit event (JSON with "prompt" and "cwd") on standard input. If the prompt
refers to the editor, print a reply that adds a snapshot to it. The exit status is always 0."""


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print(_HELP)
        return 0
    try:
        # A file of its own, so that nothing is left to flush if the reader has gone.
        with open(sys.stdout.fileno(), "w", encoding="ascii", closefd=False) as output:
            output.write(respond(sys.stdin.buffer.read()))
    except Exception as error:
        from vimai import log

        print(f"vimai: no editor context: {log.explain(error)}", file=sys.stderr)
    return 0
