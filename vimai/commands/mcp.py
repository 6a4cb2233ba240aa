"""`vimai mcp`: the `editor_context` tool, for any MCP client."""

import argparse
import sys
from pathlib import Path

from vimai import config
from vimai.editor import discovery
from vimai.editor.cache import Cache
from vimai.editor.redaction import Facts
from vimai.editor.tool import tool
from vimai.hosts.mcp import serve


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai mcp", description="Serve the editor_context tool on standard input and output."
    )
    parser.add_argument("--editor", metavar="ADDRESS", help="an address from `vimai editors`")
    chosen = {"editor": parser.parse_args(arguments).editor}
    cwd, only = Path.cwd(), (*discovery.SETTINGS, "snapshot_ttl_ms")
    cache = Cache(config.load(cwd, chosen=chosen, only=only).settings, cwd)

    async def take(full: bool) -> Facts:
        return cache.take(full)

    for line in serve(tool(take), sys.stdin.buffer):
        print(line, flush=True)
    return 0
