"""`:AI` with Claude Code as the back end, against a stand-in for the program."""

import pytest

from tests.support.claude import HANG, Claude, text, thought, use


@pytest.fixture
def claude(machine):
    return Claude(machine)


def test_text_and_tool_lines_stream_in_and_cancel_ends_the_process(claude, machine, launch):
    read = use("Read", file_path=str(machine.project / "src/app.py"))
    claude.reply(thought("Hm."), read, use("Grep", pattern="re\ntry"), text("So ", "far"), HANG)
    editor = launch()
    editor.ex("AI where is the retry?")
    editor.shows("So far")
    assert all(line in editor.answer for line in ("Hm.", "Read(src/app.py)", "Grep(re try)"))
    editor.until(lambda: claude.hanging)
    editor.ask("AICancel")
    editor.until(claude.has_ended)


def test_each_question_resumes_from_the_turn_before_it(claude, launch):
    editor = launch()
    for command in ("AI apple", "AI banana", "AI /retry", "AI /clear", "AI cherry"):
        editor.ask(command)
    first = claude.runs[0].session
    assert [run.option("--resume") for run in claude.runs] == [None, first, first, None]
    assert [run.prompt for run in claude.runs] == ["apple", "banana", "banana", "cherry"]


def test_a_session_that_claude_has_lost_is_carried_over_as_text(claude, launch):
    editor = launch()
    editor.ask("AI apple")
    claude.forget()
    editor.ask("AI banana")
    assert "no longer has this conversation" in editor.answer
    assert "Answer 2." in editor.answer
    prompt = claude.runs[1].prompt
    assert prompt.index("apple") < prompt.index("Answer 1.") < prompt.index("banana")
    editor.ask("AI cherry")
    assert claude.runs[2].option("--resume") == claude.runs[1].session


def test_the_terminal_resumes_the_conversation_in_an_ordinary_claude(claude, launch):
    editor = launch()
    editor.ask("AI apple")
    editor.press(f"{editor.colon}AITerminal\r")
    editor.see(f"interactive claude resumes {claude.runs[0].session}")
