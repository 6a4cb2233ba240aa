"""The `vimai` command. Each subcommand is imported only when it is the one asked for."""

import os
import sys
from importlib import import_module

COMMANDS = {
    "try": "open your editor with the plugin loaded",
    "setup": "choose an endpoint, or a model on this machine",
    "ask": "ask one question and print the answer",
    "chat": "hold a conversation in the terminal",
    "history": "list or search saved conversations",
    "trust": "trust this directory's .env",
    "health": "check the settings, the credential and the endpoint",
    "context": "print what a running editor shows",
    "editors": "list the running editors",
    "claude": "start Claude Code beside an editor",
    "pi": "start Pi beside an editor",
    "hook": "give editor context to a coding agent's prompt",
    "mcp": "serve editor context to an MCP client",
    "runtime-path": "print the folder to add to 'runtimepath'",
    "serve": "serve an editor (the plugin runs this)",
}

# What a shell reports for a process that SIGINT or SIGPIPE ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main() -> int:
    arguments = sys.argv[1:]
    name = arguments[0] if arguments and arguments[0] in COMMANDS else _parse(arguments)
    module = "try_out" if name == "try" else name.replace("-", "_")
    # Python gives None for a stream that the caller has closed.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    # A console that cannot show a character must not cost the rest of the text.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status: int = import_module(f"vimai.commands.{module}").main(arguments[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except Exception as error:
        from vimai import log

        print(f"vimai: {log.explain(error)}", file=sys.stderr)
        return 1
    finally:
        _drop_unwritable_output()
    return status


def _drop_unwritable_output() -> None:
    """Python would try it again at exit, and report that failure in its own words."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parse(arguments: list[str]) -> str:
    """Have argparse print the help, or say what is wrong."""
    import argparse

    parser = argparse.ArgumentParser(
        prog="vimai", description="Ask a language model from inside Vim or Neovim."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return str(parser.parse_args(arguments or ["--help"]).command)
