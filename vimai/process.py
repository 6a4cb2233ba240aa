"""Child processes that end, with their own children, when vimai is done with them."""

import asyncio
import os
import subprocess
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

from vimai.errors import ExitError, VimaiError

T = TypeVar("T")

# Kills a process group once its input ends, which also happens when vimai gets `kill -9`.
_GUARD = ("/bin/sh", "-c", 'read _; kill -s KILL -- "-$0"')


@asynccontextmanager
async def spawn(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: int = subprocess.DEVNULL,
    stderr: int = subprocess.PIPE,
    line_limit: int = 2**16,
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Run `command` with no shell and its output on a pipe. Leaving the block ends it."""
    starting = asyncio.create_task(
        asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            limit=line_limit,
            start_new_session=True,
        )
    )
    try:
        # A cancel in mid-start would have asyncio kill the process, but not its children.
        process = await asyncio.shield(starting)
    except OSError as error:
        raise VimaiError(f"cannot run {command[0]}: {error.strerror}") from error
    except asyncio.CancelledError:
        with suppress(OSError):
            async with _guarded(await starting):
                pass
        raise
    async with _guarded(process):
        yield process


@asynccontextmanager
async def _guarded(process: asyncio.subprocess.Process) -> AsyncIterator[None]:
    guard = None
    try:
        if os.name == "posix":
            guard = subprocess.Popen(
                [*_GUARD, str(process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        yield
    finally:
        if process.returncode is None:
            _kill_tree(process.pid)
        if guard:
            guard.communicate()
        # Output that nobody will read would otherwise keep its pipes open.
        for pipe in map(process._transport.get_pipe_transport, (0, 1, 2)):  # type: ignore[attr-defined]
            if pipe:
                pipe.close()
        await process.wait()


async def output(
    command: Sequence[str | Path],
    name: str,
    cwd: Path,
    seconds: float,
    limit: int,
    stderr: int = subprocess.STDOUT,
) -> AsyncGenerator[bytes, None]:
    """Yield what `command` prints. Raises TimeoutError after `seconds`."""
    deadline = asyncio.get_running_loop().time() + seconds
    async with spawn(command, cwd=cwd, stderr=stderr) as process:
        assert process.stdout
        room = limit
        while True:
            async with asyncio.timeout_at(deadline):
                data = await _read(process, process.stdout)
            if not data:
                break
            yield data[:room]
            if (room := room - len(data)) < 0:
                raise VimaiError(
                    f"{name} was stopped at the limit of {limit // 2**20} MiB of output"
                )
        async with asyncio.timeout_at(deadline):
            await process.wait()
    if process.returncode:
        raise ExitError(name, process.returncode)


async def _read(process: asyncio.subprocess.Process, pipe: asyncio.StreamReader) -> bytes:
    """Ends with the process, even if a child that it left behind holds the pipe open."""
    while True:
        ended = process.returncode is not None
        with suppress(TimeoutError):
            async with asyncio.timeout(0.1):
                return await pipe.read(2**16)
        if ended:
            return b""


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    """Like `asyncio.to_thread`, except that a stuck call never delays the exit."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(function(*arguments))
            except BaseException as error:
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)


def _kill_tree(pid: int) -> None:
    """Also reaches children that left the group, and is all that Windows has."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for member in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                member.kill()
