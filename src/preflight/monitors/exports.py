"""Every row of a monitor, as a workbook or as CSV."""

from collections.abc import Iterator
from typing import IO, Literal

from sqlalchemy import select

from preflight.inventory.exports import Rows, issue_rows, item_rows, write_rows
from preflight.inventory.issues import IssueFilter
from preflight.inventory.items import ItemFilter
from preflight.monitors.history import require_section, standing_in
from preflight.monitors.legal import with_indications
from preflight.monitors.managing import find_monitor
from preflight.monitors.tables import Monitor, Run
from preflight.platform.runtime import Runtime
from preflight.standards.rules import SEVERITIES
from preflight.tenants.access import Actor

ExportName = Literal["all.xlsx", "items.csv", "issues.csv", "history.csv"]

_HISTORY = (
    "Date, Run, Pages, Pages with no failure, Documents, Documents with no failure, Not fully seen, Open failures, "
    "Blocker, Critical, Major, Minor, Info, Needs review, New, Back again, Fixed, Removed, Confirmed, Set aside, "
    "Pages with no failure that wait for review, Documents with no failure that wait for review, Criteria not run"
)


def export(
    runtime: Runtime, actor: Actor, monitor_id: str, name: ExportName, section: str | None, out: IO[bytes]
) -> None:
    with runtime.read() as db:
        require_section(monitor := find_monitor(db, actor, monitor_id, "reports:read"), section)
    items = ItemFilter(monitor_id=monitor.id, section=section, stage="present")
    tables = {
        "history.csv": Rows("History", _HISTORY, _history(runtime, monitor, section)),
        "items.csv": item_rows(runtime, actor, items, "name", with_indications),
        "issues.csv": issue_rows(runtime, actor, IssueFilter(monitor_id=monitor.id, section=section)),
    }
    facts = {"Address": monitor.request["asset"]["url"], "Section": section}
    if name == "all.xlsx":
        write_rows(list(tables.values()), "xlsx", monitor.name, facts, out)
    else:
        write_rows([tables[name]], "csv", monitor.name, facts, out)


def _history(runtime: Runtime, monitor: Monitor, section: str | None) -> Iterator[list[object]]:
    query = select(Run.id, Run.point).where(Run.monitor_id == monitor.id)
    for _, point in runtime.rows_in_batches(query, Run.id, 500):
        if each := standing_in(point, section):
            outcome = f"Completed. {point.warning}" if point.warning else "Completed"
            yield [
                *(point.at, f"Failed: {point.failure.message}" if point.failure else outcome),
                *(each.pages, each.pages_without_failures, each.documents, each.documents_without_failures),
                *(each.not_seen, each.open_failures, *(each.by_severity[name] for name in SEVERITIES)),
                *(each.needs_review, each.new, each.returned, each.fixed, each.removed, each.confirmed, each.set_aside),
                *(each.pages_in_review, each.documents_in_review, each.criteria_not_run),
            ]
