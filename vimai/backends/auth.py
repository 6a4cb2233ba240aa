"""The credential for an endpoint: a key, a Microsoft Entra token, or none."""

import asyncio
import os
import subprocess
from collections.abc import Callable, Coroutine
from contextlib import aclosing
from functools import cache
from pathlib import Path
from typing import Any, Literal

from vimai import log, process
from vimai.backends import address
from vimai.config import Settings
from vimai.config.settings import parse
from vimai.errors import ExitError, VimaiError

Method = Literal["key", "entra", "managed-identity", "none"]

# A cold `az` often needs more than the library's 10 s.
AZ_SECONDS = 30

_printed_keys: dict[str, str] = {}
_fetching: dict[str, asyncio.Task[str]] = {}


def method(settings: Settings) -> Method:
    if settings.auth != "auto":
        return settings.auth
    if settings.api_key or settings.api_key_command:
        return "key"
    where = address.parse(settings.base_url)
    return "entra" if where.is_azure and where.url.startswith("https:") else "none"


async def credential(settings: Settings) -> str:
    """The bearer token to send, or "" for none."""
    match method(settings):
        case "none":
            return ""
        case "key" if settings.api_key:
            token = settings.api_key
        case "key" if command := settings.api_key_command:
            token = _printed_keys.get(command) or await _shared(
                command, lambda: _printed_key(command, settings.timeout)
            )
        case "key":
            raise VimaiError("VIMAI_AUTH is key, but there is none: set OPENAI_API_KEY")
        case other:
            scope, managed = settings.entra_scope, other == "managed-identity"
            token = await _shared(
                f"{other} {scope}", lambda: process.in_thread(_entra_token, scope, managed)
            )
    log.conceal(token)
    return token


async def close() -> None:
    """End a key command that is still waiting for its user."""
    tasks = list(_fetching.values())
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def _shared(name: str, fetch: Callable[[], Coroutine[Any, Any, str]]) -> str:
    """A fetch outlasts a question that is cancelled, so that the user is asked only once."""
    if name not in _fetching:
        _fetching[name] = asyncio.create_task(fetch())
        _fetching[name].add_done_callback(lambda _: _fetching.pop(name))
    return await asyncio.shield(_fetching[name])


async def _printed_key(command: str, seconds: float) -> str:
    name = "VIMAI_API_KEY_COMMAND"
    shell = ["cmd", "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
    # What it prints may be the key, so none of it goes into a message.
    run = process.output([*shell, command], name, Path.home(), seconds, 2**20, subprocess.DEVNULL)
    try:
        async with aclosing(run):
            printed = b"".join([data async for data in run])
        key = printed.decode(errors="replace").strip().partition("\n")[0].strip()
        parse("api_key", key, Path.home())
    except ExitError as error:
        raise VimaiError(f"{error}: try it in a shell") from None
    except TimeoutError:
        raise VimaiError(f"{name} printed no key in {seconds:g} s: try it in a shell") from None
    except ValueError:
        key = ""
    if not key:
        raise VimaiError(f"{name} must print the key alone on its first line")
    return _printed_keys.setdefault(command, key)


def _entra_token(scope: str, managed: bool) -> str:
    from azure.core.exceptions import AzureError

    try:
        return _token_provider(scope, managed)()
    except AzureError as error:
        advice = "check this machine's identity" if managed else "run `az login`"
        raise VimaiError(f"no Microsoft Entra token: {advice}, or set OPENAI_API_KEY") from error
    except ValueError as error:
        raise VimaiError(f"no Microsoft Entra token: {error}") from error


@cache
def _token_provider(scope: str, managed: bool) -> Callable[[], str]:
    """It keeps its token until that expires; `az` would otherwise run for every question."""
    from azure import identity

    if managed:
        client = os.environ.get("AZURE_CLIENT_ID")
        return identity.get_bearer_token_provider(
            identity.ManagedIdentityCredential(client_id=client), scope
        )
    # Probing for a managed identity stalls any machine that is not in Azure.
    source = identity.DefaultAzureCredential(
        exclude_managed_identity_credential=True, process_timeout=AZ_SECONDS
    )
    return identity.get_bearer_token_provider(source, scope)
