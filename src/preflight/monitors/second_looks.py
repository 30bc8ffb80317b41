"""Checks one item of a monitor between its runs, by the standards of its last run."""

from collections.abc import Callable
from contextlib import closing

from preflight.assessment.extent import Extent
from preflight.inventory.following import Follower, Sighting
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Item
from preflight.monitors.tables import Monitor
from preflight.pipeline.examining import Examiner
from preflight.pipeline.judging import judge
from preflight.pipeline.sources import File
from preflight.platform import clock
from preflight.platform.failures import ScanFailure
from preflight.platform.runtime import Db
from preflight.policy.suppressions import active_suppressor
from preflight.reports.model import Failure
from preflight.scans.carrying import decisions_on
from preflight.scans.shelves import reuse_for
from preflight.scans.sightings import criteria_not_run, has_fields, origin_of_scan
from preflight.scans.tables import Scan
from preflight.workbench import Workbench


def look_at_item(
    bench: Workbench, item_id: str, source: File, is_wanted: Callable[[Db], bool] = lambda _: True
) -> bool:
    """False while a run is under way, which may have read the item earlier and would undo this."""
    with bench.runtime.read() as db:
        item = db.get(Item, item_id)
        monitor = db.get(Monitor, item.monitor_id) if item and item.monitor_id else None
        scan = db.get(Scan, monitor.last_scan_id) if monitor and monitor.last_scan_id else None
        if monitor and monitor.running_scan_id:
            return False
        if not (item and monitor and scan):
            return True
        suppressor = active_suppressor(db, scan.project_id, scan.environment, scan.record.asset_key)
    at, known_as = clock.now(), item.known_as or item.scope
    try:
        with closing(Examiner(bench.engines, reuse=reuse_for(bench, scan))) as examiner:
            examined = examiner.examine(source, scan.plan)
    except ScanFailure as failure:
        with bench.runtime.write() as db:
            lock_inventory(db, item.project_id)
            if current := db.lock(Item, item_id):
                current.failure = Failure(failure.code, failure.message, "scanning")
                current.derive()
        return True
    judgement = judge(examined, scan.plan, suppressor=suppressor, url=item.url, scope=item.scope, known_as=known_as)
    verdict, digest = judgement.verdict, examined.content_digest or examined.sha256
    with bench.runtime.write() as db:
        monitor = db.lock(Monitor, monitor.id)
        lock_inventory(db, item.project_id)
        if monitor and monitor.running_scan_id:
            return False
        if (item := db.lock(Item, item_id)) and not item.deleting and is_wanted(db):
            seen = Sighting(
                *(examined.asset_type, digest, verdict.result, verdict.risk_score, verdict.summary, judgement.findings),
                reviews=decisions_on(db, scan, judgement.findings, digest),
                known_as=known_as,
                is_form=has_fields({each.rule_id: each.status for each in verdict.coverage.rules}),
                criteria_not_run=criteria_not_run(verdict.coverage),
            )
            follower = Follower(origin_of_scan(scan), None, at, scan.plan, Extent.of(verdict.coverage), scan.viewport)
            follower.see(db, item, seen)
    return True
