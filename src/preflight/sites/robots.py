"""A site's robots.txt."""

from datetime import datetime

from protego import Protego

from preflight.pipeline.fetching import Fetcher
from preflight.platform import clock
from preflight.platform.content import as_bytes
from preflight.platform.failures import FetchFailure
from preflight.platform.urls import origin_of
from preflight.sites.bounds import MAX_ROBOTS_BYTES, ROBOTS_LIFETIME

ROBOT_NAME = "Preflight"


def fetch_robots(origin: str, fetcher: Fetcher) -> str:
    """RFC 9309: a missing file allows all, and one that cannot be reached allows nothing."""
    try:
        robots = fetcher.get_patiently(f"{origin}/robots.txt", MAX_ROBOTS_BYTES)
    except FetchFailure as failure:
        if not failure.transient and (failure.http_status or 0) < 500:
            return ""
        message = f"The site's robots.txt could not be read, which forbids a crawl. {failure.message}"
        raise FetchFailure("robots_unreachable", message) from failure
    text = as_bytes(robots.body).decode("utf-8-sig", "ignore").replace("\0", "")
    return text if robots.whole else text.rpartition("\n")[0]


def is_stale(read_at: datetime) -> bool:
    return clock.now() - read_at >= ROBOTS_LIFETIME


class OtherOrigins:
    """The rules of the origins that hold a site's documents, each read when first needed."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._rules: dict[str, Protego] = {}

    def allow(self, normal_url: str) -> bool:
        origin = origin_of(normal_url)
        if origin not in self._rules:
            self._rules[origin] = Protego.parse(fetch_robots(origin, self._fetcher))
        return bool(self._rules[origin].can_fetch(normal_url, ROBOT_NAME))
