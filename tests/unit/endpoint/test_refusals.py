"""Errors, retries and tool calls, as different servers spell them."""

import asyncio
import json
from email.utils import formatdate

import pytest

from tests.support.asking import ask, run, settings
from tests.support.endpoint import Gate, Pause, Status, calls, delta, error
from tests.support.network import dead_port
from vimai.backends import endpoint as backend
from vimai.errors import ContextOverflowError, VimaiError
from vimai.events import Round
from vimai.tool import Parameter, Tool


async def _echo(text, times=1):
    return text * times


TOOLS = [
    Tool(
        "echo",
        "Echo",
        "Repeat it.",
        (Parameter("text", str, "", required=True), Parameter("times", int, "")),
        _echo,
    )
]


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (Status(400, {"detail": "No"}), "400 from HOST (No): check OPENAI_MODEL"),
        (Status(400, '[{"error": {"message": "No"}}]'), "400 from HOST (No): check OPENAI_MODEL"),
        (error(400, "Bad API key"), "400 from HOST (Bad API key): check OPENAI_API_KEY"),
        (error(400, "Was filtered"), "400 from HOST (Was filtered): reword the question"),
        (error(402, "No"), "402 from HOST (No): check your balance"),
        (error(400, "Provider failed", metadata={"raw": "Why"}), "400 from HOST (Why): "),
        (Status(500, "No\n\x1b[2J"), "500 from HOST (No [2J): /retry later"),
        (Status(500, "x" * 2**22), f"500 from HOST ({'x' * 200}): /retry later"),
        (Status(500, b"\xff"), "500 from HOST (\ufffd): /retry later"),
        (Status(407, "<html>"), "407 from HOST (a web page): check HTTPS_PROXY"),
        (error(401, "No"), "401 from HOST (No): check OPENAI_API_KEY"),
        (error(429, "No", code="insufficient_quota"), "429 from HOST (No): check your quota"),
        (Status(429, "", {"Retry-After": 3600}), "429 from HOST: check your quota"),
        (error(200, "No"), "HOST sent no answer (No): check OPENAI_BASE_URL"),
        (Status(200), "HOST sent no answer (an empty reply): check OPENAI_BASE_URL"),
        (Status(302, "", {"Location": "/login?next=x"}), "HOST redirects to /login: "),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_is_one_line_and_is_not_asked_again(endpoint, reply, line):
    endpoint.reply(reply)
    assert ask(endpoint, api_key="x").ending.startswith(
        line.replace("HOST", f"127.0.0.1:{endpoint.server_port}")
    )
    assert (len(endpoint.requests), endpoint.gets) == (1, [])


def test_a_server_that_never_sends_its_headers_fails_at_the_timeout(endpoint):
    with dead_port(accepts=True) as url:
        assert "sent nothing for 0.1 s" in ask(endpoint, base_url=url, timeout=0.1).ending


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("0.5", 0.5), (formatdate(0), 0), ("soon", 1), ("-1", 1), ("", 1)],
)
def test_retry_after_says_how_long_to_wait(endpoint, mocker, header, seconds):
    waits = mocker.patch("vimai.backends.endpoint.answer.asyncio", wraps=asyncio)
    waits.sleep = mocker.AsyncMock()
    endpoint.reply(Status(503, "", {"Retry-After": header}))
    assert ask(endpoint).text == "Answer 2."
    waits.sleep.assert_awaited_once_with(seconds)


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "This model's maximum context length is 8192 tokens, 90 in the tools"),
        error(400, "the request exceeds the available context size"),
        error(400, "prompt is too long: 300000 tokens > 200000 maximum"),
        error(400, "The input token count (9) exceeds the maximum number of tokens allowed"),
        error(400, "Input tokens exceed the configured limit"),
        error(400, "litellm.ContextWindowExceededError"),
        error(500, "No", type="exceed_context_size_error"),
        Status(413, "<html>"),
        {"error": {"message": "No", "code": "context_length_exceeded"}},
    ],
    ids=str,
)
def test_each_way_to_say_too_long_is_an_overflow(endpoint, reply):
    endpoint.reply(reply)
    assert isinstance(ask(endpoint, tools=TOOLS).error, ContextOverflowError)


@pytest.mark.parametrize(
    ("reply", "field"),
    [
        (error(400, "gemma does not support tools"), "tools"),
        (error(400, '"auto" tool choice requires --enable-auto-tool-choice'), "tools"),
        (error(400, "Function calling is not enabled for this model"), "tools"),
        (error(404, "No endpoints found that support tool use"), "tools"),
        (error(500, "tools param requires --jinja flag"), "tools"),
        (error(400, "Unknown parameter", param="stream_options"), "stream_options"),
        (Status(422, {"detail": [{"loc": "stream_options", "input": "tools"}]}), "stream_options"),
    ],
    ids=str,
)
def test_only_the_field_that_a_server_names_is_left_out(endpoint, reply, field):
    endpoint.reply(reply)
    assert [ask(endpoint, tools=TOOLS).text for _ in range(2)] == ["Answer 2.", "Answer 3."]
    first, *later = (each.body.keys() for each in endpoint.requests)
    assert [first - each for each in later] == [{field}] * 2


