"""What an endpoint's failure means, and one line that says what to do about it."""

import json
import re
import ssl
import time
from collections.abc import Collection, Iterator
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import httpx2
import openai

from vimai import log
from vimai.backends import address, auth
from vimai.backends.endpoint.joining import DROPPED, NotAStreamError
from vimai.config import Settings
from vimai.errors import ContextOverflowError, VimaiError

_TOO_LONG = re.compile(
    r"context[ _]?(length|size|window)|(prompt|input) is too long|input token.{0,40} exceed",
    re.IGNORECASE,
)
# The one that is missed least comes first.
_OPTIONAL = {
    "stream_options": re.compile(r"stream_options|include_usage"),
    "tool_choice": re.compile(r"tool[ _]choice", re.IGNORECASE),
    "tools": re.compile(r"\btools\b|(tool|function)[ _](choice|use|calling)\b", re.IGNORECASE),
}


def refused_field(error: Exception, sent: Collection[str]) -> str:
    """The optional field of the request that the server names as its reason, or ""."""
    if not isinstance(error, openai.APIStatusError) or _is_too_long(error):
        return ""
    if error.status_code not in (400, 404, 422, 500, 501):
        return ""
    named = (
        name for name, sign in _OPTIONAL.items() if sign.search(f"{error.message} {error.body}")
    )
    return next((name for name in named if name in sent), "")


def _is_too_long(error: openai.APIError) -> bool:
    status = getattr(error, "status_code", 400)
    said = f"{error.message} {error.body}"
    return status == 413 or (status in (400, 422, 500) and bool(_TOO_LONG.search(said)))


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
    except (ValueError, OverflowError):
        return 2.0**attempt


def was_dropped(error: Exception) -> bool:
    """Whether the connection broke before a reply began, as one that has been idle may."""
    return any(isinstance(cause, DROPPED) for cause in _causes(error))


def explain(error: Exception, settings: Settings) -> VimaiError:
    host = address.parse(settings.base_url).host
    for cause in _causes(error):
        match cause:
            case VimaiError():
                return VimaiError(str(cause))
            case NotAStreamError(args=(body,)):
                said = _said(body) or "an empty reply"
                return VimaiError(f"{host} sent no answer ({said}): {_check_url(settings)}")
            case ssl.SSLCertVerificationError():
                return VimaiError(
                    f"cannot trust the certificate of {host} ({cause.verify_message}): "
                    "add its authority to the system's store, or set SSL_CERT_FILE"
                )
            case httpx2.ProxyError():
                return VimaiError(f"the proxy refuses {host} ({cause}): check HTTPS_PROXY")
            case httpx2.ReadTimeout() | httpx2.WriteTimeout():
                return VimaiError(
                    f"{host} sent nothing for {settings.timeout:g} s: VIMAI_TIMEOUT allows more"
                )
    if isinstance(error, TimeoutError):
        return VimaiError(f"{host} is alive, but sends no answer: VIMAI_TIMEOUT allows more")
    if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
        return VimaiError(
            f"cannot reach {host} ({_reason(error)}): check OPENAI_BASE_URL, and any proxy"
        )
    if isinstance(error, openai.APIError):
        return _refusal(error, host, settings)
    said = _said(str(error)) or "an empty reply"
    return VimaiError(f"{host} sent no valid answer ({said}): {_check_url(settings)}")


def _reason(error: Exception) -> str:
    causes = list(_causes(error))
    if any(isinstance(cause, httpx2.ConnectTimeout) for cause in causes):
        return "timed out"
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return "connection refused"
    return next((str(c) for c in causes if isinstance(c, httpx2.HTTPError) and str(c)), "no reply")


def _refusal(error: openai.APIError, host: str, settings: Settings) -> VimaiError:
    said = _said(error.body)
    if _is_too_long(error):
        return ContextOverflowError(f"too long for {settings.model} ({said or 413}): attach less")
    if not isinstance(error, openai.APIStatusError):
        return VimaiError(f"{host} failed in mid-answer ({said}): /retry asks again")
    if error.response.is_redirect:
        # Following it would send the user's code to a host that they never chose.
        target = error.response.headers.get("location", "").partition("?")[0]
        return VimaiError(f"{host} redirects to {target}: if that is right, set OPENAI_BASE_URL")
    advice = {
        401: _check_credential(settings),
        402: "check your balance",
        403: f"{_check_credential(settings)}, and any proxy",
        404: f"{_check_url(settings)}, and OPENAI_MODEL",
        405: _check_url(settings),
        407: "check HTTPS_PROXY",
        429: "check your quota, or /retry later",
    }.get(error.status_code) or _guess(error.status_code, said, settings)
    return VimaiError(f"{error.status_code} from {host}{f' ({said})' if said else ''}: {advice}")


def _guess(status: int, said: str, settings: Settings) -> str:
    """Advice for a status that says little, from the server's words."""
    if status >= 500:
        return "/retry later"
    if re.search(r"api[ _-]?key", said, re.IGNORECASE):
        return _check_credential(settings)
    if re.search(r"content[ _](filter|management|policy)|filtered", said, re.IGNORECASE):
        return "reword the question"
    if name := next((name for name in settings.params if name in said), ""):
        return f"check {name} in the profile's params"
    return "check OPENAI_MODEL"


def _check_credential(settings: Settings) -> str:
    return {
        "none": "no credential was sent; set OPENAI_API_KEY for this endpoint, or VIMAI_AUTH",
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
        # OpenRouter's own message is only that the provider failed.
        raw = isinstance(details := body.get("metadata"), dict) and details.get("raw")
        inner = raw or body.get("error") or body.get("message") or body.get("detail")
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
