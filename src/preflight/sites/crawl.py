"""One site scan under its lock: its pages, counters, credits and lanes change together."""

import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import ColumnElement, func, select

from preflight.platform import clock
from preflight.platform.ids import new_id
from preflight.platform.jobs import Job
from preflight.platform.runtime import Db
from preflight.platform.urls import PATH_KEY_LENGTH, key_of
from preflight.reports.model import Failure, PageStatus, scope_of
from preflight.scans.jobs import FINISH_SITE
from preflight.scans.lifecycle import lock_open_scan
from preflight.scans.tables import Scan
from preflight.sites.bounds import (
    MAX_ARCHIVE_PAGES,
    MAX_CALENDAR_PAGES,
    MAX_LINK_DEPTH,
    MAX_LINKED_VARIANTS,
    MAX_LISTED_ONLY,
    MAX_LISTED_VARIANTS,
    MAX_REFERRERS,
    SiteWarning,
    cuts_short,
)
from preflight.sites.omissions import ARCHIVE_NOT_SCANNED, DOCUMENT_NOT_SCANNED, WARNING_OF
from preflight.sites.tables import Site, SitePage
from preflight.sites.territory import Candidate, Candidates
from preflight.sites.traps import archive_of, calendar_of, endless_links
from preflight.standards.rules import AssetType
from preflight.usage import ledger
from preflight.usage.prices import price

WORK_LANE = Job("sites.lane", "site-pages")
_LOOKUP_BATCH = 400


