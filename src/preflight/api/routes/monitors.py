from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from preflight.api.call import Call, Caller, Cursor, Limit, json_response
from preflight.api.exports import send_export
from preflight.api.routes.shapes import Listing
from preflight.engines.contract import Outcome
from preflight.inventory import issues, items, plans
from preflight.inventory.inputs import ChangeItem, ChangeItems
from preflight.monitors import history, managing, running
from preflight.monitors.exports import ExportName
from preflight.monitors.inputs import ChangeMonitor, CreateMonitor
from preflight.monitors.legal import with_indications
from preflight.monitors.recording import catch_up
from preflight.platform.errors import not_found
from preflight.platform.inputs import Storable
from preflight.platform.paging import Page
from preflight.reports.item_model import Decision, IssueState, ItemRecord
from preflight.reports.model import ScanRecord
from preflight.reports.monitor_model import (
    MonitorIssue,
    MonitorItem,
    MonitorRecord,
    Point,
    Progress,
)
from preflight.standards.rules import AssetType, Severity
from preflight.tenants.access import Scope

router = APIRouter(prefix="/v1/monitors", tags=["Monitors"])
Text = Annotated[str, Query(max_length=500), Storable]


def _current(call: Call, monitor_id: str) -> str:
    catch_up(call.runtime, call.actor, monitor_id)
    return monitor_id


def _found(call: Call, monitor_id: str, scope: Scope = "scans:read") -> str:
    call.actor.require(scope)
    return call.fetch(managing.get_monitor_id, _current(call, monitor_id))


def _change(call: Call, monitor_id: str, ids: list[str], change: ChangeItem) -> list[ItemRecord]:
    wanted = items.ItemFilter(monitor_id=_found(call, monitor_id, "scans:write"))
    return call.change(plans.change_and_present, ids, wanted, change, with_indications)


@router.post("", status_code=201, response_model=MonitorRecord)
def create_monitor(call: Caller, body: CreateMonitor) -> Response:
    """Scans a site or URL on a schedule. The first run is at the schedule's next time. Scope `scans:write`."""
    return call.once(managing.create_monitor, body)


@router.get("", response_model=Page[MonitorRecord])
def list_monitors(call: Caller, project_id: Text = "", cursor: Cursor = None, limit: Limit = 25) -> Response:
    """Scope `scans:read`."""
    return call.read(managing.list_monitors, project_id or call.actor.project_id, call.page(cursor, limit))


@router.get("/{monitor_id}", response_model=MonitorRecord)
def get_monitor(call: Caller, monitor_id: str) -> Response:
    """Scope `scans:read`."""
    return call.read(managing.get_monitor, _current(call, monitor_id))


@router.patch("/{monitor_id}", response_model=MonitorRecord)
def change_monitor(call: Caller, monitor_id: str, body: ChangeMonitor) -> Response:
    """Changes the members that are given. Scope `scans:write`."""
    return json_response(call.change(managing.change_monitor, _current(call, monitor_id), body))


@router.delete("/{monitor_id}", status_code=204)
def delete_monitor(call: Caller, monitor_id: str) -> Response:
    """Erases its login, its history and the items that nobody has worked on. Its scans stay. Scope `scans:write`."""
    call.change(managing.delete_monitor, monitor_id)
    return Response(status_code=204)


@router.post("/{monitor_id}/runs", status_code=202, response_model=ScanRecord)
def start_monitor_run(call: Caller, monitor_id: str) -> Response:
    """Runs it now, compared with its last completed run. One run goes at a time. Scope `scans:write`."""
    return call.once(running.start_run, _current(call, monitor_id))


@router.get("/{monitor_id}/items", response_model=Page[MonitorItem])
def list_monitor_items(
    call: Caller,
    monitor_id: str,
    kind: items.ItemKind | None = None,
    asset_type: AssetType | None = None,
    section: Text = "",
    owner: Text = "",
    decision: Literal[Decision, "none"] | None = None,
    sha256: Text = "",
    search: Text = "",
    sort: items.ItemOrder = "failures",
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """The pages and documents that are present. `search` looks in their addresses. Scope `scans:read`."""
    wanted = items.ItemFilter(search, kind=kind, asset_type=asset_type, stage="present", sha256=sha256)
    wanted = replace(wanted, monitor_id=_found(call, monitor_id), section=section, owner=owner, decision=decision)
    return call.read(items.list_items, call.page(cursor, limit), wanted, sort, with_indications)


@router.patch("/{monitor_id}/items", response_model=Listing[MonitorItem])
def change_monitor_items(call: Caller, monitor_id: str, body: ChangeItems) -> Response:
    """Makes one change to up to 1,000 items: to all, or to none. Scope `scans:write`."""
    return json_response(Listing(_change(call, monitor_id, body.ids, body.change)))


@router.get("/{monitor_id}/items/{item_id}", response_model=MonitorItem)
def get_monitor_item(call: Caller, monitor_id: str, item_id: str) -> Response:
    """Scope `scans:read`."""
    ours, item = _found(call, monitor_id), call.fetch(items.get_item, item_id, with_indications)
    if item.monitor_id != ours:
        raise not_found("item")
    return json_response(item)


@router.patch("/{monitor_id}/items/{item_id}", response_model=MonitorItem)
def change_monitor_item(call: Caller, monitor_id: str, item_id: str, body: ChangeItem) -> Response:
    """Sets the members that are given. Null clears one. Scope `scans:write`."""
    return json_response(_change(call, monitor_id, [item_id], body)[0])


@router.get("/{monitor_id}/issues", response_model=Page[MonitorIssue])
def list_monitor_issues(
    call: Caller,
    monitor_id: str,
    state: IssueState | None = None,
    section: Text = "",
    item_id: Text = "",
    rule_id: Text = "",
    severity: Severity | None = None,
    outcome: Outcome | None = None,
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """Open, fixed and removed ones, the worst first. Scope `scans:read`."""
    wanted = issues.IssueFilter(state, _found(call, monitor_id), section, item_id, rule_id, None, severity, outcome)
    return call.read(issues.list_issues, call.page(cursor, limit), wanted)


@router.get("/{monitor_id}/history", response_model=Page[Point])
def list_monitor_history(call: Caller, monitor_id: str, cursor: Cursor = None, limit: Limit = 25) -> Response:
    """One point for each run, oldest first. Scope `scans:read`."""
    return call.read(history.list_history, _current(call, monitor_id), call.page(cursor, limit))


@router.get("/{monitor_id}/progress", response_model=Progress)
def get_monitor_progress(call: Caller, monitor_id: str, section: Text = "") -> Response:
    """How it stands, and the pace that its target date needs. Scope `scans:read`."""
    return call.read(history.get_progress, _current(call, monitor_id), section)


@router.get("/{monitor_id}/exports/{name}", response_class=Response, responses={200: {"description": "The file."}})
def export_monitor(call: Caller, monitor_id: str, name: ExportName, section: Text = "") -> Response:
    """Every row as it is now. An export is not signed. Scope `reports:read`."""
    return send_export(call.runtime, call.actor, _current(call, monitor_id), name, section or None)
