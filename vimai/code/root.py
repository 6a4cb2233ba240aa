"""Which folder is a file's project."""

import os
from pathlib import Path

REPOSITORIES = (".git", ".hg", ".svn")
MANIFESTS = (
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pyproject.toml",
    "pom.xml",
    "build.gradle",
    "Gemfile",
    "composer.json",
    "Makefile",
)


def find_root(path: Path) -> Path:
    """The nearest repository at or above `path`, else the nearest manifest, else its folder.

    `path` need not exist. The result has no links in it, so that a project has one name.
    """
    start = Path(os.path.realpath(path if os.path.isdir(path) else path.parent))
    for markers in (REPOSITORIES, MANIFESTS):
        for folder in (start, *start.parents):
            if any(os.path.exists(f"{folder}/{marker}") for marker in markers):
                return folder
    return start


def relative(path: Path, root: Path) -> str:
    """A label for `path`: from `root` if it lies there, else from `~`, else in full."""
    for spelling in (path, Path(os.path.realpath(path.parent), path.name)):
        if spelling.is_relative_to(root) and ".." not in spelling.parts:
            return spelling.relative_to(root).as_posix()
    home = os.path.expanduser("~")
    if path.is_relative_to(home):
        return Path("~", path.relative_to(home)).as_posix()
    return path.as_posix()
