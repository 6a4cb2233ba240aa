"""Call the endpoint back end in this process, for variants too many to start one for each."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from vimai.backends import endpoint
from vimai.backends.request import Request
from vimai.config import Settings
from vimai.errors import VimaiError
from vimai.events import End, Part


@dataclass
class Result:
    events: list = field(default_factory=list)
    error: VimaiError | None = None

    def joined(self, kind):
        return "".join(e.text for e in self.events if isinstance(e, Part) and e.kind == kind)

    @property
    def text(self):
        return self.joined("text")

    @property
    def ending(self):
        """How it ended, or else the message of its failure."""
        return str(self.error) if self.error else self.of(End)[-1].ending

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


def settings(server, **changes):
    return Settings(**{"base_url": server.url, "model": "test-model", **changes})


def stream(server, tools=(), **changes):
    chosen = settings(server, **changes)
    return endpoint.stream(Request(chosen, Path(), Path(), "Be brief.", "hello", tools=tools))


def run(coroutine):
    async def closing():
        try:
            return await coroutine
        finally:
            await endpoint.close()

    return asyncio.run(closing())


async def collect(server, **changes):
    result = Result()
    try:
        async for event in stream(server, **changes):
            result.events.append(event)
    except VimaiError as error:
        result.error = error
    return result


def ask(server, **changes):
    return run(collect(server, **changes))
