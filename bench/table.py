"""The rows of the report, as Markdown."""

from dataclasses import dataclass
from typing import NamedTuple

HEADING = """\
| Name | What | Editor | Measured | Compared with | Ratio | Target | Result |
|---|---|---|--:|---|--:|---|---|"""


class Baseline(NamedTuple):
    name: str
    value: float


@dataclass(frozen=True)
class Row:
    """Its target is met within `times` the baseline, or within `limit`."""

    what: str
    value: float
    against: Baseline | None = None
    times: float | None = None
    limit: float | None = None
    unit: str = "ms"
    editor: str = ""

    def line(self, name: str) -> str:
        compared = ratio = ""
        targets = {}
        if self.against:
            compared = f"{self.against.name}, {self._amount(self.against.value)}"
            ratio = f"{self.value / self.against.value:,.2f}"
            if self.times is not None:
                targets[f"≤ {self.times:g}×"] = self.value <= self.times * self.against.value
        if self.limit is not None:
            targets[f"≤ {self._amount(self.limit)}"] = self.value <= self.limit
        result = "" if not targets else "met" if any(targets.values()) else "**missed**"
        cells = [name, self.what, self.editor, self._amount(self.value), compared, ratio]
        return f"| {' | '.join([*cells, ' or '.join(targets), result])} |"

    def _amount(self, value: float) -> str:
        return f"{value:{',.0f' if value >= 100 else '.3g'}} {self.unit}".strip()
