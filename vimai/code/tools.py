"""The tools with which a model reads the project. None of them writes or runs anything."""

import asyncio
import os
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from vimai.code import disk, ignore, search
from vimai.code.reach import Reach, confine, is_too_wide, real, vet
from vimai.code.secrets import is_secret
from vimai.errors import ToolError
from vimai.tool import Parameter, Tool

MAX_OUTPUT = 50_000
MAX_LINES = 2_000
MAX_LINE_LENGTH = 2_000
MAX_HITS = 100
MAX_FILES = 200
MAX_ARGUMENT = 2_000
MAX_INSTRUCTIONS = 32_000
SECONDS = 10

# Up to this many files are put in order before the first of them are shown.
_SORTED_FILES = 5_000

T = TypeVar("T")


@dataclass(frozen=True)
class Project:
    root: Path
    buffers: Callable[[], Awaitable[Mapping[Path, str | None]]]
    """The files open in the editor, each with its unsaved text, or None if it has none."""


def tools(project: Project) -> list[Tool]:
    reader = _Reader(project)
    return [
        Tool(
            "read_file",
            "Read",
            f"Read a text file of the project, with line numbers: at most {MAX_LINES} lines.",
            (
                Parameter("path", str, "Relative to the project's root.", required=True),
                Parameter("offset", int, "The first line to read, from 1."),
                Parameter("limit", int, "How many lines to read."),
            ),
            reader.read_file,
        ),
        Tool(
            "grep",
            "Grep",
            f"Search the project's files. Gives at most {MAX_HITS} lines, as path:line:text.",
            (
                Parameter("pattern", str, "A regular expression, as for ripgrep.", required=True),
                Parameter("path", str, "Search only this file or folder."),
                Parameter("glob", str, "Search only files that match, such as *.{ts,tsx}."),
                Parameter("ignore_case", bool, "Match letters in either case."),
            ),
            reader.grep,
        ),
        Tool(
            "glob",
            "Glob",
            f"List the project's files by name: at most {MAX_FILES}, the least deep first.",
            (
                Parameter(
                    "pattern",
                    str,
                    "Such as src/**/*.py. With no slash, it matches names at any depth.",
                    required=True,
                ),
            ),
            reader.glob,
        ),
    ]


async def instructions(project: Project) -> str:
    """The project's AGENTS.md, or nothing."""

    def read() -> str:
        root = real(project.root)
        try:
            path = confine(root / "AGENTS.md", root)
            return "" if is_too_wide(root) else vet(disk.read_text(path))
        except ToolError:
            return ""

    if not os.path.exists(project.root / "AGENTS.md"):
        return ""
    text = (await asyncio.to_thread(read)).replace("\r\n", "\n").strip()
    if len(text) > MAX_INSTRUCTIONS:
        return f"{text[:MAX_INSTRUCTIONS]}\n[Cut at {MAX_INSTRUCTIONS} characters.]"
    return text


