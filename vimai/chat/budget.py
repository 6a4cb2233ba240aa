"""How much of a long conversation goes into a request."""

from collections.abc import Sequence
from dataclasses import dataclass

from vimai.chat.turn import Turn
from vimai.events import Message

# Close enough for code and English. A real count would need each model's tokenizer.
CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Cut:
    """The first `bare` turns go without their tool results; the first `skipped` do not go."""

    bare: int = 0
    skipped: int = 0

    def messages(self, turns: Sequence[Turn], model: str) -> list[Message]:
        return [
            message
            for n, turn in enumerate(turns[self.skipped :], self.skipped)
            for message in turn.messages(model, with_rounds=n >= self.bare)
        ]

    def note(self) -> str:
        if not self.skipped:
            return "old tool results are left out of the request; the file keeps them"
        what = "turn is" if self.skipped == 1 else f"{self.skipped} turns are"
        return f"the oldest {what} left out of the request; the file keeps everything"


def fit(turns: Sequence[Turn], cut: Cut, tokens: int) -> Cut:
    """Keep `cut` while the history fits, so that servers' prompt caches hit; then make room."""
    limit = tokens * CHARACTERS_PER_TOKEN
    bare, skipped = min(cut.bare, len(turns)), min(cut.skipped, len(turns))
    size = sum(len(turn.prompt) + len(turn.answer) for turn in turns[skipped:])
    size += sum(turn.rounds_size for turn in turns[max(bare, skipped) :])
    if size > limit:
        bare, limit = max(bare, skipped), limit * 3 // 4
    while size > limit and bare < len(turns):
        size -= turns[bare].rounds_size
        bare += 1
    while size > limit:
        size -= len(turns[skipped].prompt) + len(turns[skipped].answer)
        skipped += 1
    return Cut(bare, skipped)


def shrink(turns: Sequence[Turn], cut: Cut) -> Cut | None:
    """The next cut to try when the model says that the request is too long."""
    if any(turn.rounds for turn in turns[max(cut.bare, cut.skipped) :]):
        return Cut(len(turns), cut.skipped)
    left = len(turns) - cut.skipped
    return Cut(len(turns), cut.skipped + (left + 1) // 2) if left else None
