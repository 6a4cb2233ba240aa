"""Where a question goes: to which agent or model, and in which conversation."""

from dataclasses import dataclass, replace

from vimai.chat import agents, compose, models
from vimai.chat.agents import Agent
from vimai.chat.conversation import Conversation
from vimai.chat.question import Question
from vimai.chat.turn import Turn
from vimai.config import Config
from vimai.errors import VimaiError
from vimai.events import Ending


@dataclass(frozen=True)
class Aside:
    """An exchange with `!` or an agent, which stays out of the session."""

    conversation: Conversation
    agent: str = ""


@dataclass(frozen=True)
class Route:
    question: Question
    """Without its `@name`, and with the default text if it had none."""
    config: Config
    agent: Agent | None
    conversation: Conversation
    replacing: str
    """The id of the turn that the answer takes the place of."""

    @property
    def history(self) -> list[Turn]:
        return [turn for turn in self.conversation.turns if turn.id != self.replacing]

    def is_better_than(self, ending: Ending, has_content: bool) -> bool:
        """Whether the answer that is being replaced beats a new one that ended so."""
        old = next((turn for turn in self.conversation.turns if turn.id == self.replacing), None)
        return bool(old and (not has_content or old.ending == "done" != ending))

    @property
    def title(self) -> str:
        """Who answers, for the status line."""
        model = models.name(self.config.settings)
        if self.agent is None:
            return model
        return f"@{self.agent.name}" if self.agent.is_runner else f"@{self.agent.name} {model}"


def find(
    question: Question, name: str, config: Config, conversation: Conversation, replacing: str
) -> Route:
    """`name` is that of the agent, if there is one."""
    try:
        agent = agents.load(name, config.settings) if name else None
    except VimaiError as error:
        # The runner may be named in a .env that is not trusted.
        raise VimaiError("; ".join(filter(None, [str(error), config.warning]))) from error
    if agent and agent.model:
        config = models.switched(config, agent.model, str(agent.path))
    if not question.text.strip() and not (agent and agent.is_runner):
        if not (question.subject or question.references):
            raise VimaiError(f"nothing to ask: type a question{f' after @{name}' if name else ''}")
        has_both = bool(question.subject and question.references)
        question = replace(question, text=compose.default_question(has_both, config.settings))
    return Route(question, config, agent, conversation, replacing)
