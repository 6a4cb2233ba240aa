"""A server of Anthropic's Messages API that answers from a script, for real coding agents."""

import json
from collections import deque
from dataclasses import dataclass
from itertools import count

from tests.support import loopback


@dataclass
class Thought:
    text: str


@dataclass
class Asked:
    """A request, as it arrived."""

    body: dict

    @property
    def said(self):
        """All of the conversation, as one text to search."""
        return json.dumps(self.body["messages"], ensure_ascii=False)

    @property
    def tools(self):
        return sorted(tool["name"] for tool in self.body.get("tools", []))

    @property
    def results(self):
        """What each tool call gave, in the order of the calls."""
        found = {
            block["tool_use_id"]: json.dumps(block["content"], ensure_ascii=False)
            for message in self.body["messages"]
            for block in message["content"]
            if isinstance(block, dict) and block["type"] == "tool_result"
        }
        return [found[key] for key in sorted(found)]


class Model(loopback.Server):
    """With nothing scripted, request number N is answered with `Answer N.`"""

    def __init__(self, listener):
        super().__init__(_Handler, listener)
        self.requests = []
        self.replies = deque()
        self.numbers = count()

    def reply(self, *blocks, stop=None):
        """Script the next reply: texts, Thoughts and (tool, arguments), or one HTTP status."""
        self.replies.append((blocks, stop))


class _Handler(loopback.Handler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            return self._refuse(404)
        self.server.requests.append(Asked(body))
        unscripted = ([f"Answer {len(self.server.requests)}."], None)
        blocks, stop = self.server.replies.popleft() if self.server.replies else unscripted
        if isinstance(blocks[0], int):
            return self._refuse(blocks[0])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        message = {"id": f"msg_{next(self.server.numbers)}", "type": "message", "role": "assistant"}
        usage = {"input_tokens": 20, "cache_read_input_tokens": 10, "output_tokens": 1}
        rest = {"model": body["model"], "content": [], "usage": usage}
        self._send("message_start", message=message | rest)
        for index, block in enumerate(blocks):
            start, *deltas = self._pieces(block)
            self._send("content_block_start", index=index, content_block=start)
            for delta in deltas:
                self._send("content_block_delta", index=index, delta=delta)
            self._send("content_block_stop", index=index)
        stop = stop or ("tool_use" if isinstance(blocks[-1], tuple) else "end_turn")
        self._send("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 12})
        return self._send("message_stop")

    def _pieces(self, block):
        if isinstance(block, str):
            return {"type": "text", "text": ""}, {"type": "text_delta", "text": block}
        if isinstance(block, Thought):
            return (
                {"type": "thinking", "thinking": "", "signature": ""},
                {"type": "thinking_delta", "thinking": block.text},
                {"type": "signature_delta", "signature": "c2lnbmVk"},
            )
        name, arguments = block
        key = f"toolu_{next(self.server.numbers):04}"
        return (
            {"type": "tool_use", "id": key, "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )

    def _send(self, kind, **fields):
        self.wfile.write(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
        )

    def _refuse(self, code):
        error = {"type": "api_error", "message": f"scripted {code}"}
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"type": "error", "error": error}).encode())
