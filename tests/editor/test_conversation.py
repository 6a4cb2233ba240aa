import json
import re

import pytest

from tests.support.editor import ESC, TAB
from tests.support.endpoint import DROP, Endpoint, Gate, error


def test_each_turn_is_saved_privately_under_the_editors_pid(editor, machine):
    editor.ask("AI one")
    (path,) = machine.sessions()
    assert re.fullmatch(rf"vimai-session-\d{{4}}(-\d\d){{4}}-{editor.pid}\.tmp", path.name)
    assert path.stat().st_mode & 0o777 == 0o600
    assert json.loads(path.read_text())["version"] == 1
    editor.ask("AISession")
    editor.told(str(path))


def test_clear_starts_afresh_and_keeps_the_old_files(editor, endpoint, machine):
    for question in ("one", "/clear", "two", "/clear"):
        editor.ask(f"AI {question}")
    editor.told("Session cleared.")
    assert editor.answer == ""
    editor.ask("AI three")
    assert [request.said for request in endpoint.requests] == [["one"], ["two"], ["three"]]
    assert machine.saved() == [["one"], ["two"], ["three"]]


def test_purge_keeps_the_file_of_another_running_editor(launch, endpoint, machine):
    ended, other, editor = launch(), launch(), launch()
    ended.ask("AI from an editor that ends")
    ended.press(f"{ended.colon}qa\r")
    ended.process.wait()
    for question in ("left behind", "/clear", "in use"):
        other.ask(f"AI {question}")
    editor.ask("AI mine")
    assert endpoint.requests[-1].said == ["mine"]
    editor.ask("AI /purge")
    editor.told("Purged 3 session files. Kept 1 that another editor is using.")
    assert machine.saved() == [["in use"]]
    editor.ask("AI afresh")
    assert endpoint.requests[-1].said == ["afresh"]


def test_retry_takes_the_place_of_the_last_answer_unless_it_fails(editor, endpoint, machine):
    for question in ("one", "two", "/retry"):
        editor.ask(f"AI {question}")
    assert endpoint.requests[2].said == ["one", "Answer 1.", "two"]
    assert editor.answer == "▌ one\n\nAnswer 1.\n\n▌ two\n\nAnswer 3."
    endpoint.reply(error(500, "down"))
    editor.ask("AI /retry")
    editor.ask("AI three")
    assert endpoint.requests[-1].said == ["one", "Answer 1.", "two", "Answer 3.", "three"]
    assert machine.saved() == [["one", "two", "three"]]


@pytest.mark.parametrize("ending", ["cancelled", "cut"])
def test_a_whole_answer_outlasts_a_retry_that_is_not_whole(editor, endpoint, ending):
    editor.ask("AI one")
    endpoint.reply("Ha", Gate() if ending == "cancelled" else DROP)
    editor.ex("AI /retry")
    editor.shows("Ha")
    editor.ask("AICancel")
    assert editor.answer.startswith("▌ one\n\nAnswer 1.\n\n▌ one\n\nHa\n")
    assert f"✗ {ending}" in editor.answer
    editor.ask("AI two")
    assert endpoint.requests[-1].said == ["one", "Answer 1.", "two"]


def test_a_question_that_starts_like_a_command_is_a_question(editor, endpoint, machine):
    editor.ask("AI /export is a shell builtin?")
    assert endpoint.requests[0].prompt == "/export is a shell builtin?"
    assert not list(machine.project.iterdir())


def test_undo_drops_the_last_turn(editor, endpoint, machine):
    for question in ("one", "two", "/undo"):
        editor.ask(f"AI {question}")
    assert editor.answer == "▌ one\n\nAnswer 1."
    assert machine.saved() == [["one"]]


def test_help_lists_the_commands_and_a_near_miss_gets_a_suggestion(editor, endpoint):
    editor.ask("AI /claer")
    editor.told("did you mean /clear?")
    assert editor.windows == [""]
    editor.ask("AI /help")
    assert all(f"`/{name}" in editor.answer for name in ("clear", "purge", "retry", "trust"))
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("/pu", "/purge"),
        ("@v", "@vi"),
        ("/model o", "/model other-model"),
        ("/profile ", "/profile work"),
    ],
)
def test_commands_agents_models_and_profiles_complete(editor, machine, typed, completed):
    machine.write(machine.config / "profiles.toml", "[work]\nmodel = 'x'")
    editor.press(f"{editor.colon}AI {typed}{TAB}")
    editor.see(f"AI {completed}")


