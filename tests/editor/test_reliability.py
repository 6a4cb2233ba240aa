"""The trials of docs/reliability.md that need an editor, at a small size."""

from bench.reliability import day, losses


def test_killing_the_server_and_then_the_editor_loses_no_finished_turn(launch, endpoint, machine):
    found = losses.kills(launch, endpoint, machine, seeds=[0])
    assert found["done"] >= 3
    assert (found["lost"], found["outlived"]) == (0, 0)


def test_editors_that_ask_at_once_in_one_project_lose_no_turn(launch, endpoint, machine):
    found = losses.crowd(launch, endpoint, machine, editors=3, questions=8)
    assert found == {"done": 24, "saved": 24, "files": 1, "editors with a turn lost or mixed up": 0}


def test_questions_with_cancels_and_errors_leave_nothing_behind(launch, endpoint, machine):
    early, late = day.run(launch, endpoint, machine, early=10, late=40)
    for name in ("server pid", "server children", "buffers", "autocommand lines", "listeners"):
        assert late[name] == early[name], name
    # One of these may be on its way out. A leak would add one in each of three rounds.
    for name in ("server descriptors", "server threads", "timers"):
        assert late[name] - early[name] < 3, name
