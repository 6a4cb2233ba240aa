"""What endpoints really do, in `vimai chat` and in both editors.

A process takes a second to start, so each runs every case. tests/unit/endpoint has the variants.
"""

import json
import re

import trustme

from tests.support.doors import every_door
from tests.support.endpoint import (
    DROP,
    Endpoint,
    Gate,
    Pause,
    Status,
    calls,
    delta,
    error,
)
from tests.support.network import dead_port, tls
from tests.support.wait import until

CASES = []
READ = calls(("read_file", {"path": "a.txt"}))


def case(function):
    CASES.append(function)


@every_door
def test_each_thing_that_an_endpoint_does_has_its_right_result(door, machine, subtests):
    machine.write("a.txt", "alpha\n")
    machine.write("b.txt", "beta\n")
    for run in CASES:
        with subtests.test(run.__name__), Endpoint() as endpoint:
            door.use(endpoint)
            door.ask("/clear")
            run(door, endpoint)


def is_one_line(shown, pattern):
    return re.fullmatch(f"(vimai:|✗) {pattern}", shown)


@case
def chunks_with_no_choice_or_no_delta_change_nothing(door, endpoint):
    filtered = {"choices": [], "prompt_filter_results": [{"prompt_index": 0}]}
    endpoint.reply(filtered, "As ", {"choices": [{"index": 0, "delta": None}]}, "usual.")
    assert door.ask("hello") == "As usual."


@case
def an_answer_that_is_cut_stays_marked_and_retry_replaces_it(door, endpoint):
    endpoint.reply("Half an", DROP)
    assert re.fullmatch(r"Half an\s+\S+ cut off: .*/retry asks again", door.ask("hello"))
    assert door.ask("/retry") == "Answer 2."
    assert endpoint.requests[1].said == ["hello"]


@case
def a_line_says_why_an_answer_stopped(door, endpoint):
    for reason, why in [("length", "length limit"), ("content_filter", "content filter")]:
        endpoint.reply("So far", delta(reason))
        assert re.fullmatch(rf"So far\s+\S+ stopped .*{why}", door.ask("hello"))


@case
def an_error_in_mid_stream_is_shown_and_nothing_is_no_success(door, endpoint):
    endpoint.reply("So far", {"error": {"message": "The GPU fell over"}})
    assert re.fullmatch(r"So far\s+.*\(The GPU fell over\): /retry asks again", door.ask("one"))
    endpoint.reply()
    assert is_one_line(door.ask("two"), "the model sent an empty answer.*")


@case
def a_refusal_is_one_line_with_its_setting_and_the_question_is_kept(door, endpoint):
    page = "<html><head><title>Blocked</title></head>\n\n<img src='data:x'></html>"
    for reply, line in [
        (error(401, "Who?"), r"401 .*\(Who\?\): no credential was sent; set OPENAI_API_KEY.*"),
        (error(403, "No."), r"403 .*OPENAI_API_KEY.*"),
        (error(404, "No such model"), r"404 .*No such model.*OPENAI_BASE_URL, and OPENAI_MODEL"),
        (Status(200, page), r".*\(a web page: Blocked\): check OPENAI_BASE_URL"),
        (Status(502, page), r"502 .*\(a web page: Blocked\): /retry later"),
    ]:
        endpoint.reply(reply)
        assert is_one_line(door.ask("hello"), line)
    assert door.ask("/retry") == "Answer 6."
    assert endpoint.requests[-1].said == ["hello"]


@case
def a_server_that_cannot_be_reached_or_trusted_is_one_line(door, endpoint):
    with dead_port(accepts=False) as url:
        door.use(endpoint, OPENAI_BASE_URL=url)
        assert is_one_line(door.ask("hello"), r".*\(connection refused\): check OPENAI_BASE_URL.*")
    with Endpoint(tls(trustme.CA(), "127.0.0.1")) as stranger:
        door.use(stranger)
        assert is_one_line(door.ask("hello"), "cannot trust the certificate .* SSL_CERT_FILE")
    door.use(endpoint)
    assert door.ask("/retry") == "Answer 1."


