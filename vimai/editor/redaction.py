"""Keeps the text of secret files out of a snapshot."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from vimai.code.secrets import holds_private_key, is_secret_file

# What `vimai#snapshot#take()` returns. With no code window, it says nothing about a file.
Facts = dict[str, Any]

WITHHELD = "(withheld: secret file)"


def redact(facts: Facts) -> Facts:
    """The same facts with no text of a secret file. Names and line numbers stay."""
    file, selection = facts.get("file"), facts.get("selection")
    secret = cache(lambda name: bool(name) and is_secret_file(Path(facts["cwd"], name)))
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
    if hidden or facts["search_is_foreign"]:
        facts["search"] = ""
    return facts
