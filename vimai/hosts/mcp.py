"""An MCP server for one tool: JSON-RPC, one message a line.

The official SDK would add a second to each start of the agent, and 28 packages, for four methods.
"""

import asyncio
import json
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

from vimai.backends import tool_calls
from vimai.tool import Tool

# Newest last. A client of a later revision falls back to the `initialize` handshake of these.
VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")

_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602

_Object = dict[str, Any]


class _ProtocolError(Exception):
    """Its arguments are a JSON-RPC code and a message."""


def serve(tool: Tool, lines: Iterable[bytes]) -> Iterator[str]:
    """The line that answers each request."""
    for line in filter(bytes.strip, lines):
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            reply: object = _failure(None, _PARSE_ERROR, "not JSON")
        else:
            if isinstance(message, list) and message:
                reply = list(filter(None, (_reply(tool, each) for each in message)))
            else:
                reply = _reply(tool, message)
        if reply:
            yield json.dumps(reply)


def _reply(tool: Tool, message: object) -> _Object | None:
    if not isinstance(message, dict):
        return _failure(None, _INVALID_REQUEST, "a request must be an object")
    if "id" not in message or "method" not in message:
        return None
    try:
        result = _result(tool, message["method"], message.get("params") or {})
    except _ProtocolError as error:
        return _failure(message["id"], *error.args)
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def _failure(number: object, code: int, message: str) -> _Object:
    return {"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": message}}


def _result(tool: Tool, method: object, parameters: object) -> _Object:
    if not isinstance(parameters, dict):
        raise _ProtocolError(_INVALID_PARAMS, "params must be an object")
    match method:
        case "initialize":
            asked = parameters.get("protocolVersion")
            return {
                "protocolVersion": asked if asked in VERSIONS else VERSIONS[-1],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "vimai", "version": version("vimai")},
            }
        case "ping":
            return {}
        case "tools/list":
            names = {"name": tool.name, "title": tool.title, "description": tool.description}
            hints = {"readOnlyHint": True, "openWorldHint": False}
            return {"tools": [{**names, "inputSchema": tool.schema, "annotations": hints}]}
        case "tools/call" if parameters.get("name") == tool.name:
            return _call(tool, parameters.get("arguments") or {})
        case "tools/call":
            raise _ProtocolError(_INVALID_PARAMS, f"the only tool is {tool.name}")
    raise _ProtocolError(_NO_SUCH_METHOD, "method not found")


def _call(tool: Tool, arguments: object) -> _Object:
    call = tool_calls.check(tool.name, json.dumps(arguments), [tool], position=0)
    text, problem = asyncio.run(tool_calls.run(call))
    return {"content": [{"type": "text", "text": text}], "isError": bool(problem)}
