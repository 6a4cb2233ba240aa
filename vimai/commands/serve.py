"""`vimai serve`: the process that the plugin keeps."""

import asyncio
import os
import sys

from vimai import log
from vimai.server.server import Server


def main(arguments: list[str]) -> int:
    if arguments:
        print("usage: vimai serve\n\nServes an editor on standard input and output.")
        return 0 if arguments[0] in ("-h", "--help") else 2
    log.start()
    # While a thread imports LangChain, this is how long each step of a request waits for it.
    sys.setswitchinterval(0.0005)
    asyncio.run(_serve())
    return 0


async def _serve() -> None:
    await Server().run()
    # Nothing is left to save, and a dead tracing server would hold up an ordinary exit.
    os._exit(0)
