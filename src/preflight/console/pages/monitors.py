"""Monitors: their progress, pages and documents, issues and settings."""

from dataclasses import replace
from typing import Any, get_args

from fastapi import Response

from preflight.api.exports import send_export
from preflight.console import monitor_form
from preflight.console.charts import chart_of
from preflight.console.routing import PROJECT, action, page
from preflight.console.scan_form import web_asset
from preflight.console.visit import Visit
from preflight.engines.common.wording import counted
from preflight.engines.contract import Outcome
from preflight.monitors import history, issues, items, managing, running
from preflight.monitors.exports import ExportName
from preflight.monitors.inputs import ChangeItem, ChangeMonitor
from preflight.monitors.recording import catch_up
from preflight.monitors.requests import SECRET_MEMBERS
from preflight.platform.errors import invalid, not_found
from preflight.reports.monitor_model import Decision, IssueState, MonitorRecord, Standing
from preflight.standards.rules import SEVERITIES

MONITOR = PROJECT + "/monitors/{monitor_id}"
ITEM = MONITOR + "/items/{item_id}"
_DECIDED: tuple[Any, ...] = (*get_args(Decision), "none")


@page(PROJECT + "/monitors", "scans:read")
def monitors(visit: Visit) -> Response:
    found = visit.fetch(managing.list_monitors, visit.actor.project_id, visit.paging())
    return visit.show("monitors.html", monitors=found, forms_of=monitor_form)


@page(MONITOR, "scans:read")
def monitor_progress(visit: Visit) -> Response:
    monitor, section = _opened(visit)
    points = visit.fetch(history.recent_points, monitor.id)
    runs = [(each, standing) for each in points if (standing := history.standing_in(each, section))]
    # A failed run leaves a gap in the lines.
    known = [None if each.failure else standing for each, standing in runs]
    shares = {
        "Pages": [_share(each.pages_without_failures, each.pages) if each else None for each in known],
        "Documents": [_share(each.documents_without_failures, each.documents) if each else None for each in known],
    }
    failures = {
        "All": [each.open_failures if each else None for each in known],
        "Blocker or critical": list(map(_worst, known)),
    }
    charts = {"No failure, in %": chart_of(shares, top=100), "Open failures": chart_of(failures)}
    progress = history.progress_of(points, section, monitor.target_date)
    return _show(visit, "monitor_progress.html", monitor, section, runs=runs, progress=progress, charts=charts)


@action(MONITOR + "/runs", "scans:write", monitor_progress)
def run_monitor(visit: Visit) -> Response:
    visit.change(running.start_run, _opened(visit)[0].id)
    return visit.go(visit.url("monitor_progress"), "The run has started.")


@page(MONITOR + "/items", "scans:read")
def monitor_items(visit: Visit) -> Response:
    monitor, section = _opened(visit)
    texts: dict[str, Any] = {name: visit.query.get(name, "").strip() for name in ("sha256", "search")}
    kind, decision = visit.chosen("kind", get_args(items.ItemKind)), visit.chosen("decided", _DECIDED)
    wanted = items.ItemFilter(kind, section=section, decision=decision, owner=visit.query.get("of"), **texts)
    sort: items.ItemOrder = visit.chosen("sort", get_args(items.ItemOrder)) or "failures"
    found = visit.fetch(items.list_items, monitor.id, visit.paging(), wanted, sort)
    return _show(visit, "monitor_items.html", monitor, section, items=found)


@action(MONITOR + "/items", "scans:write", monitor_items)
def decide_items(visit: Visit) -> Response:
    ids = visit.form.texts("shown" if visit.form.ticked("all") else "ids")
    change = monitor_form.item_change(visit.form, keep_empty=False)
    if not ids:
        raise invalid("Tick at least one page or document.")
    if not change:
        raise invalid("Give a decision, a due date or an owner.", field="decision")
    visit.change(items.change_items, visit.path["monitor_id"], ids, ChangeItem.model_validate(change))
    return visit.go(visit.back_or(visit.url("monitor_items")), f"The change is saved for {counted(len(ids), 'item')}.")


