"""Whether a prompt is about what the editor shows, or about the project. English only."""

import re
from itertools import dropwhile
from typing import Literal

from vimai.config import Settings
from vimai.editor import phrases

HINT = (
    "The user has Vim or Neovim open. If they refer to something there, such as this file, "
    "the selection, the cursor or an error, call the editor_context tool to see it."
)

# In a longer prompt, the question is before or after what was pasted.
_END_CHARACTERS = 2000


def decide(prompt: str, settings: Settings) -> Literal["snapshot", "hint", "nothing"]:
    """What goes with a prompt without the user's asking for it."""
    mode = "off" if settings.context_disable else settings.prompt_context
    if mode == "full" or (mode == "auto" and refers_to_editor(prompt)):
        return "snapshot"
    return "hint" if mode == "hint" else "nothing"


def refers_to_editor(prompt: str) -> bool:
    text = _ends(prompt)
    words = _words(text)
    if _has(words, phrases.OWN) or _says_where(words):
        return True
    if _has(words, phrases.TALK) and not _has(words, phrases.WORK):
        return False
    is_general = _has(words, phrases.GENERAL) and not _has(words, phrases.WORK)
    is_reported = _has(words, phrases.LINTERS) and _has(words, phrases.OPINIONS)
    if (is_reported or _has(words, phrases.PARTS)) and not is_general:
        return True
    if _brings_subject(text):
        return False
    if _points(words):
        return True
    is_elsewhere = is_general or (refers_to_project(prompt) and not _has(words, "the code|my code"))
    return not is_elsewhere and (_names_code(words) or _orders_edit(words))


def refers_to_project(prompt: str) -> bool:
    text = _ends(prompt)
    words = _words(text)
    asks_where = _has(words, phrases.WHERE) and _has(words, phrases.DONE_THERE)
    return asks_where or _has(words, phrases.PROJECT) or any(map(_is_path, text.split()))


def _ends(prompt: str) -> str:
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    return prompt.lower().replace("code base", "codebase").replace(" for loop", " loop")


def _words(text: str) -> list[str]:
    prose = " _ ".join(text.replace("```", "`").split("`")[::2])
    return ["0" if word.isdigit() else word for word in re.findall(r"\w+", prose)]


def _has(words: list[str], choices: str) -> bool:
    text = f" {' '.join(words)} "
    return any(f" {each} " in text for each in choices.split("|"))


def _starts(words: list[str], choices: str) -> bool:
    return any(f"|{' '.join(words[:count])}|" in f"|{choices}|" for count in range(1, 5))


def _says_where(words: list[str]) -> bool:
    """As in "the line that I'm on"."""
    places = (
        n for n, word in enumerate(words) if word == "i" and "the" in words[max(n - 4, 0) : n]
    )
    return any(_starts(words[n : n + 4], phrases.WHERE_I_AM) for n in places)


def _points(words: list[str]) -> bool:
    return any(
        word in phrases.POINTERS and not _starts(words[n + 1 : n + 4], phrases.POINTERS[word])
        for n, word in enumerate(words)
    )


def _names_code(words: list[str]) -> bool:
    """As in "the inner loop", but not "the last line of a file"."""
    for n in (n for n, word in enumerate(words) if word in ("the", "my")):
        for at in range(n + 1, min(n + 4, len(words))):
            if _starts([words[at]], phrases.JOINTS):
                break
            if _starts([words[at]], phrases.CODE):
                if not _starts(words[at + 1 : at + 3], phrases.NAMING):
                    return True
                break
    return False


def _orders_edit(words: list[str]) -> bool:
    """As in "add error handling", but not "convert a date in PHP"."""
    order = list(dropwhile(lambda word: _starts([word], phrases.POLITE), words))
    is_open = len(order) <= 4 or _has(order, "the|it")
    return _starts(order[:1], phrases.EDITS) and is_open and not _has(order[:2], "a|an|that")


def _brings_subject(text: str) -> bool:
    """Whether "this" is in the prompt itself, as in a pasted block or after a colon."""
    return any(sign in text for sign in ("```", ': "', ": '", ": `", ":\n")) or (
        "? `" in text and text.rstrip().endswith("`")
    )


def _is_path(token: str) -> bool:
    name = token.strip("`'\"()[],;?!.").partition(":")[0]
    stem, _, extension = name.rpartition(".")
    is_file = stem and _starts([extension], phrases.EXTENSIONS)
    is_folder = name.startswith(("src/", "lib/", "tests/")) or name[2:].endswith("/")
    return is_folder or bool(is_file and not _starts([name], phrases.NOT_FILES))
