"""One question and its answer, as a session file stores them."""

import json
import secrets
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, get_args

from vimai.events import Ending, Kind, Message, Part, well_formed

T = TypeVar("T")


@dataclass(frozen=True)
class Block:
    """Text that goes ahead of a question. One with a label is an attachment, and is sent once."""

    label: str
    text: str


@dataclass(frozen=True)
class Turn:
    question: str
    blocks: tuple[Block, ...] = ()
    parts: tuple[Part, ...] = ()
    """All that was shown below the question."""
    rounds: tuple[Message, ...] = ()
    ending: Ending = "done"
    model: str = ""
    tokens: int = 0
    tools: bool = False
    """Whether the project's tools were offered. They then stay."""
    resume: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    time: float = field(default_factory=time.time)

    @cached_property
    def prompt(self) -> str:
        return "\n\n".join([*(block.text for block in self.blocks), self.question])

    @cached_property
    def answer(self) -> str:
        """The text that came after the last round of tools."""
        tools = [n for n, part in enumerate(self.parts) if part.kind == "tool" and self.rounds]
        return "".join(p.text for p in self.parts[max(tools, default=0) :] if p.kind == "text")

    @cached_property
    def rounds_size(self) -> int:
        return sum(
            len(each["content"] or "") + len(str(each.get("tool_calls", "")))
            for each in self.rounds
        )

    def messages(self, model: str, *, with_rounds: bool = True) -> list[Message]:
        """The turn as history for `model`. One server's own fields are an error to another."""
        rounds = self.rounds if model == self.model else map(_standard, self.rounds)
        return [
            {"role": "user", "content": self.prompt},
            *(rounds if with_rounds else ()),
            {"role": "assistant", "content": self.answer or "(no answer)"},
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _PLAIN},
            "blocks": [{"label": each.label, "text": each.text} for each in self.blocks],
            "parts": [{"kind": each.kind, "text": each.text} for each in self.parts],
            "rounds": self.rounds,
        }


_PLAIN: dict[str, Any] = {
    "id": str,
    "time": int | float,
    "question": str,
    "ending": str,
    "model": str,
    "tokens": int,
    "tools": bool,
    "resume": str,
}


def from_json(stored: Any) -> Turn:
    """Raises ValueError, KeyError or TypeError if `stored` is not what `to_json` gives."""
    # What no request can carry would fail every later question.
    stored = json.loads(well_formed(json.dumps(stored, ensure_ascii=False, allow_nan=False)))
    turn = Turn(
        **{name: expect(kind, stored[name]) for name, kind in _PLAIN.items()},
        blocks=tuple(
            Block(expect(str, b["label"]), expect(str, b["text"])) for b in stored["blocks"]
        ),
        parts=tuple(Part(p["kind"], expect(str, p["text"])) for p in stored["parts"]),
        rounds=tuple(expect(dict, each) for each in stored["rounds"]),
    )
    if (
        turn.ending not in get_args(Ending)
        or not 0 <= turn.time < 2**34
        or any(part.kind not in get_args(Kind) for part in turn.parts)
        or not all(map(_is_round, turn.rounds))
    ):
        raise ValueError("not a turn")
    return turn


def _standard(message: Message) -> Message:
    plain = {k: v for k, v in message.items() if k in ("role", "content", "tool_call_id")}
    calls = [
        {k: v for k, v in call.items() if k in ("id", "type", "function")}
        for call in message.get("tool_calls", [])
    ]
    return plain | {"tool_calls": calls} if calls else plain


def _is_round(message: Message) -> bool:
    calls = expect(list, message.get("tool_calls", []))
    return (
        message["role"] in ("assistant", "tool")
        and isinstance(message["content"], str | None)
        and all(isinstance(call, dict) for call in calls)
    )


def expect(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind}")
    return value
