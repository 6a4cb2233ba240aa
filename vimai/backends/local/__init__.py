"""A model on this machine: llama.cpp in a child process, used like any other endpoint."""

from vimai.backends.local.catalogue import model_name
from vimai.backends.local.server import serve, stop

__all__ = ["model_name", "serve", "stop"]
