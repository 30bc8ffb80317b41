"""Sites: their progress, their runs and their settings."""

from typing import get_args

from fastapi import Response
from sqlalchemy import select

from preflight.api.exports import send_export
from preflight.console import monitor_form
from preflight.console.charts import chart_of
from preflight.console.filters import require_section, scope_of
from preflight.console.routing import MONITOR, PROJECT, action, page
from preflight.console.scan_form import sign_in_from
from preflight.console.standing import tally_of
from preflight.console.visit import Visit
from preflight.fixes.reading import count_under_way
from preflight.inventory.items import ItemFilter
from preflight.monitors import history, managing, running
from preflight.monitors.exports import ExportName
from preflight.monitors.inputs import ChangeMonitor
from preflight.monitors.recording import catch_up
from preflight.monitors.requests import SECRET_MEMBERS
from preflight.monitors.sections import unmatched_paths
from preflight.monitors.single_checks import list_single_checks
from preflight.monitors.tables import Monitor
from preflight.platform.errors import conflict, not_found
from preflight.platform.paging import PageRequest
from preflight.platform.runtime import Db
from preflight.policy.registry import catalog_of
from preflight.policy.rule_packs import list_rule_packs
from preflight.reports.monitor_model import MonitorRecord, Standing
from preflight.scans.tables import Scan
from preflight.standards.profiles import Profile


@page(PROJECT + "/monitors", "scans:read")
def monitors(visit: Visit) -> Response:
    checks = visit.fetch(list_single_checks, visit.paging(20))
    return visit.show("monitors.html", monitors=scope_of(visit).monitors, checks=checks)


@page(MONITOR, "scans:read")
def monitor_progress(visit: Visit) -> Response:
    monitor, section = _opened(visit)
    points = visit.fetch(history.recent_points, monitor.id)
    runs = [(each, standing) for each in points if (standing := history.standing_in(each, section))]
    # A failed run leaves a gap in the lines.
    known = [None if each.failure else standing for each, standing in runs]
    shares = {kind.capitalize(): [_share_passing(each, kind) for each in known] for kind in ("pages", "documents")}
    failures = {
        "All": [each.open_failures if each else None for each in known],
        "Blocker or critical": list(map(_worst, known)),
    }
    with visit.runtime.read() as db:
        listed = select(Scan.id).where(Scan.id.in_([each.scan_id for each in points if each.scan_id]), ~Scan.deleting)
        kept, scan = set(db.scalars(listed)), db.get(Scan, monitor.running_scan_id or "")
    return _show(
        *(visit, "monitor_progress.html", monitor, section),
        runs=runs,
        kept=kept,
        running=scan.record if scan and not scan.deleting else None,
        progress=history.progress_of(points, section, monitor.target_date),
        charts={"Passing, in %": chart_of(shares, top=100), "Open failures": chart_of(failures)},
        counts=visit.fetch(tally_of, ItemFilter(monitor_id=monitor.id, section=section)),
        under_way=visit.fetch(count_under_way),
    )


@action(MONITOR + "/runs", "scans:write", monitor_progress)
def run_monitor(visit: Visit) -> Response:
    visit.change(running.start_run, _opened(visit)[0].id)
    return visit.go(visit.back_or(visit.url("monitor_progress")), "The site is being checked.")


@page(MONITOR + "/exports/{export}", "reports:read")
def download_export(visit: Visit) -> Response:
    monitor, section = _opened(visit)
    if not (name := next((each for each in get_args(ExportName) if each == visit.path["export"]), None)):
        raise not_found("export")
    return send_export(visit.runtime, visit.actor, monitor.id, name, section)


@page(MONITOR + "/settings", "scans:write")
def monitor_settings(visit: Visit) -> Response:
    monitor = _opened(visit)[0]
    with visit.runtime.read() as db:
        packs = list_rule_packs(db, visit.actor, monitor.project_id, PageRequest("monitor", limit=1000)).data
        unmatched = unmatched_paths(db, db.get_one(Monitor, monitor.id)) if monitor.last_scan_id else []
        standards = _standards(db, monitor)
    choices = {"": "None"} | {each.id: each.name for each in packs}
    return _show(visit, "monitor_settings.html", monitor, None, packs=choices, unmatched=unmatched, standards=standards)


@action(MONITOR + "/settings", "scans:write", monitor_settings)
def save_monitor(visit: Visit) -> Response:
    form = visit.form
    with visit.runtime.write() as db:
        monitor = managing.present(managing.find_monitor(db, visit.actor, visit.path["monitor_id"], "scans:write"))
        if "was" in form and form.text("was") != monitor_form.mark_of(monitor):
            raise conflict(
                "conflict", "Someone has saved these settings since you looked. Save again to replace theirs."
            )
        change = monitor_form.monitor_members(form) | monitor_form.site_change(form, monitor)
        managing.change_monitor(
            db, visit.actor, monitor.id, ChangeMonitor.model_validate(change | {"paused": form.ticked("paused")})
        )
    return visit.go(visit.url("monitor_settings"), "The settings are saved. They hold from the next check on.")


@action(MONITOR + "/login", "scans:write", monitor_settings)
def save_monitor_login(visit: Visit) -> Response:
    monitor, typed = _opened(visit)[0], sign_in_from(visit.form)
    login = {name: typed[name] for name in SECRET_MEMBERS if typed.get(name)}
    visit.change(managing.change_monitor, monitor.id, ChangeMonitor.model_validate({"asset": monitor.asset | login}))
    return visit.go(visit.url("monitor_settings"), "The sign-in is saved." if login else "The site has no sign-in now.")


@action(MONITOR + "/delete", "scans:write", monitor_settings)
def delete_monitor(visit: Visit) -> Response:
    visit.change(managing.delete_monitor, visit.path["monitor_id"])
    return visit.go(
        visit.url("monitors"), "The site is no longer watched. Its checks, and all that people worked on, stay."
    )


def _opened(visit: Visit) -> tuple[MonitorRecord, str | None]:
    """With the section that the address asks for."""
    catch_up(visit.runtime, visit.actor, visit.path["monitor_id"])
    monitor = visit.fetch(managing.get_monitor, visit.path["monitor_id"])
    section = visit.query.get("section") or None
    require_section(section, [each.name for each in monitor.sections])
    return monitor, section


def _standards(db: Db, monitor: MonitorRecord) -> dict[str, Profile]:
    """By selector. Its own stay as they are written, so that saving moves none to another version."""
    catalog = catalog_of(db.settings)
    own = {each: profile for each in monitor.profiles if (profile := catalog.resolve(each))}
    offered = catalog.selectable("url" if monitor.asset["type"] == "url" else None)
    return own | {each.id: each for each in offered if catalog.resolve(each.name) == each and each not in own.values()}


def _show(visit: Visit, template: str, monitor: MonitorRecord, part: str | None, **context: object) -> Response:
    return visit.show(template, monitor=monitor, part=part, forms_of=monitor_form, **context)


def _share_passing(standing: Standing | None, kind: str) -> int | None:
    """Rounded down, so that 100 means all."""
    whole, clean, in_review = (getattr(standing, kind + each, 0) for each in ("", "_without_failures", "_in_review"))
    return 100 * (clean - in_review) // whole if whole else None


def _worst(standing: Standing | None) -> int | None:
    return standing.by_severity["blocker"] + standing.by_severity["critical"] if standing else None
