"""Takes a run that has ended into its monitor's items, issues and history. It may be cut off and repeated."""

from collections.abc import Callable, Iterator
from itertools import islice

from sqlalchemy import select

from preflight.monitors.digests import queue_digests
from preflight.monitors.following import Follower, Sighting
from preflight.monitors.standing import standings_of
from preflight.monitors.tables import Item, Monitor, Run
from preflight.platform import clock
from preflight.platform.ids import new_id
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Db, Runtime
from preflight.platform.urls import normalize_url
from preflight.reports.model import Failure, PageRecord
from preflight.reports.monitor_model import Point
from preflight.retention.requests import delete_scan
from preflight.scans.addenda import decided_in
from preflight.scans.baselines import extent_of
from preflight.scans.findings import among
from preflight.scans.jobs import RECORD_RUN
from preflight.scans.tables import FindingRow, Outcome, Scan
from preflight.sites.omissions import WARNING_OF
from preflight.sites.tables import SitePage
from preflight.tenants.access import Actor, operator
from preflight.workbench import Workbench

_BATCH = 50
# A caller who has seen such a run end finds it recorded.
_MOST_PAGES_IN_A_REQUEST = 500
_NOT_MET = Failure("not_reached", "The latest run did not reach it.", "fetching")
_CANCELLED = Failure("cancelled", "The run was cancelled or deleted.", "scanning")
_BROKE = Failure(
    "engine_unavailable",
    "The run could not be recorded, because of an internal error. Please report this.",
    "reporting",
)


def record_run(runtime: Runtime, scan_id: str, monitor_id: str, give_way: Callable[[], None] = lambda: None) -> None:
    with runtime.read() as db:
        scan, extent, monitor = db.get(Scan, scan_id), extent_of(db, scan_id), db.get(Monitor, monitor_id)
        if monitor is None or monitor.running_scan_id != scan_id:
            return
        decided = [each for one in filter(None, (monitor.last_scan_id, scan_id)) for each in decided_in(db, one)]
    if failure := _failure_of(scan) or (None if extent else _CANCELLED):
        _end(runtime, scan_id, monitor_id, failure)
        return
    assert scan and scan.ended_at and extent
    reviews = {each.finding.fingerprint: each.decision.decision for each in decided}
    follower = Follower(scan_id, scan.ended_at, extent, reviews, scan.record.site is not None)
    sightings = _sightings(runtime, scan)
    while batch := list(islice(sightings, _BATCH)):
        give_way()
        with runtime.write() as db:
            if not (monitor := _lock(db, scan_id, monitor_id)):
                return
            for each in batch:
                follower.meet(db, monitor, each)
    unmet = select(Item.id).where(Item.monitor_id == monitor_id, Item.present, Item.met_in != scan_id)
    ids = (item_id for (item_id,) in runtime.rows_in_batches(unmet, Item.id, 10 * _BATCH))
    while some := list(islice(ids, _BATCH)):
        with runtime.write() as db:
            if not _lock(db, scan_id, monitor_id):
                return
            for item in db.scalars(select(Item).where(Item.id.in_(some))).all():
                if not follower.is_site or extent.found_gone(item.scope):
                    follower.lose(db, item)
                else:
                    item.failure = _NOT_MET
    _end(runtime, scan_id, monitor_id, None)


def catch_up(runtime: Runtime, actor: Actor, monitor_id: str) -> None:
    """Records a small run that has just ended, without waiting for its job."""
    running = select(Scan).join(Monitor, Monitor.running_scan_id == Scan.id).where(Scan.ended_at.is_not(None))
    with runtime.read() as db:
        scan = db.scalar(
            running.where(Monitor.id == monitor_id.replace("\0", " "), Scan.project_id == actor.project_id)
        )
    if scan and not (scan.record.site and scan.record.site.counters.discovered > _MOST_PAGES_IN_A_REQUEST):
        record_run(runtime, scan.id, monitor_id)


def add_point(db: Db, monitor: Monitor, scan_id: str | None, failure: Failure | None) -> Point:
    standing, sections = standings_of(db, monitor, None if failure else scan_id)
    point = Point(
        new_id("run"), clock.now(), scan_id, "failed" if failure else "completed", failure, standing, sections
    )
    monitor.last_run = point
    db.add(Run(id=point.id, monitor_id=monitor.id, point=point, scan_id=scan_id))
    return point


def _lock(db: Db, scan_id: str, monitor_id: str) -> Monitor | None:
    monitor = db.lock(Monitor, monitor_id)
    return monitor if monitor and monitor.running_scan_id == scan_id and not monitor.deleting else None


def _failure_of(scan: Scan | None) -> Failure | None:
    if scan is None or scan.status != "completed":
        return (scan and scan.record.failure) or _CANCELLED
    if scan.record.site and not scan.record.site.counters.completed:
        return Failure("no_page_scanned", "No page could be scanned. The run's pages give the causes.", "fetching")
    return None


def _sightings(runtime: Runtime, scan: Scan) -> Iterator[Sighting]:
    record = scan.record
    findings = select(FindingRow.finding).order_by(FindingRow.position)
    if record.site is None:
        url = normalize_url(scan.target.url if scan.target else "", keep_route=True)
        page = PageRecord("", url, "url", "completed", 1, record.result, record.risk_score, record.summary)
        with runtime.read() as db:
            contents = db.scalar(select(Outcome.contents).where(Outcome.scan_id == scan.id)) or {}
            seen = Sighting(page, page.scope, contents.get(""), db.scalars(findings.where(among(scan.id))).all())
        yield seen
        return
    pages = select(SitePage.number, SitePage).where(SitePage.scan_id == scan.id)
    for _, row in runtime.rows_in_batches(pages, SitePage.number, 10 * _BATCH):
        # What is skipped for another reason is no page of the site: a dead link, a copy, a picture.
        if row.status in ("completed", "failed") or (row.failure and row.failure.code in WARNING_OF):
            with runtime.read() as db:
                found = db.scalars(findings.where(among(scan.id, row.positions))).all()
            yield Sighting(row.present(), row.present().scope, row.content_digest, found)


def _end(runtime: Runtime, scan_id: str, monitor_id: str, failure: Failure | None) -> None:
    with runtime.write() as db:
        if monitor := _lock(db, scan_id, monitor_id):
            point = add_point(db, monitor, scan_id, failure)
            monitor.running_scan_id = None
            if not failure:
                monitor.last_scan_id = scan_id
                queue_digests(db, monitor, point)
            _prune(db, monitor)


def _prune(db: Db, monitor: Monitor) -> None:
    """The scans go. Their points of history stay."""
    kept = select(Run).where(Run.monitor_id == monitor.id, Run.scan_id.is_not(None)).order_by(Run.id.desc())
    for run in db.scalars(kept.offset(db.settings.monitor_runs_kept)).all():
        if run.scan_id != monitor.last_scan_id:
            if (scan := db.get(Scan, run.scan_id)) and not scan.deleting:
                actor = operator(monitor.organization_id, monitor.project_id)
                delete_scan(db, actor, scan.id, "Its monitor keeps only its latest runs.")
            run.scan_id = None


def _record(bench: Workbench, scan_id: str, monitor_id: str) -> None:
    record_run(bench.runtime, scan_id, monitor_id, bench.give_way)


def _give_up(bench: Workbench, scan_id: str, monitor_id: str) -> None:
    _end(bench.runtime, scan_id, monitor_id, _BROKE)


HANDLERS = [Handler(RECORD_RUN, _record, _give_up)]
