"""What a back end yields."""

from dataclasses import dataclass
from typing import Any, Literal

# One entry of `messages` in a chat completion request.
Message = dict[str, Any]

Kind = Literal["question", "label", "text", "reasoning", "tool", "note", "error"]
Ending = Literal["done", "cut", "length", "filtered", "cancelled", "failed"]

# These arrive in fragments that continue each other. A part of any other kind is a whole line.
FLOWING = ("text", "reasoning")


@dataclass(frozen=True, slots=True)
class Part:
    """Something to show: answer text, reasoning, a tool's use such as `Grep(retry)`, a note."""

    kind: Kind
    text: str


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens of one request, as its server counted them."""

    sent: int
    received: int


@dataclass(frozen=True, slots=True)
class Round:
    """A finished round of tools: the model's calls, and a result for each."""

    messages: list[Message]


@dataclass(frozen=True, slots=True)
class End:
    """The last event. `resume` is the id under which a back end keeps its own history."""

    ending: Ending = "done"
    resume: str = ""


Event = Part | Usage | Round | End


def well_formed(text: str) -> str:
    """Mend surrogates, which JSON and argument lists can hold but UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
