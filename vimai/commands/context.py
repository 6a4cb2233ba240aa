"""`vimai context`: what a running editor shows."""

import argparse
from pathlib import Path

from vimai import config
from vimai.editor import discovery, transport
from vimai.editor.redaction import redact
from vimai.editor.snapshot import render


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai context", description="Print what a running editor shows."
    )
    parser.add_argument("--full", action="store_true", help="more lines and longer lists")
    parser.add_argument("--json", action="store_true", help="the facts as JSON")
    parser.add_argument("--editor", metavar="ADDRESS", help="an address from `vimai editors`")
    options = parser.parse_args(arguments)
    cwd = Path.cwd()
    settings = config.load(cwd, only=discovery.SETTINGS).settings
    if options.editor:
        seconds = settings.prompt_timeout_ms / 1000
        facts = transport.fetch(options.editor, full=options.full, seconds=seconds)
    else:
        facts = discovery.best(settings, cwd, full=options.full).facts
    if options.json:
        import json

        print(json.dumps(redact(facts), indent=2))
    else:
        print(render(facts, full=options.full))
    return 0
