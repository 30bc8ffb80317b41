"""One scan: its progress or result, its coverage, its comparison with another, and its downloads."""

from dataclasses import replace

from fastapi import Response

from preflight.api.downloads import send_bytes, send_stored
from preflight.console.file_names import file_name, named
from preflight.console.routing import SCAN, action, page
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.platform.errors import not_found
from preflight.reports.formats import FORMATS
from preflight.reports.model import Report
from preflight.reports.overview import coverage_of, overview_of
from preflight.reports.reviewed import standing_decisions
from preflight.reports.wording import leniency_of
from preflight.retention import requests
from preflight.scans import lifecycle, results, reviews
from preflight.scans.addenda import reviews_of
from preflight.scans.baselines import diff_scans
from preflight.scans.comparable import comparable_scans, findings_with
from preflight.scans.reading import get_scan, require_result
from preflight.scans.subjects import UNNAMED
from preflight.uploads.intents import kept_upload, retained_until

MAX_COMPARED = 100


@page(SCAN, "scans:read")
def scan_summary(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        scan = get_scan(db, visit.actor, visit.path["scan_id"])
        if scan.ended_at is None:
            state = {"stopping": scan.stopping, "progress": scan.progress}
            return visit.show("scan_progress.html", home=home_of_scan(visit), scan=scan.record, **state)
        report = reviews.reviewed_report(db, scan) if scan.record.result else Report(scan=scan.record)
        source = kept_upload(db, scan.upload_id)
    # The gate was judged before any review.
    overview = replace(overview_of([report]), leniency=leniency_of(scan.record))
    shown = _as_in_the_report(report) | {"overview": overview}
    return visit.show(
        "scan_summary.html",
        home=home_of_scan(visit),
        source=source,
        kept_until=source and retained_until(source),
        sealed=scan.record,
        **shown,
    )


@page(SCAN + "/coverage", "scans:read")
def scan_coverage(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        report = reviews.reviewed_report(db, require_result(get_scan(db, visit.actor, visit.path["scan_id"])))
    return visit.show("scan_coverage.html", home=home_of_scan(visit), **_as_in_the_report(report))


@page(SCAN + "/compare", "scans:read")
def scan_comparison(visit: Visit) -> Response:
    scan = require_result(visit.fetch(get_scan, visit.path["scan_id"])).record
    alike = visit.fetch(comparable_scans, scan.asset_key, scan.comparison_kind())
    others = [each for each in alike if each.sequence_number < scan.sequence_number]
    if scan.asset_key == UNNAMED and scan.asset:
        # Through the API, all unnamed pages share this key, so only the very same page is known to be this one.
        others = [each for each in others if each.asset and each.asset["sha256"] == scan.asset["sha256"]]
    baseline_id = visit.query.get("baseline") or scan.options.compare_to_baseline
    if baseline_id and baseline_id > scan.id:
        return visit.go(visit.url("scan_comparison", scan_id=baseline_id, baseline=scan.id))
    if not visit.query.get("baseline") and baseline_id not in {each.id for each in others}:
        baseline_id = others[0].id if others else None
    changes, decisions = {}, {}
    if baseline_id:
        diff = visit.fetch(diff_scans, scan.id, baseline_id)
        with visit.runtime.read() as db:
            decisions = standing_decisions([*reviews_of(db, baseline_id), *reviews_of(db, scan.id)])
        for state in ("new", "resolved", "removed", "unchecked", "not_compared", "recurring"):
            fingerprints = getattr(diff, state)
            holder = baseline_id if state in ("resolved", "removed", "unchecked") else scan.id
            listed = visit.fetch(findings_with, holder, fingerprints[:MAX_COMPARED])
            if fingerprints or state in ("new", "resolved", "recurring"):
                changes[state] = len(fingerprints), [(holder, each) for each in listed]
    return visit.show(
        "scan_comparison.html",
        home=home_of_scan(visit),
        scan=scan,
        others=others,
        baseline_id=baseline_id,
        changes=changes,
        decisions=decisions,
    )


@page(SCAN + "/downloads", "reports:read")
def scan_downloads(visit: Visit) -> Response:
    return visit.show(
        "scan_downloads.html",
        home=home_of_scan(visit),
        scan=require_result(visit.fetch(get_scan, visit.path["scan_id"])).record,
    )


@page(SCAN + "/reports/{format}", "reports:read")
def download_report(visit: Visit) -> Response:
    for name in FORMATS:
        if name == visit.path["format"]:
            download = visit.fetch(results.get_report, visit.path["scan_id"], name)
            return send_stored(visit.request, visit.runtime.store, named(visit, download, FORMATS[name].suffix))
    raise not_found("report format")


@page(SCAN + "/reviewed/{format}", "reports:read")
def download_reviewed_acr(visit: Visit) -> Response:
    for name in ("acr", "openacr"):
        if name == visit.path["format"]:
            scan_id, kind = visit.path["scan_id"], FORMATS[name]
            content = visit.fetch(reviews.reviewed_acr, scan_id, name)
            return send_bytes(visit.request, content, kind.media_type, file_name(visit, f"-reviewed{kind.suffix}"))
    raise not_found("report format")


@page(SCAN + "/screenshot", "reports:read")
def download_screenshot(visit: Visit) -> Response:
    download = visit.fetch(results.get_screenshot, visit.path["scan_id"])
    return send_stored(visit.request, visit.runtime.store, named(visit, download, ".png"))


@action(SCAN + "/cancel", "scans:write", scan_summary)
def cancel_scan(visit: Visit) -> Response:
    visit.change(lifecycle.cancel_scan, visit.path["scan_id"])
    return visit.go(visit.url("scan_summary"))


@action(SCAN + "/delete", "scans:write", scan_summary)
def delete_scan(visit: Visit) -> Response:
    home = home_of_scan(visit)
    visit.change(requests.delete_scan, visit.path["scan_id"])
    return visit.go(
        visit.url("items") if "/items" in (home.link or "") else home.link or "",
        "The scan is deleted, with its findings and reports.",
    )


@action(SCAN + "/delete-source", "scans:write", scan_summary)
def delete_source(visit: Visit) -> Response:
    visit.change(requests.delete_upload, visit.fetch(get_scan, visit.path["scan_id"]).upload_id or "")
    return visit.go(visit.url("scan_summary"), "The file is deleted. Its findings and reports stay.")


def _as_in_the_report(report: Report) -> dict[str, object]:
    """What the HTML report's own templates expect."""
    return {
        "scan": report.scan,
        "report": report,
        "reports": [report],
        "overview": overview_of([report]),
        "coverage": coverage_of([report]),
        "legal": report.legal,
    }
