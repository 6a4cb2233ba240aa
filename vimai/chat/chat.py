"""What one editor or terminal has asked, and the way of its next question."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vimai import config, log
from vimai.backends import endpoint, local
from vimai.chat import agents, attachments, models, plan, route
from vimai.chat.caller import Caller
from vimai.chat.conversation import Conversation
from vimai.chat.exchange import Exchange, is_shown
from vimai.chat.question import MAX_CHARACTERS, Question
from vimai.chat.route import Aside, Route
from vimai.chat.sessions import Sessions
from vimai.chat.turn import Turn
from vimai.config import Config, Settings
from vimai.errors import VimaiError
from vimai.events import End, Part, well_formed


@dataclass
class Asked:
    """A question and where it went, which is all that `/retry` needs."""

    question: Question
    root: Path
    aside: Aside | None
    turn: str = ""
    """The id of its answer, if one was kept."""


class Chat:
    def __init__(self, sessions: Sessions) -> None:
        self.sessions = sessions
        self.chosen: dict[str, str] = {}
        """The settings that `/model`, `/profile` or a flag picked."""
        self.aside: Aside | None = None
        """The last exchange, if it was outside the conversation."""
        self.last: Asked | None = None
        self.shown = _mark([])
        """Stands for the conversation's turns that the caller has on its screen."""
        self._warned: set[str] = set()

    def config(self, caller: Caller) -> Config:
        chosen = {name: value for name, value in self.chosen.items() if name != "model"}
        found = config.load(
            caller.cwd, chosen=chosen, variables=caller.variables, environment=caller.environment
        )
        log.conceal(found.settings.api_key)
        model = self.chosen.get("model")
        return models.switched(found, model, "your choice") if model else found

    def conversation(self, caller: Caller) -> Conversation:
        """The conversation that the caller is in, as its file now has it."""
        conversation = self.sessions.current(caller.root, self.config(caller).settings)
        if note := conversation.refresh():
            caller.say(note)
        return conversation

    def on_screen(self, caller: Caller) -> Conversation:
        """The conversation of the last exchange."""
        return self.aside.conversation if self.aside else self.conversation(caller)

    async def ask(self, question: Question, caller: Caller) -> Turn:
        return await self._answer(self._place(question, caller), caller)

    async def retry(self, caller: Caller) -> Turn:
        if self.last is None:
            if not (turns := self.on_screen(caller).turns):
                raise VimaiError("nothing to retry: no question has been asked")
            question = Question(turns[-1].question, blocks=turns[-1].blocks)
            self.last = Asked(question, caller.root, self.aside, turns[-1].id)
        # It stays a question about its own project, wherever the user is now.
        caller.root = self.last.root
        return await self._answer(self.last, caller)

    def undo(self, caller: Caller) -> str:
        """Drop the last turn on the screen, and return its question."""
        settings, conversation = self.config(caller).settings, self.on_screen(caller)
        if self.last and not self.last.turn:
            question = self.last.question.text
        elif conversation.turns:
            question, turn = conversation.turns[-1].question, conversation.turns[-1].id
            if note := self._save(conversation, settings, caller, None, turn):
                raise VimaiError(note)
        else:
            raise VimaiError("nothing to undo: the conversation is empty")
        self.last = None
        if self.aside and not conversation.turns:
            self.aside = None
        self._show_all(caller)
        return question

    def switch(self, caller: Caller, path: Path | None = None) -> None:
        """Go on with the conversation in `path`, or with a new one."""
        settings = self.config(caller).settings
        self.sessions.switch(caller.root, settings, path)
        self.aside = self.last = None
        self._show_all(caller)

    async def preview(self, question: Question, caller: Caller) -> plan.Plan:
        latest = self.sessions.latest
        found = self._route(self._place(question, caller), caller)
        # In `question` mode, looking must not leave the last conversation behind.
        self.sessions.latest = latest or self.sessions.latest
        found.conversation.refresh()
        return await plan.make(found, caller)

    async def warm(self, caller: Caller) -> None:
        found = self.config(caller)
        if found.settings.backend != "claude":
            await endpoint.warm(found.settings, connect=not found.untrusted)

    async def close(self) -> None:
        await endpoint.close()
        await local.stop()

    def _place(self, question: Question, caller: Caller) -> Asked:
        question = replace(question, text=well_formed(question.text))
        if (name := agents.split(question.text)[0]) or question.fresh:
            return Asked(question, caller.root, Aside(Conversation(caller.root), name))
        return Asked(question, caller.root, self.aside if question.follow else None)

    def _route(self, asked: Asked, caller: Caller) -> Route:
        found, question = self.config(caller), asked.question
        if asked.aside:
            name, conversation = asked.aside.agent, asked.aside.conversation
        else:
            continuing = question.follow or bool(asked.turn)
            name = ""
            conversation = self.sessions.current(caller.root, found.settings, continuing=continuing)
        question = replace(question, text=agents.split(question.text)[1])
        return route.find(question, name, found, conversation, asked.turn)

    async def _answer(self, asked: Asked, caller: Caller) -> Turn:
        self.last = asked
        if len(asked.question.text) > MAX_CHARACTERS:
            raise VimaiError(f"the prompt is over the limit of {MAX_CHARACTERS // 2**20} MiB")
        if asked.question.subject:
            await attachments.approve(asked.question.subject, caller)
        found = self._route(asked, caller)
        notes = [self._once(found.config.warning), found.conversation.refresh()]
        settings, history = found.config.settings, found.history
        if asked.aside and asked.turn:
            self._redraw(self.conversation(caller).turns, history, settings, caller)
        elif not asked.aside and _mark(history) != self.shown:
            self._redraw(history, [], settings, caller)
        self.aside = asked.aside

        typed = asked.question.text
        caller.begin(typed if typed.strip() else found.question.text, found.title)
        for note in filter(None, notes):
            caller.show(Part("note", note))
        made = await plan.make(found, caller)
        asked.question = replace(asked.question, snapshot=made.context.snapshot)
        return await self._exchange(made, found, asked)

    async def _exchange(self, made: plan.Plan, found: Route, asked: Asked) -> Turn:
        """Run it, and keep whatever arrives, however it ends."""
        exchange, before, failure = Exchange(made), found.conversation.cut, ""
        for part in made.labels:
            exchange.show(part)
        if made.cut.bare > before.bare or made.cut.skipped > before.skipped:
            exchange.show(Part("note", f"over VIMAI_HISTORY_BUDGET: {made.cut.note()}"))
        try:
            await exchange.run()
        except asyncio.CancelledError:
            exchange.end, failure = End("cancelled"), "cancelled"
            raise
        except VimaiError as error:
            # Leaving out more of the history has not helped, so the next request has it again.
            exchange.cut, failure = made.cut, log.one_line(str(error))
            raise
        finally:
            # The last words need not wait for the disk.
            made.caller.flush()
            if found.is_better_than(exchange.end.ending, exchange.is_worth_keeping):
                exchange.show(Part("note", "the earlier answer is kept"))
                self._show_all(made.caller, exchange.turn())
            elif exchange.is_worth_keeping:
                self._keep(exchange.turn(failure), made, found, asked)
                found.conversation.cut = exchange.cut
        return exchange.turn()

    def _keep(self, turn: Turn, made: plan.Plan, found: Route, asked: Asked) -> None:
        asked.turn = turn.id
        self.shown = self.shown if asked.aside else _mark([*made.history, turn])
        if note := self._save(
            found.conversation, made.settings, made.caller, turn, found.replacing
        ):
            made.caller.show(Part("note", note))

    def _save(
        self, to: Conversation, settings: Settings, caller: Caller, add: Turn | None, drop: str
    ) -> str:
        if to.is_stored:
            return self.sessions.save(to, caller.root, settings, add, drop)
        return to.change(add, drop)

    def _show_all(self, caller: Caller, *unsaved: Turn) -> None:
        aside = [*(self.aside.conversation.turns if self.aside else ()), *unsaved]
        self._redraw(self.conversation(caller).turns, aside, self.config(caller).settings, caller)

    def _redraw(
        self, turns: Sequence[Turn], aside: Sequence[Turn], settings: Settings, caller: Caller
    ) -> None:
        parts = [
            p for turn in (*turns, *aside) for p in (Part("question", turn.question), *turn.parts)
        ]
        caller.redraw([part for part in parts if is_shown(part, settings)])
        self.shown = _mark(turns)

    def _once(self, warning: str) -> str:
        is_new = warning not in self._warned
        self._warned.add(warning)
        return warning if is_new else ""


def _mark(turns: Sequence[Turn]) -> str:
    return f"{len(turns)} {turns[-1].id if turns else ''}"
