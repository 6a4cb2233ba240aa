"""What one editor or terminal has asked, and the way of its next question."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vimai import config, log
from vimai.backends import endpoint, local
from vimai.chat import agents, attachments, compose, plan
from vimai.chat.agents import Agent
from vimai.chat.caller import Caller
from vimai.chat.conversation import Conversation
from vimai.chat.exchange import Exchange, is_shown
from vimai.chat.question import MAX_CHARACTERS, Question
from vimai.chat.sessions import Sessions
from vimai.chat.turn import Turn, well_formed
from vimai.config import Config, Settings
from vimai.errors import VimaiError
from vimai.events import End, Part


@dataclass(frozen=True)
class Aside:
    """An exchange with `!` or an agent, which stays out of the session."""

    conversation: Conversation
    agent: str = ""


@dataclass(frozen=True)
class Asked:
    """What `/retry` needs. `turn` is the id of the answer, if one was kept."""

    question: Question
    caller: Caller
    turn: str = ""
    aside: Aside | None = None


@dataclass(frozen=True)
class Route:
    question: Question
    """Without its `@name`, and with the default text if it had none."""
    config: Config
    conversation: Conversation
    aside: Aside | None
    agent: Agent | None


class Chat:
    def __init__(self, sessions: Sessions) -> None:
        self.sessions = sessions
        self.chosen: dict[str, str] = {}
        """The settings that `/model`, `/profile` or a flag picked."""
        self.aside: Aside | None = None
        self.last: Asked | None = None
        self.shown = _mark([])
        """Stands for the turns that the caller has on its screen."""
        self._warned: set[str] = set()

    def config(self, caller: Caller) -> Config:
        chosen = dict(self.chosen)
        model = chosen.pop("model", "")
        found = config.load(
            caller.cwd, chosen=chosen, variables=caller.variables, environment=caller.environment
        )
        log.conceal(found.settings.api_key)
        if model:
            origins = {**found.origins, plan.model_setting(found.settings): "your choice"}
            return plan.with_model(found, model)._replace(origins=origins)
        return found

    def conversation(self, caller: Caller) -> Conversation:
        """The conversation that the caller is in, as its file now has it."""
        conversation = self.sessions.current(caller.root, self.config(caller).settings)
        if note := conversation.refresh():
            caller.say(note)
        return conversation

    def route(self, question: Question, caller: Caller, aside: Aside | None = None) -> Route:
        if len(question.text) > MAX_CHARACTERS:
            raise VimaiError(f"the prompt is over the limit of {MAX_CHARACTERS // 2**20} MiB")
        found = self.config(caller)
        name, text = agents.split(well_formed(question.text))
        if aside is None and (name or question.fresh):
            aside = Aside(Conversation(caller.root), name)
        elif aside is None and question.follow:
            aside = self.aside
        try:
            agent = agents.load(aside.agent, found.settings) if aside and aside.agent else None
        except VimaiError as error:
            raise VimaiError("; ".join(filter(None, [str(error), found.warning]))) from error
        if agent and agent.model:
            found = plan.with_model(found, agent.model)
        if not text.strip() and not (agent and agent.is_runner):
            if not (question.subject or question.references):
                raise VimaiError(
                    f"nothing to ask: type a question{' after the agent' * bool(name)}"
                )
            has_both = bool(question.subject and question.references)
            text = compose.default_question(has_both, found.settings)
        conversation = (
            aside.conversation
            if aside
            else self.sessions.current(caller.root, found.settings, continuing=question.follow)
        )
        return Route(replace(question, text=text), found, conversation, aside, agent)

    async def ask(self, question: Question, caller: Caller, again: Asked | None = None) -> Turn:
        """Ask, show and save. With `again`, the answer takes the place of that question's."""
        if question.subject and not again:
            # What the user declines to send must not be there for /retry.
            self.last = None
            await attachments.approve(question.subject, caller)
        replaced = again.turn if again else ""
        self.last = again or Asked(question, caller)
        route = self.route(question, caller, again.aside if again else None)
        conversation, settings = route.conversation, route.config.settings
        notes = [self._once(route.config.warning), conversation.refresh()]
        history = [turn for turn in conversation.turns if turn.id != replaced]
        if replaced or (not route.aside and _mark(history) != self.shown):
            self.redraw(history, settings, caller)
        self.aside = route.aside
        self.last = Asked(question, caller, replaced, route.aside)

        model = plan.model_name(settings)
        if route.agent:
            model = f"@{route.agent.name}" + ("" if route.agent.is_runner else f" {model}")
        caller.begin(question.text if question.text.strip() else route.question.text, model)
        for note in filter(None, notes):
            caller.show(Part("note", note))
        made = await plan.make(
            route.question, route.agent, conversation, history, route.config, caller
        )
        self.last = replace(self.last, question=replace(question, snapshot=made.context.snapshot))
        return await self._exchange(made, route, model, replaced)

    def redraw(self, turns: Sequence[Turn], settings: Settings, caller: Caller) -> None:
        parts = [part for turn in turns for part in (Part("question", turn.question), *turn.parts)]
        caller.redraw([part for part in parts if is_shown(part, settings)])
        self.shown = _mark(turns)

    def forget(self) -> None:
        self.aside = self.last = None

    async def warm(self, caller: Caller) -> None:
        found = self.config(caller)
        if found.settings.backend != "claude":
            await endpoint.warm(found.settings, connect=not found.untrusted)

    async def close(self) -> None:
        await endpoint.close()
        await local.stop()

    async def _exchange(self, made: plan.Plan, route: Route, model: str, replaced: str) -> Turn:
        exchange, conversation, caller = Exchange(made), route.conversation, made.caller
        for label in made.labels:
            exchange.show(label)
        if made.cut.bare > conversation.cut.bare or made.cut.skipped > conversation.cut.skipped:
            exchange.show(Part("note", f"over VIMAI_HISTORY_BUDGET: {made.cut.note()}"))
        try:
            await exchange.run()
        except asyncio.CancelledError:
            exchange.end = End("cancelled")
            exchange.record(Part("error", "cancelled"))
            raise
        except VimaiError as error:
            exchange.record(Part("error", log.one_line(str(error))))
            raise
        finally:
            turn = exchange.turn(model)
            if exchange.is_worth_keeping:
                conversation.cut = exchange.cut
                self.last = self.last and replace(self.last, turn=turn.id)
                if route.aside:
                    conversation.change(turn, replaced)
                else:
                    self.shown = _mark([*made.history, turn])
                    note = self.sessions.save(
                        conversation, caller.root, made.settings, turn, replaced
                    )
                    if note:
                        caller.show(Part("note", note))
        return turn

    def _once(self, warning: str) -> str:
        is_new = warning not in self._warned
        self._warned.add(warning)
        return warning if is_new else ""


def _mark(turns: Sequence[Turn]) -> str:
    return f"{len(turns)} {turns[-1].id if turns else ''}"
