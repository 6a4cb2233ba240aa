"""A whole answer: requests, retries and rounds of tools."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from itertools import count
from typing import Any

from vimai.backends import tool_calls
from vimai.backends.endpoint import failures
from vimai.backends.endpoint.client import Client
from vimai.backends.endpoint.reply import Reply, clean
from vimai.backends.request import Request
from vimai.events import End, Ending, Event, Message, Part, Round
from vimai.tool import Tool

MAX_ROUNDS = 12
MAX_RETRIES = 3
MAX_RETRY_SECONDS = 60

_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("", "error", "abort", "insufficient_system_resource"), "cut"),
    **dict.fromkeys(("function_call_filter", "malformed_function_call"), "cut"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "length"),
    **dict.fromkeys(("content_filter", "safety", "recitation"), "filtered"),
    **dict.fromkeys(("blocklist", "prohibited_content", "spii"), "filtered"),
}
_LAST_ROUND = "\n\n[That was the last round of tools. Answer now, with what you have.]"

# For each endpoint and model, the optional request fields that it has refused.
_refused: dict[tuple[str, str], set[str]] = defaultdict(set)


async def stream(client: Client, request: Request) -> AsyncGenerator[Event, None]:
    messages = [
        {"role": "system", "content": request.system},
        *request.history,
        {"role": "user", "content": request.prompt},
        *request.rounds,
    ]
    for rounds in count(sum("tool_calls" in message for message in request.rounds)):
        reply, may_call = Reply(), rounds < MAX_ROUNDS
        async with aclosing(_ask(client, messages, request.tools, may_call, reply)) as events:
            async for event in events:
                yield event
        if not (reply.has_calls and may_call) or reply.finish in _ENDINGS:
            yield End(_ENDINGS.get(reply.finish, "done"))
            return

        message, written = reply.message()
        calls = [tool_calls.check(*each, request.tools, n) for n, each in enumerate(written)]
        for call in calls:
            yield Part("tool", call.label)
        outcomes = await asyncio.gather(*map(tool_calls.run, calls))
        results = []
        for call, sent, (result, refusal) in zip(
            calls, message["tool_calls"], outcomes, strict=True
        ):
            results.append({"role": "tool", "tool_call_id": sent["id"], "content": clean(result)})
            if refusal:
                yield Part("note", f"{call.label} refused: {refusal}")
        if rounds + 1 == MAX_ROUNDS:
            results[-1]["content"] += _LAST_ROUND
            yield Part("note", f"the limit of {MAX_ROUNDS} rounds of tools is reached")
        messages += [message, *results]
        yield Round([message, *results])


async def _ask(
    client: Client, messages: list[Message], tools: Sequence[Tool], may_call: bool, reply: Reply
) -> AsyncGenerator[Event, None]:
    """Fill `reply` from one request, which is repeated only while nothing has arrived."""
    known = _refused[client.address.url, client.settings.model]
    refused, retries, may_reconnect = set(known), 0, True
    while True:
        fields = _fields(tools, may_call, refused)
        sent = _without_tools(messages) if "tools" in refused else messages
        try:
            async with aclosing(client.chunks(sent, **fields)) as chunks:
                async for chunk in chunks:
                    # Only now is it certain that leaving them out was the cure.
                    known |= refused
                    for part in reply.add(chunk):
                        yield part
            break
        except Exception as error:
            wait = failures.retry_after(error, retries)
            if reply.started:
                for part in reply.rest():
                    yield part
            elif field := failures.refused_field(error, fields):
                refused.add(field)
                if field == "tools":
                    yield Part("note", f"{client.settings.model} takes no tools: asking without")
                continue
            elif may_reconnect and failures.was_dropped(error):
                may_reconnect = False
                continue
            elif wait is not None and retries < MAX_RETRIES and wait <= MAX_RETRY_SECONDS:
                retries += 1
                again = f"trying again in {wait:.0f} s ({retries} of {MAX_RETRIES})"
                yield Part("note", f"{client.address.host} is busy: {again}")
                await asyncio.sleep(wait)
                continue
            raise failures.explain(error, client.settings) from error
    for part in reply.rest():
        yield part
    if reply.usage:
        yield reply.usage


def _fields(tools: Sequence[Tool], may_call: bool, refused: set[str]) -> dict[str, Any]:
    """The optional fields of a request."""
    fields: dict[str, Any] = {"stream_options": {"include_usage": True}}
    if tools and "tools" not in refused:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in tools
        ]
        fields["tools"] = [{"type": "function", "function": each} for each in functions]
        if not may_call:
            fields["tool_choice"] = "none"
    return {name: value for name, value in fields.items() if name not in refused}


def _without_tools(messages: list[Message]) -> list[Message]:
    return [each for each in messages if each["role"] != "tool" and "tool_calls" not in each]
