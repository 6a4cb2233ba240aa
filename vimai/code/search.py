"""Finding files and lines. Ripgrep walks and matches; `Reach` decides what is shown."""

import asyncio
import os
import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path

from vimai.code import disk, globs, ripgrep
from vimai.code.reach import Reach, is_too_wide, real
from vimai.code.root import REPOSITORIES
from vimai.errors import ToolError

Hit = tuple[str, int, str]

_WALK = (
    "--hidden",
    # A `.ignore` file could bring back what git ignores.
    "--no-ignore-dot",
    "--no-ignore-global",
    # Only globs that exclude are safe: one that includes overrides every ignore rule.
    *(f"--glob=!{name}" for name in REPOSITORIES),
)


@dataclass(frozen=True)
class Selection:
    """The files that a model's glob picks."""

    pattern: re.Pattern[str]
    """Finds them in a listing that has a line `./path` for each file."""
    folder: str = ""
    """They all lie under this."""
    names: tuple[str, ...] = ()
    """If any are given, each file's name matches one of these globs."""

    def has(self, label: str) -> bool:
        return bool(self.pattern.match(f"./{label}"))


def select(glob: str, root: Path, folder: str = "") -> Selection:
    """Read a model's glob. With `folder`, it may start from there or from the root."""
    glob = re.sub(r"/$", "/**", glob or "*")
    glob = re.sub(rf"^(?:\.|{re.escape(root.as_posix())})/", "/", glob)
    if glob.startswith("~/") or ".." in glob.split("/"):
        raise ToolError("outside the project")
    choices = globs.expand(glob.removeprefix("!"))
    regex = "|".join(map(globs.translate, choices))
    under = re.escape(f"{folder}/") if folder else ""
    regex = f"{under and f'(?:{under})?'}(?:{regex})$"
    regex = f"(?!{regex})" if glob.startswith("!") else f"(?={regex})"
    pattern = re.compile(rf"^\./{regex}({under}.+)", re.MULTILINE)
    if glob.startswith("!"):
        return Selection(pattern, folder)
    start = re.match(r"(?:[^*?[{\\]*/)?", glob)
    names = tuple(globs.loosen(each.rpartition("/")[2]) for each in choices)
    folder = folder or (start[0].strip("/") if start else "")
    return Selection(pattern, folder, () if "*" in names else names)


async def files(reach: Reach, selection: Selection) -> AsyncGenerator[list[str], None]:
    """The labels of the selected files, in batches. `Reach.lists` has yet to allow them."""
    unwalked, walk = await asyncio.to_thread(_plan, reach, selection)
    yield [reach.label(path) for path in unwalked]
    if walk:
        async with aclosing(ripgrep.run(["--files", *walk], reach.root)) as pieces:
            async for piece in pieces:
                yield selection.pattern.findall(os.fsdecode(piece))


async def lines(
    reach: Reach, selection: Selection, query: list[str]
) -> AsyncGenerator[list[Hit], None]:
    """The lines that ripgrep's arguments `query` find in the selected files, in batches."""
    unwalked, walk = await asyncio.to_thread(_plan, reach, selection)
    for path in unwalked:
        if (text := await asyncio.to_thread(_readable, reach, path)) is not None:
            yield await lines_of(reach.label(path), text, query)
    if not walk:
        return
    # With a line break in its name, a file could pass its lines off as another's.
    skipped = ["--glob=!*\n*", f"--max-filesize={disk.MAX_FILE_BYTES}"]
    arguments = [*ripgrep.HITS, *skipped, *query, *walk]
    allowed: dict[str, bool] = {}

    def is_allowed(label: str) -> bool:
        if label not in allowed:
            allowed[label] = (
                selection.has(label)
                and reach.lists(label)
                and reach.buffers.get(path := reach.root / label) is None
                and _readable(reach, path) is not None
            )
        return allowed[label]

    async with aclosing(ripgrep.run(arguments, reach.root)) as pieces:
        async for piece in pieces:
            hits = [(name[2:], number, text) for name, number, text in ripgrep.hits(piece)]
            # In small batches, so that few files are checked past the caller's limit.
            for start in range(0, len(hits), 32):
                batch: Iterable[Hit] = (h for h in hits[start : start + 32] if is_allowed(h[0]))
                yield await asyncio.to_thread(list, batch)


async def lines_of(label: str, text: str, query: list[str]) -> list[Hit]:
    async with aclosing(ripgrep.run([*ripgrep.HITS, *query, "-"], text=text)) as pieces:
        return [(label, *hit[1:]) async for piece in pieces for hit in ripgrep.hits(piece)]


def _readable(reach: Reach, path: Path) -> str | None:
    with suppress(ToolError):
        return reach.text(path)
    return None


def _plan(reach: Reach, selection: Selection) -> tuple[list[Path], list[str]]:
    """The selected files that a walk would get wrong, and ripgrep's arguments for the rest."""
    unwalked = [path for path in reach.unwalked() if selection.has(reach.label(path))]
    if is_too_wide(reach.root):
        return unwalked, []
    # Ripgrep checks no rule against the folder that it starts in, and follows links to it.
    start = reach.root / selection.folder
    if real(start) != start:
        raise ToolError(f"{selection.folder} is a link, and searches do not follow links")
    if selection.folder and not os.path.isdir(reach.locate(str(start))):
        return unwalked, []
    walk = [*_WALK, *(f"--type-add=picked:{name}" for name in selection.names)]
    if selection.names:
        # Unlike a glob, a file type only narrows what the ignore rules leave.
        walk.append("--type=picked")
    if os.path.isfile(reach.ignores.user_rules):
        walk.append(f"--ignore-file={reach.ignores.user_rules}")
    if os.path.exists(reach.root / ".git"):
        return unwalked, [*walk, f"./{reach.label(start)}".removesuffix("/.")]
    # With no repository to stop at, ripgrep would read ignore files from above the project.
    return unwalked, [*walk, "--no-require-git", "--no-ignore-parent", "."]
