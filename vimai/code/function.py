"""The function around the cursor."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

from vimai.code import vimscript
from vimai.code.grammars import GRAMMARS, Grammar

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHARACTERS = 5_000_000
PARSE_SECONDS = 3

Span = tuple[int, int]
_Finder = Callable[[int, int, bool], Span | None]

_HEADER = re.compile(rb"\s*(?:[\w()]+ +){0,4}(?:def|fn|func|function)\b")
# In C and shell there is no keyword, and a macro or an odd test is enough to lose the grammar.
_BRACED_HEADER = re.compile(rb"(?!(?:if|for|while|switch)\b)\w[^(=\n]*\([^;\n]*\)\s*{")
_CLOSER = re.compile(rb"\s*(?:}|end\b)")
_CONTINUATION = re.compile(rb"\s*(?:$|[){]|#|where\b)")
_DECORATOR = re.compile(rb"\s*(?:@|#\[)")

# A question that comes while its text is being prepared waits for that parse.
_parsing = threading.Lock()


def supports(filetype: str) -> bool:
    return bool(_language(filetype))


def prepare(text: str, filetype: str) -> None:
    """Parse `text` now, so that `enclosing` need not."""
    _finder(text, filetype)


def enclosing(
    text: str, filetype: str, line: int, column: int, or_class: bool = True
) -> Span | None:
    """The first and last line of the innermost function at the cursor, or else of the class.

    Lines and columns count from 1, and columns are in bytes.
    """
    find = _finder(text, filetype)
    return find(line, column, or_class) if find else None


def _language(filetype: str) -> str:
    """A filetype may be several, joined by dots."""
    known = (name for name in filetype.split(".") if name in GRAMMARS or name == "vim")
    return "typescriptreact" if filetype == "typescript.tsx" else next(known, "")


def _finder(text: str, filetype: str) -> _Finder | None:
    if not (language := _language(filetype)) or len(text) > MAX_CHARACTERS:
        return None
    with _parsing:
        return _parse(text, language)


@lru_cache(maxsize=2)
def _parse(text: str, language: str) -> _Finder | None:
    if language == "vim":
        found = vimscript.definitions(text)
        return lambda line, *_: next(((a, b) for _, a, b in found if a <= line <= b), None)

    from tree_sitter import Language, Parser

    grammar = GRAMMARS[language]
    parser = Parser(Language(getattr(import_module(grammar.module), grammar.entry)()))
    source = text.encode(errors="replace") + b"\n"
    deadline = time.monotonic() + PARSE_SECONDS

    # Feeding the parser in pieces lets other threads run, and lets it be cut short.
    def read(offset: int, _: object) -> bytes:
        return source[offset : offset + 4096] if time.monotonic() < deadline else b""

    tree = parser.parse(read)
    if time.monotonic() >= deadline:
        return None
    return partial(_find, tree.root_node, source.split(b"\n"), grammar)


def _find(
    root: "Node", lines: list[bytes], grammar: Grammar, line: int, column: int, or_class: bool
) -> Span | None:
    if not 1 <= line <= len(lines):
        return None
    row = line - 1
    end = max(len(lines[row].rstrip()) - 1, 0)
    start = min(_indent(lines[row]), end)
    # The ends of the line stand in for a cursor that is beside a function, as in `it("x", () => {`.
    for byte in (max(start, min(column - 1, end)), end, start):
        nodes = _around(root, (row, byte))
        if "comment" in nodes[0].type:
            nodes = _around(root, (row, start))
        found = (each for each in _candidates(nodes, grammar) if or_class or each[0] == 0)
        rank, span = min(found, key=lambda each: each[0], default=(3, None))
        # An error can hide a function from the grammar, or make it swallow those that follow.
        if any(n.is_error or (n.has_error and n.type in grammar.functions) for n in nodes):
            guess = _by_indentation(lines, row, _HEADER)
            if guess and (rank > 0 or not span or guess[0] >= span[0]):
                return guess
        if span:
            return span
    return _by_indentation(lines, row, _BRACED_HEADER) if root.has_error else None


def _around(root: "Node", point: tuple[int, int]) -> list["Node"]:
    """The nodes at `point`, innermost first. Asking each for its parent would be quadratic."""
    leaf = root.descendant_for_point_range(point, (point[0], point[1] + 1)) or root
    nodes = [root]
    while nodes[-1] != leaf and (child := nodes[-1].child_with_descendant(leaf)):
        nodes.append(child)
    return nodes[::-1]


def _candidates(nodes: list["Node"], grammar: Grammar) -> Iterator[tuple[int, Span]]:
    """The definitions that `nodes` are in, ranked: 0 a function, 1 a class, 2 a last resort."""
    for node in nodes:
        if not node.is_named:
            continue
        node = _unwrap(node, grammar)
        if node.type in grammar.functions:
            yield 0, _span(_wrap(node, grammar), grammar)
            return
        if node.type in grammar.lambdas:
            first, last = span = _span(whole := _wrap(node, grammar), grammar)
            yield (0 if first < last or whole != node else 2), span
        elif node.type in grammar.blocks:
            yield 2, _span(node, grammar)
        # In C, a mere mention of `struct point` is the same kind of node as its definition.
        elif node.type in grammar.classes and (
            not node.type.endswith("_specifier") or node.child_by_field_name("body")
        ):
            yield 1, _span(_wrap(node, grammar), grammar)


def _unwrap(node: "Node", grammar: Grammar) -> "Node":
    """From a decorator or an `export`, to the definition that it belongs to."""
    if node.type in grammar.attributes:
        while (node.type in grammar.attributes or node.is_extra) and node.next_named_sibling:
            node = node.next_named_sibling
    while node.type in grammar.wrappers and (last := _last_child(node)):
        node = last
    return node


def _wrap(node: "Node", grammar: Grammar) -> "Node":
    """From a definition, to the outermost node that belongs to it."""
    while (parent := node.parent) and parent.type in grammar.wrappers:
        if _last_child(parent) != node:
            break
        node = parent
    return node


def _last_child(node: "Node") -> "Node | None":
    return next((child for child in reversed(node.named_children) if not child.is_extra), None)


def _span(node: "Node", grammar: Grammar) -> Span:
    first, before = node, node.prev_named_sibling if grammar.attributes else None
    while before and (before.is_extra or before.type in grammar.attributes):
        first = first if before.is_extra else before
        before = before.prev_named_sibling
    # A node that takes its line break along ends in column 0 of the next line.
    row, column = node.end_point
    return first.start_point[0] + 1, row + 1 if column else row


def _by_indentation(lines: list[bytes], row: int, header: re.Pattern[bytes]) -> Span | None:
    """Find a function that is half written, by its header and the lines indented under it."""
    depth = None
    for first in range(row, -1, -1):
        line = lines[first]
        if _CONTINUATION.match(line) or (depth is not None and _indent(line) >= depth):
            continue
        if header.match(b"\n".join(lines[first : first + 2])):
            break
        depth = _indent(line) + bool(_CLOSER.match(line) and first == row)
    else:
        return None
    last = first
    for below in range(first + 1, len(lines)):
        if lines[below].strip() and _indent(lines[below]) > _indent(line):
            last = below
        elif not _CONTINUATION.match(lines[below]):
            closes = _CLOSER.match(lines[below]) and _indent(lines[below]) == _indent(line)
            last = below if closes else last
            break
    while first and _DECORATOR.match(lines[first - 1]):
        first -= 1
    return (first + 1, last + 1) if row <= last else None


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
