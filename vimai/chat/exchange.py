"""Carry out a plan: read the back end's events, show them, and make a turn of them."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from itertools import groupby

from vimai import log
from vimai.backends import endpoint, runner
from vimai.backends.request import Request
from vimai.chat import budget
from vimai.chat.plan import Plan
from vimai.chat.turn import Turn
from vimai.config import Settings
from vimai.errors import ContextOverflowError, VimaiError
from vimai.events import FLOWING, End, Event, Message, Part, Round, Usage, well_formed

MAX_CHARACTERS = 2**22

_WHY = {
    "cut": "cut off: the connection ended early; /retry asks again",
    "length": "stopped at the model's length limit",
    "filtered": "stopped by the endpoint's content filter",
}


def is_shown(part: Part, settings: Settings) -> bool:
    return settings.show_tools or part.kind != "tool"


class Exchange:
    """Holds what has arrived, so that a cancel or a failure loses none of it."""

    def __init__(self, plan: Plan) -> None:
        self.cut = plan.cut
        self.end = End("failed")
        self._plan = plan
        self._parts: list[Part] = []
        self._rounds: list[Message] = []
        self._tokens = self._size = 0
        self._has_text = False
        self._held = Part("text", "")

    @property
    def is_worth_keeping(self) -> bool:
        return self._has_text or bool(self._rounds)

    async def run(self) -> None:
        while True:
            try:
                return await self._read(self._plan.request(self.cut, tuple(self._rounds)))
            except ContextOverflowError:
                smaller = budget.shrink(self._plan.history, self.cut)
                if smaller is None or (self._parts and self._parts[-1].kind == "text"):
                    raise
                self.cut = smaller
                self.show(Part("note", f"too long for the model: {smaller.note()}"))

    def show(self, part: Part) -> None:
        self._parts.append(part)
        if is_shown(part, self._plan.settings):
            self._plan.caller.show(part)

    def turn(self, failure: str = "") -> Turn:
        parts = []
        for kind, group in groupby(self._parts, key=lambda part: part.kind):
            texts = [part.text for part in group]
            parts += [
                Part(kind, well_formed(t)) for t in (["".join(texts)] if kind in FLOWING else texts)
            ]
        return Turn(
            self._plan.question.text,
            self._plan.blocks(self.cut),
            (*parts, Part("error", failure)) if failure else tuple(parts),
            tuple(self._rounds),
            self.end.ending,
            self._plan.title,
            self._tokens,
            self._plan.context.about_code,
            self.end.resume,
        )

    async def _read(self, request: Request) -> None:
        try:
            async with aclosing(self._events(request)) as events:
                async for event in events:
                    match event:
                        case Part(text=text) if text:
                            self._take(event)
                        case Usage(sent, received):
                            self._tokens += sent + received
                        case Round(messages):
                            self._rounds += messages
                            # What came before a tool call is not the answer.
                            self._has_text = False
                        case End():
                            self.end = event
        finally:
            self._release()
        if self.end.ending in _WHY:
            self.show(Part("error", _WHY[self.end.ending]))
        elif not self._has_text and self._plan.agent and self._plan.agent.is_runner:
            self.show(Part("note", "done, with no output"))
        elif not self._has_text:
            self.end = End("failed")
            raise VimaiError("the model sent an empty answer: /retry asks again")

    def _take(self, part: Part) -> None:
        """Show `part`, but for a key in it. What may be the start of one waits for the rest."""
        if part.kind != self._held.kind:
            self._release()
        text = log.without_keys(self._held.text + part.text[: MAX_CHARACTERS - self._size])
        end = log.unfinished_key(text) if part.kind in FLOWING else len(text)
        self._held = Part(part.kind, text[end:])
        self._has_text = self._has_text or (part.kind == "text" and bool(text.strip()))
        if end:
            self.show(Part(part.kind, text[:end]))
        self._size += len(part.text)
        if self._size > MAX_CHARACTERS:
            raise VimaiError("the answer was stopped at the limit of 4 MiB")

    def _release(self) -> None:
        held, self._held = self._held, Part("text", "")
        if held.text:
            self.show(held)

    def _events(self, request: Request) -> AsyncGenerator[Event, None]:
        if self._plan.agent and self._plan.agent.is_runner:
            return runner.stream(self._plan.agent.path, request)
        if request.settings.backend == "claude":
            from vimai.backends import claude

            return claude.stream(request)
        return endpoint.stream(request)
