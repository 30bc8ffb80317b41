"""The figures at the head of a project or a site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from preflight.fixes.queue import count_open
from preflight.inventory.items import ItemFilter, count_items, count_stages, has_unfixed
from preflight.monitors.history import POINTS_CHARTED
from preflight.platform.runtime import Db
from preflight.publishing.admission import has_connected_copies
from preflight.reports.item_model import Stage, StageCount
from preflight.reports.monitor_model import Point
from preflight.tenants.access import Actor

_DAYS_CHARTED = 104


@dataclass(frozen=True, slots=True)
class Tally:
    """Of the pages and documents that are not gone."""

    counts: Sequence[StageCount]
    questions: int
    has_unfixed: bool
    can_publish: bool
    correctable_pages: int

    def of(self, stage: Stage | None = None, kind: str | None = None, figure: str = "items") -> int:
        ours = (each for each in self.counts if stage in (None, each.stage) and each.stage != "gone")
        return sum(
            getattr(each, figure) for each in ours if kind in (None, "documents" if each.is_document else "pages")
        )


def tally_of(db: Db, actor: Actor, items: ItemFilter) -> Tally:
    can_publish = "publish:write" in actor.scopes and has_connected_copies(db, actor, items)
    pages = count_items(db, actor, replace(items, correctable=True, stage="present"))
    return Tally(
        count_stages(db, actor, items), count_open(db, actor, items), has_unfixed(db, actor, items), can_publish, pages
    )


def failures_by_day(histories: Sequence[Sequence[Point]]) -> dict[date, int]:
    """Over all sites, each by its last completed run until then. It starts where every site's history is known."""
    runs = [{p.at.date(): p.standing.open_failures for p in each if p.status == "completed"} for each in histories]
    cut_short = (min(own) for own, points in zip(runs, histories, strict=True) if own and len(points) == POINTS_CHARTED)
    first, latest, sums = max(cut_short, default=date.min), [0] * len(runs), {}
    for day in sorted({day for own in runs for day in own}):
        latest = [own.get(day, before) for own, before in zip(runs, latest, strict=True)]
        if day >= first:
            sums[day] = sum(latest)
    return dict(list(sums.items())[-_DAYS_CHARTED:])
