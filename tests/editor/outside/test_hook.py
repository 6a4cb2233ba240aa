"""`vimai hook`, as a coding agent runs it."""

import json
import subprocess

import pytest

from tests.support.outside import hook
from vimai.editor.decision import HINT


def test_the_mode_decides_what_a_prompt_gets(machine, neovim):
    neovim().type("V")
    assert "first = 1" in hook(machine, "fix the selected code")
    assert hook(machine, "What is 2 + 2") is None
    assert "first = 1" in hook(machine, "What is 2 + 2", VIMAI_PROMPT_CONTEXT="full")
    assert hook(machine, VIMAI_PROMPT_CONTEXT="hint") == HINT
    assert hook(machine, VIMAI_PROMPT_CONTEXT="off") is None
    assert hook(machine, VIMAI_PROMPT_CONTEXT="full", VIMAI_CONTEXT_DISABLE="1") is None
    assert "first = 1" in machine.run("context", env={"VIMAI_CONTEXT_DISABLE": "1"}).stdout


@pytest.mark.parametrize("mode", ["auto", "full", "hint"])
def test_with_no_editor_it_adds_nothing(machine, mode):
    assert hook(machine, VIMAI_PROMPT_CONTEXT=mode) is None


def test_a_projects_env_file_cannot_name_the_editor(machine, neovim):
    machine.write(".env", f"VIMAI_EDITOR={neovim(cwd=machine.root / 'private').address}\n")
    assert hook(machine) is None


@pytest.mark.parametrize(
    "event",
    ["", "nonsense", "[]", "{}", '{"prompt": 1}', '{"prompt": "this", "cwd": 1}', "[" * 100_000],
    ids=lambda event: event[:30],
)
def test_bad_input_never_fails_the_prompt(machine, event):
    done = machine.run("hook", "--unknown", stdin=event)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_bad_setting_is_reported_and_does_not_fail_the_prompt(machine):
    done = machine.run("hook", stdin='{"prompt": "hi"}', env={"VIMAI_PROMPT_CONTEXT": "always"})
    assert (done.returncode, done.stdout) == (0, "")
    assert "VIMAI_PROMPT_CONTEXT" in done.stderr


def test_a_reader_that_has_gone_is_no_failure(machine, neovim):
    neovim()
    with machine.start("hook", stdin=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write('{"prompt": "explain this"}')
        process.stdin.close()
        assert process.wait(30) == 0


@pytest.mark.parametrize(
    ("prompt", "also_unneeded"), [("What is 2 + 2", {"socket", "msgpack"}), ("explain this", set())]
)
def test_it_imports_nothing_slow(machine, neovim, prompt, also_unneeded):
    neovim()
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    report = machine.run("hook", stdin=json.dumps({"prompt": prompt}), env=env).stderr
    imported = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "vimai.editor.decision" in imported
    slow = {"argparse", "asyncio", "dataclasses", "dotenv", "logging", "openai"}
    assert not imported & (slow | also_unneeded)
