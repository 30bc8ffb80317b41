from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query, Response

from preflight.api.call import Caller, Cursor, Limit, json_response
from preflight.api.downloads import send_bytes, send_stored
from preflight.api.routes.shapes import file_responses
from preflight.assessment.records import BaselineState, Coverage, Diff, Finding
from preflight.engines.contract import Outcome
from preflight.platform.errors import not_found
from preflight.platform.paging import Page
from preflight.reports.formats import FORMATS, FormatName
from preflight.reports.model import IssueGroup, PageRecord, PageStatus
from preflight.scans import baselines, results, reviews
from preflight.scans.findings import FindingFilter
from preflight.sites import pages
from preflight.standards.rules import Automation, Severity

router = APIRouter(prefix="/v1/scans/{scan_id}", tags=["Results"])


async def _filter(
    severity: Severity | None = None,
    automation: Automation | None = None,
    baseline_state: BaselineState | None = None,
    rule_id: Annotated[str | None, Query(pattern="^[ -~]{1,200}$")] = None,
    outcome: Outcome | None = None,
) -> FindingFilter:
    return FindingFilter(severity, automation, baseline_state, rule_id, outcome)


Filter = Annotated[FindingFilter, Depends(_filter)]
FormatPath = Annotated[str, Path(json_schema_extra={"enum": list(FORMATS)})]


@router.get("/findings", response_model=Page[Finding])
def list_findings(
    call: Caller, scan_id: str, wanted: Filter, page_id: str | None = None, cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """Worst first; in a site, page by page. Scope `scans:read`."""
    return call.read(pages.list_findings, scan_id, wanted, call.page(cursor, limit), page_id)


@router.get("/coverage", response_model=Coverage)
def get_coverage(call: Caller, scan_id: str) -> Response:
    """For each requirement: what was checked, and what is left to a person. Scope `scans:read`."""
    return json_response(call.fetch(results.get_detail, scan_id).coverage)


@router.get("/diff", response_model=Diff)
def get_diff(call: Caller, scan_id: str, baseline: Annotated[str, Query(max_length=200)]) -> Response:
    """Fingerprints that are new, recurring and resolved since the baseline scan. Scope `scans:read`."""
    return call.read(baselines.diff_scans, scan_id, baseline)


@router.get(
    "/reports/{format}", response_class=Response, responses=file_responses(*(f.media_type for f in FORMATS.values()))
)
def get_report(call: Caller, scan_id: str, format: FormatPath) -> Response:
    """The same bytes for ever. Scope `reports:read`."""
    call.actor.require("reports:read")
    name: FormatName | None = next((each for each in FORMATS if each == format), None)
    if name is None:
        raise not_found("report format")
    return send_stored(call.request, call.runtime.store, call.fetch(results.get_report, scan_id, name))


@router.get("/screenshot", response_class=Response, responses=file_responses("image/png"))
def get_screenshot(call: Caller, scan_id: str) -> Response:
    """The viewport, for 24 hours. Scope `reports:read`."""
    return send_stored(call.request, call.runtime.store, call.fetch(results.get_screenshot, scan_id))


@router.get("/pages", response_model=Page[PageRecord])
def list_pages(
    call: Caller, scan_id: str, status: PageStatus | None = None, cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """A site's pages and documents, in the order of their discovery. Scope `scans:read`."""
    return json_response(call.fetch(pages.list_pages, scan_id, call.page(cursor, limit), status))


@router.get("/pages/{page_id}", response_model=PageRecord)
def get_page(call: Caller, scan_id: str, page_id: str) -> Response:
    """Scope `scans:read`."""
    return call.read(pages.get_page, scan_id, page_id)


@router.get("/pages/{page_id}/findings", response_model=Page[Finding])
def list_page_findings(
    call: Caller, scan_id: str, page_id: str, wanted: Filter, cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """Scope `scans:read`."""
    return call.read(pages.list_findings, scan_id, wanted, call.page(cursor, limit), page_id)


@router.get(
    "/pages/{page_id}/reports/{format}",
    response_class=Response,
    responses=file_responses(FORMATS["json"].media_type, FORMATS["html"].media_type),
)
def get_page_report(call: Caller, scan_id: str, page_id: str, format: Literal["json", "html"]) -> Response:
    """Made when first asked for. Scope `reports:read`."""
    download = pages.get_page_report(call.runtime, call.actor, scan_id, page_id, format)
    return send_stored(call.request, call.runtime.store, download)


@router.get("/issue-groups", response_model=Page[IssueGroup])
def list_issue_groups(call: Caller, scan_id: str, cursor: Cursor = None, limit: Limit = 25) -> Response:
    """A site's faults by cause, those that mend the most first. Scope `scans:read`."""
    return call.read(pages.list_issue_groups, scan_id, call.page(cursor, limit))


@router.post("/reviews", status_code=201, response_model=reviews.SignedReview)
def create_review(call: Caller, scan_id: str, body: reviews.CreateReview) -> Response:
    """Records a person's verdicts as a signed addendum to the evidence. Scope `scans:write`."""
    return call.once(reviews.create_review, scan_id, body)


@router.get("/reviews", response_model=Page[reviews.SignedReview])
def list_reviews(call: Caller, scan_id: str, cursor: Cursor = None, limit: Limit = 25) -> Response:
    """Oldest first. Scope `scans:read`."""
    return call.read(reviews.list_reviews, scan_id, call.page(cursor, limit))


@router.get(
    "/reviews/{format}",
    response_class=Response,
    responses=file_responses(FORMATS["acr"].media_type, FORMATS["openacr"].media_type),
)
def get_reviewed_acr(call: Caller, scan_id: str, format: Literal["acr", "openacr"]) -> Response:
    """A copy of the ACR, filled in from the reviews so far. Scope `reports:read`."""
    content, kind = call.fetch(reviews.reviewed_acr, scan_id, format), FORMATS[format]
    return send_bytes(call.request, content, kind.media_type, f"{scan_id}-reviewed{kind.suffix}")
