"""Cancels a scan, and has a site's partial report ready by the time it answers."""

from preflight.platform.runtime import Runtime
from preflight.scans.lifecycle import cancel_scan
from preflight.sites.finishing import finish_site
from preflight.tenants.access import Actor
from preflight.workbench import Workbench

# The reports of more pages take longer than a caller waits, so a worker makes them.
MOST_PAGES_AT_ONCE = 5000


def cancel_now(runtime: Runtime, actor: Actor, scan_id: str, reason: str | None = None) -> None:
    """The job that was queued for the report still runs if this process dies, and finds nothing to do otherwise."""
    with runtime.write() as db:
        record = cancel_scan(db, actor, scan_id, reason)
    if record.completed_at is None and record.site and record.site.counters.completed <= MOST_PAGES_AT_ONCE:
        finish_site(Workbench(runtime), scan_id)
