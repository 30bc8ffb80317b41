"""An earlier scan of a site as a baseline, read a page at a time, since it may hold half a million findings."""

from collections import Counter

from sqlalchemy import func, select

from preflight.assessment.baseline import Baseline
from preflight.assessment.extent import Extent
from preflight.assessment.records import BaselineChanges
from preflight.platform.runtime import Db
from preflight.platform.urls import key_of
from preflight.scans.baselines import marks_of
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow
from preflight.sites.tables import SitePage


def baseline_at(db: Db, baseline_id: str, extent: Extent, scope: str) -> Baseline:
    earlier = db.scalar(select(SitePage).where(SitePage.scan_id == baseline_id, SitePage.scope_key == key_of(scope)))
    return Baseline(baseline_id, extent, marks_of(db, baseline_id, earlier.positions) if earlier else [])


def site_changes(
    db: Db, baseline_id: str, extent: Extent, of_pages: Counter[str], renamed: set[str]
) -> BaselineChanges:
    """Adds, to what the scanned pages counted, the baseline's findings on all other pages."""
    place = (FindingRow.rule_id, FindingRow.scope)
    total = removed = 0
    for rule_id, scope, count in db.execute(select(*place, func.count()).where(among(baseline_id)).group_by(*place)):
        total += count
        removed += count if scope not in renamed and extent.fate_of(rule_id, scope) == "removed" else 0
    counts = {
        name: of_pages[name] for name in ("new", "recurring", "resolved", "not_compared", "grown", "on_new_pages")
    }
    unchecked = total - removed - counts["recurring"] - counts["grown"] - counts["resolved"] + counts["on_new_pages"]
    return BaselineChanges(baseline_id, removed=removed, unchecked=unchecked, **counts)
