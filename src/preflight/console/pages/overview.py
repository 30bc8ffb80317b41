"""A project taken as a whole: its trend, its inventory and its scans."""

from typing import get_args

from fastapi import Response

from preflight.console.charts import chart_of
from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.fixes.admission import fixable_among
from preflight.platform.inputs import Environment
from preflight.platform.paging import PageRequest
from preflight.retention import requests
from preflight.scans.history import common_issues, project_history
from preflight.scans.inventory import list_assets
from preflight.scans.reading import list_scans

# Each with its number of points, and the days between them.
SPANS = {"30 days": (31, 1), "6 months": (27, 7), "2 years": (27, 28)}
SHOWN = 6


@page(PROJECT, "scans:read")
def overview(visit: Visit) -> Response:
    span = visit.chosen("span", SPANS) or "30 days"
    history = visit.fetch(project_history, *SPANS[span])
    risk = {"Highest": [day.highest_risk for day in history], "Average": [day.mean_risk for day in history]}
    findings = {
        "Failures": [day.failures if day.assets else None for day in history],
        "Needs review": [day.needs_review if day.assets else None for day in history],
    }
    return visit.show(
        "overview.html",
        spans=SPANS,
        span=span,
        history=history,
        charts={"Risk": chart_of(risk, top=100), "Open findings": chart_of(findings)},
        assets=visit.fetch(list_assets, visit.actor.project_id, PageRequest("overview", limit=SHOWN), "risk").data,
        issues=visit.fetch(common_issues, SHOWN),
    )


@page(PROJECT + "/inventory", "scans:read")
def inventory(visit: Visit) -> Response:
    order, search = visit.chosen("sort", ["recent"]), visit.query.get("search", "").strip()
    assets = visit.fetch(list_assets, visit.actor.project_id, visit.paging(), "recent" if order else "risk", search)
    results = [each.result_scan_id for each in assets.data if each.result_scan_id]
    fixable = visit.fetch(fixable_among, results) if visit.can("scans:write") else set()
    return visit.show("inventory.html", assets=assets, fixable=fixable)


@page(PROJECT + "/scans", "scans:read")
def scans(visit: Visit) -> Response:
    environments: tuple[Environment, ...] = get_args(Environment)
    environment, asset_id = visit.chosen("environment", environments), visit.query.get("asset")
    found = visit.fetch(list_scans, visit.actor.project_id, visit.paging(), environment=environment, asset_id=asset_id)
    return visit.show("scans.html", scans=found, of_one=found.data[0] if asset_id and found.data else None)


@action(PROJECT + "/inventory/{asset_id}/delete", "scans:write")
def delete_asset(visit: Visit) -> Response:
    visit.change(requests.delete_asset, visit.path["asset_id"])
    return visit.go(visit.url("inventory"), "It is deleted, with all its scans.")
