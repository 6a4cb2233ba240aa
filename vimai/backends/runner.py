"""An external agent: a program that is given the prompt in a file."""

import codecs
import os
import tempfile
from collections.abc import AsyncGenerator, Iterator
from contextlib import ExitStack, aclosing, contextmanager
from pathlib import Path

from vimai import process
from vimai.backends.request import Request
from vimai.errors import VimaiError
from vimai.events import End, Event, Part

MAX_BYTES = 2**20


def candidates(folder: Path, system: str = os.name) -> Iterator[Path]:
    """Where an agent's folder may keep its program."""
    for suffix in (".bat", ".cmd", ".exe", "") if system == "nt" else ("",):
        yield folder / f"run-agent{suffix}"


async def stream(program: Path, request: Request) -> AsyncGenerator[Event, None]:
    name, seconds = f"@{program.parent.name}", request.settings.runner_timeout
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with _prompt_file(request.retold) as file:
        command: list[str | Path] = [program, "--prompt-file", file]
        async with aclosing(process.output(command, name, request.cwd, seconds, MAX_BYTES)) as out:
            try:
                async for data in out:
                    yield Part("text", decoder.decode(data))
            except TimeoutError:
                raise VimaiError(
                    f"{name} was stopped after {seconds:g} s: VIMAI_RUNNER_TIMEOUT allows more"
                ) from None
    yield Part("text", decoder.decode(b"", final=True))
    yield End()


@contextmanager
def _prompt_file(prompt: str) -> Iterator[Path]:
    with ExitStack() as cleanup:
        try:
            folder = tempfile.TemporaryDirectory(prefix="vimai-prompt-", ignore_cleanup_errors=True)
            file = Path(cleanup.enter_context(folder), "prompt.txt")
            file.touch(mode=0o600)
            file.write_bytes(prompt.encode(errors="replace"))
        except OSError as error:
            raise VimaiError(
                f"cannot write the runner's prompt ({error.strerror}): check TMPDIR"
            ) from error
        yield file
