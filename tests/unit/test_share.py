"""The socket that stands in for Vim's."""

import asyncio
import stat
from pathlib import Path

import msgpack
import pytest

from vimai.config import Settings
from vimai.editor import discovery, transport
from vimai.editor.share import shared
from vimai.errors import VimaiError


async def take(full):
    return {"name": "Vim", "pid": 7, "used": 0, "cwd": str(Path.cwd()), "full": full}


def while_shared(action, take=take):
    async def main():
        async with shared(take) as address:
            return await asyncio.to_thread(action, address)

    return asyncio.run(main())


@pytest.mark.parametrize("has_runtime_folder", [True, False])
def test_it_is_private_is_found_and_leaves_nothing(inside, has_runtime_folder):
    if not has_runtime_folder:
        inside.runtime.rmdir()

    def check(address):
        paths = [Path(address), Path(address).parent]
        assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o600, 0o700]
        found = discovery.best(Settings(prompt_timeout_ms=20000), inside.project, full=True)
        assert (found.address, found.name, found.facts["full"]) == (address, "Vim", True)
        return paths[1]

    assert not while_shared(check).exists()


@pytest.mark.parametrize(
    "data",
    [msgpack.packb([0, 1, "nvim_command", ["quit"]]), b"hello", b"\xdb\x7f" + b"\xff" * 2000],
    ids=["another method", "text", "too long"],
)
def test_any_other_request_is_hung_up_on(inside, data):
    async def main():
        async with shared(take) as address:
            reader, writer = await asyncio.open_unix_connection(address)
            writer.write(data)
            assert await reader.read() == b""
            writer.close()
            return await asyncio.to_thread(transport.fetch, address, full=False, seconds=20)

    assert asyncio.run(main())["name"] == "Vim"


def test_a_failure_in_the_editor_reaches_the_caller(inside):
    async def fail(full):
        raise VimaiError("E123")

    with pytest.raises(VimaiError, match="could not take a snapshot: E123"):
        while_shared(lambda address: transport.fetch(address, full=False, seconds=20), fail)


def test_a_folder_that_cannot_hold_a_socket_gets_one_line(inside, monkeypatch):
    deep = inside.runtime / ("d" * 120)
    deep.mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(deep))
    with pytest.raises(VimaiError, match=r"cannot share in .*set XDG_RUNTIME_DIR"):
        while_shared(print)
    assert not list(deep.iterdir())
