"""Asking for code, and taking it out of an answer."""

from dataclasses import dataclass, replace
from pathlib import Path

from vimai.chat.attachments import Code
from vimai.chat.turn import Block
from vimai.errors import VimaiError

CURSOR = "<<<NEW CODE GOES HERE>>>"

_FORMAT = (
    "Reply with exactly one fenced code block, fenced with more backticks than any inside it. "
    "Keep the file's indentation, and leave nothing out."
)


@dataclass(frozen=True)
class Fenced:
    lines: list[str]
    span: range
    """The lines of the Markdown that it takes, counted from 0, with its fences."""
    closed: bool
    language: str


def rewrite(subject: Code, root: Path) -> Block:
    label = subject.label(root)
    return Block("", f"Rewrite {label} as told below. {_FORMAT} It replaces exactly those lines.")


def insertion(around: Code, line: int) -> tuple[Code, Block]:
    """The lines around the cursor with a mark after its own, and the request for new code."""
    lines = around.text.split("\n")
    lines.insert(line - around.first + 1, CURSOR)
    marked = replace(around, text="\n".join(lines), partial=True)
    text = f"Write new code for the line {CURSOR}, as told below. {_FORMAT} Give only the new code."
    return marked, Block("", text)


def fenced(markdown: str) -> list[Fenced]:
    # Models indent fences freely, which Markdown reads as an indented code block. Its own rules go
    # first all the same: by them, a fence in a docstring does not close the block around it.
    strict = _parse(markdown, [])
    taken = {line for block in strict for line in block.span}
    indented = [block for block in _parse(markdown, ["code"]) if taken.isdisjoint(block.span)]
    return sorted([*strict, *indented], key=lambda block: block.span.start)


def only_code(answer: str, language: str) -> list[str]:
    """The answer's one block, for a buffer in `language`."""
    blocks = fenced(answer)
    if not blocks:
        raise VimaiError("the answer holds no code block, so nothing is proposed")
    if not all(block.closed for block in blocks):
        raise VimaiError("the answer's code block is not closed, so nothing is proposed")
    if len(blocks) > 1:
        raise VimaiError(
            f"the answer holds {len(blocks)} code blocks: press ga on the one you want"
        )
    if blocks[0].language in ("diff", "patch") and language != "diff":
        raise VimaiError("the answer is a diff, not code, so nothing is proposed: /retry")
    return blocks[0].lines


def code_at(markdown: str, line: int) -> Fenced:
    block = next((each for each in fenced(markdown) if line in each.span), None)
    if block is None:
        raise VimaiError("the cursor is not on a code block")
    return block


def _parse(markdown: str, disabled: list[str]) -> list[Fenced]:
    from markdown_it import MarkdownIt

    blocks = []
    parser = MarkdownIt("commonmark", {"html": False}).disable([*disabled, "inline"])
    for token in parser.parse(markdown.replace("\r\n", "\n").replace("\r", "\ue000")):
        if token.type == "fence" and token.map:
            lines = token.content.replace("\ue000", "\r").removesuffix("\n").split("\n")
            lines, span = lines if token.content else [], range(*token.map)
            blocks.append(Fenced(lines, span, len(span) == len(lines) + 2, token.info.strip()))
    return blocks
