"""A copy of a workbook whose own sheets are hidden, with an empty sheet for each drawing that is asked about."""

import copy
from dataclasses import dataclass

from lxml import etree

from preflight.engines.contract import Box
from preflight.engines.ooxml.colours import WHITE, Theme
from preflight.engines.ooxml.drawings import SHAPES
from preflight.engines.ooxml.editing import detach, new_root
from preflight.engines.ooxml.markup import EMU_PER_POINT, A, Element, R, child, local_name, shown
from preflight.engines.ooxml.model import Graphic
from preflight.engines.ooxml.sight import is_opaque
from preflight.engines.xlsx.markup import X
from preflight.engines.xlsx.model import Place, Sheet
from preflight.engines.xlsx.reader import read_workbook, workbook_root
from preflight.repair.contract import Subject
from preflight.repair.office.drawing.records import COVERED, LINKED, NOT_DRAWN, Layout, Proof
from preflight.repair.office.drawing.scratch import Scratch, meet, omit, omit_covered_text
from preflight.repair.office.xlsx.grid import Grid

_XDR = "{http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing}"
_TYPES = "application/vnd.openxmlformats-officedocument"
_ANCHORS = ("{*}twoCellAnchor", "{*}oneCellAnchor", "{*}absoluteAnchor")
# In points. Drawings that are set edge to edge often overlap by less.
_GRAZE, _MARGIN = 4, 20


@dataclass(slots=True, eq=False)
class _Anchor:
    element: Element
    box: Box
    graphics: list[Graphic[Place]]
    is_covered: bool = False

    @property
    def conceals_chart(self) -> bool:
        """LibreOffice lays a chart or a diagram out in its own way, so what was covered might come out."""
        frames = [each for each in self.graphics if each.labels and not each.text]
        return any(self.is_covered or _has_unseen_label(each) for each in frames)


def proof_of(data: bytes, subjects: dict[str, Subject]) -> Proof:
    scratch, layout = Scratch(data), Layout()
    book, root = read_workbook(scratch), workbook_root(scratch)
    theme, listed = Theme(scratch.xml(scratch.related(scratch.main, "theme"))), child(root, X + "sheets")
    assert listed is not None
    for each in listed:
        each.set("state", "hidden")
    # LibreOffice shows the active sheet even if it is hidden.
    detach(child(root, X + "bookViews"))
    listed.addprevious(views := etree.Element(X + "bookViews"))
    etree.SubElement(views, X + "workbookView", activeTab=str(len(listed)))
    for each in [each for each in root.iter(X + "definedName") if each.get("name", "").startswith("_xlnm.Print")]:
        detach(each)
    anchors: dict[Sheet, list[_Anchor]] = {}
    for name, subject in subjects.items():
        graphics = [book.graphics[index] for index in subject.graphics]
        if (sheet := graphics[0].place.sheet) not in anchors:
            anchors[sheet] = _anchors(scratch, sheet, [each for each in book.graphics if each.page is sheet], theme)
        own = [each for each in anchors[sheet] if not set(each.graphics).isdisjoint(graphics)]
        drawn = _with_neighbours(own, anchors[sheet]) if own else []
        if not own or graphics[0].linked:
            layout.withheld[name] = LINKED if own else NOT_DRAWN
        elif any(each.conceals_chart for each in drawn):
            layout.withheld[name] = COVERED
        else:
            layout.on_new_page(name, mark=name)
            _add_sheet(scratch, listed, scratch.related(sheet.part, "drawing") or "", drawn, name)
    return Proof(scratch.finish(), layout)


def _has_unseen_label(graphic: Graphic[Place]) -> bool:
    return any(label.text and not label.is_seen((WHITE,)) for label in graphic.labels)


def _anchors(scratch: Scratch, sheet: Sheet, graphics: list[Graphic[Place]], theme: Theme) -> list[_Anchor]:
    """From back to front, without the words that are not seen."""
    grid, found = Grid(scratch, sheet.part), dict[Element, _Anchor]()
    for graphic in graphics:
        if (
            graphic.element is not None
            and (element := next(graphic.element.iterancestors(*_ANCHORS), None)) is not None
        ):
            found.setdefault(element, _Anchor(element, grid.box(element), [])).graphics.append(graphic)
    # One in hidden rows or columns has shrunk to nothing. Only a line is that thin.
    anchors = [each for each in found.values() if _size(each.box) > 0 or each.graphics[0].kind == "line"]
    covers = [(index, each.box) for index, each in enumerate(anchors) if _hides(each, theme)]
    for index, anchor in enumerate(anchors):
        left, top, right, bottom = anchor.box
        inner = left + _GRAZE, top + _GRAZE, right - _GRAZE, bottom - _GRAZE
        anchor.is_covered = any(at > index and meet(inner, box) for at, box in covers)
        for graphic in anchor.graphics:
            if graphic.text and (anchor.is_covered or _has_unseen_label(graphic)):
                omit(list(_shape_of(graphic).iter(A + "t")))
        omit_covered_text(anchor.element, theme)
    return anchors


