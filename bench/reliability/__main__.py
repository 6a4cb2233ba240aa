"""Print the figures of docs/reliability.md."""

import argparse
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from bench.reliability import day, history, losses, sizes
from tests.support.editor import Editor
from tests.support.endpoint import Endpoint
from tests.support.machine import Machine, install

EDITORS = ("vim", "nvim")


@contextmanager
def rig(
    plugin: Path, program: str = "vim"
) -> Iterator[tuple[Callable[..., Editor], Endpoint, Machine]]:
    """A way to start editors, an endpoint, and a scratch machine that uses it."""
    with ExitStack() as stack:
        root = stack.enter_context(tempfile.TemporaryDirectory(prefix="vr"))
        machine, endpoint = Machine(Path(root).resolve(), plugin), stack.enter_context(Endpoint())
        machine.use(endpoint)

        def launch(*files: Path, **options: str) -> Editor:
            editor = Editor(shutil.which(program), machine, *files, **options)
            return stack.enter_context(closing(editor))

        yield launch, endpoint, machine


def _kills(plugin: Path) -> Iterator[str]:
    for program, seeds in zip(EDITORS, (range(50), range(50, 100)), strict=True):
        with rig(plugin, program) as parts:
            yield f"{program}, seeds {seeds[0]} to {seeds[-1]}: {losses.kills(*parts, seeds)}"


def _crowd(plugin: Path) -> Iterator[str]:
    for program in EDITORS:
        with rig(plugin, program) as parts:
            yield f"{program}: {losses.crowd(*parts, editors=8, questions=25)}"


def _day(plugin: Path) -> Iterator[str]:
    for program in EDITORS:
        with rig(plugin, program) as parts:
            early, late = day.run(*parts, early=100, late=1000)
        yield from (f"{program}, {name}: {early[name]}, then {late[name]}" for name in early)


def _sizes(plugin: Path) -> Iterator[str]:
    for kind in sizes.KINDS:
        with rig(plugin) as (_, endpoint, machine):
            results = zip(sizes.SIZES, sizes.run(endpoint, machine, kind), strict=True)
            for size, (seconds, memory, outcome) in results:
                yield f"{kind}, {size:,}: {seconds * 1000:.0f} ms, +{memory:.1f} MiB {outcome}"


def _history(plugin: Path) -> Iterator[str]:
    with rig(plugin) as (_, _, machine):
        size, listing, search = history.run(machine, 1000)
    yield f"{size:.0f} MiB: listed in {listing * 1000:.0f} ms, searched in {search * 1000:.0f} ms"


TRIALS = {"history": _history, "sizes": _sizes, "crowd": _crowd, "day": _day, "kills": _kills}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.reliability", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=TRIALS)
    names = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        plugin = install(Path(folder, "vimai"))
        for name in names:
            for line in TRIALS[name](plugin):
                print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    main()
