"""Markdown fences that the text inside cannot close."""

import re


def fence(text: str, language: str = "") -> str:
    """`text` as a code block. One final line break is the block's own; none follows the block."""
    longest = max(map(len, re.findall("```+", text)), default=2)
    marks = "`" * (longest + 1)
    name = language if re.fullmatch(r"[\w.+#-]+", language) else ""
    body = text.removesuffix("\n")
    return f"{marks}{name}\n{body}\n{marks}"
