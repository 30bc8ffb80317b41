"""Lets a page read while it is cut off from the network. We fetch for it, so nothing else can leave."""

import base64
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx

from preflight.engines.web.devtools import Json
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.traffic import Request
from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import EgressBlocked
from preflight.platform.http import total_deadline
from preflight.platform.urls import gives_input

_SECONDS = 5
_MAX_BYTES = 20 << 20
# By how the page asks for it.
_STATIC_SUFFIXES = {
    "Script": ("js", "mjs"),
    "Stylesheet": ("css",),
    "Font": ("woff", "woff2", "ttf", "otf"),
    "Image": ("png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico"),
}
_READS = (*_STATIC_SUFFIXES, "XHR", "Fetch", "Document")
_UNSENT = ("cookie", "accept-encoding", "if-none-match", "if-modified-since")


def is_static_file(url: str, resource_type: str) -> bool:
    is_named_so = urlsplit(url).path.rpartition(".")[2].lower() in _STATIC_SUFFIXES.get(resource_type, ())
    return is_named_so and not gives_input(url, to_file=True)


class ReadOnly:
    """Some servers act on a GET, so only what is known to be harmless is fetched: a static file, what the page asked
    for as it loaded, and what the user `allows`.

    A request that is held back is never answered, so the page sees a slow network and shows no error."""

    def __init__(self, load: PageLoad, allows: Callable[[str], bool]) -> None:
        # Each as its method and its address.
        self.held_back: list[tuple[str, str]] = []
        # How many of them the page may be waiting for.
        self.unanswered = 0
        self._load = load
        self._allows = allows
        self._tab = load.tab
        self._client: httpx.Client | None = None
        self._tab.proxy.seal()
        self._loaded = frozenset(load.traffic.asked_for)
        self._tab.call("Fetch.enable", patterns=[{"urlPattern": "*"}])
        self._tab.handlers["Network.webSocketCreated"] = lambda event: self.held_back.append(("socket", event["url"]))
        load.intercept = self._handle

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _handle(self, event: Json) -> bool:
        request, kind = event["request"], event["resourceType"]
        url, is_read = request["url"], request["method"] == "GET" and kind in _READS
        if kind == "Document" and event["frameId"] == self._tab.frame_id:
            self.held_back.append((request["method"], url))
            return False  # The load refuses it.
        if is_read and urlsplit(url).hostname in self._tab.proxy.local_hosts:
            return False
        is_known = url in self._loaded or self._allows(url)
        if not (is_read and (is_known or is_static_file(url, kind))):
            self._hold_back(event)
        # A picture's address is the usual disguise of an action, and no check needs it signed in.
        elif answer := self._fetch(request, signed_in=is_known or kind != "Image"):
            self._tab.notify("Fetch.fulfillRequest", requestId=event["requestId"], **answer)
        else:
            self._tab.notify("Fetch.failRequest", requestId=event["requestId"], errorReason="Failed")
        return True

    def _hold_back(self, event: Json) -> None:
        request, kind, traffic = event["request"], event["resourceType"], self._load.traffic
        self.held_back.append((request["method"], request["url"]))
        self.unanswered += kind in ("XHR", "Fetch", "Document", "Script")
        traffic.forget(event.get("networkId", ""))
        if kind == "Stylesheet":
            traffic.failed.append(Request(request["url"], kind, blocked=True))

    def _fetch(self, request: Json, *, signed_in: bool) -> Json | None:
        url = request["url"]
        given = self._load.headers_for(request) if signed_in else request["headers"]
        headers = {name.lower(): value for name, value in given.items() if name.lower() not in _UNSENT}
        if signed_in and (cookies := self._tab.call("Network.getCookies", urls=[url])["cookies"]):
            headers["cookie"] = "; ".join(f"{each['name']}={each['value']}" for each in cookies)
        self._client = self._client or guarded_client(self._tab.proxy.policy, timeout=_SECONDS)
        headers |= {"connection": "close", "accept-encoding": "identity"}
        try:
            with (
                total_deadline(_SECONDS) as extensions,
                self._client.stream("GET", url, headers=headers, extensions=extensions) as response,
            ):
                body = bytearray()
                for chunk in response.iter_raw():
                    if len(body := body + chunk) > _MAX_BYTES:
                        return None
        except (httpx.HTTPError, httpx.InvalidURL, EgressBlocked, TimeoutError, UnicodeError):
            return None
        finally:
            self._client.cookies.clear()
        return {
            "responseCode": response.status_code,
            "responseHeaders": [{"name": name, "value": value} for name, value in response.headers.multi_items()],
            "body": base64.b64encode(body).decode(),
        }
