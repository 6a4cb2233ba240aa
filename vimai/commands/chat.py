"""`vimai chat`: a conversation in the terminal."""

import argparse
import asyncio
import sys
from contextlib import suppress

from vimai import log
from vimai.backends import endpoint
from vimai.chat import slash
from vimai.chat.chat import Chat
from vimai.chat.question import Question
from vimai.commands import _terminal
from vimai.commands._terminal import TerminalCaller
from vimai.events import Part


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="vimai chat", description="Hold a conversation.")
    _terminal.add_options(parser)
    chat = _terminal.start_chat(parser.parse_args(arguments))
    with asyncio.Runner() as loop:
        try:
            return _converse(chat, loop)
        finally:
            loop.run(chat.close())


def _converse(chat: Chat, loop: asyncio.Runner) -> int:
    is_interactive, status = sys.stdin.isatty(), 0
    if is_interactive:
        _edit_lines(chat, loop)
        for turn in chat.conversation(TerminalCaller()).turns[-3:]:
            print(_terminal.harmless(f"> {turn.question}\n{turn.answer}\n"))
        print("Ask away. /help lists the commands, Ctrl-C stops an answer, Ctrl-D leaves.")
        endpoint.preload()
    while True:
        try:
            text = input("> " if is_interactive else "")
        except EOFError:
            print(end="\n" if is_interactive else "")
            return 0 if is_interactive else status
        if text.strip():
            status |= _answer(chat, text, loop)


def _answer(chat: Chat, text: str, loop: asyncio.Runner) -> int:
    caller = TerminalCaller()
    try:
        turn = loop.run(slash.handle(chat, Question(text), caller))
    except KeyboardInterrupt:
        caller.show(Part("error", "cancelled"))
    except BrokenPipeError:
        raise
    except Exception as error:
        caller.show(Part("error", log.explain(error)))
    else:
        caller.end_line()
        return int(turn is not None and turn.ending != "done")
    return 1


def _edit_lines(chat: Chat, loop: asyncio.Runner) -> None:
    # Windows has no readline, and its console edits lines itself.
    with suppress(ImportError):
        import readline

        words: list[str] = []

        def complete(_: str, index: int) -> str | None:
            if index == 0:
                typed = readline.get_line_buffer()[: readline.get_endidx()]
                words[:] = loop.run(slash.complete(chat, typed, TerminalCaller()))
            return words[index] if index < len(words) else None

        readline.set_completer(complete)
        readline.set_completer_delims(" ")
        is_libedit = "libedit" in (readline.__doc__ or "")
        readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")
