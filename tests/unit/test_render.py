"""The bounds of a rendered snapshot, and its fences."""

import asyncio
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from vimai.code.fence import fence
from vimai.editor.snapshot import render
from vimai.editor.tool import tool


def facts(text, count):
    """Facts with `text` in every place that holds text, and `count` items in every list."""
    entry = {"path": text, "line": 10**6, "column": 10**6, "type": "W", "text": text}
    window = {"path": text, "first": 1, "last": 10**6}
    return {
        "name": "Neovim",
        "cwd": f"/{text}",
        "search": text,
        "search_is_foreign": False,
        "note": text,
        "file": {"path": text, "type": text, "modified": 1, "length": 10**7, "key": ""},
        "cursor": {"line": 1, "column": 1, "word": text, "first": 1, "lines": [text] * count},
        "selection": {
            "first": 1,
            "last": 10**6,
            "kind": "line",
            "live": 0,
            "lines": [text] * count,
        },
        "diagnostics": {"total": 10**6, "items": [entry] * count},
        "quickfix": {
            "title": text,
            "total": 999,
            "first": 1,
            "current": 1,
            "items": [entry] * count,
        },
        "windows": {"total": 999, "items": [window] * count},
        "buffers": {"total": 999, "items": [{"path": text, "modified": 1}] * count},
    }


@given(st.text("a`😀\x1b\n\t語", max_size=3), st.integers(1, 3000), st.integers(1, 120))
@example("a", 9000, 1)
@example("`", 9000, 1)
@example("😀", 9000, 120)
@example("a", 40, 120)
def test_the_compact_form_fits_a_hook_and_holds_no_control_character(piece, times, count):
    text = render(facts(piece * times, count), full=False)
    assert len(text.encode("utf-16-le")) // 2 < 10_000
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text)
    assert "more lines cut]" in text


def test_the_tool_gives_the_full_form_on_request():
    async def take(full):
        return facts("a" * 60, 500 if full else 1)

    compact, full = (asyncio.run(tool(take).run(**given)) for given in ({}, {"full": True}))
    assert len(compact) < 10_000 < len(full) < 50_000


@pytest.mark.parametrize("line", [".env:TOKEN=hunter2", "app/.env-3-TOKEN=hunter2"])
def test_an_unparsed_quickfix_line_from_a_secret_file_is_withheld(line):
    given = facts("a", 1)
    given["quickfix"]["items"] = [{"path": "", "line": 0, "column": 0, "type": "", "text": line}]
    assert "1. (current) (withheld: secret file)" in render(given, full=False)


@given(st.text("`~a \n"), st.sampled_from(["", "c++", "a`b", "x\ny"]))
def test_fenced_text_is_one_code_block(text, language):
    [block] = MarkdownIt().parse(fence(f"{text}\n", language))
    assert (block.type, block.content) == ("fence", f"{text}\n")
    assert block.info == ("c++" if language == "c++" else "")
