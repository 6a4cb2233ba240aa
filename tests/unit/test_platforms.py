"""The paths that only Windows or macOS takes, with that system's facts put in place here."""

import asyncio
import os
import signal
import socket
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.support.wait import has_ended, until
from vimai import files, process
from vimai.chat import archive
from vimai.config import Settings
from vimai.editor import share, sockets, transport
from vimai.errors import VimaiError
from vimai.hosts import launch

POSIX_ONLY = {"geteuid", "getuid", "killpg", "setsid", "fork"}


@pytest.fixture
def windows(inside, mocker):
    """Each module gets its own `os`: the real one's name decides which paths pathlib makes."""
    kept = {name: value for name, value in vars(os).items() if name not in POSIX_ONLY}
    for module in (files, launch, process, share, sockets, transport):
        mocker.patch.object(module, "os", SimpleNamespace(**kept | {"name": "nt"}))
    return inside


@pytest.fixture
def macos(inside, monkeypatch):
    """No runtime folder, and a TMPDIR that is behind a link and ends in a slash."""
    (inside.root / "var").symlink_to(inside.temp)
    monkeypatch.setenv("TMPDIR", f"{inside.root}/var/")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(inside.root / "missing"))
    return inside


async def facts(full):
    return {"full": full}


def test_windows_keeps_conversations_in_the_folder_that_temp_names(windows, monkeypatch):
    monkeypatch.delenv("TMPDIR")
    monkeypatch.setenv("TEMP", str(windows.home))
    assert archive.folder(Settings()) == windows.home


def test_windows_owns_plain_files_without_a_user_id(windows):
    (windows.project / "link").symlink_to(windows.write("plain", ""))
    assert files.is_own(os.lstat("plain"))
    assert not files.is_own(os.lstat("link"))


def test_windows_ends_a_childs_children_without_a_process_group(windows):
    async def family():
        before = set(psutil.Process().children())
        async with process.spawn(["sh", "-c", "sleep 1000 & echo $!; wait"]) as child:
            grandchild = psutil.Process(int(await child.stdout.readline()))
            started = set(psutil.Process().children()) - before
            assert [each.pid for each in started] == [child.pid]
            return [*started, grandchild]

    members = asyncio.run(family())
    until(lambda: all(map(has_ended, members)))


def test_windows_waits_for_a_coding_agent_and_passes_on_its_status(windows, mocker):
    handle = mocker.patch("signal.signal")
    command = [sys.executable, "-c", "open('ran', 'w').close(); raise SystemExit(7)"]
    assert launch._become(command, windows.home, windows.env) == 7
    assert (windows.home / "ran").exists()
    assert [call.args[0] for call in handle.call_args_list] == [signal.SIGINT]


def test_windows_looks_for_no_sockets(windows):
    with closing(socket.socket(socket.AF_UNIX)) as listener:
        listener.bind(str(windows.runtime / "nvim.1.0"))
        assert sockets.addresses() == []


def test_windows_says_that_a_named_pipe_will_not_do(windows):
    with pytest.raises(VimaiError, match="only HOST:PORT works"):
        transport.fetch(r"\\.\pipe\nvim.1.0", full=False, seconds=1)


def test_windows_reaches_an_editor_by_host_and_port(windows):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with pytest.raises(VimaiError, match="did not answer"):
            transport.fetch(f"127.0.0.1:{listener.getsockname()[1]}", full=False, seconds=0.2)
        with listener.accept()[0] as connection:
            assert b"nvim_get_mode" in connection.recv(100)


def test_windows_says_that_it_cannot_share(windows):
    with pytest.raises(VimaiError, match="sharing needs Unix sockets"):
        asyncio.run(share.shared(facts).__aenter__())


def test_macos_keeps_conversations_in_tmpdir(macos):
    assert archive.folder(Settings()).samefile(macos.temp)


def test_macos_finds_neovim_in_tmpdir(macos):
    folder = Path(tempfile.gettempdir(), "nvim.me/Ab12Cd")
    folder.mkdir(parents=True)
    with closing(socket.socket(socket.AF_UNIX)) as listener:
        listener.bind(str(folder / "nvim.1.0"))
        assert sockets.addresses() == [str(folder / "nvim.1.0")]


def test_macos_shares_in_tmpdir_by_a_name_that_fits_its_sockets(macos):
    async def found():
        async with share.shared(facts) as address:
            assert sockets.addresses() == [address]
            assert await asyncio.to_thread(transport.fetch, address, full=True, seconds=30)
            return Path(address).relative_to(os.environ["TMPDIR"])

    usual = Path("/var/folders/zz", "x" * 30, "T")
    assert len(bytes(usual / asyncio.run(found()))) < 104
