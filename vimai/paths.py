"""Where vimai's files live."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# The folder for 'runtimepath': the checkout, or the copy of its Vim files that a wheel carries.
RUNTIME = _PACKAGE / "runtime" if (_PACKAGE / "runtime").is_dir() else _PACKAGE.parent


def _xdg(variable: str, default: str) -> Path:
    # The XDG layout on every system, as in git and uv. Importing platformdirs would cost the
    # prompt hook more than Python's own start.
    return Path(os.environ.get(variable) or Path.home() / default) / "vimai"


def config_dir() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config")


def state_dir() -> Path:
    return _xdg("XDG_STATE_HOME", ".local/state")


def data_dir() -> Path:
    return _xdg("XDG_DATA_HOME", ".local/share")


def user_env_file() -> Path:
    return config_dir() / ".env"


def log_file() -> Path:
    return state_dir() / "vimai.log"
