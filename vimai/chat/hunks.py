"""Telling hunks taken from a proposal from the user's own changes."""

import operator
from itertools import takewhile


def is_between(original: list[str], current: list[str], proposed: list[str]) -> bool:
    """Whether `current` is `original` with some of the proposal's hunks, and no other change."""
    return _distance(original, current) + _distance(current, proposed) == _distance(
        original, proposed
    )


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
