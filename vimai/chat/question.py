"""A question, as it arrives."""

from dataclasses import dataclass
from typing import Any

from vimai.chat.attachments import Code
from vimai.chat.turn import Block

MAX_CHARACTERS = 2**21


@dataclass(frozen=True)
class Question:
    text: str
    subject: Code | None = None
    references: tuple[Code, ...] = ()
    fresh: bool = False
    """Ask outside the conversation."""
    follow: bool = False
    """Continue the last exchange, wherever it was."""
    edit: Block | None = None
    """What tells the model to answer with a rewrite."""
    snapshot: dict[str, Any] | None = None
    """The editor's state at the time of asking, if it has been taken already."""
    blocks: tuple[Block, ...] = ()
    """What a stored turn sent, when it is asked again."""
