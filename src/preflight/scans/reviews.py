"""A person's verdicts on a scan, kept as signed addenda to its evidence."""

import io
import json
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from sqlalchemy import select

from preflight.assessment.records import CoverageItem, Finding
from preflight.inventory.items import lock_inventory
from preflight.platform import clock
from preflight.platform.errors import Refusal, invalid
from preflight.platform.ids import id_pattern, new_id
from preflight.platform.inputs import Input, Note, Storable
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.formats import conformance_formats, write_report
from preflight.reports.model import Conformance, FindingDecision, Report, RequirementVerdict, Review
from preflight.reports.reviewed import reviewed
from preflight.scans.addenda import add_review, decided_in, reviews_of
from preflight.scans.carrying import keep_review
from preflight.scans.deciding import judge_findings
from preflight.scans.findings import find_finding
from preflight.scans.reading import find_scan, get_scan, require_result
from preflight.scans.results import stored_report
from preflight.scans.tables import ReviewRow, Scan, ScanDetail
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit


class VerdictInput(Input):
    profile: Annotated[str, Field(max_length=200)] | None = Field(
        None, description="Left out, the verdict is for this requirement in each of the scan's profiles."
    )
    requirement_id: Annotated[str, Field(max_length=200)]
    verdict: Conformance
    note: Note | None = None


class DecisionInput(Input):
    finding_id: Annotated[str, Field(pattern=id_pattern("fnd"))]
    decision: Literal["confirm", "dismiss", "reopen"] = Field(description="`reopen` takes a decision back.")
    note: Note | None = None


class CreateReview(Input):
    reviewer: Annotated[str, Field(min_length=1, max_length=200), Storable] | None = None
    requirements: list[VerdictInput] = Field(default_factory=list, max_length=1000)
    findings: list[DecisionInput] = Field(default_factory=list, max_length=1000)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.requirements and not self.findings:
            raise ValueError("give a verdict on a requirement or a decision on a finding")
        return self


@dataclass(frozen=True, slots=True, kw_only=True)
class SignedReview(Review):
    # Verifies as evidence does.
    addendum: dict[str, Any]


def create_review(db: Db, actor: Actor, scan_id: str, request: CreateReview) -> SignedReview:
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    scan = require_result(find_scan(db, actor, scan_id, lock=True))
    decided = {each.finding_id: (_doubt(db, scan.id, each.finding_id), each) for each in request.findings}.values()
    items = db.get_one(ScanDetail, scan.id).coverage.items
    review = Review(
        id=new_id("rev"),
        scan_id=scan.id,
        created_by=actor.id,
        reviewer=request.reviewer,
        created_at=clock.now(),
        requirements=[verdict for each in request.requirements for verdict in _verdicts(each, items)],
        findings=[
            FindingDecision(finding.id, finding.fingerprint, given.decision, given.note)
            for finding, given in decided
            if given.decision != "reopen"
        ],
        reopened=[finding.id for finding, given in decided if given.decision == "reopen"],
    )
    row = add_review(db, review)
    keep_review(db, scan, review)
    judge_findings(
        db, actor, scan, [(it, None if each.decision == "reopen" else each.decision) for it, each in decided]
    )
    audit(db, actor, "scan.reviewed", scan.id, review_id=review.id)
    return _present(row)


def list_reviews(db: Db, actor: Actor, scan_id: str, page: PageRequest) -> Page[SignedReview]:
    query = select(ReviewRow).where(ReviewRow.scan_id == get_scan(db, actor, scan_id).id)
    return paginate(db, query, (ReviewRow.id,), page, _present)


def reviewed_report(db: Db, scan: Scan) -> Report:
    return reviewed(stored_report(db, scan), decided_in(db, scan.id))


def reviewed_acr(db: Db, actor: Actor, scan_id: str, name: Literal["acr", "openacr"]) -> bytes:
    actor.require("reports:read")
    scan = require_result(find_scan(db, actor, scan_id))
    if name not in conformance_formats(scan.record.resolved_profiles):
        needed = "a WCAG profile or us-section-508-ict" if name == "acr" else "the profile us-section-508-ict"
        raise Refusal(404, "not_found", f"This scan has no {name} report. Scan with {needed}.")
    out = io.BytesIO()
    write_report(name, replace(stored_report(db, scan), reviews=reviews_of(db, scan.id)), out)
    return out.getvalue()


def _verdicts(given: VerdictInput, items: list[CoverageItem]) -> list[RequirementVerdict]:
    verdicts = [
        RequirementVerdict(item.profile, item.requirement_id, given.verdict, given.note)
        for item in items
        if item.requirement_id == given.requirement_id
        and given.profile in (None, item.profile, item.profile.partition("@")[0])
    ]
    if not verdicts:
        raise invalid(
            f"This scan has no requirement {given.requirement_id!r} in that profile. Its coverage lists them."
        )
    return verdicts


def _doubt(db: Db, scan_id: str, finding_id: str) -> Finding:
    finding = find_finding(db, scan_id, finding_id)
    if finding.outcome != "needs_review":
        raise invalid(
            f"{finding.id} is a definite failure, so it needs no review. Fix it, or suppress it with a reason."
        )
    return finding


def _present(row: ReviewRow) -> SignedReview:
    members = {name: getattr(row.review, name) for name in Review.__dataclass_fields__}
    return SignedReview(**members, addendum=json.loads(row.addendum))
