"""Tells a run that met an outage from one that found the site worse."""

from collections import Counter

from sqlalchemy import select

from preflight.inventory.tables import Item
from preflight.monitors.tables import Monitor, Run
from preflight.pipeline.stand_ins import STAND_IN
from preflight.platform.runtime import Db
from preflight.reports.model import Failure
from preflight.sites.omissions import WARNING_OF_DOCUMENT

OUTAGE = "site_unavailable"
# Of the pages and documents, beyond those that the last completed run could not get either.
_SHARE, _FEWEST = 0.2, 2
# After this many runs in a row, that is how the site is.
_RUNS_WAITED = 2


def judge_reach(db: Db, monitor: Monitor) -> tuple[Failure | None, str | None]:
    """Why the run that has just been recorded counts as failed, or else a warning about what it could not get."""
    ours = select(Item.failure, Item.checked_at).filter_by(project_id=monitor.project_id, monitor_id=monitor.id)
    items = db.execute(ours.where(Item.present, ~Item.deleting)).all()
    missed = [(why, was_seen) for why, was_seen in items if why and why.code not in WARNING_OF_DOCUMENT]
    stand_ins = [why for why, _ in missed if why.code == STAND_IN]
    if not any(why is None for why, _ in items):
        cause = next(iter(stand_ins), None) or Failure("", "The run's pages give the causes.", "")
        return Failure(
            OUTAGE if stand_ins else "no_page_scanned", f"No page was seen. {cause.message}", "fetching"
        ), None
    if not missed:
        return None, None
    [(cause, _)] = Counter(stand_ins or [why for why, _ in missed]).most_common(1)
    what = f"{len(missed):,} of the {len(items):,} pages and documents could not be seen."
    points = select(Run.point).where(Run.monitor_id == monitor.id).order_by(Run.id.desc())
    recent = db.scalars(points.limit(_RUNS_WAITED)).all()
    has_waited = sum(bool(each.failure and each.failure.code == OUTAGE) for each in recent) == _RUNS_WAITED
    sudden = sum(was_seen is not None for _, was_seen in missed) - (recent[0].standing.unreached if recent else 0)
    if sudden >= max(_FEWEST, _SHARE * len(items)) and not has_waited:
        return Failure(OUTAGE, f"{what} The figures stay as they were. {cause.message}"[:500], "fetching"), None
    return None, f"{what} Those keep their earlier failures, and do not count as having none. {cause.message}"
