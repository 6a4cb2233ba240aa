"""Code and questions, from the facts that the editor reports."""

from dataclasses import replace
from pathlib import Path

from vimai.chat import attachments, edit
from vimai.chat.attachments import Code
from vimai.chat.fitting import Place
from vimai.chat.question import Question
from vimai.server.wire import Json


def code(facts: Json) -> Code:
    """With no `lines`, it is a file that the editor has not loaded."""
    path = Path(facts["path"]) if facts.get("path") else None
    if path and "lines" not in facts:
        return attachments.from_file(path)
    first = facts.get("first", 0)
    return Code(
        attachments.text_of(facts["lines"]),
        path,
        first,
        first and first + len(facts["lines"]) - 1,
        facts.get("language", ""),
        facts.get("title", ""),
        bool(facts.get("partial")),
    )


_buffer = Code("")


def buffer(facts: Json) -> Code:
    """A whole buffer. The editor sends it while the user types, and then only if it has changed."""
    global _buffer
    _buffer = code(facts) if facts else _buffer
    return _buffer


def lines(facts: list[str]) -> list[str]:
    return [attachments.text_of([line]) for line in facts]


def place(facts: Json) -> Place:
    return Place(**{name: lines(each) for name, each in facts.items()})


def question(message: Json, root: Path) -> Question:
    asked = Question(
        attachments.text_of(message["lines"]),
        code(message["subject"]) if message.get("subject") else None,
        tuple(map(code, message.get("references", ()))),
        fresh=bool(message.get("fresh")),
        follow=bool(message.get("follow")),
        snapshot=message.get("snapshot"),
    )
    if not (message.get("edit") and asked.subject):
        return asked
    if line := message["subject"].get("cursor"):
        subject, request = edit.insertion(asked.subject, line)
        return replace(asked, subject=subject, edit=request)
    return replace(asked, edit=edit.rewrite(asked.subject, root))
