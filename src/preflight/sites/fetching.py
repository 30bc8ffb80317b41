"""Fetches what needs no browser: the root, robots.txt, sitemaps and documents."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urljoin

import httpx

from preflight.engines.web.options import Login
from preflight.engines.web.responses import media_type_of, status_failure
from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy
from preflight.platform.failures import FetchFailure, cancelled, rejected
from preflight.platform.http import total_deadline
from preflight.platform.urls import normalize_url, origin_of
from preflight.sites.bounds import LONGEST_PAUSE_SECONDS, MAX_ATTEMPTS, MAX_REDIRECTS

READ_SECONDS = 30
TOTAL_SECONDS = 300
LONGEST_WAIT_IN_PLACE = 30
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Fetched:
    # After redirects, in normal form.
    url: str
    media_type: str
    body: bytes
    # False when the body went on past the limit.
    whole: bool


def pause_after(failure: FetchFailure | None, attempt: int) -> float:
    asked = failure.retry_after if failure else None
    return min(max(asked or 0, float(4 ** (attempt - 1))), LONGEST_PAUSE_SECONDS)


def gunzipped(data: bytes, limit: int) -> bytes:
    """Known by its bytes. It stops one byte past the limit, or where the data is damaged."""
    if not data.startswith(_GZIP):
        return data
    plain = bytearray()
    with suppress(zlib.error):
        while data.startswith(_GZIP) and len(plain) <= limit:
            member = zlib.decompressobj(wbits=31)
            plain += member.decompress(data, limit + 1 - len(plain))
            data = member.unused_data
    return bytes(plain)


class Fetcher:
    def __init__(self, policy: EgressPolicy, login: Login | None, stop: threading.Event) -> None:
        self._policy = policy
        self._login = login
        self._stop = stop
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

    def get(self, url: str, limit: int) -> Fetched:
        """Raises ScanFailure. Each redirect is checked anew, and only the login's own origin is sent the login."""
        for _ in range(MAX_REDIRECTS + 1):
            with self._response(url) as response:
                headers = dict(response.headers)
                if response.has_redirect_location:
                    url = _redirect_target(url, headers["location"])
                    continue
                if not response.is_success:
                    raise status_failure(normalize_url(url), response.status_code, headers)
                body = self._read(response, limit)
            return Fetched(normalize_url(url), media_type_of(headers), body[:limit], len(body) <= limit)
        raise FetchFailure("fetch_failed", "The URL redirects without end. If it needs a login, give `cookies`.")

    def _read(self, response: httpx.Response, limit: int) -> bytes:
        body = bytearray()
        for chunk in response.iter_raw():
            self.pause(0)
            body += chunk
            if len(body) > limit:
                break
        # Asked for or not, some servers compress. httpx's own decoder has no bound.
        compressed = "gzip" in response.headers.get("content-encoding", "").lower()
        return gunzipped(bytes(body), limit) if compressed else bytes(body)

    @contextmanager
    def _response(self, url: str) -> Iterator[httpx.Response]:
        self.pause(0)
        self._client = self._client or guarded_client(self._policy, timeout=READ_SECONDS)
        # The deadline works on new connections only.
        headers = {"Connection": "close", "Accept-Encoding": "identity"}
        if self._login and origin_of(normalize_url(url)) == self._login.origin:
            cookies = "; ".join(f"{name}={value}" for name, value in self._login.cookies.items())
            headers |= self._login.headers | ({"Cookie": cookies} if cookies else {})
        try:
            with (
                total_deadline(TOTAL_SECONDS) as extensions,
                self._client.stream("GET", url, headers=headers, extensions=extensions) as response,
            ):
                yield response
        except EgressBlocked as refusal:
            raise rejected("fetch_target_blocked", str(refusal)) from refusal
        except httpx.ConnectError as error:
            message = f"Could not connect ({str(error)[:200]}). Check that the site is up, and its certificate."
            raise FetchFailure("fetch_failed", message, transient="CERTIFICATE" not in str(error)) from error
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            message = "The server's answer was broken or came too late. Check that the URL opens in a browser."
            raise FetchFailure("fetch_failed", message, transient=True) from error


def _redirect_target(url: str, location: str) -> str:
    try:
        target = urljoin(url, location)
        normalize_url(target)
    except ValueError as error:
        raise FetchFailure("fetch_failed", "The URL redirects to something that is not a web address.") from error
    return target
