"""Tables, with their captions, spans and headers."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

from preflight.engines.pdf.semantic.model import Kid
from preflight.repair.pdf.markup.elements import Element, add, element, is_blank, select

if TYPE_CHECKING:
    from preflight.repair.pdf.markup.writer import Writer

_SCOPES = {"Row": "row", "Column": "col"}


def write_table(writer: Writer, into: Element, number: int) -> None:
    """What is in it and in no cell follows it."""
    rows: list[list[int]] = []
    captions: list[int] = []
    strays: list[Kid] = []
    for kid in writer.members(number, "THead", "TBody", "TFoot"):
        if isinstance(kid, int) and writer.role_of(kid) == "TR" and kid not in writer.words:
            members = list(writer.members(kid))
            rows.append([each for each in members if isinstance(each, int) and writer.role_of(each) in ("TH", "TD")])
            strays += [each for each in members if writer.role_of(each) not in ("TH", "TD")]
        elif isinstance(kid, int) and writer.role_of(kid) == "Caption" and not captions:
            captions.append(kid)
        else:
            strays.append(kid)
    table = element("table")
    for caption in captions:
        writer.fill(add(table, "caption"), caption)
    write_rows(writer, table, rows)
    frame = element("div", class_="table")
    frame.append(table)
    writer.place(into, frame)
    writer.flow(into, strays, writer.parts[number])


def write_rows(writer: Writer, table: Element, rows: list[list[int]]) -> None:
    made = [_row(writer, cells, len(rows) - index) for index, cells in enumerate(rows)]
    # Spreadsheets tag their empty rows too.
    spanned = {at + n for at, row in enumerate(made) for cell in row for n in range(1, int(cell.get("rowspan", 1)))}
    made = [
        row for at, row in enumerate(made) if at in spanned or not is_blank(row) or select(row, ".//*[@rowspan or @id]")
    ]
    head = list(takewhile(_heads_columns, made))
    # A cell cannot span out of its group of rows.
    spans_out = any(at + int(cell.get("rowspan", 1)) > len(head) for at, row in enumerate(head) for cell in row)
    if spans_out or len(head) == len(made):
        head = []
    if head:
        add(table, "thead").extend(head)
    add(table, "tbody").extend(made[len(head) :])


def _row(writer: Writer, cells: list[int], rows_left: int) -> Element:
    row = element("tr")
    row.tail = "\n"
    for number in cells:
        part = writer.parts[number]
        spans = {"rowspan": min(part.span("RowSpan"), rows_left), "colspan": part.span("ColSpan")}
        cell = add(row, "td", **{name: str(span) for name, span in spans.items() if span > 1})
        cell.tail = " "
        writer.fill(cell, number)
        # An empty corner heads nothing.
        if part.role == "TH" and not is_blank(cell):
            cell.tag = "th"
            if scope := _SCOPES.get(str(part.attributes.get("Scope"))):
                cell.set("scope", scope)
    return row


def _heads_columns(row: Element) -> bool:
    headers = [cell for cell in row if cell.tag == "th"]
    return any(cell.get("scope") != "row" for cell in headers) and all(
        cell in headers or is_blank(cell) for cell in row
    )
