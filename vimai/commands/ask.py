"""`vimai ask`: one question, and its answer on standard output."""

import argparse
import asyncio
import os
import re
import sys
from pathlib import Path

from vimai.chat import agents, attachments, slash
from vimai.chat.attachments import Code
from vimai.chat.chat import Chat
from vimai.chat.question import Question
from vimai.commands import _terminal
from vimai.errors import VimaiError

# A range may come from a file that is too large to attach whole.
MAX_FILE_BYTES = 2**26


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai ask",
        description="Ask one question. Piped input is attached, or is the prompt if there is none.",
    )
    parser.add_argument("prompt", nargs="*", help="the question, which may start with @agent")
    parser.add_argument(
        "-f", "--file", action="append", default=[], metavar="FILE[:FIRST[-LAST]]", help="attach it"
    )
    _terminal.add_options(parser)
    # Python 3.11's argparse loses a `--` among intermixed arguments.
    end = [*arguments, "--"].index("--")
    options = parser.parse_intermixed_args(arguments[:end])
    text = " ".join([*options.prompt, *arguments[end + 1 :]])
    code = [_file(each) for each in options.file]
    piped = Code(_piped(), title="standard input")
    return asyncio.run(_ask(_terminal.start_chat(options), text, code, piped))


async def _ask(chat: Chat, text: str, code: list[Code], piped: Code) -> int:
    caller = _terminal.TerminalCaller()
    caller.file = next((each.path for each in code if each.path), None)
    if piped.text and agents.split(text)[1].strip():
        code.append(piped)
    elif piped.text:
        await attachments.approve(piped, caller)
        text = f"{text.strip()} {piped.text}" if text.strip() else piped.text
    # Several attachments are equals: none of them is what the question is about.
    subject, references = (code[0], ()) if len(code) == 1 else (None, tuple(code))
    try:
        for each in references:
            await attachments.approve(each, caller)
        is_kept = chat.sessions.path or chat.config(caller).settings.session == "project"
        question = Question(text, subject, references, fresh=not is_kept)
        turn = await slash.handle(chat, question, caller)
    finally:
        caller.end_line()
        await chat.close()
    return 0 if turn is None or turn.ending == "done" else 1


def _file(argument: str) -> Code:
    match = re.fullmatch(r"(.+):(\d{1,12})(?:[-,](\d{1,12}))?", argument)
    if not match or os.path.exists(argument):
        return attachments.from_file(Path(argument).absolute())
    whole = attachments.from_file(Path(match[1]).absolute(), MAX_FILE_BYTES)
    first, last = int(match[2]), int(match[3] or match[2])
    if not 1 <= first <= min(last, whole.last):
        raise VimaiError(f"{argument} is no range of that file, which ends at line {whole.last}")
    return whole.lines(first, last)


def _piped() -> str:
    if sys.stdin.isatty():
        return ""
    data = sys.stdin.buffer.read(attachments.MAX_BYTES + 1)
    return attachments.decode(data, "standard input")
