import sys
from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bench.reliability import sizes
from tests.support.protocol import Client
from tests.support.values import damaged
from vimai.server import wire


@pytest.fixture
def client(machine, endpoint):
    with closing(Client(machine)) as running:
        yield running


def test_no_line_kills_the_server_or_leaves_it_unable_to_answer(client, machine):
    code = {"path": "a.py", "lines": ["x"], "first": 1, "language": "python"}
    ask = {"id": 1, "type": "ask", "lines": ["/context"], "subject": code, "references": [code]}
    # With no environment there is no endpoint, so that no change to it can name another.
    ask |= {"cwd": str(machine.project), "environment": {}, "variables": {"timeout": 1}}
    messages = [ask, {"type": "cancel", "request": 1}, {"type": "reply", "query": 1, "result": 1}]

    @settings(max_examples=300)
    @given(st.one_of(damaged(ask), *map(damaged, messages), st.binary()))
    @example(b"[" * 100_000)
    @example(b'{"id": %s}' % (b"[" * 900 + b"]" * 900))
    def survives(line):
        client.send(line)
        *others, last = client.ask("/help")
        assert last["event"] == "done"
        assert all("\n" not in each["message"] for each in others if each["event"] == "failed")

    survives()
    assert client.ask("hello")[-1]["ending"] == "done"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "not JSON"),
        (b"[]", "not a JSON object"),
        (b'{"type": "ask", "id": "1", "cwd": "."}', "unexpected request 'ask'"),
        pytest.param(b" " * (wire.MAX_LINE_BYTES + 5), "over the limit of 32 MiB", id="large"),
    ],
)
def test_a_bad_line_gets_one_clear_error(client, line, cause):
    client.send(line)
    failed, *rest = client.ask("/help")
    assert cause in failed["message"]
    assert [each["event"] for each in rest] == ["say", "done"]


def test_any_prompt_from_an_editor_reaches_the_endpoint_unchanged(client, endpoint):
    @settings(max_examples=60)
    @given(st.text().filter(lambda text: text.strip()[:1] not in ("", "/", "@")))
    def arrives(prompt):
        client.ask(prompt, fresh=True)
        assert endpoint.requests.pop().said == [prompt]

    arrives()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("kind", ["prompt", "attachment"])
def test_input_past_its_limit_is_refused_under_a_cap_on_memory(endpoint, machine, kind):
    below, past = sizes.run(endpoint, machine, kind, [2_000_000, 20_000_000])
    assert below[2] == ""
    assert "over the limit of 2 MiB" in past[2]
    assert len(endpoint.requests[-1].prompt) > 1_999_000
