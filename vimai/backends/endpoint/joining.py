"""Read a reply's body within limits, and join the chunks that have already arrived.

The SDK and LangChain spend over 100 µs on a chunk, however short. When a server sends faster than
that, one longer chunk in place of many lets the screen keep up. Nothing ever waits for more.
"""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from itertools import groupby

import httpx2

from vimai.backends.endpoint import sse
from vimai.backends.endpoint.sse import Chunk
from vimai.errors import VimaiError

MAX_EVENT_BYTES = 2**24
MAX_ERROR_BYTES = 2**16

DROPPED = (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError)

_EVENT_END = re.compile(rb"\n\r?\n|\r\r")
_TEXT_FIELDS = ("content", "reasoning_content", "reasoning")


class NotAStreamError(Exception):
    """The body of a successful reply held no answer. The argument is that body."""


async def install(response: httpx2.Response) -> None:
    """An httpx response hook. What it puts in place of the body is already decompressed."""
    source = httpx2.Response(200, headers=response.headers, stream=response.stream)
    response.headers.pop("content-encoding", None)
    if response.is_success and response.request.method == "POST":
        response.stream = _Joining(source)
    else:
        limit = MAX_EVENT_BYTES if response.is_success else MAX_ERROR_BYTES
        response.stream = httpx2.ByteStream(await _start_of(source, limit))


async def _start_of(source: httpx2.Response, limit: int) -> bytes:
    body = bytearray()
    async with aclosing(source):
        with suppress(*DROPPED):
            async for data in source.aiter_bytes():
                body += data
                if len(body) >= limit:
                    break
    return bytes(body[:limit])


class _Joining(httpx2.AsyncByteStream):
    def __init__(self, source: httpx2.Response) -> None:
        self._source = source
        self._buffer = bytearray()
        self._arrived = asyncio.Event()
        self._reader = asyncio.create_task(self._read())
        self._batches = self._join_arrivals()

    async def _read(self) -> None:
        try:
            count = 0
            async for data in self._source.aiter_bytes():
                self._buffer += data
                if len(self._buffer) > MAX_EVENT_BYTES:
                    raise VimaiError("the endpoint sent one event of over 16 MiB")
                self._arrived.set()
                # The first words go out at once, even if thousands more are waiting to be read.
                if (count := count + 1) < 3:
                    await asyncio.sleep(0)
        except DROPPED:
            # Whether the answer is whole is for its finish reason to say.
            pass
        finally:
            self._arrived.set()

    def __aiter__(self) -> AsyncIterator[bytes]:
        # After [DONE], the SDK reads on with a second loop, so that the connection can be kept.
        return self._batches

    async def _join_arrivals(self) -> AsyncGenerator[bytes, None]:
        # Until an event has data, the body may be something else, and so all of it is kept.
        start, searched, has_data, ended = 0, 0, False, False
        while not ended:
            await self._arrived.wait()
            self._arrived.clear()
            ended, chunks = self._reader.done(), []
            for end in [each.end() for each in _EVENT_END.finditer(self._buffer, searched)]:
                if (chunk := sse.parse(bytes(self._buffer[start:end]))) is not None:
                    chunks.append(chunk)
                start = end
            if has_data := has_data or bool(chunks):
                del self._buffer[:start]
                start = 0
            searched = max(start, len(self._buffer) - 2)
            if joined := _join(chunks):
                yield joined
        self._reader.result()
        # A last event may lack its blank line.
        last = sse.parse(bytes(self._buffer[start:]), is_whole=False)
        yield sse.encode(last or {} if has_data or last is not None else _whole(self._buffer))

    async def aclose(self) -> None:
        if not self._reader.done():
            self._reader.cancel()
            await asyncio.wait([self._reader])
        if not self._reader.cancelled():
            self._reader.exception()
        await self._source.aclose()
        # The socket itself closes on the loop's next turn.
        await asyncio.sleep(0)


def _whole(body: bytearray) -> Chunk:
    """Some servers ignore `stream`, and send one completion."""
    text = body.decode(errors="replace")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise NotAStreamError(text[:MAX_ERROR_BYTES]) from None
    if "delta" not in (chunk := sse.plain(document)):
        raise NotAStreamError(document)
    return chunk


def _join(chunks: list[Chunk]) -> bytes:
    joined: list[Chunk] = []
    for fields, group in groupby(filter(None, chunks), key=_text_fields):
        if fields:
            deltas = [chunk["delta"] for chunk in group]
            joined.append({"delta": {f: "".join(each[f] for each in deltas) for f in fields}})
        else:
            joined.extend(group)
    return b"".join(map(sse.encode, joined))


def _text_fields(chunk: Chunk) -> tuple[str, ...]:
    """The fields of a chunk that holds nothing but text, or nothing but reasoning."""
    delta = chunk.get("delta", {}) if len(chunk) == 1 else {}
    is_text = all(name in _TEXT_FIELDS and isinstance(delta[name], str) for name in delta)
    return tuple(delta) if is_text and (len(delta) == 1 or "content" not in delta) else ()
