"""Claude Code as a back end: the user's own `claude`, which may read the project and no more."""

import asyncio
import json
import os
import re
import subprocess
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from vimai import log, process
from vimai.backends.request import Request
from vimai.code import reach, root, secrets
from vimai.config import Settings, programs
from vimai.errors import VimaiError
from vimai.events import End, Event, Part, Usage

# Each of Claude's tools, and the one of vimai's whose place it takes.
TOOLS = {"Read": "read_file", "Grep": "grep", "Glob": "glob"}
# A line holds a tool's whole result, which may be an image.
MAX_LINE = 2**26
# After its answer, Claude gets this long to save the conversation and exit.
EXIT_SECONDS = 2

_SETTINGS = {
    "disableAllHooks": True,
    "permissions": {
        # Holds even if the user's own settings allow every Read.
        "blockReadsOutsideWorkingDirectories": True,
        # Grep and Glob obey these too. `//` is the file system's root, so they also hold in a
        # project such as ~/.ssh. A rule of that kind can have no exception.
        "deny": [f"Read(//**/{glob})" for glob in (*secrets.globs(), *root.REPOSITORIES)],
    },
}
_OPTIONS = (
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    # The user's login and model apply. Nothing of the repository's does, and no plugin.
    "--setting-sources=user",
    "--safe-mode",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--permission-mode=dontAsk",
    f"--settings={json.dumps(_SETTINGS)}",
    # Otherwise the first turn's system prompt is kept for good, even in a terminal.
    "--system-prompt-snapshot=off",
)
_ENVIRONMENT = {
    # Otherwise `@path` in a prompt attaches that file.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # An organization's plugins run their hooks regardless, and vimai's may be one of them.
    "VIMAI_CONTEXT_DISABLE": "1",
}
_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class _UnknownSessionError(VimaiError):
    """Claude has cleaned the conversation up, or never had it."""


async def stream(request: Request) -> AsyncGenerator[Event, None]:
    if request.resume:
        with suppress(_UnknownSessionError):
            async with aclosing(_run(request, request.resume)) as events:
                async for event in events:
                    yield event
            return
        yield Part("note", "Claude Code no longer has this conversation: starting a new one")
    async with aclosing(_run(request, "")) as events:
        async for event in events:
            yield event


def interactive(settings: Settings, resume: str) -> list[str]:
    """The command that goes on with a conversation in an ordinary Claude Code."""
    model = [f"--model={settings.claude_model}"] if settings.claude_model else []
    return [programs.find(settings, "claude"), *model, *([f"--resume={resume}"] if resume else [])]


def _tools(request: Request) -> list[str]:
    wanted = {name.capitalize() for name in request.settings.claude_tools} - {"None"}
    if others := wanted.difference(TOOLS):
        raise VimaiError(
            f"VIMAI_CLAUDE_TOOLS may list {', '.join(TOOLS)} or none, not {min(others)}"
        )
    offered = [] if reach.is_too_wide(request.root) else [tool.name for tool in request.tools]
    return [name for name, own in TOOLS.items() if name in wanted and own in offered]


def _input(request: Request, resume: str) -> bytes:
    setup = {"subtype": "initialize", "systemPrompt": [request.system]}
    question = {"role": "user", "content": request.prompt if resume else request.retold}
    lines = (
        {"type": "control_request", "request_id": "setup", "request": setup},
        # `client_composed` keeps a prompt such as "/cost" from being taken for a command.
        {"type": "user", "message": question, "client_composed": True},
    )
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


async def _run(request: Request, resume: str) -> AsyncGenerator[Event, None]:
    command = [
        *interactive(request.settings, resume),
        # A new id for each turn leaves the earlier ones as they were, for /retry and /undo.
        *(["--fork-session"] if resume else []),
        f"--tools={','.join(_tools(request))}",
        *_OPTIONS,
    ]
    reader, seconds = _Reader(request.root), request.settings.timeout
    async with process.spawn(
        command,
        cwd=request.root,
        env=os.environ | _ENVIRONMENT,
        stdin=subprocess.PIPE,
        line_limit=MAX_LINE,
    ) as claude:
        assert claude.stdin
        assert claude.stdout
        assert claude.stderr
        claude.stdin.write(_input(request, resume))
        claude.stdin.close()
        complaint = asyncio.create_task(_tail(claude.stderr))
        try:
            while not reader.result:
                async with asyncio.timeout(seconds):
                    line = await claude.stdout.readline()
                    if not line:
                        raise VimaiError(_early_exit(await claude.wait(), await complaint))
                for event in reader.read(line):
                    yield event
            with suppress(TimeoutError):
                await asyncio.wait_for(claude.wait(), EXIT_SECONDS)
        except TimeoutError:
            raise VimaiError(
                f"Claude Code said nothing for {seconds:g} s: VIMAI_TIMEOUT allows more"
            ) from None
        finally:
            complaint.cancel()
    yield _end(reader.result)


