"""Says where a fault is: in an author's terms, and in those of a fix."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from preflight.engines.common.wording import collapse, excerpt
from preflight.engines.contract import Location
from preflight.engines.docx.model import Cell, Control, Document, Graphic, Link, Paragraph, Table
from preflight.engines.docx.rules.base import Fault, wording
from preflight.engines.ooxml.rules.base import NEAR_LENGTH, once
from preflight.engines.ooxml.rules.typed import unmarked

# Word shows these ids of old drawings nowhere.
_INTERNAL_NAME = re.compile(r"_x0000_\w+|shape_\d+|ole_rId\d+")
_LONGEST_LABEL = 120


class _Position(NamedTuple):
    table: Table
    # From 0.
    row: int
    column: int


@once
def _positions(document: Document) -> dict[Cell, _Position]:
    return {
        cell: _Position(table, row, column)
        for table in document.tables
        for row, each in enumerate(table.rows)
        for column, cell in enumerate(each.cells)
    }


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


@once
def _neighbours(document: Document) -> dict[Paragraph, tuple[Paragraph | None, Paragraph | None]]:
    found: dict[Paragraph, tuple[Paragraph | None, Paragraph | None]] = {}
    for story in document.stories:
        before = None
        waiting: list[Paragraph] = []
        for paragraph in story.paragraphs:
            found[paragraph] = (before, None)
            if _has_words(paragraph.text):
                found |= {earlier: (found[earlier][0], paragraph) for earlier in waiting}
                before, waiting = paragraph, []
            waiting.append(paragraph)
    return found


def _anchor(paragraph: Paragraph) -> Paragraph:
    return _anchor(paragraph.box.paragraph) if paragraph.box else paragraph


def around(document: Document, paragraph: Paragraph) -> tuple[Paragraph | None, Paragraph | None]:
    """The nearest paragraphs with words before and after it, in its own story."""
    return _neighbours(document).get(_anchor(paragraph), (None, None))


@once
def _controls(document: Document) -> dict[Paragraph, list[Control]]:
    found: dict[Paragraph, list[Control]] = {}
    for control in document.controls:
        found.setdefault(control.paragraph, []).append(control)
    return found


def _candidate_labels(document: Document, control: Control) -> Iterator[str]:
    paragraph, controls = control.paragraph, _controls(document)
    siblings = controls[paragraph]
    index = siblings.index(control)
    start = siblings[index - 1].runs.stop if index else 0
    stop = siblings[index + 1].runs.start if index + 1 < len(siblings) else len(paragraph.runs)
    # A line break or tab ends a label, unless it only leads from the label to its field.
    before, after = (
        re.split(r"[\n\t]", paragraph.seen_between(*runs).strip())
        for runs in ((start, control.runs.start), (control.runs.stop, stop))
    )
    # Labels follow their boxes, unless the last box of the line has nothing after it.
    if control.kind == "check box" and any(_has_words(text) for text, _ in paragraph.runs[siblings[-1].runs.stop :]):
        yield after[0]
    else:
        yield before[-1]
    if len(siblings) > 1:
        return
    earlier = around(document, paragraph)[0]
    if earlier and earlier.cell is paragraph.cell and earlier not in controls and earlier.order == paragraph.order - 1:
        yield earlier.seen
    if paragraph.cell:
        table, row, column = _positions(document)[paragraph.cell]
        cells, top = table.rows[row].cells, table.rows[0].cells
        beside = cells[1:2] if control.kind == "check box" and not column else cells[:column][::-1]
        above = [top[column]] if row and len(top) == len(cells) and table.rows[0].is_header else []
        plain = ([cell for cell in line if not any(p in controls for p in cell.paragraphs)] for line in (beside, above))
        yield ", ".join(line[0].seen.rstrip(": ") for line in plain if line and _has_words(line[0].text))


def label_of(document: Document, control: Control) -> str:
    """The words that a sighted reader takes for the control's label, if any stand where labels do."""
    label = collapse(next(filter(_has_words, _candidate_labels(document, control)), "")).strip(" :：_.…*")
    return label if len(label) <= _LONGEST_LABEL else ""


def _near(document: Document, fault: Fault, paragraph: Paragraph) -> str:
    if isinstance(fault.subject, Control) and (label := label_of(document, fault.subject)):
        return label
    if _has_words(fault.excerpt or paragraph.text):
        return ""
    if _has_words(_anchor(paragraph).text):
        return _anchor(paragraph).seen
    before, after = around(document, paragraph)
    if after and paragraph.cell and after.cell is paragraph.cell and not (before and before.cell is paragraph.cell):
        return after.seen
    return before.seen if before else after.seen if after else ""


def _quotation(fault: Fault, paragraph: Paragraph) -> str:
    """A fault's own excerpt may be cut from anywhere in the paragraph."""
    of_graphic = isinstance(fault.subject, Graphic) and fault.excerpt
    return paragraph.seen if paragraph.unseen and not of_graphic else fault.excerpt or paragraph.text


def locate(document: Document, fault: Fault) -> Location:
    paragraph = fault.place
    name = None if _INTERNAL_NAME.fullmatch(fault.name or "") else excerpt(fault.name or "") or None
    if paragraph is None:
        return Location(part="document", name=name, excerpt=excerpt(fault.excerpt or "") or None)
    cell = None if isinstance(fault.subject, Table) else paragraph.cell or _anchor(paragraph).cell
    position = _positions(document)[cell] if cell else None
    return Location(
        part=f"text box in the {paragraph.story.label}" if paragraph.box else paragraph.story.label,
        heading=excerpt(paragraph.heading.seen) if paragraph.heading else None,
        paragraph=paragraph.number,
        name=name,
        excerpt=excerpt(_quotation(fault, paragraph)) or None,
        table=position.table.number if position else None,
        row=position.row + 1 if position else None,
        column=position.column + 1 if position else None,
        near=excerpt(_near(document, fault, paragraph), NEAR_LENGTH) or None,
    )


def surroundings(document: Document, fault: Fault) -> str | None:
    if fault.place is None:
        return None
    if isinstance(fault.subject, Control) and (label := label_of(document, fault.subject)):
        return label
    nearest = next((p for p in (fault.place, *around(document, fault.place)) if p and _has_words(p.text)), None)
    return wording(nearest) if nearest else None


def anchors(document: Document, fault: Fault) -> tuple[str, ...]:
    """What it is still known by when a heading is put beside it, or its typed list becomes a real one."""
    if (place := fault.place) is None or fault.anchors:
        return fault.anchors
    if not fault.nameless:
        words = unmarked(fault.identity)
        return (words,) if words != fault.identity else ()
    if _has_words(place.text):
        return ()
    sides = zip(("after", "before"), around(document, place), strict=True)
    return tuple(f"{fault.identity} {side} {unmarked(wording(each))}" for side, each in sides if each)


@once
def _addresses(document: Document) -> dict[object, str]:
    lists = (document.graphics, document.tables, document.links, document.controls)
    return {item: f"{type(item).__name__.lower()}/{index}" for items in lists for index, item in enumerate(items)}


def address_of(document: Document, fault: Fault) -> str:
    """The kind of object and its index in the model, as in "graphic/3"."""
    if isinstance(fault.subject, Graphic | Table | Link | Control):
        return _addresses(document)[fault.subject]
    return f"paragraph/{fault.place.order}" if fault.place else "document"