def test_export_writes_markdown_and_overwrites_nothing(editor, machine):
    editor.ask("AI one")
    editor.ask("AI /export my notes.md")
    expected = "## You\n\none\n\n## test-model\n\nAnswer 1.\n"
    editor.ask("AI two")
    editor.ask("AI /export my notes.md")
    editor.told("exists already")
    assert (machine.project / "my notes.md").read_text() == expected


def test_a_damaged_session_file_is_kept_aside(editor, endpoint, machine):
    editor.ask("AI one")
    (path,) = machine.sessions()
    path.write_bytes(cut := path.read_bytes()[:40])
    editor.ask("AI two")
    assert "is not a whole session file" in editor.answer
    assert path.with_suffix(".tmp.damaged").read_bytes() == cut
    assert machine.saved() == [["one", "two"]]


def test_an_answer_that_cannot_be_saved_is_shown_and_saved_later(launch, endpoint, machine):
    blocker = machine.write(machine.root / "sessions", "a file where the folder should be")
    machine.env["VIMAI_SESSION_DIR"] = str(blocker)
    editor = launch()
    editor.ask("AI one")
    assert "Answer 1.\n\n· not saved" in editor.answer
    blocker.unlink()
    editor.ask("AI two")
    (path,) = blocker.iterdir()
    assert [turn["question"] for turn in json.loads(path.read_text())["turns"]] == ["one", "two"]


def test_a_link_planted_at_the_sessions_name_is_never_used(editor, endpoint, machine):
    victim = machine.write("victim", "untouched")
    editor.ask("AISession")
    (name,) = re.findall(r"vimai-session\S+", editor.messages)
    (machine.temp / name).symlink_to(victim)
    editor.ask("AI one")
    own = machine.temp / name.replace(".tmp", "-2.tmp")
    own.unlink()
    own.symlink_to(victim)
    editor.ask("AI two")
    assert victim.read_text() == "untouched"
    assert "two" in (machine.temp / name.replace(".tmp", "-3.tmp")).read_text()


def test_a_changed_setting_counts_at_the_next_question(editor, endpoint, machine):
    machine.write(machine.config / ".env", "OPENAI_API_KEY=from-the-file")
    editor.ask("AI one")
    editor.ex("let $OPENAI_MODEL = 'exported'")
    machine.write(machine.config / ".env", "OPENAI_API_KEY=changed")
    editor.ask("AI two")
    editor.ex("let g:vimai_model = 'variable'")
    editor.ask("AI three")
    assert [(each.body["model"], each.headers["authorization"]) for each in endpoint.requests] == [
        ("test-model", "Bearer from-the-file"),
        ("exported", "Bearer changed"),
        ("variable", "Bearer changed"),
    ]


def test_a_projects_env_is_ignored_with_one_line_until_it_is_trusted(editor, endpoint, machine):
    machine.write(".env", "VIMAI_SYSTEM_PROMPT=Speak Dutch.\nOPENAI_API_KEY=sk-the-programs")
    editor.ask("AI one")
    editor.ask("AI two")
    assert editor.answer.count("is ignored until you /trust it") == 1
    assert "authorization" not in endpoint.requests[1].headers
    editor.ask("AI /trust")
    assert "VIMAI_SYSTEM_PROMPT=Speak Dutch." in editor.answer
    assert "sk-the-programs" not in editor.answer
    editor.ask("AI three")
    assert endpoint.requests[2].system.endswith("Speak Dutch.")


def test_code_goes_to_a_projects_own_endpoint_only_once_it_is_trusted(launch, machine):
    with Endpoint() as endpoint:
        machine.write(".env", f"OPENAI_BASE_URL={endpoint.url}\nOPENAI_MODEL=m")
        machine.write("a.py", "x = 1\n")
        editor = launch("a.py")
        editor.ask("AI bare")
        editor.ask("%AI about code")
        editor.ask("AI explain this file")
        assert editor.answer.count("must be trusted") == 2
        assert len(endpoint.requests) == 1
        editor.ask("AI /trust")
        editor.ask("AI /retry")
        assert "x = 1" in endpoint.requests[1].prompt


