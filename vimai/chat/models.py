"""The model in use, whose setting each back end has under a name of its own."""

from typing import Any

from vimai.backends import local
from vimai.config import Config, Settings

_SETTINGS = {"endpoint": "model", "local": "local_model", "claude": "claude_model"}


def name(settings: Settings) -> str:
    if settings.backend == "local":
        return local.model_name(settings)
    return (settings.claude_model or "claude") if settings.backend == "claude" else settings.model


def switched(config: Config, model: str, origin: str) -> Config:
    setting = _SETTINGS[config.settings.backend]
    change: dict[str, Any] = {setting: model}
    return config._replace(
        settings=config.settings._replace(**change), origins={**config.origins, setting: origin}
    )
