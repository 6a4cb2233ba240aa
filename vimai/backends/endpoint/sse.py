"""Server-sent events, in the dialects that servers really speak, as plain chunks.

The SDK fails on an event with no data, on a byte that is not UTF-8 and on an odd token count, and
it overlooks an error that is not spelt its way.
"""

import json
from typing import Any

Chunk = dict[str, Any]

# Passed on as it is: the SDK knows it.
DONE: Chunk = {"done": True}

_COUNTS = ("prompt_tokens", "completion_tokens")


def parse(event: bytes, *, is_whole: bool = True) -> Chunk | None:
    """None if the event has no data, and {} if it says nothing."""
    data, is_error = [], False
    for line in event.removeprefix(b"\xef\xbb\xbf").splitlines():
        name, colon, value = line.partition(b":")
        is_error |= name == b"error" or (name == b"event" and value.strip() == b"error")
        if colon and name in (b"data", b"error"):
            data.append(value)
    if not data:
        return None
    text = b"\n".join(data).decode(errors="replace").strip()
    if text == "[DONE]":
        return DONE
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        is_broken = is_whole and text.startswith("{")
        return {"error": f"not JSON: {text}"} if is_broken else {"error": text} if is_error else {}
    return {"error": document} if is_error else plain(document)


def plain(document: Any) -> Chunk:
    """What a chunk, or a whole completion, has to say: `error`, or `delta`, `finish`, `usage`."""
    try:
        choice = (document.get("choices") or [{}])[0] or {}
        if document.get("error") or document.get("object") == "error":
            return {"error": document.get("error") or document}
        if choice.get("error"):
            return {"error": choice["error"]}
        fields = choice.get("delta") or choice.get("message") or {}
        delta = {name: value for name, value in fields.items() if value and name != "role"}
        if isinstance(blocks := delta.get("content"), list):
            delta["content"] = "".join(each.get("text") or "" for each in blocks)
        counts = document.get("usage") or {}
        usage = {name: counts[name] for name in _COUNTS if type(counts.get(name)) is int}
    except (AttributeError, KeyError, TypeError):
        return {"error": f"not a chunk of an answer: {document}"} if document else {}
    said = {"delta": delta, "finish": str(choice.get("finish_reason") or ""), "usage": usage}
    return {name: value for name, value in said.items() if value}


def encode(chunk: Chunk) -> bytes:
    """The event as OpenAI itself would send it."""
    if chunk is DONE:
        return b"data: [DONE]\n\n"
    if "error" not in chunk:
        choice = {"delta": chunk.get("delta", {}), "finish_reason": chunk.get("finish")}
        chunk = {"choices": [choice], "usage": chunk.get("usage")}
    return f"data: {json.dumps(chunk)}\n\n".encode()
