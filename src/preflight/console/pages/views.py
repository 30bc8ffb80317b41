"""A scan's pages as a screen reader meets them, and its recordings and embeds."""

from fastapi import Response

from preflight.api.downloads import send_stored
from preflight.console.file_names import named
from preflight.console.routing import SCAN, page
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.platform.errors import not_found
from preflight.platform.paging import Page
from preflight.reports.views import EMBED_KINDS
from preflight.scans import results, views
from preflight.scans.reading import get_scan

EMBEDS_AT_ONCE = 50


@page(SCAN + "/screen-reader", "scans:read")
def scan_view(visit: Visit) -> Response:
    scan = visit.fetch(get_scan, visit.path["scan_id"]).record
    viewed = visit.fetch(views.viewed_pages, scan.id)
    wanted = visit.query.get("address")
    number = next((number for number, name in viewed.items() if wanted in (None, name)), None)
    return visit.show(
        "scan_view.html",
        home=home_of_scan(visit),
        scan=scan,
        viewed=list(viewed.values()),
        wanted=wanted,
        page_view=None if number is None else visit.fetch(views.get_view, scan.id, number),
        has_picture=visit.fetch(results.has_view_picture, scan.id),
    )


@page(SCAN + "/screen-reader/picture", "reports:read")
def view_picture(visit: Visit) -> Response:
    download = visit.fetch(results.get_view_picture, visit.path["scan_id"])
    return send_stored(visit.request, visit.runtime.store, named(visit, download, ".jpg"))


@page(SCAN + "/embeds", "scans:read")
def scan_embeds(visit: Visit) -> Response:
    scan = visit.fetch(get_scan, visit.path["scan_id"]).record
    listed, kind = visit.fetch(views.list_embeds, scan.id), visit.chosen("kind", EMBED_KINDS)
    words = visit.query.get("search", "").strip().casefold()
    found = [
        each
        for each in listed or ()
        if kind in (None, each.kind) and words in " ".join([each.url, each.name or "", *each.pages]).casefold()
    ]
    cursor = visit.query.get("cursor") or "0"
    if not (cursor.isdecimal() and len(cursor) < 10):
        raise not_found("page")
    end = int(cursor) + EMBEDS_AT_ONCE
    shown = Page(found[int(cursor) : end], str(end) if found[end:] else None)
    return visit.show("scan_embeds.html", home=home_of_scan(visit), scan=scan, listed=listed, embeds=shown)
