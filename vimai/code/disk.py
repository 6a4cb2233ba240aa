"""Reading a file that may be anything: huge, a pipe, a device."""

import stat
from pathlib import Path

from vimai.errors import ToolError

MAX_FILE_BYTES = 16 * 2**20
TOO_LARGE = f"larger than {MAX_FILE_BYTES // 2**20} MB"


def read_text(path: Path) -> str:
    try:
        # Opening a pipe would wait for its writer.
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ToolError("a folder" if stat.S_ISDIR(status.st_mode) else "not a plain file")
        if status.st_size > MAX_FILE_BYTES:
            raise ToolError(TOO_LARGE)
        with path.open("rb") as file:
            return file.read(status.st_size).decode("utf-8-sig", errors="replace")
    except OSError as error:
        raise ToolError(str(error.strerror).lower()) from error
