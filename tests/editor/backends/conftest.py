from contextlib import ExitStack, closing

import pytest

from tests.support.doors import ChatDoor, EditorDoor


@pytest.fixture
def enter(in_editor, launch, machine):
    """Start `vimai chat` or an editor, for a test that is marked `every_door`."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(
            closing(EditorDoor(machine, launch()) if in_editor else ChatDoor(machine))
        )


@pytest.fixture
def door(enter):
    return enter()
