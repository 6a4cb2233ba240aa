"""A model's code, made to fit its place in a buffer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from difflib import SequenceMatcher
from itertools import pairwise, takewhile

from vimai.chat.edit import CURSOR
from vimai.errors import VimaiError


@dataclass(frozen=True)
class Place:
    original: Sequence[str]
    """The lines that were asked about. For new code, the cursor's line."""
    above: Sequence[str] = ()
    below: Sequence[str] = ()
    selected: Sequence[str] = ()
    """The part of `original` that the model saw, if that was not all."""


def fit(code: Sequence[str], place: Place, *, is_new: bool) -> list[str]:
    """The lines that take the place of `place.original`."""
    ending = "\r" if all(line.endswith("\r") for line in place.original) else ""
    code, *bare = ([line.removesuffix(ending) for line in each] for each in (code, *astuple(place)))
    return [line + ending for line in (_addition if is_new else _rewrite)(code, Place(*bare))]


def _rewrite(code: list[str], place: Place) -> list[str]:
    original = list(place.original)
    whole, part = "\n".join(original), "\n".join(place.selected).removesuffix("\n")
    if place.selected and part.strip() != whole.strip():
        if whole.count(part) != 1:
            raise VimaiError("cannot tell where that selection lies: ask about whole lines")
        before, _, after = part.partition(part.strip())
        return whole.replace(part, before + "\n".join(code).strip() + after).split("\n")
    if not _filled(original) or not _filled(code):
        return code
    core = _core(original)
    code = _in_style(code[_core(code)], _around(place))
    code = _without_echo(code, place.above, place.below, _indent(original[core][0]))
    return [*original[: core.start], *_at_margin(code, original[core]), *original[core.stop :]]


def _addition(code: list[str], place: Place) -> list[str]:
    kept = _filled(place.original)
    code = [line for line in code if line.strip() != CURSOR]
    if not _filled(code):
        return list(place.original)
    # New code cannot lie to the left of the line that follows it.
    margin = next(map(_indent, _filled(place.below)), "")
    code = _without_echo(_in_style(code, _around(place)), [*place.above, *kept], place.below, "")
    return [*kept, *(code if _indent(_filled(code)[0]) else _shifted(code, "", margin))]


def _without_echo(
    code: list[str], above: Sequence[str], below: Sequence[str], margin: str
) -> list[str]:
    """Models repeat what is around the target, from its class's header to the whole file."""
    rows = [n for n, line in enumerate(code) if line.strip()]
    lines, above, below = _filled(code), _filled(above), _filled(below)
    top = _echoed(lines, above, margin)
    bottom = _echoed(lines[top:][::-1], below[::-1], margin if top else "")
    # A last `}` or `end` may as well be the code's own.
    is_sure = _words(lines[:top]) or len(_words(lines[len(lines) - bottom :])) > 1
    if not is_sure or top + bottom == len(lines):
        return code
    return code[rows[top] if top else 0 : rows[-bottom - 1] + 1 if bottom else None]


def _echoed(lines: list[str], before: Sequence[str], margin: str) -> int:
    """How many of the first `lines` repeat the end of `before`, or the headers that are in it."""
    counts = range(min(len(lines), len(before)), 0, -1)
    starts = (count for count in counts if before[-count] == lines[0])
    if count := next((count for count in starts if lines[:count] == before[-count:]), 0):
        return count
    outer = list(takewhile(lambda line: not line.startswith(margin), lines))
    return len(outer) if len(outer) < len(lines) and set(outer) <= set(before) else 0


def _at_margin(code: list[str], original: list[str]) -> list[str]:
    """Models drop a method's margin, from all its lines or from only the first few."""
    old, new = _indent(code[0]), _indent(original[0])
    if old == new or (old and _stripped(code) == _stripped(original)):
        return code
    if not old and (start := _intact_from(code, original)):
        return [*_shifted(code[:start], "", new), *code[start:]]
    shifted = _shifted(code, old, new)
    # What lay left of the margin, such as the text of a long string, stays where it was.
    if outliers := {n for n, line in enumerate(original) if line and not line.startswith(new)}:
        for a, b, size in SequenceMatcher(
            None, _stripped(original), _stripped(code)
        ).get_matching_blocks():
            for n in outliers.intersection(range(a, a + size)):
                shifted[b + n - a] = original[n]
    return shifted


def _intact_from(code: list[str], original: list[str]) -> int:
    """The row from which `code` has kept the margin that its first line lacks, or 0."""
    for row, (before, line) in enumerate(pairwise(code), 1):
        if line == original[0] and not before.strip():
            return row
    if len(code) < 2 or len(original) < 2 or _indent(code[1]) != _indent(original[1]):
        return 0
    is_deeper = len(_indent(original[1])) > len(_indent(original[0]))
    return int(is_deeper or (code[0] == original[0].lstrip() and bool(_indent(code[1]))))


def _in_style(code: list[str], example: Sequence[str]) -> list[str]:
    """Models trade tabs for spaces, and spaces for tabs."""
    old, new = _unit(code), _unit(example)
    if not old or not new or (old == "\t") == (new == "\t"):
        return code
    levels = re.compile(f"^(?:{old})+")
    return [levels.sub(lambda match: new * (len(match[0]) // len(old)), line) for line in code]


def _unit(lines: Sequence[str]) -> str:
    """The commonest step to the right. A single space aligns a block comment, and is none."""
    pairs = pairwise(["", *map(_indent, _filled(lines))])
    steps = [b[len(a) :] for a, b in pairs if b.startswith(a) and b[len(a) :] not in ("", " ")]
    units = Counter("\t" if "\t" in step else step for step in steps)
    return max(units, key=lambda unit: (units[unit], unit != "\t", -len(unit)), default="")


def _shifted(code: list[str], old: str, new: str) -> list[str]:
    def shift(line: str) -> str:
        if line.startswith(old):
            return new + line.removeprefix(old)
        return new[len(old) - len(_indent(line)) :] + line.lstrip()

    return [shift(line) if line.strip() else line for line in code]


def _around(place: Place) -> list[str]:
    return [*place.above, *place.original, *place.below]


def _core(lines: Sequence[str]) -> slice:
    """All but the blank lines at each end."""
    rows = [n for n, line in enumerate(lines) if line.strip()]
    return slice(rows[0], rows[-1] + 1)


def _filled(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip()]


def _words(lines: Sequence[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


def _stripped(lines: Sequence[str]) -> list[str]:
    return [line.strip() for line in lines]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
