"""`vimai ask` with VIMAI_BACKEND=claude, against a stand-in for the program."""

import asyncio

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.claude import HANG, Claude, crash, failure, text, thought, use, whole
from tests.support.wait import until
from vimai.backends.claude import stream
from vimai.backends.request import Request
from vimai.config import Settings
from vimai.events import Part

WITH_TOOLS = {"VIMAI_TOOLS": "on"}


@pytest.fixture
def claude(machine):
    return Claude(machine)


def test_the_answer_goes_to_standard_output_and_the_rest_does_not(claude, machine):
    claude.reply(
        "a version manager's greeting",
        "[1]",
        {"type": "a kind that is yet to come"},
        {"subtype": "api_retry", "attempt": 1, "max_retries": 10, "error": "overloaded"},
        thought("Let me look."),
        use("Read", file_path=str(machine.project / "src/app.py")),
        use("Read", "It is denied.", file_path=".env"),
        text("Voilà, ", "語."),
    )
    done = machine.run("ask", "why?", env=WITH_TOOLS)
    assert (done.returncode, done.stdout) == (0, "Voilà, 語.\n")
    assert "overloaded, trying again (1 of 10)\n" in done.stderr
    assert "Read(.env) refused: It is denied.\n" in done.stderr


def test_an_answer_that_was_not_streamed_is_shown_too(claude, machine):
    claude.reply(whole("assistant", {"type": "text", "text": "All at once."}, "msg_2"))
    assert machine.run("ask", "why?").stdout == "All at once.\n"


def test_claude_runs_in_the_root_with_no_prompt_in_its_arguments(claude, machine):
    machine.git("init")
    question = '--help "$(date)" ' + "é" * 100_000
    env = {"VIMAI_SYSTEM_PROMPT": "Be kind.", "VIMAI_CLAUDE_MODEL": "sonnet"}
    machine.run("ask", stdin=question, cwd=machine.write("src/a", "").parent, env=env)
    [run] = claude.runs
    assert (run.cwd, run.option("--model")) == (str(machine.project), "sonnet")
    assert question in run.prompt
    assert "Be kind." in run.system
    assert not any("Be kind." in each or "date" in each for each in run.arguments)


def test_a_tool_result_of_megabytes_is_no_trouble(claude, machine):
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "x" * 5_000_000}
    claude.reply(whole("user", result), text("Read it."))
    assert machine.run("ask", "why?").stdout == "Read it.\n"


@pytest.mark.parametrize(
    ("env", "tools"),
    [
        ({}, ""),
        (WITH_TOOLS, "Read,Grep,Glob"),
        (WITH_TOOLS | {"VIMAI_CLAUDE_TOOLS": "glob, Read"}, "Read,Glob"),
        (WITH_TOOLS | {"VIMAI_CLAUDE_TOOLS": "none"}, ""),
        (WITH_TOOLS | {"VIMAI_TOOL_LIST": "grep"}, "Grep"),
    ],
)
def test_tools_come_only_when_wanted_and_can_be_narrowed(env, tools, claude, machine):
    machine.run("ask", "What is 2 + 2", env=env)
    assert claude.runs[0].option("--tools") == tools


def test_the_home_folder_is_not_opened_to_claudes_tools(claude, machine):
    machine.run("ask", "what is here?", cwd=machine.home, env=WITH_TOOLS)
    assert claude.runs[0].option("--tools") == ""


@pytest.mark.parametrize(
    ("steps", "env", "cause"),
    [
        ([], {"VIMAI_CLAUDE_TOOLS": "Read,Bash"}, "not Bash"),
        ([], {"VIMAI_CLAUDE_COMMAND": "absent"}, "VIMAI_CLAUDE_COMMAND"),
        (failure("Not logged in · Please run /login"), {}, "run `claude auth login`"),
        ([crash(1, "error: unknown option '--safe-mode'")], {}, "run `claude update`"),
        ([crash(3, "noise\n" * 100_000 + "out of memory")], {}, "out of memory"),
        ([crash(0, "")], {}, "ended with status 0 before its answer did"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(steps, env, cause, claude, machine):
    claude.reply(steps)
    done = machine.run("ask", "why?", env=env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr


def test_silence_ends_claude_and_its_children_at_the_timeout(claude, machine):
    claude.reply(text("So far"), HANG)
    done = machine.run("ask", "why?", env={"VIMAI_TIMEOUT": "2"})
    assert (done.returncode, done.stdout.strip()) == (1, "So far")
    assert "VIMAI_TIMEOUT" in done.stderr
    until(claude.has_ended)


def test_any_text_goes_there_and_back_unchanged(claude, inside):
    async def answer(prompt):
        request = Request(Settings(), inside.project, inside.project, prompt, prompt)
        return [event.text async for event in stream(request) if isinstance(event, Part)]

    @settings(max_examples=15)
    @given(st.text(), st.lists(st.text()))
    @example("\u2028\r\n\0", ["\x85", '"}\n{'])
    def check(prompt, pieces):
        claude.reply(text(*pieces))
        assert asyncio.run(answer(prompt)) == pieces
        assert claude.runs[-1].prompt == claude.runs[-1].system == prompt

    check()
