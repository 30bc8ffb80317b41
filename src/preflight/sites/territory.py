"""Which URLs belong to a site scan, and which of them are only listed."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import unquote, urlsplit

from protego import Protego

from preflight.assessment.globs import is_chosen, url_matches
from preflight.assessment.plan import Plan
from preflight.pipeline.sign_in import signs_out
from preflight.platform.urls import normalize_url, origin_of, path_of
from preflight.reports.model import Failure
from preflight.scans.tables import Target
from preflight.sites import omissions
from preflight.sites.bounds import SiteWarning
from preflight.sites.robots import ROBOT_NAME
from preflight.sites.traps import without_reply
from preflight.standards.kinds import DOCUMENT_TYPES, KINDS, OTHER_DOCUMENTS, kind_named, suffix_of
from preflight.standards.rules import AssetType

_Source = Literal["sitemap", "link", "sign_out_link", "action_link"]
_NO_PAGE = re.compile(
    r"\.(png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|mp[34]|m4[av]|webm|og[gv]|wav|mov|avi|zip|gz|tgz|bz2|xz|7z|rar|tar"
    r"|exe|msi|dmg|apk|iso|css|woff2?|ttf|otf|ics|vcf|csv|tsv|txt)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Candidate:
    # By its name. A document that no engine reads has the type "url".
    asset_type: AssetType = "url"
    # Why it is only listed.
    omission: Failure | None = None
    external: bool = False
    editor_url: str | None = None

    @property
    def is_page(self) -> bool:
        return self.asset_type == "url" and self.omission is None

    @property
    def is_held_back_page(self) -> bool:
        return self.asset_type == "url" and self.omission == omissions.HELD_BACK_LINK


@dataclass(slots=True)
class Candidates:
    """URLs in normal form, in the order of their finding."""

    urls: dict[str, Candidate] = field(default_factory=dict)
    warnings: set[SiteWarning] = field(default_factory=set)


class Territory:
    def __init__(self, target: Target, plan: Plan, origin: str, robots: str, *, has_login: bool) -> None:
        self.origin = origin
        self.robots = Protego.parse(robots)
        # The kinds of document that are scanned.
        self.documents = [each for each in DOCUMENT_TYPES if target.include_documents and plan.fits(each)]
        self._target = target
        self._has_login = has_login
        self._safe_to_read = plan.explore_fetches
        host = origin.partition("://")[2]
        # Stale sitemaps and links name the site as it was before it moved.
        self._former_origins = {origin_of(target.url), f"http://{host}"}

    def holds(self, normal_url: str) -> bool:
        return origin_of(normal_url) == self.origin

    def allowed_by_robots(self, url: str) -> bool:
        return bool(self.robots.can_fetch(url, ROBOT_NAME))

    def chosen(self, normal_url: str) -> bool:
        return is_chosen(normal_url, self._target.include, self._target.exclude)

    def omission_of(self, asset_type: AssetType) -> Failure | None:
        """Of a document on an origin that is scanned."""
        if asset_type in self.documents:
            return None
        if not self._target.include_documents:
            return omissions.DOCUMENT_NOT_SCANNED
        title = KINDS[asset_type].title
        return omissions.unsupported_document(f"No profile of this scan covers this kind of file ({title}).")

    def consider(self, address: str, source: _Source, found: Candidates) -> None:
        try:
            url = without_reply(normalize_url(address, keep_route=True))
        except ValueError:
            url = ""
        if url and origin_of(url) in self._former_origins:
            url = self.origin + path_of(url)
        candidate = self._candidate(url, source) if url else None
        if candidate and source == "action_link" and self._holds_back(url, candidate):
            candidate = replace(candidate, omission=omissions.HELD_BACK_LINK)
        url = url if candidate and (candidate.is_page or candidate.is_held_back_page) else url.partition("#")[0]
        if candidate is None:
            found.warnings |= {"sitemap_entries_ignored"} if source == "sitemap" else set()
        elif candidate.external:
            if is_chosen(url, (), self._target.exclude):
                found.urls.setdefault(url, candidate)
        else:
            if url in found.urls or _NO_PAGE.search(urlsplit(url).path) or not self.chosen(url):
                return
            # A rule names the query as the site writes it, which the normal form has sorted.
            if self.allowed_by_robots(url) and self.allowed_by_robots(address.partition("#")[0]):
                found.urls[url] = candidate
            else:
                found.warnings.add("robots_disallowed")

    def _holds_back(self, url: str, candidate: Candidate) -> bool:
        is_opened_signed_in = self._has_login and not (candidate.omission or candidate.external)
        return is_opened_signed_in and not any(url_matches(pattern, url) for pattern in self._safe_to_read)

    def _candidate(self, url: str, source: str) -> Candidate | None:
        path, external = urlsplit(url).path, not self.holds(url)
        # A wiki's page about a file is named File:Plan.pdf.
        name = "" if ":" in unquote(path.rpartition("/")[2]) else path
        if title := OTHER_DOCUMENTS.get(suffix_of(name)):
            why = f"Preflight cannot scan this kind of file ({title})."
            return Candidate("url", omissions.unsupported_document(why), external)
        if (kind := kind_named(name)) and kind.is_document:
            unnamed = external and origin_of(url) not in self._target.document_origins
            return Candidate(
                kind.type, omissions.EXTERNAL_DOCUMENT if unnamed else self.omission_of(kind.type), external
            )
        if external:
            # Only its bytes can tell whether it is a document.
            return (
                Candidate(external=True) if self.documents and origin_of(url) in self._target.document_origins else None
            )
        ends_login = self._has_login and (source == "sign_out_link" or signs_out(url))
        return Candidate(omission=omissions.SIGN_OUT_LINK if ends_login else None)
