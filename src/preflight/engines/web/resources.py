"""Notes all that a page loads, so that a later scan can tell whether any of it has changed."""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urldefrag

from preflight.engines.contract import Resource
from preflight.engines.web import responses
from preflight.engines.web.devtools import Json, ProtocolError
from preflight.engines.web.tab import Tab
from preflight.engines.web.traffic import Request
from preflight.platform.egress.policy import EgressBlocked
from preflight.platform.http import etag_in, treatment_of

_BUFFER_BYTES = 50 << 20


@dataclass(slots=True)
class _Load:
    url: str
    type: str
    final_url: str
    response: Json | None = None
    finished: bool = False
    failed: bool = False


class Recorder:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._loads: dict[str, _Load] = {}
        # It got something that cannot be asked for again: over a socket, in a worker, or by a POST.
        self._unrepeatable = False
        tab.call("Network.enable", maxTotalBufferSize=2 * _BUFFER_BYTES, maxResourceBufferSize=_BUFFER_BYTES)
        # The memory cache does not keep the bytes of all that it has decoded.
        tab.ask_the_network()
        tab.handlers["Network.webSocketCreated"] = lambda _: setattr(self, "_unrepeatable", True)
        for name, listener in (
            ("requestWillBeSent", self._started),
            ("responseReceived", self._answered),
            ("loadingFinished", self._ended),
            ("loadingFailed", self._ended),
        ):
            self._listen(f"Network.{name}", listener)

    def resources(self, page_sha256: str) -> list[Resource] | None:
        """The page comes first. None where a change could go unnoticed."""
        found: list[Resource] = []
        for request_id, load in list(self._loads.items()):
            if not (resource := self._resource(request_id, load, None if found else page_sha256)):
                return None
            found.append(resource)
        return None if self._unrepeatable else list(dict.fromkeys(found))

    def _listen(self, event: str, listener: Callable[[Json], None]) -> None:
        first = self._tab.handlers[event]

        def both(message: Json) -> None:
            first(message)
            listener(message)

        self._tab.handlers[event] = both

    def _started(self, event: Json) -> None:
        request, kind = event["request"], event.get("type", "Other")
        url = urldefrag(request["url"]).url
        if load := self._loads.get(event["requestId"]):
            load.final_url = url
        elif not url.startswith("http") or kind in ("Ping", "Preflight", "CSPViolationReport", "Prefetch"):
            return
        elif request["method"] != "GET":
            self._unrepeatable |= not Request(url, kind).looks_incidental
        else:
            is_another_page = kind == "Document" and event.get("frameId") == self._tab.frame_id and bool(self._loads)
            self._unrepeatable |= is_another_page or kind == "EventSource" or not event["loaderId"]
            self._loads[event["requestId"]] = _Load(url, kind, url)

    def _answered(self, event: Json) -> None:
        if load := self._loads.get(event["requestId"]):
            load.response = event["response"]

    def _ended(self, event: Json) -> None:
        if load := self._loads.get(event["requestId"]):
            load.finished, load.failed = "errorText" not in event, "errorText" in event

    def _resource(self, request_id: str, load: _Load, digest: str | None) -> Resource | None:
        if load.response is None:
            blocked = isinstance(responses.connection_failure(self._tab.proxy, load.final_url), EgressBlocked)
            return Resource(load.url, "blocked") if load.failed and blocked else None
        if (status := load.response["status"]) >= 400:
            return Resource(load.url, f"status {status}")
        headers = {name.lower(): value for name, value in load.response["headers"].items()}
        # A browser knows these by their bytes, whatever their headers say.
        is_sniffed = load.type in ("Image", "Font", "Media") and "svg" not in load.response["mimeType"]
        etag = etag_in(headers) if is_sniffed else None
        if digest is None and load.finished and status != 206 and load.type != "Media":
            digest = self._digest(request_id)
        if digest is None and etag is None:
            return None
        return Resource(load.url, digest or f"etag {etag}", load.final_url, etag, treatment_of(headers))

    def _digest(self, request_id: str) -> str | None:
        """Text comes decoded. Where it was not UTF-8, the digest matches nothing, and the page is looked at anew."""
        try:
            reply = self._tab.call("Network.getResponseBody", requestId=request_id)
        except ProtocolError:
            return None
        body = base64.b64decode(reply["body"]) if reply["base64Encoded"] else reply["body"].encode(errors="replace")
        return hashlib.sha256(body).hexdigest()
