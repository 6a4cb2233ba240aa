"""Secrets stay where they belong, and only the configured servers are contacted."""

from contextlib import suppress

import psutil
import pytest

from tests.support.doors import every_door
from tests.support.endpoint import Endpoint, Gate, Pause, Status, calls, delta
from tests.support.network import LangSmith, dead_port
from tests.support.wait import has_ended, until

MARKER = "MARKER0123456789"
KEY = f"sk-{MARKER}"


def tracing(url):
    return {"LANGSMITH_API_KEY": "ls-key-of-mine", "LANGSMITH_ENDPOINT": url}


def plant(machine):
    """Hide the marker in files, and return the tool calls that ask for it."""
    machine.git("init", "-q")
    machine.write(".gitignore", "ignored.txt\n")
    machine.write(".env", f"TOKEN={MARKER}a")
    machine.write("ignored.txt", f"{MARKER}b")
    machine.write("deploy.txt", f"-----BEGIN RSA PRIVATE KEY-----\n{MARKER * 4}\n")
    machine.write("hardcoded.py", f"key = '{KEY}'")
    outside = machine.write(machine.home / ".ssh/id_rsa", f"{MARKER}c")
    (machine.project / "link.txt").symlink_to(machine.write(machine.home / "out", f"{MARKER}d"))
    (machine.project / "folder").symlink_to(machine.home)
    paths = [".env", "ignored.txt", "deploy.txt", "link.txt", "folder/out", "hardcoded.py"]
    paths += ["../home/out", "~/.ssh/id_rsa", str(outside), str(machine.config / ".env")]
    return [
        calls(*[("read_file", {"path": path}) for path in paths]),
        calls(*[("grep", {"pattern": "MARK", "path": path}) for path in [".", *paths]]),
        calls(*[("grep", {"pattern": ".", "glob": path}) for path in paths]),
        calls(("glob", {"pattern": "**/*"}), ("editor_context", {"full": True})),
    ]


def command_lines(process):
    lines = []
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            lines += each.cmdline()
    return lines


@every_door
def test_a_marker_appears_only_in_the_header_for_its_own_endpoint(door, machine):
    with Endpoint() as endpoint, Endpoint() as other, LangSmith() as langsmith:
        door.use(endpoint, OPENAI_API_KEY=KEY, VIMAI_TOOLS="on", **tracing(langsmith.url))
        for step in plant(machine):
            endpoint.reply(step)
        endpoint.reply("Nothing", gate := Gate())
        door.start("find them")
        door.shows("Nothing")
        seen = {"processes": command_lines(door.process)}
        gate.set()
        shown = [door.finish()]

        # The server repeats the key, in every way that it can.
        slowly = [step for letter in KEY for step in (letter, Pause(0.002))]
        endpoint.reply(delta(reasoning=KEY), *slowly, calls(("grep", {"pattern": KEY})))
        endpoint.reply("Last words", {"error": {"message": KEY}})
        endpoint.reply(Status(401, {"error": f"Wrong key {KEY}"}, {"X-Echo": KEY}))
        endpoint.reply(Status(200, f"<title>{KEY}</title>"))
        endpoint.reply(Status(307, headers={"Location": f"{other.url}/chat/completions?k={KEY}"}))
        shown += [door.ask(prompt) for prompt in ("a", "b", "c", "d", "the end")]
        until(lambda: "Answer 11." in langsmith.traces)

    assert "Wrong key (hidden)" in shown[2]
    assert f"redirects to {other.url}" in shown[4]
    assert "key = '(hidden)'" in endpoint.requests[1].results[5]
    assert {each.headers["authorization"] for each in endpoint.requests} == {f"Bearer {KEY}"}
    assert (other.requests, other.gets) == ([], [])
    seen |= {
        "bodies": [each.body for each in endpoint.requests],
        "window": shown,
        "log": (machine.state / "vimai.log").read_text(),
        "trace": langsmith.traces,
        "session": [path.read_text() for path in machine.sessions()],
    }
    assert all(seen.values())
    assert [place for place, text in seen.items() if MARKER in str(text)] == []


