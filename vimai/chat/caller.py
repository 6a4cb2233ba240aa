"""Whoever asks: an editor, or a terminal."""

import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from vimai.code.root import find_root
from vimai.events import Part

# Asks the editor for a fact, by name and with arguments.
Query = Callable[[str, dict[str, Any]], Awaitable[Any]]


class Caller(ABC):
    """One request's origin, and the way back to its screen."""

    cwd: Path
    file: Path | None = None
    """The file that the user is in."""
    editor: str = ""
    """The editor's name and version."""
    query: Query | None = None
    variables: Mapping[str, Any] | None = None
    environment: Mapping[str, str] = os.environ

    @cached_property
    def root(self) -> Path:
        return find_root(self.file or self.cwd)

    @abstractmethod
    def begin(self, question: str, model: str) -> None:
        """An exchange starts."""

    @abstractmethod
    def show(self, part: Part) -> None:
        """The exchange goes on."""

    def flush(self) -> None:  # noqa: B027
        """Show any part that is being held back."""

    @abstractmethod
    def say(self, text: str) -> None:
        """The result of a command."""

    @abstractmethod
    def redraw(self, transcript: Sequence[Part]) -> None:
        """The conversation is no longer what has been shown."""

    @abstractmethod
    async def confirm(self, question: str) -> bool:
        """Ask the user for a yes or no."""
