"""Whether git ignores a path, which need not exist.

Ripgrep can tell only in a walk, and drops the rest of a `.gitignore` at a byte that is not UTF-8.
pathspec differs from git on `a/**` and `!a/`, and raises on lines that git skips.
"""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from vimai.code import disk, globs
from vimai.errors import ToolError, VimaiError
from vimai.process import spawn

MAX_DEPTH = 100

# Where file names have no case, another spelling must not get past a rule.
_CASE = re.IGNORECASE if sys.platform in ("darwin", "win32") else re.NOFLAG


async def user_file(root: Path) -> Path:
    """The file of rules that the user has for every repository."""
    with suppress(VimaiError):
        async with spawn(["git", "-C", root, "config", "--path", "core.excludesFile"]) as git:
            if name := (await git.communicate())[0].rstrip(b"\r\n"):
                return root / os.fsdecode(name)
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")


class _Rules:
    """One file of rules."""

    def __init__(self, text: str) -> None:
        self._ignores: list[bool] = []
        choices = []
        # The last rule that matches decides. An empty group after each tells which that was.
        for line in reversed(re.split("\r?\n", f"{text}\n")):
            line = line if line.endswith("\\ ") else line.rstrip(" ")
            glob = line.removeprefix("!").removesuffix("/")
            if glob and not line.startswith("#"):
                choices.append(f"{globs.translate(glob)}{'/' if line[-1] == '/' else '/?'}$()")
                self._ignores.append(not line.startswith("!"))
        self._pattern = re.compile("|".join(choices), _CASE)

    def verdict(self, label: str) -> bool | None:
        match = self._pattern.match(label)
        return self._ignores[match.lastindex - 1] if match and match.lastindex else None


_rules = lru_cache(maxsize=64)(_Rules)


class Ignores:
    """The rules of a project. It remembers what it has read, so it serves one tool call."""

    def __init__(self, root: Path, user_rules: Path) -> None:
        self.root, self.user_rules = root, user_rules
        self._folders: dict[str, list[tuple[int, _Rules]] | None] = {}

    def has(self, label: str) -> bool:
        """Whether a rule excludes a path from the root. A folder's path ends with `/`."""
        if label.count("/") > MAX_DEPTH:
            return True
        sources = self._sources(label[: label.rfind("/", 0, -1) + 1])
        if sources is None:
            return True
        verdicts = (rules.verdict(label[start:]) for start, rules in sources)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def _sources(self, folder: str) -> list[tuple[int, _Rules]] | None:
        """The rules in `folder`, strongest first, each with where in a path its globs start.

        None if the folder itself is ignored: no rule can bring back what is in there.
        """
        if folder not in self._folders:
            self._folders[folder] = None if folder and self.has(folder) else self._read(folder)
        return self._folders[folder]

    def _read(self, folder: str) -> list[tuple[int, _Rules]]:
        entries = f"{self.root}/{folder}"
        files = [Path(entries, ".gitignore")] if os.path.exists(f"{entries}.gitignore") else []
        if not folder or os.path.exists(f"{entries}.git"):
            files += [_exclude(Path(entries)), self.user_rules]
            inherited = []
        else:
            inherited = self._sources(folder[: folder.rfind("/", 0, -1) + 1]) or []
        return [(len(folder), _rules(text)) for text in map(_text, files) if text] + inherited


def _exclude(folder: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names the real folder."""
    store = folder / (_text(folder / ".git").removeprefix("gitdir:").strip() or ".git")
    return store / _text(store / "commondir").strip() / "info/exclude"


def _text(path: Path) -> str:
    try:
        return disk.read_text(path)
    except ToolError:
        return ""
