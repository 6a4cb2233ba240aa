"""Slash commands. Only `/retry` calls the model."""

import difflib
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from vimai import log
from vimai.backends import endpoint
from vimai.chat import agents, archive, models, plan, reports
from vimai.chat.caller import Caller
from vimai.chat.chat import Chat
from vimai.chat.question import Question
from vimai.chat.turn import Turn
from vimai.config import profiles, trust
from vimai.errors import VimaiError

# A handler gets the question that was typed, with the command's argument as its text.
Handler = Callable[[Chat, Question, Caller], Awaitable[Turn | None]]


@dataclass(frozen=True)
class Command:
    run: Handler
    summary: str
    argument: str


COMMANDS: dict[str, Command] = {}


async def handle(chat: Chat, question: Question, caller: Caller) -> Turn | None:
    """Run the question if it is a command, and otherwise ask it."""
    if match := re.fullmatch(r"/([A-Za-z]+)(?:\s+(.*))?", question.text.strip(), re.DOTALL):
        name, argument = match[1], match[2] or ""
        fitting = [each for each, command in COMMANDS.items() if command.argument or not argument]
        # As in "/export is a shell builtin?"
        is_sentence = " " in argument and argument.endswith("?") and name != "context"
        if name in fitting and not is_sentence:
            return await COMMANDS[name].run(chat, replace(question, text=argument), caller)
        near = difflib.get_close_matches(name.lower(), fitting, n=1, cutoff=0.75)
        # With a sentence after it, it is more likely a search pattern that the user asks about.
        if near and len(argument.split()) < 2:
            raise VimaiError(f"no command /{name}: did you mean /{near[0]}?")
    return await chat.ask(question, caller)


async def complete(chat: Chat, typed: str, caller: Caller) -> list[str]:
    """What the last word of a prompt could become."""
    *before, word = typed.lstrip().split(" ")
    names: list[str] = []
    if not before and word.startswith("@"):
        names = [f"@{name}" for name in agents.files(chat.config(caller).settings)]
    elif not before:
        names = [f"/{name}" for name in sorted(COMMANDS)]
    elif before == ["/model"]:
        names = await _models(chat, caller)
    elif before == ["/profile"]:
        names = list(profiles.read())
    return [name for name in names if name.startswith(word)]


def command(summary: str, argument: str = "") -> Callable[[Handler], Handler]:
    def register(run: Handler) -> Handler:
        COMMANDS[run.__name__.strip("_")] = Command(run, summary, argument)
        return run

    return register


@command("start a new conversation, and keep the old file")
async def _clear(chat: Chat, _: Question, caller: Caller) -> None:
    chat.switch(caller)
    caller.say("Session cleared.")


@command("delete your session files, and start afresh")
async def _purge(chat: Chat, _: Question, caller: Caller) -> None:
    deleted, kept = archive.purge(chat.config(caller).settings, chat.sessions.owner)
    chat.switch(caller)
    others = f" Kept {kept} that another editor is using." if kept else ""
    caller.say(f"Purged {deleted} session file{'' if deleted == 1 else 's'}.{others}")


@command("ask the last question again, in place of its answer")
async def _retry(chat: Chat, _: Question, caller: Caller) -> Turn:
    return await chat.retry(caller)


@command("drop the last turn")
async def _undo(chat: Chat, _: Question, caller: Caller) -> None:
    caller.say(f"Dropped: {log.one_line(chat.undo(caller), 50)}")


@command("write the conversation as Markdown, to a new file", "{file}")
async def _export(chat: Chat, typed: Question, caller: Caller) -> None:
    if not typed.text:
        raise VimaiError("/export needs the name of a new file")
    if not (turns := chat.conversation(caller).turns):
        raise VimaiError("nothing to export: the conversation is empty")
    path = caller.cwd / os.path.expanduser(typed.text)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(reports.markdown(turns))
    except FileExistsError:
        raise VimaiError(f"{path} exists already: choose another name") from None
    except OSError as error:
        raise VimaiError(f"cannot write {path}: {error.strerror}") from error
    caller.say(f"Exported to {path}")


@command("show what a question would send, without sending it", "[question]")
async def _context(chat: Chat, typed: Question, caller: Caller) -> None:
    has_code = typed.subject or typed.references
    question = typed if typed.text or has_code else replace(typed, text="(your question)")
    caller.say(reports.request(await chat.preview(question, caller)))


@command("list the endpoint's models, or switch to one", "[name]")
async def _model(chat: Chat, typed: Question, caller: Caller) -> None:
    if typed.text:
        chat.chosen["model"] = log.one_line(typed.text)
        caller.say(f"Model: {models.name(chat.config(caller).settings)}")
    else:
        current = models.name(chat.config(caller).settings)
        caller.say(reports.choices("Models", await _models(chat, caller), current))


@command("list your profiles, or switch to one; - goes back", "[name]")
async def _profile(chat: Chat, typed: Question, caller: Caller) -> None:
    if typed.text == "-":
        chat.chosen = {}
        caller.say(f"Back to {models.name(chat.config(caller).settings)}")
    elif typed.text:
        profiles.get(typed.text)
        chat.chosen = {"profile": typed.text}
        caller.say(f"Profile: {typed.text} ({models.name(chat.config(caller).settings)})")
    elif names := list(profiles.read()):
        caller.say(reports.choices("Profiles", names, chat.config(caller).settings.profile))
    else:
        caller.say(f"No profiles in {profiles.path()}")


@command("list the agents, and where each comes from")
async def _agents(chat: Chat, _: Question, caller: Caller) -> None:
    caller.say(reports.agent_list(chat.config(caller).settings))


@command("show this directory's .env, and trust it until it changes")
async def _trust(chat: Chat, _: Question, caller: Caller) -> None:
    caller.say(trust.grant(caller.cwd))


@command("list these commands")
async def _help(chat: Chat, _: Question, caller: Caller) -> None:
    lines = [f"- `/{f'{name} {c.argument}'.strip()}`: {c.summary}" for name, c in COMMANDS.items()]
    caller.say("\n".join(lines))


async def _models(chat: Chat, caller: Caller) -> list[str]:
    found = chat.config(caller)
    if found.settings.backend != "endpoint":
        return [models.name(found.settings)]
    plan.check_credential(found)
    return await endpoint.models(found.settings)
