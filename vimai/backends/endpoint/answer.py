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
from vimai.backends.endpoint.reply import Reply
from vimai.backends.request import Request
from vimai.events import End, Ending, Event, Message, Part, Round, Usage
from vimai.tool import Tool

MAX_ROUNDS = 12
MAX_RETRIES = 3
MAX_RETRY_SECONDS = 60

_ENDINGS: dict[str, Ending] = {"": "cut", "length": "length", "content_filter": "filtered"}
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
            results.append({"role": "tool", "tool_call_id": sent["id"], "content": result})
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
    refused = _refused[client.address.url, client.settings.model]
    for attempt in count():
        fields = {k: v for k, v in _options(tools).items() if v and k not in refused}
        if "tools" in fields and not may_call:
            fields["tool_choice"] = "none"
        sent = _without_tools(messages) if "tools" in refused else messages
        usage = None
        try:
            async with aclosing(client.chunks(sent, **fields)) as chunks:
                async for chunk in chunks:
                    rest = chunk.additional_kwargs.get("deltas", [{}])[0].get("delta", {})
                    for part in reply.add(str(chunk.content), rest):
                        yield part
                    reply.finish = chunk.response_metadata.get("finish_reason") or reply.finish
                    usage = chunk.usage_metadata or usage
        except Exception as error:
            untouched = not (reply.started or reply.has_calls)
            if untouched and (named := failures.refused_options(error) & fields.keys()):
                refused |= named
                if "tools" in named:
                    yield Part("note", f"{client.settings.model} takes no tools: asking without")
                continue
            wait = failures.retry_after(error, attempt) if untouched else None
            if wait is not None and attempt < MAX_RETRIES and wait <= MAX_RETRY_SECONDS:
                again = f"trying again in {wait:.0f} s ({attempt + 1} of {MAX_RETRIES})"
                yield Part("note", f"{client.address.host} is busy: {again}")
                await asyncio.sleep(wait)
                continue
            if untouched or not failures.was_dropped(error):
                raise failures.explain(error, client.settings) from error
        for part in reply.rest():
            yield part
        if usage:
            yield Usage(usage["input_tokens"], usage["output_tokens"])
        return


def _options(tools: Sequence[Tool]) -> dict[str, Any]:
    functions = [
        {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        for tool in tools
    ]
    return {
        "stream_options": {"include_usage": True},
        "tools": [{"type": "function", "function": function} for function in functions],
    }


def _without_tools(messages: list[Message]) -> list[Message]:
    return [each for each in messages if each["role"] != "tool" and "tool_calls" not in each]
