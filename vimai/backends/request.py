"""What every back end is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vimai.config import Settings
from vimai.events import Message
from vimai.tool import Tool


@dataclass(frozen=True)
class Request:
    settings: Settings
    cwd: Path
    root: Path
    """The root of the project that the question is about."""
    system: str
    prompt: str
    """This turn's user message: what is attached, then the question."""
    history: Sequence[Message] = ()
    rounds: Sequence[Message] = ()
    """Tool calls and results of this turn so far, when it is asked again with less history."""
    tools: Sequence[Tool] = ()
    resume: str = ""
    """The previous turn's `End.resume`."""

    @property
    def retold(self) -> str:
        """The prompt after the history as text, for a program that takes no messages."""
        earlier = [
            f"<{message['role']}>\n{message['content']}\n</{message['role']}>"
            for message in self.history
            if message["role"] in ("user", "assistant") and message.get("content")
        ]
        if earlier:
            earlier = ["<conversation-so-far>", *earlier, "</conversation-so-far>", ""]
        return "\n".join([*earlier, self.prompt])
