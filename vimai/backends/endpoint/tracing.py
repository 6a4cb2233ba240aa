"""LangSmith tracing: on with a key, off without one, and never in the way."""

import time
from typing import Any

import langsmith
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers import LangChainTracer

from vimai import log, process
from vimai.config import Settings

FLUSH_SECONDS = 1

_clients: dict[tuple[str, str], langsmith.Client] = {}


def callbacks(settings: Settings) -> list[BaseCallbackHandler]:
    if not settings.langsmith_api_key:
        return []
    log.conceal(settings.langsmith_api_key)
    key, url = account = settings.langsmith_api_key, settings.langsmith_endpoint
    if account not in _clients:
        _clients[account] = langsmith.Client(
            api_key=key, api_url=url or None, omit_traced_runtime_info=True, anonymizer=_redact
        )
    return [LangChainTracer(client=_clients[account], project_name=settings.langsmith_project)]


async def flush() -> None:
    deadline = time.monotonic() + FLUSH_SECONDS
    for client in _clients.values():
        await process.in_thread(client.flush, max(0, deadline - time.monotonic()))


def _redact(value: Any) -> Any:
    """A server may repeat the key, in an answer or in an error."""
    if isinstance(value, dict):
        return {name: _redact(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_redact(each) for each in value]
    return log.redact(value) if isinstance(value, str) else value
