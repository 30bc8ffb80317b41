"""Creating, finding, changing and deleting monitors."""

from dataclasses import replace
from typing import Any

from sqlalchemy import select

from preflight.connections.managing import find_connection
from preflight.inventory.items import lock_inventory
from preflight.inventory.leaving import leave_monitor
from preflight.inventory.tables import Item
from preflight.monitors.inputs import ChangeMonitor, CreateMonitor
from preflight.monitors.points import standings_of
from preflight.monitors.requests import SECRET_MEMBERS, connected_asset, keep_request, request_of
from preflight.monitors.schedules import next_time
from preflight.monitors.sections import place_items
from preflight.monitors.tables import Monitor, Run
from preflight.platform import clock, serial
from preflight.platform.errors import invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.jobs import Handler, Job
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.platform.urls import origin_of
from preflight.reports.monitor_model import MonitorRecord
from preflight.scans.admission import vet
from preflight.scans.inputs import CreateScan
from preflight.scans.lifecycle import cancel_scan, lock_open_scan
from preflight.tenants.access import Actor, Scope
from preflight.tenants.audit import audit, differences
from preflight.workbench import Workbench

ERASE = Job("monitors.erase", "chores")
_CLEARABLE = ("target_date", "rule_pack_id", "quality_gate", "legal_context")
_BATCH = 200
# The audit trail says what these were, and what they became.
_OWN = ("name", "schedule", "timezone", "target_date", "sections")


def create_monitor(db: Db, actor: Actor, request: CreateMonitor) -> MonitorRecord:
    actor.require("scans:write", request.project_id, request.environment)
    crawls = True
    if request.connection_id:
        asset, crawls = connected_asset(find_connection(db, actor, request.connection_id, lock=True), request)
        request = request.model_copy(update={"asset": asset})
    elif request.asset is None:
        raise invalid("Give an asset, or a connection_id.", field="asset")
    vet(db, actor, request, crawls=crawls)
    monitor = Monitor(
        connection_id=request.connection_id,
        crawls=crawls,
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
    return _find(db, actor, monitor_id, lock=scope == "scans:write")


def get_monitor_id(db: Db, actor: Actor, monitor_id: str) -> str:
    """For what is about its items, which asks for a scope of its own."""
    return _find(db, actor, monitor_id, lock=False).id


def _find(db: Db, actor: Actor, monitor_id: str, *, lock: bool) -> Monitor:
    monitor = actor.find(db, Monitor, monitor_id, "monitor", lock=lock)
    if monitor.deleting:
        raise not_found("monitor")
    return monitor


def get_monitor(db: Db, actor: Actor, monitor_id: str) -> MonitorRecord:
    return present(find_monitor(db, actor, monitor_id))


def list_monitors(db: Db, actor: Actor, project_id: str, page: PageRequest) -> Page[MonitorRecord]:
    actor.require_listing("scans:read", project_id)
    if actor.sections:  # A site's figures are of all its sections.
        return Page([], None)
    ours = (Monitor.project_id == project_id, Monitor.environment.in_(actor.environments), ~Monitor.deleting)
    return paginate(db, select(Monitor).where(*ours), (Monitor.id,), page, present)


def change_monitor(db: Db, actor: Actor, monitor_id: str, change: ChangeMonitor) -> MonitorRecord:
    monitor, given = find_monitor(db, actor, monitor_id, "scans:write"), change.given()
    if cleared := [name for name, value in given.items() if value is None and name not in _CLEARABLE]:
        raise invalid(f"{cleared[0]} cannot be null. Leave it out to keep it.", field=cleared[0])
    lock_inventory(db, actor.project_id)
    before = _settings_of(monitor)
    if change.asset and change.keep_sign_in and monitor.secrets:
        if origin_of(change.asset.url) != origin_of(monitor.request["asset"]["url"]):
            raise invalid("The sign-in is for another site. Give it again for this one, or go without.", field="url")
        stored = request_of(db, monitor).asset
        given["asset"] = change.asset.model_copy(update={name: getattr(stored, name) for name in SECRET_MEMBERS})
    if of_request := {name: value for name, value in given.items() if name in CreateScan.model_fields}:
        request = request_of(db, monitor).model_copy(update=of_request)
        if request.asset.type != monitor.request["asset"]["type"]:
            raise invalid("A monitor cannot change between a site and one page. Make a new one.", field="asset")
        if monitor.connection_id and change.asset and change.asset.url != monitor.request["asset"]["url"]:
            raise invalid("A monitor with a connection keeps its address. Make a new one for another.", field="url")
        vet(db, actor, request, crawls=monitor.crawls)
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
        place_items(db, monitor)
        _recount_last_run(db, monitor)
    detail = differences(before, _settings_of(monitor))
    if change.asset and not change.keep_sign_in and monitor.secrets:
        detail["sign_in"] = "replaced"
    audit(db, actor, "monitor.changed", monitor.id, **detail)
    return present(monitor)


def delete_monitor(db: Db, actor: Actor, monitor_id: str) -> None:
    """Its login goes at once, and its history and items soon after. Its scans stay, and the items with work on them."""
    monitor = find_monitor(db, actor, monitor_id, "scans:write")
    lock_inventory(db, actor.project_id)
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
        rule_pack_id=monitor.request.get("rule_pack_id"),
        options=monitor.request.get("options", {}),
        links={"self": path} | {each: f"{path}/{each}" for each in ("runs", "items", "issues", "history", "progress")},
    )


def _settings_of(monitor: Monitor) -> dict[str, Any]:
    """Without its secrets."""
    request = {name: value for name, value in monitor.request.items() if name not in ("asset", "options")}
    states = {"paused": monitor.next_run_at is None, "sign_in": monitor.secrets is not None}
    own: dict[str, Any] = serial.plain({name: getattr(monitor, name) for name in _OWN})
    return {**request, **monitor.request["asset"], **monitor.request.get("options", {}), **states, **own}


def _recount_last_run(db: Db, monitor: Monitor) -> None:
    """So that a new section has its figures at once. Earlier points keep the sections of their time."""
    if (point := monitor.last_run) and not monitor.running_scan_id:
        _, sections = standings_of(db, monitor, point.scan_id if point.status == "completed" else None)
        monitor.last_run = db.get_one(Run, point.id).point = replace(point, sections=sections)


def _erase(bench: Workbench, monitor_id: str) -> None:
    while True:
        bench.give_way()
        with bench.runtime.write() as db:
            if (monitor := db.lock(Monitor, monitor_id)) is None:
                break
            lock_inventory(db, monitor.project_id)
            ours = select(Item).filter_by(project_id=monitor.project_id, monitor_id=monitor_id)
            if items := db.scalars(ours.limit(_BATCH)).all():
                leave_monitor(db, items)
            else:
                db.delete(monitor)
    bench.runtime.empty_journal()


HANDLERS = [Handler(ERASE, _erase)]