@every_door
def test_variables_meant_for_the_libraries_do_nothing_but_reach_a_runner(enter, machine):
    machine.script(machine.root / "agents/env/run-agent", "env")
    with Endpoint() as endpoint, Endpoint() as other, LangSmith() as langsmith:
        foreign = {
            "LANGSMITH_TRACING": "true",
            "LANGCHAIN_TRACING": "true",
            "LANGCHAIN_TRACING_V2": "true",
            "LANGCHAIN_API_KEY": MARKER,
            "LANGSMITH_ENDPOINT": langsmith.url,
            "LANGSMITH_GATEWAY": other.url,
            "LANGSMITH_GATEWAY_API_KEY": MARKER,
            "OPENAI_API_BASE": other.url,
            "OPENAI_PROXY": other.url,
            "OPENAI_ORG_ID": MARKER,
            "OPENAI_ORGANIZATION": MARKER,
            "OPENAI_PROJECT_ID": MARKER,
            "OPENAI_ADMIN_KEY": MARKER,
            "OPENAI_CUSTOM_HEADERS": f"X-Other-Service:{MARKER}",
            "OPENAI_LOG": "debug",
            "LC_OUTPUT_VERSION": "v1",
        }
        machine.env |= foreign
        door = enter()
        door.use(endpoint, VIMAI_EXTERNAL_AGENTS_DIR=machine.root / "agents")
        assert door.ask("hello") == "Answer 1."
        inherited = dict(line.split("=", 1) for line in door.ask("@env x").splitlines())
        door.ask("/model")
        process = door.process
        door.leave()
        until(lambda: has_ended(process))
    assert {k: v for k, v in inherited.items() if k.startswith(("OPENAI", "LANG", "LC_O"))} == (
        foreign | {"LANG": "C.UTF-8"}
    )
    assert endpoint.gets
    assert MARKER not in str([*endpoint.requests, *endpoint.gets])
    assert (other.requests, other.gets, langsmith.keys) == ([], [], set())
    assert (machine.state / "vimai.log").read_text() == ""


def test_a_key_alone_turns_tracing_on_and_ask_sends_the_trace_before_it_ends(machine, endpoint):
    with LangSmith() as langsmith, LangSmith() as other:
        replica = {"LANGSMITH_RUNS_ENDPOINTS": f'{{"{other.url}": "key"}}'}
        result = machine.run("ask", "my question", env=tracing(langsmith.url) | replica)
    assert (result.stdout, result.stderr) == ("Answer 1.\n", "")
    assert (langsmith.keys, other.keys) == ({"ls-key-of-mine"}, set())
    for text in ("my question", "Answer 1.", '"session_name":"vimai"'):
        assert text in langsmith.traces


# LangSmith waits 60 s for a reply, and `until` gives up sooner.
@every_door
def test_a_tracing_server_that_stalls_holds_up_neither_the_answer_nor_the_exit(door):
    with Endpoint() as endpoint, LangSmith(stalls=True) as langsmith:
        door.use(endpoint, LANGSMITH_PROJECT="mine", **tracing(langsmith.url))
        door.ask("one")
        until(lambda: '"session_name":"mine"' in langsmith.traces)
        assert door.ask("two") == "Answer 2."
        process = door.process
        door.leave()
        until(lambda: has_ended(process))


@pytest.mark.parametrize("accepts", [False, True])
def test_ask_ends_quietly_when_the_tracing_server_is_dead(machine, endpoint, accepts):
    with dead_port(accepts=accepts) as url, machine.start("ask", "hi", env=tracing(url)) as process:
        until(lambda: process.poll() is not None)
        assert (process.returncode, *process.communicate()) == (0, "Answer 1.\n", "")
