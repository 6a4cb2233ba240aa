"""Put one reply together from its deltas: text, reasoning and tool calls."""

import json
import secrets
from typing import Any

from langchain_core.messages import AIMessageChunk

from vimai import log
from vimai.backends import tool_calls
from vimai.errors import VimaiError
from vimai.events import Kind, Message, Part, Usage, well_formed

# Of tool calls and other fields that are never shown, so that no other limit sees them.
MAX_CHARACTERS = 2**24

_OPEN, _CLOSE = "<think>", "</think>"


class Reply:
    def __init__(self) -> None:
        self.finish = ""
        self.usage: Usage | None = None
        self.started = False
        self._size = 0
        self._calls: list[dict[str, Any]] = []
        self._indexed: dict[object, dict[str, Any]] = {}
        self._content: list[str] = []
        self._own: dict[str, list[Any]] = {}
        self._thinking = _Thinking()
        self._halves: dict[Kind, str] = {}

    @property
    def has_calls(self) -> bool:
        return bool(self._calls)

    def add(self, chunk: AIMessageChunk) -> list[Part]:
        """Take a chunk, and return what there is to show."""
        content = str(chunk.content)
        rest = chunk.additional_kwargs.get("deltas", [{}])[0].get("delta", {})
        # Gemini adds a detail, as in "content_filter: PROHIBITED_CONTENT".
        finish = chunk.response_metadata.get("finish_reason", self.finish)
        self.finish = finish.lower().partition(":")[0]
        if counts := chunk.usage_metadata:
            self.usage = Usage(counts["input_tokens"], counts["output_tokens"])
        self.started |= bool(content or rest)
        self._size += len(content) + len(str(rest))
        if self._size > MAX_CHARACTERS:
            raise VimaiError("the reply was stopped at the limit of 16 MiB")
        for field, value in rest.items():
            if field == "tool_calls":
                self._add_calls(value if isinstance(value, list) else [value])
            elif field == "refusal":
                content += str(value)
            else:
                self._own.setdefault(field, []).append(value)
        parts = []
        thought = rest.get("reasoning_content") or rest.get("reasoning")
        if isinstance(thought, str) and (thought := self._whole("reasoning", thought)):
            parts.append(Part("reasoning", thought))
        if content:
            self._content.append(content)
            parts += self._thinking.split(self._whole("text", content))
        return parts

    def rest(self) -> list[Part]:
        """What was held back in case it became a tag, or a character."""
        return self._thinking.split(well_formed(self._halves.pop("text", "")), last=True)

    def _whole(self, kind: Kind, text: str) -> str:
        """JSON writes an emoji as two halves, and a server may send each in its own event."""
        text = self._halves.pop(kind, "") + text
        if "\ud800" <= text[-1] <= "\udbff":
            text, self._halves[kind] = text[:-1], text[-1]
        return well_formed(text)

    def message(self) -> tuple[Message, list[tuple[str, str]]]:
        """The message to send back, and each call's name and arguments as they were written."""
        written, ids = [], set()
        for call in self._calls:
            function = call["function"]
            arguments = function["arguments"].strip() or "{}"
            written.append((clean(function["name"]), clean(arguments)))
            # Servers refuse a history with broken arguments, or with a missing or repeated id.
            function["arguments"] = "{}" if tool_calls.parse(arguments) is None else arguments
            function["name"] = function["name"] or "unnamed"
            if not isinstance(call.get("id"), str) or call["id"] in ids:
                call["id"] = secrets.token_hex(5)[:9]
            ids.add(call["id"])
        own = {field: _merge(values) for field, values in self._own.items()}
        content = "".join(self._content) or None
        message = {**own, "role": "assistant", "content": content, "tool_calls": self._calls}
        return json.loads(clean(json.dumps(message, ensure_ascii=False))), written

    def _add_calls(self, fragments: list[dict[str, Any]]) -> None:
        previous = None
        for fragment in fragments:
            function, index = fragment.get("function") or {}, fragment.get("index")
            call = next(reversed(self._calls), None) if index is None else self._indexed.get(index)
            if call is None or _is_another(call, fragment, is_same_chunk=call is previous):
                call = {"type": "function", "function": {"name": "", "arguments": ""}}
                self._calls.append(call)
            self._indexed[index] = previous = call
            for field, value in fragment.items():
                if value and field not in ("index", "function"):
                    call.setdefault(field, value)
            arguments = function.get("arguments") or ""
            call["function"]["name"] = str(function.get("name") or call["function"]["name"])
            call["function"]["arguments"] += (
                arguments if isinstance(arguments, str) else json.dumps(arguments)
            )


def clean(text: str) -> str:
    """Text that is fit for the next request and for the session file."""
    return log.without_keys(well_formed(text))


def _is_another(call: dict[str, Any], fragment: dict[str, Any], *, is_same_chunk: bool) -> bool:
    """Some servers give every call index 0, or none. Others repeat the name in each fragment."""
    old, new, new_id = call["function"], fragment.get("function") or {}, fragment.get("id")
    if not (old["name"] and new.get("name")):
        return False
    if is_same_chunk or new["name"] != old["name"] or (new_id and new_id != call.get("id", new_id)):
        return True
    is_repeat = new_id and not new.get("arguments")
    return not is_repeat and tool_calls.parse(old["arguments"]) is not None


def _merge(values: list[Any]) -> Any:
    if all(isinstance(value, str) for value in values):
        return "".join(values)
    if all(isinstance(value, list) for value in values):
        return [item for value in values for item in value]
    return values[-1]


class _Thinking:
    """Tells a leading `<think>…</think>` from the answer, wherever the chunks cut it."""

    def __init__(self) -> None:
        self._state = "before"
        self._held = ""

    def split(self, text: str, *, last: bool = False) -> list[Part]:
        text, self._held = self._held + text, ""
        parts = []
        if self._state == "before":
            if text.lstrip().startswith(_OPEN):
                self._state, text = "inside", text.lstrip().removeprefix(_OPEN)
            elif _OPEN.startswith(text.lstrip()) and not last:
                self._held = text
                return []
            else:
                self._state = "answer"
        if self._state == "inside":
            thought, closed, text = text.partition(_CLOSE)
            if closed:
                self._state = "after"
            elif not last and (cut := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[cut:]):
                thought, self._held = thought[:cut], thought[cut:]
            parts.append(Part("reasoning", thought))
        if self._state == "after" and (text := text.lstrip("\r\n")):
            self._state = "answer"
        return [part for part in (*parts, Part("text", text)) if part.text]
