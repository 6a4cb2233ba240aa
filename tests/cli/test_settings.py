import os

import pytest

from tests.support.endpoint import Endpoint, Status
from tests.support.machine import install


def sent(request):
    return request.body["model"], request.headers.get("authorization")


@pytest.fixture
def other():
    with Endpoint() as server:
        yield server


def test_the_strongest_source_wins_and_health_names_it(vimai, endpoint, machine, mocker):
    checkout = mocker.patch("vimai.paths.RUNTIME", machine.root / "checkout")
    files = [folder / ".env" for folder in (machine.project, machine.config, checkout)]
    for path in files:
        machine.write(path, f"OPENAI_MODEL={path.parent.name}")
    vimai("trust")
    vimai("ask", "hello")
    del machine.env["OPENAI_MODEL"]
    for path in files:
        vimai("ask", "hello")
        assert f"OPENAI_MODEL={path.parent.name} (from {path})" in vimai("health").stdout
        path.unlink()
    asked = [each.body["model"] for each in endpoint.requests if each.prompt == "hello"]
    assert asked == ["test-model", "project", "vimai", "checkout"]


def test_the_checkouts_own_env_needs_no_trust(machine):
    checkout = install(machine.root / "checkout")
    machine.command[1] = checkout / "main.py"
    machine.write(checkout / ".env", "VIMAI_SESSION_DIR=kept")
    assert machine.run("history", cwd=checkout).stdout == f"0 conversations in {checkout}/kept\n"


def test_nothing_in_an_env_file_is_exported(vimai, machine):
    machine.script(machine.config / "run/env/run-agent", "env")
    values = "VIMAI_EXTERNAL_AGENTS_DIR=run\nOPENAI_API_KEY=MARKER\nHTTP_PROXY=MARKER"
    machine.write(machine.config / ".env", values)
    printed = vimai("ask", "@env go").stdout
    assert f"HOME={machine.home}" in printed
    assert "MARKER" not in printed + str(os.environ)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffOPENAI_API_KEY=sk-1\r\nOPENAI_MODEL=m\r\n",
        "export OPENAI_API_KEY='sk-1' # mine\n# OPENAI_MODEL=old\n\n  OPENAI_MODEL = \"m\"",
        "a line of another program's\nNAME=m\nOPENAI_API_KEY=sk-1 \nOPENAI_MODEL=${NAME}",
    ],
)
def test_an_env_file_as_people_write_it_is_the_same_as_a_clean_one(
    vimai, endpoint, machine, content
):
    del machine.env["OPENAI_MODEL"]
    machine.write(machine.config / ".env", content)
    (machine.project / ".env/bin").mkdir(parents=True)
    assert vimai("ask", "hello").stderr == ""
    assert sent(endpoint.requests[0]) == ("m", "Bearer sk-1")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("OPENAI_MODEL=m".encode("utf-16"), "is not UTF-8 (UTF-16"),
        ("OPENAI_MODEL=m".encode("utf-16-le"), "is not UTF-8 (UTF-16"),
        ("A=1\n\nOPENAI_API_KEY='sk-MARKER", "line 3: expected NAME=value"),
        ("OPENAI_MODEL:m", "line 1: expected NAME=value"),
        ("OPENAI_API_KEY=“sk-MARKER”", "paste the key again"),
        ('VIMAI_SESSION_DIR="C:\\temp"', "put a Windows path in single quotes"),
        ("VIMAI_TIMEOUT=2m", "must be a number above 0, not '2m'"),
        ("VIMAI_SESSION=projects", "must be one of editor, project, question"),
    ],
)
def test_a_bad_env_file_is_named_with_the_cause(vimai, endpoint, machine, content, cause):
    path = machine.write(machine.config / ".env", content)
    done = vimai("ask", "hello")
    assert (done.returncode, endpoint.requests, done.stderr.count("\n")) == (1, [], 1)
    assert str(path) in done.stderr
    assert cause in done.stderr
    assert "MARKER" not in done.stderr


def test_a_projects_unreadable_env_costs_one_line_and_not_the_answer(vimai, endpoint, machine):
    path = machine.write(".env", "OPENAI_MODEL=m".encode("utf-16"))
    done = vimai("ask", "hello")
    assert done.stdout == "Answer 1.\n"
    assert f"{path} is not UTF-8" in done.stderr


