"""Starts a monitor's runs, by hand and by the clock."""

from datetime import timedelta

import structlog
from sqlalchemy import select

from preflight.monitors.managing import find_monitor
from preflight.monitors.points import add_failed_point
from preflight.monitors.requests import request_of
from preflight.monitors.schedules import next_time
from preflight.monitors.tables import Monitor
from preflight.platform import clock
from preflight.platform.errors import Outage, Refusal, conflict
from preflight.platform.jobs import Handler, Job
from preflight.platform.runtime import Db, Runtime
from preflight.reports.model import Failure, ScanRecord
from preflight.scans.admission import create_scan
from preflight.scans.comparable import kind_of
from preflight.scans.tables import Scan
from preflight.tenants.access import Actor, operator
from preflight.workbench import Workbench

log = structlog.get_logger()
START_DUE = Job("monitors.start-due", "chores")
SCHEDULE = {START_DUE: timedelta(minutes=1)}
_BROKE = Failure(
    "service_unavailable",
    "The run could not be started, because of an internal error. Ask the operator to look at its log.",
    "intake",
)


def start_run(db: Db, actor: Actor, monitor_id: str) -> ScanRecord:
    monitor = find_monitor(db, actor, monitor_id, "scans:write")
    if monitor.running_scan_id:
        raise conflict("scan_state_conflict", "A run of this monitor is under way. Wait for it to end, or cancel it.")
    request = request_of(db, monitor)
    last = db.get(Scan, monitor.last_scan_id) if monitor.last_scan_id else None
    if (
        last
        and not last.deleting
        and last.record.comparison_kind() == kind_of(db, actor, request, crawls=monitor.crawls)
    ):
        options = request.options.model_copy(update={"compare_to_baseline": last.id})
        request = request.model_copy(update={"options": options})
    record = create_scan(db, actor, request, monitor.id, monitor.connection_id, crawls=monitor.crawls)
    monitor.running_scan_id = record.id
    return record


def start_due(bench: Workbench) -> None:
    due = select(Monitor.id).where(Monitor.next_run_at <= clock.now())
    for (monitor_id,) in bench.runtime.rows_in_batches(due, Monitor.id, 100):
        try:
            _start_or_record_why_not(bench.runtime, monitor_id)
        except Outage:
            raise
        except Exception:
            # One broken monitor must not keep the others from running.
            log.exception("monitor_not_started", monitor_id=monitor_id)


def _start_or_record_why_not(runtime: Runtime, monitor_id: str) -> None:
    try:
        _start_if_due(runtime, monitor_id, None)
    except Outage:
        raise
    except Refusal as refusal:
        # A full queue empties, and the next minute tries again.
        if refusal.status != 429 or refusal.code != "rate_limited":
            _start_if_due(runtime, monitor_id, Failure(refusal.code, refusal.message, "intake"))
    except Exception:
        _start_if_due(runtime, monitor_id, _BROKE)
        raise


def _start_if_due(runtime: Runtime, monitor_id: str, refused: Failure | None) -> None:
    """The next time counts from now, so one run makes up for all that were missed."""
    with runtime.write() as db:
        monitor, now = db.lock(Monitor, monitor_id), clock.now()
        if monitor is None or monitor.next_run_at is None or monitor.next_run_at > now:
            return
        monitor.next_run_at = next_time(monitor.schedule, monitor.timezone, now)
        if refused:
            add_failed_point(db, monitor, None, refused)
        elif not monitor.running_scan_id:
            start_run(db, operator(monitor.organization_id, monitor.project_id), monitor.id)


HANDLERS = [Handler(START_DUE, start_due)]
