"""The requests in flight. Each ends with exactly one last event: done, failed or cancelled."""

import asyncio
import signal
import threading
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from vimai import log
from vimai.chat.chat import Chat
from vimai.chat.conversation import Conversation
from vimai.chat.route import Aside
from vimai.chat.sessions import Sessions
from vimai.errors import ToolError, VimaiError
from vimai.server import wire
from vimai.server.caller import EditorCaller
from vimai.server.handlers import HANDLERS
from vimai.server.wire import Json, Wire


class Server:
    def __init__(self) -> None:
        self._wire = Wire()
        self._loop = asyncio.get_running_loop()
        self._ended = asyncio.Event()
        self._chat: Chat | None = None
        self._editor = ""
        self._tasks: dict[int, asyncio.Task[Json | None]] = {}
        self._queries: dict[int, asyncio.Future[Any]] = {}
        self._numbers = count(1)

    async def run(self) -> None:
        """Serve until the editor is gone, then take every child along."""
        threading.Thread(target=self._read, daemon=True).start()
        with suppress(NotImplementedError, AttributeError):
            for each in (signal.SIGTERM, signal.SIGHUP):
                self._loop.add_signal_handler(each, self._ended.set)
        await self._ended.wait()
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        if self._chat:
            await self._chat.close()

    def _read(self) -> None:
        for line in self._wire.lines():
            self._loop.call_soon_threadsafe(self._receive, line)
        self._loop.call_soon_threadsafe(self._ended.set)

    def _watch(self, pid: int) -> None:
        """A job that the editor started later may hold our input open after the editor's death."""
        import psutil

        with suppress(psutil.Error):
            psutil.Process(pid).wait()
            self._loop.call_soon_threadsafe(self._ended.set)

    def _receive(self, line: bytes) -> None:
        number = 0
        try:
            message = wire.decode(line)
            number = message["id"] if type(message.get("id")) is int else 0
            match message.get("type"):
                case "hello":
                    self._hello(message)
                case "cancel" if task := self._tasks.get(message["request"]):
                    # It has to start first, or it could not keep what it was asked.
                    self._loop.call_soon(task.cancel)
                case "reply" if future := self._queries.get(message["query"]):
                    if not future.done():
                        future.set_result(message)
                case "cancel" | "reply":
                    pass
                case _:
                    self._start(number, message)
        except Exception as error:
            # With no id, the editor fails whatever it is waiting for.
            self._wire.send({"id": number, "event": "failed", "message": log.explain(error)})

    def _hello(self, message: Json) -> None:
        if message.get("version") != wire.VERSION:
            self._ended.set()
            raise VimaiError(
                "the plugin and its Python side are different versions: "
                "update both (`uv sync`), then restart the editor"
            )
        state, pid = message.get("state", {}), int(message["pid"])
        chat = Chat(Sessions(pid, Path(state["session"]) if state.get("session") else None))
        chat.chosen, chat.shown = dict(state.get("chosen", {})), state.get("shown", chat.shown)
        if state.get("aside"):
            chat.aside = Aside(Conversation(Path.cwd()), state["aside"].removeprefix("@"))
        self._chat, self._editor = chat, str(message.get("editor", ""))
        self._loop.call_later(
            0.2, threading.Thread(target=self._watch, args=[pid], daemon=True).start
        )

    def _state(self, chat: Chat) -> Json:
        """What the editor keeps for the next server, should this one die."""
        return {
            "session": str(chat.sessions.path or ""),
            "chosen": chat.chosen,
            "shown": chat.shown,
            "aside": f"@{chat.aside.agent}" if chat.aside else "",
        }

    def _start(self, number: int, message: Json) -> None:
        kind, is_new = str(message.get("type")), number and number not in self._tasks
        if not (self._chat and kind in HANDLERS and is_new and isinstance(message.get("cwd"), str)):
            raise VimaiError(f"unexpected request {kind[:40]!r}: restart the editor")
        caller = EditorCaller(message, self._editor, self._wire.send, self._query)
        task = self._loop.create_task(HANDLERS[kind](self._chat, message, caller))
        self._tasks[caller.id] = task
        task.add_done_callback(partial(self._finish, self._chat, caller))

    def _finish(self, chat: Chat, caller: EditorCaller, task: asyncio.Task[Json | None]) -> None:
        del self._tasks[caller.id]
        if task.cancelled():
            caller.emit("cancelled", state=self._state(chat))
        elif error := task.exception():
            caller.emit("failed", state=self._state(chat), message=log.explain(error))
        else:
            caller.emit("done", state=self._state(chat), **task.result() or {})

    async def _query(self, name: str, arguments: Json) -> Any:
        number = next(self._numbers)
        self._queries[number] = self._loop.create_future()
        self._wire.send({"event": "query", "query": number, "name": name, "arguments": arguments})
        try:
            reply = await self._queries[number]
        finally:
            del self._queries[number]
        if "error" in reply:
            raise ToolError(f"the editor could not answer: {reply['error']}")
        return reply.get("result")
