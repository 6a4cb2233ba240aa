"""Answers that are long, or still on their way."""

import random
import time
from collections.abc import Iterator
from itertools import islice
from statistics import median, quantiles

from bench import endpoint, samples
from bench.editor import TimedEditor, marker
from bench.lab import Lab
from bench.samples import QUESTION
from bench.table import Baseline, Row

TOKENS_A_SECOND = 200


def echo(lab: Lab, name: str) -> Iterator[Row]:
    floor = Baseline("floor", _echo(lab, lab.warm(name, plugin="standard_relay")))
    editor, lines = lab.warm(name), lab.size(10_000)
    yield Row("Key echo while streaming, p95", _echo(lab, editor), floor, 2, limit=3)
    lab.last_word(editor, ["".join(samples.tokens(lines))])
    what = f"Key echo while streaming below {lines:,} lines, p95"
    yield Row(what, _echo(lab, editor), floor, 2, limit=3)


def burst(lab: Lab, name: str) -> Iterator[Row]:
    lines = lab.size(5000)
    many, few = list(samples.tokens(lines)), list(samples.tokens(lines // 10))
    editor = lab.warm(name)
    relay = lab.warm(name, plugin="langchain_relay")
    floor = lab.warm(name, plugin="standard_relay")
    tenth = Baseline(f"{lines // 10} lines", _afresh(lab, editor, few))
    what, taken = f"{lines:,} lines at once, in {len(many):,} chunks", _afresh(lab, editor, many)
    # One round of it takes seconds, and varies little.
    yield Row(what, taken, Baseline("LangChain relay", lab.last_word(relay, many)), 1.2)
    yield Row(what, taken, tenth, 11)
    yield Row(what, taken, Baseline("floor", lab.median(3, lambda: lab.last_word(floor, many))))


def cancel(lab: Lab, name: str) -> Iterator[Row]:
    editor = lab.warm(name)

    def once() -> float:
        _stream(lab, editor, 5)
        editor.press(":AICancel")
        time.sleep(0.05)
        editor.start("\r")
        time.sleep(0.05)
        hung_up: float = editor.until(lambda: lab.endpoint.requests()[0].hung_up)
        editor.settle()
        return (hung_up - editor.started) * 1000

    yield Row("`:AICancel`, until the connection is closed", lab.median(9, once), limit=20)


def long_line(lab: Lab, name: str) -> Iterator[Row]:
    editor, floor = lab.warm(name), lab.warm(name, plugin="standard_relay")
    for lines in (10, lab.size(2500)):
        pieces = [token.replace("\n", " ") for token in samples.tokens(lines)]
        what = f"An answer of one line, {sum(map(len, pieces)):,} characters"
        yield _against_floor(lab, what, editor, floor, pieces)


def code_block(lab: Lab, name: str) -> Iterator[Row]:
    editor, floor = lab.warm(name), lab.warm(name, plugin="standard_relay")
    for lines in (20, lab.size(5000)):
        code = samples.code(lines)
        pieces = ["```python\n", *(code[n : n + 4] for n in range(0, len(code), 4)), "```\n"]
        what = f"An answer of one code block, {lines:,} lines"
        yield _against_floor(lab, what, editor, floor, pieces)


def _against_floor(
    lab: Lab, what: str, editor: TimedEditor, floor: TimedEditor, pieces: list[str]
) -> Row:
    return Row(what, _afresh(lab, editor, pieces), Baseline("floor", lab.last_word(floor, pieces)))


def _afresh(lab: Lab, editor: TimedEditor, pieces: list[str]) -> float:
    times = []
    for _ in lab.rounds(3):
        editor.run("AI /clear")
        times.append(lab.last_word(editor, pieces))
    return median(times)


def _stream(lab: Lab, editor: TimedEditor, seconds: float) -> str:
    """Start an answer that takes this long, and return its last word."""
    first, last, count = marker(), marker(), int(seconds * TOKENS_A_SECOND)
    pieces = [first, *islice(samples.tokens(count), count), last]
    lab.endpoint.script(endpoint.text(pieces, 1 / TOKENS_A_SECOND))
    editor.start(f":AI {QUESTION}\r")
    editor.drawn(first)
    return last


def _echo(lab: Lab, editor: TimedEditor) -> float:
    last = _stream(lab, editor, 0.3 if lab.quick else 3).encode()
    editor.type("o")
    pauses = random.Random(0)
    times: list[float] = []
    while len(times) < 2 or last not in editor.output:
        # Uneven, so that keys fall at every point between two tokens.
        time.sleep(pauses.uniform(0.01, 0.02))
        editor.start(key := marker())
        times.append(editor.drawn(key))
    editor.escape()
    editor.settle()
    return quantiles(times, n=20, method="inclusive")[-1]
