import stat
from contextlib import closing

import pytest
from dotenv import dotenv_values
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.endpoint import Endpoint, Status, error
from tests.support.terminal import Terminal
from vimai import paths
from vimai.config import envfile, load
from vimai.config.save import save
from vimai.errors import VimaiError

OLD = "OPENAI_BASE_URL=http://old.invalid/v1\n"


@pytest.fixture
def server():
    with closing(Endpoint()) as each:
        yield each


@pytest.fixture
def file(machine):
    return machine.config / ".env"


@pytest.fixture
def set_up(machine, server):
    def run(*flags, **options):
        return machine.run("setup", "--base-url", server.url, *flags, **options)

    return run


@pytest.fixture
def interview(machine):
    def start():
        return closing(Terminal([*machine.command, "setup"], machine.project, machine.env))

    return start


def reply(terminal, *pairs):
    for question, answer in pairs:
        terminal.until(lambda text=question: text in terminal.screen.rstrip().split("\n")[-1])
        terminal.press(f"{answer}\r")


def sent(server):
    return {each.headers.get("authorization") for each in server.requests + server.gets}


def test_an_endpoint_is_checked_then_saved_privately_after_the_users_own_lines(
    machine, server, set_up, file
):
    own = "# mine\r\nexport OTHER='two\nlines'\r\n\r\nVIMAI_TIMEOUT=9"
    machine.write(file, f"OPENAI_MODEL=old\n{own}")
    done = set_up("--model", "test-model", "--key-stdin", stdin="sk-secret\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert "sk-secret" not in done.stdout
    assert sent(server) == {"Bearer sk-secret"}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert file.read_bytes().startswith(f"{own}\n".encode())
    values = envfile.read(file)
    assert [values[name] for name in ("base_url", "model", "api_key")] == [
        server.url,
        "test-model",
        "sk-secret",
    ]


def test_an_endpoint_that_fails_its_check_changes_nothing(machine, server, set_up, file):
    machine.write(file, OLD)
    server.reply(error(401, "bad key sk-secret"))
    done = set_up("--model", "m", "--key-stdin", stdin="sk-secret")
    assert done.returncode == 1
    assert "401" in done.stderr
    assert "sk-secret" not in done.stderr
    assert file.read_text() == OLD


def test_an_old_credential_never_goes_with_a_new_endpoint(machine, server, set_up, file):
    machine.write(file, f"{OLD}OPENAI_API_KEY=old\nVIMAI_API_KEY_COMMAND=echo x\nVIMAI_AUTH=key\n")
    assert set_up("--model", "m").returncode == 0
    assert sent(server) == {None}
    assert set(dotenv_values(file)) == {"VIMAI_BACKEND", "OPENAI_BASE_URL", "OPENAI_MODEL"}


def test_changing_only_the_model_keeps_the_key(machine, server, set_up, file):
    machine.write(file, f"OPENAI_BASE_URL={server.url}\nOPENAI_API_KEY=kept\n")
    assert set_up("--model", "m").returncode == 0
    assert sent(server) == {"Bearer kept"}
    assert envfile.read(file)["api_key"] == "kept"


@pytest.mark.parametrize(("flags", "header"), [((), None), (("--auth", "key"), "Bearer exported")])
def test_an_exported_key_is_sent_only_when_asked_for(machine, server, set_up, file, flags, header):
    machine.env["OPENAI_API_KEY"] = "exported"
    assert set_up("--model", "m", *flags).stderr == ""
    assert machine.run("ask", "hello").stdout.strip() == "Answer 2."
    assert sent(server) == {header}
    assert "exported" not in file.read_text()


@pytest.mark.parametrize(
    "name", ["OPENAI_MODEL", "OPENAI_API_KEY", "VIMAI_API_KEY_COMMAND", "VIMAI_BACKEND"]
)
def test_a_stronger_source_is_pointed_out(set_up, name):
    done = set_up("--model", "m", "--key-stdin", stdin="sk-new", env={name: "local"})
    [line] = done.stderr.splitlines()
    assert f"{name} is also set by the environment" in line


def test_the_model_may_be_left_out_if_there_is_only_one(server, set_up, file):
    assert "offers other-model, test-model" in set_up().stderr
    server.models = ["only"]
    assert set_up().returncode == 0
    assert envfile.read(file)["model"] == "only"


def test_a_lasting_folder_can_be_set_alone(machine, file):
    machine.write(file, OLD)
    assert machine.run("setup", "--session-dir", "~/my talks").returncode == 0
    folder = machine.home / "my talks"
    assert envfile.read(file) == {"base_url": "http://old.invalid/v1", "session_dir": str(folder)}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("flags", "stdin", "advice"),
    [
        ((), "", "give --local MODEL or --base-url URL"),
        (("--model", "m"), "", "add --base-url"),
        (("--base-url", "example.invalid", "--model", "m"), "", "with its scheme"),
        (("--base-url", "URL", "--key-stdin"), "\n", "takes the key alone"),
        (("--base-url", "URL", "--key-stdin"), "two\nlines", "no control character"),
        (("--session-dir", "/dev/null/x"), "", "cannot keep conversations"),
    ],
)
def test_a_wrong_answer_gets_one_line(machine, server, file, flags, stdin, advice):
    done = machine.run("setup", *(each.replace("URL", server.url) for each in flags), stdin=stdin)
    [line] = done.stderr.splitlines()
    assert advice in line
    assert not file.exists()


