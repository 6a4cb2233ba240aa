"""Whether a prompt is about what the editor shows, or about the project. English only."""

import re
from typing import Literal

from vimai.config import Settings

HINT = (
    "The user has Vim or Neovim open. If they refer to something there, such as this file, "
    "the selection, the cursor or an error, call the editor_context tool to see it."
)

# In a longer prompt, the question is before or after what was pasted.
_END_CHARACTERS = 2000

# Phrases are plain text: compiling them as patterns would take the prompt hook too long.
_TIMES = "morning afternoon evening week weekend month year days time summer winter spring"
# Words that point at something, unless one of the listed words follows.
_POINTERS = {
    "this": f"{_TIMES} keyword pointer way project repo repository codebase package app",
    "these": _TIMES,
    "here": "is are s document documents doc string",
}
_ALWAYS = (
    "my cursor|my selection|my screen|my editor|my split|my splits|my buffer|my current"
    "|my open|my quickfix|i selected|i ve selected|i have selected|i highlighted|i ve highlighted"
    "|i have highlighted|i have open|i ve got open|i m editing|i am editing|i m viewing"
    "|i m looking at|i am looking at|am i looking at|i m on|file am i|line am i"
)
# These name a part of the editor, which a question about Vim itself does too.
_UNLESS_GENERAL = (
    "the cursor|under cursor|at cursor|the selection|visual selection|current selection|selected"
    "|highlighted|quickfix|location list|loclist|diagnostic|diagnostics|current file"
    "|current buffer|current line|current function|current method|current class|current window"
    "|active file|active buffer|the open file|open buffers|code above|code below|line above"
    "|line below|function above|function below|on screen|on the screen|lint errors|lsp errors"
    "|line 0|lines 0"
)
# A prompt that ends with one of these does not say which it means: the one in view.
_UNNAMED = (
    "the error|the errors|the warning|the warnings|the bug|the file|the function|the class"
    "|the code|the error mean|the file do|the function do|the code do"
)
_GENERAL = (
    "how do i|how do you|how can i|how to|how would i|what is a|what s a|in vim|in neovim"
    "|vimscript|vim script|vim command|shortcut|keybinding|a key|a mapping|a command|a plugin"
    "|a function that|function that returns|difference between"
)
# "How do I" is no general question when it is about one of these.
_WORK = "fix|resolve|refactor|simplify|improve|rewrite|test|speed up"
_PROJECT = (
    "this project|the project|my project|this repo|the repo|my repo|this repository"
    "|the repository|my repository|codebase|this package|this app|my app|my code|our"
    "|my changes|the code|the tests|test suite|the readme|the makefile|where do we|do we use"
    "|do we have|which file|which files|which module|which tests|callers of|usages of|who calls"
    "|grep for|entry point"
)
_WHERE = "defined|declared|called|used|handled|implemented|set|configured"
_EXTENSIONS = (
    "c cc cfg cpp cs css ex go h hpp hs html ini java js json jsx kt lock lua md php py rb rs rst "
    "scala sh sql svelte swift tf toml ts tsx txt vim vue xml yaml yml zig"
)
_NOT_FILES = "node.js vue.js next.js nuxt.js react.js express.js three.js d3.js chart.js"


def decide(prompt: str, settings: Settings) -> Literal["snapshot", "hint", "nothing"]:
    """What goes with a prompt without the user's asking for it."""
    mode = "off" if settings.context_disable else settings.prompt_context
    if mode == "full" or (mode == "auto" and refers_to_editor(prompt)):
        return "snapshot"
    return "hint" if mode == "hint" else "nothing"


def refers_to_editor(prompt: str) -> bool:
    text = _ends(prompt)
    words = _words(text)
    general = _has(words, _GENERAL) and not _has(words, _WORK)
    implied = _has(words, _UNLESS_GENERAL) or _ends_with(words, _UNNAMED)
    if _has(words, _ALWAYS) or (implied and not general):
        return True
    return _points(words) and not _brings_subject(text)


def refers_to_project(prompt: str) -> bool:
    text = _ends(prompt)
    words = _words(text)
    asks_where = _has(words, "where is|where are|where s") and _has(words, _WHERE)
    return asks_where or _has(words, _PROJECT) or any(map(_is_path, text.split()))


def _ends(prompt: str) -> str:
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    return prompt.lower().replace("code base", "codebase")


def _words(text: str) -> list[str]:
    """The words outside backticks, with every number as 0."""
    prose = " ".join(text.replace("```", "`").split("`")[::2])
    return ["0" if word.isdigit() else word for word in re.findall(r"\w+", prose)]


def _has(words: list[str], phrases: str) -> bool:
    text = f" {' '.join(words)} "
    return any(f" {phrase} " in text for phrase in phrases.split("|"))


def _ends_with(words: list[str], phrases: str) -> bool:
    return any(" ".join(words[-count:]) in phrases.split("|") for count in (2, 3))


def _points(words: list[str]) -> bool:
    return any(
        word in _POINTERS and following not in _POINTERS[word].split()
        for word, following in zip(words, [*words[1:], ""], strict=False)
    )


def _brings_subject(text: str) -> bool:
    """Whether "this" is in the prompt itself, as in a pasted block or after a colon."""
    return any(sign in text for sign in ("```", ': "', ": '", ": `", "? `", ":\n"))


def _is_path(token: str) -> bool:
    name = token.strip("`'\"()[],;?!.").partition(":")[0]
    stem, _, extension = name.rpartition(".")
    is_file = bool(stem) and extension in _EXTENSIONS.split() and name not in _NOT_FILES.split()
    return is_file or name.startswith(("src/", "lib/", "tests/")) or name[1:].endswith("/")
