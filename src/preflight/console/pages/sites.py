"""The pages and issue groups of a site's scan."""

from collections import Counter
from dataclasses import replace

from fastapi import Response

from preflight.api.downloads import send_stored
from preflight.console.file_names import named
from preflight.console.routing import SCAN, page
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.console.wording import DECISIONS, PAGE_STATUSES
from preflight.reports.reviewed import reviewed_page
from preflight.reports.text import readable_url
from preflight.scans.addenda import decided_in
from preflight.scans.reading import get_scan
from preflight.sites import pages


@page(SCAN + "/pages", "scans:read")
def site_pages(visit: Visit) -> Response:
    scan = visit.fetch(get_scan, visit.path["scan_id"]).record
    kind = visit.chosen("kind", ("pages", "documents"))
    found = visit.fetch(
        pages.list_pages,
        scan.id,
        visit.paging(),
        visit.chosen("status", PAGE_STATUSES),
        containing=visit.query.get("search", "").strip(),
        documents=kind == "documents" if kind else None,
        sort="risk" if visit.chosen("sort", ["risk"]) else "found",
    )
    decided = visit.fetch(lambda db, _: decided_in(db, scan.id))
    return visit.show(
        "site_pages.html",
        home=home_of_scan(visit),
        scan=scan,
        pages=replace(found, data=[reviewed_page(each, decided) for each in found.data]),
    )


@page(SCAN + "/groups", "scans:read")
def site_groups(visit: Visit) -> Response:
    scan = visit.fetch(get_scan, visit.path["scan_id"]).record
    groups = visit.fetch(pages.list_issue_groups, scan.id, visit.paging(25))
    decided = visit.fetch(lambda db, _: decided_in(db, scan.id))
    counts = Counter((each.finding.component, each.confirmed) for each in decided if not each.finding.suppression)
    labels = {each.finding.id: DECISIONS["confirm" if each.confirmed else "dismiss"] for each in decided}
    return visit.show(
        "site_groups.html", counts=counts, labels=labels, home=home_of_scan(visit), scan=scan, groups=groups
    )


@page(SCAN + "/pages/{page_id}/report", "reports:read")
def download_page_report(visit: Visit) -> Response:
    download = pages.get_page_report(visit.runtime, visit.actor, visit.path["scan_id"], visit.path["page_id"], "html")
    address = readable_url(visit.fetch(pages.get_page, visit.path["scan_id"], visit.path["page_id"]).url)
    return send_stored(visit.request, visit.runtime.store, named(visit, download, ".html", address))
