"""`vimai chat`: a conversation in the terminal."""

import argparse
import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress

from vimai import log
from vimai.backends import endpoint
from vimai.chat import attachments, slash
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
            return _converse(chat, loop) if sys.stdin.isatty() else _run_script(chat, loop)
        finally:
            loop.run(chat.close())


def _run_script(chat: Chat, loop: asyncio.Runner) -> int:
    """Each line of piped input is a question."""
    status = 0
    while line := sys.stdin.buffer.readline(attachments.MAX_BYTES + 1):
        text = attachments.decode(line, "a line of standard input")
        if text.strip() and not _answer(chat, text, loop):
            status = 1
    return status


def _converse(chat: Chat, loop: asyncio.Runner) -> int:
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    draft = _edit_lines(chat, loop)
    for turn in chat.conversation(TerminalCaller()).turns[-3:]:
        print(_terminal.harmless(f"> {turn.question}\n{turn.answer}\n"))
    print("Ask away. /help lists the commands, Ctrl-C stops an answer, Ctrl-D leaves.")
    endpoint.preload()
    while True:
        try:
            text = input("> ")
        except EOFError:
            print()
            return 0
        except KeyboardInterrupt:
            print()
            if not draft():
                raise
            continue
        with suppress(KeyboardInterrupt):
            if text.strip():
                _answer(chat, text, loop)


def _answer(chat: Chat, text: str, loop: asyncio.Runner) -> bool:
    """Whether it went well."""
    caller = TerminalCaller()
    try:
        turn = loop.run(slash.handle(chat, Question(text), caller))
    except KeyboardInterrupt:
        if sys.stdin.isatty():
            caller.show(Part("error", "cancelled"))
        raise
    except BrokenPipeError:
        raise
    except Exception as error:
        caller.show(Part("error", log.explain(error)))
        return False
    caller.end_line()
    return turn is None or turn.ending == "done"


def _edit_lines(chat: Chat, loop: asyncio.Runner) -> Callable[[], str]:
    """Turn on line editing. Return a function that gives the unfinished line."""
    try:
        import readline
    except ImportError:
        # Windows has no readline, and its console edits lines itself.
        return lambda: ""
    words: list[str] = []

    def complete(_: str, index: int) -> str | None:
        if index == 0:
            typed = readline.get_line_buffer()[: readline.get_endidx()]
            words[:] = loop.run(slash.complete(chat, typed, TerminalCaller()))
        return words[index] if index < len(words) else None

    readline.set_completer(complete)
    readline.set_completer_delims(" ")
    if "libedit" in (readline.__doc__ or ""):
        readline.parse_and_bind("bind ^I rl_complete")
    else:
        readline.parse_and_bind("tab: complete")
        # A paste of many lines is one question.
        readline.parse_and_bind("set enable-bracketed-paste on")
    return readline.get_line_buffer
