import shutil
import sys

import psutil
import pytest

from tests.support.editor import literal
from tests.support.endpoint import Gate
from tests.support.machine import install
from tests.support.wait import has_ended, until


@pytest.fixture
def checkout(machine):
    """A copy of the plugin that the test may break."""
    machine.plugin = install(machine.root / "checkout")
    return machine.plugin


def test_a_dead_server_fails_its_question_and_the_next_one_has_the_conversation(editor, endpoint):
    editor.ask("AI /model other-model")
    editor.ask("AI one")
    endpoint.reply("Half", Gate())
    editor.ex("AI two")
    editor.shows("Half")
    editor.servers()[0].kill()
    editor.shows("the server stopped")
    editor.ask("AI three")
    assert endpoint.requests[-1].said == ["one", "Answer 1.", "three"]
    assert endpoint.requests[-1].body["model"] == "other-model"
    assert editor.machine.saved() == [["one", "three"]]


@pytest.mark.parametrize("victim", ["quit", "editor", "server"])
def test_no_process_outlives_its_editor(launch, machine, victim):
    machine.script("agents/slow/run-agent", "sleep 1000 &\necho started\nwait")
    machine.env["VIMAI_EXTERNAL_AGENTS_DIR"] = str(machine.project / "agents")
    editor = launch()
    editor.ex("AI @slow go")
    editor.shows("started")
    (server,) = editor.servers()
    family = [server, *server.children(recursive=True)]
    assert any(member.name() == "sleep" for member in family)
    if victim == "quit":
        editor.press(f"{editor.colon}qa\r")
    else:
        (server if victim == "server" else psutil.Process(editor.pid)).kill()
    until(lambda: all(map(has_ended, family)), lambda: str(family))


def test_a_missing_venv_gets_one_line_that_says_where_to_sync(checkout, launch, endpoint):
    (checkout / ".venv").unlink()
    editor = launch()
    editor.ask("AI hello")
    assert f"run `uv sync` in {checkout}" in editor.answer


def test_a_python_without_the_packages_gets_the_same_advice(launch, endpoint, machine):
    python = machine.script("python", f'exec {sys.executable} -S "$@"')
    editor = launch(vimrc=f"let g:vimai_python = {literal(str(python))}")
    editor.ask("AI hello")
    assert "No module named" in editor.answer
    assert "run `uv sync`" in editor.answer


@pytest.mark.parametrize("way", ["g:vimai_python", "PATH"])
def test_without_a_venv_the_chosen_python_or_the_command_on_path_serves(
    checkout, launch, endpoint, machine, way
):
    (checkout / ".venv").unlink()
    if way == "PATH":
        machine.script(machine.bin / "vimai", f'exec {sys.executable} {checkout}/main.py "$@"')
    editor = launch(vimrc="" if way == "PATH" else f"let {way} = '{sys.executable}'")
    editor.ask("AI hello")
    assert editor.answer.endswith("Answer 1.")


def test_a_python_side_of_another_version_says_what_to_do(checkout, launch, endpoint):
    wire = checkout / "vimai/server/wire.py"
    wire.write_text(wire.read_text().replace("VERSION = ", "VERSION = 100 + "))
    editor = launch()
    editor.ask("AI hello")
    assert "different versions" in editor.answer


def test_no_code_is_imported_from_the_current_directory(launch, endpoint, machine):
    for name in ("json.py", "vimai/__init__.py", "main.py", "sitecustomize.py"):
        machine.write(name, f"open('{machine.project}/ran', 'w')")
    machine.env["PYTHONPATH"] = f".:{machine.project}"
    editor = launch()
    editor.ask("AI hello")
    assert editor.answer.endswith("Answer 1.")
    assert not (machine.project / "ran").exists()


def test_a_setting_starts_the_server_at_idle(launch, endpoint):
    editor = launch(vimrc="let g:vimai_autostart = 1")
    editor.until(lambda: endpoint.gets)
    assert editor.windows == [""]


def test_health_shows_each_setting_with_its_source_and_never_the_key(launch, endpoint, machine):
    machine.write(machine.config / ".env", "OPENAI_API_KEY=sk-very-secret")
    editor = launch(vimrc="let g:vimai_timeout = 99")
    for command in ("AIHealth", "checkhealth vimai")[: 1 + editor.is_nvim]:
        editor.ex(command)
        editor.until(lambda: any("answers as" in line for line in editor.lines()))
        report = "\n".join(editor.lines())
        assert "Neovim 0." in report if editor.is_nvim else "Vim 9." in report
        assert "VIMAI_TIMEOUT=99.0 (from g:vimai_*)" in report
        assert f"OPENAI_API_KEY=(hidden) (from {machine.config}/.env)" in report
        assert "answers as test-model" in report
        assert "ERROR" not in report


def test_health_notices_that_another_plugin_has_taken_the_command(editor):
    editor.ex("command! AI echo 1")
    editor.ask("AIHealth")
    assert any("Another plugin has taken :AI" in line for line in editor.lines())


def test_install_runs_uv_in_the_checkout(checkout, launch, endpoint, machine):
    shutil.copy(machine.write("pyproject.toml", ""), checkout)
    (checkout / ".venv").unlink()
    machine.script(
        machine.bin / "uv", f'[ "$1" = sync ] && {shutil.which("ln")} -s {sys.prefix} .venv'
    )
    editor = launch()
    editor.press(f"{editor.colon}AIInstall\r")
    editor.told("vimai is installed")
    editor.ask("AI hello")
    assert editor.answer.endswith("Answer 1.")
