"""`vimai health`: check everything that a question depends on."""

import argparse
import asyncio
import shutil

from vimai.chat import health
from vimai.chat.chat import Chat
from vimai.commands import _terminal


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai health", description="Check the settings, the credential and the endpoint."
    )
    _terminal.add_options(parser, session=False)
    return asyncio.run(_report(_terminal.start_chat(parser.parse_args(arguments))))


async def _report(chat: Chat) -> int:
    editors = list(filter(None, map(shutil.which, ("vim", "nvim"))))
    _print("ok" if editors else "warn", f"Editors on PATH: {', '.join(editors) or 'none'}")
    status = 0
    try:
        async for level, text in health.check(chat, _terminal.TerminalCaller()):
            _print(level, text)
            status |= level == "error"
    finally:
        await chat.close()
    return status


def _print(level: str, text: str) -> None:
    print(f"{level.upper():<6}{_terminal.harmless(text)}", flush=True)
