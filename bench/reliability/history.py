"""How long `vimai history` takes with many conversations."""

import random
import time
from pathlib import Path

from tests.support.machine import Machine
from vimai import files
from vimai.chat import conversation
from vimai.chat.turn import Block, Turn
from vimai.events import Part


def run(machine: Machine, count: int) -> tuple[float, float, float]:
    """The MiB of session files, and the least seconds of a listing and of a search."""
    dice, source = random.Random(1), Path(random.__file__).read_text()

    def text(size: int) -> str:
        return source[(start := dice.randrange(len(source) - size)) : start + size]

    def turn() -> Turn:
        rounds = ({"role": "tool", "content": text(8000)},) * (dice.random() < 0.5)
        return Turn(text(80), (Block("a.py", text(2000)),), (Part("text", text(1500)),), rounds)

    for number in range(count):
        turns = [turn().to_json() for _ in range(dice.randint(1, 11))]
        data = files.document(conversation.VERSION, {"root": "/project", "turns": turns})
        machine.write(machine.temp / f"vimai-session-{number}.tmp", data)
    size = sum(path.stat().st_size for path in machine.sessions()) / 2**20
    return size, _seconds(machine), _seconds(machine, "Gauss", "seed")


def _seconds(machine: Machine, *words: str) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        done = machine.run("history", *words)
        times.append(time.perf_counter() - start)
        assert done.stdout.count("vimai-session-") > 0, done
    return min(times)
