"""Check everything that a question depends on."""

import os
import platform
import sys
from collections.abc import AsyncIterator
from typing import Literal

from vimai import log, paths
from vimai.backends import auth, endpoint
from vimai.chat import archive, plan, reports
from vimai.chat.caller import Caller
from vimai.chat.chat import Chat
from vimai.config import Config, programs
from vimai.config.settings import NAMES, shown, variable
from vimai.errors import VimaiError

Finding = tuple[Literal["ok", "info", "warn", "error"], str]

_METHODS = {
    "none": "none is sent",
    "key": "an API key",
    "entra": "a Microsoft Entra token",
    "managed-identity": "a managed identity's token",
}


async def check(chat: Chat, caller: Caller) -> AsyncIterator[Finding]:
    yield "ok", f"Python {platform.python_version()}: {sys.executable}"
    yield "info", f"Log: {paths.log_file()}"
    try:
        found = chat.config(caller)
        yield "info", f"Endpoint: {reports.destination(found.settings)}"
        for name in (name for name in NAMES if name in found.origins):
            value = shown(name, getattr(found.settings, name))
            yield "info", log.one_line(f"{variable(name)}={value} (from {found.origins[name]})")
        yield "info", "Every other setting is at its default"
        if found.warning:
            yield "warn", found.warning
        if found.untrusted:
            yield "warn", f"{found.untrusted} serves bare questions only, until you /trust it"
        folder = archive.folder(found.settings)
        if os.access(next(each for each in (folder, *folder.parents) if each.exists()), os.W_OK):
            yield "ok", f"Conversations are saved in {folder}"
        else:
            yield "error", f"Cannot write to {folder}: set VIMAI_SESSION_DIR"
        async for finding in _backend(found):
            yield finding
    except VimaiError as error:
        yield "error", log.explain(error)


async def _backend(found: Config) -> AsyncIterator[Finding]:
    settings = found.settings
    if settings.backend == "claude":
        yield "ok", f"Claude Code: {programs.find(settings, 'claude')}"
        return
    if settings.backend == "endpoint":
        plan.check_credential(found)
        await auth.credential(settings)
        yield "ok", f"Credential: {_METHODS[auth.method(settings)]}"
    yield "ok", await endpoint.check(settings)
