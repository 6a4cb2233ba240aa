"""The exact commands for this installation: a checkout, a uv tool or a plain environment."""

import json
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from vimai import paths
from vimai.errors import VimaiError


def require(*modules: str) -> None:
    """A plain `uv sync` takes the `local` extra away again, so look before each use."""
    if not all(map(find_spec, modules)):
        raise VimaiError(f"the local model's packages are not installed: run {_how_to_add_extra()}")


def how_to_run(arguments: str) -> str:
    if _is_checkout():
        return f"`uv run --extra local vimai {arguments}` in {paths.RUNTIME}"
    return f"`vimai {arguments}`"


def _is_tool() -> bool:
    return Path(sys.prefix, "uv-receipt.toml").is_file()


def _is_checkout() -> bool:
    return (paths.RUNTIME / "vimai").is_dir() and not _is_tool()


def _how_to_add_extra() -> str:
    if _is_checkout():
        return f"`uv sync --extra local` in {paths.RUNTIME}"
    verb = ["tool", "install"] if _is_tool() else ["pip", "install", "--python", sys.executable]
    return f"`{shlex.join(['uv', *verb, f'vimai[local]{_source()}'])}`"


def _source() -> str:
    """Where this copy came from (PEP 610), since the bare name may be someone else's package."""
    from importlib.metadata import distribution

    origin = json.loads(distribution("vimai").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return f" @ {vcs['vcs']}+{origin['url']}{revision}"
    return f" @ {origin['url']}" if origin else ""
