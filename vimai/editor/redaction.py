"""Keeps the text of secret files out of a snapshot."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from vimai.code.secrets import holds_private_key, is_secret

# What `vimai#snapshot#take()` returns. With no code window, it says nothing about a file.
Facts = dict[str, Any]

WITHHELD = "(withheld: secret file)"
_KEY_SEARCH_BYTES = 2**16


def redact(facts: Facts) -> Facts:
    """The same facts with no text of a secret file. Names and line numbers stay."""
    file, selection = facts.get("file"), facts.get("selection")
    secret = cache(lambda name: bool(name) and _is_secret_file(Path(facts["cwd"], name)))
    facts, hidden = dict(facts), False
    if file:
        shown = [file["key"], *facts["cursor"]["lines"], *(selection["lines"] if selection else ())]
        hidden = secret(file["path"]) or holds_private_key("\n".join(shown))
        facts["file"] = {**file, "key": "", "secret": hidden}
    if hidden:
        facts["cursor"] = {**facts["cursor"], "lines": [], "word": ""}
        facts["selection"] = selection and {**selection, "lines": []}

    def cleared(entry: Facts) -> Facts:
        # An entry that 'errorformat' did not understand still starts with its file's name.
        path = entry["path"] or re.split(r"[:\n\0]|-\d+-", entry["text"], maxsplit=1)[0]
        current = hidden and file and entry["path"] == file["path"]
        unsafe = current or secret(path) or holds_private_key(entry["text"])
        return {**entry, "text": WITHHELD} if unsafe else entry

    for name in facts.keys() & {"quickfix", "diagnostics"}:
        facts[name] = {**facts[name], "items": [cleared(each) for each in facts[name]["items"]]}
    # `*` copies a word of the buffer into the pattern, where it outlasts a change of file.
    copied = facts["search"].startswith((r"\<", r"\V"))
    if hidden or (copied and any(secret(each["path"]) for each in facts["buffers"]["items"])):
        facts["search"] = ""
    return facts


def _is_secret_file(path: Path) -> bool:
    if is_secret(path):
        return True
    try:
        if not path.is_file():
            return False
        with path.open(encoding="latin-1") as file:
            return holds_private_key(file.read(_KEY_SEARCH_BYTES))
    except OSError:
        return False
