"""What only a real process shows: terminals, signals, pipes and imports."""

import os
import re
import resource
import signal
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest

from tests.support.editor import CTRL_C, TAB
from tests.support.endpoint import Gate, calls
from tests.support.terminal import Terminal
from tests.support.wait import until

UP, LEFT, CTRL_D = "\x1b[A", "\x1b[D", "\x04"


@pytest.fixture
def shell(machine, endpoint):
    """Run a command line on a terminal."""
    machine.script(machine.bin / "vimai", 'exec "{}" "{}" "$@"'.format(*machine.command))
    with ExitStack() as stack:
        yield lambda line: stack.enter_context(
            closing(Terminal(["/bin/sh", "-c", line], machine.project, machine.env))
        )


def prompted(terminal, after):
    terminal.until(lambda: re.search(rf"{after}.*\n>\s*$", terminal.screen))


def test_chat_edits_lines_completes_and_survives_ctrl_c(shell, endpoint, machine):
    chat = shell("exec vimai chat")
    prompted(chat, "Ctrl-D leaves")
    chat.press(f"hllo{LEFT * 3}e\r")
    prompted(chat, "Answer 1")
    chat.press(f"{UP} again\r")
    prompted(chat, "Answer 2")
    chat.press(f"/mo{TAB} ot{TAB}\r")
    prompted(chat, "Model: other-model")
    endpoint.reply("Half", Gate())
    chat.press("\x1b[200~two\n\tlines\x1b[201~\r")
    chat.see("Half")
    chat.press(CTRL_C)
    prompted(chat, "vimai: cancelled")
    until(lambda: endpoint.requests[-1].hung_up)
    chat.press("a draft")
    chat.see("> a draft")
    chat.until(lambda: is_waiting(chat))
    chat.press(CTRL_C)
    prompted(chat, "a draft")
    chat.press(CTRL_D)
    assert chat.process.wait() == 0
    assert machine.saved() == [["hello", "hello again", "two\n\tlines"]]


def is_waiting(terminal):
    """Python's line editor notices a signal only while it waits for a key."""
    return psutil.Process(terminal.process.pid).status() == psutil.STATUS_SLEEPING


def test_ctrl_c_at_an_empty_prompt_ends_the_chat_quietly(shell):
    chat = shell("exec vimai chat")
    prompted(chat, "Ctrl-D leaves")
    chat.until(lambda: chat.press(CTRL_C) or chat.process.poll() is not None)
    assert chat.process.returncode in (130, -signal.SIGINT)
    assert "Traceback" not in chat.screen


def test_a_terminal_asks_about_secrets_shows_tools_and_takes_no_orders(shell, endpoint, machine):
    machine.write(".env", "TOKEN=1")
    endpoint.reply(calls(("read_file", {"path": ".env"})))
    endpoint.reply("one\r", "\ntwo\x1b]0;title\x07\x1b[2J\x9b2J\rthree")
    terminal = shell("echo piped | vimai ask -f .env why; vimai ask -f .env why; echo status $?")
    terminal.see(".env may hold secrets. Send it to the model? [y/N]")
    terminal.press("y\r")
    terminal.until(lambda: terminal.screen.count("[y/N]") == 2)
    terminal.press("\r")
    terminal.see("status 1")
    assert "TOKEN=1" in endpoint.requests[0].prompt
    assert len(endpoint.requests) == 2
    assert re.search(r"Read\(\.env\).*secret", terminal.screen)
    assert "one\ntwo\\x1b]0;title\\x07\\x1b[2J\\x9b2J\\rthree\n" in terminal.screen


@pytest.mark.parametrize("command", ["ask", "chat"])
@pytest.mark.parametrize(("ending", "status"), [("Ctrl-C", 130), ("closed pipe", 141)])
def test_an_answer_streams_and_an_interruption_ends_it_quietly(
    machine, endpoint, command, ending, status
):
    endpoint.reply("First\n", gate := Gate(), "Second\n", Gate())
    with (
        machine.write("input", "one\ntwo\n").open() as stdin,
        machine.start(command, stdin=stdin) as process,
    ):
        assert process.stdout.readline() == "First\n"
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            gate.set()
        assert (process.wait(), process.stderr.read()) == (status, "")
    assert len(endpoint.requests) == 1


def test_output_that_cannot_be_written_costs_one_line_at_most(machine):
    with machine.write("out", "").open() as read_only:
        done = machine.run("history", stdout=read_only)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    done = machine.run("chat", preexec_fn=lambda: os.closerange(0, 2))
    assert (done.returncode, done.stderr) == (0, "")


def test_a_cp1252_console_gets_all_that_it_can_show(machine, endpoint):
    endpoint.reply("café 語 €")
    with machine.write("out", "").open("w") as out:
        done = machine.run("ask", stdin="é語", stdout=out, env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, endpoint.requests[0].prompt) == (0, "é語")
    assert (machine.project / "out").read_text("cp1252") == "café ? €\n"


@pytest.mark.parametrize("command", ["ask", "chat"])
def test_endless_input_is_refused_under_a_cap_on_memory(machine, endpoint, command):
    with open("/dev/zero") as endless:
        process = machine.start(command, stdin=endless, preexec_fn=cap_memory)
    assert "over the limit of 2 MiB" in process.communicate()[1]


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))


@pytest.mark.parametrize("arguments", [["--help"], ["history"], ["trust"], ["nonsense"]])
def test_main_py_is_the_same_as_the_script(machine, arguments):
    direct = machine.run(*arguments)
    machine.command = [Path(sys.executable).with_name("vimai")]
    script = machine.run(*arguments)
    assert direct.stdout or direct.stderr
    assert vars(direct) == vars(script)


def test_a_python_without_the_packages_says_where_to_sync(machine, endpoint):
    machine.command.insert(1, "-S")
    done = machine.run("ask", "hello")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"run `uv sync` in {machine.plugin}" in done.stderr


def test_commands_that_need_no_model_load_none_of_its_libraries(machine, endpoint):
    machine.script("run/x/run-agent", "echo from the runner")
    machine.write(".env", "VIMAI_EXTERNAL_AGENTS_DIR=run")
    lines = ["trust", "history", "editors", "context", "hook", "runtime-path", "chat"]
    lines += ["ask /help", "ask /agents", "ask /purge", "ask /context why", "ask @x go"]
    program = (
        "import sys\nfrom vimai import cli\n"
        f"for line in {lines}:\n    sys.argv[1:] = line.split()\n    cli.main()\n"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    machine.command = [sys.executable, "-c", program]
    *printed, modules = machine.run(
        stdin="", env={"PYTHONPATH": machine.plugin}
    ).stdout.splitlines()
    assert printed[-1] == "from the runner"
    assert not re.findall(r"langchain\w*|langsmith|openai|azure", modules)
