"""`vimai setup`: choose an endpoint or a local model, check it, and save the choice."""

import argparse
import asyncio
import getpass
import os
import sys
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, get_args

from vimai import config, log, paths
from vimai.backends import address, auth, endpoint, local
from vimai.backends.local import catalogue, install
from vimai.config import Settings, envfile
from vimai.config.settings import CREDENTIAL, parse, variable
from vimai.errors import VimaiError

# What to save, by setting name. None takes a setting out of the file.
Changes = dict[str, str | None]
T = TypeVar("T")

MAX_KEY = 2**14
MAX_LISTED = 20

_ENDPOINT, _FILE = "endpoint", "file"
_FLAGS = ("base_url", "local", "model", "key_stdin", "auth", "session_dir")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="vimai setup",
        description="Choose an endpoint, or a model on this machine. Without flags, it asks.",
    )
    add_flags(parser)
    run(parser.parse_args(arguments))
    return 0


def add_flags(parser: argparse.ArgumentParser) -> None:
    # Or `--key SECRET` would pass for `--key-stdin` and a file to open.
    parser.allow_abbrev = False
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--local", metavar="MODEL", help=f"run {', '.join(catalogue.MODELS)} or a GGUF file here"
    )
    source.add_argument("--base-url", metavar="URL", help="use this OpenAI-compatible endpoint")
    parser.add_argument("--model", metavar="NAME", help="its model, if it has more than one")
    parser.add_argument("--key-stdin", action="store_true", help="read its key from standard input")
    methods = get_args(Settings.__annotations__["auth"])
    parser.add_argument(
        "--auth",
        choices=methods,
        help="how to sign in; `key` without --key-stdin uses $OPENAI_API_KEY",
    )
    parser.add_argument("--session-dir", metavar="DIR", help="keep conversations in this folder")


def has_answers(options: argparse.Namespace) -> bool:
    return any(getattr(options, name) for name in _FLAGS)


def run(options: argparse.Namespace) -> bool:
    """Follow the flags, or else ask. Return whether there was a warning to read."""
    from vimai.config.save import save

    # A file that cannot be read is reported before any question or download.
    saved = envfile.read(paths.user_env_file())
    changes = _from_flags(options, saved) if has_answers(options) else _interview(saved)
    save(changes)
    _tell(f"Saved in {paths.user_env_file()}")
    warnings = _overrides(changes)
    for warning in warnings:
        print(f"vimai: {warning}", file=sys.stderr)
    return bool(warnings)


def _from_flags(options: argparse.Namespace, saved: dict[str, str]) -> Changes:
    if not options.base_url and (options.model or options.key_stdin or options.auth):
        raise VimaiError("--model, --key-stdin and --auth describe an endpoint: add --base-url")
    changes = _session_dir(options.session_dir) if options.session_dir else {}
    if options.local:
        return changes | _local(options.local, offer_other=True)
    if options.base_url:
        key = _piped_key() if options.key_stdin else ""
        changes |= _connection(options.base_url, key, saved)
        if options.auth:
            changes["auth"] = options.auth
        changes["model"] = options.model or _only_model(changes)
        _tell(_call(endpoint.check(_settings(changes))))
    return changes


def _interview(saved: dict[str, str]) -> Changes:
    if not sys.stdin.isatty():
        raise VimaiError("there is no terminal to ask in: give --local MODEL or --base-url URL")
    # Importing it gives input() line editing.
    with suppress(ImportError):
        import readline  # noqa: F401

    changes = _ask_source(saved)
    if not saved.get("session_dir") and not os.environ.get(variable("session_dir")):
        folder = paths.data_dir() / "sessions"
        _tell("\nConversations go to the temp folder, which may not outlive a reboot.")
        if _confirm(f"Keep them in {folder} instead?", default=True):
            changes |= _session_dir(str(folder))
    return changes


def _ask_source(saved: dict[str, str]) -> Changes:
    menu = {
        **{m.name: f"{m.name}, {m.size}: {m.summary}" for m in catalogue.MODELS.values()},
        _FILE: "a GGUF file of your own",
        _ENDPOINT: "an endpoint of your own: OpenAI, Azure, Ollama, OpenRouter...",
    }
    choices = list(menu)
    _tell("What should answer your questions? All but the last run on this machine.")
    choice = catalogue.DEFAULT.name
    while True:
        print("", *(f"  {n}  {menu[each]}" for n, each in enumerate(menu, 1)), "", sep="\n")
        numbers = {str(n): each for n, each in enumerate(menu, 1)}
        while (answer := ask("Choice", str(choices.index(choice) + 1))) not in numbers:
            _tell(f"Type a number from 1 to {len(menu)}.")
        choice = numbers[answer]
        try:
            if choice == _ENDPOINT:
                return _ask_endpoint(saved)
            return _local(_require("Path of the file") if choice == _FILE else choice)
        except VimaiError as error:
            _tell(f"\nvimai: {log.explain(error)}")
            if choice in catalogue.MODELS:
                choice = catalogue.other(choice).name
                _tell(f"Press Enter for {choice} instead.")


def _local(choice: str, *, offer_other: bool = False) -> Changes:
    install.require("xllamacpp", "huggingface_hub", "gguf", "safetensors")
    model = catalogue.MODELS.get(choice)
    if not model:
        choice = str(catalogue.weights(choice))
    elif not model.path.is_file():
        from vimai.backends.local.download import download

        try:
            download(model, _tell)
        except VimaiError as error:
            other = catalogue.other(choice)
            offer = f"; or try --local {other.name} ({other.size}, {other.summary})"
            raise VimaiError(f"{error}{offer if offer_other else ''}") from error
    changes: Changes = {"backend": "local", "local_model": choice}
    _tell(f"{_call(local.serve(_settings(changes))).model} loads and is ready")
    return changes


