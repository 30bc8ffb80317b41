"""Counts how a monitor's items and issues stand."""

from sqlalchemy import select

from preflight.monitors.tables import Issue, Item, Monitor
from preflight.platform.runtime import Db
from preflight.reports.monitor_model import Standing
from preflight.standards.rules import SEVERITIES


def standings_of(db: Db, monitor: Monitor, scan_id: str | None) -> tuple[Standing, dict[str, Standing]]:
    """In all, and by section, with the changes that the run `scan_id` found."""
    whole = Standing(by_severity=dict.fromkeys(SEVERITIES, 0))
    sections = {each.name: Standing(by_severity=dict.fromkeys(SEVERITIES, 0)) for each in monitor.sections}

    def counting(section: str | None) -> list[Standing]:
        return [whole, sections[section]] if section in sections else [whole]

    columns = select(Item.section, Item.is_document, Item.result, Item.summary, Item.failure)
    for section, is_document, result, summary, failure in db.execute(
        columns.where(Item.monitor_id == monitor.id, Item.present)
    ):
        seen = failure is None and result not in (None, "incomplete")
        clean = bool(seen and summary and not summary.failures)
        for each in counting(section):
            each.not_seen += not seen
            each.documents += is_document
            each.pages += not is_document
            each.documents_without_failures += clean and is_document
            each.pages_without_failures += clean and not is_document
            if summary:
                each.open_failures += summary.failures
                each.needs_review += summary.needs_review
                for severity in SEVERITIES:
                    each.by_severity[severity] += getattr(summary, severity)
    changed = select(Issue).where(Issue.monitor_id == monitor.id, Issue.changed_in == (scan_id or ""))
    for issue in db.scalars(changed.execution_options(yield_per=2000)):
        change = issue.state if issue.state != "open" else "returned" if issue.times_returned else "new"
        for each in counting(issue.section) if issue.is_failure else ():
            setattr(each, change, getattr(each, change) + 1)
    return whole, sections
