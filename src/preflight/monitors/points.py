"""A monitor's points of history. Each counts what has changed since the one before, so that the figures add up."""

from dataclasses import replace

from sqlalchemy import case, func, select, update

from preflight.inventory.tables import Issue, Item
from preflight.monitors.tables import Monitor, Run
from preflight.platform import clock
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.reports.model import Failure
from preflight.reports.monitor_model import Point, Standing
from preflight.sites.omissions import WARNING_OF_DOCUMENT
from preflight.standards.rules import SEVERITIES

_GAINS, _LOSSES = ("new", "returned", "confirmed"), ("fixed", "removed", "set_aside")


def add_failed_point(db: Db, monitor: Monitor, scan_id: str | None, failure: Failure) -> Point:
    """It repeats the figures of the point before. What has changed meanwhile is counted by the next."""
    last, still = monitor.last_run, dict.fromkeys((*_GAINS, *_LOSSES), 0)
    whole, sections = (last.standing, last.sections) if last else (_nothing(), {})
    sections = {name: replace(each, **still) for name, each in sections.items()}  # type: ignore[arg-type]
    whole = replace(whole, **still)  # type: ignore[arg-type]
    return _add(db, monitor, Point(new_id("run"), clock.now(), scan_id, "failed", failure, whole, sections))


def add_point(db: Db, monitor: Monitor, scan_id: str, warning: str | None) -> Point:
    """The caller holds the project's lock."""
    change = case(
        (Issue.failing == Issue.counted, None),
        (Issue.failing, Issue.uncounted),
        (Issue.state == "open", "set_aside"),
        else_=Issue.state,
    )
    uncounted = update(Issue).where(Issue.uncounted.in_(_GAINS), Issue.monitor_id == monitor.id)
    db.change(uncounted.values(counted_as=change, counted_in=scan_id, counted=Issue.failing, uncounted=None))
    whole, sections = standings_of(db, monitor, scan_id)
    last = monitor.last_run
    _count_leavers(last.standing if last else _nothing(), whole)
    for name, before in last.sections.items() if last else ():
        _count_leavers(before, sections.get(name, _nothing()))
    return _add(db, monitor, Point(new_id("run"), clock.now(), scan_id, "completed", None, whole, sections, warning))


def standings_of(db: Db, monitor: Monitor, scan_id: str | None) -> tuple[Standing, dict[str, Standing]]:
    """In all, and by section, with the changes that the point of the run `scan_id` counted."""
    whole, sections = _nothing(), {each.name: _nothing() for each in monitor.sections}

    left_out: dict[int, set[int]] = {}

    def counting(section: str | None) -> list[Standing]:
        return [whole, sections[section]] if section in sections else [whole]

    columns = select(Item.section, Item.is_document, Item.result, Item.summary, Item.failure, Item.criteria_not_run)
    ours = columns.filter_by(project_id=monitor.project_id, monitor_id=monitor.id, present=True, deleting=False)
    for section, is_document, result, summary, failure, not_run in db.execute(ours):
        seen = failure is None and result not in (None, "incomplete")
        clean = bool(seen and summary and not summary.failures)
        in_review = bool(clean and summary and summary.needs_review)
        for each in counting(section):
            each.not_seen += not seen
            each.unreached += failure is not None and failure.code not in WARNING_OF_DOCUMENT
            each.documents += is_document
            each.pages += not is_document
            each.documents_without_failures += clean and is_document
            each.pages_without_failures += clean and not is_document
            each.documents_in_review += in_review and is_document
            each.pages_in_review += in_review and not is_document
            if seen and not is_document:
                left_out.setdefault(id(each), set()).add(not_run)
            if summary:
                each.open_failures += summary.failures
                each.needs_review += summary.needs_review
                for severity in SEVERITIES:
                    each.by_severity[severity] += getattr(summary, severity)
    for each in (whole, *sections.values()):
        counts = left_out.get(id(each), {0})
        each.criteria_not_run, each.criteria_sampled = min(counts), max(counts) - min(counts)
    changes = select(Issue.section, Issue.counted_as, func.count()).where(Issue.counted_in == (scan_id or ""))
    for section, change, count in db.execute(changes.group_by(Issue.section, Issue.counted_as)):
        if change:
            for each in counting(section):
                setattr(each, change, getattr(each, change) + count)
    return whole, sections


def _count_leavers(before: Standing, now: Standing) -> None:
    """An item that was deleted, or has left the monitor or a section, took its failures along. One may join too."""
    gains, losses = (sum(getattr(now, name) for name in names) for names in (_GAINS, _LOSSES))
    left = before.open_failures + gains - losses - now.open_failures
    now.removed += max(left, 0)
    now.new += max(-left, 0)


def _nothing() -> Standing:
    return Standing(by_severity=dict.fromkeys(SEVERITIES, 0))


def _add(db: Db, monitor: Monitor, point: Point) -> Point:
    monitor.last_run = point
    db.add(Run(id=point.id, monitor_id=monitor.id, point=point, scan_id=point.scan_id))
    return point
