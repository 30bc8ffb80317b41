"""The last job of a site scan, whether it ran out of pages, was cancelled, or met its deadline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Generic, TypeVar

from sqlalchemy import func, select, update

from preflight.assessment.suppressions import Suppressor
from preflight.engines.common.wording import counted
from preflight.engines.contract import Limitation
from preflight.platform import clock
from preflight.platform.failures import ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Runtime
from preflight.policy.suppressions import active_suppressor
from preflight.reports.assembly import judged, moved, report_of_verdict
from preflight.reports.comparison import site_extent
from preflight.reports.model import ScanRecord, SiteProgress
from preflight.scans.baselines import BASELINE_GONE, extent_of
from preflight.scans.findings import StoredFindings
from preflight.scans.jobs import FINISH_SITE
from preflight.scans.lifecycle import CANCELLED_BY_USER, advance, fail_scan, give_up, lock_open_scan
from preflight.scans.sealing import Ending, seal
from preflight.scans.tables import Scan
from preflight.scans.views import stored_views
from preflight.sites.baselines import site_changes
from preflight.sites.bounds import limitation_of
from preflight.sites.crawl import Crawl
from preflight.sites.groups import BATCH, StoredGroups
from preflight.sites.pages import StoredPages
from preflight.sites.sightings import record_site
from preflight.sites.summing import SiteSum
from preflight.sites.tables import GroupRow, SitePage
from preflight.sites.unlinked import ask_unlinked
from preflight.workbench import Workbench

T = TypeVar("T")
_NEVER_STARTED = ScanFailure("timed_out", "scan_timeout", "Finding the pages took over seven days. Scan again.")


def finish_site(bench: Workbench, scan_id: str) -> None:
    runtime = bench.runtime
    if ask_unlinked(bench, scan_id):
        return
    if not (crawl := _close(runtime, scan_id)):
        fail_scan(runtime, scan_id, _NEVER_STARTED, only_while=("queued", "fetching"))
        return
    scan, progress = crawl.scan, replace(crawl.progress, counters=crawl.counters)
    baseline_id = scan.record.options.compare_to_baseline
    with runtime.read() as db:
        earlier = extent_of(db, baseline_id)
    compared = earlier is not None
    total = SiteSum(bench, scan, Suppressor(crawl.site.closed_with or (), scan.record.asset_key), earlier)
    total.add_all_pages()
    for limitation in _limitations(
        scan, progress, total.omitted, total.tally.ways, lost_baseline=bool(baseline_id) and not compared
    ):
        total.tally.limit(limitation)
    verdict = total.verdict()
    if not _store_groups(bench, scan_id, total.groups.rows(scan_id)):
        return
    if not (record := advance(runtime, scan_id, "reporting")):
        return
    pages = _Yielding(bench, StoredPages(runtime, scan_id))
    extent, changes = site_extent(verdict.coverage, pages, progress), None
    if baseline_id and compared:
        with runtime.read() as db:
            changes = site_changes(db, baseline_id, extent, total.baseline_states, total.renamed)
    if not scan.stopping:
        record_site(bench, scan, extent)
    record = _ended(scan, judged(record, verdict, changes))
    with runtime.read() as db:
        views = stored_views(db, scan_id)
    report = replace(
        report_of_verdict(record, verdict, scan.legal),
        findings=_Yielding(bench, StoredFindings(runtime, scan_id)),
        pages=pages,
        views=views,
        issue_groups=_Yielding(bench, StoredGroups(runtime, scan_id)),
    )
    seal(runtime, scan, Ending(report, extent, verdict.suppressions, total.charges, total.contents))


def _close(runtime: Runtime, scan_id: str) -> Crawl | None:
    """Ends page work for good. Whatever a lane still reports is dropped."""
    with runtime.write() as db:
        crawl = Crawl.lock(db, scan_id)
        if crawl is None or not crawl.progress.discovery_method:
            return None
        scan, counters = crawl.scan, crawl.counters
        if crawl.site.closed_with is None:
            unfinished = (SitePage.scan_id == scan_id, SitePage.status.in_(("queued", "active")))
            crawl.site.credits -= int(db.scalar(select(func.sum(SitePage.credits)).where(*unfinished)) or 0)
            counters.cancelled = db.change(
                update(SitePage).where(*unfinished).values(status="cancelled", claim=None, credits=0)
            )
            counters.queued = counters.active = 0
            if counters.cancelled and not scan.stopping and clock.now() >= crawl.progress.deadline:
                crawl.warn("deadline_reached")
            suppressor = active_suppressor(db, scan.project_id, scan.environment, scan.record.asset_key)
            crawl.site.lanes, crawl.site.closed_with = [], suppressor.suppressions
            scan.publish(moved(scan.record, "normalizing"))
            crawl.save()
        return crawl


def _limitations(
    scan: Scan, progress: SiteProgress, omitted: dict[str, list[str]], ways: set[str], *, lost_baseline: bool
) -> Iterator[Limitation]:
    yield from (limitation_of(warning, tuple(omitted.get(warning, ()))) for warning in progress.warnings)
    if count := progress.counters.failed:
        yield Limitation("pages_failed", f"{counted(count, 'page')} could not be scanned. Each says why.", True)
    if count := progress.counters.unchanged:
        yield Limitation("reused", f"{count:,} of the pages and documents had not changed, and kept their results.")
    if scan.stopping:
        yield Limitation(
            "cancelled", f"The scan was cancelled with {counted(progress.counters.cancelled, 'page')} left.", True
        )
    if scan.target and scan.target.has_journeys and not any(way.startswith("journey") for way in ways):
        yield Limitation(
            "journeys_not_run", "The journeys start from the site's first page, which was not scanned.", True
        )
    if lost_baseline:
        yield BASELINE_GONE


def _store_groups(bench: Workbench, scan_id: str, rows: Iterator[dict[str, object]]) -> bool:
    while batch := list(islice(rows, BATCH)):
        bench.give_way()
        with bench.runtime.write() as db:
            if not lock_open_scan(db, scan_id):
                return False
            db.create_missing(GroupRow, batch)
    return True


def _ended(scan: Scan, record: ScanRecord) -> ScanRecord:
    return (
        moved(record, "cancelled", CANCELLED_BY_USER, scan.stop_reason) if scan.stopping else moved(record, "completed")
    )


@dataclass(frozen=True)
class _Yielding(Generic[T]):
    """Lets scans that someone waits for go first, while a long report is written."""

    bench: Workbench
    items: Iterable[T]

    def __iter__(self) -> Iterator[T]:
        for index, item in enumerate(self.items):
            if index % 50 == 0:
                self.bench.give_way()
            yield item


HANDLERS = [Handler(FINISH_SITE, finish_site, give_up)]