def test_tools_are_not_given_up_unless_that_was_the_cure(endpoint):
    endpoint.reply(error(400, "Bad temperature for a request with tools"))
    endpoint.reply(error(400, "Bad temperature"))
    endpoint.reply(error(400, "Failed to call a function", code="tool_use_failed"))
    assert [ask(endpoint, tools=TOOLS).ending[:3] for _ in range(3)] == ["400", "400", "don"]
    assert endpoint.requests[-1].tools == ["echo"]


def call(arguments="", name="echo", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


A, B = '{"text": "a"}', '{"text": "b"}'


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize(
    ("chunks", "results"),
    [
        ([[call(A), call(B)]], ["a", "b"]),
        ([[call(A)], [call(B)]], ["a", "b"]),
        ([[call(A)], [call(A)]], ["a", "a"]),
        ([[call(A, index=0)], [call(B, index=0)]], ["a", "b"]),
        ([[call(A, index=0, id="x")], [call(B, index=0, id="y")]], ["a", "b"]),
        ([[call(A, id="x"), call(B, id="x")]], ["a", "b"]),
        ([[call(A, id="x")], [call(B, id="x")]], ["a", "b"]),
        ([[call(id=7)], [call(A[:5], None)], [call(A[5:], "")]], ["a"]),
        ([[call(A[:5], id="x")], [call(A[5:], id="x")], [call(id="x")]], ["a"]),
        (
            [[call(index=0), call(index=1)], [call(B, "", index=1), call(A, "", index=0)]],
            ["a", "b"],
        ),
        ([[call({"text": "a", "times": "2", "other": 1})]], ["aa"]),
        ([[call('{"text": "\\ud83d"}')]], ["\ufffd"]),
        ([[call("{text"), call(B)]], ["Error: the arguments are not a JSON object: {text", "b"]),
        ([[call("[]")]], ["Error: the arguments are not a JSON object: []"]),
        ([[call()]], ["Error: text must be given, as str"]),
        ([[call(A, "rm")]], ["Error: no such tool; there are: echo"]),
        ([[call(A, None)]], ["Error: no such tool; there are: echo"]),
        ([[call(A)] * 17], [*"a" * 16, "Error: at most 16 calls run in one round"]),
    ],
)
def test_each_call_gets_one_result_in_a_history_that_servers_accept(endpoint, chunks, results):
    endpoint.reply(*[delta(tool_calls=each) for each in chunks])
    result = ask(endpoint, tools=TOOLS)
    assert (result.text, endpoint.requests[1].results) == ("Answer 2.", results)
    asked, *answered = sent = endpoint.requests[1].body["messages"][2:]
    ids = [each["id"] for each in asked["tool_calls"]]
    assert [each["tool_call_id"] for each in answered] == ids == list(dict.fromkeys(map(str, ids)))
    assert all(type(json.loads(c["function"]["arguments"])) is dict for c in asked["tool_calls"])
    assert result.of(Round) == [Round(sent)]


def test_a_servers_own_fields_are_put_together_and_sent_back(endpoint):
    details = [{"type": "reasoning.encrypted", "data": each, "index": 0} for each in "xy"]
    endpoint.reply(
        *[delta(reasoning="r", reasoning_details=[each]) for each in details],
        delta(extra_content={"google": {"thought_signature": "s"}}),
        calls(("echo", {"text": "a"})),
    )
    ask(endpoint, tools=TOOLS)
    sent = endpoint.requests[1].body["messages"][2]
    assert (sent["reasoning"], sent["reasoning_details"]) == ("rr", details)
    assert sent["extra_content"] == {"google": {"thought_signature": "s"}}


def test_a_call_that_was_cut_short_is_not_run(endpoint):
    endpoint.reply(delta(tool_calls=[call(A)]), Pause(0.002), delta("length"))
    result = ask(endpoint, tools=TOOLS)
    assert (result.ending, result.of(Round)) == ("length", [])


def test_a_model_that_cannot_be_told_to_stop_calling_keeps_its_results_and_ends(endpoint):
    for reply in [calls(("echo", {"text": "a"}))] * 12 + [error(400, "Bad tool_choice")]:
        endpoint.reply(reply)
    endpoint.reply("Enough.", calls(("echo", {"text": "a"})))
    assert ask(endpoint, tools=TOOLS).text == "Enough."
    assert (len(endpoint.requests), len(endpoint.requests[-1].results)) == (14, 12)


@pytest.mark.parametrize("models", [Status(200, "<html>"), Status(200, {"data": [{}]})])
def test_a_list_of_models_that_is_none_is_one_line(endpoint, models):
    endpoint.models = models
    with pytest.raises(VimaiError, match="check OPENAI_BASE_URL"):
        run(backend.models(settings(endpoint)))


def test_a_check_ends_at_the_first_word_and_fails_without_one(endpoint):
    endpoint.reply("OK", Gate())
    assert run(backend.check(settings(endpoint))).endswith("answers as test-model")
    endpoint.reply(delta(role="assistant"), {"error": "No credit"})
    with pytest.raises(VimaiError, match="No credit"):
        run(backend.check(settings(endpoint)))
