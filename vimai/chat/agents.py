"""`@name`: a Markdown file that is a system prompt, or an external program."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vimai import paths
from vimai.backends import runner
from vimai.config import Settings
from vimai.errors import VimaiError
from vimai.files import read_text

_NAME = r"\w[\w.-]*"
_CALL = re.compile(rf"\s*@({_NAME})(?:\s+|$)")
# Markdown may also open with a rule. Front matter goes on with a field, after any comments.
_OPENING = re.compile(r"\s*---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+[ \t]*[\w-]+[ \t]*:)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)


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
    fields, body = _front_matter(read_text(path), path)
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
    if not (opening := _OPENING.match(text)):
        return {}, text
    if not (closing := _CLOSING.search(text, opening.end())):
        raise VimaiError(f"{path} has front matter with no end: close it with a line of ---")
    import yaml

    written = text[opening.end() : closing.start()].replace("\N{NO-BREAK SPACE}", " ")
    try:
        fields = yaml.load(written, yaml.BaseLoader)
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", error)
        raise VimaiError(f"{path} has bad front matter ({problem}): quote the value") from error
    if not isinstance(fields, dict):
        raise VimaiError(f"{path} has bad front matter: put a space after each colon")
    return {name.lower(): value for name, value in fields.items()}, text[closing.end() :]
