"""Turns what a server or the network said into a scan's failure."""

import socket
import time
from email.utils import parsedate_to_datetime
from http.client import responses as status_phrases
from urllib.parse import urlsplit

from preflight.platform.egress.policy import DEFAULT_PORTS, EgressBlocked
from preflight.platform.egress.proxy import GuardProxy
from preflight.platform.failures import FetchFailure, ScanFailure, rejected

HTML_TYPES = ("text/html", "application/xhtml+xml")
_TRANSIENT_STATUSES = (408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524)
_LASTING_ERRORS = {
    "ERR_CERT": "The site's certificate is not trusted. Renew it, or add its authority to the browser's store.",
    "ERR_SSL": "No secure connection could be made. Check that this port serves HTTPS.",
    "ERR_TOO_MANY_REDIRECTS": "The URL redirects without end. If it needs a sign-in, give the scan its cookies.",
    "ERR_UNSAFE_PORT": "Browsers refuse this port. Serve the site on another.",
    "ERR_UNSAFE_REDIRECT": "The URL redirects to something that is not a web page.",
    "ERR_INVALID_AUTH": "The site asks visitors to sign in. Give the scan its cookies or headers.",
}


def split_origin(url: str) -> tuple[str, str, int] | None:
    """The scheme, host and port of any URL that a browser gives."""
    try:
        parts = urlsplit(url)
        return parts.scheme, (parts.hostname or "").encode("idna").decode(), parts.port or DEFAULT_PORTS[parts.scheme]
    except (ValueError, KeyError):
        return None


def connection_failure(proxy: GuardProxy, url: str) -> EgressBlocked | OSError | None:
    origin = split_origin(url)
    return proxy.failure(*origin[1:]) if origin else None


def network_failure(proxy: GuardProxy, url: str, error: str) -> ScanFailure:
    cause = connection_failure(proxy, url)
    if isinstance(cause, EgressBlocked):
        return rejected("fetch_target_blocked", str(cause))
    transient = True
    if isinstance(cause, socket.gaierror):
        message, transient = "The host name was not found. Check its spelling.", cause.errno == socket.EAI_AGAIN
    elif cause:
        message = f"Could not connect to the host ({cause.strerror or cause}). Check that the site is up."
    elif advice := next((text for name, text in _LASTING_ERRORS.items() if name in error), None):
        message, transient = advice, False
    else:
        in_words = error.removeprefix("net::ERR_").replace("_", " ").lower()
        message = f"The page could not be fetched ({in_words}). Check that it opens in a browser."
    return FetchFailure("fetch_failed", message, transient=transient, final_url=url)


def _retry_after(value: str) -> float | None:
    if value.isascii() and value.isdigit():
        return float(value[:9])
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return None


def media_type_of(headers: dict[str, str]) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()[:100]


def status_failure(url: str, status: int, headers: dict[str, str]) -> FetchFailure:
    advice = "To sign in, give the scan cookies or headers." if status in (401, 403) else "Check the URL."
    named = f"{status} {status_phrases.get(status, '')}".strip()
    return FetchFailure(
        "fetch_failed",
        f"The server answered {named}. {'Try again later.' if status in _TRANSIENT_STATUSES else advice}",
        transient=status in _TRANSIENT_STATUSES,
        http_status=status,
        retry_after=_retry_after(headers.get("retry-after", "").strip()),
        media_type=media_type_of(headers) or None,
        final_url=url,
    )


def not_html(url: str, status: int, media_type: str) -> FetchFailure:
    return FetchFailure(
        "not_html",
        f"The URL gives {media_type or 'a download'}, not a web page. Scan a document as a file.",
        http_status=status,
        media_type=media_type or None,
        final_url=url,
    )
