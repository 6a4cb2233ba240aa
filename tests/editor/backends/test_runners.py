"""External agents, in `vimai chat` and in both editors. None has an endpoint."""

import os
import re
import signal
from pathlib import Path

import psutil
import pytest

from tests.support.doors import every_door
from tests.support.wait import has_ended, until
from vimai.backends import runner

FORKS = "sleep 600 & echo $! $$ > pids; echo started"


@pytest.fixture
def agent(machine):
    machine.env["VIMAI_EXTERNAL_AGENTS_DIR"] = str(folder := machine.root / "my agents; é")
    return lambda name, body: machine.script(folder / name / "run-agent", body)


def children_end(machine):
    def is_gone(pid):
        try:
            return has_ended(psutil.Process(pid))
        except psutil.NoSuchProcess:
            return True

    pids = (machine.project / "pids").read_text().split()
    return len(pids) == 2 and until(lambda: all(is_gone(int(pid)) for pid in pids))


@every_door
def test_a_runner_gets_its_prompt_in_a_private_file_and_both_streams_are_shown(
    agent, enter, machine
):
    agent(
        "echo",
        'printf "%s\\n" "$#" "$1" "$2" "$PWD" > facts; cat "$2"; echo; cat; echo warning >&2\n'
        "until [ -e go ]; do sleep 0.01; done; printf '\\350\\252'; sleep .02; printf '\\236\\377'",
    )
    door, prompt = enter(), "é \"a|b\" $(echo > ran) `id` %PATH% 'x'"
    door.start(f"@echo {prompt}")
    door.shows("warning")
    count, flag, file, cwd = (machine.project / "facts").read_text().splitlines()
    assert (count, flag, cwd) == ("2", "--prompt-file", str(machine.project))
    assert [path.stat().st_mode & 0o77 for path in (Path(file), Path(file).parent)] == [0, 0]
    machine.write("go", "")
    assert door.finish() == f"{prompt}\nwarning\n語\ufffd"
    assert not Path(file).parent.exists()
    assert not (machine.project / "ran").exists()
    assert not machine.sessions()


@every_door
def test_each_way_that_a_runner_ends_is_clear_and_leaves_nothing(agent, enter, machine, subtests):
    door = enter()
    for name, body, seconds, shown in [
        ("fails", f"{FORKS}; exit 3", 60, r"started\s+\S+ @fails ended with status 3"),
        ("forks", FORKS, 60, "started"),
        ("hangs", f"{FORKS}; wait", 0.5, r"started\s+.*after 0.5 s: VIMAI_RUNNER_TIMEOUT .*"),
        ("mute", f"exec >&- 2>&-; {FORKS}; wait", 0.5, r".*stopped after 0.5 s.*"),
        ("quiet", f"exec >&-; {FORKS} 2>&-; true", 60, r"\S+ done, with no output"),
        ("floods", f"{FORKS}; yes {'y' * 200}", 60, r"started[y\s]+\S+ @floods .* 1 MiB of output"),
    ]:
        with subtests.test(name):
            agent(name, body)
            door.use(VIMAI_RUNNER_TIMEOUT=seconds)
            assert re.fullmatch(shown, door.ask(f"@{name} go"))
            assert children_end(machine)
            assert not list(machine.temp.glob("vimai-prompt-*"))


@every_door
def test_a_cancel_ends_a_runner_and_its_children(agent, enter, machine):
    agent("stubborn", f"trap '' TERM INT HUP; {FORKS}; wait")
    door = enter()
    door.start("@stubborn go")
    door.shows("started")
    assert re.fullmatch(r"started\s+\S+ cancelled", door.cancel())
    assert children_end(machine)
    assert not list(machine.temp.glob("vimai-prompt-*"))


@every_door
def test_a_runner_that_cannot_run_says_why(agent, enter):
    agent("locked", "true").chmod(0o644)
    assert re.fullmatch(
        r"\S+ cannot run .*run-agent: Permission denied.*", enter().ask("@locked x")
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_runner_ends_with_vimai_ask(agent, machine, ending):
    agent("slow", f"{FORKS}; wait")
    with machine.start("ask", "@slow", "go") as process:
        assert process.stdout.readline() == "started\n"
        process.send_signal(ending)
        assert process.stderr.read() == ""
    assert children_end(machine)


def test_ask_gives_a_runner_piped_input_and_fails_when_it_does(agent, machine):
    agent("echo", 'cat "$2"; cat; exit 3')
    result = machine.run("ask", "@echo", stdin="from a pipe")
    assert (result.returncode, result.stdout) == (1, "from a pipe\n")
    assert result.stderr == "vimai: @echo ended with status 3\n"


def test_an_agent_file_hides_a_runner_of_its_name(agent, machine):
    agent("twin", "echo ran")
    machine.write(machine.home / ".vimai/agents/twin.md", "Be brief.")
    assert "no endpoint" in machine.run("ask", "@twin", "go").stderr


def test_windows_also_looks_for_batch_files():
    names = {
        system: [path.name for path in runner.candidates(Path("agent"), system)]
        for system in ("nt", os.name)
    }
    assert names["nt"] == ["run-agent.bat", "run-agent.cmd", "run-agent.exe", "run-agent"]
    assert names["posix"] == ["run-agent"]