@case
def a_busy_server_is_asked_again_a_few_times_and_the_wait_can_be_cancelled(door, endpoint):
    endpoint.reply(Status(429, headers={"Retry-After": 0}))
    assert re.fullmatch(r".* is busy: .*\(1 of 3\)\s+Answer 2\.", door.ask("one"))
    for _ in range(4):
        endpoint.reply(Status(503, headers={"Retry-After": 0}))
    assert re.search(r"\(3 of 3\)\s+\S+ 503 from .*$", door.ask("two"))
    endpoint.reply(Status(429, headers={"Retry-After": 55}))
    door.start("three")
    door.shows("trying again in 55 s")
    assert door.cancel().endswith("cancelled")
    assert len(endpoint.requests) == 7


@case
def silence_can_be_cancelled_and_fails_at_the_timeout_but_a_slow_stream_goes_on(door, endpoint):
    endpoint.reply(Gate())
    door.start("one")
    until(lambda: endpoint.requests)
    assert is_one_line(door.cancel(), "cancelled")
    until(lambda: endpoint.requests[0].hung_up)
    door.use(endpoint, VIMAI_TIMEOUT=0.5)
    endpoint.reply(Gate())
    assert is_one_line(door.ask("two"), ".* sent nothing for 0.5 s: VIMAI_TIMEOUT allows more")
    endpoint.reply(*[step for _ in range(12) for step in ("x", Pause(0.05))])
    assert door.ask("three") == "x" * 12


@case
def a_refused_field_is_left_out_from_then_on_for_that_model(door, endpoint):
    door.use(endpoint, VIMAI_TOOLS="on", OPENAI_MODEL="plain")
    endpoint.reply(error(400, "Unrecognized request argument: stream_options"))
    endpoint.reply(error(400, "plain does not support tools"))
    assert re.fullmatch(r".*plain takes no tools.*\s+Answer 3\.", door.ask("one"))
    assert door.ask("two") == "Answer 4."
    door.use(endpoint, VIMAI_TOOLS="on")
    door.ask("three")
    fields = [len(each.body.keys() & {"tools", "stream_options"}) for each in endpoint.requests]
    assert fields == [2, 1, 0, 0, 2]


@case
def an_overlong_request_goes_again_without_its_oldest_turns(door, endpoint):
    door.ask("one")
    door.ask("two")
    endpoint.reply(error(400, "Too much", code="context_length_exceeded"))
    assert "the oldest turn is left out" in door.ask("three")
    assert endpoint.requests[-1].said == ["two", "Answer 2.", "three"]
    assert door.ask("four") == "Answer 5."
    assert endpoint.requests[-1].said[0] == "two"
    assert door.machine.saved()[-1] == ["one", "two", "three", "four"]
    for _ in range(3):
        endpoint.reply(error(400, "Too much", type="exceed_context_size_error"))
    assert door.ask("five").endswith("too long for test-model (Too much): attach less")
    assert endpoint.requests[-1].said == ["five"]


@case
def past_the_budget_old_tool_results_go_and_then_the_oldest_turns(door, endpoint):
    door.machine.write("long.txt", "word " * 300)
    door.use(endpoint, VIMAI_TOOLS="on", VIMAI_HISTORY_BUDGET=1000)
    endpoint.reply(calls(("read_file", {"path": "long.txt"})))
    notes = [door.ask("q0")]
    for n in range(1, 8):
        endpoint.reply(f"{n} " + "a" * 900)
        notes.append(door.ask(f"q{n}"))
    sent = [each.body["messages"] for each in endpoint.requests[1:]]
    changed = [n for n in range(1, 8) if sent[n][: len(sent[n - 1])] != sent[n - 1]]
    assert changed == [n for n in range(8) if "VIMAI_HISTORY_BUDGET" in notes[n]] == [4, 6]
    assert "old tool results are left out" in notes[4]
    assert [each["role"] for each in sent[4][1:4]] == ["user", "assistant", "user"]
    assert "the oldest 3 turns are left out" in notes[6]
    assert [sent[4][1]["content"], sent[6][1]["content"]] == ["q0", "q3"]
    assert "word word" in door.machine.sessions()[-1].read_text()
    assert len(door.machine.saved()[-1]) == 8


@case
def reasoning_is_no_part_of_the_answer(door, endpoint):
    endpoint.reply(delta(reasoning_content="Hm."), "One.")
    endpoint.reply(delta(reasoning="Hm."), "Two.")
    endpoint.reply("<thi", "nk>Hm.</think>\n\n", "Three.")
    for word in ("One.", "Two.", "Three."):
        assert door.ask("hello") in (word, f"┊ Hm.\n\n{word}")
    door.ask("hello")
    assert endpoint.requests[-1].said[1::2] == ["One.", "Two.", "Three."]


