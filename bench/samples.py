"""Code, answers and conversations of a given size."""

import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from vimai.chat.conversation import VERSION
from vimai.chat.turn import Turn
from vimai.events import Part

QUESTION = "why is the sky blue in the daytime"
SENTENCE = "Short waves of **light** scatter more than `long` ones do, so they fill the sky. "
PARAGRAPHS = f"{SENTENCE * 3}\n\n" * 5
FUNCTION_LINES = 10


def function(number: int, note: str = "") -> str:
    return f'''\
def total_{number}(items, limit={number}):
    """Add up the items that are under the limit.{note}"""
    total = 0
    for item in items:
        if item.price < limit and item.name != "sample":
            total += item.price * item.count  # before tax
    print(f"{{total}} in all")
    return total


'''


def code(lines: int) -> str:
    return "".join(map(function, range(lines // FUNCTION_LINES)))


def tokens(lines: int) -> Iterator[str]:
    """Prose, at 43 tokens to five lines."""
    words = cycle(["the ", "sky ", "is ", "blue ", "as ", "short ", "waves ", "of ", "light "])
    for count in islice(cycle((9, 8, 9, 8, 9)), lines):
        yield from islice(words, count - 1)
        yield "go.\n"


def conversations(folder: Path, root: Path, count: int, turns: int, first: str, last: str) -> None:
    """Save some of five turns. The newest has `turns`, and the given first and last words."""
    usual = Turn(QUESTION, parts=(Part("text", PARAGRAPHS),), time=1e9)
    newest = [*[Turn(first, parts=usual.parts)] * (turns - 1)]
    newest.append(Turn(first, parts=(Part("text", PARAGRAPHS + last),)))
    for number, each in enumerate([newest, *[[usual] * 5] * (count - 1)]):
        document = {"version": VERSION, "root": str(root), "turns": [t.to_json() for t in each]}
        path = folder / f"vimai-session-2001-09-09-01-46-{number}.tmp"
        path.write_text(json.dumps(document))


def repository(root: Path, files: int) -> None:
    """Only the last file, `needle.md`, holds the word `haystack`."""
    content = code(40)
    for number in range(files - 1):
        folder = root / f"package_{number // 1000}/module_{number // 50}"
        if number % 50 == 0:
            folder.mkdir(parents=True)
        (folder / f"file_{number}.py").write_text(content)
    (folder / "needle.md").write_text("haystack\n")
