"""Suppressions: made from a finding or for a rule, listed and revoked."""

from datetime import UTC, date, datetime, time
from typing import Literal

from fastapi import Response

from preflight.assessment.likeness import has_clues
from preflight.assessment.records import Finding
from preflight.assessment.suppressions import Match
from preflight.console.routing import PROJECT, SCAN, action, page
from preflight.console.visit import Visit
from preflight.engines.registry import find_rule
from preflight.platform import clock
from preflight.platform.errors import conflict, invalid
from preflight.policy import suppressions as policy
from preflight.policy.registry import catalog_of, list_rules
from preflight.reports.model import ScanRecord
from preflight.reports.reviewed import standing_decisions
from preflight.scans.addenda import reviews_of
from preflight.scans.findings import find_finding
from preflight.scans.reading import get_scan
from preflight.scans.suppressing import finding_matched_by
from preflight.tenants.tables import Project

_STATES: tuple[Literal["active", "expired", "revoked"], ...] = ("active", "expired", "revoked")
_DONE = "It is suppressed from the next scan on. Finished scans are signed, and stay as they are."


@page(PROJECT + "/suppressions", "rule-packs:read")
def suppressions(visit: Visit) -> Response:
    state = visit.chosen("state", _STATES) or _STATES[0]
    found = visit.fetch(policy.list_suppressions, visit.actor.project_id, state, visit.paging())
    names = visit.names({each.created_by for each in found.data})
    findings = {each.id: visit.fetch(finding_matched_by, Match(**each.match)) for each in found.data}
    return visit.show(
        "suppressions.html", suppressions=found, state=state, names=names, rule=find_rule, findings=findings
    )


@page(PROJECT + "/suppressions/new", "rule-packs:write")
def new_suppression(visit: Visit) -> Response:
    return visit.show("suppress_rule.html", rules=list_rules(catalog_of(visit.runtime.settings)))


@action(PROJECT + "/suppressions/new", "rule-packs:write", new_suppression)
def suppress_rule(visit: Visit) -> Response:
    limits = {name: visit.form.text(name) or None for name in ("asset_key", "url_pattern")}
    _suppress(visit, limits | {"rule_id": visit.form.text("rule_id")})
    return visit.go(visit.url("suppressions"), _DONE)


@page(SCAN + "/findings/{finding_id}/suppress", "rule-packs:write")
def suppress_finding_form(visit: Visit) -> Response:
    scan, finding = _scan_and_finding(visit)
    decisions = standing_decisions(visit.fetch(lambda db, _: reviews_of(db, scan.id)))
    return visit.show("suppress_finding.html", scan=scan, finding=finding, decisions=decisions)


@action(SCAN + "/findings/{finding_id}/suppress", "rule-packs:write", suppress_finding_form)
def suppress_finding(visit: Visit) -> Response:
    scan, finding = _scan_and_finding(visit)
    matches: dict[str, dict[str, str | None]] = {
        "finding": {
            "fingerprint": finding.fingerprint,
            "asset_key": scan.asset_key,
            "likeness": finding.likeness if has_clues(finding.likeness) else None,
        },
        "asset": {"rule_id": finding.rule_id, "asset_key": scan.asset_key},
        "project": {"rule_id": finding.rule_id},
    }
    _suppress(visit, matches[visit.form.choice("reach", matches)])
    return visit.go(visit.url("one_finding"), _DONE)


@action(PROJECT + "/suppressions/{suppression_id}/revoke", "rule-packs:write", suppressions)
def revoke_suppression(visit: Visit) -> Response:
    request = policy.RevokeSuppression(reason=visit.form.text("reason") or None)
    visit.change(policy.revoke_suppression, visit.path["suppression_id"], request.reason)
    return visit.go(
        visit.url("suppressions"), "The suppression is revoked. Its findings count again from the next scan on."
    )


def _scan_and_finding(visit: Visit) -> tuple[ScanRecord, Finding]:
    with visit.runtime.read() as db:
        scan = get_scan(db, visit.actor, visit.path["scan_id"]).record
        return scan, find_finding(db, scan.id, visit.path["finding_id"])


def _suppress(visit: Visit, match: dict[str, str | None]) -> None:
    request = {
        "project_id": visit.actor.project_id,
        "reason": visit.form.text("reason"),
        "match": match,
        "expires_at": _end_of(visit.form.text("expires_at")),
    }
    checked = policy.CreateSuppression.model_validate(request)
    with visit.runtime.write() as db:
        db.lock(Project, visit.actor.project_id)
        if policy.is_suppressed_already(db, visit.actor, checked.match.match()):
            raise conflict("conflict", "This is suppressed already. To change its reason or last day, revoke it first.")
        policy.create_suppression(db, visit.actor, checked)


def _end_of(day: str) -> datetime | None:
    try:
        end = datetime.combine(date.fromisoformat(day), time(23, 59, 59), UTC) if day else None
    except ValueError:
        raise invalid("Write the last day as year-month-day, such as 2030-06-30.", field="expires_at") from None
    if end and end <= clock.now():
        raise invalid("The last day has passed. Choose a later one, or none.", field="expires_at")
    return end
