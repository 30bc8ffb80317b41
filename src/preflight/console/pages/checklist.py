"""The manual checklist: a verdict on each check, and the acknowledgement of the list."""

from dataclasses import dataclass

from fastapi import Response

from preflight.assessment.records import CoverageItem
from preflight.console.forms import Form
from preflight.console.routing import SCAN, action, page
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.engines.common.wording import counted
from preflight.platform.errors import Refusal, invalid
from preflight.reports.conformance import CLEAN_LEVELS, LEVELS, contradiction
from preflight.reports.model import RequirementVerdict, Review
from preflight.reports.overview import checklist_of
from preflight.scans import lifecycle, reviews
from preflight.scans.addenda import decided_in, reviews_of
from preflight.scans.inputs import Acknowledge
from preflight.scans.reading import get_scan
from preflight.scans.results import get_detail


@dataclass(frozen=True, slots=True)
class Check:
    item: CoverageItem
    # The same check in each profile that has it, this one included.
    alike: list[CoverageItem]
    review: Review | None
    given: RequirementVerdict | None
    # Confirmed issues count too.
    has_failures: bool

    @property
    def warning(self) -> str | None:
        if self.has_failures and self.given and self.given.verdict in CLEAN_LEVELS:
            return contradiction(self.given.verdict)
        return None


@page(SCAN + "/checklist", "scans:read")
def scan_checklist(visit: Visit) -> Response:
    scan = visit.fetch(get_scan, visit.path["scan_id"]).record
    names = visit.names([scan.acknowledgement.by] if scan.acknowledgement else [])
    checks = _checks(visit)
    # Saving once more then replaces what the page now shows of the other person's verdicts.
    contested = _contested(visit.form, checks) if visit.problem and visit.problem.code == "conflict" else []
    return visit.show(
        "scan_checklist.html",
        home=home_of_scan(visit),
        scan=scan,
        checks=checks,
        verdicts=LEVELS,
        names=names,
        contested=contested,
    )


@action(SCAN + "/verdicts", "scans:write", scan_checklist, max_bytes=8 << 20)
def save_verdicts(visit: Visit) -> Response:
    """Only what this person changed, so that two people can work through one list."""
    form, checks, verdicts, changed = visit.form, _checks(visit), [], 0
    doubtful = []
    if contested := _contested(form, checks):
        ids = ", ".join(checks[number].item.requirement_id for number in contested[:20])
        message = f"Someone has saved another verdict on {ids} since you opened this page. It is shown beside yours."
        raise Refusal(409, "conflict", f"{message} Save again to replace it.", field=f"verdict-{contested[0]}")
    for number, check in enumerate(checks):
        verdict, note = _entered(form, number)
        if (verdict, note) == _entered(form, number, "was-"):
            continue
        if not verdict:
            message = f"Choose a verdict for {check.item.requirement_id}, to go with its note."
            raise invalid(message, field=f"verdict-{number}")
        changed += 1
        if check.has_failures and verdict in CLEAN_LEVELS:
            doubtful.append(check.item.requirement_id)
        verdicts += [
            {"profile": each.profile, "requirement_id": each.requirement_id, "verdict": verdict, "note": note or None}
            for each in check.alike
        ]
    if not changed:
        return visit.go(visit.url("scan_checklist"), "No verdict had changed.")
    request = reviews.CreateReview.model_validate({"reviewer": visit.member.name, "requirements": verdicts})
    visit.change(reviews.create_review, visit.path["scan_id"], request)
    done = f"{counted(changed, 'verdict')} saved and signed."
    if doubtful:
        done += f" Warning: the scan has failures of {', '.join(doubtful)}, which your verdict does not allow for."
    return visit.go(visit.url("scan_checklist"), done)


@action(SCAN + "/acknowledge", "scans:write", scan_checklist)
def acknowledge_checklist(visit: Visit) -> Response:
    visit.change(lifecycle.acknowledge, visit.path["scan_id"], Acknowledge(note=visit.form.text("note") or None).note)
    return visit.go(visit.url("scan_checklist"), "The checklist is acknowledged.")


def _entered(form: Form, number: int, when: str = "") -> tuple[str, str]:
    return form.text(f"verdict-{when}{number}"), " ".join(form.text(f"note-{when}{number}").split())


def _contested(form: Form, checks: list[Check]) -> list[int]:
    """Those that this person has changed, and that someone else has changed in another way meanwhile."""
    contested = []
    for number, check in enumerate(checks):
        stored = (check.given.verdict, " ".join((check.given.note or "").split())) if check.given else ("", "")
        if len({stored, _entered(form, number), _entered(form, number, "was-")}) == 3:
            contested.append(number)
    return contested


def _checks(visit: Visit) -> list[Check]:
    with visit.runtime.read() as db:
        outcome = get_detail(db, visit.actor, visit.path["scan_id"])
        given = reviews_of(db, outcome.scan_id)
        decided = decided_in(db, outcome.scan_id)
    failed = {(each.profile, each.requirement_id) for each in outcome.coverage.items if each.status == "failed"}
    failed |= {(cited.profile, cited.id) for each in decided if each.confirmed for cited in each.finding.requirements}
    latest = {(each.profile, each.requirement_id): (review, each) for review in given for each in review.requirements}
    alike: dict[tuple[str, str | None], list[CoverageItem]] = {}
    for item in outcome.coverage.items:
        alike.setdefault((item.title, item.manual_procedure), []).append(item)
    checks = []
    for item in checklist_of(outcome.coverage.items):
        review, verdict = latest.get((item.profile, item.requirement_id), (None, None))
        same = alike[item.title, item.manual_procedure]
        has_failures = any((each.profile, each.requirement_id) in failed for each in same)
        checks.append(Check(item, same, review, verdict, has_failures))
    return checks
