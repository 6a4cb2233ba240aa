import io
import os
import subprocess
import sys

import pytest

from vimai import cli


@pytest.fixture
def vimai(inside, mocker, capsys):
    """Run the command in this process, which spares each test the import of LangChain."""

    def run(*arguments, stdin="", env=None):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        mocker.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        mocker.patch.object(sys, "argv", ["vimai", *map(os.fspath, arguments)])
        os.environ.clear()
        os.environ.update(inside.env | (env or {}))
        return subprocess.CompletedProcess(arguments, cli.main(), *capsys.readouterr())

    return run
