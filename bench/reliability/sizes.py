"""Time and memory as each kind of input grows, and past its limit. Needs Linux."""

import resource
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from tests.support.endpoint import Endpoint, calls
from tests.support.machine import Machine
from tests.support.protocol import Client

CAP = 2**29
SIZES = (10_000, 100_000, 1_000_000, 30_000_000)
KINDS = ("prompt", "attachment", "answer", "tool output", "runner output")

_LINE = "total = total + price * count  # a line of code, with a comment that fills it up.\n"


def run(
    endpoint: Endpoint, machine: Machine, kind: str, sizes: Sequence[int] = SIZES
) -> Iterator[tuple[float, float, str]]:
    """For each size: the least seconds, the peak's MiB above a warm server, and any refusal."""
    machine.env["VIMAI_EXTERNAL_AGENTS_DIR"] = str(machine.root / "agents")
    machine.script(machine.root / "agents/cat/run-agent", "cat text")
    with closing(Client(machine)) as client:
        pid = client.process.pid
        resource.prlimit(pid, resource.RLIMIT_DATA, (CAP, CAP))
        _time(client, endpoint, machine, kind, 100)
        warm = _peak(pid)
        for size in sizes:
            seconds, outcome = min(_time(client, endpoint, machine, kind, size) for _ in range(3))
            yield seconds, _peak(pid) - warm, outcome


def _time(
    client: Client, endpoint: Endpoint, machine: Machine, kind: str, size: int
) -> tuple[float, str]:
    count = size // len(_LINE)
    text, prompt, fields = _LINE * count, "Well?", {}
    machine.write("text", text)
    if kind == "prompt":
        prompt = text
    elif kind == "attachment":
        fields["subject"] = {"lines": text.split("\n"), "first": 1}
    elif kind == "answer":
        endpoint.reply(*[_LINE] * count)
    elif kind == "tool output":
        fields["subject"] = {"lines": ["x"], "first": 1}
        endpoint.reply(calls(("read_file", {"path": "text"})))
    else:
        prompt = "@cat"
    start = time.perf_counter()
    last = client.ask(prompt, fresh=True, **fields)[-1]
    seconds = time.perf_counter() - start
    if kind == "tool output":
        ending = endpoint.requests[-1].results[0].splitlines()[-1]
        return seconds, "" if _LINE.strip() in ending else ending
    return seconds, last.get("message", "")


def _peak(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
