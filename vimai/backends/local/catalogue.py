"""The models that vimai offers, and where the weights of the chosen one are."""

import os
from pathlib import Path
from typing import NamedTuple

from vimai import paths
from vimai.backends.local import install
from vimai.config import Settings
from vimai.errors import VimaiError


class Model(NamedTuple):
    name: str
    size: str
    summary: str
    repository: str
    files: tuple[str, ...]
    """One GGUF file, or what `convert` makes one from."""

    @property
    def path(self) -> Path:
        return paths.data_dir() / "models" / f"{self.name}.gguf"


DEFAULT = Model(
    "qwen3-4b",
    "2.5 GB",
    "good at code, calls tools; needs 6 GB of memory",
    "unsloth/Qwen3-4B-Instruct-2507-GGUF",
    ("Qwen3-4B-Instruct-2507-Q4_K_M.gguf",),
)
TINY = Model(
    "smollm2-135m",
    "271 MB",
    "often wrong: only good for seeing things work",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"),
)
MODELS = {model.name: model for model in (DEFAULT, TINY)}


def other(name: str) -> Model:
    """What to offer when this one cannot be had."""
    return TINY if name == DEFAULT.name else DEFAULT


def model_name(settings: Settings) -> str:
    """A short name for the status line."""
    return Path(settings.local_model or DEFAULT.name).name.removesuffix(".gguf")


def weights(choice: str) -> Path:
    """The file for a catalogue name or a path. Nothing is downloaded."""
    if model := MODELS.get(choice or DEFAULT.name):
        if not model.path.is_file():
            advice = install.how_to_run(f"setup --local {model.name}")
            raise VimaiError(f"{model.name} ({model.size}) is not downloaded: run {advice}")
        return model.path
    path = Path(os.path.expanduser(choice)).absolute()
    if not path.is_file():
        raise VimaiError(
            f"there is no file {path}: VIMAI_LOCAL_MODEL must be {', '.join(MODELS)} or a GGUF file"
        )
    return path


def is_gguf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"GGUF"
