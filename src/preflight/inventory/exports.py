"""Lists of items and issues as they are filtered, as a workbook or as CSV."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import chain, islice
from typing import IO, Literal, TypeVar

from preflight.inventory.issues import IssueFilter, list_issues
from preflight.inventory.items import Indicate, ItemFilter, ItemOrder, list_items
from preflight.platform import clock
from preflight.platform.paging import Page, PageRequest
from preflight.platform.runtime import Db, Runtime
from preflight.reports.csv_report import write_table
from preflight.reports.model import DISCLAIMER
from preflight.reports.workbook import Cell, open_book
from preflight.standards.kinds import KINDS
from preflight.tenants.access import Actor

T = TypeVar("T")
ExportFormat = Literal["csv", "xlsx"]

_BATCH = 500
# Excel has 1,048,576.
_ROWS_PER_SHEET = 1_000_000
_ITEMS = (
    "Address, Kind, Result, Failures, Needs review, Problem, Section, Owner, Decision, Due, Note, First seen, "
    "Last changed, Last checked, Copies, Linked from, Possible exceptions, SHA-256, Stage, Open questions, "
    "Criteria not run"
)
_ISSUES = (
    "Address, Section, State, Issue, Severity, Outcome, Message, Where, Suppressed, Review, First seen, Closed, "
    "Times back again, Rule, Fingerprint"
)
_WIDE = ("Address", "Problem", "Note", "Linked from", "Possible exceptions", "Issue", "Message", "Where", "Run")


@dataclass(frozen=True, slots=True)
class Rows:
    title: str
    columns: str
    rows: Iterable[Sequence[object]]


def item_rows(runtime: Runtime, actor: Actor, wanted: ItemFilter, sort: ItemOrder, indicate: Indicate) -> Rows:
    actor.require("reports:read")

    def rows() -> Iterator[list[object]]:
        for each in every_row(runtime, lambda db, page: list_items(db, _reader(actor), page, wanted, sort, indicate)):
            counts = (each.summary.failures, each.summary.needs_review) if each.summary else (None, None)
            exceptions = "\n".join(f"{one.article}: {one.message}" for one in each.legal_indications)
            yield [
                *(each.name, KINDS[each.asset_type].title, each.result or "not_scanned", *counts),
                *(each.failure and each.failure.message, each.section, each.owner, each.decision, each.due, each.note),
                *(each.first_seen_at, each.changed_at, each.checked_at, each.copies, "\n".join(each.linked_from)),
                *(exceptions, each.sha256, each.stage, each.fix and each.fix.open_questions, each.criteria_not_run),
            ]

    return Rows("Pages and documents", _ITEMS, rows())


def issue_rows(runtime: Runtime, actor: Actor, wanted: IssueFilter) -> Rows:
    actor.require("reports:read")
    rows = (
        [
            *(each.name, each.section, each.state, each.title, each.severity, each.outcome, each.message, each.where),
            *(each.suppressed, each.review, each.first_seen_at, each.closed_at, each.times_returned, each.rule_id),
            each.fingerprint,
        ]
        for each in every_row(runtime, lambda db, page: list_issues(db, _reader(actor), page, wanted))
    )
    return Rows("Issues", _ISSUES, rows)


def write_rows(
    tables: Sequence[Rows], kind: ExportFormat, title: str, facts: Mapping[str, object], out: IO[bytes]
) -> None:
    """CSV takes one table."""
    if kind == "csv":
        [table] = tables
        write_table(table.columns.split(", "), _cells(table), out)
        return
    with open_book(out, title, clock.now()) as book:
        about = {**facts, "Exported": clock.now(), "Note": DISCLAIMER}
        book.cover("About", title).add_facts((name, _cell(value)) for name, value in about.items())
        for table in tables:
            columns, rows = {each: 50 if each in _WIDE else 14 for each in table.columns.split(", ")}, _cells(table)
            book.table(table.title, columns, islice(rows, _ROWS_PER_SHEET))
            for number, first in enumerate(rows, 2):
                book.table(f"{table.title} {number}", columns, chain([first], islice(rows, _ROWS_PER_SHEET - 1)))


def _reader(actor: Actor) -> Actor:
    """The right to download a list is the right to read it."""
    return replace(actor, scopes=actor.scopes | {"scans:read"})


def every_row(runtime: Runtime, fetch: Callable[[Db, PageRequest], Page[T]]) -> Iterator[T]:
    """No transaction outlasts a batch."""
    cursor = None
    while True:
        with runtime.read() as db:
            page = fetch(db, PageRequest("export", cursor, _BATCH))
        yield from page.data
        if not (cursor := page.next_cursor):
            return


def _cells(table: Rows) -> Iterator[list[Cell]]:
    return ([_cell(each) for each in row] for row in table.rows)


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime | date):
        return value.strftime("%Y-%m-%d")
    return value if value is None or isinstance(value, int) else str(value)
