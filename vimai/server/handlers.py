"""What each type of request does. The result becomes the fields of its `done` event."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from vimai import paths, process
from vimai.chat import (
    archive,
    attachments,
    compose,
    edit,
    fitting,
    health,
    hunks,
    models,
    reports,
    slash,
)
from vimai.chat.chat import Chat
from vimai.code import function
from vimai.config.settings import NAMES, as_text, variable
from vimai.errors import VimaiError
from vimai.server import facts
from vimai.server.caller import EditorCaller
from vimai.server.wire import Json

Handler = Callable[[Chat, Json, EditorCaller], Coroutine[Any, Any, Json | None]]

HANDLERS: dict[str, Handler] = {}


def handler(run: Handler) -> Handler:
    HANDLERS[run.__name__.strip("_")] = run
    return run


@handler
async def _ask(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    turn = await slash.handle(chat, facts.question(message, caller.root), caller)
    if turn is None:
        return {"model": models.name(chat.config(caller).settings)} if chat.chosen else {}
    result: Json = {"ending": turn.ending, "tokens": turn.tokens}
    question = chat.last and chat.last.question
    if question and question.edit and question.subject and turn.ending == "done":
        result["code"] = edit.only_code(turn.answer, question.subject.language)
    return result


@handler
async def _warm(chat: Chat, message: Json, caller: EditorCaller) -> None:
    """The user is typing a question. Whatever fails here fails again for it, and is shown then."""
    try:
        if "buffer" in message:
            buffer = facts.buffer(message["buffer"])
            await process.in_thread(function.prepare, buffer.text, buffer.language)
        await chat.warm(caller)
    except Exception as error:
        logging.getLogger("vimai").info("warming up: %s", error)


@handler
async def _complete(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    return {"words": await slash.complete(chat, message["typed"], caller)}


@handler
async def _locate(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    """The function around the cursor."""
    buffer, at = facts.buffer(message["buffer"]), message["at"]
    if function.supports(buffer.language):
        span = await process.in_thread(function.enclosing, buffer.text, buffer.language, *at)
    else:
        span = await caller.query("function", {"number": message["number"], "at": at})
    if not span and not message.get("optional"):
        raise VimaiError("no function found at the cursor: select a range")
    return {"span": span or []}


@handler
async def _draft(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    return {
        "text": compose.default_question(message["references"] > 0, chat.config(caller).settings)
    }


@handler
async def _attach(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    """Vet a new reference. One that is a command is run, and its output returned."""
    if "command" in message:
        code = await attachments.from_command(message["shell"], message["command"], caller.cwd)
    else:
        code = facts.code(message["code"])
    label = code.block(caller.root).label
    await attachments.approve(code, caller)
    if "command" not in message:
        return {"label": label}
    return {"label": label, "title": code.title, "lines": code.text.removesuffix("\n").split("\n")}


@handler
async def _block(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    block = edit.code_at(attachments.text_of(message["lines"]), message["index"])
    return {"code": block.lines, "closed": block.closed}


@handler
async def _fit(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    """A line that stays is given by its index, since the editor alone has its exact bytes."""
    place = facts.place(message["place"])
    lines = fitting.fit(message["code"], place, is_new=bool(message["cursor"]))
    rows = {line: n for n, line in enumerate(place.original)}
    return {
        "lines": [rows.get(line, line) for line in lines],
        "untouched": hunks.is_between([*place.original], facts.lines(message["current"]), lines),
    }


@handler
async def _untouched(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    """The first (original, current, proposed) whose only changes are the proposal's hunks."""
    found = (n for n, texts in enumerate(message["versions"]) if hunks.is_between(*texts))
    return {"index": next(found, -1)}


@handler
async def _session(chat: Chat, message: Json, caller: EditorCaller) -> None:
    caller.say(reports.session(chat.conversation(caller)))


@handler
async def _info(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    attached = [facts.code(each).label(caller.root) for each in message["references"]]
    text = reports.info(
        caller.root, chat.conversation(caller), chat.config(caller).settings, attached
    )
    return {"lines": text.split("\n")}


@handler
async def _health(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    return {"findings": [finding async for finding in health.check(chat, caller)]}


@handler
async def _history(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    settings = chat.config(caller).settings
    entries = await process.in_thread(archive.search, settings, message["words"].split())
    return {
        "lines": [archive.heading(settings, len(entries)), *(entry.line for entry in entries)],
        "paths": [str(entry.path) for entry in entries],
    }


@handler
async def _resume(chat: Chat, message: Json, caller: EditorCaller) -> None:
    if not (path := Path(message["path"])).exists():
        raise VimaiError(f"{path} is gone")
    chat.switch(caller, path)


@handler
async def _delete(chat: Chat, message: Json, caller: EditorCaller) -> None:
    path = Path(message["path"])
    if archive.delete([path], chat.sessions.owner) != (1, 0):
        raise VimaiError("not deleted: another editor is using that conversation")
    if chat.sessions.path == path:
        chat.switch(caller)


@handler
async def _terminal(chat: Chat, message: Json, caller: EditorCaller) -> Json:
    """The command that goes on with the conversation in a terminal."""
    settings = chat.config(caller).settings
    if settings.backend == "claude":
        from vimai.backends import claude

        turns = chat.on_screen(caller).turns
        command = claude.interactive(settings, turns[-1].resume if turns else "")
        return {"command": command, "cwd": str(caller.root), "environment": {}}
    conversation = chat.conversation(caller)
    if not conversation.path and (note := chat.sessions.save(conversation, caller.root, settings)):
        raise VimaiError(note)
    command = [sys.executable, "-E", str(paths.RUNTIME / "main.py"), "chat"]
    command += [f"--session={conversation.path}", *(f"--{k}={v}" for k, v in chat.chosen.items())]
    variables = {k: v for k, v in (caller.variables or {}).items() if k in NAMES}
    environment = {variable(name): as_text(value) for name, value in variables.items()}
    return {"command": command, "cwd": str(caller.cwd), "environment": environment}


@handler
async def _share(chat: Chat, message: Json, caller: EditorCaller) -> None:
    """Lasts until it is cancelled."""
    from vimai.editor import share

    async with share.shared(lambda full: caller.query("snapshot", {"full": full})) as address:
        caller.say(f"Sharing this editor's state at {address}")
        await asyncio.Event().wait()
