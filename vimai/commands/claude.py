"""`vimai claude`: start Claude Code beside an editor."""

from vimai.hosts.launch import GLUE, launch


def main(arguments: list[str]) -> int:
    # With `=`, because these options would otherwise take the user's prompt as one more value.
    options = [
        f"--plugin-dir={GLUE / 'claude'}",
        "--allowedTools=mcp__plugin_vimai_editor__editor_context",
    ]
    return launch("claude", arguments, lambda _: options)
