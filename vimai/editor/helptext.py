"""Looking things up in an editor's help files."""

import asyncio
import difflib
import re
from collections import Counter
from contextlib import aclosing
from pathlib import Path
from typing import NamedTuple

from vimai.code import disk, ripgrep
from vimai.code.secrets import is_secret

MAX_LINES = 120
MAX_NEAR_TAGS = 30
MAX_HITS = 20

# Tags are read from the text itself, since a plugin's `tags` file may be missing or stale.
_TAG = r"(?<!\S)\*([^\s*|]+)\*(?!\S)"
_TAG_LINE = r"(^|\s)\*[^\s*|]+\*(\s|$)"
_MAX_FOUND = 50_000
# An entry shorter than this is usually a heading, or one of a group that shares a description.
_MIN_LINES = 12
# The characters that a tag cannot hold, as the help spells them.
_SPELLED = {"*": "star", "|": "bar", '"': "quote"}


class Place(NamedTuple):
    file: str
    line: int
    text: str


async def look_up(query: str, folders: list[Path]) -> str:
    """The entry for a tag; else the tags that are near, and the lines that hold the words."""
    tagged = await _find(folders, "--regexp", _TAG_LINE)
    tags = await asyncio.to_thread(_index, tagged)
    exact, near = await asyncio.to_thread(_match, query, tags)
    sections = []
    if exact:
        sections.append(await asyncio.to_thread(_entry, exact, tags[exact]))
    else:
        sections.append(f"There is no help tag {query}.")
    if near:
        sections.append(f"Similar tags: {' '.join(near)}")
    if not exact:
        words = sorted(query.lower().split(), key=len)
        found = await _find(folders, "--fixed-strings", "--ignore-case", "--regexp", words[-1])
        sections.append(await asyncio.to_thread(_mentions, query, found, tagged))
    return "\n\n".join(sections)


async def _find(folders: list[Path], *query: str) -> list[Place]:
    """Lines of help, in the order of 'runtimepath'."""
    arguments = [*ripgrep.HITS, "--no-ignore", "--max-depth=1", "--glob=*.txt", *query, "--"]
    found: list[Place] = []
    async with aclosing(ripgrep.run([*arguments, *folders])) as pieces:
        async for piece in pieces:
            found += map(Place._make, ripgrep.hits(piece))
            if len(found) > _MAX_FOUND:
                break
    order = {
        file: (folders.index(Path(file).parent), file)
        for file in {place.file for place in found}
        if Path(file).parent in folders and not is_secret(Path(file))
    }
    return sorted((each for each in found if each.file in order), key=lambda p: order[p.file])


def _index(tagged: list[Place]) -> dict[str, Place]:
    return {tag: place for place in reversed(tagged) for tag in re.findall(_TAG, place.text)}


def _match(query: str, tags: dict[str, Place]) -> tuple[str, list[str]]:
    """The tag that `query` means, if any, and others like it."""
    bare = re.sub(r"^([|*`])(.+)\1$", r"\2", re.sub(r"^:?h(?:elp)? +", "", query))
    word = re.sub(r"(?i)_?(?:<c-(.)>|ctrl[-+](.))[ _]?", _control, bare)
    word = word.replace("__CTRL", "_CTRL").strip("_") if word != bare else bare
    word = re.sub(r"\(.+\)$", "()", word).translate(str.maketrans(_SPELLED))
    spellings = [query, bare, word, f"'{word}'", f":{word}", f"{word}()", word.replace(" ", "-")]
    spellings += [word.rstrip("!"), re.sub(r"^(?:&(?:[lg]:)?|'?no)(\w+)'?$", r"'\1'", word)]
    folded = {tag.lower(): tag for tag in tags}
    known = [each for each in spellings if each in tags]
    known += [folded[each.lower()] for each in spellings if each.lower() in folded]
    words = word.lower().strip("'").split()
    near = sorted((tag for tag in tags if all(w in tag.lower() for w in words)), key=len)
    if not known and not near:
        near = [folded[each] for each in difflib.get_close_matches(word.lower(), folded, 5, 0.75)]
    exact = known[0] if known else ""
    return exact, [tag for tag in dict.fromkeys(known + near) if tag != exact][:MAX_NEAR_TAGS]


def _control(key: re.Match[str]) -> str:
    return f"_CTRL-{(key[1] or key[2]).upper()}_"


def _entry(tag: str, place: Place) -> str:
    """The text from a tag to the next entry's."""
    lines = disk.read_text(Path(place.file)).replace("\r\n", "\n").split("\n")[place.line - 1 :]
    shown: list[str] = []
    for line in lines[:MAX_LINES]:
        # The tag of an error, such as E939, sits in the middle of an entry.
        opens = any(not re.fullmatch(r"E\d+", each) for each in re.findall(_TAG, line))
        if opens and len(shown) >= _MIN_LINES and not re.search(_TAG, shown[-1]):
            break
        shown.append(line[: ripgrep.MAX_COLUMNS])
    text = "\n".join(shown).rstrip()
    cut = f"\n[Cut at {MAX_LINES} lines.]" if len(shown) == MAX_LINES < len(lines) else ""
    return f"|{tag}| in {Path(place.file).name}:\n{text}{cut}"


def _mentions(query: str, found: list[Place], tagged: list[Place]) -> str:
    """The lines with most of the words, each under the tag that opens its entry."""
    words = query.lower().split()
    scores = Counter[Place]()
    for place in found:
        text = place.text.lower()
        score = sum(word in text for word in words) + (query.lower() in text)
        # The notes of old releases mention everything, and explain little.
        if 2 * score > len(words):
            scores[place] = score - len(words) * bool(
                re.search(r"(version|todo)\d*\.txt$", place.file)
            )
    rows = []
    for place, _ in scores.most_common(MAX_HITS):
        above = [
            each.text for each in tagged if each.file == place.file and each.line <= place.line
        ]
        tag = next(iter(re.findall(_TAG, above[-1]) if above else ()), Path(place.file).name)
        rows.append(f"|{tag}| {' '.join(place.text.split())}")
    if len(scores) > MAX_HITS:
        rows.append(f"[Cut at {MAX_HITS} of {len(scores)} lines. Look up a tag, or add a word.]")
    return "\n".join(["In the text:", *rows]) if rows else "The help's text does not mention it."
