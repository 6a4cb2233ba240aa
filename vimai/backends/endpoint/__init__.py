"""Any OpenAI-compatible endpoint, through LangChain.

Importing LangChain takes about a second. This module is cheap, and does that import on a thread,
so that commands and cancels are served meanwhile.
"""

import gc
import threading
from collections.abc import AsyncGenerator
from contextlib import aclosing
from importlib import import_module
from typing import TYPE_CHECKING

from vimai import process
from vimai.backends import address, auth, local
from vimai.backends.endpoint import environment
from vimai.backends.request import Request
from vimai.config import Settings
from vimai.errors import VimaiError
from vimai.events import Event

if TYPE_CHECKING:
    from vimai.backends.endpoint.client import Client

_imported = False


async def stream(request: Request) -> AsyncGenerator[Event, None]:
    client = await _client(request.settings)
    if not client.settings.model:
        raise VimaiError("no model: set OPENAI_MODEL, or see /model for those on offer")
    from vimai.backends.endpoint import answer

    async with aclosing(answer.stream(client, request)) as events:
        async for event in events:
            yield event


async def models(settings: Settings) -> list[str]:
    client = await _client(settings)
    return await client.models()


async def check(settings: Settings) -> str:
    """Say that the endpoint works with this credential and model, or raise why not."""
    client = await _client(settings)
    return await client.check()


async def warm(settings: Settings, *, connect: bool) -> None:
    """Do everything slow that the first question would wait for."""
    client = await _client(settings)
    await client.rehearse()
    # A password manager may open a dialog, which must not take the keys being typed.
    if connect and not (auth.method(client.settings) == "key" and not client.settings.api_key):
        await client.connect()


def preload() -> None:
    """Start the slow import, for a caller that is about to wait for keys."""
    environment.shield()
    threading.Thread(target=_import, daemon=True).start()


async def close() -> None:
    await auth.close()
    if _imported:
        from vimai.backends.endpoint import client, tracing

        await client.close_all()
        await tracing.flush()


async def _client(settings: Settings) -> "Client":
    if settings.backend == "local":
        settings = await local.serve(settings)
    # A missing or bad URL is reported before the slow import.
    address.parse(settings.base_url)
    if not _imported:
        environment.shield()
        await process.in_thread(_import)
    from vimai.backends.endpoint import client

    return client.get(settings)


def _import() -> None:
    global _imported
    # These objects live as long as the process: collecting among them only costs time.
    gc.disable()
    try:
        import_module(f"{__name__}.answer")
    finally:
        gc.freeze()
        gc.enable()
    _imported = True
