"""One endpoint: LangChain's chat model on a kept connection."""

import asyncio
import ssl
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any

import httpx2
import openai
from langchain_core.messages import AIMessageChunk

from vimai import log
from vimai.backends import address, auth
from vimai.backends.endpoint import failures, joining, sse, tracing
from vimai.backends.endpoint.model import Model
from vimai.config import Settings
from vimai.errors import VimaiError
from vimai.events import Message

# A person's next question comes later than httpx's 5 s, and routers forget after about 240.
KEEP_ALIVE_SECONDS = 180
CONNECT_SECONDS = 15
LIST_SECONDS = 15
# Python specializes a function only after it has run about this often.
REHEARSALS = 10
# A server that sends only heartbeats is alive, and gets this many timeouts' worth of patience.
HEARTBEAT_TIMEOUTS = 5

# The SDK describes this machine in these. No endpoint needs them, and each takes time to send.
_NO_TELEMETRY = {
    f"X-Stainless-{name}": openai.omit
    for name in (
        "Lang",
        "Package-Version",
        "OS",
        "Arch",
        "Runtime",
        "Runtime-Version",
        "Async",
        "Retry-Count",
        "Read-Timeout",
    )
}

_HOOKS: dict[str, Any] = {"response": [joining.install]}

_connections: dict[tuple[bool, bool], httpx2.AsyncClient] = {}
_current: "Client | None" = None


class Client:
    def __init__(self, settings: Settings, http: httpx2.AsyncClient | None = None) -> None:
        self.settings = settings
        self.address = address.parse(settings.base_url)
        self._used = float("-inf")
        self._rehearsed = False
        self._model = Model(
            model=settings.model,
            base_url=self.address.url,
            # The credential goes with each request, as a header. Giving none here would have the
            # SDK read one from the environment.
            api_key=_placeholder,
            http_async_client=http or _connection(self.address),
            timeout=httpx2.Timeout(
                settings.timeout, connect=min(CONNECT_SECONDS, settings.timeout)
            ),
            max_retries=0,
            stream_chunk_timeout=None,
            stream_usage=False,
            use_responses_api=False,
            require_finish_signal=False,
            output_version="v0",
        )

    async def chunks(
        self, messages: Sequence[Message], **fields: Any
    ) -> AsyncGenerator[AIMessageChunk, None]:
        """One request. Closing the generator closes a connection that is still in use."""
        request = {
            "extra_headers": await self._headers(),
            "extra_query": dict(self.address.query),
            "extra_body": {**self.settings.params, **fields, "messages": messages},
        }
        async with aclosing(
            self._model.chunks(request, tracing.callbacks(self.settings))
        ) as stream:
            while True:
                async with asyncio.timeout(self.settings.timeout * HEARTBEAT_TIMEOUTS):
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
        event = sse.encode({"delta": {"content": "x"}, "finish": "stop"}) + sse.encode(sse.DONE)
        nowhere = httpx2.MockTransport(
            lambda _: httpx2.Response(200, stream=httpx2.ByteStream(event))
        )
        async with httpx2.AsyncClient(
            transport=nowhere, trust_env=False, event_hooks=_HOOKS
        ) as http:
            stand_in = Client(Settings(base_url=self.address.url, model="x", auth="none"), http)
            for _ in range(REHEARSALS):
                async for _chunk in stand_in.chunks([{"role": "user", "content": "x"}]):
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
            options={
                "headers": await self._headers(),
                "params": dict(self.address.query),
                "timeout": min(LIST_SECONDS, self.settings.timeout),
            },
        )
        listed = body.get("data") if isinstance(body, dict) else body
        if not isinstance(listed, list):
            raise ValueError("not a list of models")
        return sorted(log.one_line(str(each["id"])) for each in listed)

    async def _headers(self) -> dict[str, Any]:
        token = await auth.credential(self.settings)
        login = f"Basic {self.address.login}" if self.address.login else openai.omit
        headers: dict[str, Any] = {
            "Authorization": f"Bearer {token}" if token else login,
            "Accept-Encoding": "identity",
            **_NO_TELEMETRY,
        }
        if self.address.host != "api.openai.com":
            # The SDK takes these from the environment, whatever the host.
            headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        for name, value in self.settings.headers.items():
            if not (text := f"{name}{value}").isascii() or not text.isprintable():
                raise VimaiError(f"the profile's header {name!r} must be ASCII, on one line")
            log.conceal_if_secret(name, str(value))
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


def _connection(where: address.Address) -> httpx2.AsyncClient:
    is_loopback, is_tls = kind = where.is_loopback, where.url.startswith("https:")
    if kind not in _connections:
        try:
            _connections[kind] = httpx2.AsyncClient(
                # No proxy can reach this machine's loopback.
                trust_env=not is_loopback,
                # Loading the authorities takes time, and can fail.
                verify=(
                    httpx2.create_ssl_context()
                    if is_tls
                    else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                ),
                follow_redirects=False,
                limits=httpx2.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS),
                event_hooks=_HOOKS,
            )
        except OSError as error:
            raise VimaiError(
                f"cannot load certificates ({error.strerror}): check SSL_CERT_FILE"
            ) from error
        except (ValueError, httpx2.InvalidURL):
            # The library's message may hold the proxy's password.
            raise VimaiError(
                "a proxy's address is not an http://, https:// or socks5:// URL: "
                "check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"
            ) from None
    return _connections[kind]


async def _placeholder() -> str:
    return "unused"