@case
def odd_tool_calls_run_once_each_or_the_model_is_told(door, endpoint):
    door.use(endpoint, VIMAI_TOOLS="on")
    arguments = ['{"path": "a.txt"}', "{path", '{"path": "b.txt"}']
    listed = [{"function": {"name": "read_file", "arguments": each}} for each in arguments]
    endpoint.reply(delta("stop", tool_calls=listed))
    assert door.ask("hello").endswith("Answer 2.")
    first, broken, last = endpoint.requests[1].results
    assert ("alpha" in first, "not a JSON object" in broken, "beta" in last) == (True,) * 3


@case
def a_servers_own_fields_go_back_unchanged(door, endpoint):
    door.use(endpoint, VIMAI_TOOLS="on")
    function = {"name": "read_file", "arguments": json.dumps({"path": "a.txt"})}
    call = {"id": "c", "type": "function", "function": function, "extra_content": {"sign": "é=="}}
    endpoint.reply(delta(reasoning_content="Hm."), delta("tool_calls", tool_calls=[call]))
    door.ask("hello")
    sent = endpoint.requests[1].body["messages"][-2]
    assert (sent["tool_calls"], sent["reasoning_content"]) == ([call], "Hm.")


@case
def a_cancel_among_tool_calls_leaves_no_call_without_its_result(door, endpoint):
    door.use(endpoint, VIMAI_TOOLS="on")
    endpoint.reply(READ)
    endpoint.reply(calls(("read_file", {"path": "b.txt"})), "Looking", Gate())
    door.start("one")
    door.shows("Looking")
    door.cancel()
    door.ask("two")
    roles = [each["role"] for each in endpoint.requests[-1].body["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert "b.txt" not in str(endpoint.requests[-1].body)


@case
def endless_tool_calls_stop_at_the_limit_with_an_answer(door, endpoint):
    door.use(endpoint, VIMAI_TOOLS="on")
    for _ in range(12):
        endpoint.reply(READ)
    assert re.search(r"the limit of 12 rounds of tools is reached\s+Answer 13\.$", door.ask("go"))
    assert endpoint.requests[-1].body["tool_choice"] == "none"
    assert "Answer now" in endpoint.requests[-1].results[-1]


@case
def a_codex_model_and_an_empty_key_are_nothing_special(door, endpoint):
    door.use(endpoint, OPENAI_MODEL="gpt-5-codex", OPENAI_API_KEY="")
    assert door.ask("hello") == "Answer 1."
    assert endpoint.requests[0].path == "/v1/chat/completions"
    assert "authorization" not in endpoint.requests[0].headers


@case
def the_next_question_uses_the_same_connection(door, endpoint):
    for prompt in ("one", "two", "three", "four"):
        door.ask(prompt)
    # The first may have raced the connection that an editor opens ahead.
    ports = {each.port for each in (*endpoint.gets, endpoint.requests[0])}
    assert {each.port for each in endpoint.requests} <= ports


@case
def an_emoji_cut_between_two_events_is_whole(door, endpoint):
    halves = [f"data: {json.dumps(delta(content=each))}\n\n" for each in ("a\ud83d", "\ude42b")]
    endpoint.reply(halves[0].encode(), gate := Gate(), halves[1].encode())
    door.start("hello")
    door.shows("a")
    gate.set()
    assert door.finish() == "a🙂b"


def test_ask_prints_the_text_alone_and_fails_unless_the_answer_is_whole(machine, endpoint):
    endpoint.reply(Status(429, headers={"Retry-After": 0}))
    endpoint.reply("<think>Hm.</think>Half an", DROP)
    result = machine.run("ask", "hello")
    assert (result.returncode, result.stdout) == (1, "Half an\n")
    assert re.fullmatch(r"vimai: .* is busy.*\nvimai: cut off.*\n", result.stderr)


def test_an_answer_past_the_limit_is_stopped_and_its_connection_closed(machine, endpoint):
    endpoint.reply(*["x" * 99_999 + "\n"] * 50, Gate())
    result = machine.run("ask", "hello")
    assert (result.returncode, len(result.stdout)) == (1, 2**22 + 1)
    assert result.stderr == "vimai: the answer was stopped at the limit of 4 MiB\n"
    until(lambda: endpoint.requests[0].hung_up)
