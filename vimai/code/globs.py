"""Globs, as regular expressions that cannot backtrack for long.

`fnmatch` knows nothing of folders, and ripgrep's own `--glob` overrides the ignore rules.
"""

import re

from vimai.errors import ToolError

MAX_ALTERNATIVES = 64

_CHARACTER = "[^/\n]"
# Each wildcard, greedy and lazy.
_CHARACTERS = f"{_CHARACTER}*", f"{_CHARACTER}*?"
_FOLDERS = "(?:.*/)?", "(?:.*?/)??"
_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+[^\]]*\]|.", re.DOTALL)
_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")


def expand(glob: str) -> list[str]:
    """Spell out `{a,b}`."""
    globs = [glob]
    for index in range(MAX_ALTERNATIVES + 1):
        while index < len(globs) <= MAX_ALTERNATIVES and (found := _BRACES.search(globs[index])):
            before, after = found.string[: found.start()], found.string[found.end() :]
            globs[index : index + 1] = [before + each + after for each in found[1].split(",")]
    if len(globs) > MAX_ALTERNATIVES:
        raise ToolError(f"more than {MAX_ALTERNATIVES} alternatives in braces")
    return globs


def translate(glob: str) -> str:
    """Match a whole relative path. As in `.gitignore`, a glob with no `/` matches at any depth."""
    names = glob.removeprefix("/").split("/") if "/" in glob else ["**", glob]
    if names[-1] == "**":
        names.append("*")
    runs = [""]
    for name in names:
        if name == "**":
            runs.append("")
        else:
            runs[-1] += f"{_name(name)}/"
    return _join(runs, *_FOLDERS).removesuffix("/")


def loosen(name: str) -> str:
    """A glob that every dialect reads alike, and that matches at least what `name` does."""
    plain = (each if re.fullmatch(r"[\w.-]", each) else "*" for each in _TOKEN.findall(name))
    return re.sub(r"\*+", "*", "".join(plain)) or "*"


def _name(glob: str) -> str:
    runs = [""]
    for token in _TOKEN.findall(glob):
        if token == "*":
            runs.append("")
        elif token == "?":
            runs[-1] += _CHARACTER
        elif token.startswith("[") and len(token) > 1:
            runs[-1] += _character_class(token[1:-1])
        else:
            runs[-1] += re.escape(token[-1])
    # A name is never empty, or `a/*` would match the folder `a/`.
    return f"{_CHARACTER}++" if not any(runs) else _join(runs, *_CHARACTERS)


def _character_class(inside: str) -> str:
    negated = inside.startswith(("!", "^"))
    ranges = re.findall(r"\\?(.)(?:-\\?(.))?", inside[negated:], re.DOTALL)
    members = "".join(f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in ranges)
    return f"(?{'!' if negated else '='}[{members}]){_CHARACTER}"


def _join(runs: list[str], greedy: str, lazy: str) -> str:
    """Between two wildcards the earliest match is the best one, so it is never taken back."""
    if len(runs) == 1:
        return runs[0]
    first, *middle, last = runs
    return first + "".join(f"(?>{lazy}{run})" for run in middle) + greedy + last
