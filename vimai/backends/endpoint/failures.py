"""What an endpoint's failure means, and one line that says what to do about it."""

import json
import re
import ssl
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import httpx2
import openai

from vimai import log
from vimai.backends import address, auth
from vimai.backends.endpoint.joining import NotAStreamError
from vimai.config import Settings
from vimai.errors import ContextOverflowError, VimaiError

_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|context window"
    r"|context (size|length)|prompt is too long",
    re.IGNORECASE,
)
_OPTIONAL = {
    "stream_options": re.compile(r"stream_options|include_usage"),
    "tools": re.compile(r"\btools\b|tool[ _](choice|use|calling)", re.IGNORECASE),
}


def refused_options(error: Exception) -> set[str]:
    """The optional request fields that the server names as its reason."""
    if not isinstance(error, openai.APIStatusError) or _TOO_LONG.search(error.message):
        return set()
    if error.status_code not in (400, 404, 422, 500):
        return set()
    return {name for name, sign in _OPTIONAL.items() if sign.search(error.message)}


def retry_after(error: Exception, attempt: int) -> float | None:
    """The seconds after which a busy server is worth asking again."""
    if not isinstance(error, openai.APIStatusError) or error.status_code not in (429, 503):
        return None
    if error.code == "insufficient_quota":
        return None
    header = error.response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    try:
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    except ValueError:
        return 2.0**attempt


def was_dropped(error: Exception) -> bool:
    """Whether a connection that had been made then broke."""
    broken = (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError)
    return any(isinstance(cause, broken) for cause in _causes(error))


def explain(error: Exception, settings: Settings) -> Exception:
    host = address.parse(settings.base_url).host
    for cause in _causes(error):
        if isinstance(cause, VimaiError):
            return type(cause)(*cause.args)
        if isinstance(cause, NotAStreamError):
            said = _said(cause.args[0]) or "an empty reply"
            return VimaiError(f"{host} sent no answer stream ({said}): {_check_url(settings)}")
        if isinstance(cause, ssl.SSLCertVerificationError):
            return VimaiError(
                f"cannot trust the certificate of {host} ({cause.verify_message}): "
                "add its authority to the system's store, or set SSL_CERT_FILE"
            )
    if isinstance(error, TimeoutError):
        return VimaiError(
            f"{host} sent nothing for {settings.timeout:g} s: VIMAI_TIMEOUT allows more"
        )
    if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
        *_, first = _causes(error)
        reason = "connection refused" if isinstance(first, ConnectionRefusedError) else str(first)
        return VimaiError(
            f"cannot reach {host} ({reason or 'no reply'}): check OPENAI_BASE_URL, and any proxy"
        )
    if isinstance(error, openai.APIError):
        return _refusal(error, host, settings)
    if isinstance(error, ValueError):
        return VimaiError(f"{host} sent no valid answer ({error}): {_check_url(settings)}")
    return error


def _refusal(error: openai.APIError, host: str, settings: Settings) -> VimaiError:
    said = _said(error.body)
    if _TOO_LONG.search(error.message):
        return ContextOverflowError(f"too long for {settings.model} ({said}): attach less")
    if not isinstance(error, openai.APIStatusError):
        return VimaiError(f"{host} failed in mid-answer ({said}): /retry asks again")
    if error.response.is_redirect:
        # Following it would send the user's code to a host that they never chose.
        target = error.response.headers.get("location", "").partition("?")[0]
        return VimaiError(f"{host} redirects to {target}: if that is right, set OPENAI_BASE_URL")
    advice = {
        401: _check_credential(settings),
        403: _check_credential(settings),
        404: f"{_check_url(settings)}, and OPENAI_MODEL",
        405: _check_url(settings),
        407: "check HTTPS_PROXY",
        413: "attach less, or /clear",
        429: "check your quota, or /retry later",
    }.get(error.status_code, "/retry later" if error.status_code >= 500 else "check OPENAI_MODEL")
    return VimaiError(f"{error.status_code} from {host}{f' ({said})' if said else ''}: {advice}")


def _check_credential(settings: Settings) -> str:
    return {
        "none": "no credential was sent; set OPENAI_API_KEY, or VIMAI_AUTH",
        "key": "check OPENAI_API_KEY" if settings.api_key else "check VIMAI_API_KEY_COMMAND",
    }.get(auth.method(settings), "check your role on the resource, and VIMAI_ENTRA_SCOPE")


def _check_url(settings: Settings) -> str:
    has_version = re.search(r"/v\d", urlsplit(settings.base_url).path)
    return "check OPENAI_BASE_URL" + ("" if has_version else " (most end in /v1)")


def _said(body: object) -> str:
    """The server's own words, from the many shapes that error bodies have."""
    if isinstance(body, list) and body:
        return _said(body[0])
    if isinstance(body, dict):
        inner = body.get("error") or body.get("message") or body.get("detail")
        return _said(inner) if inner else log.one_line(json.dumps(body), 200)
    text = str(body or "").strip()
    if text.startswith("<"):
        title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
        return f"a web page: {log.one_line(title[1], 80)}" if title else "a web page"
    return log.one_line(text, 200).rstrip(".")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        grouped = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
        error = grouped or error.__cause__ or error.__context__
