"""`vimai mcp`, called by the official client."""

import json
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.outside import quit_editor


@contextmanager
def connected(machine, **env):
    """Yields `call(**arguments)`, which returns the tool's text, and the listed tools."""
    program, *arguments = [*machine.command, "mcp"]
    server = StdioServerParameters(
        command=program, args=arguments, env=machine.env | env, cwd=machine.project
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):

        def call(*, fails=False, **arguments):
            result = portal.call(client.call_tool, "editor_context", arguments)
            assert result.is_error == fails
            return result.content[0].text

        yield call, portal.call(client.list_tools).tools


def test_the_official_client_gets_the_selection(machine, neovim):
    neovim(text="".join(f"n{n}\n" for n in range(1, 99))).type("Vj")
    with connected(machine, VIMAI_PROMPT_CONTEXT="off") as (call, tools):
        assert [(t.name, t.annotations.read_only_hint) for t in tools] == [("editor_context", True)]
        assert "```python\nn1\nn2\n```" in call()
        assert "n40" not in call()
        assert "n40" in call(full=True)
        assert "full must be" in call(full=[], fails=True)


@pytest.mark.parametrize(("ttl", "line"), [("0", 2), ("600000", 1)])
def test_a_snapshot_is_reused_for_its_time_to_live(machine, neovim, ttl, line):
    editor = neovim()
    with connected(machine, VIMAI_SNAPSHOT_TTL_MS=ttl) as (call, _):
        call()
        editor.type("j")
        assert f"Cursor: line {line}" in call()


def test_the_last_snapshot_is_marked_stale_until_the_editor_is_back(machine, neovim):
    first = neovim("before.py")
    with connected(machine, VIMAI_SNAPSHOT_TTL_MS="0", VIMAI_EDITOR=first.address) as (call, _):
        assert "STALE" not in call()
        quit_editor(first)
        assert "STALE" in call()
        neovim("unrelated.py", cwd=machine.root / "elsewhere")
        stale = call()
        assert "STALE" in stale
        assert "before.py" in stale
        neovim("after.py")
        fresh = call()
        assert "STALE" not in fresh
        assert "after.py" in fresh


def test_with_no_editor_the_tool_says_what_to_do(machine):
    with connected(machine) as (call, _):
        assert "start Neovim, or run :AIShare" in call(fails=True)


def test_bad_messages_get_errors_and_the_server_goes_on(machine):
    lines = [
        "{",
        "7",
        "",
        '{"method": "notifications/initialized"}',
        '{"id": 1, "method": "resources/list"}',
        '{"id": 2, "method": "tools/call", "params": {"name": "write_file"}}',
        '{"id": 3, "method": "ping", "params": [1]}',
        '[{"id": 4, "method": "initialize", "params": {"protocolVersion": "2025-03-26"}}]',
    ]
    done = machine.run("mcp", stdin="\n".join(lines))
    *errors, [handshake] = map(json.loads, done.stdout.splitlines())
    codes = [(None, -32700), (None, -32600), (1, -32601), (2, -32602), (3, -32602)]
    assert [(each["id"], each["error"]["code"]) for each in errors] == codes
    assert handshake["result"]["protocolVersion"] == "2025-03-26"
    assert (done.returncode, done.stderr) == (0, "")
