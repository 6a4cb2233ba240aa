"""An editor whose terminal notes when each byte was drawn."""

import os
import threading
import time
from bisect import bisect_right
from contextlib import suppress
from itertools import cycle
from typing import Any

import psutil

from tests.support.editor import Editor, literal

PATIENCE_SECONDS = 30
SETTLE_SECONDS = 0.04

_markers = cycle(map(chr, range(0x4E00, 0x9FA0)))


def marker() -> str:
    """A character that is not on the screen. Editors redraw only the cells that change."""
    return next(_markers)


class TimedEditor(Editor):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._arrival = threading.Condition()
        # For each read: how long the output then was, and the time.
        self._reads: list[tuple[int, float]] = []
        self._offset = 0
        self.started = 0.0
        super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]

    def _read(self) -> None:
        with suppress(OSError):
            while data := os.read(self._master, 65536):
                now = time.monotonic()
                with self._arrival:
                    self.output += data
                    self._reads.append((len(self.output), now))
                    self._arrival.notify()

    def start(self, key: str) -> None:
        """Press a key, and start the clock."""
        self._offset, self.started = len(self.output), time.monotonic()
        self.press(key)

    def drawn(self, text: str) -> float:
        """The milliseconds from `start` until `text` was drawn."""
        wanted, at = text.encode(), self._offset
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self._arrival:
            while (found := self.output.find(wanted, at)) < 0:
                at = max(at, len(self.output) - len(wanted))
                if not self._arrival.wait(deadline - time.monotonic()):
                    raise TimeoutError(f"{text!r} was never drawn:\n{self.screen}")
            read = bisect_right(self._reads, found + len(wanted) - 1, key=lambda each: each[0])
        return (self._reads[read][1] - self.started) * 1000

    def time(self, typed: str, until: str, key: str = "\r") -> float:
        """Type, let the editor settle, and time from `key` until some text is drawn."""
        self.press(typed)
        time.sleep(SETTLE_SECONDS)
        self.start(key)
        taken = self.drawn(until)
        self.settle()
        return taken

    def run(self, command: str) -> None:
        """Run a command without typing it, and wait for its work to end."""
        self.eval(f"execute({literal(command)})")
        self.settle()

    def escape(self) -> None:
        """Go to Normal mode, with CTRL-\\ CTRL-N: unlike Escape, it starts no key code."""
        self.type("\x1c\x0e")

    def settle(self) -> None:
        self.until(lambda: not self.eval("exists('g:loaded_vimai') && vimai#busy()"))

    def rest(self) -> None:
        """Wait until the editor's children have stopped using the processor."""
        before = -1.0
        while before != (before := self.child_seconds()):
            time.sleep(0.2)

    def children(self) -> list[psutil.Process]:
        return psutil.Process(self.pid).children(recursive=True)

    def child_seconds(self) -> float:
        return sum(sum(child.cpu_times()[:2]) for child in self.children())
