"""Each way to install, with the real uv, from an empty home to an answer on the screen."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.editor import literal
from tests.support.machine import CHECKOUT, Machine
from tests.support.wait import until

pytestmark = [pytest.mark.e2e, pytest.mark.timeout(600)]

RUNTIME = ("main.py", "agents", "autoload", "doc", "hosts", "lua", "plugin", "syntax")
# What uv needs to reach the package index as the developer does.
NETWORK = ("UV_INDEX", "UV_DEFAULT_INDEX", "SSL_CERT_", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


def run(machine, *command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd or machine.project, env=machine.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def add_uv():
    """Give a machine uv, with the developer's cache of packages."""
    uv = os.environ.get("UV") or shutil.which("uv")
    assert uv, "uv IS NOT INSTALLED: run the tests with `uv run pytest`"
    settings = {name: os.environ[name] for name in os.environ if name.upper().startswith(NETWORK)}
    settings |= {
        "UV_CACHE_DIR": subprocess.check_output([uv, "cache", "dir"], text=True).strip(),
        "UV_PYTHON": os.path.realpath(sys.executable),
    }

    def add(machine):
        (machine.bin / "uv").symlink_to(uv)
        machine.env |= settings
        return machine

    return add


@pytest.fixture(scope="module")
def origin(tmp_path_factory, add_uv):
    """The author's machine. Its project is this checkout as it stands, committed."""
    author = add_uv(Machine(tmp_path_factory.mktemp("author"), CHECKOUT))
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file():
            shutil.copy2(CHECKOUT / name, author.write(name, ""))
    author.git("init")
    author.git("add", ".")
    author.git("commit", "--message", "All of it")
    return author


@pytest.fixture(scope="module")
def wheel(origin):
    for stray in (".env", "hosts/pi/.env", "vimai/__pycache__/a.pyc", "hosts/pi/node_modules/a.js"):
        origin.write(stray, "OPENAI_API_KEY=sk-private")
    run(origin, "uv", "build")
    (built,) = origin.project.glob("dist/*.whl")
    return built


@pytest.fixture
def user(machine, endpoint, add_uv):
    return add_uv(machine)


@pytest.fixture
def clone(user, origin):
    def into(folder):
        user.git("clone", origin.project.as_uri(), user.home / folder)
        return user.home / folder

    return into


def with_runtimepath(launch, folder):
    return launch(plugin=False, vimrc=f"let &runtimepath ..= ',' .. {literal(str(folder))}")


def assert_works(editor):
    editor.ask("AI hello")
    editor.see("Answer 1.")
    editor.ask("AI @vi hello")
    editor.see("Answer 2.")
    editor.ex("help vimai")
    assert editor.eval("expand('%:t')") == "vimai.txt"


def test_the_wheel_holds_the_package_and_the_runtime_files_and_nothing_else(origin, wheel):
    package = run(origin, "git", "ls-files", "vimai").splitlines()
    runtime = run(origin, "git", "ls-files", *RUNTIME).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == {*package, *(f"vimai/runtime/{name}" for name in runtime)}
    assert "vimai/runtime/hosts/claude/.claude-plugin/plugin.json" in names


def test_a_clone_on_the_runtimepath_answers(user, clone, launch):
    folder = clone("my plügins/vimai")
    run(user, "uv", "sync", cwd=folder)
    assert run(user, folder / ".venv/bin/vimai", "runtime-path") == str(folder)
    assert_works(with_runtimepath(launch, folder))


def test_a_native_package_answers(user, clone, launch, program):
    site = ".local/share/nvim/site" if os.path.basename(program).startswith("nvim") else ".vim"
    run(user, "uv", "sync", "--no-dev", cwd=clone(f"{site}/pack/plugins/start/vimai"))
    assert_works(launch(plugin=False))


def test_a_plugin_managers_clone_answers_and_stays_clean_for_its_update(user, clone, launch):
    folder = clone(".vim/plugged/vimai")
    run(user, "sh", "-c", "uv sync --no-dev --inexact", cwd=folder)
    editor = with_runtimepath(launch, folder)
    editor.ex(f"helptags {folder}/doc")
    assert_works(editor)
    assert run(user, "git", "status", "--porcelain", cwd=folder) == ""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_uv_tool_answers_without_being_on_path(user, origin, wheel, launch, source):
    wanted = wheel if source == "wheel" else f"git+{origin.project.as_uri()}"
    run(user, "uv", "tool", "install", wanted)
    folder = run(user, user.home / ".local/bin/vimai", "runtime-path")
    assert folder.startswith(str(user.home))
    assert_works(with_runtimepath(launch, folder))


def test_the_install_command_sets_up_a_bare_clone(clone, launch):
    editor = with_runtimepath(launch, clone("vimai"))
    editor.ask("AI hello")
    editor.shows(":AIInstall")
    editor.press(f"{editor.colon}AIInstall\r")
    until(lambda: "vimai is installed" in editor.messages, lambda: editor.screen, seconds=300)
    assert_works(editor)
