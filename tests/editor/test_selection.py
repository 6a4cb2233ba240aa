"""The selection that the snapshot reports, against what the editor's own yank gives."""

import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.editor import CTRL_V, literal

VIMRC = r"""
function! Select(lines, options, keys) abort
  enew!
  setlocal buftype=nofile bufhidden=wipe
  execute 'set' a:options
  call setline(1, a:lines)
  let select = 'normal! gg0' .. a:keys
  execute select .. "\<Cmd>let g:live = vimai#snapshot#selection()\<CR>\<Esc>"
  let last = vimai#snapshot#selection()
  let @a = ''
  execute select .. '"ay'
  return [g:live, last, getreg('a')]
endfunction
"""

PIECES = ["a", "b", "c", " ", "\t", "é", "語", "e\u0301", "😀"]
LINES = st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), min_size=4, max_size=4)
# Motions that cannot fail, since a failure would end `:normal`.
COLUMN = st.one_of(st.integers(1, 14).map("{}|".format), st.just("$"))
PLACE = st.builds("{}G{}".format, st.integers(1, 4), COLUMN)


@pytest.mark.parametrize("virtual", ["", "block", "all"])
@pytest.mark.parametrize("selection", ["inclusive", "exclusive"])
def test_a_selection_is_what_a_yank_would_take(launch, selection, virtual):
    editor = launch(vimrc=VIMRC)

    @settings(max_examples=200, suppress_health_check=list(HealthCheck))
    @given(LINES, PLACE, st.sampled_from(["v", "V", CTRL_V]), PLACE)
    @example(["abcdef", "ab", "", "abc"], "1G2|", CTRL_V, "4G$")
    @example(["abcdef", "ab", "", "abc"], "1G2|", CTRL_V, "3G1|")
    @example(["é語", "語é", "", ""], "2G1|", "v", "1G2|")
    def check(lines, start, kind, end):
        arguments = [lines, f"selection={selection} virtualedit={virtual}", start + kind + end]
        live, last, yanked = editor.eval(f"call('Select', {literal(arguments)})")

        def plain(text):
            """Without what a yank adds: padding, a final line break, spaces for part of a tab."""
            if kind == CTRL_V:
                text = re.sub(r"(?m) +$", "", text)
            elif kind == "v" and virtual == "all":
                text = re.sub(r"(?m) $", "", re.sub(r"[ \t]+", " ", text))
            return text.rstrip("\n")

        assert plain("\n".join(live["lines"])) == plain(yanked)
        assert plain("\n".join(last["lines"])) == plain(yanked)
        assert (live["live"], last["live"]) == (1, 0)
        assert len(live["lines"]) == live["last"] - live["first"] + 1

    check()
