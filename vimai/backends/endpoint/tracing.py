"""LangSmith tracing: on with a key, off without one, and never in the way."""

import asyncio
from contextlib import suppress

import langsmith
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers import LangChainTracer

from vimai import log, process
from vimai.config import Settings

FLUSH_SECONDS = 1

_clients: dict[tuple[str, str], langsmith.Client] = {}

# LANGSMITH_TRACING in the environment is meant for the user's own programs.
langsmith.configure(enabled=False)


def callbacks(settings: Settings) -> list[BaseCallbackHandler]:
    if not settings.langsmith_api_key:
        return []
    log.conceal(settings.langsmith_api_key)
    key, url = account = settings.langsmith_api_key, settings.langsmith_endpoint
    if account not in _clients:
        _clients[account] = langsmith.Client(
            api_key=key, api_url=url or None, omit_traced_runtime_info=True
        )
    return [LangChainTracer(client=_clients[account], project_name=settings.langsmith_project)]


async def flush() -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(FLUSH_SECONDS):
            for client in _clients.values():
                await process.in_thread(client.flush)
