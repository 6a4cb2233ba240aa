"""Which files a model may see. Whatever a tool shows has passed through here."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vimai.code import disk
from vimai.code.ignore import Ignores
from vimai.code.root import REPOSITORIES
from vimai.code.secrets import holds_private_key, is_secret, is_secret_name
from vimai.errors import ToolError


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def is_too_wide(root: Path) -> bool:
    """Whether `root` is `/`, the home folder or above it, and so no project at all."""
    return root == root.parent or real(Path.home()).is_relative_to(root)


def confine(path: Path, root: Path) -> Path:
    """Follow the links in `path`, and refuse it if it leads out of `root` or to a secret."""
    target = real(path)
    # At a loop of links, realpath gives up, and leaves the links after it as they are.
    if not target.is_relative_to(root) or real(target) != target:
        raise ToolError("outside the project")
    if any(name.lower() in REPOSITORIES for name in target.relative_to(root).parts):
        raise ToolError("version control data")
    if is_secret(path):
        raise ToolError("a secret file")
    return target


def vet(text: str) -> str:
    if "\0" in text:
        raise ToolError("a binary file")
    if holds_private_key(text):
        raise ToolError("holds a private key")
    return text


@dataclass(frozen=True)
class Reach:
    """The project at the moment of one tool call. Its paths have no links in them."""

    root: Path
    buffers: Mapping[Path, str | None]
    ignores: Ignores

    def locate(self, name: str) -> Path:
        """The file or folder that the model means by `name`, if it may look there."""
        asked = self.root / os.path.expanduser(name)
        path = confine(asked, self.root)
        if is_too_wide(self.root) and not any(each.is_relative_to(path) for each in self.buffers):
            raise ToolError("there is no project here, so only open files can be read")
        for each in {path, Path(os.path.normpath(asked))}:
            ending = "/" if os.path.isdir(each) else ""
            if self.root in each.parents and self.ignores.has(self.label(each) + ending):
                raise ToolError("ignored by git")
        return path

    def lists(self, label: str) -> bool:
        """Whether a file that a walk found may be named. A walk follows no links."""
        return not is_secret_name(f"{self.root.as_posix()}/{label}") and not self.ignores.has(label)

    def text(self, path: Path) -> str:
        """What the user sees in a file that `locate` or `lists` has allowed."""
        unsaved = self.buffers.get(path)
        if unsaved and len(unsaved) > disk.MAX_FILE_BYTES:
            raise ToolError(disk.TOO_LARGE)
        return vet(disk.read_text(path) if unsaved is None else unsaved)

    def unwalked(self) -> list[Path]:
        """The files in reach that a walk of the disk would not show as the user sees them."""
        wide, found = is_too_wide(self.root), []
        for path, unsaved in self.buffers.items():
            if unsaved is not None or (wide and os.path.isfile(path)):
                with suppress(ToolError):
                    found.append(self.locate(str(path)))
        return found

    def label(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()
