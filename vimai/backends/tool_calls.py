"""Check and run the tools that a model called."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vimai import log
from vimai.errors import ToolError
from vimai.tool import Parameter, Tool

MAX_CALLS = 16
MAX_SECONDS = 30


@dataclass(frozen=True)
class Call:
    label: str
    tool: Tool | None = None
    arguments: dict[str, Any] | None = None
    problem: str = ""


def check(name: str, arguments: str, tools: Sequence[Tool], position: int) -> Call:
    tool = next((each for each in tools if each.name == name), None)
    if tool is None:
        known = ", ".join(each.name for each in tools) or "none"
        return Call(f"{log.one_line(name, 40)}()", problem=f"no such tool; there are: {known}")
    try:
        if position >= MAX_CALLS:
            raise ToolError(f"at most {MAX_CALLS} calls run in one round")
        given = parse(arguments)
        if given is None:
            raise ToolError(f"the arguments are not a JSON object: {log.one_line(arguments, 200)}")
        values = {
            each.name: _value(each, given.get(each.name))
            for each in tool.parameters
            if each.required or given.get(each.name) is not None
        }
    except ToolError as error:
        return Call(f"{tool.title}()", problem=str(error))
    first = next((value for value in values.values() if isinstance(value, str)), "")
    return Call(f"{tool.title}({log.one_line(first, 120)})", tool, values)


def parse(arguments: str) -> dict[str, Any] | None:
    try:
        given = json.loads(arguments)
    except (ValueError, RecursionError):
        return None
    return given if isinstance(given, dict) else None


def _value(parameter: Parameter, value: object) -> object:
    # Small models put numbers and truth values in quotes.
    if isinstance(value, str) and parameter.type is not str:
        value = (parse(f'{{"value": {value.lower()}}}') or {}).get("value")
    if type(value) is not parameter.type:
        raise ToolError(f"{parameter.name} must be given, as {parameter.type.__name__}")
    return value


async def run(call: Call) -> tuple[str, str]:
    """Return the result for the model, and the reason if the call was refused or failed."""
    try:
        if call.tool is None or call.arguments is None:
            raise ToolError(call.problem)
        async with asyncio.timeout(MAX_SECONDS):
            return await call.tool.run(**call.arguments), ""
    except ToolError as error:
        reason = log.one_line(str(error))
    except TimeoutError:
        reason = f"stopped after {MAX_SECONDS} s"
    except Exception as error:
        reason = log.explain(error)
    return f"Error: {reason}", reason
