"""A monitor's points of history, and the pace that they show."""

import math
from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import select

from preflight.monitors.managing import find_monitor
from preflight.monitors.tables import Monitor, Run
from preflight.platform import clock
from preflight.platform.errors import not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.monitor_model import Point, Progress, Standing
from preflight.tenants.access import Actor

POINTS_CHARTED = 104
_WEEK = timedelta(weeks=1)
_PACE_SPAN = 8 * _WEEK
_FURTHEST_FORECAST_WEEKS = 520


def list_history(db: Db, actor: Actor, monitor_id: str, page: PageRequest) -> Page[Point]:
    """Oldest first."""
    query = select(Run.point).where(Run.monitor_id == find_monitor(db, actor, monitor_id).id)
    return paginate(db, query, (Run.id,), page, lambda point: point)


def recent_points(db: Db, actor: Actor, monitor_id: str) -> list[Point]:
    query = select(Run.point).where(Run.monitor_id == find_monitor(db, actor, monitor_id).id)
    return list(db.scalars(query.order_by(Run.id.desc()).limit(POINTS_CHARTED)))[::-1]


def standing_in(point: Point, section: str | None) -> Standing | None:
    return point.sections.get(section) if section else point.standing


def require_section(monitor: Monitor, section: str | None) -> None:
    if section and section not in (each.name for each in monitor.sections):
        raise not_found("section")


def get_progress(db: Db, actor: Actor, monitor_id: str, section: str | None = None) -> Progress:
    monitor = find_monitor(db, actor, monitor_id)
    require_section(monitor, section)
    return progress_of(recent_points(db, actor, monitor_id), section, monitor.target_date)


def progress_of(points: Sequence[Point], section: str | None, target: date | None) -> Progress:
    first = next((index for index, each in enumerate(points) if each.status == "completed"), len(points))
    known = [(each.at, standing) for each in points[first:] if (standing := standing_in(each, section))]
    if not known:
        return Progress(None, target, None, None, None)
    (last_at, now), today = known[-1], clock.now().date()
    earlier_at, earlier = next(each for each in known if last_at - each[0] <= _PACE_SPAN)
    # Over less than most of a week, one busy day would pass for a pace.
    weeks = (last_at - earlier_at) / _WEEK
    pace = round((earlier.open_failures - now.open_failures) / weeks, 1) if weeks > 0.8 else None
    needed = round(now.open_failures / ((target - today) / _WEEK), 1) if target and target > today else None
    weeks_left = math.ceil(now.open_failures / pace) if pace and pace > 0 and now.open_failures else math.inf
    done_by = today + weeks_left * _WEEK if weeks_left <= _FURTHEST_FORECAST_WEEKS else None
    return Progress(now, target, pace, needed, done_by)