class _Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._user_rules: Path | None = None

    async def read_file(self, path: str, offset: int = 1, limit: int = MAX_LINES) -> str:
        reach = await self._reach(path)
        count = min(limit, MAX_LINES) if limit > 0 else MAX_LINES
        return await asyncio.to_thread(
            lambda: _page(reach.text(reach.locate(path)), max(offset, 1), count)
        )

    async def grep(
        self, pattern: str, path: str = "", glob: str = "", ignore_case: bool = False
    ) -> str:
        reach = await self._reach(pattern, path, glob)
        query = ["--engine=auto", f"--max-count={MAX_HITS + 1}", "--regexp", pattern]
        query += ["--ignore-case"] * ignore_case
        hits, late = await _collect(_hits(reach, path, glob, query), MAX_HITS)
        rows = [f"{label}:{number}:{text}" for label, number, text in sorted(hits)]
        report = _report(rows[:MAX_HITS], len(rows) > MAX_HITS, late)
        return report or f"No matches. {_scope(reach)}"

    async def glob(self, pattern: str) -> str:
        reach = await self._reach(pattern)
        selection = search.select(pattern, reach.root)
        labels, late = await _collect(search.files(reach, selection), _SORTED_FILES)

        def shown() -> list[str]:
            ordered = sorted(sorted(set(labels)), key=lambda label: label.count("/"))
            return list(islice(filter(reach.lists, ordered), MAX_FILES + 1))

        rows = await asyncio.to_thread(shown)
        more = len(rows) > MAX_FILES or len(labels) > _SORTED_FILES
        return _report(rows[:MAX_FILES], more, late) or f"No files. {_scope(reach)}"

    async def _reach(self, *arguments: str) -> Reach:
        for argument in arguments:
            if len(argument) > MAX_ARGUMENT:
                raise ToolError(f"an argument is longer than {MAX_ARGUMENT} characters")
            if any(each in "\0\n" or "\ud800" <= each <= "\udfff" for each in argument):
                raise ToolError("an argument must be one line of text")
        root = real(self._project.root)
        if not self._user_rules:
            try:
                async with asyncio.timeout(SECONDS):
                    self._user_rules = await ignore.user_file(root)
            except TimeoutError:
                raise ToolError("git does not say what it ignores") from None
        opened = await self._project.buffers()

        def resolved() -> dict[Path, str | None]:
            # One file may be open under two names. The changed one goes last, and so wins.
            ordered = sorted(opened.items(), key=lambda each: each[1] is not None)
            return {real(path): text for path, text in ordered if not is_secret(path)}

        buffers = await asyncio.to_thread(resolved) if opened else {}
        return Reach(root, buffers, ignore.Ignores(root, self._user_rules))


async def _hits(
    reach: Reach, name: str, glob: str, query: list[str]
) -> AsyncGenerator[list[search.Hit], None]:
    path = await asyncio.to_thread(reach.locate, name) if name else reach.root
    if os.path.isdir(path) or any(path in each.parents for each in reach.buffers):
        folder = "" if path == reach.root else reach.label(path)
        selection = search.select(glob, reach.root, folder)
        async with aclosing(search.lines(reach, selection, query)) as batches:
            async for batch in batches:
                yield batch
    else:
        text = await asyncio.to_thread(reach.text, path)
        yield await search.lines_of(reach.label(path), text, query)


async def _collect(batches: AsyncGenerator[list[T], None], limit: int) -> tuple[list[T], bool]:
    """Gather until there is more than `limit`. Also say whether time ran out first."""
    found: list[T] = []
    try:
        async with aclosing(batches), asyncio.timeout(SECONDS):
            async for batch in batches:
                found += batch
                if len(found) > limit:
                    break
    except TimeoutError:
        return found, True
    return found, False


def _scope(reach: Reach) -> str:
    if is_too_wide(reach.root):
        return "There is no project here, so only open files are searched."
    return f"Ignored and secret files are skipped; grep skips those binary or {disk.TOO_LARGE}."


def _report(rows: list[str], more: bool, late: bool) -> str:
    shown = _fitting(rows)
    if late:
        shown.append(f"[Stopped after {SECONDS} seconds, unfinished. Narrow the search.]")
    elif more or len(shown) < len(rows):
        shown.append(f"[Cut at {len(shown)} results; there are more. Narrow the search.]")
    # A file's name need not be UTF-8.
    return "\n".join(shown).encode(errors="replace").decode()


def _page(text: str, first: int, count: int) -> str:
    if not text:
        return "[The file is empty.]"
    total = text.count("\n") + (not text.endswith("\n"))
    if first > total:
        raise ToolError(f"the file ends at line {total}")
    lines = islice(re.finditer("^.*", text, re.MULTILINE), first - 1, min(first - 1 + count, total))
    rows = _fitting(_row(number, line[0]) for number, line in enumerate(lines, first))
    if (last := first + len(rows) - 1) < total:
        rows.append(f"[Lines {first}-{last} of {total}. Go on with offset={last + 1}.]")
    return "\n".join(rows)


def _row(number: int, line: str) -> str:
    line = line.removesuffix("\r")
    if len(line) > MAX_LINE_LENGTH:
        line = f"{line[:MAX_LINE_LENGTH]} [cut: {len(line)} characters in this line]"
    return f"{number}\t{line}"


def _fitting(rows: Iterable[str]) -> list[str]:
    kept, room = [], MAX_OUTPUT
    for row in rows:
        if (room := room - len(row) - 1) < 0:
            break
        kept.append(row)
    return kept