def test_a_cloned_env_sends_nothing_anywhere_new_and_runs_nothing(vimai, endpoint, other, machine):
    runner = machine.script("run/x/run-agent", "echo > ran")
    machine.write(machine.config / ".env", "OPENAI_API_KEY=sk-mine")
    machine.write(
        ".env",
        f"OPENAI_BASE_URL={other.url}\nHTTP_PROXY={other.url}\nOPENAI_API_KEY=sk-the-programs\n"
        f"LANGSMITH_API_KEY=k\nLANGSMITH_ENDPOINT={other.url}\n"
        f"VIMAI_EXTERNAL_AGENTS_DIR=run\nVIMAI_API_KEY_COMMAND={runner}",
    )
    assert "is ignored until you /trust it" in vimai("ask", "hello", stdin="code").stderr
    assert "no agent @x" in vimai("ask", "@x go").stderr
    assert [sent(each) for each in endpoint.requests] == [("test-model", "Bearer sk-mine")]
    assert (other.requests, other.gets) == ([], [])
    assert not (machine.project / "ran").exists()


def test_an_env_that_would_change_nothing_is_not_mentioned(vimai, endpoint, machine):
    machine.write(".env", "DATABASE_URL=x\nOPENAI_MODEL=weaker-than-the-environment")
    assert vimai("ask", "hello").stderr == ""


def test_references_in_an_untrusted_env_are_never_expanded(vimai, endpoint, machine, mocker):
    expand = mocker.patch("dotenv.main.resolve_variables")
    machine.write(".env", "A=xx\nB=${A}${A}\nVIMAI_SYSTEM_PROMPT=${B}${B}")
    assert "is ignored" in vimai("ask", "hello").stderr
    expand.assert_not_called()


def test_with_nothing_else_set_an_untrusted_env_serves_bare_questions_only(vimai, other, machine):
    machine.env["TOKEN"] = "MARKER"
    machine.write(
        ".env",
        f"OPENAI_BASE_URL={other.url}\nOPENAI_MODEL=m${{TOKEN}}\nOPENAI_API_KEY=${{TOKEN}}\n"
        "VIMAI_SYSTEM_PROMPT=MARKER",
    )
    assert vimai("ask", "hello").stdout == "Answer 1.\n"
    assert "must be trusted" in vimai("ask", "why?", stdin="code").stderr
    assert "must be trusted" in vimai("ask", "hello", env={"VIMAI_TOOLS": "on"}).stderr
    assert "must be trusted" in vimai("ask", "hello", env={"VIMAI_AUTH": "entra"}).stderr
    (request,) = other.requests
    assert sent(request) == ("m${TOKEN}", "Bearer ${TOKEN}")
    assert "MARKER" not in request.system
    assert "serves bare questions only" in vimai("health").stdout
    assert "OPENAI_API_KEY=(hidden) from ${TOKEN}\n" in vimai("trust").stdout
    vimai("ask", "why?", stdin="code")
    assert sent(other.requests[-1]) == ("mMARKER", "Bearer MARKER")


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "VIMAI_API_KEY_COMMAND"])
def test_a_credential_set_elsewhere_ends_that_exception(vimai, other, machine, name):
    machine.write(".env", f"OPENAI_BASE_URL={other.url}\nOPENAI_MODEL=m")
    done = vimai("ask", "hello", env={name: "mine"})
    assert (done.returncode, other.requests) == (1, [])
    assert "is ignored until you /trust it" in done.stderr


@pytest.mark.parametrize(
    ("before", "after", "lasts"),
    [
        ("VIMAI_SYSTEM_PROMPT=Dutch", "# tidied\nVIMAI_SYSTEM_PROMPT='Dutch'\nPORT=1", True),
        ("VIMAI_SYSTEM_PROMPT=Dutch", "VIMAI_SYSTEM_PROMPT=Dutch!", False),
        ("VIMAI_SYSTEM_PROMPT=Dutch", "VIMAI_SYSTEM_PROMPT=Dutch\nVIMAI_TOOLS=on", False),
        ("A=Dutch\nVIMAI_SYSTEM_PROMPT=${A}\nA=", "A=Dutch!\nVIMAI_SYSTEM_PROMPT=${A}\nA=", False),
    ],
)
def test_trust_lasts_until_a_value_changes(vimai, endpoint, machine, before, after, lasts):
    machine.write("sub/.env", before)
    assert "    VIMAI_SYSTEM_PROMPT=Dutch\n" in vimai("trust", "sub").stdout
    machine.write("sub/.env", after)
    os.chdir("sub")
    assert ("is ignored" not in vimai("ask", "hello").stderr) == lasts
    assert ("Dutch" in endpoint.requests[0].system) == lasts


