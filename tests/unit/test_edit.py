import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vimai.chat import edit, hunks
from vimai.chat.fitting import Place, fit
from vimai.code.fence import fence
from vimai.errors import VimaiError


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
    assert fit(code, Place(original), is_new=False) == expected


def fitted(code, buffer, is_new=False):
    """The buffer afterwards. Its target is the lines that start with `>`."""
    lines = buffer.split("\n")
    rows = [n for n, line in enumerate(lines) if line.startswith(">")]
    place = Place([lines[n][1:] for n in rows], lines[: rows[0]], lines[rows[-1] + 1 :])
    return "\n".join([*place.above, *fit(code.split("\n"), place, is_new=is_new), *place.below])


@pytest.mark.parametrize(
    ("code", "buffer", "expected"),
    [
        (
            "f() {\n    if x {\n        g(a,\n          b)\n    }\n}",
            ">f() {\n>\tg()\n>}",
            "f() {\n\tif x {\n\t\tg(a,\n\t\t  b)\n\t}\n}",
        ),
        (
            "def f():\n    t = '''\ntext\ntext\n'''",
            ">  def f():\n>      s = '''\n>text\n>text\n>'''",
            "  def f():\n      t = '''\ntext\ntext\n'''",
        ),
        (
            "def f():\n    return '''\nall:\n\techo hi'''",
            ">def f():\n>    pass",
            "def f():\n    return '''\nall:\n\techo hi'''",
        ),
        ("import a\n\n  def f():\n    b", ">  def f():\n>    x", "  import a\n\n  def f():\n    b"),
        ("def g():\n    b", ">  def f():\n>    x", "  def g():\n    b"),
        ("if x:\n  a\n  b", ">  a\n>  b", "  if x:\n    a\n    b"),
        ("def f():\n  try:\n    a", ">  def f():\n>    a", "  def f():\n    try:\n      a"),
        ("z()\ny()", "  if a:\n>    x()\n>  y()", "  if a:\n    z()\n  y()"),
        ("  y()", "  if a:\n    x()\n>    y()", "  if a:\n    x()\n  y()"),
    ],
    ids=[
        "continuation",
        "string left of the margin",
        "tab in a string",
        "preamble",
        "first line alone",
        "wrapped range",
        "wrapped body",
        "range that leaves a block",
        "only the indentation",
    ],
)
def test_indentation_that_was_meant_survives(code, buffer, expected):
    assert fitted(code, buffer) == expected


FILE = "import os\n\nclass A {\n  e() {}\n\n  @cached\n  f() {\n    %s\n  }\n}\nnew A()"


@pytest.mark.parametrize(
    "code",
    [
        FILE % "b",
        "class A {\n  @cached\n  f() {\n    b\n  }\n}",
        "  e() {}\n\n  @cached\n  f() {\n    b\n  }",
        "@cached\nf() {\n  b\n}",
    ],
    ids=["the file", "its class", "its neighbour", "nothing"],
)
def test_what_an_answer_repeats_from_around_its_target_is_left_out(code):
    lines = (FILE % "a").split("\n")
    marked = "\n".join(f">{line}" if 5 <= n <= 8 else line for n, line in enumerate(lines))
    assert fitted(code, marked) == FILE % "b"


@pytest.mark.parametrize(
    ("code", "buffer", "expected"),
    [
        ("g() {\n    b\n}", "f() {\n\ta\n}\n>", "f() {\n\ta\n}\ng() {\n\tb\n}"),
        ("def h():\n  b", "class A:\n>\n  x = 1", "class A:\n  def h():\n    b\n  x = 1"),
        ("import os\nimport re\n\nos.x", ">import os\n\nos.x", "import os\nimport re\n\nos.x"),
        ("b", ">a\r", "a\r\nb\r"),
        ("print(1)", ">print(1)", "print(1)\nprint(1)"),
    ],
    ids=["tabs", "margin", "echo", "CRLF", "a copy"],
)
def test_new_code_fits_too(code, buffer, expected):
    assert fitted(code, buffer, is_new=True) == expected


@pytest.mark.parametrize("language", ["", "python"])
def test_a_fence_in_a_docstring_does_not_end_the_block(language):
    lines = ["def f():", "    '''", f"    ```{language}", "    f()", "    ```", "    '''"]
    assert edit.only_code("\n".join(["```python", *lines, "```"]), "python") == lines


def test_a_fence_may_be_indented_freely():
    assert edit.only_code("Here:\n\n      ```\n      a\n      ```", "") == ["a"]


def test_a_diff_is_code_only_in_a_diff():
    assert edit.only_code("```diff\n-a\n+b\n```", "diff") == ["-a", "+b"]
    with pytest.raises(VimaiError, match="is a diff"):
        edit.only_code("```diff\n-a\n+b\n```", "python")


@given(st.lists(st.text("`~ \tab#->\r", max_size=8).map(lambda line: f"{line}."), min_size=1))
def test_any_code_comes_back_whole_from_its_fence(lines):
    assert edit.only_code("Here:\n\n" + fence("\n".join(lines), "py") + "\nDone.", "") == lines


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
    assert hunks.is_between(original, current, proposed)
    current.insert(rng.randint(0, len(current)), "mine")
    assert not hunks.is_between(original, current, proposed)
