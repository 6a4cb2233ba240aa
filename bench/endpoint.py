"""An endpoint on loopback that answers at once, from a process of its own."""

import json
import multiprocessing
import select
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection

_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nTransfer-Encoding: chunked\r\n\r\n"
_ENVELOPE = {
    "id": "chatcmpl-0123456789abcdefghijklmnopqrs",
    "object": "chat.completion.chunk",
    "created": 1_800_000_000,
    "model": "bench",
    "system_fingerprint": "fp_0123456789",
}


@dataclass(frozen=True)
class Reply:
    """Encoded ahead of time. The writes are `pause` seconds apart."""

    writes: list[bytes]
    pause: float = 0


@dataclass
class Request:
    """Its times are those of `time.monotonic`, which all processes share."""

    body: bytes
    arrived: float
    hung_up: float = 0


def text(pieces: Iterable[str], pause: float = 0) -> Reply:
    return _reply([{"content": piece} for piece in pieces], "stop", pause)


def tool_call(name: str, **arguments: str) -> Reply:
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": "call_0", "type": "function", "function": function}
    return _reply([{"tool_calls": [call]}], "tool_calls", 0)


def _reply(deltas: Iterable[object], finish: str, pause: float) -> Reply:
    writes = [_HEAD % b"text/event-stream", *(_event(delta, None) for delta in deltas)]
    writes.append(_event({}, finish) + _chunk(b"data: [DONE]\n\n") + _chunk(b""))
    return Reply(writes if pause else [b"".join(writes)], pause)


def _event(delta: object, finish: str | None) -> bytes:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
    data = json.dumps({**_ENVELOPE, "choices": [choice]}, separators=(",", ":"))
    return _chunk(f"data: {data}\n\n".encode())


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%s\r\n" % (len(data), data)


class Endpoint:
    def __init__(self) -> None:
        self._pipe, other = multiprocessing.Pipe()
        self._process = multiprocessing.Process(target=_serve, args=(other,), daemon=True)
        self._process.start()
        self.url = f"http://127.0.0.1:{self._pipe.recv()}/v1"

    def script(self, *replies: Reply) -> None:
        """Set the replies to the next requests."""
        self._pipe.send(replies)
        self._pipe.recv()

    def requests(self) -> list[Request]:
        """Those since the last script."""
        self._pipe.send(None)
        return list(self._pipe.recv())

    def close(self) -> None:
        self._process.kill()
        self._process.join()


_replies: deque[Reply] = deque()
_requests: list[Request] = []


def _serve(pipe: "Connection[object, tuple[Reply, ...] | None]") -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
    pipe.send(server.server_port)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if (replies := pipe.recv()) is not None:
                _requests.clear()
                _replies.clear()
                _replies.extend(replies)
            pipe.send(_requests)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        models = _chunk(b'{"data": [{"id": "bench"}]}')
        self.wfile.write(_HEAD % b"application/json" + models + _chunk(b""))

    def do_POST(self) -> None:
        request = Request(self.rfile.read(int(self.headers["Content-Length"])), time.monotonic())
        _requests.append(request)
        reply = _replies.popleft()
        for number, data in enumerate(reply.writes):
            wait = max(0, request.arrived + number * reply.pause - time.monotonic())
            # A client says nothing during an answer, so what can be read is its going.
            if number and select.select([self.connection], [], [], wait)[0]:
                request.hung_up = time.monotonic()
                raise ConnectionResetError
            self.wfile.write(data)
