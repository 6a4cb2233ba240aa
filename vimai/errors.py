"""The errors that a user may see."""


class VimaiError(Exception):
    """A failure whose message is one line: what happened, and what to do."""


class ContextOverflowError(VimaiError):
    """The request is longer than the model can read."""


class ToolError(VimaiError):
    """A tool call was refused or failed. Both the model and the user are told why."""


class ExitError(VimaiError):
    """A program ended with a status other than 0."""

    def __init__(self, name: str, status: int) -> None:
        super().__init__(f"{name} ended with status {status}")
        self.status = status
