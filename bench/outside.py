"""The ways in from outside an editor: the command line, the prompt hook and MCP."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from bench import endpoint, samples
from bench.editor import marker
from bench.lab import Lab
from bench.table import Row


def usage(lab: Lab) -> Iterator[Row]:
    yield Row("`vimai --help`", lab.vimai("--help", "usage"), lab.python_start(), 5)


def ask(lab: Lab) -> Iterator[Row]:
    command = [*lab.machine.command, "ask", samples.QUESTION]
    for lines in (0, lab.size(5000)):
        last, times = marker(), []
        reply = endpoint.text([*samples.tokens(lines), last])
        for _ in lab.rounds(3):
            lab.endpoint.script(reply)
            times.append(lab.command(command, last, samples.code(lines)))
        what = f"`vimai ask`, {lines:,} lines in and out" if lines else "`vimai ask`, one word"
        yield Row(what, median(times), lab.langchain_import())


def listing(lab: Lab) -> Iterator[Row]:
    for count in (10, lab.size(1000)):
        first, last = marker(), marker()
        samples.conversations(lab.machine.temp, lab.machine.project, count, 5, first, last)
        for what, words in (("lists", ""), ("searches", last)):
            taken = lab.vimai(f"history {words}", first)
            yield Row(f"`vimai history` {what} {count:,} conversations", taken, lab.python_start())


def neutral_hook(lab: Lab) -> Iterator[Row]:
    for env in _env_files(lab):
        for lines in (0, lab.size(5000)):
            event = json.dumps({"prompt": samples.QUESTION + "\nand so on" * lines})
            what = f"The hook, a neutral prompt of {lines or 1:,} line{'s' * bool(lines)}, {env}"
            yield Row(what, lab.vimai("hook", "", event), lab.python_start())


def hook(lab: Lab, name: str) -> Iterator[Row]:
    event = json.dumps({"prompt": "explain the selected code"})
    for selection in _selections(lab, name):
        for env in _env_files(lab):
            taken = lab.vimai("hook", "def total_", event)
            yield Row(f"The hook, {selection}, {env}", taken, lab.python_start())


def context(lab: Lab, name: str) -> Iterator[Row]:
    for selection in _selections(lab, name):
        taken = lab.vimai("context", "def total_")
        yield Row(f"`vimai context`, {selection}", taken, lab.python_start(), 5)


def mcp(lab: Lab, name: str) -> Iterator[Row]:
    def call(server: "subprocess.Popen[str]", method: str, says: str, **params: object) -> float:
        assert server.stdin
        assert server.stdout
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        started = time.monotonic()
        print(request, file=server.stdin, flush=True)
        if says not in (reply := server.stdout.readline()):
            raise RuntimeError(f"{method} did not give {says!r}: {reply}")
        return (time.monotonic() - started) * 1000

    uncached = {"VIMAI_SNAPSHOT_TTL_MS": "0"}
    for selection in _selections(lab, name):
        starts, calls = [], []
        for _ in lab.rounds(3):
            with lab.machine.start("mcp", stdin=subprocess.PIPE, env=uncached) as server:
                starts.append(call(server, "initialize", "serverInfo"))
                for _ in lab.rounds(5):
                    calls.append(call(server, "tools/call", "def total_", name="editor_context"))
        yield Row(f"An MCP call, {selection}", median(calls), lab.floor(name))
    yield Row("`vimai mcp`, until it is initialized", median(starts), lab.python_start())


def _selections(lab: Lab, name: str) -> Iterator[str]:
    """While each is yielded, one editor can be asked, and has all of a file selected."""
    for lines in (10, lab.size(5000)):
        path = lab.machine.write("code.py", samples.code(lines))
        with closing(lab.launch(name, path)) as editor:
            editor.run("AIShare")
            editor.rest()
            editor.type("GVgg")
            yield f"{lines:,} lines selected"


def _env_files(lab: Lab) -> Iterator[str]:
    yield "no user `.env`"
    path = lab.machine.write(lab.machine.config / ".env", "OPENAI_MODEL=bench\nVIMAI_TIMEOUT=60\n")
    yield "with a user `.env`"
    path.unlink()
