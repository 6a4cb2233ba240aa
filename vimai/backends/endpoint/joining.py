"""Join the chunks of a stream that have already arrived.

The SDK and LangChain spend over 100 µs on a chunk, however short. When a server sends faster than
that, one longer chunk in place of many lets the screen keep up. Nothing ever waits for more.
"""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import httpx2

from vimai.errors import VimaiError

MAX_EVENT_BYTES = 2**24

_EVENT_END = re.compile(rb"\r?\n\r?\n")
_TEXT_FIELDS = ("content", "reasoning_content", "reasoning")


class NotAStreamError(Exception):
    """The body of a successful reply held no event. The argument is how it began."""


async def install(response: httpx2.Response) -> None:
    """An httpx response hook."""
    is_answer = response.request.method == "POST" and response.is_success
    if is_answer and "content-encoding" not in response.headers:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Joining(response.stream)


class _Joining(httpx2.AsyncByteStream):
    def __init__(self, source: httpx2.AsyncByteStream) -> None:
        self._source = source
        self._buffer = bytearray()
        self._arrived = asyncio.Event()
        self._reader = asyncio.create_task(self._read())
        self._batches = self._join_arrivals()

    async def _read(self) -> None:
        try:
            count = 0
            async for data in self._source:
                self._buffer += data
                if len(self._buffer) > MAX_EVENT_BYTES:
                    raise VimaiError("the endpoint sent one event of over 16 MiB")
                self._arrived.set()
                # The first words go out at once, even if thousands more are waiting to be read.
                if (count := count + 1) < 3:
                    await asyncio.sleep(0)
        finally:
            self._arrived.set()

    def __aiter__(self) -> AsyncIterator[bytes]:
        # After [DONE], the SDK reads on with a second loop, so that the connection can be kept.
        return self._batches

    async def _join_arrivals(self) -> AsyncGenerator[bytes, None]:
        searched, start, has_data = 0, b"", False
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            ended = self._reader.done()
            if _EVENT_END.search(self._buffer, searched):
                *events, rest = _EVENT_END.split(self._buffer)
                self._buffer = bytearray(rest)
                start = start or bytes(events[0])
                has_data = has_data or any(b"data:" in event for event in events)
                searched = 0
                yield b"".join(event + b"\n\n" for event in _join(events))
            else:
                searched = max(0, len(self._buffer) - 3)
            if ended:
                break
        self._reader.result()
        if not has_data and b"data:" not in self._buffer:
            raise NotAStreamError((start or self._buffer)[:4096].decode(errors="replace"))
        # A last event may lack its blank line. One that was cut short is of no use.
        if _chunk(self._buffer):
            yield bytes(self._buffer) + b"\n\n"

    async def aclose(self) -> None:
        self._reader.cancel()
        await asyncio.wait([self._reader])
        if not self._reader.cancelled():
            self._reader.exception()
        await self._source.aclose()


def _join(events: list[bytes]) -> list[bytes]:
    if len(events) < 2:
        return events
    joined = []
    for field, group in groupby(map(_text, events), key=lambda each: each[0]):
        if field:
            delta = {field: "".join(text for _, text, _ in group)}
            joined.append(b"data: " + json.dumps({"choices": [{"delta": delta}]}).encode())
        else:
            joined.extend(event for _, _, event in group)
    return joined


def _text(event: bytes) -> tuple[str, str, bytes]:
    """The field and text of an event that holds nothing else, and the event itself."""
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        chunk = _chunk(event)
        (choice,) = chunk["choices"]
        ((field, text),) = [
            each for each in choice["delta"].items() if each[1] and each[0] != "role"
        ]
        more = chunk.get("usage") or chunk.get("error") or choice.get("finish_reason")
        if field in _TEXT_FIELDS and isinstance(text, str) and not more:
            return field, text, event
    return "", "", event


def _chunk(event: bytes | bytearray) -> Any:
    try:
        return json.loads(event[5:].decode()) if event.startswith(b"data:") else None
    except ValueError:
        return None
