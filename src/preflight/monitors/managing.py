"""Creating, finding, changing and deleting monitors."""

from dataclasses import replace

from sqlalchemy import delete, select

from preflight.monitors.inputs import ChangeMonitor, CreateMonitor
from preflight.monitors.requests import keep_request, request_of
from preflight.monitors.schedules import next_time
from preflight.monitors.sections import assign_all
from preflight.monitors.standing import standings_of
from preflight.monitors.tables import Issue, Item, Monitor, Run
from preflight.platform import clock
from preflight.platform.errors import invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.jobs import Handler, Job
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.monitor_model import MonitorRecord
from preflight.scans.admission import vet
from preflight.scans.inputs import CreateScan
from preflight.scans.lifecycle import cancel_scan, lock_open_scan
from preflight.tenants.access import Actor, Scope
from preflight.tenants.audit import audit
from preflight.workbench import Workbench

ERASE = Job("monitors.erase", "chores")
_CLEARABLE = ("target_date", "rule_pack_id", "quality_gate", "legal_context")
_BATCH = 2000


def create_monitor(db: Db, actor: Actor, request: CreateMonitor) -> MonitorRecord:
    actor.require("scans:write", request.project_id, request.environment)
    vet(db, actor, request)
    monitor = Monitor(
        id=new_id("mon"),
        organization_id=actor.organization_id,
        project_id=actor.project_id,
        environment=request.environment,
        name=request.name,
        schedule=request.schedule,
        timezone=request.timezone,
        sections=[each.section() for each in request.sections],
        target_date=request.target_date,
        next_run_at=next_time(request.schedule, request.timezone, clock.now()),
    )
    keep_request(db, monitor, request)
    audit(db, actor, "monitor.created", monitor.id)
    return present(db.create(monitor))


def find_monitor(db: Db, actor: Actor, monitor_id: str, scope: Scope = "scans:read") -> Monitor:
    """For a change, it is locked."""
    actor.require(scope)
    monitor = actor.find(db, Monitor, monitor_id, "monitor", lock=scope == "scans:write")
    if monitor.deleting:
        raise not_found("monitor")
    return monitor


def get_monitor(db: Db, actor: Actor, monitor_id: str) -> MonitorRecord:
    return present(find_monitor(db, actor, monitor_id))


def list_monitors(db: Db, actor: Actor, project_id: str, page: PageRequest) -> Page[MonitorRecord]:
    actor.require_listing("scans:read", project_id)
    ours = (Monitor.project_id == project_id, Monitor.environment.in_(actor.environments), ~Monitor.deleting)
    return paginate(db, select(Monitor).where(*ours), (Monitor.id,), page, present)


def change_monitor(db: Db, actor: Actor, monitor_id: str, change: ChangeMonitor) -> MonitorRecord:
    monitor, given = find_monitor(db, actor, monitor_id, "scans:write"), change.given()
    if cleared := [name for name, value in given.items() if value is None and name not in _CLEARABLE]:
        raise invalid(f"{cleared[0]} cannot be null. Leave it out to keep it.", field=cleared[0])
    if of_request := {name: value for name, value in given.items() if name in CreateScan.model_fields}:
        request = request_of(db, monitor).model_copy(update=of_request)
        if request.asset.type != monitor.request["asset"]["type"]:
            raise invalid("A monitor cannot change between a site and one page. Make a new one.", field="asset")
        vet(db, actor, request)
        keep_request(db, monitor, request)
    timing = monitor.schedule, monitor.timezone
    for name in given.keys() & {"name", "schedule", "timezone", "target_date"}:
        setattr(monitor, name, given[name])
    if given.get("paused", monitor.next_run_at is None):
        monitor.next_run_at = None
    elif monitor.next_run_at is None or timing != (monitor.schedule, monitor.timezone):
        monitor.next_run_at = next_time(monitor.schedule, monitor.timezone, clock.now())
    if change.sections is not None and (sections := [each.section() for each in change.sections]) != monitor.sections:
        monitor.sections = sections
        assign_all(db, monitor)
        _recount_last_run(db, monitor)
    audit(db, actor, "monitor.changed", monitor.id, members=sorted(given))
    return present(monitor)


def delete_monitor(db: Db, actor: Actor, monitor_id: str) -> None:
    """Its login goes at once, and its items, issues and history soon after. Its scans stay."""
    monitor = find_monitor(db, actor, monitor_id, "scans:write")
    if monitor.running_scan_id and lock_open_scan(db, monitor.running_scan_id):
        cancel_scan(db, actor, monitor.running_scan_id, "Its monitor was deleted.")
    monitor.deleting, monitor.secrets, monitor.next_run_at = True, None, None
    db.enqueue(ERASE, monitor.id, turn=monitor.organization_id)
    audit(db, actor, "monitor.deleted", monitor.id)


def present(monitor: Monitor) -> MonitorRecord:
    path = f"/v1/monitors/{monitor.id}"
    return MonitorRecord(
        **{name: getattr(monitor, name) for name in MonitorRecord.__dataclass_fields__ if hasattr(Monitor, name)},
        paused=monitor.next_run_at is None,
        has_login=monitor.secrets is not None,
        asset=monitor.request["asset"],
        profiles=monitor.request["profiles"],
        links={"self": path} | {each: f"{path}/{each}" for each in ("runs", "items", "issues", "history", "progress")},
    )


def _recount_last_run(db: Db, monitor: Monitor) -> None:
    """So that a new section has its figures at once. Earlier points keep the sections of their time."""
    if (point := monitor.last_run) and not monitor.running_scan_id:
        _, sections = standings_of(db, monitor, point.scan_id if point.status == "completed" else None)
        monitor.last_run = db.get_one(Run, point.id).point = replace(point, sections=sections)


def _erase(bench: Workbench, monitor_id: str) -> None:
    for table in (Issue, Item):
        batch = select(table.id).where(table.monitor_id == monitor_id).limit(_BATCH)
        while True:
            bench.give_way()
            with bench.runtime.write() as db:
                if not db.change(delete(table).where(table.id.in_(batch))):
                    break
    with bench.runtime.write() as db:
        db.change(delete(Monitor).where(Monitor.id == monitor_id))
    bench.runtime.empty_journal()


HANDLERS = [Handler(ERASE, _erase)]
