"""The manual checklist: a verdict on each check, and the acknowledgement of the list."""

from dataclasses import dataclass

from fastapi import Response

from preflight.assessment.records import CoverageItem
from preflight.console.routing import SCAN, action, page
from preflight.console.visit import Visit
from preflight.platform.errors import invalid
from preflight.reports.conformance import LEVELS
from preflight.reports.model import RequirementVerdict, Review
from preflight.reports.overview import checklist_of
from preflight.reports.text import counted
from preflight.scans import lifecycle, reviews
from preflight.scans.inputs import Acknowledge
from preflight.scans.reading import get_scan
from preflight.scans.results import get_outcome


@dataclass(frozen=True, slots=True)
class Check:
    item: CoverageItem
    # The same check in each profile that has it, this one included.
    alike: list[CoverageItem]
    review: Review | None
    given: RequirementVerdict | None


@page(SCAN + "/checklist", "scans:read")
def scan_checklist(visit: Visit) -> Response:
    scan = visit.fetch(get_scan, visit.path["scan_id"]).record
    names = visit.names([scan.acknowledgement.by] if scan.acknowledgement else [])
    return visit.show("scan_checklist.html", scan=scan, checks=_checks(visit), verdicts=LEVELS, names=names)


@action(SCAN + "/verdicts", "scans:write", scan_checklist, max_bytes=8 << 20)
def save_verdicts(visit: Visit) -> Response:
    """Only what this person changed, so that two people can work through one list."""
    form, verdicts, changed = visit.form, [], 0
    for number, check in enumerate(_checks(visit)):
        verdict, note = form.text(f"verdict-{number}"), form.text(f"note-{number}")
        if (verdict, note) == (form.text(f"verdict-was-{number}"), form.text(f"note-was-{number}")):
            continue
        if not verdict:
            message = f"Choose a verdict for {check.item.requirement_id}, to go with its note."
            raise invalid(message, field=f"verdict-{number}")
        changed += 1
        verdicts += [
            {"profile": each.profile, "requirement_id": each.requirement_id, "verdict": verdict, "note": note or None}
            for each in check.alike
        ]
    if not changed:
        return visit.go(visit.url("scan_checklist"), "No verdict had changed.")
    request = reviews.CreateReview.model_validate({"reviewer": visit.member.name, "requirements": verdicts})
    visit.change(reviews.create_review, visit.path["scan_id"], request)
    return visit.go(visit.url("scan_checklist"), f"{counted(changed, 'verdict')} saved and signed.")


@action(SCAN + "/acknowledge", "scans:write", scan_checklist)
def acknowledge_checklist(visit: Visit) -> Response:
    visit.change(lifecycle.acknowledge, visit.path["scan_id"], Acknowledge(note=visit.form.text("note") or None).note)
    return visit.go(visit.url("scan_checklist"), "The checklist is acknowledged.")


def _checks(visit: Visit) -> list[Check]:
    with visit.runtime.read() as db:
        outcome = get_outcome(db, visit.actor, visit.path["scan_id"])
        given = reviews.reviews_of(db, outcome.scan_id)
    latest = {(each.profile, each.requirement_id): (review, each) for review in given for each in review.requirements}
    alike: dict[tuple[str, str | None], list[CoverageItem]] = {}
    for item in outcome.coverage.items:
        alike.setdefault((item.title, item.manual_procedure), []).append(item)
    checks = []
    for item in checklist_of(outcome.coverage.items):
        review, verdict = latest.get((item.profile, item.requirement_id), (None, None))
        checks.append(Check(item, alike[item.title, item.manual_procedure], review, verdict))
    return checks
