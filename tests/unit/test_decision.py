"""Which prompts refer to the editor or the project.

The prompts in `prompts/` are model-labelled. Change the rule by `tuning.tsv` alone.
"""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vimai.config import Settings
from vimai.editor.decision import decide, refers_to_editor, refers_to_project


@pytest.mark.parametrize("part", ["tuning", "held_out"])
@pytest.mark.parametrize(
    ("rule", "labels", "expected", "share"),
    [
        (refers_to_editor, "editor", True, 0.95),
        (refers_to_editor, "project general", False, 0.95),
        (refers_to_project, "project", True, 0.8),
        (refers_to_project, "general", False, 0.95),
    ],
)
def test_the_rule_is_mostly_right_on_each_side(part, rule, labels, expected, share):
    rows = (Path(__file__).parent / f"prompts/{part}.tsv").read_text(encoding="utf-8").splitlines()
    prompts = [row.split("\t")[1] for row in rows if row.split("\t")[0] in labels.split()]
    right = sum(rule(prompt) == expected for prompt in prompts)
    assert right / len(prompts) >= share


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("what's the error under the cursor?", "snapshot"),
        ("fix the selected code", "snapshot"),
        ("why does this function hang?", "snapshot"),
        ("How do I fix the error under the cursor?", "snapshot"),
        ("what does the function do?", "snapshot"),
        ("how can I make the selected code faster?", "snapshot"),
        ("What is a better name for the variable under the cursor?", "snapshot"),
        ("explain the line I am on", "snapshot"),
        ("what's wrong with my code?", "snapshot"),
        ("is this right? `x` looks unused", "snapshot"),
        ("add error handling", "snapshot"),
        ("I'm on Ubuntu, how do I install ripgrep?", "nothing"),
        ("git show my current branch", "nothing"),
        ("explain the selection sort algorithm", "nothing"),
        ("what is the quickfix list?", "nothing"),
        ("thanks, this helps", "nothing"),
        ("what does the function `zip` do?", "nothing"),
        ("What is 2 + 2", "nothing"),
        ("What does the % register hold in Vim?", "nothing"),
        ("How do I open the quickfix list?", "nothing"),
        ("what does this do?\n```\nthis.x = 1\n```", "nothing"),
    ],
)
def test_by_default_only_a_prompt_about_the_editor_gets_a_snapshot(prompt, expected):
    assert decide(prompt, Settings()) == expected


def test_a_long_prompt_is_judged_by_its_ends():
    pasted = "word " * 100_000
    assert refers_to_editor(f"{pasted} is the selected code the cause?")
    assert refers_to_project(f"what does src/app.py make of {pasted}")
    assert not refers_to_editor(f"{pasted} this {pasted}")


@given(st.text())
def test_the_other_modes_do_not_depend_on_the_prompt(prompt):
    assert decide(prompt, Settings(prompt_context="full")) == "snapshot"
    assert decide(prompt, Settings(prompt_context="hint")) == "hint"
    assert decide(prompt, Settings(prompt_context="off")) == "nothing"
    assert decide(f"fix this {prompt}", Settings(context_disable=True)) == "nothing"
