"""Writes down how a page's examination went. The caller holds the crawl's lock and the page's claim."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from preflight.assessment.changes import same_content
from preflight.engines.contract import FetchedPage
from preflight.pipeline.examined import Examined
from preflight.pipeline.fetching import MAX_ATTEMPTS, pause_after
from preflight.pipeline.judging import Judgement
from preflight.pipeline.sources import DocumentFound
from preflight.pipeline.stand_ins import STAND_IN, STAND_IN_PAGE
from preflight.platform import clock
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.urls import key_of, normalize_url, path_of
from preflight.reports.model import Failure
from preflight.scans.findings import store_findings
from preflight.sites import omissions
from preflight.sites.crawl import Crawl
from preflight.sites.sampling import is_probe, joins_sample, noting_sample
from preflight.sites.tables import SitePage
from preflight.sites.territory import Territory
from preflight.usage.prices import price

_GONE = {404: "not_found", 410: "gone"}
_NOTHING_TO_SCAN = ("not_html", omissions.DISALLOWED.code)
_INDEX_FILES = ("index.html", "index.htm", "index.php", "default.htm", "default.aspx", "Default.aspx")
_PENDING = ("queued", "active")


def record_failure(crawl: Crawl, page: SitePage, error: ScanFailure, territory: Territory) -> None:
    if error.status == "cancelled":
        crawl.move(page, "queued")
        return
    page.attempts += 1
    if isinstance(error, DocumentFound):
        crawl.retype(page, error.asset_type or "url")
        omission = error.asset_type and territory.omission_of(error.asset_type)
        crawl.omit(page, omission or omissions.unsupported_document(error.message))
        return
    fetch = error if isinstance(error, FetchFailure) else None
    status = fetch.http_status if fetch else None
    failure = Failure(_GONE.get(status or 0, error.code), error.message, "fetching" if fetch else "scanning")
    transient = fetch.transient if fetch else error.status in ("timed_out", "engine_failed")
    if status in (429, 503):
        crawl.pause(pause_after(fetch, page.attempts))
    if fetch and fetch.code == "login_required":
        page.final_url = fetch.final_url
    if status in _GONE or error.code in _NOTHING_TO_SCAN:
        crawl.move(page, "skipped", failure)
    elif transient and page.attempts < MAX_ATTEMPTS:
        _try_later(crawl, page, pause_after(fetch, page.attempts))
    else:
        crawl.move(page, "failed", failure)


def record_scan(crawl: Crawl, page: SitePage, examined: Examined, judgement: Judgement, territory: Territory) -> bool:
    """True when the page counts as scanned."""
    [checked], fetched = judgement.checked, examined.fetched
    page.attempts += 1
    page.final_url = examined.final_url
    original = _canonical_page(crawl, page, fetched, territory) if fetched else None
    original = original or (_index_twin(crawl, page, fetched) if fetched else None)
    # It waits once for an original that is queued, and once more for one that is being scanned.
    if original and original.status in _PENDING[page.attempts - 1 :]:
        _try_later(crawl, page, pause_after(None, page.attempts))
        return False
    reason = _reason_to_skip(crawl, page, examined, checked.scope, territory)
    if original and same_content(original.content_digest, examined.content_digest):
        reason = "duplicate", "This page has the same content as another in the scan."
    if reason and STAND_IN_PAGE in checked.limitations:
        # Where an outage sends its visitors says nothing about the page itself.
        crawl.move(page, "failed", Failure(STAND_IN, STAND_IN_PAGE.message, "fetching"))
        return False
    if reason:
        crawl.move(page, "skipped", Failure(*reason, "fetching"))
        return False
    if crawl.target.samples_templates and fetched:
        if STAND_IN_PAGE not in checked.limitations and joins_sample(crawl, page, fetched.template or ""):
            # It is taken again at full depth, in its turn, and charged then.
            page.attempts -= 1
            crawl.move(page, "queued")
            return False
        checked = noting_sample(checked)
    credits = sum(price(crawl.db.settings, examined.asset_type, examined.pages).values())
    if not crawl.charge(page, 0 if examined.reused_from else credits):
        crawl.move(page, "skipped", Failure("quota_exceeded", "The month's credits are used up.", "scanning"))
        return False
    crawl.move(page, "completed")
    crawl.retype(page, examined.asset_type)
    # Where no page was probed, the scan's coverage says so once.
    verdict, shallow = judgement.verdict, crawl.scan.plan.depth == "standard" and not crawl.target.samples_templates
    page.sha256, page.scope_key, page.layouts = examined.sha256, key_of(checked.scope), examined.layouts or None
    page.content_digest, page.reused_from = examined.content_digest, examined.reused_from
    crawl.count("unchanged", examined.reused_from is not None)
    page.checked, page.result, page.risk_score, page.summary = (
        replace(checked, outline=fetched.outline if fetched else None),
        verdict.result,
        verdict.risk_score,
        verdict.summary,
    )
    page.unchecked_rules = [each for each in checked.unchecked_rules if not (shallow and is_probe(each))]
    page.gaps = [each.message for each in checked.limitations if each.incomplete]
    page.resolved = judgement.changes.resolved if judgement.changes else 0
    store_findings(crawl.db, crawl.scan.id, judgement.findings, start=page.positions.start, scope=checked.scope)
    return True


def _try_later(crawl: Crawl, page: SitePage, seconds: float) -> None:
    page.not_before = clock.now() + timedelta(seconds=seconds)
    crawl.move(page, "queued")


def _canonical_page(crawl: Crawl, page: SitePage, fetched: FetchedPage, territory: Territory) -> SitePage | None:
    """The other page of this scan that this one names as its original, or that a hash route is a view of. Either
    may show something else, so the caller compares their content."""
    with suppress(ValueError):
        url = normalize_url(page.url if "#" in page.url else fetched.canonical_url or "")
        if territory.holds(url) and url not in (page.url, page.final_url):
            query = select(SitePage).where(SitePage.scan_id == crawl.scan.id, SitePage.url_key == key_of(path_of(url)))
            return crawl.db.scalar(query)
    return None


def _index_twin(crawl: Crawl, page: SitePage, fetched: FetchedPage) -> SitePage | None:
    """A folder for its index file, or the reverse. The folder is preferred, so that each scan keeps the same one."""
    folder, _, name = path_of(page.url).rpartition("/")
    if name and name not in _INDEX_FILES:
        return None
    keys = [key_of(f"{folder}/{each}") for each in (("",) if name else _INDEX_FILES)]
    query = select(SitePage).where(SitePage.scan_id == crawl.scan.id, SitePage.url_key.in_(keys))
    may_wait = name and not (fetched.canonical_url or "").endswith(name)
    statuses = ("completed", *_PENDING) if may_wait else ("completed",)
    return crawl.db.scalar(query.where(SitePage.status.in_(statuses)).order_by(SitePage.number).limit(1))


def _reason_to_skip(
    crawl: Crawl, page: SitePage, examined: Examined, scope: str, territory: Territory
) -> tuple[str, str] | None:
    ours, key = SitePage.scan_id == crawl.scan.id, key_of(scope)
    twins = [select(SitePage.id).where(ours, SitePage.scope_key == key)]
    url = examined.final_url if examined.asset_type == "url" and examined.final_url else page.url
    if examined.fetched and not territory.holds(url):
        return "redirected_off_site", "This URL redirects to another site."
    if url != page.url:
        if not (territory.chosen(url) and territory.allowed_by_robots(url)):
            return "redirected_out_of_scope", "This URL redirects to a page that robots.txt or this scan leaves out."
        twins.append(select(SitePage.id).where(ours, SitePage.url_key == key, SitePage.status.in_(_PENDING)))
    if any(crawl.db.scalar(query) for query in twins):
        return "duplicate", "Another URL of this scan leads to the same page."
    return None
