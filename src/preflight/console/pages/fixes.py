"""A fix's options and files, and fixing the documents of a site that was checked once."""

from fastapi import Response

from preflight.api.downloads import send_bytes, send_stored
from preflight.console.fix_form import fix_request, report_started
from preflight.console.routing import FIX, SCAN, action, page
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.console.wording import FIX_OPTIONS
from preflight.fixes import admission, reading, web_versions
from preflight.monitors.requests import stored_sign_in
from preflight.retention import requests
from preflight.scans.reading import get_scan


@page(SCAN + "/fix", "scans:write")
def new_site_fix(visit: Visit) -> Response:
    scan = visit.fetch(get_scan, visit.path["scan_id"])
    if not (scan.record.site and (target := scan.target)):
        return visit.go(home_of_scan(visit).link or "")
    asks_sign_in = target.had_login and not visit.fetch(lambda db, _: stored_sign_in(db, target))
    return visit.show("site_fix.html", scan=scan.record, asks_sign_in=asks_sign_in)


@action(SCAN + "/fix", "scans:write", new_site_fix)
def start_site_fix(visit: Visit) -> Response:
    scan, request = visit.fetch(get_scan, visit.path["scan_id"]), fix_request(visit.form, of_one_site=True)
    back = visit.url("items", site=scan.asset_id, kind="documents")
    return report_started(visit, lambda: len(visit.change(admission.fix_all, scan.id, request, stored_sign_in)), back)


@action(FIX + "/options", "scans:write")
def add_fix_option(visit: Visit) -> Response:
    back, item_id = _item_of_fix(visit), visit.fetch(reading.find_fix, visit.path["fix_id"]).item_id
    visit.change(admission.fix_with, item_id, visit.form.choice("option", tuple(FIX_OPTIONS)), stored_sign_in)
    return visit.go(back)


@action(FIX + "/delete", "scans:write")
def delete_fix(visit: Visit) -> Response:
    back = _item_of_fix(visit)
    visit.change(requests.delete_fix, visit.path["fix_id"])
    return visit.go(back, "The fix is deleted.")


@page(FIX + "/file", "reports:read")
def download_fixed(visit: Visit) -> Response:
    return send_stored(visit.request, visit.runtime.store, visit.fetch(reading.get_file, visit.path["fix_id"]))


@page(FIX + "/html", "reports:read")
def download_web_version(visit: Visit) -> Response:
    html, name = web_versions.get_web_version(visit.runtime, visit.engines, visit.actor, visit.path["fix_id"])
    return send_bytes(visit.request, html, "text/html", name)


@page(FIX + "/evidence", "reports:read")
def download_fix_evidence(visit: Visit) -> Response:
    evidence = visit.fetch(reading.get_evidence, visit.path["fix_id"])
    return send_bytes(visit.request, evidence, "application/json", "evidence.json")


def _item_of_fix(visit: Visit) -> str:
    return visit.url("one_item", item_id=visit.fetch(reading.find_fix, visit.path["fix_id"]).item_id)
