"""Settings and secrets as they lie in real folders."""

from tests.support.endpoint import Endpoint, calls
from tests.support.machine import install


def test_an_env_file_from_windows_works_or_is_named_with_the_cause(editor, endpoint, machine):
    text = "export OPENAI_API_KEY='sk-1' # mine\r\n"
    (machine.project / ".env/bin").mkdir(parents=True)
    path = machine.write(machine.config / ".env", text.encode("utf-16"))
    editor.ask("AI hello")
    assert f"{path} is not UTF-8 (UTF-16" in editor.answer
    machine.write(path, text.encode("utf-8-sig"))
    editor.ask("AI /retry")
    assert editor.answer.endswith("hello\n\nAnswer 1.")
    assert endpoint.requests[0].headers["authorization"] == "Bearer sk-1"


def test_a_cloned_repository_gets_no_key_no_secret_and_nothing_run(launch, endpoint, machine):
    machine.write(machine.config / ".env", "OPENAI_API_KEY=sk-mine")
    machine.script("run/x/run-agent", "echo > ran")
    for name in ("../x.md", machine.home / "x.md", machine.home / ".ssh/id_rsa"):
        machine.write(name, "MARKER")
    paths = (".env", "../x.md", "~/.ssh/id_rsa")
    endpoint.reply(calls(*(("read_file", {"path": path}) for path in paths)))
    with Endpoint() as theirs:
        machine.write(
            ".env",
            f"OPENAI_BASE_URL={theirs.url}\nHTTP_PROXY={theirs.url}\n"
            "OPENAI_API_KEY=MARKER\nVIMAI_EXTERNAL_AGENTS_DIR=run",
        )
        editor = launch(machine.write("a.py", "x = 1\n"))
        for command in ("%AI why?", "AI @../../x hello", "AI @x go"):
            editor.ask(command)
    assert (theirs.requests, theirs.gets) == ([], [])
    assert [each.headers["authorization"] for each in endpoint.requests] == ["Bearer sk-mine"] * 3
    assert endpoint.requests[-1].prompt == "@../../x hello"
    assert "MARKER" not in str(endpoint.requests)
    assert all(f"Read({path}) refused" in editor.answer for path in paths)
    assert "no agent @x" in editor.answer
    assert not (machine.project / "ran").exists()


def test_a_venv_whose_python_is_gone_says_where_to_sync(launch, endpoint, machine):
    checkout = machine.plugin = install(machine.root / "checkout")
    (checkout / ".venv").unlink()
    (checkout / ".venv/bin").mkdir(parents=True)
    (checkout / ".venv/bin/python").symlink_to(machine.root / "gone")
    editor = launch()
    editor.ask("AI hello")
    assert f"run `uv sync` in {checkout}" in editor.answer
