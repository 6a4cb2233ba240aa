"""A socket that stands in for the one that Vim does not have."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress

import msgpack

from vimai.editor import sockets
from vimai.editor.redaction import Facts
from vimai.editor.transport import RESPONSE, SHARE_METHOD, SHARE_PREFIX
from vimai.errors import VimaiError

_MAX_REQUEST_BYTES = 1024


@asynccontextmanager
async def shared(take: Callable[[bool], Awaitable[Facts]]) -> AsyncIterator[str]:
    """Serve `take(full)`, and nothing else, to this user alone. Yields the socket's address."""
    if os.name != "posix":
        raise VimaiError("sharing needs Unix sockets, which this system does not have")
    answering: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(_answer(take, reader, writer))
        answering.add(task)
        task.add_done_callback(answering.discard)

    runtime, temp = sockets.folders()
    base = runtime if os.access(runtime, os.W_OK) else temp
    async with AsyncExitStack() as stack:
        try:
            # The folder is private from its first moment, which a socket's own mode cannot be.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix=SHARE_PREFIX, dir=base))
            address = os.path.join(folder, f"{SHARE_PREFIX}socket")
            stack.enter_context(closing(await asyncio.start_unix_server(accept, address)))
            os.chmod(address, 0o600)
        except OSError as error:
            cause = error.strerror or error
            raise VimaiError(f"cannot share in {base} ({cause}): set XDG_RUNTIME_DIR") from error
        try:
            yield address
        finally:
            for task in answering:
                task.cancel()


async def _answer(
    take: Callable[[bool], Awaitable[Facts]],
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    requests = msgpack.Unpacker(max_buffer_size=_MAX_REQUEST_BYTES)
    with closing(writer), suppress(OSError, ValueError, TypeError, msgpack.UnpackException):
        while data := await reader.read(_MAX_REQUEST_BYTES):
            requests.feed(data)
            for _, number, method, (full,) in requests:
                if method != SHARE_METHOD:
                    return
                try:
                    reply = [RESPONSE, number, None, await take(bool(full))]
                except VimaiError as error:
                    reply = [RESPONSE, number, [0, str(error)], None]
                writer.write(msgpack.packb(reply, unicode_errors="replace"))
                await writer.drain()