def _ask_endpoint(saved: dict[str, str]) -> Changes:
    _tell("Such as https://api.openai.com/v1, or http://localhost:11434/v1 for Ollama.")
    url = _require("URL", saved.get("base_url", ""))
    host = address.parse(url).host
    exported = os.environ.get("OPENAI_API_KEY")
    if exported and _confirm(f"Send the environment's OPENAI_API_KEY to {host}?", default=False):
        changes = _connection(url, "", {}) | {"auth": "key"}
    else:
        fallback = "Microsoft Entra" if address.parse(url).is_azure else "none"
        if _keeps_credential(url, saved):
            fallback = "the saved credential"
        changes = _connection(url, ask(f"Key (hidden; Enter for {fallback})", hidden=True), saved)

    names = _models(changes)
    if names:
        _tell(f"It offers {_listed(names)}")
    usual = saved.get("model", "") if url == saved.get("base_url") else ""
    changes["model"] = _require("Model", names[0] if len(names) == 1 else usual)
    _tell(_call(endpoint.check(_settings(changes))))
    return changes


def _connection(url: str, key: str, saved: dict[str, str]) -> Changes:
    """An endpoint, with no credential but the one that was given for it."""
    changes: Changes = {"backend": "endpoint", "base_url": url}
    if not key and _keeps_credential(url, saved):
        return changes
    changes |= dict.fromkeys(CREDENTIAL) | {"api_key": key or None}
    shipped = envfile.read(paths.RUNTIME / ".env", CREDENTIAL)
    if shipped or (not key and any(os.environ.get(variable(name)) for name in CREDENTIAL)):
        # Another source has a credential, which `auto` would send here.
        changes["auth"] = auth.method(Settings(base_url=url, api_key=key))
    return changes


def _keeps_credential(url: str, saved: dict[str, str]) -> bool:
    return url == saved.get("base_url") and any(saved.get(name) for name in CREDENTIAL)


def _piped_key() -> str:
    key = ask("Key (hidden)", hidden=True) if sys.stdin.isatty() else sys.stdin.read(MAX_KEY + 1)
    if not key.strip() or len(key) > MAX_KEY:
        raise VimaiError("--key-stdin takes the key alone on standard input")
    return key.strip()


def _models(changes: Changes) -> list[str]:
    """Some servers have no list. If more is wrong than that, the check will say so."""
    settings = _settings(changes)
    with suppress(VimaiError):
        return _call(endpoint.models(settings))
    return []


def _only_model(changes: Changes) -> str:
    try:
        names = _call(endpoint.models(_settings(changes)))
    except VimaiError as error:
        raise VimaiError(f"no --model, and no list of models: {error}") from error
    if len(names) != 1:
        raise VimaiError(f"give --model: the endpoint offers {_listed(names) or 'no names'}")
    return names[0]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more


def _session_dir(name: str) -> Changes:
    folder = Path(os.path.expanduser(name)).absolute()
    try:
        parse("session_dir", str(folder), folder)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise VimaiError(f"cannot keep conversations in {folder}: {error}") from error
    return {"session_dir": str(folder)}


def _settings(changes: Changes) -> Settings:
    """What is about to be saved, with no credential from elsewhere unless that was asked for."""
    saved = envfile.read(paths.user_env_file(), CREDENTIAL)
    chosen = {name: value for name, value in (saved | changes).items() if value}
    if chosen.get("auth") == "key" and not chosen.keys() & {"api_key", "api_key_command"}:
        chosen["api_key"] = os.environ.get("OPENAI_API_KEY", "")
    general = ("timeout", "entra_scope", "local_context")
    return config.load(paths.config_dir(), chosen=chosen, only=general).settings


def _overrides(changes: Changes) -> list[str]:
    """Say what a stronger source makes of the saved choice."""
    try:
        settings, origins, *_ = config.load(Path.cwd())
    except VimaiError as error:
        return [log.one_line(str(error))]
    own, meant = str(paths.user_env_file()), _settings(changes)
    names = {*changes, *CREDENTIAL} if "base_url" in changes else {*changes}
    if settings.auth not in ("auto", "key"):
        names -= {"api_key", "api_key_command"}
    return [
        f"{variable(name)} is also set by {origins[name]}, which wins over what was saved"
        for name in sorted(names)
        if origins.get(name, own) != own and getattr(settings, name) != getattr(meant, name)
    ]


def _call(work: Awaitable[T]) -> T:
    """A loop for each call, because a running loop would keep Ctrl-C from ending a question."""

    async def then_close() -> T:
        try:
            return await work
        finally:
            await endpoint.close()
            await local.stop()

    return asyncio.run(then_close())


def ask(question: str, default: str = "", *, hidden: bool = False) -> str:
    prompt = f"{question} [{default}]: " if default else f"{question}: "
    try:
        return (getpass.getpass if hidden else input)(prompt).strip() or default
    except (EOFError, KeyboardInterrupt):
        print()
        raise KeyboardInterrupt from None


def _require(question: str, default: str = "") -> str:
    while not (answer := ask(question, default)):
        pass
    return answer


def _confirm(question: str, *, default: bool) -> bool:
    return ask(f"{question} (y/n)", "y" if default else "n").lower().startswith("y")


def _tell(text: str) -> None:
    print(text, flush=True)
