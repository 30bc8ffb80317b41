"""Loads one page, and then keeps it in the tab whatever it tries."""

import base64
import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urldefrag, urlsplit

from preflight.engines.intake.signatures import container_of
from preflight.engines.web import responses, scripts
from preflight.engines.web.arrival import look_at
from preflight.engines.web.devtools import Json, Overdue, ProtocolError
from preflight.engines.web.options import Limits, Login, Wait
from preflight.engines.web.pictures.records import PictureReader
from preflight.engines.web.resources import Recorder
from preflight.engines.web.tab import Tab
from preflight.engines.web.traffic import Request, Traffic
from preflight.platform.failures import BrokenTransfer, FetchFailure, ScanFailure, rejected

_REDIRECTS = (301, 302, 303, 307, 308)
_REFRESHES = ("metaTagRefresh", "httpHeaderRefresh")
_REPLACED_HEADERS = ("content-disposition", "content-type", "set-cookie")
_MAX_SCRIPT_REDIRECTS = 10
_IDLE_SECONDS = 0.5
# How long the default wait lets images, late requests and timers hold up a page whose document is there.
_LOAD_GRACE_SECONDS = 10
_SETTLE_SECONDS = 4
# How much longer it waits for data that the page shows it lacks, and for what merely might be such data.
_DATA_SECONDS = 20
_DOUBT_SECONDS = 6
_LAST_TAG = re.compile(rb"</(html|body)\s*>", re.IGNORECASE)
_OPEN_TAG = re.compile(rb"<[a-z][a-z0-9-]*(\s[^<>]*)?\Z", re.IGNORECASE)


def timed_out(message: str) -> ScanFailure:
    return ScanFailure("timed_out", "scan_timeout", message)


