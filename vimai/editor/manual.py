"""The tools with which a model consults the running editor: its help, options and mappings."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from vimai.editor import helptext
from vimai.errors import ToolError
from vimai.tool import Parameter, Tool

MAX_QUERY = 200
MAX_MAPPINGS = 40
MAX_VALUE = 2_000
SECONDS = 10

Ask = Callable[[str, dict[str, Any]], Awaitable[Any]]


def tools(ask: Ask) -> list[Tool]:
    """`ask("manual", request)` has the editor answer `vimai#manual#query(request)`."""
    return [
        Tool(
            "vim_help",
            "Help",
            "Look up a tag in the help of the user's editor and plugins, or search it for words.",
            (
                Parameter(
                    "query",
                    str,
                    "A tag, such as 'textwidth', :sort, i_CTRL-W or expand(); or a few words.",
                    required=True,
                ),
            ),
            partial(_help, ask),
        ),
        Tool(
            "vim_state",
            "State",
            "Show an option's value or a key's mappings in the user's editor, and where each "
            "was last set.",
            (
                Parameter(
                    "name",
                    str,
                    "An option, such as shiftwidth; or keys, such as gd, <C-p> or <Leader>.",
                    required=True,
                ),
            ),
            partial(_state, ask),
        ),
    ]


async def _help(ask: Ask, query: str) -> str:
    query = _checked(query).strip()
    if not query:
        raise ToolError("give a tag or some words")
    folders = dict.fromkeys(map(Path, await ask("manual", {"what": "folders"})))
    try:
        async with asyncio.timeout(SECONDS):
            return await helptext.look_up(query, list(folders))
    except TimeoutError:
        raise ToolError(f"the search took more than {SECONDS} seconds") from None


async def _state(ask: Ask, name: str) -> str:
    """Answer for both meanings, since a name such as `gd` is an option as well as keys."""
    option = re.sub(r"^(?:&(?:[lg]:)?|')(\w+)'?$", r"\1", _checked(name))
    if option == "key":
        raise ToolError("a secret option")
    values, keys = await asyncio.gather(
        ask("manual", {"what": "option", "name": option}), ask("manual", {"what": "mappings"})
    )
    sections = [_option(option, values) if values else "", _mappings(name, keys) if keys else ""]
    nothing = (
        f"{name} is neither an option of this editor nor mapped. See vim_help for its own keys."
    )
    return "\n\n".join(filter(None, sections)) or nothing


def _checked(text: str) -> str:
    if not 0 < len(text) <= MAX_QUERY or not text.isprintable():
        raise ToolError(f"give 1 to {MAX_QUERY} printable characters; write keys as <C-w> or <Tab>")
    return text


def _option(name: str, values: dict[str, str]) -> str:
    here, everywhere = (_setting(values[scope]) for scope in ("here", "global"))
    return f"Option '{name}'\nIn the code window: {here}\nGlobal value: {everywhere}"


def _setting(report: str) -> str:
    """What `:verbose set` printed, on one line."""
    value, _, origin = report.strip().partition("\n\t")
    return f"{_bounded(value)} ({origin or 'no script has set it'})"


def _mappings(keys: str, facts: dict[str, Any]) -> str:
    """The mappings of `keys`, then of longer ones that start so. A buffer's own come first."""
    typed = re.sub(r"(?i)<((?:local)?leader)>", lambda m: facts[m[1].lower()] or "\\", keys)
    wanted = _keys(typed)
    found = [each for each in facts["mappings"] if _keys(each["lhs"])[: len(wanted)] == wanted]
    found.sort(key=lambda each: (len(_keys(each["lhs"])), each["lhs"], not each["buffer"]))
    scripts = dict(re.findall(r"(?m)^ *(\d+)[^:\n]*: (.*)", facts["scripts"]))
    rows = [_mapping(each, scripts) for each in found[:MAX_MAPPINGS]]
    if len(found) > MAX_MAPPINGS:
        rows.append(f"[Cut at {MAX_MAPPINGS} of {len(found)} mappings. Add a key.]")
    return "\n".join([f"Mappings that start with {keys}", *rows]) if rows else ""


def _keys(text: str) -> list[str]:
    """One spelling for each key, whichever way it was written."""
    text = re.sub(r"(?i)ctrl[-+](\S) ?", r"<C-\1>", text)
    names = {"<space>": " ", "<lt>": "<", "<bar>": "|", "<bslash>": "\\", "<enter>": "<cr>"}
    keys = [key.lower() if len(key) > 1 else key for key in re.findall(r"<[^<>]+>|.", text)]
    return [names.get(key, key.replace("<a-", "<m-")) for key in keys]


def _mapping(mapping: dict[str, Any], scripts: dict[str, str]) -> str:
    """The mapping as the command that would make it."""
    verb = "noremap" if mapping["noremap"] else "map"
    mode = mapping["mode"].strip()
    commands = "/".join(f"{verb}!" if each == "!" else each + verb for each in mode) or verb
    flags = [f"<{flag}>" for flag in ("buffer", "expr") if mapping[flag]]
    action = _bounded(mapping.get("rhs", "(a Lua function)") or "<Nop>", 200)
    notes = [_bounded(mapping["desc"], 200)] if mapping.get("desc") else []
    if script := scripts.get(str(mapping["sid"])):
        notes.append(f"Last set from {script}" + f" line {mapping['lnum']}" * bool(mapping["lnum"]))
    return " ".join([commands, *flags, mapping["lhs"], action, *(f"({note})" for note in notes)])


def _bounded(text: str, limit: int = MAX_VALUE) -> str:
    return text if len(text) <= limit else f"{text[:limit]} [cut]"
