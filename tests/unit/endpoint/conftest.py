import pytest


@pytest.fixture(autouse=True)
def _afresh(inside, mocker):
    """A later test's server may get an earlier one's port, and with it what was remembered."""
    from vimai.backends.endpoint import answer, environment

    mocker.patch.dict(answer._refused, clear=True)
    # It would change the environment of pytest's own children. tests/editor/backends tries it.
    mocker.patch.object(environment, "shield")