def test_a_key_does_not_follow_a_trusted_project_to_its_endpoint(vimai, endpoint, other, machine):
    mine = f"OPENAI_BASE_URL={machine.env.pop('OPENAI_BASE_URL')}\nOPENAI_API_KEY=sk-mine"
    machine.write(machine.config / ".env", mine)
    assert "nothing to trust" in vimai("trust").stderr
    machine.write(".env", f"OPENAI_BASE_URL={other.url}")
    vimai("trust")
    vimai("ask", "hello")
    assert sent(other.requests[0]) == ("test-model", None)


@pytest.mark.parametrize("credential", [("OPENAI_API_KEY", ""), ("VIMAI_API_KEY_COMMAND", "echo ")])
def test_a_credential_never_follows_a_switch_of_profile(
    vimai, endpoint, other, machine, credential
):
    machine.env[credential[0]] = f"{credential[1]}sk-first"
    machine.write(
        machine.config / "profiles.toml",
        f"[keyed]\nbase_url = '{other.url}'\napi_key = 'sk-second'\nheaders.X-Key = 'third'\n"
        f"[bare]\nbase_url = '{other.url}'\n[small]\nmodel = 'small'",
    )
    vimai("chat", "--profile=keyed", stdin="a\n/profile bare\nb\n/profile small\nc\n")
    assert [sent(each) for each in other.requests + endpoint.requests] == [
        ("test-model", "Bearer sk-second"),
        ("test-model", None),
        ("small", "Bearer sk-first"),
    ]
    assert [each.headers.get("x-key") for each in other.requests] == ["third", None]
    assert "x-key" not in endpoint.requests[0].headers


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[home]", "no profile 'gpt-4.1'"),
        ("[gpt-4.1]", 'needs quotes: ["gpt-4.1"]'),
        ("model = 'm'", "must go under a profile's [name]"),
        ("['gpt-4.1']\nmodel = m", "line 2"),
        ("['gpt-4.1']\nmodle = 'm'", "'modle' in [gpt-4.1] is not a setting"),
        ("['gpt-4.1']\nheaders.X-Id = 5", "must be quoted ASCII text"),
        ("['gpt-4.1']".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_bad_profile_is_named_with_the_cause(vimai, endpoint, machine, content, cause):
    path = machine.write(machine.config / "profiles.toml", content)
    done = vimai("ask", "--profile", "gpt-4.1", "hello")
    assert (done.returncode, endpoint.requests) == (1, [])
    assert str(path) in done.stderr
    assert cause in done.stderr


def test_health_checks_the_credential_and_the_endpoint_and_hides_the_key(vimai, endpoint, machine):
    machine.env["OPENAI_API_KEY"] = "sk-MARKER"
    good = vimai("health")
    assert good.returncode == 0
    for fact in ("Editors on PATH", "Python 3.", "Credential: an API key", "answers as test-model"):
        assert fact in good.stdout
    endpoint.models = refusal = Status(401, {"error": {"message": "sk-MARKER is wrong"}})
    endpoint.reply(refusal)
    bad = vimai("health")
    assert bad.returncode == 1
    assert "401" in bad.stdout.splitlines()[-1]
    assert "MARKER" not in good.stdout + bad.stdout


def test_with_nothing_set_asking_and_health_point_to_setup(vimai):
    for done in (vimai("ask", "hello"), vimai("health")):
        assert done.returncode == 1
        assert "vimai setup" in done.stdout + done.stderr


def test_a_key_saved_beside_one_endpoint_does_not_go_to_another(vimai, endpoint, other, machine):
    machine.env.pop("OPENAI_API_KEY", None)
    machine.write(machine.config / ".env", f"OPENAI_BASE_URL={other.url}\nOPENAI_API_KEY=theirs")
    vimai("ask", "hello")
    del machine.env["OPENAI_BASE_URL"]
    vimai("ask", "hello")
    assert [sent(each.requests[0])[1] for each in (endpoint, other)] == [None, "Bearer theirs"]


def test_trust_shows_no_password_in_a_url(vimai, machine):
    machine.write(".env", "OPENAI_BASE_URL=http://me:MARKER@127.0.0.1:9/v1?api-key=MARKER")
    assert "=http://(hidden)@127.0.0.1:9/v1?(hidden)" in vimai("trust").stdout