def test_the_questions_hide_the_key_and_come_again_after_a_failure(server, interview, file):
    server.models = Status(404, "Not Found")
    server.reply(error(401, "no"))
    with interview() as terminal:
        reply(terminal, ("Choice [1]", "9"))
        terminal.see("Type a number from 1 to 4")
        reply(terminal, ("Choice [1]", "4"), ("URL:", server.url), ("Key", "sk-wrong"))
        reply(terminal, ("Model:", "m"), ("Choice [4]", ""), ("URL", server.url))
        reply(terminal, ("Key", "sk-right"), ("Model", "m"), ("instead? (y/n)", ""))
        terminal.see("Saved in")
        assert b"sk-" not in terminal.output
    assert envfile.read(file)["api_key"] == "sk-right"
    assert envfile.read(file)["session_dir"].endswith("/.local/share/vimai/sessions")


def test_it_asks_before_it_uses_an_exported_key(machine, server, interview, file):
    machine.env["OPENAI_API_KEY"] = "exported"
    with interview() as terminal:
        reply(terminal, ("Choice", "4"), ("URL:", server.url), ("OPENAI_API_KEY to", "y"))
        reply(terminal, ("Model:", "m"), ("instead? (y/n)", "n"))
        terminal.see("Saved in")
    assert sent(server) == {"Bearer exported"}
    assert "exported" not in file.read_text()


@pytest.mark.parametrize("key", ["\x03", "\x04"])
def test_giving_up_ends_quietly_and_saves_nothing(interview, file, key):
    with interview() as terminal:
        terminal.see("Choice")
        terminal.press(key)
        assert terminal.process.wait() == 130
    assert not file.exists()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text("ab'\"\\#= $é{}", min_size=1).map(str.strip).filter(lambda t: t and "${" not in t))
def test_any_saved_value_is_read_back_as_it_was(inside, value):
    save({"model": value, "base_url": "http://a.invalid"})
    assert load(inside.project).settings[1:3] == ("http://a.invalid", value)


def test_a_value_that_would_be_expanded_is_refused(inside):
    with pytest.raises(VimaiError, match="set OPENAI_API_KEY in the environment"):
        save({"api_key": "a${HOME}"})


def test_a_linked_file_stays_linked(inside):
    target = inside.write("dotfiles/env", OLD)
    inside.config.mkdir(parents=True)
    paths.user_env_file().symlink_to(target)
    save({"model": "m"})
    assert envfile.read(target)["model"] == "m"
