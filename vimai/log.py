"""The private log that takes the details of a failure, and the one line that the user gets."""

import logging
import re
from contextlib import suppress
from functools import cache
from logging.handlers import RotatingFileHandler

from vimai import paths
from vimai.errors import VimaiError

MAX_LINE = 500

# Local servers take placeholders, such as "x" or "ollama". Blotting those out of a message would
# not be worth it, and an answer must be able to name them.
MIN_SECRET, MIN_KEY = 7, 16

# Longest first, as one may hold another. Never changed in place, as any thread may log.
_secrets: tuple[str, ...] = ()
_SECRET_NAME = re.compile(r"auth|key|token|secret|password|cookie|code|sig", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x20\x7f-\x9f\ud800-\udfff]+")


def conceal(secret: str) -> None:
    """Keep `secret` out of the log and of every message, even if a server repeats it."""
    global _secrets
    if len(secret) >= MIN_SECRET and secret not in _secrets:
        _secrets = tuple(sorted((*_secrets, secret), key=len, reverse=True))


def conceal_if_secret(name: str, value: str) -> None:
    """For a header, or a field of a URL's query."""
    if _SECRET_NAME.search(name):
        conceal(value.removeprefix("Bearer "))


def redact(text: str, shortest: int = MIN_SECRET) -> str:
    for secret in _secrets:
        if len(secret) >= shortest:
            text = text.replace(secret, "(hidden)")
    return text


def without_keys(text: str) -> str:
    """For an answer or a tool's result, where a short secret is more likely just a word."""
    return redact(text, MIN_KEY)


def unfinished_key(text: str) -> int:
    """Where an ending of `text` begins that more text could turn into a key, or else its length."""
    first = len(text)
    for key in (each for each in _secrets if len(each) >= MIN_KEY):
        at = text.find(key[0], -len(key))
        while 0 <= at < first and not key.startswith(text[at:]):
            at = text.find(key[0], at + 1)
        first = at if 0 <= at < first else first
    return first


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