def _size(box: Box) -> float:
    return min(box[2] - box[0], box[3] - box[1])


def _shape_of(graphic: Graphic[Place]) -> Element:
    assert graphic.element is not None
    return next(each for each in graphic.element.iterancestors() if local_name(each) in SHAPES)


def _hides(anchor: _Anchor, theme: Theme) -> bool:
    drawn = (each for each in anchor.graphics if each.kind not in ("line", "group"))
    return any(each.picture or each.chart or is_opaque(theme.shape_fill(_shape_of(each))) for each in drawn)


def _around(anchors: list[_Anchor]) -> Box:
    lefts, tops, rights, bottoms = zip(*(each.box for each in anchors), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _with_neighbours(own: list[_Anchor], anchors: list[_Anchor]) -> list[_Anchor]:
    """An arrow comes with the boxes that it joins, and anything with what covers it."""
    if all(each.graphics[0].kind not in ("shape", "line") and not each.is_covered for each in own):
        return own
    left, top, right, bottom = _around(own)
    near = left - _GRAZE, top - _GRAZE, right + _GRAZE, bottom + _GRAZE
    found = [each for each in anchors if each in own or meet(near, each.box)]
    for later in anchors:
        below = (each for each in found if each.is_covered and meet(each.box, later.box))
        if later not in found and any(anchors.index(each) < anchors.index(later) for each in below):
            found.append(later)
    return sorted(found, key=anchors.index)


def _add_sheet(scratch: Scratch, listed: Element, source: str, anchors: list[_Anchor], mark: str) -> None:
    drawing, sheet = new_root(_XDR + "wsDr", "xdr", a=A[1:-1], r=R[1:-1]), new_root(X + "worksheet", r=R[1:-1])
    drawing_part = scratch.new_part("xl/drawings/proof{}.xml", f"{_TYPES}.drawing+xml", drawing)
    sheet_part = scratch.new_part("xl/worksheets/proof{}.xml", f"{_TYPES}.spreadsheetml.worksheet+xml", sheet)
    left, top, right, bottom = _around(anchors)
    for each in anchors:
        at = etree.SubElement(drawing, _XDR + "absoluteAnchor")
        x, y, cx, cy = (each.box[0] - left + _MARGIN, each.box[1] - top + _MARGIN, *_extent(each.box))
        etree.SubElement(at, _XDR + "pos", x=_emu(x), y=_emu(y))
        etree.SubElement(at, _XDR + "ext", cx=_emu(cx), cy=_emu(cy))
        at.extend(copy.deepcopy(shape) for shape in shown(each.element) if local_name(shape) in SHAPES)
        etree.SubElement(at, _XDR + "clientData")
    scratch.move(drawing, source, drawing_part)
    scratch.strip(drawing, drawing_part)
    etree.SubElement(etree.SubElement(sheet, X + "sheetPr"), X + "pageSetUpPr", fitToPage="1")
    etree.SubElement(sheet, X + "sheetData")
    etree.SubElement(sheet, X + "pageSetup", orientation="landscape" if right - left > bottom - top else "portrait")
    etree.SubElement(etree.SubElement(sheet, X + "headerFooter"), X + "oddFooter").text = f"&L&KFFFFFF{mark}"
    drawn = scratch.relate(sheet_part, scratch.relationship_type("drawing"), drawing_part)
    etree.SubElement(sheet, X + "drawing", {R + "id": drawn})
    name = scratch.relate(scratch.main, scratch.relationship_type("worksheet"), sheet_part)
    etree.SubElement(listed, X + "sheet", {"name": name, "sheetId": str(30_000 + len(listed)), R + "id": name})


def _extent(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def _emu(length: float) -> str:
    return str(round(length * EMU_PER_POINT))
