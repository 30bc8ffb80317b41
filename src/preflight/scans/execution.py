"""A worker's run of one scan: examine, judge, and seal the reports."""

import base64
import codecs
import io
from dataclasses import replace

from sqlalchemy import update

from preflight.assessment.extent import Extent
from preflight.engines.contract import ViewKind
from preflight.engines.intake.contract import HTML, Intake
from preflight.engines.web.journeys import App
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge
from preflight.pipeline.sources import File, Url
from preflight.platform.errors import Outage
from preflight.platform.failures import ScanFailure, cancelled, rejected
from preflight.platform.jobs import Handler
from preflight.platform.progress import watching
from preflight.platform.storage import DamagedBlob
from preflight.policy.suppressions import active_suppressor
from preflight.reports.assembly import completed_report, moved
from preflight.scans.baselines import BASELINE_GONE, load_baseline
from preflight.scans.examiners import examiner_for
from preflight.scans.findings import store_findings
from preflight.scans.jobs import SCAN_DOCUMENT, SCAN_PAGE
from preflight.scans.lifecycle import advance, fail_scan, give_up, lock_open_scan, private_input
from preflight.scans.progress import Recorder
from preflight.scans.sealing import Ending, seal
from preflight.scans.tables import PrivateInput, Scan
from preflight.scans.views import without_picture
from preflight.uploads.malware import require_clean
from preflight.uploads.tables import Upload
from preflight.usage.ledger import resize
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
        with examiner_for(bench, scan, private) as examiner, bench.awaited():
            source: File | Url
            if scan.target:
                source = Url.alone(
                    scan.target.url, scan.target.wait, screenshot=scan.record.options.include_screenshots
                )
                advance(bench.runtime, scan.id, "fetching")
            else:
                source = _stored(bench, scan, upload, private) if upload else _inline(bench, private)
                advance(bench.runtime, scan.id, "fetching", "scanning")
            view: ViewKind = "screenshot" if scan.record.options.include_screenshots else "drawing"
            with watching(Recorder(bench.runtime, update(Scan).filter_by(id=scan.id))):
                examined = examiner.examine(replace(source, view=view), scan.plan)
            _conclude(bench, scan, examined)
    except ScanFailure as failure:
        fail_scan(bench.runtime, scan_id, failure)


def _stored(bench: Workbench, scan: Scan, upload: Upload, private: PrivateInput) -> File:
    try:
        if upload.intake:
            pages = scan.record.asset.get("pages", ()) if scan.record.asset else ()
            return File(
                bench.runtime.store.content(upload.blob),
                upload.intake,
                path=upload.file_name,
                pages=pages,
                app=private.app or App(),
            )
    except DamagedBlob:
        pass
    message = "The stored file is missing or no longer matches its digest. Upload it again."
    raise ScanFailure("fetch_failed", "source_artifact_state_conflict", message)


def _inline(bench: Workbench, private: PrivateInput) -> File:
    data = (private.html or "").removeprefix("\ufeff").encode()
    try:
        require_clean(bench.runtime.settings, io.BytesIO(data))
    except Outage as outage:
        raise rejected(outage.code, outage.message) from outage
    # It came as characters, so whatever charset it declares must lose to this mark.
    return File(codecs.BOM_UTF8 + data, Intake(HTML, "html"))


def _conclude(bench: Workbench, scan: Scan, examined: Examined) -> None:
    runtime, options = bench.runtime, scan.record.options
    if not (record := advance(runtime, scan.id, "scanning", "normalizing")):
        raise cancelled()
    with runtime.read() as db:
        suppressor = active_suppressor(db, scan.project_id, scan.environment, record.asset_key)
        baseline = load_baseline(db, options.compare_to_baseline)
    if options.compare_to_baseline and baseline is None:
        next(iter(examined.results.values())).limitations.append(BASELINE_GONE)
    url = scan.target.url if scan.target else None
    plan = scan.plan.narrowed_to(examined.asset_type)
    record = replace(record, resolved_profiles=list(plan.profile_ids))
    judgement = judge(examined, plan, suppressor=suppressor, baseline=baseline, url=url)
    fetched = examined.fetched
    screenshot = base64.b64decode(fetched.screenshot_png_base64 or "") if fetched else None
    charges = price(runtime.settings, examined.asset_type, examined.pages, screenshot=bool(screenshot))
    if scan.target and examined.asset_type != "url" and not examined.reused_from:
        _reserve_for_document(bench, scan, sum(charges.values()))
    report = completed_report(moved(record, "reporting"), examined, judgement, scan.legal)
    view_picture = report.views[0].layout.picture_jpeg_base64 if report.views else None
    ending = Ending(
        replace(report, views=list(map(without_picture, report.views))),
        Extent.of(judgement.verdict.coverage),
        judgement.verdict.suppressions,
        {} if examined.reused_from else charges,
        dict.fromkeys(examined.results, examined.content_digest),
        fetched.sha256 if fetched else None,
        screenshot,
        lambda db: store_findings(db, scan.id, judgement.findings),
        base64.b64decode(view_picture) if view_picture else None,
    )
    seal(runtime, scan, ending)


def _reserve_for_document(bench: Workbench, scan: Scan, credits: int) -> None:
    """Its URL was admitted at the price of a page."""
    with bench.runtime.write() as db:
        if lock_open_scan(db, scan.id) and not resize(db, scan.id, credits):
            raise rejected("quota_exceeded", "Too few credits are left for this document. Ask the operator for more.")


HANDLERS = [Handler(SCAN_DOCUMENT, run_scan, give_up), Handler(SCAN_PAGE, run_scan, give_up)]
