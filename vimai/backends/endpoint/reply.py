"""Put one reply together from its deltas: text, reasoning and tool calls."""

import json
import secrets
from typing import Any

from vimai.backends import tool_calls
from vimai.events import Message, Part

_OPEN, _CLOSE = "<think>", "</think>"


class Reply:
    def __init__(self) -> None:
        self.finish = ""
        self.started = False
        self._calls: list[dict[str, Any]] = []
        self._indexed: dict[int, dict[str, Any]] = {}
        self._content: list[str] = []
        self._own: dict[str, list[Any]] = {}
        self._thinking = _Thinking()

    @property
    def has_calls(self) -> bool:
        return bool(self._calls)

    def add(self, content: str, rest: dict[str, Any]) -> list[Part]:
        """Take a delta's content and its other fields, and return what there is to show."""
        parts = []
        for field, value in rest.items():
            if field == "tool_calls":
                for fragment in value:
                    self._add_call(fragment)
            elif field == "refusal":
                content += str(value)
            else:
                self._own.setdefault(field, []).append(value)
        if isinstance(thought := rest.get("reasoning_content") or rest.get("reasoning"), str):
            parts.append(Part("reasoning", thought))
        if content:
            self._content.append(content)
            parts += self._thinking.split(content)
        self.started |= bool(parts)
        return parts

    def rest(self) -> list[Part]:
        """What was held back in case it became a tag."""
        return self._thinking.split("", last=True)

    def message(self) -> tuple[Message, list[tuple[str, str]]]:
        """The message to send back, and each call's name and arguments as they were written."""
        written, ids = [], set()
        for call in self._calls:
            function = call["function"]
            arguments = function["arguments"].strip() or "{}"
            written.append((function["name"], arguments))
            # Servers refuse a history with broken arguments, or with a missing or repeated id.
            function["arguments"] = "{}" if tool_calls.parse(arguments) is None else arguments
            function["name"] = function["name"] or "unnamed"
            if not call.get("id") or call["id"] in ids:
                call["id"] = secrets.token_hex(5)[:9]
            ids.add(call["id"])
        own = {field: _merge(values) for field, values in self._own.items()}
        content = "".join(self._content) or None
        return {**own, "role": "assistant", "content": content, "tool_calls": self._calls}, written

    def _add_call(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        index, name, given_id = fragment.get("index"), function.get("name"), fragment.get("id")
        call = self._indexed.get(index) if index is not None else next(reversed(self._calls), None)
        # Some servers give every call index 0, or none. A new id then marks the next call, or,
        # with no ids either, a name after whole arguments.
        if call is None or (
            given_id != call["id"] and name
            if given_id and call.get("id")
            else name and tool_calls.parse(call["function"]["arguments"]) is not None
        ):
            call = {"type": "function", "function": {"name": "", "arguments": ""}}
            self._calls.append(call)
        if index is not None:
            self._indexed[index] = call
        for field, value in fragment.items():
            if value and field not in ("index", "function"):
                call.setdefault(field, value)
        arguments = function.get("arguments") or ""
        call["function"]["name"] = str(name or call["function"]["name"])
        call["function"]["arguments"] += (
            arguments if isinstance(arguments, str) else json.dumps(arguments)
        )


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
