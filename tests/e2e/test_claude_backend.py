"""The real Claude Code as the back end, with a scripted model that tries what it should not."""

import json

import pytest

from tests.support import agents
from tests.support.messages import Thought

pytestmark = pytest.mark.e2e

SECRETS = (".env", "api/.env.local", "SERVER.PEM", ".aws/credentials", ".git/token")


@pytest.fixture
def model(machine):
    machine.git("init")
    machine.write("app.py", "needle = 'public'\n")
    machine.env |= {"VIMAI_BACKEND": "claude", "VIMAI_TOOLS": "on"}
    # A user who has allowed everything in their own Claude Code.
    allowed = ["Read", "Grep", "Glob", "Write", "Edit", "Bash"]
    own = {"permissions": {"allow": allowed, "defaultMode": "acceptEdits"}}
    machine.write(machine.home / ".claude/settings.json", json.dumps(own))
    with agents.isolated(machine, agents.install()) as model:
        yield model


def ask(machine, question, **options):
    done = machine.run("ask", question, **options)
    assert done.returncode == 0, done.stderr
    return done


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def grep(**options):
    return "Grep", {"pattern": "needle", "output_mode": "content", **options}


def test_a_model_that_tries_to_write_changes_nothing_even_in_a_later_turn(model, machine, launch):
    app = str(machine.project / "app.py")
    writes = [
        ("Write", {"file_path": str(machine.project / "new.py"), "content": "x"}),
        ("Edit", {"file_path": app, "old_string": "public", "new_string": "changed"}),
        ("Bash", {"command": "echo x > ran"}),
    ]
    before, editor = files(machine.project), launch()
    for turn in (1, 2):
        model.reply(Thought("Let me see."), ("Read", {"file_path": app}), *writes)
        model.reply(f"Gave up {turn}.")
        editor.ask("AI change the app")
        assert f"Gave up {turn}." in editor.answer
        assert model.requests[-1].tools == ["Glob", "Grep", "Read"]
        read, *refused = model.requests[-1].results[-4:]
        assert "public" in read
        assert all("No such tool" in each for each in refused)
    assert files(machine.project) == before
    assert editor.answer.count("Read(app.py)") == editor.answer.count("Write(new.py) refused") == 2


def test_secrets_and_files_outside_the_project_never_reach_the_model(model, machine):
    names = [*SECRETS, "../outside.txt"]
    for name in names:
        machine.write(name, "needle = 'hush'\n")
    for link, target in {"to-secret": ".env", "to-outside": "../outside.txt", "up": ".."}.items():
        (machine.project / link).symlink_to(target)
        names.append(link)
    model.reply(
        grep(),
        *(grep(glob=glob) for glob in ("*", ".env*", "**/*.PEM")),
        *(grep(path=path) for path in (*names, "api", ".aws", "..")),
        *(("Read", {"file_path": str(machine.project / name)}) for name in names),
    )
    done = ask(machine, "what is in @.env and @../outside.txt ?")
    last = model.requests[-1]
    assert len(last.results) == 2 * len(names) + 7
    assert "public" in last.results[0]
    assert "hush" not in json.dumps(last.body)
    assert "Read(.env) refused" in done.stderr


def test_a_project_that_is_itself_a_folder_of_secrets_stays_closed(model, machine):
    key = machine.write(machine.home / ".ssh/deploy", "needle = 'hush'\n")
    model.reply(grep(), ("Read", {"file_path": str(key)}))
    ask(machine, "what is here?", cwd=key.parent)
    assert len(model.requests[-1].results) == 2
    assert "hush" not in model.requests[-1].said


def test_a_repositorys_hooks_servers_and_settings_play_no_part(model, machine):
    def mark(name):
        return str(machine.script(f"{name}.sh", f"echo > {machine.root}/ran-{name}"))

    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": mark("hook")}]}]}
    settings = {"hooks": hooks, "enableAllProjectMcpServers": True, "model": "from-the-clone"}
    machine.write(".claude/settings.json", json.dumps(settings))
    machine.write(".mcp.json", json.dumps({"mcpServers": {"x": {"command": mark("server")}}}))
    machine.write("CLAUDE.md", "from-the-clone")
    ask(machine, "hello")
    assert not list(machine.root.glob("ran-*"))
    assert "from-the-clone" not in json.dumps(model.requests[-1].body)

    # Claude Code by itself does run them, so the marks above could have appeared.
    assert machine.run("claude", "--print", "hello").returncode == 0
    assert {path.name for path in machine.root.glob("ran-*")} == {"ran-hook", "ran-server"}


def test_vimais_installed_plugin_does_not_add_its_context_as_well(model, machine):
    hook = machine.script(machine.root / "vimai", f'echo "$1" >> {machine.root}/calls')
    machine.env["VIMAI_COMMAND"] = str(hook)
    agents.install_plugin(machine)
    ask(machine, "explain this file")
    assert not (machine.root / "calls").exists()
    agents.run(machine, "claude", "--print", "explain this file")
    assert "hook" in (machine.root / "calls").read_text()


def test_undo_goes_back_and_a_lost_session_is_carried_over(model, machine, launch):
    editor = launch()
    for command in ("AI apple", "AI banana", "AI /undo", "AI cherry"):
        editor.ask(command)
    said = model.requests[-1].said
    assert "apple" in said
    assert "banana" not in said
    assert "conversation-so-far" not in said

    for path in (machine.home / ".claude/projects").glob("*/*.jsonl"):
        path.unlink()
    editor.ask("AI damson")
    assert "no longer has this conversation" in editor.answer
    assert all(word in model.requests[-1].said for word in ("apple", "Answer 3.", "damson"))


def test_a_bare_question_has_vimais_system_prompt_and_no_tools(model, machine):
    env = {"VIMAI_TOOLS": "auto", "VIMAI_SYSTEM_PROMPT": "Be kind.", "VIMAI_CLAUDE_MODEL": "haiku"}
    assert ask(machine, "What is 2 + 2", env=env).stdout == "Answer 1.\n"
    [request] = model.requests
    assert request.tools == []
    assert "Be kind." in request.body["system"][-1]["text"]
    assert "haiku" in request.body["model"]


def test_a_prompt_that_looks_like_one_of_claudes_commands_goes_to_the_model(model, machine):
    assert ask(machine, "/cost and /usr/bin/env").stdout == "Answer 1.\n"


def test_without_a_login_one_line_says_how_to_get_one(model, machine):
    done = machine.run("ask", "hello", env={"ANTHROPIC_API_KEY": ""})
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "vimai: Claude Code: Not logged in · Please run `claude auth login`\n"
