"""`vimai claude` and `vimai pi`, with stand-ins that report how they were started."""

import json
import os
import shlex
import shutil
import signal
import sys
from contextlib import closing

import pytest

from tests.support.terminal import Terminal

REPORT = """
import json, os, sys
print(json.dumps({"arguments": sys.argv[1:], "cwd": os.getcwd(), "env": dict(os.environ)}))
"""
both = pytest.mark.parametrize("agent", ["claude", "pi"])
neovim = pytest.mark.parametrize("program", [os.environ.get("TEST_NVIM") or shutil.which("nvim")])


@pytest.fixture(autouse=True)
def _stand_ins(machine):
    for name in ("claude", "pi"):
        command = shlex.join([sys.executable, "-IS", "-c", REPORT])
        machine.script(machine.bin / name, f'exec {command} "$@"')


def started(machine, *arguments, **options):
    done = machine.run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def editor_in(launch, folder):
    folder.mkdir(exist_ok=True)
    return launch(cwd=folder).eval("v:servername")


@both
def test_arguments_pass_unchanged_after_those_that_load_the_glue(agent, machine):
    own = ["--help", "-p", "two  words $HOME", "", "--", "--editor", "x"]
    arguments = started(machine, agent, *own)["arguments"]
    assert arguments[2:] == own
    assert str(machine.plugin / "hosts" / agent) in " ".join(arguments[:2])


@both
def test_settings_name_the_program_and_turn_loading_off(agent, machine):
    (machine.bin / agent).rename(machine.home / "real one")
    env = {f"VIMAI_{agent.upper()}_COMMAND": "~/real one", f"VIMAI_{agent.upper()}_AUTOLOAD": "0"}
    assert started(machine, agent, "hi", env=env)["arguments"] == ["hi"]


@both
def test_a_missing_agent_gets_one_line_that_names_the_setting(agent, machine):
    (machine.bin / agent).unlink()
    done = machine.run(agent)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"VIMAI_{agent.upper()}_COMMAND" in done.stderr


def test_a_cloned_repository_cannot_name_the_program(machine):
    planted = machine.script("planted", "echo '{}'")
    machine.write(".env", f"VIMAI_CLAUDE_COMMAND={planted}\n")
    assert "arguments" in started(machine, "claude")


def test_the_agent_is_told_of_a_vimai_that_exists_unless_the_user_names_one(machine):
    assert os.access(started(machine, "pi")["env"]["VIMAI_COMMAND"], os.X_OK)
    env = {"VIMAI_COMMAND": "/my bin/vimai"}
    assert started(machine, "pi", env=env)["env"].items() >= env.items()


def test_signals_and_the_exit_status_are_the_agents_own(machine):
    machine.script(
        machine.bin / "claude", "trap 'exit 7' INT; echo up; while sleep .01; do :; done"
    )
    with machine.start("claude") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 7
    machine.script(machine.bin / "claude", "kill -s PIPE $$")
    assert machine.run("claude").returncode == -signal.SIGPIPE


@pytest.mark.parametrize(
    ("place", "arguments", "env"),
    [
        ("../home/.pi/agent/extensions/vimai.ts", [], {}),
        ("../home/.pi/agent/extensions/mine/index.ts", [], {}),
        (".pi/extensions/renamed.ts", [], {}),
        ("../home/other/extensions/vimai.ts", [], {"PI_CODING_AGENT_DIR": "~/other"}),
        ("other/extensions/vimai.ts", ["--agent-dir", "other"], {}),
    ],
)
def test_pi_gets_no_second_copy_of_the_extension(place, arguments, env, machine):
    machine.write(place, "export default () => {};")
    assert "--extension" in started(machine, "pi", *arguments, env=env)["arguments"]
    machine.write(place, (machine.plugin / "hosts/pi/vimai.ts").read_bytes())
    assert started(machine, "pi", *arguments, env=env)["arguments"] == arguments


def test_pis_subcommands_stay_first(machine):
    assert started(machine, "pi", "update", "--self")["arguments"] == ["update", "--self"]


@pytest.mark.parametrize("arguments", [["--editor"], ["--editor", "gone"], ["--editor=gone"]])
def test_a_named_editor_that_is_not_there_stops_the_launch(arguments, machine):
    done = machine.run("claude", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


@neovim
def test_the_agent_starts_in_the_directory_of_the_best_match(machine, launch):
    editor_in(launch, machine.root / "elsewhere")
    address = editor_in(launch, machine.project)
    report = started(machine, "claude", cwd=machine.write("src/a", "").parent)
    assert (report["cwd"], report["env"]["VIMAI_EDITOR"]) == (str(machine.project), address)


@neovim
def test_an_unrelated_editor_is_used_only_when_it_is_named(machine, launch):
    address = editor_in(launch, machine.root / "elsewhere")
    report = started(machine, "pi")
    assert report["cwd"] == str(machine.project)
    assert "VIMAI_EDITOR" not in report["env"]
    report = started(machine, "pi", "--editor", address, "hi")
    assert (report["cwd"], report["arguments"][2:]) == (str(machine.root / "elsewhere"), ["hi"])


@neovim
def test_an_address_that_is_out_of_date_is_replaced_unless_it_was_just_typed(machine, launch):
    address = editor_in(launch, machine.project)
    assert started(machine, "pi", env={"VIMAI_EDITOR": "gone"})["env"]["VIMAI_EDITOR"] == address
    assert machine.run("pi", "--editor", "gone").returncode == 1


@neovim
def test_on_a_terminal_the_user_picks_among_several(machine, launch):
    near, far = (editor_in(launch, machine.root / name) for name in ("project", "elsewhere"))
    machine.script(machine.bin / "claude", 'echo "<$VIMAI_EDITOR>"')
    for keys, chosen in {"\r": near, "9\rx\r2\r": far, "0\r": ""}.items():
        with closing(Terminal([*machine.command, "claude"], machine.project, machine.env)) as shell:
            shell.see("Which editor?")
            shell.press(keys)
            shell.see(f"<{chosen}>")
