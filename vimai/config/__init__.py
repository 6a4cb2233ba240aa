"""Settings, read from their sources into one frozen value."""

from vimai.config.settings import Settings
from vimai.config.sources import Config, load

__all__ = ["Config", "Settings", "load"]
