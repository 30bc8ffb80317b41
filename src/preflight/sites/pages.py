"""What readers ask of a scan's pages, findings and issue groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote

from sqlalchemy import func, or_, select

from preflight.assessment.records import Finding
from preflight.pipeline.judging import verdict_of
from preflight.platform.errors import conflict, not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db, Runtime
from preflight.reports.assembly import judged, moved, report_of_verdict, url_summary
from preflight.reports.formats import FORMATS
from preflight.reports.model import IssueGroup, PageRecord, PageStatus, Report
from preflight.scans.findings import FindingFilter, among, page_of_findings
from preflight.scans.reading import find_scan, get_scan, require_result
from preflight.scans.results import Download
from preflight.scans.sealing import store_report
from preflight.scans.tables import Artifact, FindingRow, Scan
from preflight.scans.views import stored_views
from preflight.sites.groups import with_examples
from preflight.sites.tables import GroupRow, SitePage
from preflight.tenants.access import Actor


@dataclass(frozen=True, slots=True)
class StoredPages:
    runtime: Runtime
    scan_id: str

    def __iter__(self) -> Iterator[PageRecord]:
        query = select(SitePage.number, SitePage).where(SitePage.scan_id == self.scan_id)
        return (page.present() for _, page in self.runtime.rows_in_batches(query, SitePage.number, 500))


def list_pages(
    db: Db,
    actor: Actor,
    scan_id: str,
    page: PageRequest,
    status: PageStatus | None = None,
    *,
    containing: str = "",
    documents: bool | None = None,
    sort: Literal["found", "risk"] = "found",
) -> Page[PageRecord]:
    query = select(SitePage).where(SitePage.scan_id == get_scan(db, actor, scan_id).id)
    query = query.where(SitePage.status == status) if status else query
    if containing:
        spellings = {containing, quote(containing, safe="/:?&=%")}
        query = query.where(or_(*(SitePage.url.icontains(each, autoescape=True) for each in spellings)))
    if documents is not None:
        query = query.where((SitePage.asset_type != "url") if documents else (SitePage.asset_type == "url"))
    order = (-func.coalesce(SitePage.risk_score, -1), SitePage.number) if sort == "risk" else (SitePage.number,)
    return paginate(db, query, order, page, SitePage.present)


def get_page(db: Db, actor: Actor, scan_id: str, page_id: str) -> PageRecord:
    return _find_page(db, get_scan(db, actor, scan_id), page_id).present()


def list_findings(
    db: Db, actor: Actor, scan_id: str, wanted: FindingFilter, page: PageRequest, page_id: str | None = None
) -> Page[Finding]:
    """A site's finished page can be read while the others are still scanned."""
    scan = get_scan(db, actor, scan_id)
    if page_id is None:
        return page_of_findings(db, require_result(scan).id, wanted, page)
    return page_of_findings(db, scan.id, wanted, page, _scanned(_find_page(db, scan, page_id)).positions)


def list_issue_groups(db: Db, actor: Actor, scan_id: str, page: PageRequest) -> Page[IssueGroup]:
    scan = require_result(get_scan(db, actor, scan_id))
    query = select(GroupRow.issue, GroupRow.examples).where(GroupRow.scan_id == scan.id)
    rows = paginate(db, query, (GroupRow.rank,), page, lambda issue, examples: (issue, examples))
    return Page(with_examples(db, scan.id, rows.data), rows.next_cursor)


def get_page_report(
    runtime: Runtime, actor: Actor, scan_id: str, page_id: str, name: Literal["json", "html"]
) -> Download:
    """Made when first asked for, and the same bytes from then on."""
    actor.require("reports:read")
    with runtime.read() as db:
        scan = find_scan(db, actor, scan_id)
        page = _scanned(_find_page(db, scan, page_id))
        key = (scan.id, f"{page.id}.{name}")
        found: Artifact | Report = db.get(Artifact, key) or _page_report(db, scan, page)
    if isinstance(found, Report):
        blob = store_report(runtime, scan, name, found)
        with runtime.write() as db:
            find_scan(db, actor, scan_id, lock=True)
            db.create_missing(Artifact, [{"scan_id": scan.id, "name": key[1], "blob": blob}])
            found = db.get_one(Artifact, key)
    return Download(found.blob, FORMATS[name].media_type, page.id + FORMATS[name].suffix)


def _page_report(db: Db, scan: Scan, page: SitePage) -> Report:
    query = select(FindingRow.finding).where(among(scan.id, page.positions)).order_by(FindingRow.position)
    findings = list(db.scalars(query))
    if page.checked is None or scan.target is None:
        raise not_found("page")
    verdict = verdict_of(scan.plan, page.asset_type, [(findings, replace(page.checked, scope=""))])
    asset = url_summary(page.url, scan.target.viewport) | {"type": page.asset_type, "final_url": page.final_url or ""}
    record = replace(scan.record, kind="single", site=None, asset=asset, asset_key=page.url, failure=None)
    # The gate is the whole site's, and says nothing of one page.
    record = judged(record, replace(verdict, gate=None), None)
    record = record if record.status == "completed" else moved(record, "completed")
    report = report_of_verdict(record, verdict, scan.legal)
    return replace(report, findings=findings, layouts=page.layouts or [], views=stored_views(db, scan.id, page.number))


def _find_page(db: Db, scan: Scan, page_id: str) -> SitePage:
    page = db.get(SitePage, page_id.replace("\0", " "))
    if page is None or page.scan_id != scan.id:
        raise not_found("page")
    return page


def _scanned(page: SitePage) -> SitePage:
    if page.status != "completed":
        raise conflict("scan_not_completed", f"This page is {page.status}, so it has no findings or report.")
    return page
