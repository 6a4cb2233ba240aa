import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vimai.chat import edit
from vimai.code.fence import fence


@pytest.mark.parametrize(
    ("code", "original", "expected"),
    [
        (["if a:", "    b"], ["    if x:", "        y"], ["    if a:", "        b"]),
        (["    a"], ["x"], ["a"]),
        (["f() {", "    a", "}"], ["\tg() {", "\t\tx", "\t}"], ["\tf() {", "\t\ta", "\t}"]),
        (["f() {", "\ta", "}"], ["g() {", "  x", "}"], ["f() {", "  a", "}"]),
        (["  s = '''", "text'''"], ["  s = '''", "old'''"], ["  s = '''", "text'''"]),
        (["", "a", ""], ["x", "", ""], ["a", "", ""]),
        (["a", "b"], ["x\r", "y\r"], ["a\r", "b\r"]),
        ([], ["x"], []),
    ],
    ids=["margin", "no margin", "tabs", "spaces", "string", "blank lines", "CRLF", "deletion"],
)
def test_a_rewrite_takes_the_indentation_and_line_ends_of_what_it_replaces(
    code, original, expected
):
    assert edit.replacement(code, original) == expected


@given(st.lists(st.text("`~ \tab#->\r", max_size=8).map(lambda line: f"{line}."), min_size=1))
def test_any_code_comes_back_whole_from_its_fence(lines):
    assert edit.only_code("Here:\n\n" + fence("\n".join(lines), "py") + "\nDone.") == lines


@given(st.lists(st.sampled_from(["keep", "drop", "add", "swap"]), max_size=12), st.randoms())
def test_taking_any_hunks_is_no_change_to_the_target_but_a_line_of_ones_own_is(steps, rng):
    original = [f"old {n}" for n, step in enumerate(steps) if step != "add"]
    proposed = [
        f"{'old' if step == 'keep' else 'new'} {n}"
        for n, step in enumerate(steps)
        if step != "drop"
    ]
    current = []
    for _, a, b, c, d in difflib.SequenceMatcher(None, original, proposed).get_opcodes():
        current += rng.choice([original[a:b], proposed[c:d]])
    assert edit.is_between(original, current, proposed)
    current.insert(rng.randint(0, len(current)), "mine")
    assert not edit.is_between(original, current, proposed)
