"""Which prompts refer to the editor or the project.

The prompts in `prompts/` are model-labelled. Change the rule by `tuning.tsv` alone.
"""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vimai.config import Settings
from vimai.editor.decision import decide, refers_to_editor, refers_to_project


@pytest.mark.parametrize("half", ["tuning", "held_out"])
@pytest.mark.parametrize(
    ("rule", "labels", "expected"),
    [
        (refers_to_editor, "editor", True),
        (refers_to_editor, "project general", False),
        (refers_to_project, "project", True),
        (refers_to_project, "general", False),
    ],
)
def test_the_rule_is_right_95_times_in_100_on_each_side(half, rule, labels, expected):
    rows = (Path(__file__).parent / f"prompts/{half}.tsv").read_text(encoding="utf-8").splitlines()
    prompts = [row.split("\t")[1] for row in rows if row.split("\t")[0] in labels.split()]
    right = sum(rule(prompt) == expected for prompt in prompts)
    assert right / len(prompts) >= 0.95


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("what's the error under the cursor?", "snapshot"),
        ("fix the selected code", "snapshot"),
        ("why does this function hang?", "snapshot"),
        ("How do I fix the error under the cursor?", "snapshot"),
        ("what does the function do?", "snapshot"),
        ("what does the function zip do?", "nothing"),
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
