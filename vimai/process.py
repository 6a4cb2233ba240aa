"""Child processes that end, with their own children, when vimai is done with them."""

import asyncio
import os
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from vimai.errors import VimaiError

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
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            limit=line_limit,
            start_new_session=True,
        )
    except OSError as error:
        raise VimaiError(f"cannot run {command[0]}: {error.strerror}") from error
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
        yield process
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


def _kill_tree(pid: int) -> None:
    """Also reaches children that left the group, and is all that Windows has."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for member in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                member.kill()
