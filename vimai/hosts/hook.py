"""What a coding agent's prompt gains from the editor. This runs on every prompt: import late."""

import json
from pathlib import Path

from vimai import config
from vimai.editor.decision import HINT, decide

_SETTINGS = ("prompt_context", "context_disable", "editor", "prompt_timeout_ms")


def respond(event: bytes) -> str:
    """The reply to Claude Code's UserPromptSubmit event, or nothing."""
    fields = json.loads(event)
    cwd = Path(fields.get("cwd") or Path.cwd())
    settings = config.load(cwd, only=_SETTINGS).settings
    if (decision := decide(fields["prompt"], settings)) == "nothing":
        return ""

    from vimai.editor.discovery import pick
    from vimai.editor.snapshot import render

    if not (found := pick(settings, cwd)):
        return ""
    context = HINT if decision == "hint" else render(found.facts, full=False)
    output = {"hookEventName": "UserPromptSubmit", "additionalContext": context}
    return json.dumps({"hookSpecificOutput": output}) + "\n"
