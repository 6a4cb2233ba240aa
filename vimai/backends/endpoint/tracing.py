"""LangSmith tracing: on with a key, off without one, and never in the way."""

import asyncio
import threading
import time
from typing import Any

import langsmith
import requests
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers import LangChainTracer

from vimai import log, process
from vimai.config import Settings

FLUSH_SECONDS = 1
# LangSmith's client greets its server at once. One that has not replied by now counts as dead.
GREETING_SECONDS = 0.7


class _Account:
    def __init__(self, key: str, url: str) -> None:
        self._has_replied = threading.Event()
        self._due = time.monotonic() + GREETING_SECONDS
        session = requests.Session()
        session.hooks["response"].append(lambda *_, **__: self._has_replied.set())
        self.client = langsmith.Client(
            api_key=key,
            api_url=url or None,
            session=session,
            omit_traced_runtime_info=True,
            anonymizer=_redact,
        )

    def flush(self) -> None:
        if self._has_replied.wait(max(0, self._due - time.monotonic())):
            self.client.flush(FLUSH_SECONDS)


_accounts: dict[tuple[str, str], _Account] = {}


def callbacks(settings: Settings) -> list[BaseCallbackHandler]:
    if not settings.langsmith_api_key:
        return []
    log.conceal(settings.langsmith_api_key)
    name = settings.langsmith_api_key, settings.langsmith_endpoint
    if name not in _accounts:
        _accounts[name] = _Account(*name)
    return [LangChainTracer(client=_accounts[name].client, project_name=settings.langsmith_project)]


async def flush() -> None:
    await asyncio.gather(*(process.in_thread(each.flush) for each in _accounts.values()))


def _redact(value: Any) -> Any:
    """A server may repeat the key, in an answer or in an error."""
    if isinstance(value, dict):
        return {name: _redact(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_redact(each) for each in value]
    return log.redact(value) if isinstance(value, str) else value