@page(ITEM, "scans:read")
def monitor_item(visit: Visit) -> Response:
    monitor, _ = _opened(visit)
    item = visit.fetch(items.get_item, monitor.id, visit.path["item_id"])
    found = visit.fetch(issues.list_issues, monitor.id, visit.paging(), issues.IssueFilter(item_id=item.id))
    return _show(visit, "monitor_item.html", monitor, None, entry=item, issues=found)


@action(ITEM, "scans:write", monitor_item)
def save_item(visit: Visit) -> Response:
    monitor_id, item_id = visit.path["monitor_id"], visit.path["item_id"]
    change = monitor_form.item_change(visit.form, keep_empty=True)
    # An owner that only repeats the section's must go on following it.
    if change["owner"] == visit.fetch(items.get_item, monitor_id, item_id).owner:
        del change["owner"]
    visit.change(items.change_items, monitor_id, [item_id], ChangeItem.model_validate(change))
    return visit.go(visit.url("monitor_item"), "It is saved.")


@page(MONITOR + "/issues", "scans:read")
def monitor_issues(visit: Visit) -> Response:
    monitor, section = _opened(visit)
    wanted = issues.IssueFilter(visit.chosen("state", get_args(IssueState)) or "open", section)
    outcome = visit.chosen("outcome", get_args(Outcome))
    wanted = replace(wanted, severity=visit.chosen("severity", SEVERITIES), outcome=outcome)
    found = visit.fetch(issues.list_issues, monitor.id, visit.paging(), wanted)
    return _show(visit, "monitor_issues.html", monitor, section, issues=found)


@page(MONITOR + "/exports/{export}", "reports:read")
def download_export(visit: Visit) -> Response:
    monitor, section = _opened(visit)
    if not (name := next((each for each in get_args(ExportName) if each == visit.path["export"]), None)):
        raise not_found("export")
    return send_export(visit.runtime, visit.actor, monitor.id, name, section)


@page(MONITOR + "/settings", "scans:write")
def monitor_settings(visit: Visit) -> Response:
    return _show(visit, "monitor_settings.html", _opened(visit)[0], None)


@action(MONITOR + "/settings", "scans:write", monitor_settings)
def save_monitor(visit: Visit) -> Response:
    change = monitor_form.monitor_members(visit.form) | {"paused": visit.form.ticked("paused")}
    visit.change(managing.change_monitor, visit.path["monitor_id"], ChangeMonitor.model_validate(change))
    return visit.go(visit.url("monitor_settings"), "The monitor is saved.")


@action(MONITOR + "/login", "scans:write", monitor_settings)
def save_monitor_login(visit: Visit) -> Response:
    monitor, typed = _opened(visit)[0], web_asset(visit.form, "url")
    login = {name: typed[name] for name in SECRET_MEMBERS if typed.get(name)}
    visit.change(managing.change_monitor, monitor.id, ChangeMonitor.model_validate({"asset": monitor.asset | login}))
    return visit.go(
        visit.url("monitor_settings"), "The login is saved." if login else "The monitor has no sign-in now."
    )


@action(MONITOR + "/delete", "scans:write", monitor_settings)
def delete_monitor(visit: Visit) -> Response:
    visit.change(managing.delete_monitor, visit.path["monitor_id"])
    return visit.go(visit.url("monitors"), "The monitor is deleted. Its scans are still there.")


def _opened(visit: Visit) -> tuple[MonitorRecord, str | None]:
    """With the section that the address asks for."""
    catch_up(visit.runtime, visit.actor, visit.path["monitor_id"])
    monitor = visit.fetch(managing.get_monitor, visit.path["monitor_id"])
    return monitor, visit.chosen("section", [each.name for each in monitor.sections])


def _show(visit: Visit, template: str, monitor: MonitorRecord, part: str | None, **context: object) -> Response:
    return visit.show(template, monitor=monitor, part=part, forms_of=monitor_form, share=_share, **context)


def _share(part: int, whole: int) -> int | None:
    """Rounded down, so that 100 means all."""
    return 100 * part // whole if whole else None


def _worst(standing: Standing | None) -> int | None:
    return standing.by_severity["blocker"] + standing.by_severity["critical"] if standing else None
