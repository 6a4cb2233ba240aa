"""In each sample, `‸` is a cursor, and the lines that start with `>` are the result for all."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vimai.code import function
from vimai.code.function import enclosing, prepare, supports
from vimai.code.grammars import GRAMMARS

SAMPLES = {
    "a decorated method": (
        "python",
        " class A:\n>‸    @ca‸che\n>  ‸  def f(a):  # why‸\n>‸\n>        return 1‸\n     x = 1",
    ),
    "a class": ("python", ">@da‸ta\n>class A:\n>    def f(): pass\n>‸\n>    x = g(lambda: ‸1)"),
    "a nested def": ("python", " def f():\n>    async def g():\n>        ‸pass\n     return g"),
    "past a short lambda": ("python", ">def f():\n>    s = 'é語'; sort(key=lambda x: ‸x)"),
    "between functions": ("python", " def f(): pass\n ‸\n ‸x = 1\n # no‸te\n def g(): pass"),
    "an open bracket": (
        "python",
        " x = 1\n>@a\n>def f():\n>    y = g(‸1,\n \n def h():\n     pass",
    ),
    "an unfinished if": ("python", " x = 1\n>def f():\n>    if ‸x\n>    y = 2\n \n def h(): pass"),
    "an exported arrow": ("javascript", " a()\n>‸export const ‸f = () => {\n>  ‸g();\n>};‸"),
    "a short bound arrow": ("javascript", " a()\n>‸const f = x => ‸x;\n b()"),
    "a short callback": ("javascript", ">function* f() {\n>  a.map(x => ‸x + 1);\n>}"),
    "a long callback": ("javascript", " x()\n>‸it('a', () => {\n>  ‸go();\n>}‸);"),
    "an object's function": ("javascript", " o = {\n>  ‸f: function () {\n>  },‸\n   g: 1 }"),
    "an unclosed brace": ("javascript", " a();\n>function f() {\n>  if (x) {\n>    ‸g(\n>}"),
    "a component": ("javascriptreact", ">const A = memo(() => {\n>  return <b>‸x</b>;\n>});"),
    "a method's decorators": (
        "typescript",
        " class A {\n   x = 1;\n>  ‸@Get()\n>  @Auth()\n>  f(): void {\n>    ‸g<T>();\n>  }\n }",
    ),
    "an exported class": ("typescript", ">@Compo‸nent({})\n>export class A {\n>  ‸x = 1;\n>}"),
    "a typed component": ("typescriptreact", ">const A: FC = () => (\n>  <b>‸x</b>\n>);\n a()"),
    "a method": ("go", " package a\n>‸func (s *S) F() {\n>\tdefer func() { ‸g() }()\n>}‸ // e‸nd"),
    "a struct": ("go", " package a\n>type S struct {\n>\t‸x int\n>}"),
    "attributes": (
        "rust",
        " impl A {\n>  ‸#[inline]\n>  /// Doc\n>  #[a]\n>  pub fn f() {\n>    g(|x| ‸x);\n>  }\n }",
    ),
    "an impl": ("rust", " use a;\n>impl ‸A {\n>  fn f() {}\n>}"),
    "a type on its own line": ("c", " int x;\n>‸static int\n>f(void) {\n>  struct ‸p q;\n>}"),
    "a mention of a struct": ("c", " struct ‸p q;"),
    "a macro": ("c", ">#define F(x) \\\n>  ‸g(x)\n int y;"),
    "a template": ("cpp", " int x;\n>‸template <class T>\n>T A::f() {\n>  ‸return 1;\n>}"),
    "a template class": ("cpp", ">template <class T>\n>class A {\n>  ‸int x;\n>};‸\n int y;"),
    "an annotation": ("java", " class A {\n>  ‸@Override\n>  void f() {\n>    ‸g();\n>  }\n }"),
    "past a block": (
        "ruby",
        " class A\n>  def f\n>    a.each do\n>      ‸g\n>    end\n>  end\n end",
    ),
    "a lone block": ("ruby", " x = 1\n>‸it 'a' do\n>  ‸g\n>end"),
    "a local function": ("lua", " x = 1\n>‸local function f()\n>  ‸g()\n>end"),
    "an assigned function": ("lua", " x = 1\n>‸M.f = function()\n>  ‸g()\n>end"),
    "a shell function": ("sh", " x=1\n>‸f() {\n>  ‸g\n>}\n f"),
    "a dotted filetype": ("c.doxygen", ">int f() {\n>‸}"),
    "a legacy function": (
        "vim",
        " let F = function('x')\n>‸fu! s:f() abort\n>  for a in b\n>  endfor\n>  ‸echo\n>‸endf",
    ),
    "past a heredoc": (
        "vim",
        ">function F()\n>python3 << EOF\n>def g():\n>  ‸pass\n>EOF\n"
        ">  let a =<< trim END\n>  endfunction\n>  END\n>‸endfunction",
    ),
    "a nested def of Vim 9": ("vim", " export def F()\n>  def G()\n>  ‸enddef\n enddef"),
    "a class of Vim 9": ("vim", ">class A\n>  ‸var x = 1\n>  def F()\n>  enddef\n>endclass"),
    "after a function": ("vim", " function F()\n endfunction\n ‸call F()"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("filetype", "sample"), SAMPLES.values(), ids=SAMPLES)
def test_the_definition_around_the_cursor_is_found(filetype, sample, newline):
    rows = sample.split("\n")
    marked = [number for number, row in enumerate(rows, 1) if row.startswith(">")]
    text = newline.join(row[1:] for row in rows).replace("‸", "")
    found = {
        (number, column): enclosing(text, filetype, number, column)
        for number, row in enumerate(rows, 1)
        for index, character in enumerate(row)
        if character == "‸"
        for column in [len(row[:index].replace("‸", "").encode())]
    }
    assert set(found.values()) == {(marked[0], marked[-1]) if marked else None}, found


@pytest.mark.parametrize(
    ("filetype", "text"),
    [
        ("c", "static void NORETURN PRINTF(1,2)\ndie(const char *format, ...)\n{\n  exit(1);\n}"),
        ("sh", 'x=1\nf()\n{\n  [ "$OP" "$L" ] || continue\n}'),
    ],
)
def test_a_function_that_the_grammar_trips_over_is_found_by_its_braces(filetype, text):
    assert enclosing(text, filetype, 4, 3) == (2, 5)


def test_other_filetypes_have_no_functions():
    assert supports("vim")
    assert supports("typescript.tsx")
    assert not supports("")
    assert not supports("haskell")
    assert enclosing("f x = x", "haskell", 1, 1) is None


def test_prepared_text_is_not_parsed_again(mocker):
    prepare("def prepared():\n    pass", "python")
    mocker.patch("tree_sitter.Parser", side_effect=AssertionError)
    assert enclosing("def prepared():\n    pass", "python", 2, 1) == (1, 2)


def test_a_parse_that_takes_too_long_finds_nothing(mocker):
    mocker.patch.object(function, "PARSE_SECONDS", 0)
    assert enclosing("def slow():\n    pass", "python", 2, 1) is None


def test_threads_get_their_own_answers():
    def find(number):
        return enclosing("\n" * (number % 5) + "def f():\n" + " x\n" * 500, "python", 9, 1)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find, range(40))) == [(n % 5 + 1, n % 5 + 501) for n in range(40)]


PIECES = [
    "def f():",
    "function f() {",
    "fn f() {",
    "}",
    "end",
    "(",
    "@a",
    "\n",
    "\n  ",
    "é\0\udc80",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    st.sampled_from([*GRAMMARS, "vim"]),
    st.integers(0, 6),
    st.integers(0, 30),
)
def test_any_result_holds_the_cursor_and_lies_in_the_text(text, filetype, line, column):
    span = enclosing(text, filetype, line, column)
    assert span is None or 1 <= span[0] <= line <= span[1] <= text.count("\n") + 1
