"""The Markdown that commands print."""

import json
import time
from collections.abc import Sequence
from datetime import timedelta

from vimai import log
from vimai.backends import address
from vimai.chat import agents, models, plan, projects
from vimai.chat.budget import CHARACTERS_PER_TOKEN
from vimai.chat.conversation import Conversation
from vimai.chat.turn import Turn
from vimai.code.fence import fence
from vimai.config import Settings
from vimai.errors import VimaiError


def markdown(turns: Sequence[Turn]) -> str:
    paragraphs = []
    for turn in turns:
        paragraphs += ["## You", *(block.text for block in turn.blocks if block.label)]
        paragraphs += [turn.question, f"## {turn.model or 'Answer'}"]
        for part in turn.parts:
            if part.kind == "text":
                paragraphs.append(part.text.strip("\n"))
            elif part.kind in ("tool", "error"):
                paragraphs.append(f"> {part.text}")
    return "\n\n".join(paragraphs) + "\n"


def request(made: plan.Plan) -> str:
    sent = made.request(made.cut)
    is_runner = made.agent and made.agent.is_runner
    sections = [] if is_runner else [("system", sent.system)]
    sections += [
        (f"tool {tool.name}", f"{tool.description}\n{json.dumps(tool.schema)}")
        for tool in sent.tools
    ]
    for message in sent.history:
        calls = [json.dumps(call) for call in message.get("tool_calls", ())]
        sections.append((message["role"], "\n".join(filter(None, [message["content"], *calls]))))
    sections.append(("user", sent.prompt))
    size = sum(len(text) for _, text in sections)
    target = made.agent.path if made.agent and is_runner else destination(made.settings)
    total = (
        f"{size:,} characters, about {size // CHARACTERS_PER_TOKEN:,} tokens, would go to {target}."
    )
    return "\n\n".join([*(f"**{title}**\n{fence(text)}" for title, text in sections), total])


def choices(title: str, names: Sequence[str], current: str) -> str:
    return "\n".join(
        [f"{title}:", *(f"- {name}{' (in use)' * (name == current)}" for name in names)]
    )


def agent_list(settings: Settings) -> str:
    lines = ["Agents:"]
    for name, path in agents.files(settings).items():
        try:
            about = agents.load(name, settings).description
        except VimaiError as error:
            about = str(error)
        lines += [f"- `@{name}` {log.one_line(about)}".rstrip(), f"  {path}"]
    return "\n".join(lines)


def session(conversation: Conversation) -> str:
    return f"{conversation.destination()}{'' if conversation.path else ' (nothing saved yet)'}"


def info(
    root: object, conversation: Conversation, settings: Settings, attached: Sequence[str]
) -> str:
    turns = conversation.turns
    ages = [timedelta(seconds=round(time.time() - turn.time)) for turn in turns[:1] + turns[-1:]]
    facts = {
        "Root": root,
        "Conversation": session(conversation),
        "Turns": len(turns),
        "Age": "{}, idle for {}".format(*ages) if ages else "new",
        "Mode": settings.session,
        "Store": projects.path() if settings.session_store == "file" else "memory",
        "Endpoint": destination(settings),
        "Model": models.name(settings) or "none",
        "References": len(attached),
    }
    lines = [f"- {name}: {value}" for name, value in facts.items()]
    return "\n".join([*lines, *(f"  {n}. {label}" for n, label in enumerate(attached, 1))])


def destination(settings: Settings) -> str:
    if settings.backend != "endpoint":
        return {"local": "the model on this machine", "claude": "Claude Code"}[settings.backend]
    return log.redact(address.parse(settings.base_url).url) if settings.base_url else "no endpoint"
