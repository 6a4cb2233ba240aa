"""One request from the editor, and its events."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from vimai.chat.caller import Caller, Query
from vimai.events import FLOWING, Part
from vimai.server.wire import Json

FRAME_SECONDS = 0.012
# Drawing a very long line takes longer as it grows, so its pieces are joined for longer.
SECONDS_PER_CHARACTER = 2e-7


class EditorCaller(Caller):
    query: Query

    def __init__(
        self, message: Json, editor: str, send: Callable[[Json], None], query: Query
    ) -> None:
        self.id = message["id"]
        self.cwd = Path(message["cwd"])
        self.file = Path(message["file"]) if message.get("file") else None
        self.variables = message.get("variables", {})
        self.environment = message.get("environment", {})
        self.editor = editor
        self.query = query
        self._send = send
        self._held: list[Part] = []
        self._timer: asyncio.TimerHandle | None = None
        self._line = 0

    def emit(self, event: str, **fields: Any) -> None:
        self.flush()
        self._send({"id": self.id, "event": event, **fields})

    def begin(self, question: str, model: str) -> None:
        self.emit("begin", question=question, model=model, root=str(self.root))

    def show(self, part: Part) -> None:
        """The first piece goes at once. Those that follow within a frame are joined."""
        if part.kind not in FLOWING:
            return self.emit("part", kind=part.kind, text=part.text)
        if self._held and self._held[0].kind != part.kind:
            self.flush()
        self._held.append(part)
        if self._timer is None:
            self._next_frame()
        return None

    def say(self, text: str) -> None:
        self.emit("say", text=text)

    def redraw(self, transcript: Sequence[Part]) -> None:
        self.emit("redraw", parts=[[part.kind, part.text] for part in transcript])

    async def confirm(self, question: str) -> bool:
        return bool(await self.query("confirm", {"text": question}))

    def _next_frame(self) -> None:
        self._timer = None
        if self._held:
            self.flush()
            seconds = FRAME_SECONDS + self._line * SECONDS_PER_CHARACTER
            self._timer = asyncio.get_running_loop().call_later(seconds, self._next_frame)

    def flush(self) -> None:
        if self._held:
            kind, text = self._held[0].kind, "".join(part.text for part in self._held)
            self._held = []
            self._line = len(text.rpartition("\n")[2]) + (0 if "\n" in text else self._line)
            self._send({"id": self.id, "event": "part", "kind": kind, "text": text})
