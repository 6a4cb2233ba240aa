"""Everything that asking a question would send, decided before anything is."""

from collections.abc import Sequence
from dataclasses import dataclass

from vimai.backends import auth
from vimai.backends.request import Request
from vimai.chat import budget, compose, context
from vimai.chat.agents import Agent
from vimai.chat.budget import Cut
from vimai.chat.caller import Caller
from vimai.chat.context import Context
from vimai.chat.question import Question
from vimai.chat.route import Route
from vimai.chat.turn import Block, Turn
from vimai.config import Config, Settings
from vimai.errors import VimaiError
from vimai.events import Message, Part

MAX_ATTACHED = 2**23


@dataclass(frozen=True)
class Plan:
    question: Question
    agent: Agent | None
    settings: Settings
    caller: Caller
    history: Sequence[Turn]
    cut: Cut
    context: Context
    code: Sequence[Block]
    title: str

    @property
    def labels(self) -> list[Part]:
        """What the window shows in place of the attachments."""
        question, root = self.question, self.caller.root
        code = [*question.references, *([question.subject] if question.subject else [])]
        added = (*compose.unsent(self.context.blocks, self.history), *question.blocks)
        names = [*(block.label for block in added), *(each.label(root) for each in code)]
        return [Part("label", name) for name in dict.fromkeys(names) if name]

    def blocks(self, cut: Cut) -> tuple[Block, ...]:
        question = self.question
        attached = [*self.context.blocks, *self.code, *question.blocks]
        blocks = compose.unsent(attached, self.history[cut.skipped :])
        blocks += compose.pointer(question, blocks, self.caller.root)
        return tuple(dict.fromkeys([*blocks, *([question.edit] if question.edit else [])]))

    def request(self, cut: Cut, rounds: Sequence[Message] = ()) -> Request:
        return Request(
            self.settings,
            self.caller.cwd,
            self.caller.root,
            compose.system(self.question, self.agent, self.settings, self.caller),
            Turn(self.question.text, self.blocks(cut)).prompt,
            cut.messages(self.history, self.title),
            rounds,
            self.context.tools,
            self.history[-1].resume if self.history else "",
        )


async def make(route: Route, caller: Caller) -> Plan:
    question, agent, config, history = route.question, route.agent, route.config, route.history
    settings = config.settings
    code = compose.code_blocks(question, caller.root)
    if sum(len(block.text) for block in code) > MAX_ATTACHED:
        raise VimaiError(f"over {MAX_ATTACHED // 2**20} MiB is attached: :AIDrop some of it")
    if agent and agent.is_runner:
        return Plan(question, agent, settings, caller, history, Cut(), Context(), code, route.title)
    if agent and config.untrusted:
        # Its prompt alone is still a bare question.
        settings = settings._replace(tools="off")
    found = await context.gather(question, agent, history, settings, caller)
    if config.untrusted and (found.about_code or found.blocks or found.tools):
        raise _needs_trust(config, "code or editor state")
    check_credential(config)
    cut = budget.fit(history, route.conversation.cut, settings.history_budget)
    return Plan(question, agent, settings, caller, history, cut, found, code, route.title)


def check_credential(config: Config) -> None:
    if config.untrusted and auth.method(config.settings) not in ("key", "none"):
        raise _needs_trust(config, "your Entra token")


def _needs_trust(config: Config, what: str) -> VimaiError:
    return VimaiError(
        f"{config.untrusted} names the endpoint, and must be trusted before {what} goes there: "
        "read it, then /trust (or `vimai trust`) and /retry"
    )
