"""`@name`: a Markdown file that is a system prompt, or an external program."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vimai import paths
from vimai.backends import runner
from vimai.config import Settings
from vimai.errors import VimaiError

MAX_BYTES = 2**18

_NAME = r"\w[\w.-]*"
_CALL = re.compile(rf"\s*@({_NAME})(?:\s+|$)")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n([\w#].*?\n)?---[ \t]*(?:\n|$)", re.DOTALL)


@dataclass(frozen=True)
class Agent:
    name: str
    path: Path
    is_runner: bool = False
    system: str = ""
    description: str = ""
    model: str = ""
    tools: tuple[str, ...] = ()


def split(prompt: str) -> tuple[str, str]:
    """The agent's name, or "", and the rest of the prompt."""
    call = _CALL.match(prompt)
    return (call[1], prompt[call.end() :]) if call else ("", prompt)


def files(settings: Settings) -> dict[str, Path]:
    """Every agent's file. The user's hides a bundled one, and either hides a runner."""
    found = {}
    if settings.external_agents_dir:
        for folder in settings.external_agents_dir.glob("*/"):
            if program := next((p for p in runner.candidates(folder) if p.is_file()), None):
                found[folder.name] = program
    for folder in (paths.RUNTIME / "agents", Path.home() / ".vimai" / "agents"):
        found |= {path.stem: path for path in folder.glob("*.md") if path.is_file()}
    return {name: found[name] for name in sorted(found) if re.fullmatch(_NAME, name)}


def load(name: str, settings: Settings) -> Agent:
    known = files(settings)
    if name not in known:
        raise VimaiError(f"no agent @{name}; there are: {', '.join(f'@{each}' for each in known)}")
    path = known[name]
    if path.suffix != ".md":
        return Agent(name, path, is_runner=True)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise VimaiError(f"{path} is over the limit of {MAX_BYTES // 1024} KiB for an agent")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise VimaiError(f"{path} is not UTF-8 (UTF-16, perhaps): save it as UTF-8") from None
    except OSError as error:
        raise VimaiError(f"cannot read {path}: {error.strerror}") from error
    fields, body = _front_matter(text, path)
    tools = fields.get("tools") or ""
    return Agent(
        name,
        path,
        system=body.strip(),
        description=str(fields.get("description") or ""),
        model=str(fields.get("model") or ""),
        tools=tuple(re.findall(r"[\w-]+", str(tools))),
    )


def _front_matter(text: str, path: Path) -> tuple[dict[str, Any], str]:
    match = _FRONT_MATTER.match(text)
    # Markdown may also open with a rule.
    if not match or not re.search(r"^[\w-]+:", match[1] or "", re.MULTILINE):
        return {}, text
    import yaml

    try:
        fields = yaml.load(match[1], yaml.BaseLoader)
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", error)
        raise VimaiError(f"{path} has bad front matter ({problem}): quote the value") from error
    return (fields, text[match.end() :]) if isinstance(fields, dict) else ({}, text)
