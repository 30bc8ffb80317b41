"""The scans of whole sites that are no monitor's runs."""

from dataclasses import replace

from sqlalchemy import select, union

from preflight.monitors.tables import Monitor, Run
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.model import ScanRecord
from preflight.reports.reviewed import reviewed_figures
from preflight.scans.addenda import decided_in
from preflight.scans.tables import Scan
from preflight.sites.tables import Site
from preflight.tenants.access import Actor


def list_single_checks(db: Db, actor: Actor, page: PageRequest) -> Page[ScanRecord]:
    """Newest first, with people's decisions. The runs of a deleted monitor are among them."""
    actor.require("scans:read")

    def present(scan: ScanRecord) -> ScanRecord:
        if not (scan.result and scan.summary):
            return scan
        result, summary = reviewed_figures(scan.result, scan.summary, decided_in(db, scan.id))
        return replace(scan, result=result, summary=summary)

    # One that still waits has no crawl yet.
    sites = union(select(Site.scan_id), select(Scan.id).filter_by(ended_at=None, upload_id=None).correlate(None))
    ours = Monitor.project_id == actor.project_id
    runs = select(Run.scan_id).join(Monitor).where(ours, Run.scan_id.is_not(None))
    running = select(Monitor.running_scan_id).where(ours, Monitor.running_scan_id.is_not(None))
    query = select(Scan.record).where(Scan.id.in_(sites), Scan.id.not_in(union(runs, running)), ~Scan.deleting)
    query = query.where(Scan.project_id.concat("") == actor.project_id, Scan.environment.in_(actor.environments))
    found = paginate(db, query, (Scan.id,), page, present, descending=True)
    return Page([each for each in found.data if each.kind == "site"], found.next_cursor)
