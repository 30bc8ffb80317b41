"""Adds a run that has ended to its monitor's history. Its scan has already brought the items up to date."""

from sqlalchemy import select

from preflight.inventory.items import lock_inventory
from preflight.inventory.leaving import leave_monitor
from preflight.inventory.tables import Item
from preflight.monitors.digests import queue_digests
from preflight.monitors.outages import judge_reach
from preflight.monitors.points import add_failed_point, add_point
from preflight.monitors.sections import place_items
from preflight.monitors.tables import Monitor, Run
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Db, Runtime
from preflight.reports.model import Failure
from preflight.retention.requests import delete_scan
from preflight.scans.jobs import RECORD_RUN
from preflight.scans.tables import Scan
from preflight.tenants.access import Actor, operator
from preflight.workbench import Workbench

# A caller who has seen such a run end finds it recorded.
_MOST_PAGES_IN_A_REQUEST = 500
_PLACED_AT_ONCE = 200
_CANCELLED = Failure("cancelled", "The run was cancelled or deleted.", "scanning")
_BROKE = Failure(
    "engine_unavailable",
    "The run could not be recorded, because of an internal error. Please report this.",
    "reporting",
)


def record_run(runtime: Runtime, scan_id: str, monitor_id: str) -> None:
    """It may be cut off and repeated."""
    while True:
        with runtime.write() as db:
            if not (monitor := _lock(db, scan_id, monitor_id)):
                return
            if not place_items(db, monitor, _PLACED_AT_ONCE):
                _end(db, monitor, db.get(Scan, scan_id), scan_id)
                return


def catch_up(runtime: Runtime, actor: Actor, monitor_id: str | None = None) -> None:
    """Records the small runs that have just ended, of one monitor or of all, without waiting for their jobs."""
    ended = select(Scan).join(Monitor, Monitor.running_scan_id == Scan.id).where(Scan.ended_at.is_not(None))
    with runtime.read() as db:
        scans = db.scalars(ended.where(Monitor.project_id == actor.project_id)).all()
    for scan in scans:
        is_small = not (scan.record.site and scan.record.site.counters.discovered > _MOST_PAGES_IN_A_REQUEST)
        if is_small and scan.monitor_id and monitor_id in (None, scan.monitor_id):
            record_run(runtime, scan.id, scan.monitor_id)


def _lock(db: Db, scan_id: str, monitor_id: str) -> Monitor | None:
    monitor = db.lock(Monitor, monitor_id)
    if monitor is None or monitor.running_scan_id != scan_id or monitor.deleting:
        return None
    lock_inventory(db, monitor.project_id)
    return monitor


def _end(db: Db, monitor: Monitor, scan: Scan | None, scan_id: str) -> None:
    failure: Failure | None = (scan.record.failure if scan else None) or _CANCELLED
    warning = None
    if scan and scan.status == "completed" and not scan.deleting:
        if scan.record.site is None:
            # The monitor may have been turned to another page.
            others = select(Item).filter_by(project_id=monitor.project_id, monitor_id=monitor.id)
            leave_monitor(db, db.scalars(others.where(Item.met_in.is_distinct_from(scan_id))).all())
        failure, warning = judge_reach(db, monitor)
    if failure:
        add_failed_point(db, monitor, scan_id, failure)
    else:
        monitor.last_scan_id = scan_id
        queue_digests(db, monitor, add_point(db, monitor, scan_id, warning))
    monitor.running_scan_id = None
    _prune(db, monitor)


def _prune(db: Db, monitor: Monitor) -> None:
    """The scans go. Their points of history stay, and so does all that people did."""
    kept = select(Run).where(Run.monitor_id == monitor.id, Run.scan_id.is_not(None)).order_by(Run.id.desc())
    for run in db.scalars(kept.offset(db.settings.monitor_runs_kept)).all():
        if run.scan_id != monitor.last_scan_id:
            if (scan := db.get(Scan, run.scan_id)) and not scan.deleting:
                actor = operator(monitor.organization_id, monitor.project_id)
                delete_scan(db, actor, scan.id, "Its monitor keeps only its latest runs.")
            run.scan_id = None


def _record(bench: Workbench, scan_id: str, monitor_id: str) -> None:
    record_run(bench.runtime, scan_id, monitor_id)


def _give_up(bench: Workbench, scan_id: str, monitor_id: str) -> None:
    with bench.runtime.write() as db:
        if monitor := _lock(db, scan_id, monitor_id):
            add_failed_point(db, monitor, scan_id, _BROKE)
            monitor.running_scan_id = None


HANDLERS = [Handler(RECORD_RUN, _record, _give_up)]
