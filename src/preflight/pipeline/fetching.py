"""Fetches what needs no browser: the root, robots.txt, sitemaps and documents."""

import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol
from urllib.parse import urljoin, urlsplit

import httpx

from preflight.engines.contract import Resource
from preflight.engines.intake.contract import MAX_BYTES
from preflight.engines.intake.signatures import HEAD_BYTES
from preflight.engines.web.options import Login
from preflight.engines.web.responses import media_type_of, status_failure
from preflight.platform.content import PIECE_BYTES, Content, gathered
from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import DEFAULT_PORTS, EgressBlocked, EgressPolicy
from preflight.platform.failures import BrokenTransfer, FetchFailure, cancelled, rejected
from preflight.platform.http import etag_in, total_deadline, treatment_of
from preflight.platform.urls import normalize_url, origin_of

MAX_REDIRECTS = 10
MAX_ATTEMPTS = 3
LONGEST_PAUSE_SECONDS = 3600
READ_SECONDS = 30
TOTAL_SECONDS, DOCUMENT_SECONDS = 300, 1200
LONGEST_WAIT_IN_PLACE = 30
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Fetched:
    # After redirects, in normal form.
    url: str
    media_type: str
    body: Content
    # False when the body went on past the limit.
    whole: bool
    etag: str | None = None
    treatment: str | None = None
    # The server said that it is still what the caller has, and sent no body.
    unchanged: bool = False


class OwnFiles(Protocol):
    """Addresses that are answered without the web."""

    def holds(self, url: str) -> bool: ...

    def get(self, url: str, limit: int, known: Resource | None) -> Fetched | None:
        """None for an address that it does not hold."""


def pause_after(failure: FetchFailure | None, attempt: int) -> float:
    asked = failure.retry_after if failure else None
    return min(max(asked or 0, float(4 ** (attempt - 1))), LONGEST_PAUSE_SECONDS)


def gunzipped(data: bytes, limit: int) -> bytes:
    """It stops one byte past the limit, or where the data is damaged."""
    plain = bytearray()
    with suppress(BrokenTransfer):
        for piece in _unpacked(iter([data]), ""):
            plain += piece
            if len(plain) > limit:
                break
    return bytes(plain[: limit + 1])


