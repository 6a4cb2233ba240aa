"""Any sequence of edits leaves a reference on its own code."""

import random

import pytest

from tests.support.editor import ESC, literal

ANCHOR = "vimai#anchor#update(g:anchor) ? [g:anchor.first, g:anchor.last] : []"


def edit(rng, owned):
    """Random keys, and their effect on `owned`, which says for each line if it is referred to."""
    at = rng.randrange(len(owned))
    size = min(rng.randint(1, 3), len(owned) - at)
    new = f"new{rng.random()}"
    inside = any(owned[: at + 1]) and any(owned[at + 1 :])
    match rng.choice(["open", "paste", "delete", "change", "substitute", "indent", "undone"]):
        case "open":
            owned.insert(at + 1, inside)
            return f"{at + 1}Go{new}{ESC}"
        case "paste":
            owned[at + 1 : at + 1] = [inside] * 2
            return f":call append({at + 1}, ['}}', '{new}'])\r"
        case "delete" if len(owned) > 6:
            del owned[at : at + size]
            return f":{at + 1},{at + size}delete\r"
        case "change":
            return f"{at + 1}Gcc{new}{ESC}"
        case "substitute":
            return f":{at + 1},{at + size}s/$/;/\r"
        case "indent":
            return f":{at + 1},{at + size}>\r"
    return f":let &undolevels = &undolevels\r{at + 1}GO{new}{ESC}u"


@pytest.mark.parametrize("seed", range(3))
def test_an_anchor_stays_on_its_lines_whatever_is_edited_around_and_in_them(launch, seed):
    editor, rng = launch(vimrc="set report=99 noautoindent"), random.Random(seed)
    for _ in range(12):
        lines = [rng.choice([f"line{n}", f"line{n}", "}", ""]) for n in range(20)]
        first = rng.randint(1, 15)
        last = first + rng.randint(0, 5)
        lines[first - 1] = "start"
        owned = [first <= n <= last for n in range(1, 21)]
        editor.eval(f"execute('enew!') .. setline(1, {literal(lines)})")
        editor.ex(f"let g:anchor = vimai#anchor#new(bufnr(), {first}, {last})")
        done = []
        while any(owned) and len(done) < 12:
            keys = [edit(rng, owned) for _ in range(rng.randint(1, 3))]
            done += keys
            editor.type("".join(keys).replace(":", editor.colon))
            numbers = [n for n, is_owned in enumerate(owned, 1) if is_owned]
            assert editor.eval(ANCHOR) == numbers[:1] + numbers[-1:], (lines, first, last, done)
