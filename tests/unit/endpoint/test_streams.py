"""The many shapes of a stream, over real HTTP."""

import asyncio
import gzip
import json
from contextlib import aclosing
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import asking
from tests.support.asking import ask, collect, run
from tests.support.endpoint import DROP, HANG_UP, STOP_SHORT, Gate, Pause, Status, delta, event
from tests.support.wait import until
from vimai.backends import endpoint as backend
from vimai.events import Usage

A, B, STOP = (event(chunk) for chunk in (delta(content="a"), delta(content="b"), delta("stop")))
WHOLE = {"choices": [{"message": {"role": "assistant", "content": "ab"}, "finish_reason": "stop"}]}


@pytest.mark.parametrize(
    "noise",
    [
        {"choices": []},
        {"choices": None},
        {"choices": [None]},
        {"choices": [{"delta": None}]},
        {"choices": [{"content_filter_results": {}}]},
        {"choices": [], "usage": {"prompt_tokens": "many", "completion_tokens": None}},
        {"error": None},
        delta(role="user", content=None, tool_calls=[]),
        delta(finish=""),
        b": OPENROUTER PROCESSING\n\n",
        b"event: ping\n\n",
        b"id: 1\n\n: again\n\n",
        b"retry: 3000\n\n",
        b"data:\n\n",
        b"data: null\n\n",
        b"data: keep-alive\n\n",
        b"\n\n\n",
    ],
    ids=str,
)
def test_what_says_nothing_changes_nothing(endpoint, noise):
    noise = noise if isinstance(noise, bytes) else event(noise)
    endpoint.reply(noise, A, Pause(0.002), noise, B, STOP, noise, STOP_SHORT)
    result = ask(endpoint)
    assert (result.text, result.ending) == ("ab", "done")


@pytest.mark.parametrize(
    "steps",
    [
        [(A + B + STOP).replace(b"\n", b"\r\n"), STOP_SHORT],
        [(A + B + STOP).replace(b"\n", b"\r"), STOP_SHORT],
        [(A + B + STOP).replace(b"data: ", b"event: message\ndata:"), STOP_SHORT],
        [A.replace(b": [", b":\ndata: ["), B],
        [b"\xef\xbb\xbf" + A, B],
        [A, B, STOP.strip(), STOP_SHORT],
        [A, B, STOP, DROP],
        [A, delta("stop", content="b")],
        [A, B, delta("eos")],
        [A, delta(content=[{"type": "text", "text": "b"}])],
        [A, delta(refusal="b")],
        [Status(200, WHOLE)],
        [Status(200, json.dumps(WHOLE, indent=1).replace("\n", "\n\n"))],
        [Status(200, gzip.compress(A + B + STOP), {"Content-Encoding": "gzip"})],
    ],
)
def test_each_dialect_gives_the_same_answer(endpoint, steps):
    endpoint.reply(*steps)
    result = ask(endpoint)
    assert (result.text, result.ending) == ("ab", "done")


def test_a_byte_that_is_not_utf8_costs_one_character(endpoint):
    endpoint.reply(A.replace(b'"a"', b'"a\xe9"'), B)
    assert ask(endpoint).text == "a\ufffdb"


@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        ([DROP], "cut"),
        ([STOP_SHORT], "cut"),
        ([B[:20], DROP], "cut"),
        ([b"data: [DONE]\n\n", STOP_SHORT], "cut"),
        ([delta("error")], "cut"),
        ([delta("abort")], "cut"),
        ([delta("length")], "length"),
        ([delta("MAX_TOKENS")], "length"),
        ([delta("content_filter")], "filtered"),
        ([{"choices": [{"delta": None, "finish_reason": "content_filter"}]}], "filtered"),
        ([{"error": "Boom"}], "(Boom)"),
        ([{"error": {"message": "Boom", "code": 429}}], "(Boom)"),
        ([{"object": "error", "message": "Boom"}], "(Boom)"),
        ([{"choices": [{"error": {"message": "Boom"}, "finish_reason": "error"}]}], "(Boom)"),
        ([b'event: error\ndata: {"message": "Boom"}\n\n'], "(Boom)"),
        ([b"event: error\ndata: Boom\n\n"], "(Boom)"),
        ([b'error: {"message": "Boom"}\n\n'], "(Boom)"),
        ([b'data: {"choices": [\n\n'], "(not JSON"),
        ([b"data: [1]\n\n"], "(not a chunk"),
    ],
)
def test_text_stays_however_the_stream_ends_and_nothing_is_asked_again(endpoint, steps, ending):
    endpoint.reply("So far", *steps)
    result = ask(endpoint)
    assert result.text == "So far"
    assert ending in result.ending if result.error else ending == result.ending
    assert len(endpoint.requests) == 1


