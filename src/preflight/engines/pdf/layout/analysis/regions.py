"""Makes the tree of regions from the flow: paragraphs, lists, tables and figures, with their parts."""

import re
from dataclasses import dataclass
from itertools import groupby

from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.layout.analysis.kinds import note_label
from preflight.engines.pdf.layout.analysis.labels import split_label
from preflight.engines.pdf.layout.analysis.parts import (
    Area,
    Formula,
    Kid,
    Paragraph,
    Picture,
    Region,
    Segment,
    Table,
    TableCell,
)
from preflight.engines.pdf.layout.markers import NUMBERINGS, Marker
from preflight.engines.pdf.model import Run

_BULLETS = {
    "o": "Circle",
    "◦": "Circle",
    "○": "Circle",
    "▪": "Square",
    "■": "Square",
    "§": "Square",
    "\uf0a7": "Square",
}
_UNSPEAKABLE = re.compile("[\ue000-\uf8ff\ufffd\u3013]")
_MAX_LIST_DEPTH = 9


@dataclass(slots=True)
class _OpenList:
    region: Region
    last: Paragraph
    body: Region


def regions_of(flow: list[Area]) -> list[Region]:
    found: list[Region] = []
    lists: list[_OpenList] = []
    for is_entry, group in groupby(flow, lambda area: isinstance(area, Paragraph) and area.kind == "contents"):
        areas = list(group)
        if is_entry:
            lists.clear()
            entries: list[Kid] = [Region("TOCI", [Region("P", _runs(area))], area=area) for area in areas]
            found.append(Region("TOC", entries, area=areas[0]))
            continue
        for area in areas:
            if isinstance(area, Paragraph) and area.kind == "item":
                _add_item(area, lists, found)
            elif isinstance(area, Paragraph) and area.kind == "note":
                found.append(_labelled("Note", area, note_label(area)))
            elif isinstance(area, Paragraph) and area.kind == "running":
                found += _regions(area)
            else:
                while lists and not _lies_in(area, lists[-1].last):
                    lists.pop()
                if lists:
                    _add_to_body(lists[-1].body, _regions(area))
                else:
                    found += _regions(area)
    return found


def _line_runs(line: Segment) -> list[Run]:
    return line.content[::-1] if is_right_to_left(line.main.text) and line.main.upright else line.content


def _runs(area: Area) -> list[Kid]:
    assert isinstance(area, Paragraph)
    return [run for part in (area, *area.rest) for line in part.lines for run in _line_runs(line)]


def _regions(area: Area) -> list[Region]:
    if isinstance(area, Table):
        return [_table(area)]
    if isinstance(area, Picture):
        figure = Region(area.role, [*area.graphics, *area.runs], area.probability, alt=area.alt, area=area)
        if isinstance(area, Formula):
            figure.mathml = area.mathml
            return [figure, Region("P", [*area.number], area=area)] if area.number else [figure]
        if not area.caption:
            return [figure]
        # Alt text stands for all that a figure holds, so the caption goes beside it.
        return [Region("Div", [figure, *_regions(area.caption)], area=area)]
    assert isinstance(area, Paragraph)
    if area.kind == "code":
        return [Region("P", [Region("Code", _runs(area))], area.probability, area=area)]
    role = {"heading": f"H{area.level}", "caption": "Caption"}.get(area.kind, "P")
    return [Region(role, _runs(area), area.probability, area=area)]


def _labelled(role: str, paragraph: Paragraph, label: str) -> Region:
    runs = [run for run in _runs(paragraph) if isinstance(run, Run)]
    head, rest = split_label(runs, len(label))
    # The bullets of symbol fonts have no character that a screen reader knows.
    spoken = "• " if _UNSPEAKABLE.fullmatch(label) else None
    body: list[Kid] = [Region("LBody", [*rest])] if role == "LI" else [*rest]
    return Region(
        role,
        [Region("Lbl", [*head], actual_text=spoken), *body] if head else body,
        paragraph.probability,
        area=paragraph,
    )