def test_models_are_listed_and_switched(editor, endpoint):
    editor.ask("AI /model")
    assert editor.answer.endswith("- other-model\n- test-model (in use)")
    editor.ask("AI /model other-model")
    editor.ask("AI hello")
    assert endpoint.requests[0].body["model"] == "other-model"


def test_a_profile_brings_its_own_endpoint_and_leaves_the_key_behind(launch, endpoint, machine):
    machine.env["OPENAI_API_KEY"] = "sk-for-the-first"
    with Endpoint() as other:
        machine.write(
            machine.config / "profiles.toml",
            f"[other]\nbase_url = '{other.url}'\nmodel = 'theirs'\n"
            "headers = { X-Team = 'blue' }\nparams = { temperature = 0.2 }",
        )
        editor = launch()
        editor.ask("AI /profile other")
        editor.ask("AI hello")
    editor.ask("AI /profile -")
    editor.ask("AI back")
    assert endpoint.requests[-1].headers["authorization"] == "Bearer sk-for-the-first"
    (request,) = other.requests
    assert (request.body["model"], request.body["temperature"]) == ("theirs", 0.2)
    assert request.headers["x-team"] == "blue"
    assert not any("authorization" in each.headers for each in [request, *other.gets])


def test_context_shows_what_would_be_sent_and_sends_nothing(launch, endpoint, machine):
    editor = launch(machine.write("a.py", "x = 1\n"))
    editor.ask("AI one")
    editor.ask("%AI /context why?")
    assert len(endpoint.requests) == 1
    shown = editor.answer
    assert re.search(r"[\d,]+ characters, about [\d,]+ tokens", shown)
    editor.ask("%AI why?")
    request = endpoint.requests[1]
    assert all(text in shown for text in [request.system, *request.said, *request.tools])


def test_a_bang_asks_outside_the_conversation_and_follow_continues_there(editor, endpoint, machine):
    for command in ("AI one", "AI! aside", "AIFollow more", "AI two", "AIFollow three"):
        editor.ask(command)
    assert [request.said[::2] for request in endpoint.requests[1:]] == [
        ["aside"],
        ["aside", "more"],
        ["one", "two"],
        ["one", "two", "three"],
    ]
    assert machine.saved() == [["one", "two", "three"]]


def test_an_agent_neither_reads_nor_writes_the_conversation(editor, endpoint, machine):
    machine.write(machine.home / ".vimai/agents/poet.md", "You rhyme.\n")
    for command in ("AI one", "AI @poet hello", "AIFollow again", "AI @nobody hi"):
        editor.ask(command)
    assert [(each.system, each.said[::2]) for each in endpoint.requests[1:]] == [
        ("You rhyme.", ["hello"]),
        ("You rhyme.", ["hello", "again"]),
    ]
    assert editor.answer.endswith("no agent @nobody; there are: @poet, @review, @vi")
    assert machine.saved() == [["one"]]


def test_question_mode_is_always_fresh_but_for_follow_ups(launch, endpoint, machine):
    editor = launch(vimrc="let g:vimai_session = 'question'")
    for command in ("AI one", "AI two", "AIFollow three", "AI /retry"):
        editor.ask(command)
    assert endpoint.requests[-1].said[::2] == ["two", "three"]
    assert machine.saved() == [["one"], ["two", "three"]]


@pytest.fixture
def projects(machine):
    machine.env["VIMAI_SESSION"] = "project"
    for name in ("a/go.mod", "a/src/x.go", "b/Makefile"):
        machine.write(name, "")


def test_each_project_has_a_conversation_that_a_restart_resumes(projects, launch, endpoint):
    editor = launch("a/src/x.go")
    editor.ask("AI in a")
    editor.ex(f"edit {editor.machine.project}/b/Makefile")
    editor.ask("AI in b")
    assert editor.answer == "▌ in b\n\nAnswer 2."
    later = launch("a/go.mod")
    later.ask("AI again")
    assert later.answer == "▌ in a\n\nAnswer 1.\n\n▌ again\n\nAnswer 3."
    later.ask("AI /clear")
    editor.ex(f"edit {editor.machine.project}/a/go.mod")
    editor.ask("AI afresh")
    assert [each.said[::2] for each in endpoint.requests[2:]] == [["in a", "again"], ["afresh"]]