async def _tail(pipe: asyncio.StreamReader) -> str:
    kept = b""
    while data := await pipe.read(2**16):
        kept = (kept + data)[-400:]
    return kept.decode(errors="replace").strip()


def _early_exit(status: int, complaint: str) -> str:
    advice = ": run `claude update`" if "unknown option" in complaint else ""
    cause = f": {complaint}" if complaint else ""
    return f"Claude Code ended with status {status} before its answer did{cause}{advice}"


def _end(result: dict[str, Any]) -> End:
    if result.get("stop_reason") == "refusal":
        return End("filtered", result["session_id"])
    if not result.get("is_error"):
        return End("done", result["session_id"])
    cause = result.get("result") or "; ".join(result.get("errors", ())) or result["subtype"]
    if re.match("No conversation found|Error: --resume requires a valid", cause):
        raise _UnknownSessionError(cause)
    raise VimaiError(f"Claude Code: {cause.replace('run /login', 'run `claude auth login`')}")


class _Reader:
    """Turns the lines that Claude prints into events. Kinds that it does not know are skipped."""

    def __init__(self, project: Path) -> None:
        self.result: dict[str, Any] = {}
        self._project = project
        self._labels: dict[str, str] = {}
        self._sent = 0
        self._streamed = ""

    def read(self, line: bytes) -> Iterator[Event]:
        try:
            message = json.loads(line)
        except ValueError:
            # A wrapper script or a version manager may print here too.
            return
        match message:
            case {"type": "stream_event", "event": event}:
                yield from self._piece(event)
            case {"type": "assistant", "error": str()}:
                pass  # The result repeats it.
            case {"type": "assistant" | "user", "message": {"content": list(blocks)} as whole}:
                unseen = message["type"] == "assistant" and whole["id"] != self._streamed
                for block in blocks:
                    yield from self._block(block, unseen)
            case {"subtype": "api_retry", "attempt": attempt, "max_retries": limit, "error": cause}:
                yield Part("note", f"Claude Code: {cause}, trying again ({attempt} of {limit})")
            case {"type": "result"}:
                self.result = message

    def _piece(self, event: dict[str, Any]) -> Iterator[Event]:
        match event:
            case {"delta": {"type": "text_delta", "text": text}}:
                yield Part("text", text)
            case {"delta": {"type": "thinking_delta", "thinking": text}}:
                yield Part("reasoning", text)
            case {"type": "message_start", "message": {"id": key, "usage": usage}}:
                self._streamed = key
                self._sent = sum(usage.get(name) or 0 for name in _INPUT)
            case {"type": "message_delta", "usage": {"output_tokens": received}}:
                yield Usage(self._sent, received)

    def _block(self, block: dict[str, Any], unseen: bool) -> Iterator[Event]:
        match block:
            # When a stream fails, Claude asks again without streaming.
            case {"type": "text", "text": text} if unseen:
                yield Part("text", text)
            case {"type": "tool_use", "id": key, "name": name, "input": dict(given)}:
                path = given.get("file_path")
                subject = root.relative(Path(str(path)), self._project) if path else None
                subject = log.one_line(subject or str(given.get("pattern", "")), 120)
                self._labels[key] = f"{log.one_line(name, 40)}({subject})"
                yield Part("tool", self._labels[key])
            case {"type": "tool_result", "is_error": True, "tool_use_id": key, "content": reason}:
                # What follows a semicolon is advice to the model.
                reason = log.one_line(re.sub("</?tool_use_error>|; .*", "", str(reason)), 200)
                yield Part("note", f"{self._labels.get(key, 'a tool')} refused: {reason}")
