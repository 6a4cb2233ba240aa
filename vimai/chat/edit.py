"""Code out of an answer, made to fit the lines that it is to replace."""

import math
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from vimai.chat.attachments import Code
from vimai.chat.turn import Block
from vimai.errors import VimaiError

CURSOR = "<<<NEW CODE GOES HERE>>>"

_FORMAT = (
    "Reply with exactly one fenced code block, fenced with more backticks than any inside it. "
    "Keep the file's indentation, and leave nothing out."
)


@dataclass(frozen=True)
class Fenced:
    lines: list[str]
    span: range
    """The lines of the Markdown that it takes, counted from 0, with its fences."""
    closed: bool


def rewrite(subject: Code, root: Path) -> Block:
    label = subject.label(root)
    return Block("", f"Rewrite {label} as told below. {_FORMAT} It replaces exactly those lines.")


def insertion(around: Code, line: int) -> tuple[Code, Block]:
    """The lines around the cursor with a mark after its own, and the request for new code."""
    lines = around.text.split("\n")
    lines.insert(line - around.first + 1, CURSOR)
    marked = replace(around, text="\n".join(lines), partial=True)
    text = f"Write new code for the line {CURSOR}, as told below. {_FORMAT} Give only the new code."
    return marked, Block("", text)


def fenced(markdown: str) -> list[Fenced]:
    from markdown_it import MarkdownIt

    blocks = []
    # Models indent fences freely, and never mean an indented code block or HTML by it.
    parser = MarkdownIt("commonmark", {"html": False}).disable(["code", "inline"])
    for token in parser.parse(markdown.replace("\r\n", "\n").replace("\r", "\ue000")):
        if token.type == "fence" and token.map:
            lines = token.content.replace("\ue000", "\r").removesuffix("\n").split("\n")
            lines = lines if token.content else []
            blocks.append(
                Fenced(lines, range(*token.map), len(range(*token.map)) == len(lines) + 2)
            )
    return blocks


def only_code(answer: str) -> list[str]:
    blocks = fenced(answer)
    if not blocks:
        raise VimaiError("the answer holds no code block, so nothing is proposed")
    if not all(block.closed for block in blocks):
        raise VimaiError("the answer's code block is not closed, so nothing is proposed")
    if len(blocks) > 1:
        raise VimaiError(
            f"the answer holds {len(blocks)} code blocks: press ga on the one you want"
        )
    return blocks[0].lines


def code_at(markdown: str, line: int) -> Fenced:
    block = next((each for each in fenced(markdown) if line in each.span), None)
    if block is None:
        raise VimaiError("the cursor is not on a code block")
    return block


def replacement(code: list[str], original: list[str], selected: Sequence[str] = ()) -> list[str]:
    """What takes the place of `original`, of which the model saw only the `selected` part."""
    if all(line.endswith("\r") for line in original):
        bare = [[line.removesuffix("\r") for line in each] for each in (code, original, selected)]
        return [f"{line}\r" for line in replacement(*bare)]
    whole, part = "\n".join(original), "\n".join(selected).removesuffix("\n")
    if selected and part.strip() != whole.strip():
        if whole.count(part) != 1:
            raise VimaiError("cannot tell where that selection lies: ask about whole lines")
        before, _, after = part.partition(part.strip())
        return whole.replace(part, before + "\n".join(code).strip() + after).split("\n")
    filled = [n for n, line in enumerate(original) if line.strip()]
    if not filled or not any(line.strip() for line in code):
        return code
    return [
        *original[: filled[0]],
        *_indented(_trimmed(code), original),
        *original[filled[-1] + 1 :],
    ]


def addition(code: list[str], line: str) -> list[str]:
    """What takes the place of the cursor's line, when `code` is new."""
    code = [each for each in code if each.strip() != CURSOR]
    return [line, *code] if line.strip() else code


def is_between(original: list[str], current: list[str], proposed: list[str]) -> bool:
    """Whether `current` is `original` with some of the proposal's hunks, and no other change."""
    return _distance(original, current) + _distance(current, proposed) == _distance(
        original, proposed
    )


def _trimmed(code: list[str]) -> list[str]:
    filled = [n for n, line in enumerate(code) if line.strip()]
    return code[filled[0] : filled[-1] + 1]


def _indents(lines: list[str]) -> list[str]:
    return [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line.strip()]


def _indented(code: list[str], original: list[str]) -> list[str]:
    """Models drop a method's margin, and trade tabs for spaces."""
    code, wanted = _in_style(code, _indents(original)), _indents(original)
    given = _indents(code)
    if given[0] == wanted[0]:
        return code
    old, new = min(given, key=len), min(wanted, key=len)
    return [new + line.removeprefix(old) if line.strip() else line for line in code]


def _in_style(code: list[str], wanted: list[str]) -> list[str]:
    def unit(indents: list[str]) -> str:
        if any("\t" in each for each in indents):
            return "\t"
        # One space is the alignment in a block comment, not a level.
        return " " * math.gcd(*(len(each) // 2 * 2 for each in indents))

    old, new = unit(_indents(code)), unit(wanted)
    if not old or not new or (old == "\t") == (new == "\t"):
        return code
    levels = re.compile(f"^(?:{old})+")
    return [levels.sub(lambda match: new * (len(match[0]) // len(old)), line) for line in code]


def _distance(a: list[str], b: list[str]) -> int:
    """The fewest lines to add and delete. difflib's count is not the fewest, so cannot serve."""
    for _ in "start", "end":
        same = len(list(takewhile(bool, map(operator.eq, a, b))))
        a, b = a[same:][::-1], b[same:][::-1]
    places: dict[str, int] = {}
    for n, line in enumerate(a):
        places[line] = places.get(line, 0) | 1 << n
    # The bit-parallel longest common subsequence: each zero in `row` is a common line.
    row = ones = (1 << len(a)) - 1
    for line in b:
        matches = row & places.get(line, 0)
        row = ((row + matches) | (row - matches)) & ones
    return len(b) - len(a) + 2 * row.bit_count()
