"""Checks one item of a monitor between its runs, by the standards of its last run."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from preflight.assessment.extent import HELD_BACK, Extent
from preflight.engines.web.catalog.site import RULE_IDS
from preflight.inventory.following import Follower, Sighting
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Item
from preflight.monitors.requests import stored_sign_in
from preflight.monitors.tables import Monitor
from preflight.pipeline.examined import Examined
from preflight.pipeline.examining import Examiner
from preflight.pipeline.judging import judge
from preflight.pipeline.sources import File, Url
from preflight.platform import clock
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.runtime import Db
from preflight.policy.suppressions import active_suppressor
from preflight.reports.model import Failure
from preflight.scans.carrying import decisions_on
from preflight.scans.examiners import visitor_of
from preflight.scans.inputs import SignIn
from preflight.scans.posts import trace_to_post
from preflight.scans.shelves import reuse_for
from preflight.scans.sightings import criteria_not_run, has_fields, origin_of_scan, stand_in_among
from preflight.scans.tables import Scan
from preflight.workbench import Workbench


def look_at_item(
    bench: Workbench, item_id: str, file: File | None = None, is_wanted: Callable[[Db], bool] = lambda _: True
) -> bool:
    """At its address, or at the file that it is known to hold.

    False while a run is under way, which may have read the item earlier and would undo this.
    """
    with bench.runtime.read() as db:
        item = db.get(Item, item_id)
        monitor = db.get(Monitor, item.monitor_id) if item and item.monitor_id else None
        scan = db.get(Scan, monitor.last_scan_id) if monitor and monitor.last_scan_id else None
        if monitor and monitor.running_scan_id:
            return False
        if not (item and monitor and scan):
            return True
        suppressor = active_suppressor(db, scan.project_id, scan.environment, scan.record.asset_key)
        sign_in = stored_sign_in(db, scan.target) if scan.target else None
    at, known_as = clock.now(), item.known_as or item.scope
    try:
        examined = _examine_file(bench, scan, file) if file else _examine_page(bench, scan, item, sign_in)
    except ScanFailure as failure:
        with bench.runtime.write() as db:
            lock_inventory(db, item.project_id)
            if (current := db.lock(Item, item_id)) and is_wanted(db):
                current.failure = Failure(failure.code, failure.message, "scanning")
                current.derive()
        return True
    judgement = judge(examined, scan.plan, suppressor=suppressor, url=item.url, scope=item.scope, known_as=known_as)
    verdict, digest = judgement.verdict, examined.content_digest or examined.sha256
    post_sha256 = trace_to_post(bench, scan, item.editor_url, judgement.findings) if item.editor_url else None
    with bench.runtime.write() as db:
        monitor = db.lock(Monitor, monitor.id)
        lock_inventory(db, item.project_id)
        if monitor and monitor.running_scan_id:
            return False
        if (item := db.lock(Item, item_id)) and not item.deleting and is_wanted(db):
            seen = Sighting(
                *(examined.asset_type, digest, verdict.result, verdict.risk_score, verdict.summary, judgement.findings),
                reviews=decisions_on(db, scan, judgement.findings, digest),
                post_sha256=post_sha256,
                scope=item.scope,
                known_as=known_as,
                held_back=HELD_BACK in judgement.checked[0].ways,
                is_form=has_fields({each.rule_id: each.status for each in verdict.coverage.rules}),
                criteria_not_run=criteria_not_run(verdict.coverage),
            )
            # One page alone cannot answer the rules that compare pages.
            extent, latest = Extent.of(verdict.coverage), (item.scan_id, item.page_id)
            extent = replace(extent, rules=extent.rules.difference(RULE_IDS))
            Follower(origin_of_scan(scan), None, at, scan.plan, extent, scan.viewport).see(db, item, seen)
            if not file:
                # That run's findings still explain the issues that are left.
                item.scan_id, item.page_id = latest
    return True


def _examine_file(bench: Workbench, scan: Scan, file: File) -> Examined:
    with closing(Examiner(bench.engines, reuse=reuse_for(bench, scan))) as examiner:
        return examiner.examine(file, scan.plan)


def _examine_page(bench: Workbench, scan: Scan, item: Item, sign_in: SignIn | None) -> Examined:
    """Raises ScanFailure unless the page itself was seen."""
    assert scan.target
    with visitor_of(bench, scan.target, sign_in) as examiner:
        examined = examiner.examine(Url(item.name, scan.target.wait, crawled=True, with_journeys=False), scan.plan)
    limitations = examined.results[""].limitations
    if cause := stand_in_among(limitations) or (limitations[0] if examined.fetched is None else None):
        raise FetchFailure(cause.code, cause.message)
    if (examined.final_url or item.name).partition("#")[0] != item.name.partition("#")[0]:
        raise FetchFailure("fetch_failed", "Its address now leads to another page. Check the whole site again.")
    return examined
