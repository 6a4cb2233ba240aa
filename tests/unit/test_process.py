import asyncio
from contextlib import suppress

import psutil
import pytest

from tests.support.wait import has_ended, until
from vimai import process


@pytest.mark.parametrize("steps", range(1, 8))
def test_a_cancel_at_any_step_of_a_start_leaves_no_child(machine, steps):
    pid = machine.write("pid", "")

    async def hold():
        async with process.spawn(["sh", "-c", "sleep 600 & echo $! > pid; wait"], cwd=pid.parent):
            await asyncio.Event().wait()

    async def cancel():
        before = set(psutil.Process().children())
        task = asyncio.create_task(hold())
        while set(psutil.Process().children()) <= before:
            await asyncio.sleep(0)
        for _ in range(1, steps):
            await asyncio.sleep(0)
        child = psutil.Process(int(until(pid.read_text)))
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        return child

    child = asyncio.run(cancel())
    until(lambda: has_ended(child))
