"""One attempt at one page or document. It stores nothing."""

import hashlib
import io
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from preflight.engines.contract import EngineRequest, EngineResult
from preflight.engines.intake.contract import DOCX, MAX_BYTES, PDF
from preflight.platform.errors import Outage
from preflight.platform.failures import FetchFailure, ScanFailure, rejected
from preflight.platform.urls import normalize_url, origin_of
from preflight.scans.tables import Scan, Target
from preflight.sites.fetching import Fetcher
from preflight.standards.rules import AssetType
from preflight.uploads.malware import require_clean
from preflight.workbench import Workbench

if TYPE_CHECKING:
    from preflight.engines.web.engine import Session

_LOGIN = re.compile(r"\b(log-?(in|on)|sign-?(in|on)|sign_in|sso|saml2?|oauth2?|auth|authorize|cas)\b", re.IGNORECASE)
_UNTOLD_TYPES = (None, "application/octet-stream", "binary/octet-stream", "application/download")
_SNIFF_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Scanned:
    asset_type: AssetType
    final_url: str
    # By which fingerprints know it. A document may be served from anywhere, so its link names it.
    address: str
    sha256: str
    result: EngineResult
    pages: int = 1


@dataclass(frozen=True, slots=True)
class FoundDocument:
    """A URL that looked like a page gave a document."""

    asset_type: AssetType


Visit = Scanned | FoundDocument | ScanFailure


def login_failure(url: str, final_url: str) -> FetchFailure | None:
    """A page that is hidden behind a login must not pass as scanned, or as a harmless duplicate."""

    def is_login(address: str) -> bool:
        parts = urlsplit(address)
        return bool(_LOGIN.search(f"{parts.hostname} {parts.path}"))

    moved_on = urlsplit(url).path.rstrip("/") != urlsplit(final_url).path.rstrip("/")
    if (moved_on or origin_of(url) != origin_of(final_url)) and is_login(final_url) and not is_login(url):
        return FetchFailure(
            "login_required", "It redirects to a login. Give `cookies` or `headers`.", final_url=final_url
        )
    return None


class Visitor:
    def __init__(
        self,
        bench: Workbench,
        scan: Scan,
        target: Target,
        session: "Session",
        fetcher: Fetcher,
        stop: threading.Event,
    ) -> None:
        self._bench = bench
        self._target = target
        self._session = session
        self._fetcher = fetcher
        self._stop = stop
        self._request: Callable[[AssetType], EngineRequest] = cache(scan.plan.request)

    def visit(self, url: str, asset_type: AssetType) -> Visit:
        try:
            return self._page(url) if asset_type == "url" else self._document(url)
        except ScanFailure as failure:
            return failure

    def _page(self, url: str) -> Visit:
        try:
            result = self._session.scan_url(url, self._request("url"), wait=self._target.wait, cancel=self._stop)
        except FetchFailure as failure:
            if failure.code == "not_html" and (kind := self._kind_of_download(url, failure.media_type)):
                return FoundDocument(kind)
            raise
        if result.fetched is None:
            raise ScanFailure("engine_failed", "engine_crashed", "The engine did not say what it had loaded.")
        try:
            final_url = normalize_url(result.fetched.final_url)
        except ValueError as error:
            raise FetchFailure("fetch_failed", f"The URL that it redirects to {error}.") from error
        return login_failure(url, final_url) or Scanned("url", final_url, final_url, result.fetched.sha256, result)

    def _kind_of_download(self, url: str, media_type: str | None) -> AssetType | None:
        if media_type in _UNTOLD_TYPES:
            head = self._fetcher.get(url, _SNIFF_BYTES).body
            media_type = PDF if b"%PDF-" in head[:1024] else DOCX if head[:2] == b"PK" and b"word/" in head else None
        return "pdf" if media_type == PDF else "docx" if media_type == DOCX else None

    def _document(self, url: str) -> Visit:
        engines, fetched = self._bench.engines, self._fetcher.get(url, MAX_BYTES)
        if wall := login_failure(url, fetched.url):
            raise wall
        if not fetched.whole:
            raise rejected("asset_too_large", "The document is larger than 50 MB. Split it, or shrink its pictures.")
        try:
            require_clean(self._bench.runtime.settings, io.BytesIO(fetched.body))
        except Outage as outage:
            raise FetchFailure(outage.code, outage.message, transient=True) from outage
        intake = engines.inspect(fetched.body, None)
        if intake.asset_type == "html":
            raise FetchFailure("not_a_document", "The link is named like a document, and gives a web page or a ZIP.")
        result = engines.scan_document(intake.asset_type, fetched.body, self._request(intake.asset_type), self._stop)
        digest = hashlib.sha256(fetched.body).hexdigest()
        return Scanned(intake.asset_type, fetched.url, url, digest, result, intake.page_count or 1)