def _table(table: Table) -> Region:
    rows: list[Kid] = [Region("TR", [_cell(cell, table) for cell in row]) for row in table.rows]
    return Region("Table", [*(_regions(table.caption) if table.caption else ()), *rows], table.probability, area=table)


def _cell(cell: TableCell, table: Table) -> Region:
    inner = regions_of(cell.areas)
    kids: list[Kid] = inner[0].kids if len(inner) == 1 and inner[0].role == "P" else [*inner]
    region = Region("TH" if cell.scope else "TD", kids + [Region("Form", [widget]) for widget in cell.widgets])
    if cell.scope:
        region.attributes["Scope"], region.probability = cell.scope, table.header_probability
    for name, span in (("RowSpan", cell.row_span), ("ColSpan", cell.column_span)):
        if span > 1:
            region.attributes[name] = span
    return region


def _same_kind(first: Marker, second: Marker) -> bool:
    if not (first.positions and second.positions):
        return first.text == second.text
    return first.ending == second.ending and not first.positions.keys().isdisjoint(second.positions)


def _indent(paragraph: Paragraph, other: Paragraph) -> float:
    """In font sizes. It is 0 in another column, where places cannot be compared."""
    line, before = paragraph.lines[0], other.lines[0]
    if is_right_to_left(line.text):
        return (before.right - line.right) / (line.size or 1)
    if abs(line.left - before.left) > 0.3 * paragraph.page.width:
        return 0
    # Numbers may be set flush right.
    return min(line.left - before.left, line.text_left - before.text_left, key=abs) / (line.size or 1)


def _add_item(paragraph: Paragraph, lists: list[_OpenList], found: list[Region]) -> None:
    marker = paragraph.marker
    assert marker is not None
    sibling = None
    for depth in reversed(range(len(lists))):
        last = lists[depth].last
        indent, previous = _indent(paragraph, last), last.marker or marker
        counts_on = bool(marker.positions) and marker.follows(previous)
        if (counts_on and (abs(indent) < 3 or "." in marker.text[:-1])) or (
            abs(indent) < 0.5 and _same_kind(marker, previous)
        ):
            sibling = depth
            break
    if sibling is None:
        while lists and (
            _indent(paragraph, lists[-1].last) < (-0.5 if marker.positions else 0.5) or len(lists) > _MAX_LIST_DEPTH
        ):
            lists.pop()
    else:
        del lists[sibling + 1 :]
    item = _labelled("LI", paragraph, marker.text)
    body = item.kids[-1]
    assert isinstance(body, Region)
    if sibling is not None:
        lists[-1].region.kids.append(item)
        lists[-1].last, lists[-1].body = paragraph, body
        return
    listing = Region("L", [item], None, {"ListNumbering": _numbering(marker)}, area=paragraph)
    if lists:
        lists[-1].body.kids.append(listing)
    else:
        found.append(listing)
    lists.append(_OpenList(listing, paragraph, body))


def _numbering(marker: Marker) -> str:
    if not marker.positions:
        return _BULLETS.get(marker.text, "Disc")
    kind = min(marker.positions, key=marker.positions.__getitem__)
    return kind if kind in NUMBERINGS else "Decimal"


def _lies_in(area: Area, item: Paragraph) -> bool:
    """Whether it is a further paragraph of the item: set under its text, and soon after it."""
    line, last = item.lines[0], (item.rest or [item])[-1]
    if isinstance(area, Formula):
        return area.page is last.page and area.box[0] > line.text_left and 0 < area.box[3] - last.box[1] < 300
    if not isinstance(area, Paragraph) or area.kind not in ("text", "code") or area.look.size > 1.1 * line.look.size:
        return False
    return abs(area.box[0] - line.text_left) < 0.4 * line.size < area.box[0] - line.left and area.page is last.page


def _add_to_body(body: Region, regions: list[Region]) -> None:
    if isinstance(body.kids[0], Run):
        end = next((at for at, kid in enumerate(body.kids) if isinstance(kid, Region)), len(body.kids))
        body.kids[:end] = [Region("P", body.kids[:end])]
    body.kids += regions
