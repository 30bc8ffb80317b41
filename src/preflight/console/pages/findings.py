"""A scan's findings, and a person's decisions on those that need review."""

from dataclasses import replace
from itertools import groupby

from fastapi import Response
from sqlalchemy import select

from preflight.console.forms import count_in
from preflight.console.routing import SCAN, action, page
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.console.wording import DECISIONS
from preflight.inventory.items import lock_inventory, visible_to
from preflight.inventory.other_pages import without_other_page
from preflight.inventory.tables import Item, ItemScan
from preflight.platform.errors import conflict, not_found
from preflight.platform.runtime import Db
from preflight.reports.drawings import Drawings
from preflight.reports.model import FindingDecision, Review
from preflight.reports.reviewed import reviewed_page, standing_decisions
from preflight.reports.wording import BASELINE_STATES
from preflight.scans import reviews, sources
from preflight.scans.addenda import decided_in, reviews_of
from preflight.scans.findings import FindingFilter, find_finding
from preflight.scans.reading import get_scan
from preflight.scans.results import get_detail
from preflight.scans.suppressing import standing_suppressions
from preflight.sites import pages
from preflight.sites.layouts import layouts_around
from preflight.standards.rules import SEVERITIES
from preflight.tenants.access import Actor
from preflight.uploads.intents import kept_upload

OUTCOMES = {
    "failed": "Failed",
    "undecided": "Not yet decided",
    **DECISIONS,
    "suppressed": "Suppressed",
}


@page(SCAN + "/findings", "scans:read")
def scan_findings(visit: Visit) -> Response:
    scan, page_id = visit.fetch(get_scan, visit.path["scan_id"]).record, visit.query.get("page") or None
    with visit.runtime.read() as db:
        decisions = standing_decisions(reviews_of(db, scan.id))
    wanted = replace(
        _filter_for(visit.chosen("outcome", OUTCOMES), decisions),
        severity=visit.chosen("severity", SEVERITIES),
        baseline_state=visit.chosen("since", ("new", "recurring", "not_compared")),
        rule_id=visit.query.get("rule") or None,
    )
    found, drawings = visit.fetch(pages.list_findings, scan.id, wanted, visit.paging(), page_id), Drawings()
    with visit.runtime.read() as db:
        for _, of_one_document in groupby(found.data, lambda each: each.page):
            if placed := [each for each in of_one_document if "bbox" in each.location]:
                drawings.add(layouts_around(db, scan.id, placed[0]), placed)
        standing = standing_suppressions(db, get_scan(db, visit.actor, scan.id), found.data)
        site_page = (
            reviewed_page(pages.get_page(db, visit.actor, scan.id, page_id), decided_in(db, scan.id))
            if page_id
            else None
        )
    plan = visit.fetch(get_detail, scan.id).repair_plan if scan.result else None
    return visit.show(
        "scan_findings.html",
        home=home_of_scan(visit),
        scan=scan,
        findings=found,
        runs=[list(run) for _, run in groupby(found.data, lambda each: each.rule_id)],
        filtered=wanted != FindingFilter(),
        rules={each.rule_id: each.title.replace("`", "") for each in [*(plan or ()), *found.data]},
        site_page=site_page,
        baseline_states=BASELINE_STATES,
        decisions=decisions,
        outcomes=OUTCOMES,
        standing=standing,
        drawings=drawings,
    )


def _for_finding(db: Db, visit: Visit) -> Actor:
    """A site's scan is closed to a member of some sections, but for the findings of their own items."""
    if not (actor := visit.actor).sections:
        return actor
    finding = find_finding(db, scan_id := visit.path["scan_id"], visit.path["finding_id"])
    seen = select(ItemScan.item_id).filter_by(scan_id=scan_id, page_id=finding.page.id if finding.page else None)
    if not db.scalar(select(Item.id).where(Item.id.in_(seen), visible_to(actor)).limit(1)):
        raise not_found("finding")
    return replace(actor, sections=())


@page(SCAN + "/findings/{finding_id}", "scans:read")
def one_finding(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        scan = get_scan(db, _for_finding(db, visit), visit.path["scan_id"])
        finding, drawings = find_finding(db, scan.id, visit.path["finding_id"]), Drawings()
        drawings.add(layouts_around(db, scan.id, finding), [finding])
        review, decision = standing_decisions(reviews_of(db, scan.id)).get(finding.id, (None, None))
        can_draw = scan.record.asset_type == "pdf" and scan.plan.include_excerpts
        is_kept = can_draw and kept_upload(db, scan.upload_id) is not None
        standing = standing_suppressions(db, scan, [finding]).get(finding.id)
        seen = select(ItemScan.item_id).join(Item).where(ItemScan.scan_id == scan.id, ~Item.deleting)
        item_id = db.scalar(seen.where(ItemScan.page_id == (finding.page.id if finding.page else None)))
    if visit.member.sections:
        finding = replace(finding, message=without_other_page(finding.rule_id, finding.message))
    return visit.show(
        "finding.html",
        item_id=item_id,
        scan=scan.record,
        finding=finding,
        drawings=drawings,
        is_kept=is_kept,
        review=review,
        decision=decision,
        standing_suppression=standing,
    )


@action(SCAN + "/findings/{finding_id}/decision", "scans:write", one_finding)
def decide_finding(visit: Visit) -> Response:
    form, decision = visit.form, visit.form.choice("decision", (*DECISIONS, "reopen"))
    given = {"finding_id": visit.path["finding_id"], "decision": decision, "note": form.text("note") or None}
    request = reviews.CreateReview.model_validate({"reviewer": visit.member.name, "findings": [given]})
    with visit.runtime.write() as db:
        lock_inventory(db, visit.actor.project_id)
        scan_id = get_scan(db, actor := _for_finding(db, visit), visit.path["scan_id"]).id
        review, other = standing_decisions(reviews_of(db, scan_id)).get(visit.path["finding_id"], (None, None))
        is_unseen = review and "seen_at" in form and review.created_at > form.moment("seen_at")
        if is_unseen and other and other.decision != decision:
            raise conflict("issue_changed", "Someone has decided this since you looked. Decide again to replace that.")
        reviews.create_review(db, actor, scan_id, request)
    done = (
        f"{DECISIONS[decision]}. Your decision is signed." if decision in DECISIONS else "The decision is taken back."
    )
    return visit.go(visit.back_or(visit.url("one_finding")), done)


@page(SCAN + "/pictures/{number}", "reports:read")
def page_picture(visit: Visit) -> Response:
    number = count_in(visit.path["number"])
    picture = sources.draw_page(visit.runtime, visit.engines, visit.actor, visit.path["scan_id"], number)
    return Response(picture, media_type="image/png")


def _filter_for(outcome: str | None, decisions: dict[str, tuple[Review, FindingDecision]]) -> FindingFilter:
    match outcome:
        case "failed":
            return FindingFilter(outcome="failed")
        case "undecided":
            return FindingFilter(outcome="needs_review", suppressed=False, without=frozenset(decisions))
        case "confirm" | "dismiss":
            return FindingFilter(
                only=frozenset(key for key, (_, each) in decisions.items() if each.decision == outcome)
            )
        case "suppressed":
            return FindingFilter(suppressed=True)
    return FindingFilter()
