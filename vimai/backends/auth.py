"""The credential for an endpoint: a key, a Microsoft Entra token, or none."""

import asyncio
import os
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

from vimai import log, process
from vimai.backends import address
from vimai.config import Settings
from vimai.config.settings import parse
from vimai.errors import VimaiError

Method = Literal["key", "entra", "managed-identity", "none"]

_printed_keys: dict[str, str] = {}
# A question that arrives during the warm-up waits for it, and so the user is asked only once.
_fetching = asyncio.Lock()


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
        case "key" if settings.api_key_command:
            async with _fetching:
                token = await _printed_key(settings.api_key_command, settings.timeout)
        case "key":
            raise VimaiError("VIMAI_AUTH is key, but there is none: set OPENAI_API_KEY")
        case other:
            async with _fetching:
                managed = other == "managed-identity"
                token = await process.in_thread(_entra_token, settings.entra_scope, managed)
    log.conceal(token)
    return token


async def _printed_key(command: str, timeout: float) -> str:
    if command in _printed_keys:
        return _printed_keys[command]
    name = "VIMAI_API_KEY_COMMAND"
    shell = ["cmd", "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
    try:
        # What it prints may be the key, so none of it goes into a message. Its children, such
        # as a gpg-agent that it started, may stay.
        done = await process.in_thread(
            lambda: subprocess.run(
                [*shell, command],
                cwd=Path.home(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=timeout,
                check=True,
            )
        )
        key = done.stdout.decode(errors="replace").strip().partition("\n")[0].strip()
        parse("api_key", key, Path.home())
    except subprocess.CalledProcessError as error:
        raise VimaiError(
            f"{name} ended with status {error.returncode}: try it in a shell"
        ) from None
    except subprocess.TimeoutExpired:
        raise VimaiError(f"{name} printed no key in {timeout:g} s: try it in a shell") from None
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
    source = identity.DefaultAzureCredential(exclude_managed_identity_credential=True)
    return identity.get_bearer_token_provider(source, scope)
