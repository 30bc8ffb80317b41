"""Every row of a monitor, as a workbook or as CSV."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import chain, islice
from typing import IO, Literal

from sqlalchemy import select

from preflight.monitors.history import require_section, standing_in
from preflight.monitors.issues import URL_OF_ISSUE, IssueFilter, present_issue
from preflight.monitors.items import ItemFilter, present_items
from preflight.monitors.managing import find_monitor
from preflight.monitors.tables import Issue, Item, Monitor, Run
from preflight.platform import clock
from preflight.platform.runtime import Runtime
from preflight.reports.csv_report import write_table
from preflight.reports.model import DISCLAIMER
from preflight.reports.workbook import Cell, open_book
from preflight.standards.kinds import KINDS
from preflight.standards.rules import SEVERITIES
from preflight.tenants.access import Actor

ExportName = Literal["all.xlsx", "items.csv", "issues.csv", "history.csv"]
_BATCH = 500
# Excel has 1,048,576.
_ROWS_PER_SHEET = 1_000_000
_COLUMNS = {
    "history": "Date, Run, Pages, Pages with no failure, Documents, Documents with no failure, Not fully seen, "
    "Open failures, Blocker, Critical, Major, Minor, Info, Needs review, New, Back again, Fixed, Removed",
    "items": "Address, Kind, Result, Failures, Needs review, Problem, Section, Owner, Decision, Due, Note, First seen, "
    "Last changed, Last checked, Copies, Linked from, Possible exceptions, SHA-256",
    "issues": "Address, Section, State, Issue, Severity, Outcome, Message, Where, Suppressed, Review, First seen, "
    "Closed, Times back again, Rule, Fingerprint",
}
_WIDE = ("Address", "Problem", "Note", "Linked from", "Possible exceptions", "Issue", "Message", "Where", "Run")
_SHEETS = {"history": "History", "items": "Pages and documents", "issues": "Issues"}


def export(
    runtime: Runtime, actor: Actor, monitor_id: str, name: ExportName, section: str | None, out: IO[bytes]
) -> None:
    with runtime.read() as db:
        require_section(monitor := find_monitor(db, actor, monitor_id, "reports:read"), section)
    tables = {
        table: ([_cell(each) for each in row] for row in rows(runtime, monitor, section))
        for table, rows in (("history", _history), ("items", _items), ("issues", _issues))
    }
    if name != "all.xlsx":
        table = name.removesuffix(".csv")
        write_table(_COLUMNS[table].split(", "), tables[table], out)
        return
    with open_book(out, monitor.name, clock.now()) as book:
        facts = {"Address": monitor.request["asset"]["url"], "Section": section, "Exported": _cell(clock.now())}
        book.cover("About", monitor.name).add_facts([*facts.items(), ("Note", DISCLAIMER)])
        for table, rows in tables.items():
            columns = {each: 50 if each in _WIDE else 14 for each in _COLUMNS[table].split(", ")}
            book.table(_SHEETS[table], columns, islice(rows, _ROWS_PER_SHEET))
            for number, first in enumerate(rows, 2):
                book.table(f"{_SHEETS[table]} {number}", columns, chain([first], islice(rows, _ROWS_PER_SHEET - 1)))


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime | date):
        return value.strftime("%Y-%m-%d")
    return value if value is None or isinstance(value, int) else str(value)


def _history(runtime: Runtime, monitor: Monitor, section: str | None) -> Iterator[list[object]]:
    query = select(Run.id, Run.point).where(Run.monitor_id == monitor.id)
    for _, point in runtime.rows_in_batches(query, Run.id, _BATCH):
        if each := standing_in(point, section):
            yield [
                *(point.at, f"Failed: {point.failure.message}" if point.failure else "Completed"),
                *(each.pages, each.pages_without_failures, each.documents, each.documents_without_failures),
                *(each.not_seen, each.open_failures, *(each.by_severity[name] for name in SEVERITIES)),
                *(each.needs_review, each.new, each.returned, each.fixed, each.removed),
            ]


def _items(runtime: Runtime, monitor: Monitor, section: str | None) -> Iterator[list[object]]:
    query = ItemFilter(section=section).query(monitor.id).with_only_columns(Item.id, Item)
    rows = (item for _, item in runtime.rows_in_batches(query, Item.id, _BATCH))
    while batch := list(islice(rows, _BATCH)):
        with runtime.read() as db:
            records = present_items(db, monitor, batch)
        for each in records:
            counts = (each.summary.failures, each.summary.needs_review) if each.summary else (None, None)
            exceptions = "\n".join(f"{one.article}: {one.message}" for one in each.legal_indications)
            yield [
                *(each.url, KINDS[each.asset_type].title, each.result or "not_scanned", *counts),
                *(each.failure and each.failure.message, each.section, each.owner, each.decision, each.due, each.note),
                *(each.first_seen_at, each.changed_at, each.checked_at, each.copies, "\n".join(each.linked_from)),
                *(exceptions, each.sha256),
            ]


def _issues(runtime: Runtime, monitor: Monitor, section: str | None) -> Iterator[list[object]]:
    query = IssueFilter(section=section).query(monitor.id)
    keyed = query.with_only_columns(Issue.id, Issue, URL_OF_ISSUE)
    for _, issue, url in runtime.rows_in_batches(keyed, Issue.id, 4 * _BATCH):
        each = present_issue(issue, url)
        yield [
            *(each.url, each.section, each.state, each.title, each.severity, each.outcome, each.message, each.where),
            *(each.suppressed, each.review, each.first_seen_at, each.closed_at, each.times_returned, each.rule_id),
            each.fingerprint,
        ]
