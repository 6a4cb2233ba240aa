"""The `editor_context` tool, for vimai's own model and for MCP clients."""

from collections.abc import Awaitable, Callable

from vimai.editor.redaction import Facts
from vimai.editor.snapshot import render
from vimai.tool import Parameter, Tool

_DESCRIPTION = (
    "See what the user's Vim or Neovim shows now: the current file, the cursor and the lines "
    "around it, the selection, diagnostics, the quickfix list, windows and buffers, with unsaved "
    'changes. Use it when the user says "this", "here" or "the selected code". Read-only.'
)
_FULL = Parameter("full", bool, "More lines and longer lists. Use it if something was cut.")


def tool(take: Callable[[bool], Awaitable[Facts]]) -> Tool:
    """The tool, for an editor whose facts `take(full)` fetches."""

    async def run(full: bool = False) -> str:
        return render(await take(full), full=full)

    return Tool("editor_context", "Editor", _DESCRIPTION, (_FULL,), run)
