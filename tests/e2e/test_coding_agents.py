"""The real Claude Code and Pi, beside a real editor."""

import json
import shlex
import shutil
from contextlib import closing

import pytest

from tests.support import agents
from tests.support.editor import ESC
from tests.support.terminal import Terminal

pytestmark = pytest.mark.e2e

SELECTED = "total = price * 1207"
TOOL = {"claude": "mcp__plugin_vimai_editor__editor_context", "pi": "editor_context"}
both = pytest.mark.parametrize("agent", TOOL)


@pytest.fixture
def model(machine):
    vimai = machine.script(
        machine.root / "my bin/vimai", f'exec {shlex.join(machine.command)} "$@"'
    )
    machine.env["VIMAI_COMMAND"] = str(vimai)
    with agents.isolated(machine, agents.install()) as model:
        yield model


@pytest.fixture
def selecting(model, machine, launch):
    """An editor in which unsaved text is selected."""
    editor = launch(machine.write("shop.py", "price = 3\n"))
    if not editor.is_nvim:
        editor.ex("AIShare")
        editor.until(lambda: "shop.py" in machine.run("editors").stdout)
    editor.type(f"o{SELECTED}{ESC}V")
    return editor


def say(machine, agent, prompt):
    done = machine.run(agent, "--print", prompt)
    assert done.returncode == 0, done.stderr
    return done.stdout


def snapshots(machine, request):
    """How many times the request holds what the hook gives."""
    prompt = json.dumps({"prompt": "fix the selected code", "cwd": str(machine.project)})
    reply = json.loads(machine.run("hook", stdin=prompt).stdout)
    once = reply["hookSpecificOutput"]["additionalContext"].count(SELECTED)
    return request.said.count(SELECTED) / once


@both
def test_the_selection_goes_with_a_prompt_about_it_and_no_other(agent, model, machine, selecting):
    assert say(machine, agent, "fix the selected code") == "Answer 1.\n"
    assert snapshots(machine, model.requests[0]) == 1
    assert say(machine, agent, "What is 2 + 2") == "Answer 2.\n"
    assert SELECTED not in model.requests[1].said


@both
def test_the_model_can_ask_for_the_selection(agent, model, machine, selecting):
    model.reply((TOOL[agent], {"full": True}))
    say(machine, agent, "What is 2 + 2")
    [result] = model.requests[-1].results
    assert SELECTED in result


@both
def test_an_install_works_by_itself_and_under_the_launcher(agent, model, machine, selecting):
    (machine.bin / "vimai").symlink_to(machine.env.pop("VIMAI_COMMAND"))
    if agent == "claude":
        agents.install_plugin(machine)
    else:
        (folder := machine.home / ".pi/agent/extensions").mkdir()
        shutil.copy(machine.plugin / "hosts/pi/vimai.ts", folder / "renamed.ts")
    model.reply((TOOL[agent], {}))
    allow = [f"--allowedTools={TOOL[agent]}"] if agent == "claude" else []
    agents.run(machine, agent, *allow, "--print", "fix the selected code")
    assert snapshots(machine, model.requests[0]) == 1
    assert SELECTED in model.requests[1].results[0]

    machine.env["VIMAI_COMMAND"] = str(machine.bin / "vimai")
    say(machine, agent, "fix the selected code")
    assert snapshots(machine, model.requests[-1]) == 1


def test_the_launcher_notices_what_pi_install_added(model, machine):
    copy = shutil.copy(machine.plugin / "hosts/pi/vimai.ts", machine.root)
    assert "Installed" in machine.run("pi", "install", copy).stdout
    assert say(machine, "pi", "hello") == "Answer 1.\n"
    assert "editor_context" in model.requests[0].tools


@both
@pytest.mark.parametrize("body", [None, "echo broken >&2; exit 2"])
def test_a_missing_or_broken_vimai_never_stops_a_prompt(agent, body, model, machine):
    machine.env["VIMAI_COMMAND"] = str(machine.root / "other")
    if body:
        machine.script(machine.root / "other", body)
    assert say(machine, agent, "fix the selected code") == "Answer 1.\n"


def test_claudes_command_shows_the_editor_as_text(model, machine, selecting):
    machine.env["VIMAI_CONTEXT_DISABLE"] = "1"
    machine.write("notes.txt", "hush")
    selecting.type(f"{ESC}o@notes.txt !`echo > ran`{ESC}")
    say(machine, "claude", "/vimai:editor")
    said = model.requests[-1].said
    assert SELECTED in said
    assert "@notes.txt !`echo > ran`" in said
    assert "hush" not in said
    assert not (machine.project / "ran").exists()


def test_claudes_command_says_how_to_install_vimai(model, machine):
    del machine.env["VIMAI_COMMAND"]
    agents.install_plugin(machine)
    agents.run(machine, "claude", "--permission-mode=dontAsk", "--print", "/vimai:editor")
    assert "uv tool install" in model.requests[-1].said


def test_pis_command_shows_the_editor_without_asking_the_model(model, machine, selecting):
    command = [*machine.command, "pi"]
    with closing(Terminal(command, machine.project, machine.env, rows=80)) as pi:
        pi.see("vimai.ts")
        pi.press("/editor\r")
        pi.see(SELECTED)
    assert not model.requests
