"""Which URLs belong to a site scan."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from protego import Protego

from preflight.assessment.globs import url_matches
from preflight.platform.urls import is_route, normalize_url, origin_of, path_of
from preflight.scans.tables import Target
from preflight.sites.bounds import SiteWarning
from preflight.standards.rules import AssetType

ROBOT_NAME = "Preflight"
PATH_KEY_LENGTH = 20
_DOCUMENT = re.compile(r"\.(pdf|docx)$", re.IGNORECASE)
_NO_PAGE = re.compile(
    r"\.(png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|mp[34]|m4[av]|webm|og[gv]|wav|mov|avi|zip|gz|tgz|bz2|xz|7z|rar|tar"
    r"|exe|msi|dmg|apk|iso|css|woff2?|ttf|otf|ics|vcf|csv|tsv|txt|xlsx?|pptx?|od[tsp]|doc|rtf|epub)$",
    re.IGNORECASE,
)


def key_of(normal_url: str) -> str:
    """Short enough to index, and the same on any host. The variants of one path share its beginning."""
    path, _, query = path_of(normal_url).partition("?")
    return "".join(hashlib.sha256(part.encode()).hexdigest()[:PATH_KEY_LENGTH] for part in (path, query))


@dataclass(slots=True)
class Candidates:
    """URLs of the site in normal form, in the order of their finding."""

    urls: dict[str, AssetType] = field(default_factory=dict)
    warnings: set[SiteWarning] = field(default_factory=set)


class Territory:
    def __init__(self, target: Target, origin: str, robots: str) -> None:
        self.origin = origin
        self.robots = Protego.parse(robots)
        self._target = target
        host = origin.partition("://")[2]
        # Stale sitemaps and links name the site as it was before it moved.
        self._former_origins = {origin_of(target.url), f"http://{host}"}

    def holds(self, normal_url: str) -> bool:
        return origin_of(normal_url) == self.origin

    def allowed_by_robots(self, normal_url: str) -> bool:
        return bool(self.robots.can_fetch(normal_url, ROBOT_NAME))

    def chosen(self, normal_url: str) -> bool:
        target = self._target
        included = not target.include or any(url_matches(glob, normal_url) for glob in target.include)
        return included and not any(url_matches(glob, normal_url) for glob in target.exclude)

    def consider(self, address: str, source: Literal["sitemap", "link"], found: Candidates) -> None:
        try:
            url = normalize_url(address)
        except ValueError:
            url = ""
        if url and origin_of(url) in self._former_origins:
            url = self.origin + path_of(url)
        path = urlsplit(url).path
        document = _DOCUMENT.search(path)
        if not url or not self.holds(url):
            if source == "sitemap" or document:
                found.warnings.add(
                    "sitemap_entries_ignored" if source == "sitemap" else "external_documents_not_listed"
                )
            return
        if is_route(address.partition("#")[2]):
            found.warnings.add("hash_routes_not_followed")
        if url in found.urls or _NO_PAGE.search(path) or not self.chosen(url):
            return
        if not self.allowed_by_robots(url):
            found.warnings.add("robots_disallowed")
            return
        found.urls[url] = "url" if not document else "pdf" if document[1].lower() == "pdf" else "docx"
