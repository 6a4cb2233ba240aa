"""Every setting: its name, its type and its default."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, get_args, get_origin


# A named tuple, because importing dataclasses would double the prompt hook's time.
class Settings(NamedTuple):
    """A field `x` is `g:vimai_x` in the editor, and `variable("x")` everywhere else."""

    backend: Literal["endpoint", "local", "claude"] = "endpoint"
    base_url: str = ""
    model: str = ""
    api_key: str = ""
    api_key_command: str = ""
    auth: Literal["auto", "key", "entra", "managed-identity", "none"] = "auto"
    entra_scope: str = "https://ai.azure.com/.default"
    timeout: float = 180
    profile: str = ""
    local_model: str = ""
    local_context: int = 16384

    langsmith_api_key: str = ""
    langsmith_project: str = "vimai"
    langsmith_endpoint: str = ""

    session: Literal["editor", "project", "question"] = "editor"
    session_dir: Path | None = None
    session_idle_minutes: float = 30
    session_store: Literal["file", "memory"] = "file"
    history_budget: int = 64000

    external_agents_dir: Path | None = None
    runner_timeout: float = 120

    system_prompt: str = ""
    references_prompt: str = ""
    default_question: str = "Explain what this code does, and point out anything that looks wrong."
    references_question: str = "Explain how this code relates to the attached references."
    tools: Literal["auto", "on", "off"] = "auto"
    tool_list: tuple[str, ...] = ("read_file", "grep", "glob", "editor_context")
    show_tools: bool = True

    prompt_context: Literal["auto", "full", "hint", "off"] = "auto"
    context_disable: bool = False
    prompt_timeout_ms: int = 800
    snapshot_ttl_ms: int = 750
    editor: str = ""

    claude_command: str = "claude"
    claude_model: str = ""
    claude_tools: tuple[str, ...] = ("Read", "Grep", "Glob")
    claude_autoload: bool = True
    pi_command: str = "pi"
    pi_autoload: bool = True

    # Only a profile sets these.
    headers: Mapping[str, str] = MappingProxyType({})
    params: Mapping[str, Any] = MappingProxyType({})


NAMES = tuple(name for name in Settings._fields if name not in ("headers", "params"))
SECRET = ("api_key", "langsmith_api_key")
CREDENTIAL = ("api_key", "api_key_command", "auth")

_PROSE = ("system_prompt", "references_prompt", "default_question", "references_question")
_MAY_BE_ZERO = ("session_idle_minutes", "snapshot_ttl_ms")
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def variable(name: str) -> str:
    """The environment variable of a setting."""
    if name in ("base_url", "model", "api_key"):
        return f"OPENAI_{name.upper()}"
    return name.upper() if name.startswith("langsmith_") else f"VIMAI_{name.upper()}"


def as_text(value: object) -> str:
    """A value from the editor or a profile, as a variable would give it."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def shown(name: str, value: object) -> str:
    """A value as it may appear on a screen."""
    if name in SECRET and value:
        return "(hidden)"
    text = ",".join(value) if isinstance(value, tuple) else str(value)
    if name == "base_url":
        text = re.sub(r"(?<=//)[^/]*(?=@)|(?<=\?).+", "(hidden)", text)
    return text if text.isprintable() else repr(text)


def parse(name: str, text: str, folder: Path) -> object:
    """Turn text into a setting's value, or raise ValueError with what it must be."""
    kind = Settings.__annotations__[name]
    family: object = get_origin(kind)
    if name not in _PROSE and not text.isprintable():
        raise ValueError("must hold no control character (put a Windows path in single quotes)")
    if name in SECRET and not (text.isascii() and " " not in text):
        raise ValueError("must be ASCII with no spaces: paste the key again")
    if family is Literal:
        return _choice(text, get_args(kind))
    if kind is bool:
        return _choice(text, _YES + _NO) in _YES
    if kind in (int, float):
        return kind(_number(text, 0 if name in _MAY_BE_ZERO else 1 if kind is int else 0.001))
    if family is tuple:
        return tuple(text.replace(",", " ").split())
    return text if kind is str else folder / os.path.expanduser(text)


def _choice(text: str, choices: tuple[str, ...]) -> str:
    if text.lower() not in choices:
        raise ValueError(f"must be one of {', '.join(choices)}, not {text!r}")
    return text.lower()


def _number(text: str, least: float) -> float:
    try:
        if least <= (number := float(text)) < float("inf"):
            return number
    except ValueError:
        pass
    raise ValueError(f"must be a number {'above 0' if least else 'of 0 or more'}, not {text!r}")
