"""Running the ripgrep that is installed with vimai."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import AsyncGenerator, Sequence
from functools import cache
from pathlib import Path

from vimai.errors import ToolError
from vimai.process import spawn

MAX_COLUMNS = 300

# Each hit is `path NUL number:text`.
HITS = (
    "--null",
    "--with-filename",
    "--line-number",
    "--crlf",
    f"--max-columns={MAX_COLUMNS}",
    "--max-columns-preview",
)
_ALWAYS = ("--no-config", "--no-messages", "--no-ignore-messages", "--path-separator=/")


@cache
def _program() -> str:
    return shutil.which("rg", path=sysconfig.get_path("scripts")) or "rg"


async def run(
    arguments: Sequence[str | Path], cwd: Path | None = None, text: str | None = None
) -> AsyncGenerator[bytes, None]:
    """Yield the output in pieces that end with a line. Closing the generator ends the search."""
    stdin = subprocess.DEVNULL if text is None else subprocess.PIPE
    async with spawn([_program(), *_ALWAYS, *arguments], cwd=cwd, stdin=stdin) as process:
        assert process.stdout
        assert process.stderr
        if process.stdin and text is not None:
            process.stdin.write(text.encode(errors="replace"))
            process.stdin.close()
        while piece := await process.stdout.read(2**16):
            yield piece if piece.endswith(b"\n") else piece + await process.stdout.readline()
        complaint = (await process.stderr.read()).decode(errors="replace")
        if await process.wait() > 1 and complaint:
            reasons = [line for line in complaint.splitlines() if line.startswith("error: ")]
            reason = (reasons or complaint.splitlines())[0]
            raise ToolError(f"bad pattern: {reason.split(': ', 1)[-1]}")


def hits(piece: bytes) -> list[tuple[str, int, str]]:
    """Read output in the `HITS` format. A line with no NUL is a remark about a binary file."""
    found = []
    for line in piece.split(b"\n"):
        name, _, rest = line.partition(b"\0")
        number, _, text = rest.partition(b":")
        if number.isdigit():
            shown = text.decode(errors="replace").removesuffix("\r")
            found.append((os.fsdecode(name), int(number), shown))
    return found