class Fetcher:
    def __init__(
        self,
        policy: EgressPolicy,
        login: Login | None,
        stop: threading.Event,
        cookies: Callable[[], list[dict[str, Any]]] = list,
        files: OwnFiles | None = None,
    ) -> None:
        """`cookies` gives those of a browser that has signed in."""
        self._policy = policy
        self._login = login
        self._stop = stop
        self._cookies = cookies
        self._files = files
        self._client: httpx.Client | None = None

    def close(self) -> None:
        if self._client:
            self._client.close()

    def pause(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise cancelled()

    def get_patiently(self, url: str, limit: int) -> Fetched:
        for attempt in range(1, MAX_ATTEMPTS):
            try:
                return self.get(url, limit)
            except FetchFailure as failure:
                if not failure.transient:
                    raise
                self.pause(min(pause_after(failure, attempt), LONGEST_WAIT_IN_PLACE))
        return self.get(url, limit)

    def get(self, url: str, limit: int, *, unless_still: Resource | None = None) -> Fetched:
        """Raises ScanFailure. Each redirect is checked anew, and only the login's own origin is sent the login."""
        if self._files and (own := self._files.get(url, limit, unless_still)):
            return own
        for _ in range(MAX_REDIRECTS + 1):
            conditions = _conditions(unless_still, url)
            with self._response(url, conditions, limit) as response:
                headers = dict(response.headers)
                if conditions and response.status_code == 304:
                    return Fetched(normalize_url(url), "", b"", whole=True, unchanged=True)
                if response.has_redirect_location:
                    url = _redirect_target(url, headers["location"])
                    continue
                if not response.is_success:
                    raise status_failure(normalize_url(url), response.status_code, headers)
                body, is_whole = self._read(response, limit)
            media_type, etag, treatment = media_type_of(headers), etag_in(headers), treatment_of(headers)
            return Fetched(normalize_url(url), media_type, body, is_whole, etag, treatment)
        raise FetchFailure(
            "fetch_failed", "The URL redirects without end. If it needs a sign-in, give the scan its cookies."
        )

    def _read(self, response: httpx.Response, limit: int) -> tuple[Content, bool]:
        """Up to the limit, and whether that is all. Of a document that says it is too large, only the start is read."""
        pieces, size = self._arriving(response, limit), 0
        # Asked for or not, some servers compress. httpx's own decoder has no bound.
        if "gzip" in response.headers.get("content-encoding", "").lower():
            pieces = _unpacked(pieces, str(response.url))
        elif limit > MAX_BYTES and _declared_size(response) > limit:
            limit = HEAD_BYTES

        def within_limit() -> Iterator[bytes]:
            nonlocal size
            for piece in pieces:
                yield piece[: limit - size]
                if (size := size + len(piece)) > limit:
                    return

        return gathered(within_limit()), size <= limit

    def _arriving(self, response: httpx.Response, limit: int) -> Iterator[bytes]:
        try:
            for chunk in response.iter_raw():
                self.pause(0)
                yield chunk
                # Packed data can go on for ever and unpack to nothing.
                if response.num_bytes_downloaded > 2 * limit + PIECE_BYTES:
                    raise BrokenTransfer(str(response.url))
        except (httpx.RemoteProtocolError, httpx.ReadError) as error:
            self.pause(0)
            raise BrokenTransfer(str(response.url)) from error

    @contextmanager
    def _response(self, url: str, conditions: dict[str, str], limit: int) -> Iterator[httpx.Response]:
        self.pause(0)
        self._client = self._client or guarded_client(self._policy, timeout=READ_SECONDS)
        # The deadline works on new connections only.
        headers = {"Connection": "close", "Accept-Encoding": "identity"} | conditions
        cookies = {each["name"]: each["value"] for each in self._cookies() if _is_sent_to(each, url)}
        if self._login and origin_of(normalize_url(url)) == self._login.origin:
            headers, cookies = headers | self._login.headers, self._login.cookies | cookies
        if cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        try:
            with (
                total_deadline(DOCUMENT_SECONDS if limit > MAX_BYTES else TOTAL_SECONDS, self._stop) as extensions,
                self._client.stream("GET", url, headers=headers, extensions=extensions) as response,
            ):
                yield response
        except EgressBlocked as refusal:
            raise rejected("fetch_target_blocked", str(refusal)) from refusal
        except httpx.ConnectError as error:
            raise _not_connected(error) from error
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            self.pause(0)
            message = "The server's answer was broken or came too late. Check that the URL opens in a browser."
            raise FetchFailure("fetch_failed", message, transient=True) from error


def _declared_size(response: httpx.Response) -> int:
    length = response.headers.get("content-length", "")
    return int(length) if length.isdecimal() and len(length) < 20 else 0


def _unpacked(pieces: Iterator[bytes], url: str) -> Iterator[bytes]:
    """Known by its bytes, since some servers say gzip and send none."""
    data = b""
    while len(data) < len(_GZIP) and (piece := next(pieces, None)) is not None:
        data += piece
    if not data.startswith(_GZIP):
        yield from chain([data], pieces)
        return
    while data.startswith(_GZIP[: len(data) or 2]):
        member = zlib.decompressobj(wbits=31)
        while not member.eof:
            try:
                yield (plain := member.decompress(data, PIECE_BYTES))
            except zlib.error as error:
                raise BrokenTransfer(url) from error
            data = member.unconsumed_tail
            if not (member.eof or data or plain or (data := next(pieces, b""))):
                raise BrokenTransfer(url)
        data = member.unused_data or next(pieces, b"")


def _conditions(known: Resource | None, url: str) -> dict[str, str]:
    """An ETag belongs to the end of a chain of redirects. A date proves nothing: an older file may come back."""
    if known is None or known.final_url is None or normalize_url(known.final_url) != normalize_url(url):
        return {}
    return {"If-None-Match": known.etag} if known.etag else {}


def _is_sent_to(cookie: dict[str, Any], url: str) -> bool:
    parts, domain = urlsplit(url), cookie.get("domain", "")
    on_host = parts.hostname == domain or (domain.startswith(".") and f".{parts.hostname}".endswith(domain))
    on_port = domain.startswith(".") or cookie.get("sourcePort", -1) in (-1, parts.port or DEFAULT_PORTS[parts.scheme])
    is_safe = parts.scheme == "https" or not cookie.get("secure")
    return on_host and on_port and is_safe and (parts.path or "/").startswith(cookie.get("path", "/"))


def _not_connected(error: httpx.ConnectError) -> FetchFailure:
    if "CERTIFICATE" in str(error):
        message = "The site's certificate is not trusted: it has expired, names another site, or is self-signed."
        return FetchFailure("fetch_failed", f"{message} Renew it, or add its authority to this system's store.")
    if "SSL" in str(error):
        message = "No secure connection could be made. Check that this port serves HTTPS."
    elif "Name or service" in str(error) or "nodename" in str(error) or "name resolution" in str(error):
        message = "The host name was not found. Check its spelling."
    else:
        message = "Could not connect to the site. Check that it is up."
    return FetchFailure("fetch_failed", message, transient=True)


def _redirect_target(url: str, location: str) -> str:
    try:
        target = urljoin(url, location)
        normalize_url(target)
    except ValueError as error:
        raise FetchFailure("fetch_failed", "The URL redirects to something that is not a web address.") from error
    return target
