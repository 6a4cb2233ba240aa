"""The sources of settings, strongest first, merged into one value."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from vimai import files, paths
from vimai.config import envfile
from vimai.config.settings import CREDENTIAL, NAMES, Settings, as_text, parse, variable
from vimai.errors import VimaiError

_VARIABLES = {name: variable(name) for name in NAMES}
# All that an untrusted `.env` may ever set.
_BARE = ("base_url", "model", "api_key")


class Config(NamedTuple):
    settings: Settings
    origins: Mapping[str, str]
    """For each setting that is not at its default, the source that set it."""
    warning: str = ""
    """Why the directory's `.env` was ignored, if it would have changed anything."""
    untrusted: Path | None = None
    """The untrusted `.env` that names the endpoint. Only bare questions may go there."""


class _Layer(NamedTuple):
    origin: str
    folder: Path
    values: Mapping[str, Any]


def load(
    cwd: Path,
    *,
    chosen: Mapping[str, str] | None = None,
    variables: Mapping[str, Any] | None = None,
    environment: Mapping[str, str] = os.environ,
    only: Sequence[str] = NAMES,
) -> Config:
    """Read the settings for a question asked in `cwd`.

    `chosen` holds what a flag or a slash command picked, and `variables` the editor's
    `g:vimai_*`, both by setting name. A caller in a hurry names the `only` settings it needs.
    """
    picked = _layer("your choice", cwd, chosen or {})
    exported = {name: environment.get(_VARIABLES[name]) for name in only}
    above = [
        _layer("g:vimai_*", cwd, {k: v for k, v in (variables or {}).items() if k in only}),
        _layer("the environment", cwd, exported),
    ]
    own_files = [paths.user_env_file(), paths.RUNTIME / ".env"]
    below = [_layer(str(path), path.parent, envfile.read(path, only)) for path in own_files]
    layers, warning, untrusted = [*above, *below], "", None

    path = cwd / ".env"
    if os.path.isfile(path) and path.resolve() not in [own.resolve() for own in own_files]:
        try:
            text = files.read_text(path)
            project = _layer(str(path), cwd, envfile.parse(path, text, only, expand=False))
            if project.values and _is_trusted(path, text):
                project = _layer(str(path), cwd, envfile.parse(path, text, only))
                layers = _switch(above, project, below)
            elif _serves_alone(project, [picked, *layers]):
                bare = {k: v for k, v in project.values.items() if k in _BARE}
                layers, untrusted = [*above, project._replace(values=bare), *below], path
                warning = _ignored(project, above, below, but=bare)
            else:
                warning = _ignored(project, above, below)
        except VimaiError as error:
            warning = f"ignored: {error}"

    if name := _first("profile", [picked, *layers]):
        from vimai.config import profiles

        table = profiles.get(name)
        implied = {"backend": "endpoint"} if "base_url" in table else {}
        profile = _layer(f"profile {name}", paths.config_dir(), implied | table)
        layers = _switch([], profile, layers, keep_unbound=False)
    # A credential that stands beside an endpoint is for that one alone.
    endpoint = _origin(_first("base_url", [picked, *layers]))
    layers = [
        each
        if _origin(each.values.get("base_url", "")) in ([""], endpoint)
        else _without_credential(each)
        for each in layers
    ]
    return Config(*_merge([picked, *layers]), warning, untrusted)


def _layer(origin: str, folder: Path, values: Mapping[str, Any]) -> _Layer:
    """An empty value is no value, except that an empty key means "send no key"."""
    texts = {k: as_text(v) if k in NAMES else v for k, v in values.items() if v is not None}
    return _Layer(origin, folder, {k: v for k, v in texts.items() if v or k == "api_key"})


def _first(name: str, layers: Sequence[_Layer]) -> Any:
    return next((layer.values[name] for layer in layers if name in layer.values), "")


def _is_trusted(path: Path, text: str) -> bool:
    from vimai.config import trust

    return trust.is_trusted(path, text)


def _serves_alone(project: _Layer, others: Sequence[_Layer]) -> bool:
    own = ("base_url", "api_key", "api_key_command", "backend", "profile")
    return "base_url" in project.values and not any(_first(name, others) for name in own)


def _ignored(
    project: _Layer, above: list[_Layer], below: list[_Layer], but: Collection[str] = ()
) -> str:
    would_change = any(
        _first(name, [*above, project]) != _first(name, [*above, *below])
        for name in project.values
        if name not in but
    )
    what = "the rest of " if but else ""
    return f"{what}{project.origin} is ignored until you /trust it" if would_change else ""


def _switch(
    above: list[_Layer], layer: _Layer, below: list[_Layer], *, keep_unbound: bool = True
) -> list[_Layer]:
    """Put `layer` in. If it picks another endpoint, the old credential stays behind.

    With `keep_unbound`, a credential that was set with no endpoint at all does come along.
    """
    old, new = _first("base_url", [*above, *below]), _first("base_url", [*above, layer, *below])
    if _origin(old) != _origin(new) and (old or not keep_unbound):
        return [*map(_without_credential, above), layer, *map(_without_credential, below)]
    return [*above, layer, *below]


def _origin(url: str) -> list[str]:
    """The scheme and the host."""
    return url.split("/")[:3]


def _without_credential(layer: _Layer) -> _Layer:
    return layer._replace(values={k: v for k, v in layer.values.items() if k not in CREDENTIAL})


def _merge(layers: Sequence[_Layer]) -> tuple[Settings, dict[str, str]]:
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for layer in layers:
        taken = set(values)
        # A key and a command that prints one are two ways to give the same setting.
        if values.get("api_key") or "api_key_command" in values:
            taken |= {"api_key", "api_key_command"}
        for name in layer.values.keys() - taken:
            value = layer.values[name]
            try:
                values[name] = parse(name, value, layer.folder) if name in NAMES else value
            except ValueError as error:
                raise VimaiError(f"{variable(name)}, from {layer.origin}, {error}") from None
            origins[name] = layer.origin
    return Settings(**values), origins