class PageLoad:
    def __init__(self, tab: Tab, login: Login | None, limits: Limits, reader: PictureReader | None) -> None:
        self.tab = tab
        self.picture_reader = reader
        self.url = ""
        self.sha256 = ""
        self._committed_url = ""
        self.traffic = Traffic(tab)
        # The requests for data that were still open when the wait ended.
        self.left_open: list[Request] = []
        self.unconfirmed_size: int | None = None
        self.ends_inside_tag = False
        self.refresh_target: str | None = None
        self.refresh_header: str | None = None
        # Where a script tried to take the page once it was loaded.
        self.refused_target: str | None = None
        self.refused_navigations = 0
        # Sees each request first, and says whether it has dealt with it.
        self.intercept: Callable[[Json], bool] = lambda _: False
        # Otherwise only documents are paused, which costs less.
        self.intercepts_all = False
        self.recorder: Recorder | None = None
        self._login = login if login and login.headers else None
        self._limits = limits
        self._failure: ScanFailure | None = None
        self._documents = 0
        self._stage = "requested"  # then "committed", "parsed" and "loaded"
        self._pinned = False
        self._refreshing = False
        tab.handlers |= {
            "Fetch.requestPaused": self._paused,
            "Network.requestWillBeSent": self.traffic.started,
            "Network.responseReceived": self.traffic.answered,
            "Network.loadingFinished": self._request_ended,
            "Network.loadingFailed": self._request_ended,
            "Page.frameRequestedNavigation": self._navigation_requested,
            "Page.frameNavigated": self._navigated,
            "Page.domContentEventFired": lambda _: self._advance("parsed"),
            "Page.loadEventFired": lambda _: self._advance("loaded"),
            "Page.frameStoppedLoading": self._stopped,
        }

    def load(self, url: str, wait: Wait | None) -> None:
        seconds = wait.timeout_ms / 1000 if wait else self._limits.load_seconds
        self.url, self._pinned, self._documents = url, False, 0
        self.tab.allow(seconds)
        patterns: list[Json] = [{"resourceType": "Document"}]
        if self._login or self.intercepts_all:
            patterns.append({"urlPattern": "*"})
        try:
            self.tab.call("Fetch.enable", patterns=patterns)
            self._navigate(url)
            self.wait_for_page(wait)
        except Overdue:
            raise self._failure or timed_out(self._why_late(wait, seconds)) from None
        self._pinned = True
        if script := self.tab.first_page_script:
            self.tab.first_page_script = None
            self.tab.notify("Page.removeScriptToEvaluateOnNewDocument", identifier=script)

    def wait_for_page(self, wait: Wait | None = None) -> None:
        while not self._wait_for_document(wait):
            continue

    @contextmanager
    def free_to_navigate(self) -> Iterator[None]:
        self._pinned, self._documents = False, 1
        try:
            yield
        finally:
            self._pinned = True

    def headers_for(self, request: Json) -> dict[str, str]:
        """With those of the login, if it goes to the login's origin."""
        ours = self._login and responses.split_origin(request["url"]) == responses.split_origin(self._login.origin)
        merged = request["headers"] | (self._login.headers if self._login and ours else {})
        return {name.lower(): value for name, value in merged.items()}

    def settle(self, seconds: float) -> None:
        """Gives requests that have just started, such as lazy images, time to end."""
        self.tab.wait_until(lambda: not self.traffic.busy(), seconds)

    def leave(self) -> None:
        """Stops the page's scripts, and leaves the tab ready for the next page."""
        self._stage = "requested"
        self.tab.handlers["Page.frameNavigated"] = lambda _: setattr(self, "_stage", "committed")
        self.tab.call("Page.navigate", url="about:blank")
        self.tab.wait_until(lambda: self._stage == "loaded")

    def _navigate(self, url: str) -> None:
        try:
            error = self.tab.call("Page.navigate", url=url).get("errorText")
        except ProtocolError as refusal:
            raise FetchFailure("fetch_failed", "The browser does not take this as a URL. Check it.") from refusal
        if self._failure or error:
            raise self._failure or responses.network_failure(self.tab.proxy, self.url, str(error))

    def _wait_for_document(self, wait: Wait | None) -> bool:
        """False if a script replaced the document meanwhile, so that the wait must start again."""
        self._until(lambda: self._stage in ("parsed", "loaded"))
        documents = self._documents
        try:
            if wait is None:
                self._until(lambda: self._stage == "loaded", min(_LOAD_GRACE_SECONDS, self._time_left() / 2))
                self._wait_until_settled()
                if self._wait_for_content():
                    self._wait_until_settled()
            elif wait.strategy == "network_idle":
                self._until(
                    lambda: not self.traffic.busy() and time.monotonic() - self.traffic.last_at >= _IDLE_SECONDS
                )
            elif wait.strategy == "selector":
                self._wait_for_selector(wait.selector or "")
            if wait is not None:
                # Visual rules would otherwise judge a page that has no styles yet.
                self._until(lambda: not self.traffic.unfinished("Stylesheet"), self._time_left() / 2)
                self.left_open = self.traffic.awaited_data(self.url)
            self._evaluate("0")  # a page whose script never ends cannot answer
        except ProtocolError:
            self._until(lambda: False, 0.05)
            return False
        if self._failure:
            raise self._failure
        return documents == self._documents and self._stage in ("parsed", "loaded")

    def _wait_for_content(self) -> bool:
        """True if more came. A request that never ends is a long poll where the page looks whole without it."""
        start, waited, longest = time.monotonic(), False, min(_DATA_SECONDS, self._time_left() - _SETTLE_SECONDS)
        while True:
            data = self.left_open = self.traffic.awaited_data(self.url)
            if not data and self._evaluate("globalThis[Symbol.for('preflight')]?.keepsTimers") is not True:
                return waited
            arrival = look_at(self.tab, thorough=bool(data))
            own = {urlsplit(each.url).path for each in data if each.belongs_to(self.url)}
            if data and arrival.expects_more:
                patience = longest
            elif arrival.unrendered or own - self.tab.long_polls:
                patience = min(_DOUBT_SECONDS, longest)
            else:
                return waited
            if time.monotonic() - start >= patience:
                self.tab.long_polls |= own
                return False
            waited = True
            self._until(lambda: False, 0.2)

    def _wait_until_settled(self) -> None:
        end = time.monotonic() + min(_SETTLE_SECONDS, self._time_left() / 2)
        while (left := end - time.monotonic()) > 0:
            self._until(lambda: not self.traffic.busy(), left)
            if self._evaluate("globalThis[Symbol.for('preflight')]?.busy()") is not True and not self.traffic.busy():
                return
            self._until(lambda: False, 0.05)

    def _wait_for_selector(self, selector: str) -> None:
        world = self.tab.call("Page.createIsolatedWorld", frameId=self.tab.frame_id, worldName=scripts.WORLD)
        query = f"Document.prototype.querySelector.call(document, {json.dumps(selector)}) !== null"
        while (found := self._evaluate(query, contextId=world["executionContextId"])) is False:
            self._until(lambda: False, 0.05)
        if found is None:
            raise rejected("invalid_request", "The wait selector is not valid CSS. Correct it, and scan again.")

    def _evaluate(self, expression: str, **options: int) -> object:
        return self.tab.call("Runtime.evaluate", expression=expression, **options)["result"].get("value")

    def _until(self, condition: Callable[[], object], seconds: float = float("inf")) -> None:
        self.tab.wait_until(lambda: self._failure or condition(), seconds)
        if self._failure:
            raise self._failure

    def _time_left(self) -> float:
        return self.tab.deadline - time.monotonic()

    def _why_late(self, wait: Wait | None, seconds: float) -> str:
        if not self._documents:
            return f"The server did not send the page within {seconds:g} seconds. Check that the site is up."
        if self._stage in ("parsed", "loaded") and wait and wait.strategy == "selector":
            return f"No element matched the wait selector within {seconds:g} seconds. Check it, or wait longer."
        if self._stage in ("parsed", "loaded") and wait and wait.strategy == "network_idle":
            return f"The network did not go idle within {seconds:g} seconds. Wait for an element instead."
        return f"The page did not load within {seconds:g} seconds. A script may never end, or never arrive."

    def _advance(self, stage: str) -> None:
        if self._stage not in ("requested", "loaded"):
            self._stage = stage

    def _stopped(self, event: Json) -> None:
        # A page that calls `stop()`, or whose navigation we refused, fires no load event.
        if event["frameId"] == self.tab.frame_id:
            self._advance("loaded")

    def _navigation_requested(self, event: Json) -> None:
        if event["frameId"] == self.tab.frame_id:
            self._refreshing = event["reason"] in _REFRESHES

    def _navigated(self, event: Json) -> None:
        frame = event["frame"]
        if frame["id"] == self.tab.frame_id and not self._pinned:
            self._stage = "committed"
            self.traffic.keep_only(frame["loaderId"])

    def _request_ended(self, event: Json) -> None:
        failed = self.traffic.ended(event)
        if failed and failed.type == "Document" and failed.url == urldefrag(self.url).url and not self._pinned:
            self._failure = self._failure or responses.network_failure(self.tab.proxy, failed.url, event["errorText"])

    def _paused(self, event: Json) -> None:
        request, request_id = event["request"], event["requestId"]
        if "responseStatusCode" in event or "responseErrorReason" in event:
            self._document_answered(event)
            return
        if self.intercept(event):
            return
        options: Json = {}
        if event["resourceType"] == "Document" and event["frameId"] == self.tab.frame_id:
            if self._refreshing or self._pinned or self._documents > _MAX_SCRIPT_REDIRECTS:
                self.refresh_target = request["url"] if self._refreshing else self.refresh_target
                self.refused_target = self.refused_target if self._refreshing else request["url"]
                self.refused_navigations += not self._refreshing
                self.tab.notify("Fetch.failRequest", requestId=request_id, errorReason="Aborted")
                return
            self.url = request["url"] + request.get("urlFragment", "")
            self._stage = "requested"
            options["interceptResponse"] = True
        if self._login and responses.split_origin(request["url"]) == responses.split_origin(self._login.origin):
            # The browser drops these again at a redirect, and then asks anew.
            options["headers"] = [{"name": name, "value": value} for name, value in self.headers_for(request).items()]
        self.tab.notify("Fetch.continueRequest", requestId=request_id, **options)

    def _document_answered(self, event: Json) -> None:
        request_id, status = event["requestId"], event.get("responseStatusCode", 0)
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", [])}
        if "responseErrorReason" in event or (status in _REDIRECTS and "location" in headers):
            self.tab.notify("Fetch.continueRequest", requestId=request_id)
            return
        try:
            body = self._read_document(request_id, status, headers)
        except FetchFailure as failure:
            # A page that starts a download as it loads is still a page.
            if not (self._documents and failure.code == "not_html"):
                self._failure = failure
            self.url, self._stage = (self._committed_url, "loaded") if self._documents else (self.url, self._stage)
            self.tab.notify("Fetch.failRequest", requestId=request_id, errorReason="Aborted")
            return
        self._documents += 1
        self._committed_url = self.url
        self._stage = "requested"
        self.refresh_header = headers.get("refresh")
        self.sha256 = hashlib.sha256(body).hexdigest()
        counted = "content-length" in headers and "content-encoding" not in headers
        self.unconfirmed_size = None if counted or _LAST_TAG.search(body[-4096:]) else len(body)
        self.ends_inside_tag = bool(_OPEN_TAG.search(body[-4096:]))
        kept = [header for header in event["responseHeaders"] if header["name"].lower() not in _REPLACED_HEADERS]
        self.tab.notify(
            "Fetch.fulfillRequest",
            requestId=request_id,
            responseCode=200,
            responseHeaders=[*kept, {"name": "Content-Type", "value": headers.get("content-type") or "text/html"}],
            body=base64.b64encode(body).decode(),
        )

    def _read_document(self, request_id: str, status: int, headers: dict[str, str]) -> bytes:
        if status >= 300 or status in (204, 205):
            raise responses.status_failure(self.url, status, headers)
        media_type = responses.media_type_of(headers)
        if media_type and media_type not in responses.HTML_TYPES:
            raise responses.not_html(self.url, status, media_type)
        body = bytearray()
        try:
            stream = self.tab.call("Fetch.takeResponseBodyAsStream", requestId=request_id)["stream"]
            while True:
                part = self.tab.call("IO.read", handle=stream, size=1 << 20)
                body += base64.b64decode(part["data"]) if part.get("base64Encoded") else part["data"].encode()
                if part["eof"] or len(body) > self._limits.document_bytes:
                    break
            self.tab.notify("IO.close", handle=stream)
        except ProtocolError as error:
            raise BrokenTransfer(self.url) from error
        if len(body) > self._limits.document_bytes:
            message = f"The page is larger than {self._limits.document_bytes / 2**20:g} MiB. Split it."
            raise FetchFailure("fetch_failed", message, http_status=status, final_url=self.url)
        promised = headers.get("content-length", "")
        if promised.isdecimal() and "content-encoding" not in headers and len(body) < int(promised):
            raise BrokenTransfer(self.url)
        content = bytes(body)
        # Download scripts often leave the server's default type on a document.
        if (container := container_of(content)) in ("pdf", "zip", "ole", "rtf"):
            raise responses.not_html(self.url, status, "application/pdf" if container == "pdf" else "")
        if not media_type and not content[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise responses.not_html(self.url, status, "")
        return content
