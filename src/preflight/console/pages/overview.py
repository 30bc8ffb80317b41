"""Where a project stands."""

from fastapi import Response

from preflight.console.charts import chart_of
from preflight.console.filters import scope_of
from preflight.console.routing import PROJECT, page
from preflight.console.standing import failures_by_day, tally_of
from preflight.console.visit import Visit
from preflight.fixes.reading import count_under_way
from preflight.inventory.items import ItemFilter, list_items
from preflight.monitors.history import recent_points
from preflight.monitors.legal import with_indications
from preflight.platform.paging import PageRequest

SHOWN = 6


@page(PROJECT, "scans:read")
def overview(visit: Visit) -> Response:
    monitors = scope_of(visit).monitors
    days = failures_by_day([visit.fetch(recent_points, each.id) for each in monitors])
    first = PageRequest("overview", limit=SHOWN)
    worst = visit.fetch(list_items, first, ItemFilter(stage="present"), "failures", with_indications).data
    return visit.show(
        "overview.html",
        counts=visit.fetch(tally_of, ItemFilter()),
        under_way=visit.fetch(count_under_way),
        monitors=monitors,
        days=days,
        chart=chart_of({"All sites": list(days.values())}),
        worst=[each for each in worst if each.summary and each.summary.failures],
    )
