"""One endpoint: LangChain's chat model on a kept connection."""

import asyncio
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any, cast

import httpx2
import openai
from langchain_core.messages import AIMessageChunk, ChatMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from vimai import log
from vimai.backends import address, auth
from vimai.backends.endpoint import failures, joining, tracing
from vimai.config import Settings
from vimai.errors import VimaiError
from vimai.events import Message

# A person's next question comes later than httpx's 5 s, and routers forget after about 240.
KEEP_ALIVE_SECONDS = 180
CONNECT_SECONDS = 15
LIST_SECONDS = 15

_connections: dict[bool, httpx2.AsyncClient] = {}
_current: "Client | None" = None


class _Model(ChatOpenAI):
    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: Any
    ) -> ChatGenerationChunk | None:
        """Keep the fields that LangChain drops: reasoning, odd tool calls, the server's own."""
        choice = (chunk.get("choices") or [{}])[0]
        rest = {k: v for k, v in (choice.get("delta") or {}).items() if v and k != "role"}
        content = rest.pop("content", "")
        if isinstance(content, list):
            content = "".join(each.get("text", "") for each in content)
        plain = {**chunk, "choices": [{**choice, "delta": {"content": content}}]}
        generation = super()._convert_chunk_to_generation_chunk(plain, AIMessageChunk, None)
        if generation and rest:
            # In a list, because LangChain adds up the chunks, and any two lists can be added.
            generation.message.additional_kwargs["deltas"] = [{"delta": rest}]
        return generation


class Client:
    def __init__(self, settings: Settings, http: httpx2.AsyncClient | None = None) -> None:
        self.settings = settings
        self.address = address.parse(settings.base_url)
        self._used = float("-inf")
        self._rehearsed = False
        self._model = _Model(
            model=settings.model,
            base_url=self.address.url,
            default_query=dict(self.address.query),
            # The credential goes with each request, as a header. Giving none here would have the
            # SDK read one from the environment.
            api_key=_placeholder,
            http_async_client=http or _connection(self.address.is_loopback),
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            max_retries=0,
            stream_chunk_timeout=None,
            use_responses_api=False,
            require_finish_signal=False,
            output_version="v0",
        )

    async def chunks(
        self, messages: Sequence[Message], **fields: Any
    ) -> AsyncGenerator[AIMessageChunk, None]:
        """One request. It fails with TimeoutError once it makes no progress."""
        headers = await self._headers()
        callbacks = tracing.callbacks(self.settings)
        # The messages go out as they are, in `extra_body`: LangChain's conversion would drop a
        # server's own fields, and take longer with every turn. Its copy is for the trace.
        traced = messages if callbacks else messages[-1:]
        stream = self._model.astream(
            [ChatMessage(role=each["role"], content=each["content"] or "") for each in traced],
            {"callbacks": callbacks},
            extra_headers=headers,
            extra_body={**self.settings.params, **fields, "messages": messages},
            stream_usage=False,
        )
        async with aclosing(cast(AsyncGenerator[AIMessageChunk, None], stream)):
            while True:
                async with asyncio.timeout(self.settings.timeout):
                    chunk = await anext(stream, None)
                if chunk is None:
                    return
                self._used = time.monotonic()
                yield chunk

    async def models(self) -> list[str]:
        try:
            return await self._list()
        except Exception as error:
            raise failures.explain(error, self.settings) from error

    async def check(self) -> str:
        """A short real question is the only proof: model lists are often public, or missing."""
        if not self.settings.model:
            raise VimaiError(
                f"no model: set OPENAI_MODEL to one of {', '.join(await self.models())}"
            )
        try:
            async with aclosing(self.chunks([{"role": "user", "content": "Say OK."}])) as chunks:
                await anext(chunks)
        except Exception as error:
            raise failures.explain(error, self.settings) from error
        return f"{self.address.host} answers as {self.settings.model}"

    async def rehearse(self) -> None:
        """Run a request against no server, which builds the libraries' lazy parts."""
        if self._rehearsed:
            return
        self._rehearsed = True
        tracing.callbacks(self.settings)
        event = b'data: {"choices": [{"delta": {"content": "x"}, "finish_reason": "stop"}]}\n\n'
        nowhere = httpx2.MockTransport(lambda _: httpx2.Response(200, content=event))
        async with httpx2.AsyncClient(transport=nowhere, trust_env=False) as http:
            stand_in = Client(Settings(base_url=self.address.url, model="x", auth="none"), http)
            async for _ in stand_in.chunks([{"role": "user", "content": "x"}]):
                pass

    async def connect(self) -> None:
        """Have the credential and an open connection ready."""
        if time.monotonic() - self._used > KEEP_ALIVE_SECONDS:
            self._used = time.monotonic()
            await self._list()

    async def _list(self) -> list[str]:
        body = await self._model.root_async_client.get(
            "/models",
            cast_to=object,
            options={"headers": await self._headers(), "timeout": LIST_SECONDS},
        )
        listed = body.get("data") if isinstance(body, dict) else body
        if not isinstance(listed, list):
            raise ValueError("not a list of models")
        return sorted(log.one_line(str(each["id"])) for each in listed)

    async def _headers(self) -> dict[str, Any]:
        token = await auth.credential(self.settings)
        headers: dict[str, Any] = {
            "Authorization": f"Bearer {token}" if token else openai.omit,
            "Accept-Encoding": "identity",
        }
        if self.address.host != "api.openai.com":
            # The SDK takes these from the environment, whatever the host.
            headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        for name, value in self.settings.headers.items():
            if any(word in name.lower() for word in ("auth", "key", "token", "secret")):
                log.conceal(str(value))
            headers[name.title()] = str(value)
        return headers


def get(settings: Settings) -> Client:
    global _current
    if _current is None or _current.settings != settings:
        _current = Client(settings)
    return _current


async def close_all() -> None:
    global _current
    _current = None
    while _connections:
        await _connections.popitem()[1].aclose()


def _connection(is_loopback: bool) -> httpx2.AsyncClient:
    if is_loopback not in _connections:
        _connections[is_loopback] = httpx2.AsyncClient(
            # No proxy can reach this machine's loopback.
            trust_env=not is_loopback,
            verify=httpx2.create_ssl_context(),
            limits=httpx2.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS),
            event_hooks={"response": [joining.install]},
        )
    return _connections[is_loopback]


async def _placeholder() -> str:
    return "unused"
