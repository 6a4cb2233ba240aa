"""Fetch a catalogue model from Hugging Face. Its file appears whole, or not at all."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import filelock
import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import tqdm

from vimai.backends.local.catalogue import Model, is_gguf
from vimai.errors import VimaiError


class _Bar(tqdm):
    """Labelled with the file's name alone: its URL would leave no room for the bar."""

    def __init__(self, *, desc: str = "", **options: Any) -> None:
        super().__init__(desc=desc.rpartition("/")[2], **options)  # type: ignore[no-untyped-call]


def download(model: Model, tell: Callable[[str], None]) -> None:
    hub.logging.set_verbosity(logging.ERROR)
    try:
        model.path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(model.path.with_name(".lock"), timeout=0):
            # A fixed name, so that the next download clears what a killed one left.
            scratch = model.path.with_name(".partial")
            shutil.rmtree(scratch, ignore_errors=True)
            try:
                _fetch(model, scratch, tell).replace(model.path)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except Exception as error:
        # The hub's client, its native downloader and the converter share no class of error.
        raise VimaiError(f"cannot download {model.name}: {_reason(error, model)}") from error


def _fetch(model: Model, scratch: Path, tell: Callable[[str], None]) -> Path:
    urls = [hub.hf_hub_url(model.repository, name) for name in model.files]
    size = sum(hub.get_hf_file_metadata(url).size or 0 for url in urls)
    folder = model.path.parent
    if size > (free := shutil.disk_usage(folder).free):
        raise VimaiError(f"it is {_amount(size)}, and {folder} has {_amount(free)} free")
    tell(f"Downloading {_amount(size)} from {model.repository} into {folder}")
    for name in model.files:
        hub.hf_hub_download(model.repository, name, local_dir=scratch, tqdm_class=_Bar)

    result = scratch / model.files[0]
    if result.suffix != ".gguf":
        from vimai.backends.local.convert import convert

        tell("Converting it to GGUF")
        convert(scratch, result := scratch / model.path.name)
    if not is_gguf(result):
        raise VimaiError(f"what {hub.constants.ENDPOINT} sent is not a GGUF file")
    return result


def _amount(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _reason(error: BaseException, model: Model) -> str:
    host = hub.constants.ENDPOINT
    match error:
        case filelock.Timeout():
            return "another `vimai setup` is downloading a model"
        case HfHubHTTPError():
            return f"{host} answered {error.response.status_code} for {model.repository}"
        case httpx2.HTTPError():
            return f"the connection to {host} failed ({error})"
    return str(error)
