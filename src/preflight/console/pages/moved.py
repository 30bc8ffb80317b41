"""Addresses that people have in mail and in bookmarks. Each leads to the page that now shows the same."""

from fastapi import Response

from preflight.console.filters import listed
from preflight.console.routing import FIX, MONITOR, PROJECT, page
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.fixes.reading import get_fix
from preflight.inventory.items import find_item
from preflight.monitors.managing import get_monitor
from preflight.platform.errors import not_found
from preflight.scans.reading import get_scan, list_scans


@page(PROJECT + "/inventory", "scans:read")
def moved_inventory(visit: Visit) -> Response:
    return visit.go(visit.url("items", search=visit.query.get("search")))


@page(PROJECT + "/scans", "scans:read")
def moved_scans(visit: Visit) -> Response:
    if not (asset_id := visit.query.get("asset")):
        return visit.go(visit.url("items", sort="newest", environment=visit.query.get("environment")))
    if not (scans := visit.fetch(list_scans, visit.actor.project_id, visit.paging(1), asset_id=asset_id).data):
        raise not_found("asset")
    return visit.go(home_of_scan(visit, scans[0].id).link or "")


@page(PROJECT + "/fixes", "scans:read")
def moved_fixes(visit: Visit) -> Response:
    site = visit.fetch(get_scan, visit.query["scan"]).asset_id if visit.query.get("scan") else None
    return visit.go(visit.url("items", kind="documents", site=site))


@page(FIX, "scans:read")
def moved_fix(visit: Visit) -> Response:
    return visit.go(visit.url("one_item", item_id=visit.fetch(get_fix, visit.path["fix_id"]).item_id))


@page(MONITOR + "/items", "scans:read")
def moved_monitor_items(visit: Visit) -> Response:
    return visit.go(visit.url("items", **_of_monitor(visit)))


@page(MONITOR + "/items/{item_id}", "scans:read")
def moved_monitor_item(visit: Visit) -> Response:
    return visit.go(visit.url("one_item", item_id=visit.fetch(find_item, visit.path["item_id"]).id))


@page(MONITOR + "/issues", "scans:read")
def moved_monitor_issues(visit: Visit) -> Response:
    query = _of_monitor(visit)
    return visit.go(visit.url("issues", **query | {"outcome": query["outcome"].replace("needs_review", "waiting")}))


def _of_monitor(visit: Visit) -> dict[str, str]:
    return listed(visit) | {"site": visit.fetch(get_monitor, visit.path["monitor_id"]).id}
