import os

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.endpoint import DROP, calls, delta, error

KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU" * 3 + "\n"

pytestmark = pytest.mark.usefixtures("endpoint")


def test_the_answer_alone_goes_to_standard_output_and_nothing_is_saved(vimai, endpoint, machine):
    endpoint.reply(delta(reasoning_content="Hmm."), "Two ", "words")
    done = vimai("ask", "what", "--model", "other-model", "is this?")
    assert (done.returncode, done.stdout, done.stderr) == (0, "Two words\n", "")
    (request,) = endpoint.requests
    assert (request.said, request.body["model"]) == (["what is this?"], "other-model")
    assert not machine.sessions()


def test_piped_input_is_attached_or_else_is_the_prompt(vimai, endpoint):
    vimai("ask", "why?", stdin="a log\r\n")
    vimai("ask", stdin="  indented\nprompt\n")
    vimai("ask", "@review", stdin="+ a diff\n")
    assert [each.prompt for each in endpoint.requests] == [
        "standard input\n```\na log\n```\n\nwhy?",
        "  indented\nprompt",
        "+ a diff",
    ]
    assert endpoint.requests[2].system.startswith("You review")


# One that starts with `/` may be a command, and one that starts with `@` an agent.
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text().filter(lambda text: text.strip()[:1] not in ("", "/", "@")))
@example('what do % and # mean in "a|b" $(date) ${HOME} {x} \\n\r\n')
@example("--help")
@example("/usr/bin/env or not?")
@example("@../../x hello")
def test_any_prompt_reaches_the_endpoint_unchanged(vimai, endpoint, prompt):
    assert vimai("ask", "--", prompt).returncode == 0
    assert endpoint.requests.pop().said == [prompt]


def test_a_session_file_carries_the_conversation(vimai, endpoint, machine):
    machine.write("talk.json", "")
    for question in ("one", "two"):
        assert vimai("ask", "--session", "talk.json", question).stderr == ""
    assert endpoint.requests[1].said == ["one", "Answer 1.", "two"]
    assert (machine.project / "talk.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("reply", "out", "cause"),
    [
        ([error(401, "bad key")], "", "401"),
        (["Half", DROP], "Half\n", "cut off"),
        (["Long", delta("length")], "Long\n", "length limit"),
    ],
)
def test_a_failure_is_one_line_and_a_status(vimai, endpoint, reply, out, cause):
    endpoint.reply(*reply)
    done = vimai("ask", "hello")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, out, 1)
    assert cause in done.stderr


def test_a_range_is_sent_labelled_and_the_model_can_look_further(vimai, endpoint, machine):
    machine.git("init")
    machine.write("src/app.py", "".join(f"line_{n}\n" for n in range(1, 51)))
    endpoint.reply(calls(("grep", {"pattern": "line_50"})))
    done = vimai("ask", "-f", "src/app.py:10-40", "why?")
    assert (done.stdout, done.stderr) == ("Answer 2.\n", "")
    lines = "\n".join(f"line_{n}" for n in range(10, 41))
    assert endpoint.requests[0].prompt == f"src/app.py:10-40\n```py\n{lines}\n```\n\nwhy?"
    assert endpoint.requests[0].tools == ["read_file", "grep", "glob"]
    assert "src/app.py:50" in endpoint.requests[1].results[0]


def test_several_files_are_sent_as_equals(vimai, endpoint, machine):
    machine.write("a:1", "\ufeffone\r\n")
    machine.write("b", b"caf\xe9\ntwo\nthree\n")
    machine.write(os.fsdecode(b"caf\xe9"), "four")
    vimai("ask", "-f", "a:1", "-f", "b:1", "-f", "b:3-99", "-f", os.fsdecode(b"caf\xe9"), "well?")
    assert endpoint.requests[0].prompt.split("\n\n") == [
        "a:1:1\n```\none\n```",
        "b:1\n```\ncaf\ufffd\n```",
        "b:3\n```\nthree\n```",
        "caf\ufffd:1\n```\nfour\n```",
        "well?",
    ]


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("missing", "no such file"),
        (".", "not a file"),
        ("short:3-4", "ends at line 2"),
        ("short:2-1", "no range"),
        ("wide", "binary or UTF-16"),
        ("large", "over the limit of 2 MiB"),
        ("large:1-2", "over the limit of 2 MiB"),
    ],
)
def test_a_file_that_cannot_be_attached_is_refused(vimai, endpoint, machine, argument, cause):
    machine.write("short", "one\ntwo\n")
    machine.write("wide", "text".encode("utf-16"))
    machine.write("large", "x" * 2**21 + "\nsmall")
    done = vimai("ask", "-f", argument, "why?")
    assert (done.returncode, done.stderr.count("\n"), endpoint.requests) == (1, 1, [])
    assert cause in done.stderr


def test_a_small_range_of_a_large_file_is_sent(vimai, endpoint, machine):
    machine.write("large", "x" * 2**22 + "\nsmall")
    vimai("ask", "-f", "large:2", "why?")
    assert endpoint.requests[0].prompt.startswith("large:2\n```\nsmall\n")


