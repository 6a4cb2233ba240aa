"""The one llama.cpp child of this process: started on first need, and replaced when it must be."""

import asyncio
import json
import logging
import re
import secrets
import signal
import sys
from collections import deque
from pathlib import Path
from subprocess import PIPE

from vimai import log, paths, process
from vimai.backends.local import catalogue, install
from vimai.config import Settings
from vimai.errors import VimaiError

# llama.cpp takes a minute, and all the memory there is, to find that far more does not fit.
MAX_CONTEXT = 2**20

_HERE = Path(__file__).parent
_ERROR = re.compile(r"^[\d.]+ E (?:\w+: )?(?:error loading model: )?(.+)", re.MULTILINE)


class _Child:
    """Owned by a task of its own, so that cancelling a question does not undo the loading."""

    def __init__(self, settings: Settings, previous: "_Child | None") -> None:
        install.require("xllamacpp")
        if settings.local_context > MAX_CONTEXT:
            raise VimaiError(f"VIMAI_LOCAL_CONTEXT must be at most {MAX_CONTEXT} tokens")
        self.path = catalogue.weights(settings.local_model)
        self.choice = _choice(settings)
        self.name = catalogue.model_name(settings)
        self.key = secrets.token_urlsafe()
        log.conceal(self.key)
        self.address = ""
        self.settled = asyncio.Event()
        if previous:
            previous.task.cancel()
        self.task: asyncio.Task[str] = asyncio.create_task(self._run(previous))
        self.task.add_done_callback(lambda _: self.settled.set())

    async def ready(self) -> str:
        await self.settled.wait()
        if not self.task.done():
            return self.address
        cause = "it was stopped" if self.task.cancelled() else self.task.result()
        raise VimaiError(f"llama.cpp cannot load {self.path}: {cause}")

    async def _run(self, previous: "_Child | None") -> str:
        """Serve until cancelled, or return why the child ended."""
        if previous:
            await asyncio.wait([previous.task])
        _, context = self.choice
        orders = {"path": str(self.path), "name": self.name, "context": context, "key": self.key}
        # Both Python and ggml look for code in the current directory, so it is not the user's.
        command = [sys.executable, "-P", str(_HERE / "child.py")]
        async with process.spawn(command, cwd=_HERE, stdin=PIPE) as child:
            assert child.stdin
            assert child.stdout
            assert child.stderr
            child.stdin.write(json.dumps(orders).encode() + b"\n")
            _, said = await asyncio.gather(self._listen(child.stdout), _tail(child.stderr))
            status = await child.wait()
        log.start()
        logging.getLogger("vimai").error("llama.cpp ended with %d:\n%s", status, said)
        return f"{_cause(said, status)} (details: {paths.log_file()})"

    async def _listen(self, output: asyncio.StreamReader) -> None:
        async for line in output:
            if line.startswith(b"http://"):
                self.address = line.decode().strip()
                self.settled.set()


_child: _Child | None = None


async def serve(settings: Settings) -> Settings:
    """Have the chosen model running, and return the settings that reach it as an endpoint."""
    global _child
    if not _child or _child.task.done() or _child.choice != _choice(settings):
        _child = _Child(settings, _child)
    child = _child
    try:
        async with asyncio.timeout(settings.timeout):
            address = await child.ready()
    except TimeoutError:
        raise VimaiError(
            f"{child.name} is still loading after {settings.timeout:g} s: ask again in a while"
        ) from None
    return settings._replace(
        base_url=f"{address}/v1",
        model=child.name,
        api_key=child.key,
        api_key_command="",
        auth="key",
        headers={},
    )


async def stop() -> None:
    """End the child, if there is one."""
    global _child
    child, _child = _child, None
    if child:
        child.task.cancel()
        await asyncio.wait([child.task])


def _choice(settings: Settings) -> tuple[str, int]:
    return settings.local_model, settings.local_context


async def _tail(stream: asyncio.StreamReader) -> str:
    pieces: deque[bytes] = deque(maxlen=100)
    while piece := await stream.read(4096):
        pieces.append(piece)
    return b"".join(pieces).decode(errors="replace")


def _cause(said: str, status: int) -> str:
    """llama.cpp's first error is the cause; the rest follow from it. Python's comes last."""
    if "bad_alloc" in said or "failed to allocate" in said:
        return "not enough memory: lower VIMAI_LOCAL_CONTEXT, or choose a smaller model"
    if error := _ERROR.search(said):
        return log.one_line(error[1], 200)
    if status < 0:
        return f"it was ended by signal {-status} ({signal.strsignal(-status)})"
    return log.one_line(said.strip().rpartition("\n")[2], 200) or f"it exited with {status}"
