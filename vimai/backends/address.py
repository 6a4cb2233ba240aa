"""An endpoint's URL, as people really paste it."""

import base64
import ipaddress
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from vimai import log
from vimai.errors import VimaiError

_AZURE = re.compile(r".+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)")
_OPERATION = re.compile(r"/(chat/completions|completions|responses)$")


@dataclass(frozen=True)
class Address:
    url: str
    """Without the login and the query, either of which may be secret."""
    login: str
    """The URL's user and password, encoded for Basic authentication."""
    query: tuple[tuple[str, str], ...]
    host: str
    """The host and port, for messages."""
    is_azure: bool
    is_loopback: bool


@lru_cache(maxsize=8)
def parse(base_url: str) -> Address:
    if not base_url:
        raise VimaiError("no endpoint: set OPENAI_BASE_URL and OPENAI_MODEL, or run `vimai setup`")
    try:
        parts = urlsplit(base_url)
        name, port = parts.hostname or "", parts.port
        # Raises for a name with an empty or overlong part.
        name.encode("idna")
        if parts.scheme not in ("http", "https") or not name or " " in base_url:
            raise ValueError(base_url)
    except ValueError:
        raise VimaiError(
            "OPENAI_BASE_URL must be a URL with its scheme, such as https://api.example.com/v1"
        ) from None
    user, _, netloc = parts.netloc.rpartition("@")
    login = user and f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
    login = base64.b64encode(login.encode()).decode()
    for secret in (user, parts.password or "", login):
        log.conceal(secret)
    path, query = _OPERATION.sub("", parts.path.rstrip("/")), parse_qsl(parts.query)
    for field, value in query:
        log.conceal_if_secret(field, value)
    is_azure = _AZURE.fullmatch(name) is not None
    if is_azure:
        # The portal shows several older addresses for one resource. All of them have v1.
        path, query = "/openai/v1", []
    return Address(
        url=f"{parts.scheme}://{netloc}{path}",
        login=login,
        query=tuple(query),
        host=netloc.lower() if port else name,
        is_azure=is_azure,
        is_loopback=_is_loopback(name),
    )


def _is_loopback(name: str) -> bool:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
