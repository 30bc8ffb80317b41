"""Writes down how a visit went. The caller holds the crawl's lock and the page's claim."""

from datetime import timedelta

from sqlalchemy import select

from preflight.platform import clock
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.urls import path_of
from preflight.reports.model import Failure
from preflight.scans.findings import store_findings
from preflight.sites.bounds import MAX_ATTEMPTS
from preflight.sites.crawl import DOCUMENT_NOT_SCANNED, Crawl
from preflight.sites.fetching import pause_after
from preflight.sites.judging import Judgement
from preflight.sites.tables import SitePage
from preflight.sites.territory import Territory, key_of
from preflight.sites.visits import FoundDocument, Scanned
from preflight.usage.prices import price

_GONE = {404: "not_found", 410: "gone"}
_NOTHING_TO_SCAN = ("not_html", "not_a_document")


def record_failure(crawl: Crawl, page: SitePage, error: ScanFailure) -> None:
    if error.status == "cancelled":
        crawl.move(page, "queued")
        return
    page.attempts += 1
    fetch = error if isinstance(error, FetchFailure) else None
    status = fetch.http_status if fetch else None
    failure = Failure(_GONE.get(status or 0, error.code), error.message, "fetching" if fetch else "scanning")
    transient = fetch.transient if fetch else error.status in ("timed_out", "engine_failed")
    if status in (429, 503):
        crawl.pause(pause_after(fetch, page.attempts))
    if status in _GONE or error.code in _NOTHING_TO_SCAN:
        crawl.move(page, "skipped", failure)
    elif transient and page.attempts < MAX_ATTEMPTS:
        page.not_before = clock.now() + timedelta(seconds=pause_after(fetch, page.attempts))
        crawl.move(page, "queued")
    else:
        crawl.move(page, "failed", failure)


def record_document(crawl: Crawl, page: SitePage, found: FoundDocument) -> None:
    page.asset_type = found.asset_type
    crawl.site.page_count -= 1
    crawl.site.document_count += 1
    if crawl.target.include_documents:
        crawl.move(page, "queued")
    else:
        crawl.move(page, "skipped", DOCUMENT_NOT_SCANNED)
        crawl.warn("documents_not_scanned")


def record_scan(crawl: Crawl, page: SitePage, visit: Scanned, judgement: Judgement, territory: Territory) -> bool:
    """True when the page counts as scanned."""
    page.attempts += 1
    page.final_url = visit.final_url
    address = visit.address
    if reason := _reason_to_skip(crawl, page, address, territory):
        crawl.move(page, "skipped", Failure(*reason, "fetching"))
        return False
    if not crawl.charge(page, sum(price(crawl.db.settings, visit.asset_type, visit.pages).values())):
        crawl.move(page, "skipped", Failure("quota_exceeded", "The month's credits did not cover it.", "scanning"))
        return False
    crawl.move(page, "completed")
    page.asset_type, page.sha256, page.scope_key = visit.asset_type, visit.sha256, key_of(address)
    page.layouts = visit.result.layouts or None
    for name in ("checked", "result", "risk_score", "summary", "unchecked_rules", "resolved"):
        setattr(page, name, getattr(judgement, name))
    store_findings(crawl.db, crawl.scan.id, judgement.findings, start=page.positions.start, scope=path_of(address))
    return True


def _reason_to_skip(crawl: Crawl, page: SitePage, url: str, territory: Territory) -> tuple[str, str] | None:
    if not territory.holds(url):
        return "redirected_off_site", "It redirects to another site."
    ours, key = SitePage.scan_id == crawl.scan.id, key_of(url)
    twins = [select(SitePage.id).where(ours, SitePage.scope_key == key)]
    if url != page.url:
        if not (territory.chosen(url) and territory.allowed_by_robots(url)):
            return "redirected_out_of_scope", "It redirects to a page that robots.txt or this scan leaves out."
        pending = SitePage.status.in_(("queued", "active"))
        twins.append(select(SitePage.id).where(ours, SitePage.url_key == key, pending))
    if any(crawl.db.scalar(query) for query in twins):
        return "duplicate", "Another URL of this scan leads to the same page."
    return None
