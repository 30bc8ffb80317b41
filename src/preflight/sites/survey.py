"""Finds a site's origin, its robots.txt and what its sitemaps list. It stores nothing."""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urljoin

from preflight.assessment.plan import Plan
from preflight.pipeline.fetching import Fetched, Fetcher, gunzipped
from preflight.pipeline.sign_in import require_no_redirect_to_sign_in
from preflight.platform.content import as_bytes
from preflight.platform.failures import FetchFailure, ScanFailure, rejected
from preflight.platform.urls import normalize_url, origin_of
from preflight.scans.tables import Target
from preflight.sites import bounds
from preflight.sites.omissions import DOCUMENT_NOT_SCANNED
from preflight.sites.robots import ROBOT_NAME, fetch_robots
from preflight.sites.sitemaps import Sitemap, parse_sitemap
from preflight.sites.territory import Candidate, Candidates, Territory

Method = Literal["explicit_sitemap", "robots_sitemap", "default_sitemap", "crawl", "connection"]


@dataclass(frozen=True, slots=True)
class Survey:
    origin: str
    robots: str
    crawl_delay: float
    method: Method
    follows_links: bool
    found: Candidates


def survey_site(target: Target, plan: Plan, fetcher: Fetcher) -> Survey:
    """Raises ScanFailure when there is nothing to scan."""
    root, root_failure = _fetch_root(target.url, fetcher)
    require_no_redirect_to_sign_in(target.url, root.url)
    origin, found = origin_of(root.url), Candidates()
    robots = fetch_robots(origin, fetcher)
    territory = Territory(target, plan, origin, robots, has_login=target.had_login)
    delay = float(territory.robots.crawl_delay(ROBOT_NAME) or 0)
    reader = _SitemapReader(target, territory, fetcher, found, delay)
    method = reader.read_first_usable(root)
    if origin != origin_of(target.url):
        found.warnings.add("origin_redirected")
    if delay > bounds.MAX_CRAWL_DELAY_SECONDS:
        found.warnings.add("crawl_delay_capped")
    follows = target.follow_links or method == "crawl" or "sitemap_unreadable" in found.warnings
    if method == "crawl" and root_failure:
        raise root_failure
    start = f"{origin}/" if reader.root_is_sitemap else root.url
    # A crawl has to begin somewhere, so its first page is scanned even where `include` leaves it out.
    if follows and not root_failure and territory.allowed_by_robots(start):
        found.urls = {start: Candidate(), **found.urls}
    if not found.urls:
        raise rejected(
            "robots_disallowed",
            f"The site's robots.txt disallows this URL. Have its owner allow the user agent {ROBOT_NAME}.",
        )
    return Survey(origin, robots, reader.delay, method, follows, found)


def first_page_alone(target: Target) -> Survey:
    """After a login that failed. That page's scan says what went wrong."""
    return Survey(origin_of(target.url), "", 0, "crawl", True, Candidates({target.url: Candidate()}))


def _fetch_root(url: str, fetcher: Fetcher) -> tuple[Fetched, FetchFailure | None]:
    """A root that answers with an error may still have a sitemap."""
    try:
        return fetcher.get_patiently(url, bounds.MAX_SITEMAP_BYTES), None
    except FetchFailure as failure:
        if failure.http_status is None or failure.final_url is None:
            raise
        return Fetched(failure.final_url, "", b"", whole=True), failure


class _SitemapReader:
    def __init__(self, target: Target, territory: Territory, fetcher: Fetcher, found: Candidates, delay: float) -> None:
        self.delay = min(delay, bounds.MAX_CRAWL_DELAY_SECONDS) if delay > 0 else 0
        self.root_is_sitemap = False
        self._target = target
        self._territory = territory
        self._fetcher = fetcher
        self._found = found
        self._seen: set[str] = set()
        self._bytes = 0
        self._pages = 0
        self._variants: Counter[str] = Counter()

    def read_first_usable(self, root: Fetched) -> Method:
        origin = self._territory.origin
        if explicit := self._parse(root):
            self.root_is_sitemap = True
            self._seen.add(root.url)
            self._read_all(self._take(explicit, root.url), depth=1)
            if self._has_work():
                return "explicit_sitemap"
        self._read_all([urljoin(origin, each) for each in self._territory.robots.sitemaps])
        if self._has_work():
            return "robots_sitemap"
        self._read_all([f"{origin}/sitemap.xml"], guessed=True)
        return "default_sitemap" if self._has_work() else "crawl"

    def _has_work(self) -> bool:
        """A sitemap that lists nothing to scan would leave the site's pages unseen."""
        return any(each.omission is None for each in self._found.urls.values())

    def _read_all(self, addresses: list[str], depth: int = 0, *, guessed: bool = False) -> None:
        waiting, warnings = deque((each, depth) for each in addresses), self._found.warnings
        while waiting and self._pages <= self._target.max_pages:
            address, depth = waiting.popleft()
            if address in self._seen:
                continue
            if depth > bounds.MAX_SITEMAP_DEPTH:
                warnings.add("sitemap_depth_reached")
            elif len(self._seen) >= bounds.MAX_SITEMAPS:
                warnings.add("sitemap_count_reached")
            elif self._bytes >= bounds.MAX_ALL_SITEMAP_BYTES:
                warnings.add("sitemap_bytes_reached")
            elif sitemap := self._fetch(address):
                waiting.extend((each, depth + 1) for each in self._take(sitemap, address))
            elif depth or not guessed:
                warnings.add("sitemap_unreadable")

    def _fetch(self, address: str) -> Sitemap | None:
        self._seen.add(address)
        self._fetcher.pause(self.delay)
        try:
            normalize_url(address)
            return self._parse(self._fetcher.get_patiently(address, bounds.MAX_SITEMAP_BYTES))
        except ValueError:
            return None
        except ScanFailure as failure:
            if failure.status == "cancelled":
                raise
            return None

    def _parse(self, fetched: Fetched) -> Sitemap | None:
        data = gunzipped(as_bytes(fetched.body), bounds.MAX_SITEMAP_BYTES)
        self._bytes += len(data)
        sitemap = parse_sitemap(data)
        if sitemap and (not fetched.whole or len(data) > bounds.MAX_SITEMAP_BYTES):
            self._found.warnings.add("sitemap_bytes_reached")
        elif sitemap and not sitemap.whole:
            self._found.warnings.add("sitemap_unreadable")
        return sitemap

    def _take(self, sitemap: Sitemap, address: str) -> list[str]:
        """Returns the sitemaps that it lists. One page more than the bound is taken, so that the cut shows."""
        for page in sitemap.pages:
            if self._pages > self._target.max_pages:
                break
            before = len(self._found.urls)
            self._territory.consider(_absolute(address, page), "sitemap", self._found)
            if len(self._found.urls) > before:
                self._count_last()
        return [_absolute(address, each) for each in sitemap.sitemaps]

    def _count_last(self) -> None:
        urls = self._found.urls
        url = next(reversed(urls))
        if urls[url].omission not in (None, DOCUMENT_NOT_SCANNED):
            return
        # Documents are counted under one name, which no page can have.
        group = url.partition("?")[0] if urls[url].is_page else ""
        self._variants[group] += 1
        if self._variants[group] > (bounds.MAX_LISTED_VARIANTS if group else self._target.max_pages):
            self._found.warnings.add("query_variants_capped" if group else "max_documents_reached")
            del urls[url]
        elif group:
            self._pages += 1


def _absolute(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return address
