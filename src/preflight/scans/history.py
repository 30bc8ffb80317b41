"""A project's results taken together. Each asset counts by its latest completed scan."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, cast

from sqlalchemy import Select, case, func, select, type_coerce

from preflight.assessment.records import ScanResult, Summary
from preflight.assessment.risk import WEIGHTS
from preflight.platform import clock
from preflight.platform.runtime import Db
from preflight.platform.tables import Record
from preflight.reports.model import ScanRecord
from preflight.reports.reviewed import reviewed_figures
from preflight.reports.wording import risk_of
from preflight.scans.addenda import decided_by_scan
from preflight.scans.tables import Outcome, Scan
from preflight.standards.rules import SEVERITIES, Severity
from preflight.tenants.access import Actor


@dataclass(frozen=True, slots=True)
class Snapshot:
    """How things stood at the end of a day in UTC."""

    day: date
    assets: int
    incomplete: int
    highest_risk: int | None
    mean_risk: int | None
    failures: int
    needs_review: int


@dataclass(slots=True)
class CommonIssue:
    rule_id: str
    title: str
    severity: Severity
    failed_count: int
    review_count: int
    assets: int = 0
    # Where it fails most often.
    worst_scan_id: str = ""


@dataclass(frozen=True, slots=True)
class _Figures:
    """The part of a scan's record that is needed here, which is far quicker to decode."""

    result: ScanResult
    risk_score: int
    summary: Summary


def project_history(db: Db, actor: Actor, points: int, step_days: int) -> list[Snapshot]:
    """Oldest first, ending today."""
    actor.require("scans:read")
    today = clock.now().date()
    days = [today - timedelta(days=step_days * back) for back in reversed(range(points))]
    day_in_view = case((Scan.ended_at >= datetime.combine(days[0], time(), UTC), func.date(Scan.ended_at)))
    query = select(Scan.ended_at, Scan.id, Scan.asset_id, type_coerce(Scan.record, Record(_Figures)))
    rows = list(db.execute(query.where(Scan.id.in_(_latest(actor, day_in_view))).order_by(Scan.ended_at.desc())))
    latest: dict[str, tuple[_Figures, int | None]] = {}
    history, decided = [], decided_by_scan(db, [row[1] for row in rows])
    for day in days:
        while rows and cast("datetime", rows[-1][0]).date() <= day:
            _, scan_id, asset_id, figures = rows.pop()
            result, summary = reviewed_figures(figures.result, figures.summary, decided.get(scan_id, []))
            figures = replace(figures, result=result, summary=summary)
            latest[asset_id] = figures, risk_of(cast("ScanRecord", figures))
        history.append(_snapshot(day, list(latest.values())))
    return history


def common_issues(db: Db, actor: Actor, limit: int) -> list[CommonIssue]:
    """Rules by what their repair would mend. A scan that asked for no repair plan adds nothing."""
    actor.require("scans:read")
    query = select(Outcome.scan_id, type_coerce(Outcome.repair_plan, Record(list[CommonIssue])))
    totals: dict[str, CommonIssue] = {}
    most: dict[str, tuple[int, int]] = {}
    for scan_id, plan in db.execute(query.where(Outcome.scan_id.in_(_latest(actor))).execution_options(yield_per=200)):
        for each in plan or ():
            total = totals.setdefault(each.rule_id, CommonIssue(each.rule_id, each.title, each.severity, 0, 0))
            total.severity = min(total.severity, each.severity, key=SEVERITIES.index)
            total.failed_count += each.failed_count
            total.review_count += each.review_count
            total.assets += 1
            if (counts := (each.failed_count, each.review_count)) > most.get(each.rule_id, (-1, -1)):
                most[each.rule_id], total.worst_scan_id = counts, scan_id

    def benefit(issue: CommonIssue) -> tuple[bool, int, int]:
        return issue.failed_count > 0, WEIGHTS[issue.severity] * issue.assets, issue.failed_count

    return sorted(totals.values(), key=benefit, reverse=True)[:limit]


def _latest(actor: Actor, *also_by: Any) -> Select[str]:
    ours = (Scan.project_id == actor.project_id, Scan.environment.in_(actor.environments), ~Scan.deleting)
    query = select(func.max(Scan.id)).where(*ours, Scan.status == "completed")
    return query.group_by(Scan.asset_id, *also_by).correlate(None)


def _snapshot(day: date, assets: list[tuple[_Figures, int | None]]) -> Snapshot:
    risks = [risk for _, risk in assets if risk is not None]
    return Snapshot(
        day=day,
        assets=len(assets),
        incomplete=sum(each.result == "incomplete" for each, _ in assets),
        highest_risk=max(risks, default=None),
        mean_risk=round(sum(risks) / len(risks)) if risks else None,
        failures=sum(each.summary.failures for each, _ in assets),
        needs_review=sum(each.summary.needs_review for each, _ in assets),
    )
