import os
import shutil
import signal
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.editor import Editor
from tests.support.endpoint import Endpoint
from tests.support.machine import Machine, install

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with SIGINT ignored, which every child here would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--unusual-vimrc", action="store_true", help="add tests/support/unusual.vim")


def pytest_collection_modifyitems(items):
    if os.environ.get("RUN_E2E") != "1":
        for item in items:
            if item.get_closest_marker("e2e"):
                item.add_marker(pytest.mark.skip(reason="needs RUN_E2E=1"))


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    return install(tmp_path_factory.mktemp("plugin") / "my plügins" / "vimai")


@pytest.fixture
def machine(plugin):
    # Not tmp_path: the path of a Unix socket must be short.
    with tempfile.TemporaryDirectory(prefix="vt", ignore_cleanup_errors=True) as root:
        yield Machine(Path(root).resolve(), plugin)


@pytest.fixture
def inside(machine, mocker, monkeypatch):
    """The scratch machine, with this very process moved into it."""
    mocker.patch.dict(os.environ, machine.env, clear=True)
    mocker.patch.object(tempfile, "tempdir", None)
    mocker.patch("vimai.paths.RUNTIME", machine.plugin)
    monkeypatch.chdir(machine.project)
    return machine


@pytest.fixture
def endpoint(machine):
    """A scripted endpoint that the machine is set up to use."""
    with closing(Endpoint()) as server:
        machine.use(server)
        yield server


@pytest.fixture(scope="session", params=["vim", "nvim"])
def program(request):
    """Each editor in turn: the one on PATH, or the one that TEST_VIM or TEST_NVIM names."""
    name = os.environ.get(f"TEST_{request.param.upper()}", request.param)
    return shutil.which(name) or pytest.fail(
        f"{name} IS NOT INSTALLED, so vimai is untested in it: install it, "
        f"or set TEST_{request.param.upper()} to its path",
        pytrace=False,
    )


@pytest.fixture
def launch(program, machine, request):
    """Start the editor: `launch(*files, vimrc=...)`. A script error fails the test."""
    unusual = request.config.getoption("--unusual-vimrc")
    editors = []
    with ExitStack() as stack:

        def start(*files, **options):
            editor = Editor(program, machine, *files, unusual=unusual, **options)
            editors.append(stack.enter_context(closing(editor)))
            return editor

        yield start
        for editor in editors:
            editor.check()


@pytest.fixture
def editor(launch, endpoint):
    return launch()
