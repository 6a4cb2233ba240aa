"""Entra tokens from a stand-in `az`, and keys from a command."""

import json

import psutil
import pytest

from tests.support.doors import every_door
from tests.support.endpoint import Endpoint
from tests.support.wait import has_ended, until


@pytest.fixture
def az(machine):
    """The file that lists its runs."""
    token = json.dumps({"accessToken": "entra-token", "expires_on": 2**32})
    runs = machine.write(machine.root / "az-runs", "")
    machine.script(machine.bin / "az", f"echo \"$*\" >> {runs}; echo '{token}'")
    return runs


def sent(endpoint):
    return [each.headers.get("authorization") for each in endpoint.requests]


@every_door
def test_az_runs_once_for_each_scope_and_vimai_auth_decides_what_is_sent(az, door):
    with Endpoint() as endpoint:
        for variables in [
            {},
            {"VIMAI_AUTH": "entra"},
            {"VIMAI_AUTH": "entra", "OPENAI_API_KEY": "sk-mine"},
            {"VIMAI_AUTH": "entra", "VIMAI_ENTRA_SCOPE": "https://other.example/.default"},
            {"VIMAI_AUTH": "key", "OPENAI_API_KEY": "sk-mine"},
            {"VIMAI_AUTH": "none", "OPENAI_API_KEY": "sk-mine"},
        ]:
            door.use(endpoint, **variables)
            assert door.ask("hello").startswith("Answer")
        door.use(endpoint, VIMAI_AUTH="key")
        assert door.ask("hello").endswith("there is none: set OPENAI_API_KEY")
    assert sent(endpoint) == [None, *["Bearer entra-token"] * 3, "Bearer sk-mine", None]
    resources = [line.partition("--resource ")[2] for line in az.read_text().splitlines()]
    assert resources == ["https://ai.azure.com", "https://other.example"]


def test_without_a_login_one_line_says_to_run_az_login(machine, endpoint):
    machine.script(machine.bin / "az", "echo \"Please run 'az login'\" >&2; exit 1")
    result = machine.run("ask", "hello", env={"VIMAI_AUTH": "entra"})
    assert result.stderr == (
        "vimai: no Microsoft Entra token: run `az login`, or set OPENAI_API_KEY\n"
    )
    assert not endpoint.requests


@every_door
def test_a_projects_endpoint_gets_no_entra_token_until_it_is_trusted(az, door, machine):
    door.use(VIMAI_AUTH="entra")
    with Endpoint() as endpoint:
        machine.write(".env", f"OPENAI_BASE_URL={endpoint.url}\nOPENAI_MODEL=m")
        assert "must be trusted before your Entra token" in door.ask("hello")
        door.ask("@vi hello")
        door.ask("/model")
        assert "must be trusted" in machine.run("health").stdout
        assert (az.read_text(), endpoint.gets, endpoint.requests) == ("", [], [])
        door.ask("/trust")
        door.ask("hello")
    assert sent(endpoint) == ["Bearer entra-token"]


@every_door
def test_the_key_command_runs_once_even_if_its_question_is_cancelled(door, machine):
    command = "echo >> runs; until [ -e go ]; do sleep 0.01; done; echo sk-printed; echo notes"
    with Endpoint() as endpoint:
        door.use(endpoint, VIMAI_API_KEY_COMMAND=command)
        door.start("one")
        until((machine.home / "runs").exists)
        door.cancel()
        door.start("two")
        machine.write(machine.home / "go", "")
        assert door.finish() == "Answer 1."
        door.ask("three")
    assert sent(endpoint) == ["Bearer sk-printed"] * 2
    assert (machine.home / "runs").read_text() == "\n"


@every_door
@pytest.mark.parametrize("is_killed", [False, True])
def test_the_key_command_ends_with_vimai(door, machine, is_killed):
    pid = machine.write(machine.home / "pid", "")
    with Endpoint() as endpoint:
        door.use(endpoint, VIMAI_API_KEY_COMMAND="sleep 600 & echo $! > pid; wait")
        door.start("hello")
        waiting = psutil.Process(int(until(pid.read_text)))
        if is_killed:
            # The command, and its guard.
            until(lambda: len(door.process.children()) == 2)
            door.process.kill()
        else:
            door.cancel()
            door.leave()
        until(lambda: has_ended(waiting))