class Crawl:
    """Call `save` before the transaction ends."""

    def __init__(self, db: Db, scan: Scan, site: Site) -> None:
        if scan.record.site is None or scan.target is None:
            raise TypeError(f"{scan.id} is not a site scan.")
        self.db = db
        self.scan = scan
        self.site = site
        self.target = scan.target
        self.progress = scan.record.site
        self.counters = replace(self.progress.counters)
        self._credits_saved = site.credits

    @classmethod
    def lock(cls, db: Db, scan_id: str) -> "Crawl | None":
        scan = lock_open_scan(db, scan_id)
        site = db.get(Site, scan_id, populate_existing=True) if scan else None
        return cls(db, scan, site) if scan and site else None

    @property
    def takes_work(self) -> bool:
        return self.site.closed_with is None and not self.scan.stopping and clock.now() < self.progress.deadline

    def save(self) -> None:
        if self.site.credits != self._credits_saved:
            ledger.resize(self.db, self.scan.id, self.site.credits)
        progress = replace(self.progress, counters=self.counters)
        updated_at = max(clock.now(), self.scan.record.updated_at)
        self.scan.publish(replace(self.scan.record, site=progress, updated_at=updated_at))

    def warn(self, *warnings: SiteWarning) -> None:
        known = sorted({*self.progress.warnings, *warnings})
        self.progress = replace(self.progress, warnings=known, truncated=any(map(cuts_short, known)))

    def count(self, status: str, change: int) -> None:
        setattr(self.counters, status, getattr(self.counters, status) + change)

    def move(self, page: SitePage, status: PageStatus, failure: Failure | None = None) -> None:
        self.count(page.status, -1)
        self.count(status, 1)
        page.status, page.failure, page.claim = status, failure, None
        if status in ("failed", "skipped", "cancelled"):
            self.charge(page, 0)

    def charge(self, page: SitePage, credits: int) -> bool:
        """Changes what the page holds, if the balance covers it."""
        total = self.site.credits + credits - page.credits
        if credits > page.credits and (most := ledger.ceiling(self.db, self.scan.id)) is not None and total > most:
            self.warn("credits_exhausted")
            return False
        self.site.credits, page.credits = total, credits
        return True

    def omit(self, page: SitePage, why: Failure) -> None:
        self.move(page, "skipped", why)
        self._warn_of(why)

    def retype(self, page: SitePage, asset_type: AssetType) -> None:
        """Its bytes have shown it to be something else than its name suggested."""
        if not page.external:
            change = (asset_type == "url") - (page.asset_type == "url")
            self.site.page_count += change
            self.site.document_count -= change
        page.asset_type = asset_type

    def admit(self, found: Candidates, referrer: SitePage | None = None) -> None:
        """Adds the URLs that are new, as far as the bounds and the credits go."""
        self.warn(*found.warnings)
        keys = {url: key_of(scope_of(url, external=each.external)) for url, each in found.urls.items()}
        known = self._known(keys.values(), referrer)
        new = [url for url, key in keys.items() if key not in known]
        if referrer and new and (endless := endless_links(referrer.url, new, self._original_of(referrer))):
            self.warn("endless_paths_capped")
            new = [url for url in new if url not in endless]
        if not new:
            return
        depth = referrer.depth + 1 if referrer else 0
        if depth > MAX_LINK_DEPTH:
            self.warn("link_depth_reached")
            return
        ceiling, taken, rows = ledger.ceiling(self.db, self.scan.id), Counter[str](), []
        for url in new:
            candidate = found.urls[url]
            archive = self._archive_of(url) if candidate.is_page else None
            if archive and self._count_in(archive, taken) > MAX_ARCHIVE_PAGES:
                candidate = replace(candidate, omission=ARCHIVE_NOT_SCANNED)
            calendar = calendar_of(url) if candidate.is_page and not archive else None
            credits = 0 if candidate.omission else sum(price(self.db.settings, candidate.asset_type).values())
            if candidate.is_page and "?" in url and not self._takes_variant(keys[url], taken, linked=bool(referrer)):
                self.warn("query_variants_capped")
            elif calendar and referrer and referrer.calendar == calendar and not self._takes_date(calendar, taken):
                self.warn("calendar_capped")
            elif ceiling is not None and credits and self.site.credits + credits > ceiling:
                self.warn("credits_exhausted")
            elif self._takes_another(candidate):
                row = {"url": url, "url_key": keys[url], "depth": depth, "calendar": calendar or archive}
                rows.append(row | {"linked_from": [referrer.url] if referrer else []} | self._enrol(candidate, credits))
        self.db.create_missing(SitePage, rows)

    def staff(self) -> None:
        """Opens as many lanes as there is work for. With none left, the scan can end."""
        limit = 1 if self.site.crawl_delay_ms else self.db.settings.site_concurrency
        wanted = min(limit, self.counters.queued + self.counters.active) if self.takes_work else 0
        delay = self.seconds_until_due() if len(self.site.lanes) < wanted and self.counters.queued else None
        while delay is not None and len(self.site.lanes) < wanted:
            token = secrets.token_hex(8)
            self.site.lanes = [*self.site.lanes, token]
            self.db.enqueue(WORK_LANE, self.scan.id, token, turn=self.scan.organization_id, delay=delay)
        if not self.site.lanes and self.site.closed_with is None and not self.scan.stopping:
            self.db.enqueue(FINISH_SITE, self.scan.id, turn=self.scan.organization_id)

    def seconds_until_due(self) -> float:
        """Until a queued page may be fetched."""
        now = clock.now()
        due = self.site.not_before or now
        if self.next_page() is None:
            waiting = select(func.min(SitePage.not_before)).where(*self._queued())
            due = max(due, self.db.scalar(waiting) or now)
        return max((due - now).total_seconds(), 0)

    def next_page(self) -> SitePage | None:
        due = SitePage.not_before.is_(None) | (SitePage.not_before <= clock.now())
        return self.db.scalar(select(SitePage).where(*self._queued(), due).order_by(SitePage.number).limit(1))

    def pause(self, seconds: float) -> None:
        until = clock.now() + timedelta(seconds=seconds)
        self.site.not_before = max(until, self.site.not_before or until)

    def _queued(self) -> tuple[ColumnElement[bool], ...]:
        return SitePage.scan_id == self.scan.id, SitePage.status == "queued"

    def _warn_of(self, omission: Failure) -> None:
        if warning := WARNING_OF.get(omission.code):
            self.warn(warning)

    def _takes_another(self, candidate: Candidate) -> bool:
        """Counts it against its bound, or warns that the bound is reached."""
        warning: SiteWarning
        if candidate.omission not in (None, DOCUMENT_NOT_SCANNED):
            counter, bound, warning = "listed_count", MAX_LISTED_ONLY, "document_list_capped"
        elif candidate.is_page and not candidate.external:
            counter, bound, warning = "page_count", self.target.max_pages, "max_pages_reached"
        else:
            counter, bound, warning = "document_count", self.target.max_pages, "max_documents_reached"
        if getattr(self.site, counter) >= bound:
            self.warn(warning)
            return False
        setattr(self.site, counter, getattr(self.site, counter) + 1)
        return True

    def _enrol(self, candidate: Candidate, credits: int) -> dict[str, object]:
        status = "skipped" if candidate.omission else "queued"
        self.site.credits += credits
        self.count("discovered", 1)
        self.count(status, 1)
        if candidate.omission:
            self._warn_of(candidate.omission)
        return {
            "id": new_id("pag"),
            "scan_id": self.scan.id,
            "number": self.counters.discovered,
            "asset_type": candidate.asset_type,
            "external": candidate.external,
            "editor_url": candidate.editor_url,
            "status": status,
            "credits": credits,
            "failure": candidate.omission,
        }

    def _original_of(self, page: SitePage) -> str | None:
        """The page that led to this one, if they are the same bytes."""
        keys = [key_of(scope_of(url)) for url in page.linked_from[:1]]
        same = SitePage.url_key.in_(keys) & (SitePage.sha256 == page.sha256)
        return self.db.scalar(select(SitePage.url).where(SitePage.scan_id == self.scan.id, same))

    def _known(self, keys: Iterable[str], referrer: SitePage | None) -> set[str]:
        """Also notes the referrer on the documents and dead links among them."""
        known: set[str] = set()
        wanted, ours = list(keys), SitePage.scan_id == self.scan.id
        for start in range(0, len(wanted), _LOOKUP_BATCH):
            batch = wanted[start : start + _LOOKUP_BATCH]
            columns = select(SitePage.id, SitePage.url_key, SitePage.asset_type, SitePage.status)
            for page_id, key, kind, status in self.db.execute(columns.where(ours, SitePage.url_key.in_(batch))).all():
                known.add(key)
                if referrer and (kind != "url" or status in ("skipped", "failed")):
                    page = self.db.get_one(SitePage, page_id)
                    if len(page.linked_from) < MAX_REFERRERS and referrer.url not in page.linked_from:
                        page.linked_from = [*page.linked_from, referrer.url]
            if rest := [key for key in batch if key not in known]:
                reached = select(SitePage.scope_key).where(ours, SitePage.scope_key.in_(rest))
                known.update(filter(None, self.db.scalars(reached)))
        return known

    def _takes_variant(self, key: str, counts: Counter[str], *, linked: bool) -> bool:
        path = key[:PATH_KEY_LENGTH]
        if path not in counts:
            siblings = (SitePage.url_key > path) & (SitePage.url_key < f"{path}g")
            counts[path] = self.db.scalars(select(func.count()).where(SitePage.scan_id == self.scan.id, siblings)).one()
        counts[path] += 1
        return counts[path] <= (MAX_LINKED_VARIANTS if linked else MAX_LISTED_VARIANTS)

    def _archive_of(self, url: str) -> str | None:
        """None for one that `include` asks for."""
        archive = archive_of(url, self.site.robots)
        is_named = archive and any(archive.split()[0] in pattern for pattern in self.target.include)
        return None if is_named else archive

    def _takes_date(self, calendar: str, counts: Counter[str]) -> bool:
        return self._count_in(calendar, counts) <= min(MAX_CALENDAR_PAGES, self.target.max_pages // 4)

    def _count_in(self, calendar: str, counts: Counter[str]) -> int:
        """The pages of a calendar or a kind of archive, with one more."""
        if calendar not in counts:
            query = select(func.count()).where(SitePage.scan_id == self.scan.id, SitePage.calendar == calendar)
            counts[calendar] = self.db.scalars(query).one()
        counts[calendar] += 1
        return counts[calendar]