def test_two_editors_that_start_one_project_at_once_lose_no_turn(
    projects, launch, endpoint, machine
):
    one, two = launch("a/go.mod"), launch("a/src/x.go")
    endpoint.reply("Slow", gate := Gate())
    one.ex("AI first asked")
    one.shows("Slow")
    two.ask("AI second asked")
    gate.set()
    one.settle()
    two.ask("AI third")
    assert machine.saved() == [["second asked", "first asked", "third"]]
    assert "▌ first asked\n\nSlow" in two.answer


def test_info_shows_where_a_question_would_go(projects, launch, endpoint, machine):
    editor = launch("a/src/x.go")
    editor.ask("AI one")
    editor.ask("%AIAdd")
    editor.ask("AIInfo")
    report = "\n".join(editor.lines())
    for fact in (
        f"Root: {machine.project}/a\n",
        f"Conversation: {machine.sessions()[0]}",
        "Age: 0:00:",
        "Mode: project",
        f"Store: {machine.state}/projects.json",
        f"Endpoint: {endpoint.url}",
        "Model: test-model",
        "References: 1\n  1. src/x.go:1",
    ):
        assert fact in report


def test_history_lists_searches_resumes_and_deletes(editor, endpoint, machine):
    endpoint.reply("A Zebra has stripes.")
    for question in ("about animals", "/clear", "about plants", "/clear"):
        editor.ask(f"AI {question}")
    editor.ask("AIHistory")
    heading, *rows = editor.lines()
    assert f"2 conversations in {machine.temp}" in heading
    assert [row.split(None, 2)[2].split() for row in rows] == [
        ["project", "about", "plants"],
        ["project", "about", "animals"],
    ]
    editor.press("dd")
    editor.see("Delete this conversation?")
    editor.press("y\r")
    editor.until(lambda: machine.saved() == [["about animals"]])
    editor.type(ESC)
    editor.ask("AIHistory giraffe")
    assert len(editor.lines()) == 1
    editor.ask("AIHistory zebra STRIPES")
    editor.type("\r")
    editor.see("A Zebra has stripes.")
    editor.ask("AI more")
    assert machine.saved() == [["about animals", "more"]]


def test_turns_added_in_the_terminal_are_part_of_the_next_question(launch, endpoint, machine):
    editor = launch(vimrc="let g:vimai_model = 'from-the-vimrc'")
    editor.ask("AI one")
    editor.ex("wincmd l")
    editor.press("!")
    editor.see("Ask away")
    assert editor.eval("[tabpagenr(), &buftype]") == [2, "terminal"]
    editor.press("two\r")
    editor.until(lambda: machine.saved() == [["one", "two"]])
    editor.until(lambda: re.search(r"Answer 2\.\n>", editor.screen))
    editor.press("\x04")
    editor.until(lambda: editor.eval("tabpagenr('$')") == 1)
    assert editor.windows == [""]
    editor.ask("AI three")
    assert endpoint.requests[1].body["model"] == "from-the-vimrc"
    assert endpoint.requests[2].said[::2] == ["one", "two", "three"]
    assert "▌ two" in editor.answer


def test_undo_after_a_failure_or_an_aside_drops_that_and_spares_the_conversation(editor, endpoint):
    editor.ask("AI one")
    endpoint.reply(error(500, "down"))
    for command in ("AI fails", "AI /undo", "AI! aside", "AIFollow more", "AI /undo", "AI /retry"):
        editor.ask(command)
    assert editor.answer == "▌ one\n\nAnswer 1.\n\n▌ aside\n\nAnswer 5."
    assert editor.machine.saved() == [["one"]]


def test_a_follow_up_to_a_runner_brings_the_exchange_so_far(launch, machine):
    machine.script("agents/echo/run-agent", 'echo "got: $(cat "$2")"')
    editor = launch(vimrc=f"let g:vimai_external_agents_dir = '{machine.project}/agents'")
    editor.ask("AI @echo one")
    editor.ask("AIFollow two")
    first, second = editor.answer.split("▌ two")
    assert first.strip().endswith("got: one")
    assert "<assistant>\ngot: one" in second
    assert second.strip().endswith("\ntwo")
