"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import select
import threading
from collections import deque
from dataclasses import dataclass, field

from tests.support import loopback

# A step that drops the connection, and one that ends the body, with no finish reason.
DROP, STOP_SHORT = object(), object()
# A first step that closes the connection before any reply.
HANG_UP = object()


class Gate(threading.Event):
    """A step that holds the stream until the test calls `set()`, or the client hangs up."""


class Pause(Gate):
    """A step that holds the stream for a while."""

    def __init__(self, seconds):
        super().__init__()
        self.seconds = seconds

    def wait(self, timeout):
        self.seconds -= timeout
        return super().wait(timeout) or self.seconds <= 0


@dataclass
class Status:
    """A whole reply that is not a stream."""

    code: int
    body: dict | str | bytes = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    """A chat request, as it arrived."""

    path: str
    headers: dict
    body: dict
    hung_up: bool = False
    port: int = 0
    """The client's, which tells one connection from another."""

    @property
    def prompt(self):
        return [m for m in self.body["messages"] if m["role"] == "user"][-1]["content"]

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def said(self):
        """The content of every message but the system's."""
        return [m["content"] for m in self.body["messages"] if m["role"] != "system"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def results(self):
        return [m["content"] for m in self.body["messages"] if m["role"] == "tool"]


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def calls(*uses):
    """A step that calls tools, each given as (name, arguments)."""
    listed = [
        {
            "index": n,
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for n, (name, arguments) in enumerate(uses)
    ]
    return delta("tool_calls", tool_calls=listed)


def error(code, message, /, **fields):
    return Status(code, {"error": {"message": message, **fields}})


def event(chunk):
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


class Endpoint(loopback.Server):
    """With nothing scripted, request number N is answered with `Answer N.`"""

    def __init__(self, tls=None):
        super().__init__(_Handler, tls and tls.wrap_socket(loopback.listen(), server_side=True))
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.gets = []
        self.models = ["test-model", "other-model"]
        self.replies = deque()

    def reply(self, *steps):
        """Script the next reply. A step is text, a chunk, raw bytes, a Gate, DROP or STOP_SHORT."""
        self.replies.append(steps)


class _Handler(loopback.Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.gets.append(Seen(self.path, self._headers(), {}, port=self.client_address[1]))
        models = self.server.models
        if not self.path.endswith("/v1/models"):
            models = Status(404, "Not Found")
        elif isinstance(models, list):
            models = Status(200, {"object": "list", "data": [{"id": name} for name in models]})
        self._whole(models)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = Seen(self.path, self._headers(), body, port=self.client_address[1])
        self.server.requests.append(seen)
        if not self.path.partition("?")[0].endswith("/v1/chat/completions"):
            return self._whole(Status(404, "Not Found"))
        replies = self.server.replies
        steps = replies.popleft() if replies else ("Answer ", f"{len(self.server.requests)}.")
        if steps and steps[0] is HANG_UP:
            self.close_connection = True
            return None
        if steps and isinstance(steps[0], Status):
            return self._whole(steps[0])
        try:
            return self._stream(steps)
        except OSError:
            seen.hung_up = self.close_connection = True

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def _whole(self, status):
        is_json = isinstance(status.body, dict)
        data = json.dumps(status.body) if is_json else status.body
        data = data if isinstance(data, bytes) else data.encode()
        self.send_response(status.code)
        kind = {"Content-Type": "application/json" if is_json else "text/html"}
        for name, value in {**kind, "Content-Length": len(data), **status.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, steps):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        finished = False
        for step in steps:
            if step is DROP:
                self.close_connection = True
                return
            if step is STOP_SHORT:
                break
            if isinstance(step, Gate):
                self._hold(step)
            elif isinstance(step, dict):
                finished |= any(each.get("finish_reason") for each in step.get("choices", []))
                self._chunk(event(step))
            else:
                self._chunk(step if isinstance(step, bytes) else event(delta(content=step)))
        else:
            usage = {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42}
            stop = b"" if finished else event(delta("stop"))
            self._chunk(stop + event({"choices": [], "usage": usage}) + b"data: [DONE]\n\n")
        self._chunk(b"")

    def _hold(self, gate):
        while not gate.wait(0.002):
            if self.server.closed.is_set() or select.select([self.connection], [], [], 0)[0]:
                raise ConnectionResetError

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
