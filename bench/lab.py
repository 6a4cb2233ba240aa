"""What every measurement works with: a scratch machine, the endpoint, and the baselines."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Literal

from bench.editor import TimedEditor, marker
from bench.endpoint import Endpoint, Reply, text
from bench.samples import QUESTION
from bench.table import Baseline
from tests.support.editor import literal
from tests.support.machine import Machine

Plugin = Literal["vimai", "standard_relay", "langchain_relay"]

_FLOOR = Path(__file__).parent / "floor"


@dataclass
class Lab:
    machine: Machine
    endpoint: Endpoint
    programs: dict[str, str]
    """The path of each editor to measure, by its name."""
    quick: bool
    baselines: dict[tuple[str, str], float]
    """Shared by the whole run."""
    cleanup: ExitStack

    def rounds(self, count: int) -> range:
        return range(1 if self.quick else count)

    def size(self, full: int) -> int:
        return min(full, max(full // 100, 20)) if self.quick else full

    def median(self, count: int, measure: Callable[[], float]) -> float:
        return median(measure() for _ in self.rounds(count))

    def launch(
        self, name: str, *arguments: str | Path, plugin: Plugin = "vimai", vimrc: str = ""
    ) -> TimedEditor:
        """Start an editor, which the caller closes."""
        if plugin != "vimai":
            relay = literal([sys.executable, str(_FLOOR / f"{plugin}.py")])
            vimrc = f"let g:relay = {relay}\nsource {_FLOOR / 'floor.vim'}"
        editor = TimedEditor(
            self.programs[name], self.machine, *arguments, vimrc=vimrc, plugin=plugin == "vimai"
        )
        # Neovim waits this long for the terminal to answer its queries.
        time.sleep(0.15)
        return editor

    def open(
        self, name: str, *arguments: str | Path, plugin: Plugin = "vimai", vimrc: str = ""
    ) -> TimedEditor:
        """Start an editor that lasts until the end of this measurement."""
        editor = self.launch(name, *arguments, plugin=plugin, vimrc=vimrc)
        return self.cleanup.enter_context(closing(editor))

    def warm(self, name: str, *files: Path, plugin: Plugin = "vimai") -> TimedEditor:
        """An editor that has had an answer."""
        editor = self.open(name, *files, plugin=plugin)
        self.first_word(editor)
        editor.rest()
        return editor

    def short_answer(self, *before: Reply) -> str:
        """Script an answer of a few words, and return its first."""
        first = marker()
        self.endpoint.script(*before, text([first, " is", " the", " answer.\n"]))
        return first

    def first_word(self, editor: TimedEditor, command: str = f"AI {QUESTION}") -> float:
        return editor.time(f":{command}", self.short_answer())

    def last_word(self, editor: TimedEditor, pieces: Sequence[str]) -> float:
        last = marker()
        self.endpoint.script(text([*pieces, last]))
        return editor.time(f":AI {QUESTION}", last)

    def command(self, command: Sequence[str], prints: str, stdin: str = "") -> float:
        """Time a program to its end, and check that it did its work."""
        folder, env, data = self.machine.project, self.machine.env, stdin.encode()
        started = time.monotonic()
        # With a timeout, the end of the process would be polled for.
        done = subprocess.run(command, input=data, cwd=folder, env=env, capture_output=True)
        taken = (time.monotonic() - started) * 1000
        if done.returncode or prints.encode() not in done.stdout:
            raise RuntimeError(f"{command} did not print {prints!r}: {done.stderr.decode()}")
        return taken

    def vimai(self, arguments: str, prints: str, stdin: str = "") -> float:
        command = [*self.machine.command, *arguments.split()]
        return self.median(9, lambda: self.command(command, prints, stdin))

    def floor(self, name: str) -> Baseline:
        return self._baseline("warm floor", name, lambda: self._warm_median(name, "standard_relay"))

    def langchain_relay(self, name: str) -> Baseline:
        return self._baseline(
            "LangChain relay", name, lambda: self._warm_median(name, "langchain_relay")
        )

    def warm_question(self, name: str) -> Baseline:
        return self._baseline("warm question", name, lambda: self._warm_median(name, "vimai"))

    def python_start(self) -> Baseline:
        return self._baseline("Python's start", "", lambda: self._python(15, "pass"))

    def langchain_import(self) -> Baseline:
        code = "import langchain_openai"
        return self._baseline(f"`{code}`", "", lambda: self._python(3, code))

    def _baseline(self, title: str, editor: str, measure: Callable[[], float]) -> Baseline:
        if (title, editor) not in self.baselines:
            self.baselines[title, editor] = measure()
        return Baseline(title, self.baselines[title, editor])

    def _warm_median(self, name: str, plugin: Plugin) -> float:
        editor = self.warm(name, plugin=plugin)
        return self.median(25, lambda: self.first_word(editor))

    def _python(self, count: int, code: str) -> float:
        return self.median(count, lambda: self.command([sys.executable, "-c", code], ""))
