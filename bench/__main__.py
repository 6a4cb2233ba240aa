"""Time vimai from key press to screen, and print a Markdown table."""

import argparse
import compileall
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import psutil

from bench import features, outside, questions, streams
from bench.endpoint import Endpoint
from bench.lab import Lab
from bench.table import HEADING, Row
from tests.support.machine import Machine, install

EDITORS = ("vim", "nvim")

IN_EACH_EDITOR: dict[str, Callable[[Lab, str], Iterator[Row]]] = {
    "warm": questions.warm,
    "references": questions.references,
    "turn-100": questions.long_conversation,
    "typed": questions.typed,
    "mapped": questions.mapped,
    "autostart": questions.autostart,
    "echo": streams.echo,
    "burst": streams.burst,
    "cancel": streams.cancel,
    "startup": questions.startup,
    "slash": questions.slash,
    "context": outside.context,
    "add": features.add,
    "edit": features.edit,
    "window": features.window,
    "history": features.history,
    "completion": features.completion,
    "snapshot": features.snapshot,
    "read": features.read_tool,
    "long-line": streams.long_line,
    "code-block": streams.code_block,
    "hook": outside.hook,
    "mcp": outside.mcp,
}
# These need no editor, or share something slow between the two.
ONCE: dict[str, Callable[[Lab], Iterator[Row]]] = {
    "idle": questions.idle,
    "search": features.search_tools,
    "cli-help": outside.usage,
    "cli-ask": outside.ask,
    "cli-history": outside.listing,
    "hook-neutral": outside.neutral_hook,
}
NAMES = (*IN_EACH_EDITOR, *ONCE)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog="TEST_VIM and TEST_NVIM name editors other than those on PATH.",
    )
    parser.add_argument("names", nargs="*", help=f"measure only these: {', '.join(NAMES)}")
    parser.add_argument("--editor", choices=EDITORS, help="measure only this one")
    parser.add_argument("--quick", action="store_true", help="one tiny round, to see that it runs")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"nothing is named {unknown[0]}: choose from {', '.join(NAMES)}")
    programs = {}
    for name in [options.editor] if options.editor else EDITORS:
        found = shutil.which(os.environ.get(f"TEST_{name.upper()}", name))
        programs[name] = found or parser.error(f"{name} is not installed: see --editor")
    print(f"{_setting(programs)}\n\n{HEADING}", flush=True)
    return _measure(options.names or list(NAMES), programs, options.quick)


def _measure(names: list[str], programs: dict[str, str], quick: bool) -> int:
    """Print the rows. A missed target is no failure, but text that is never drawn is."""
    baselines: dict[tuple[str, str], float] = {}
    status = 0
    with closing(Endpoint()) as endpoint, tempfile.TemporaryDirectory(prefix="vb") as folder:
        plugin = install(Path(folder).resolve() / "vimai")
        compileall.compile_dir(plugin / "vimai", quiet=1)
        for name, editor in [(n, e) for n in names for e in ([""] if n in ONCE else programs)]:
            with ExitStack() as cleanup:
                root = cleanup.enter_context(tempfile.TemporaryDirectory(dir=folder))
                machine = Machine(Path(root).resolve(), plugin)
                machine.use(endpoint)
                lab = Lab(machine, endpoint, programs, quick, baselines, cleanup)
                try:
                    for row in IN_EACH_EDITOR[name](lab, editor) if editor else ONCE[name](lab):
                        print(replace(row, editor=row.editor or editor).line(name), flush=True)
                except TimeoutError as error:
                    print(f"| {name} | Never drawn | {editor} | | | | | **failed** |", flush=True)
                    print(error, file=sys.stderr)
                    status = 1
    return status


def _setting(programs: dict[str, str]) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    editors = [
        subprocess.check_output([path, "--version"], text=True).splitlines()[0].partition(" (")[0]
        for path in programs.values()
    ]
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"load {os.getloadavg()[0]:.1f}; {', '.join(editors)}, Python {platform.python_version()}, "
        f"langchain-openai {version('langchain-openai')}. Times are medians unless marked."
    )


if __name__ == "__main__":
    sys.exit(main())
