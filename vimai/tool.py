"""Something that a model may call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Parameter:
    name: str
    type: type[str] | type[int] | type[bool]
    description: str
    required: bool = False


@dataclass(frozen=True)
class Tool:
    """`run` takes the parameters, already checked, by keyword. It may raise ToolError.

    A use is shown as `title(first parameter)`, such as `Grep(retry)`.
    """

    name: str
    title: str
    description: str
    parameters: tuple[Parameter, ...]
    run: Callable[..., Awaitable[str]]

    @property
    def schema(self) -> dict[str, Any]:
        """The parameters as JSON Schema."""
        names = {str: "string", int: "integer", bool: "boolean"}
        return {
            "type": "object",
            "properties": {
                each.name: {"type": names[each.type], "description": each.description}
                for each in self.parameters
            },
            "required": [each.name for each in self.parameters if each.required],
        }
