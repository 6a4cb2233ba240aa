import errno
import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.endpoint import Gate
from tests.support.values import damaged
from tests.support.wait import until

SAMPLES = Path(__file__).parent / "formats"

pytestmark = pytest.mark.usefixtures("endpoint")


@pytest.mark.parametrize("content", ['{"version": 1, "turns": [{"que', "notes", "[" * 10_000, "{}"])
def test_a_damaged_session_is_kept_aside_and_asking_works(vimai, machine, content):
    for suffix in ("", "1"):
        path = machine.write("talk", content)
        done = vimai("ask", "--session", path, "hello")
        assert (done.returncode, done.stdout[:6]) == (0, "Answer")
        assert f"it is kept as talk.damaged{suffix}\n" in done.stderr
        assert (machine.project / f"talk.damaged{suffix}").read_text() == content


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(damaged(json.loads((SAMPLES / "session-1.json").read_bytes())), st.booleans())
def test_no_session_file_breaks_asking_or_the_history(vimai, machine, content, with_words):
    path = machine.write(machine.temp / "vimai-session-1.tmp", content)
    assert vimai("history", *["e"] * with_words).returncode == 0
    done = vimai("ask", "--session", path, "hello")
    assert done.returncode == 0 or "newer vimai" in done.stderr


def test_a_newer_session_or_a_link_is_left_alone(vimai, machine):
    newer = machine.write("newer", '{"version": 2}')
    (machine.project / "link").symlink_to(newer)
    assert "written by a newer vimai" in vimai("ask", "--session=newer", "hello").stderr
    assert "is a link" in vimai("ask", "--session=link", "hello").stderr
    assert newer.read_text() == '{"version": 2}'


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EROFS)])
def test_a_full_or_read_only_folder_costs_neither_the_answer_nor_the_file(
    vimai, machine, mocker, call, code
):
    path = machine.temp / "talk"
    vimai("ask", "--session", path, "one")
    before = path.read_bytes()
    mocker.patch(f"os.{call}", side_effect=OSError(code, os.strerror(code)))
    done = vimai("ask", "--session", path, "two")
    assert done.stdout == "Answer 2.\n"
    assert f"not saved to {path}: {os.strerror(code)}" in done.stderr
    assert (list(machine.temp.iterdir()), path.read_bytes()) == ([path], before)


def test_a_file_that_would_be_too_large_to_open_is_not_written(vimai, machine, mocker):
    mocker.patch("vimai.chat.conversation.MAX_BYTES", 1000)
    done = vimai("chat", stdin=f"one\n{'x' * 1000}\n")
    assert "/clear starts afresh" in done.stderr
    assert machine.saved() == [["one"]]


def test_purge_keeps_the_file_of_a_chat_that_is_running(vimai, machine):
    with machine.start("chat", stdin=subprocess.PIPE) as running:
        print("in use\n/help", file=running.stdin, flush=True)
        until(lambda: "/help" in running.stdout.readline())
        done = vimai("chat", stdin="mine\n/purge\n")
        running.kill()
    assert "Purged 1 session file. Kept 1 that another editor is using." in done.stdout
    assert vimai("ask", "/purge").stdout == "Purged 1 session file.\n"


def test_a_retry_replaces_its_own_turn_and_keeps_one_added_meanwhile(vimai, endpoint, machine):
    path = machine.temp / "vimai-session-1.tmp"
    vimai("ask", "--session", path, "one")
    endpoint.reply("Again\n", gate := Gate())
    with machine.start("ask", "--session", path, "/retry") as retry:
        retry.stdout.readline()
        vimai("ask", "--session", path, "two")
        gate.set()
        retry.wait()
    assert machine.saved() == [["two", "one"]]


def test_history_lists_newest_first_and_searches_all_the_text(vimai, endpoint, machine):
    endpoint.reply("Die Straße.")
    vimai("chat", stdin="first \x1b[2J\nlater words\n/clear\nsecond\n")
    old, new = machine.sessions()
    machine.write(machine.temp / "vimai-session-9.tmp", "damaged")
    heading, *rows = vimai("history").stdout.splitlines()
    assert heading.startswith(f"2 conversations in {machine.temp}, which a reboot may empty")
    assert [row.split()[-2:] for row in rows] == [
        ["project", "second"],
        [str(new)],
        ["first", "[2J"],
        [str(old)],
    ]
    assert vimai("history", "STRASSE", "later").stdout.splitlines()[1:] == rows[2:]
    assert vimai("history", "later", "second").stdout.startswith("0 conversations")


@pytest.fixture
def ask(vimai, endpoint, machine):
    """Ask in a project of that name, and return the questions that went out."""
    machine.env["VIMAI_SESSION"] = "project"

    def run(project, question, **env):
        os.chdir(machine.write(f"{project}/go.mod", "").parent)
        assert vimai("ask", question, env=env).returncode == 0
        return endpoint.requests[-1].said[::2]

    return run


def test_a_project_is_left_behind_after_its_idle_time(ask, mocker):
    start = time.time()
    clock = mocker.patch("vimai.chat.projects.time").time
    for minutes, setting, said in [
        (0, "", ["0"]),
        (29, "", ["0", "29"]),
        (58, "", ["0", "29", "58"]),
        (89, "", ["89"]),
        (9999, "0", ["89", "9999"]),
        (10002, "2", ["10002"]),
    ]:
        clock.return_value = start + minutes * 60
        assert ask("a", str(minutes), VIMAI_SESSION_IDLE_MINUTES=setting) == said


def test_the_fifty_most_recent_projects_are_remembered(ask):
    for project in (*range(50), 0, 50):
        ask(project, "hello")
    assert len(ask(0, "hello")) == 3
    assert len(ask(2, "hello")) == 2
    assert len(ask(1, "hello")) == 1


def test_the_memory_store_lasts_as_long_as_its_process(ask, vimai, machine):
    machine.env["VIMAI_SESSION_STORE"] = "memory"
    vimai("chat", stdin="one\ntwo\n")
    vimai("chat", stdin="three\n")
    assert machine.saved() == [["one", "two"], ["three"]]
    assert not (machine.state / "projects.json").exists()


def test_a_project_whose_file_is_gone_starts_fresh_even_if_the_name_is_used_again(ask, machine):
    ask("a", "in a")
    machine.sessions()[0].unlink()
    ask("b", "in b")
    assert ask("a", "again") == ["again"]


def test_a_project_whose_file_became_a_link_moves_to_a_new_one(ask, machine):
    ask("a", "one")
    (path,) = machine.sessions()
    path.symlink_to(path.rename(machine.root / "moved"))
    ask("a", "two")
    assert ask("a", "three") == ["two", "three"]


def test_an_answer_that_ends_after_a_clear_does_not_bring_the_old_turns_back(
    ask, endpoint, machine
):
    ask("a", "old")
    endpoint.reply("Slow\n", gate := Gate())
    with machine.start("ask", "slow", cwd=machine.project / "a") as slow:
        slow.stdout.readline()
        ask("a", "/clear")
        gate.set()
        slow.wait()
    assert ask("a", "new") == ["new"]
    assert machine.saved() == [["old", "slow"], ["new"]]
