"""The requests of one page: which are under way, which failed, and which of them the page cannot do without."""

import re
import time
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from preflight.engines.web import responses
from preflight.engines.web.devtools import Json
from preflight.engines.web.tab import Tab
from preflight.platform.egress.policy import EgressBlocked

DATA_TYPES = ("XHR", "Fetch")
_AWAITED_TYPES = (*DATA_TYPES, "Script", "Stylesheet")
_ENDLESS_TYPES = ("EventSource", "Media", "Ping", "Prefetch")
# Statistics and signs of life. They bring nothing to read, whoever serves them.
_SILENT = re.compile(
    r"(?<![a-z])(heartbeat|keep-?alive|ping|livereload|browser-sync|analytics|gtag|gtm|matomo|piwik|plausible|umami"
    r"|beacon|telemetry|rum|cdn-cgi|_vercel)(?![a-z])",
    re.IGNORECASE,
)
# Live updates, which may never end. They can bring content.
_LIVE = re.compile(
    r"(?<![a-z])((long-?)?poll(ing)?|sse|socket|sockjs|signalr|cometd?|(live-?)?chat)(?![a-z])", re.IGNORECASE
)
# Statistics on another site. On the page's own, these may be about a parcel or a piece of music.
_TRACKING = re.compile(r"(?<![a-z])(collect|track(er|ing)?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    type: str
    loader_id: str = ""
    # Of one that failed: the guard refused it, or the server answered with this status.
    blocked: bool = False
    status: int | None = None

    @property
    def looks_incidental(self) -> bool:
        """By its name alone, which says less on the page's own site."""
        return any(map(self._is_named, (_SILENT, _LIVE, _TRACKING)))

    def may_bring_content(self, page_url: str) -> bool:
        return not (self._is_named(_SILENT) if self.belongs_to(page_url) else self.looks_incidental)

    def is_awaited(self, page_url: str) -> bool:
        return self.may_bring_content(page_url) and not self._is_named(_LIVE)

    def _is_named(self, names: re.Pattern[str]) -> bool:
        parts = urlsplit(self.url)
        subdomains = (parts.hostname or "").split(".")[:-2]
        return self.type != "Stylesheet" and bool(names.search(f"{' '.join(subdomains)} {parts.path}"))

    def belongs_to(self, page_url: str) -> bool:
        """It is on the page's origin, or on a subdomain of the page's site."""
        ours, theirs = responses.split_origin(page_url), responses.split_origin(self.url)
        if not (ours and theirs):
            return False
        site = ours[1].removeprefix("www.")
        return ours == theirs or (ours[1] != theirs[1] and f".{theirs[1]}".endswith(f".{site}"))


class Traffic:
    def __init__(self, tab: Tab) -> None:
        self.failed: list[Request] = []
        # The addresses of its GET requests.
        self.asked_for: set[str] = set()
        # The latest request for each picture.
        self.ids: dict[str, str] = {}
        self.last_at = time.monotonic()
        self._tab = tab
        self._open: dict[str, Request] = {}
        self._forgotten: set[str] = set()

    def unfinished(self, *types: str) -> list[Request]:
        return [request for request in self._open.values() if request.type in types]

    def awaited_data(self, page_url: str) -> list[Request]:
        return [request for request in self.unfinished(*DATA_TYPES) if request.is_awaited(page_url)]

    def busy(self) -> bool:
        return any(request.type not in _ENDLESS_TYPES for request in self._open.values())

    def is_fetching(self, page_url: str, ignored: Collection[Request]) -> bool:
        """Something that the page may be waiting for, apart from what it never stopped waiting for."""
        return any(each.is_awaited(page_url) and each not in ignored for each in self.unfinished(*_AWAITED_TYPES))

    def forget(self, request_id: str) -> None:
        self._open.pop(request_id, None)
        self._forgotten.add(request_id)

    def keep_only(self, loader_id: str) -> None:
        """Forgets the requests of the document before."""
        self._open = {key: request for key, request in self._open.items() if request.loader_id == loader_id}
        self.failed.clear()

    def started(self, event: Json) -> None:
        url = event["request"]["url"]
        if event["request"]["method"] == "GET":
            self.asked_for.add(url)
        if event.get("type") == "Image":
            self.ids[url] = event["requestId"]
        # A worker's script has no loader, and its end is reported to the worker alone.
        if url.startswith("http") and event["loaderId"] and event["requestId"] not in self._forgotten:
            self._open[event["requestId"]] = Request(url, event.get("type", "Other"), event["loaderId"])
            self.last_at = time.monotonic()

    def answered(self, event: Json) -> None:
        response = event["response"]
        if response["status"] >= 400:
            self._open.pop(event["requestId"], None)
            self.failed.append(Request(response["url"], event["type"], status=response["status"]))

    def ended(self, event: Json) -> Request | None:
        """The request, if the network failed it."""
        self.last_at = time.monotonic()
        request = self._open.pop(event["requestId"], None)
        if not request or "errorText" not in event or event.get("canceled") or event.get("blockedReason"):
            return None
        blocked = isinstance(responses.connection_failure(self._tab.proxy, request.url), EgressBlocked)
        self.failed.append(Request(request.url, request.type, blocked=blocked))
        return request
