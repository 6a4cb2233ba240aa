"""Asks a running editor for its facts, in msgpack-RPC."""

import os
import socket
import time
from typing import Any

import msgpack

from vimai import paths
from vimai.editor.redaction import Facts
from vimai.errors import VimaiError

REQUEST, RESPONSE = 0, 1
# What a shared Vim's socket is called, and the one method that it answers.
SHARE_PREFIX, SHARE_METHOD = "vimai-editor-", "vimai_snapshot"

_MAX_REPLY_BYTES = 2**23
_TAKE = """
local script, full = ...
if vim.fn.exists('*vimai#snapshot#take') == 0 then
  vim.cmd('noautocmd source ' .. vim.fn.fnameescape(script))
end
return vim.fn['vimai#snapshot#take'](full)
"""


class GoneError(VimaiError):
    """Nothing listens at the address."""


def fetch(address: str, *, full: bool, seconds: float) -> Facts:
    """The facts of the editor at a socket's path or at HOST:PORT, or a VimaiError in time."""
    deadline = time.monotonic() + seconds
    try:
        with _connect(address, seconds) as connection:
            if os.path.basename(address).startswith(SHARE_PREFIX):
                return _call(connection, deadline, SHARE_METHOD, full)
            # Neovim answers this at once, but any other request only after the key it waits for.
            if _call(connection, deadline, "nvim_get_mode")["blocking"]:
                raise VimaiError(f"the editor at {address} is waiting for a key: press one there")
            script = str(paths.RUNTIME / "autoload/vimai/snapshot.vim")
            return _call(connection, deadline, "nvim_exec_lua", _TAKE, [script, int(full)])
    except TimeoutError:
        raise VimaiError(
            f"the editor at {address} did not answer in {seconds * 1000:.0f} ms: "
            "try again, or raise VIMAI_PROMPT_TIMEOUT_MS"
        ) from None
    except OSError as error:
        cause = error.strerror or error
        raise GoneError(f"no editor at {address} ({cause}): see `vimai editors`") from error
    except (ValueError, LookupError, TypeError, msgpack.UnpackException) as error:
        raise VimaiError(f"{address} does not answer as an editor: see `vimai editors`") from error


def _connect(address: str, seconds: float) -> socket.socket:
    host, _, port = address.rpartition(":")
    if host and port.isdigit() and "/" not in address:
        return socket.create_connection((host.strip("[]"), int(port)), seconds)
    if os.name != "posix":
        raise OSError("only HOST:PORT works on this system")
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(seconds)
        connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def _call(connection: socket.socket, deadline: float, method: str, *arguments: Any) -> Facts:
    request = [REQUEST, 1, method, arguments]
    connection.sendall(msgpack.packb(request, unicode_errors="surrogateescape"))
    messages = msgpack.Unpacker(unicode_errors="replace", max_buffer_size=_MAX_REPLY_BYTES)
    while (left := deadline - time.monotonic()) > 0:
        connection.settimeout(left)
        if not (data := connection.recv(2**16)):
            raise ConnectionResetError("it closed the connection")
        messages.feed(data)
        # A plugin's broadcast may come first.
        for _, _, error, result in (each for each in messages if each[0] == RESPONSE):
            if error:
                raise VimaiError(f"the editor could not take a snapshot: {error[1]}")
            return dict(result)
    raise TimeoutError
