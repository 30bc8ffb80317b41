"""A worker's run of one scan: source, engine, assessment, reports."""

import base64
import codecs
import io
import threading
from dataclasses import replace

from preflight.assessment.assess import assess
from preflight.assessment.baseline import Extent
from preflight.engines.contract import EngineResult
from preflight.engines.intake.contract import HTML, Intake
from preflight.platform.errors import Outage
from preflight.platform.failures import ScanFailure, cancelled, rejected
from preflight.platform.jobs import Handler
from preflight.platform.storage import DamagedBlob
from preflight.policy.suppressions import active_suppressor
from preflight.reports.assembly import completed_report, moved
from preflight.scans.baselines import BASELINE_GONE, load_baseline
from preflight.scans.findings import store_findings
from preflight.scans.jobs import SCAN_DOCUMENT, SCAN_PAGE
from preflight.scans.lifecycle import advance, fail_scan, give_up, login_for, private_input
from preflight.scans.sealing import Ending, seal
from preflight.scans.tables import PrivateInput, Scan, Target
from preflight.uploads.malware import require_clean
from preflight.uploads.tables import Upload
from preflight.usage.prices import price
from preflight.workbench import Workbench


def run_scan(bench: Workbench, scan_id: str) -> None:
    with bench.runtime.read() as db:
        scan = db.get(Scan, scan_id)
        if scan is None or scan.ended_at:
            return
        private = private_input(db, scan)
        upload = db.get(Upload, scan.upload_id) if scan.upload_id else None
    try:
        with bench.watch(scan_id) as stop, bench.awaited():
            if scan.target:
                results = {"": _scan_url(bench, scan, scan.target, private, stop)}
            else:
                intake, data = _stored(bench, upload) if upload else _inline(bench, private)
                advance(bench.runtime, scan.id, "fetching", "scanning")
                results = bench.engines.scan_source(intake, data, scan.plan.request(intake.asset_type), stop)
            _conclude(bench, scan, results, upload)
    except ScanFailure as failure:
        fail_scan(bench.runtime, scan_id, failure)


def _scan_url(
    bench: Workbench, scan: Scan, target: Target, private: PrivateInput, stop: threading.Event
) -> EngineResult:
    advance(bench.runtime, scan.id, "fetching")
    policy, login = bench.runtime.settings.scan_egress(), login_for(target.url, private)
    with bench.engines.web.session(policy, viewport=target.viewport, login=login) as session:
        return session.scan_url(
            target.url,
            scan.plan.request("url"),
            wait=target.wait,
            screenshot=scan.record.options.include_screenshots,
            cancel=stop,
        )


def _stored(bench: Workbench, upload: Upload) -> tuple[Intake, bytes]:
    try:
        if upload.intake:
            return upload.intake, bench.runtime.store.read(upload.blob)
    except DamagedBlob:
        pass
    message = "The stored file is missing or no longer matches its digest. Upload it again."
    raise ScanFailure("fetch_failed", "source_artifact_state_conflict", message)


def _inline(bench: Workbench, private: PrivateInput) -> tuple[Intake, bytes]:
    data = (private.html or "").removeprefix("\ufeff").encode()
    try:
        require_clean(bench.runtime.settings, io.BytesIO(data))
    except Outage as outage:
        raise rejected(outage.code, outage.message) from outage
    # It came as characters, so whatever charset it declares must lose to this mark.
    return Intake(HTML, "html"), codecs.BOM_UTF8 + data


def _conclude(bench: Workbench, scan: Scan, results: dict[str, EngineResult], upload: Upload | None) -> None:
    runtime, options, asset_type = bench.runtime, scan.record.options, scan.record.asset_type
    if not (record := advance(runtime, scan.id, "scanning", "normalizing")):
        raise cancelled()
    with runtime.read() as db:
        suppressor = active_suppressor(db, scan.project_id, scan.environment, record.asset_key)
        baseline = load_baseline(db, options.compare_to_baseline)
    first = next(iter(results.values()))
    if options.compare_to_baseline and baseline is None:
        first.limitations.append(BASELINE_GONE)
    url = scan.target.url if scan.target else None
    assessment = assess(scan.plan, asset_type, results, url=url, suppressor=suppressor, baseline=baseline)
    fetched = first.fetched if url else None
    screenshot = base64.b64decode(fetched.screenshot_png_base64 or "") if fetched else None
    pages = upload.intake.page_count if upload and upload.intake else None
    ending = Ending(
        completed_report(moved(record, "reporting"), results, assessment, scan.legal),
        Extent.of(assessment.verdict.coverage),
        assessment.verdict.suppressions,
        price(
            runtime.settings,
            asset_type,
            pages or sum(bool(each.checks) for each in results.values()),
            screenshot=bool(screenshot),
        ),
        fetched.sha256 if fetched else None,
        screenshot,
    )
    seal(runtime, scan, replace(ending, store_more=lambda db: store_findings(db, scan.id, assessment.findings)))


HANDLERS = [Handler(SCAN_DOCUMENT, run_scan, give_up), Handler(SCAN_PAGE, run_scan, give_up)]
