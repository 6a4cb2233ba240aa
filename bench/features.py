"""The editor's other commands, on a small and a large input."""

import shutil
import sysconfig
from collections.abc import Iterator
from functools import partial
from statistics import median

from bench import endpoint, samples
from bench.editor import TimedEditor, marker
from bench.lab import Lab
from bench.table import Baseline, Row

_ABOUT_THE_PROJECT = ":AI what is in the project"


def add(lab: Lab, name: str) -> Iterator[Row]:
    editor = lab.warm(name)
    for lines in _code_files(lab, editor):
        for what, command in {"a function": ":AIAdd", "a file": ":AIAdd %"}.items():
            times = []
            for _ in lab.rounds(5):
                times.append(editor.time(command, "Attached"))
                editor.run("AIDrop")
            yield Row(f"`:AIAdd` of {what}, {lines:,} lines", median(times), lab.floor(name))


def edit(lab: Lab, name: str) -> Iterator[Row]:
    editor = lab.warm(name)
    for lines in _code_files(lab, editor):
        proposed, accepted = [], []
        for _ in lab.rounds(5):
            code = samples.function(lines // 2 // samples.FUNCTION_LINES, marker()).strip()
            lab.endpoint.script(endpoint.text(f"```python\n{code}\n```\n".splitlines(True)))
            # Each of these messages comes after a redraw.
            proposed.append(editor.time(":AIEdit reword it", "Proposal:"))
            accepted.append(editor.time(":AIAccept", "undoes"))
        yield Row(f"`:AIEdit` to the diff, {lines:,} lines", median(proposed), lab.floor(name))
        yield Row(f"`:AIAccept`, {lines:,} lines", median(accepted), lab.floor(name))


def snapshot(lab: Lab, name: str) -> Iterator[Row]:
    editor = lab.warm(name)
    for lines in _code_files(lab, editor):
        times = []
        for _ in lab.rounds(9):
            editor.type("j")
            times.append(lab.first_word(editor, "AI explain the line at my cursor"))
            _expect(lab, f"code_{lines}.py")
        what = f"First word with a snapshot, {lines:,} lines"
        yield Row(what, median(times), lab.floor(name))


def read_tool(lab: Lab, name: str) -> Iterator[Row]:
    editor = lab.warm(name)
    for lines in _code_files(lab, editor):
        times = []
        for _ in lab.rounds(5):
            editor.run("AI /clear")
            first = lab.short_answer(endpoint.tool_call("read_file", path=f"code_{lines}.py"))
            times.append(editor.time(_ABOUT_THE_PROJECT, first))
            _expect(lab, "def total_1(")
        what = f"First word after a round of `read_file`, {lines:,} lines"
        yield Row(what, median(times), lab.floor(name))


def search_tools(lab: Lab) -> Iterator[Row]:
    """From the request that the model answers with a call, to the one that brings the result."""
    files = lab.size(50_000)
    lab.machine.git("init")
    samples.repository(lab.machine.project, files)
    ripgrep = shutil.which("rg", path=sysconfig.get_path("scripts")) or "rg"
    searches = {
        "grep": ("haystack", [ripgrep, "haystack", "."]),
        "glob": ("*.md", [ripgrep, "--files", "--glob=*.md"]),
    }
    for name in lab.programs:
        editor = lab.warm(name)
        for tool, (pattern, command) in searches.items():
            times, bare = [], []
            for _ in lab.rounds(5):
                bare.append(lab.command(command, "needle.md"))
                editor.run("AI /clear")
                first = lab.short_answer(endpoint.tool_call(tool, pattern=pattern))
                editor.time(_ABOUT_THE_PROJECT, first)
                _expect(lab, "needle.md")
                call, result = lab.endpoint.requests()
                times.append((result.arrived - call.arrived) * 1000)
            what = f"A round of `{tool}` in {files:,} files"
            yield Row(what, median(times), Baseline("ripgrep", median(bare)), 1.5, editor=name)


def window(lab: Lab, name: str) -> Iterator[Row]:
    editor = lab.warm(name)
    for lines in (20, lab.size(10_000)):
        last = marker()
        lab.last_word(editor, [f"```python\n{samples.code(lines)}# {last}\n```\n"])
        shown, yanked = [], []
        for _ in lab.rounds(5):
            editor.ex("AIToggle")
            shown.append(editor.time(":AIToggle", last))
            editor.type("\x17lGkk")
            yanked.append(editor.time(":echo\r", "Yanked", key="gc"))
            editor.type("G\x17h")
        yield Row(f"`:AIToggle` to show {lines:,} lines of code", median(shown), lab.floor(name))
        yield Row(f"`gc` on a block of {lines:,} lines", median(yanked), lab.floor(name))


def history(lab: Lab, name: str) -> Iterator[Row]:
    editor, machine = lab.open(name), lab.machine
    editor.run("AI /clear")
    for count, turns in ((10, 2), (lab.size(1000), lab.size(200))):
        first, last = marker(), marker()
        samples.conversations(machine.temp, machine.project, count, turns, first, last)
        listed, resumed = [], []
        for _ in lab.rounds(5):
            listed.append(editor.time(":AIHistory", first))
            resumed.append(editor.time("", last))
            editor.run("AIClose")
            editor.run("AI /clear")
            editor.ex("redraw")
        yield Row(f"`:AIHistory` of {count:,} conversations", median(listed), lab.floor(name))
        yield Row(f"Resuming {turns} turns", median(resumed), lab.floor(name))


def completion(lab: Lab, name: str) -> Iterator[Row]:
    editor = lab.open(name)
    editor.run("AI /clear")

    def once(typed: str, rest: str) -> float:
        taken = editor.time(typed, rest, key="\t")
        editor.escape()
        return taken

    for typed, rest in ((":AI /pu", "rge"), (":AI @re", "view")):
        taken = lab.median(9, partial(once, typed, rest))
        yield Row(f"Completing `{typed}`", taken, lab.floor(name))
    for count in (10, lab.size(5000)):
        for number in range(count):
            lab.machine.write(f"{count}/{number}_{(rest := marker())}.py", "")
        taken = lab.median(9, partial(once, f":AIAdd {count}/{number}_", rest))
        yield Row(f"Completing `:AIAdd` among {count:,} files", taken, lab.floor(name))


def _code_files(lab: Lab, editor: TimedEditor) -> Iterator[int]:
    """Open a small file and then a large one, each in its middle function. Yields its lines."""
    for lines in (40, max(60, lab.size(5000))):
        path = lab.machine.write(f"code_{lines}.py", samples.code(lines))
        editor.run("AI /clear")
        editor.ex(f"edit! +{lines // 2 + 3} {path.name}")
        yield lines


def _expect(lab: Lab, text: str) -> None:
    if text.encode() not in lab.endpoint.requests()[-1].body:
        raise RuntimeError(f"the request lacks {text!r}, so the work was not done")