def test_a_prompt_at_the_limit_is_sent_whole_and_a_longer_one_is_refused(vimai, endpoint):
    assert vimai("ask", stdin="x" * 2**21).returncode == 0
    assert "over the limit of 2 MiB" in vimai("ask", "x" * (2**21 + 1)).stderr
    assert [len(each.prompt) for each in endpoint.requests] == [2**21]


@pytest.mark.parametrize(
    ("files", "stdin"),
    [([".env"], ""), ([".env:1", "a.py"], ""), (["link"], ""), (["notes"], ""), ([], KEY)],
)
def test_a_secret_is_not_sent_when_nobody_can_be_asked(vimai, endpoint, machine, files, stdin):
    (machine.project / "link").symlink_to(machine.write(".env", "TOKEN=1"))
    machine.write("a.py", "x = 1")
    machine.write("notes", KEY)
    done = vimai("ask", *(f"--file={name}" for name in files), "why?", stdin=stdin)
    assert (done.returncode, endpoint.requests) == (1, [])
    assert "may hold secrets" in done.stderr


@pytest.mark.parametrize("words", [[], ["@review"], ["why?"]])
@pytest.mark.parametrize("stdin", [KEY, "--- a/api/.env\n+++ /dev/null\n-TOKEN=1"])
def test_piped_secrets_are_not_sent_as_a_prompt_either(vimai, endpoint, words, stdin):
    assert "may hold secrets" in vimai("ask", *words, stdin=stdin).stderr
    assert not endpoint.requests


def test_the_middle_of_a_private_key_is_a_secret_too(vimai, endpoint, machine):
    machine.write("notes", KEY)
    assert "may hold secrets" in vimai("ask", "--file=notes:2", "why?").stderr


def test_a_loop_of_links_leads_to_no_secret(vimai, endpoint, machine):
    machine.write("a.py", "x = 1")
    links = {"loop": "loop", "e": machine.write(".env", "MARKER"), "up": machine.home}
    machine.write(machine.home / "notes", "MARKER")
    for name, target in links.items():
        (machine.project / name).symlink_to(target)
    endpoint.reply(calls(*(("read_file", {"path": f"loop/../{p}"}) for p in ("e", "up/notes"))))
    vimai("ask", "-f", "a.py", "why?")
    assert len(endpoint.requests[1].results) == 2
    assert "MARKER" not in str(endpoint.requests[1].body)


def test_words_before_a_tool_call_are_no_answer(vimai, endpoint, machine):
    machine.write("a.py", "x = 1")
    endpoint.reply("Let me look.", calls(("read_file", {"path": "a.py"})))
    endpoint.reply("")
    done = vimai("ask", "-f", "a.py", "why?")
    assert done.returncode == 1
    assert "empty answer" in done.stderr


@pytest.mark.parametrize("reason", ["content_filter: PROHIBITED_CONTENT", "PROHIBITED_CONTENT"])
def test_a_filtered_answer_is_not_whole(vimai, endpoint, reason):
    endpoint.reply("Half of", delta(reason))
    done = vimai("ask", "why?")
    assert (done.returncode, done.stdout) == (1, "Half of\n")
    assert "content filter" in done.stderr


def test_a_servers_own_fields_go_back_to_that_model_alone(vimai, endpoint, machine):
    machine.write("a.py", "x = 1")
    endpoint.reply(delta(reasoning_content="hm"), calls(("read_file", {"path": "a.py"})))
    for model in ("one", "one", "two"):
        vimai("ask", "--session=s.json", "-f", "a.py", f"--model={model}", "why?")
    assert ["reasoning_content" in str(each.body) for each in endpoint.requests[2:]] == [
        True,
        False,
    ]
    assert endpoint.requests[3].results == endpoint.requests[1].results


def test_a_file_of_another_kind_is_never_taken_for_a_damaged_session(vimai, endpoint, machine):
    path = machine.write("a.py", "x = 1")
    assert "a.py is not a session file" in vimai("ask", "--session", "a.py", "why?").stderr
    assert (path.read_text(), list(machine.project.iterdir())) == ("x = 1", [path])


def test_the_model_cannot_read_secrets_or_leave_the_project(vimai, endpoint, machine):
    for name in (".env", "../x", machine.home / ".ssh/id_rsa"):
        machine.write(name, "MARKER")
    machine.write("a.py", "x = 1")
    endpoint.reply(calls(*(("read_file", {"path": p}) for p in (".env", "../x", "~/.ssh/id_rsa"))))
    assert vimai("ask", "-f", "a.py", "why?").returncode == 0
    assert len(endpoint.requests[1].results) == 3
    assert "MARKER" not in str(endpoint.requests[1].body)


def test_piped_lines_are_a_conversation_with_slash_commands(vimai, endpoint, machine):
    done = vimai("chat", stdin=b"one\r\n\n/clear\n/claer\ntwo\n/clear\ncaf\xe9\nfour")
    assert (done.returncode, done.stderr) == (1, "vimai: no command /claer: did you mean /clear?\n")
    assert done.stdout.startswith("Answer 1.\nSession cleared.\nAnswer 2.\n")
    assert [each.said[::2] for each in endpoint.requests[1:3]] == [["two"], ["caf\ufffd"]]
    assert machine.saved() == [["one"], ["two"], ["caf\ufffd", "four"]]
