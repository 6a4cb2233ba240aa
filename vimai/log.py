"""The private log that takes the details of a failure, and the one line that the user gets."""

import logging
import re
from contextlib import suppress
from functools import cache
from logging.handlers import RotatingFileHandler

from vimai import paths
from vimai.errors import VimaiError

MAX_LINE = 500

_secrets: set[str] = set()
_CONTROL = re.compile(r"[\x00-\x20\x7f-\x9f]+")


def conceal(secret: str) -> None:
    """Keep `secret` out of the log and of every message, even if a server repeats it."""
    # Local servers take placeholders such as "x" or "none", which are not worth blotting out.
    if len(secret) >= 6:
        _secrets.add(secret)


def redact(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, "(hidden)")
    return text


def one_line(text: str, limit: int = MAX_LINE) -> str:
    line = _CONTROL.sub(" ", redact(text)).strip()
    return line if len(line) <= limit else f"{line[:limit]}..."


def explain(error: BaseException) -> str:
    """Log a failure, and return its line for the user."""
    start()
    logging.getLogger("vimai").error("failed", exc_info=error)
    if isinstance(error, VimaiError):
        return one_line(str(error))
    if isinstance(error, ImportError):
        return f"{one_line(str(error), 200)}: run `uv sync` in {paths.RUNTIME}, or install again"
    return f"{one_line(f'{type(error).__name__}: {error}', 200)} (details: {paths.log_file()})"


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


@cache
def start() -> None:
    """Send every library's warnings to the log, and none to the screen."""
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):
        paths.state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        paths.log_file().touch(mode=0o600)
        handler = RotatingFileHandler(
            paths.log_file(), maxBytes=2**20, backupCount=1, encoding="utf-8", errors="replace"
        )
    handler.setFormatter(_Redacting("%(asctime)s %(process)d %(name)s: %(message)s"))
    logging.raiseExceptions = False
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
