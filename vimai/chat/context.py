"""What a question gets without being asked for: editor state, AGENTS.md and tools."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vimai.chat.agents import Agent
from vimai.chat.attachments import text_of
from vimai.chat.caller import Caller
from vimai.chat.question import Question
from vimai.chat.turn import Block, Turn
from vimai.code import tools as project_tools
from vimai.code.fence import fence
from vimai.config import Settings
from vimai.editor import decision, manual, snapshot
from vimai.editor import tool as editor_tool
from vimai.errors import VimaiError
from vimai.tool import Tool

_EDITOR_TOOLS = ("editor_context", "vim_help", "vim_state")


@dataclass(frozen=True)
class Context:
    blocks: Sequence[Block] = ()
    tools: Sequence[Tool] = ()
    about_code: bool = False
    snapshot: dict[str, Any] | None = None


async def gather(
    question: Question,
    agent: Agent | None,
    history: Sequence[Turn],
    settings: Settings,
    caller: Caller,
) -> Context:
    wanted = decision.decide(question.text, settings) if caller.query else "nothing"
    # "This code" means the subject, when there is one.
    if (question.subject and settings.prompt_context == "auto") or question.blocks:
        wanted = "nothing"
    about_code = bool(
        question.subject
        or question.references
        or question.blocks
        or question.edit
        or wanted == "snapshot"
        or decision.refers_to_project(question.text)
        or (caller.query and decision.refers_to_editor(question.text))
    )
    project = project_tools.Project(caller.root, lambda: _buffers(caller))
    blocks, facts = [], None
    if about_code and (instructions := await project_tools.instructions(project)):
        text = f"The project's instructions, from AGENTS.md:\n{fence(instructions, 'markdown')}"
        blocks.append(Block("AGENTS.md", text))
    if wanted == "snapshot" and (facts := question.snapshot or await _snapshot(settings, caller)):
        blocks.append(Block(snapshot.summary(facts), snapshot.render(facts, full=False)))

    about_code = about_code or any(turn.tools for turn in history)
    if settings.tools == "off":
        names: Sequence[str] = ()
    elif agent:
        names = agent.tools
    else:
        names = settings.tool_list if about_code or settings.tools == "on" else ()
    if wanted == "hint" and not agent:
        blocks.append(Block("", decision.HINT))
        names = [*names, "editor_context"]
    source = str(agent.path) if agent else "VIMAI_TOOL_LIST"
    return Context(blocks, _tools(names, source, project, caller), about_code, facts)


def _tools(
    names: Sequence[str], source: str, project: project_tools.Project, caller: Caller
) -> list[Tool]:
    if not names:
        return []
    tools = project_tools.tools(project)
    known = [*(tool.name for tool in tools), *_EDITOR_TOOLS]
    if unknown := [name for name in names if name not in known]:
        raise VimaiError(f"{source} names {unknown[0]}, but the tools are: {', '.join(known)}")
    if query := caller.query:
        tools.append(editor_tool.tool(lambda full: query("snapshot", {"full": full})))
        tools += manual.tools(query)
    return [tool for tool in tools if tool.name in names]


async def _snapshot(settings: Settings, caller: Caller) -> dict[str, Any] | None:
    assert caller.query
    try:
        async with asyncio.timeout(settings.prompt_timeout_ms / 1000):
            facts: dict[str, Any] = await caller.query("snapshot", {"full": False})
    except TimeoutError:
        return None
    return facts


async def _buffers(caller: Caller) -> Mapping[Path, str | None]:
    listed = await caller.query("buffers", {}) if caller.query else []
    return {
        Path(each["path"]): text_of(each["lines"]) if "lines" in each else None for each in listed
    }
