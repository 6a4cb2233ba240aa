"""Where the coding agents that the settings name are installed."""

import os
import shutil

from vimai.config.settings import Settings, variable
from vimai.errors import VimaiError


def find(settings: Settings, agent: str) -> str:
    """The program's absolute path, so that it stays the same one in another directory."""
    setting = f"{agent}_command"
    name: str = getattr(settings, setting)
    if found := shutil.which(os.path.expanduser(name)):
        return os.path.abspath(found)
    raise VimaiError(f"cannot find {name}: install it, or set {variable(setting)} to its path")