def test_the_servers_last_count_of_tokens_is_the_usage(endpoint):
    endpoint.reply({**delta(content="a"), "usage": {"prompt_tokens": 30, "completion_tokens": 1}})
    assert ask(endpoint).of(Usage) == [Usage(30, 12)]


@st.composite
def pieces(draw, whole):
    cuts = sorted(draw(st.sets(st.integers(0, len(whole)), max_size=8)) | {0, len(whole)})
    return [whole[start:end] for start, end in pairwise(cuts)]


def halves(text):
    """Each UTF-16 unit as a character, as a server written in JavaScript may cut a string."""
    data = text.encode("utf-16-be")
    return "".join(chr(int.from_bytes(data[n : n + 2])) for n in range(0, len(data), 2))


_TEXT = st.lists(
    st.text(max_size=5)
    | st.sampled_from(["🙂", "語", "\n\n", "\r", "<", "</thin", "data: [DONE]"]),
    max_size=8,
).map("".join)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.none() | _TEXT, _TEXT, st.sampled_from(["\n", "\r\n", "\r"]), st.data())
def test_any_answer_cut_at_any_place_is_the_same_text(endpoint, thought, text, newline, data):
    text = text if thought is None else text.lstrip("\r\n")
    whole = text if thought is None else f"<think>{thought}</think>\n{text}"
    events = "".join(
        f"data: {json.dumps(delta(content=piece), ensure_ascii=False)}{newline * 2}"
        for piece in data.draw(pieces(halves(whole) if data.draw(st.booleans()) else whole))
    )
    cut = data.draw(pieces(events.encode(errors="backslashreplace")))
    endpoint.reply(*[step for piece in cut for step in (piece, Pause(0.002))])
    result = ask(endpoint)
    assert (result.joined("reasoning"), result.text) == (thought or "", text)
    assert result.ending == "done"


@pytest.mark.parametrize(
    ("steps", "thought", "text"),
    [
        (["Use <think>x</think>"], "", "Use <think>x</think>"),
        (["<", "div>"], "", "<div>"),
        (["\n <thi"], "", "\n <thi"),
        (["\n<think>never </thi"], "never </thi", ""),
        ([delta(reasoning="x", reasoning_content="x")] * 3 + ["y"], "xxx", "y"),
        ([delta(reasoning="x", content="y")] * 2, "xx", "yy"),
        ([json.dumps(delta(content="a\ud83d")).join(["data: ", "\n\n"]).encode()], "", "a\ufffd"),
    ],
)
def test_only_a_leading_tag_or_a_field_is_reasoning(endpoint, steps, thought, text):
    endpoint.reply(*steps)
    result = ask(endpoint)
    assert (result.joined("reasoning"), result.text) == (thought, text)


def test_heartbeats_keep_a_request_alive_but_not_for_ever(endpoint):
    def beats(count):
        return [step for _ in range(count) for step in (b": busy\n\n", Pause(0.02))]

    endpoint.reply(*beats(20), "ab")
    assert ask(endpoint, timeout=0.3).text == "ab"
    endpoint.reply(*beats(500))
    assert "is alive, but sends no answer" in ask(endpoint, timeout=0.2).ending


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (b"x" * 2**20, "one event of over 16 MiB"),
        (delta(tool_calls=[{"function": {"arguments": "x" * 2**20}}]), "limit of 16 MiB"),
    ],
    ids=["event", "arguments"],
)
def test_what_is_never_shown_has_a_limit_too(endpoint, step, message):
    endpoint.reply(*[step, Pause(0.01)] * 17, Gate())
    assert message in ask(endpoint).ending


def test_one_connection_serves_the_warm_up_failures_and_every_question(endpoint):
    async def converse():
        await backend.warm(asking.settings(endpoint), connect=True)
        endpoint.reply(Status(401))
        return [(await collect(endpoint, model=model)).text for model in "abc"]

    assert run(converse()) == ["", "Answer 2.", "Answer 3."]
    assert len({each.port for each in (*endpoint.gets, *endpoint.requests)}) == 1
    assert len(endpoint.gets) == 1


def test_a_connection_that_died_while_idle_is_replaced_once(endpoint):
    endpoint.reply(HANG_UP)
    assert ask(endpoint).text == "Answer 2."
    endpoint.reply(HANG_UP)
    endpoint.reply(HANG_UP)
    assert "cannot reach" in ask(endpoint).ending


@pytest.mark.parametrize("is_cancelled", [True, False])
def test_the_connection_is_closed_by_the_time_that_a_stream_is_left(endpoint, is_cancelled):
    async def leave():
        async with aclosing(asking.stream(endpoint)) as events:
            await anext(events)
            if is_cancelled:
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(anext(events), 0.01)
        # This blocks the loop, so no later clean-up can be what closes it.
        until(lambda: endpoint.requests[0].hung_up)

    endpoint.reply("a", Gate())
    run(leave())
