"""JSON objects, one a line, in UTF-8 whatever the locale, on standard input and output."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from vimai.errors import VimaiError

VERSION = 1
MAX_LINE_BYTES = 2**25

Json = dict[str, Any]


class Wire:
    def __init__(self) -> None:
        self._input = open(os.dup(0), "rb")  # noqa: SIM115
        self._output = open(os.dup(1), "wb")  # noqa: SIM115
        # Whatever a library prints must not land in the protocol.
        os.dup2(2, 1)

    def lines(self) -> Iterator[bytes]:
        """Blocks. Of a line that is too long, only the start is kept."""
        with suppress(OSError):
            while line := self._input.readline(MAX_LINE_BYTES):
                rest = line
                while rest and not rest.endswith(b"\n"):
                    rest = self._input.readline(2**16)
                yield line

    def send(self, message: Json) -> None:
        with suppress(OSError):
            self._output.write(
                json.dumps(_plain(message), ensure_ascii=False).encode(errors="replace") + b"\n"
            )
            self._output.flush()


def decode(line: bytes) -> Json:
    """A buffer may hold bytes that are not UTF-8. This is where they are replaced."""
    if len(line) >= MAX_LINE_BYTES:
        raise VimaiError(f"the request is over the limit of {MAX_LINE_BYTES // 2**20} MiB")
    try:
        message = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise VimaiError("the editor sent a line that is not JSON") from error
    if not isinstance(message, dict):
        raise VimaiError("the editor sent a line that is not a JSON object")
    return message


def _plain(value: object) -> object:
    """A Vim string cannot hold NUL."""
    if isinstance(value, str):
        return value.replace("\0", "\N{SYMBOL FOR NULL}")
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
