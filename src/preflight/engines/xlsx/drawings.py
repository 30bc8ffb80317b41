"""Reads what floats over a sheet: pictures, charts, shapes, embedded objects and form controls."""

import itertools
import re

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.colours import Theme
from preflight.engines.ooxml.drawings import SHAPES, ShapeReader, about, embed, is_drawn
from preflight.engines.ooxml.labels import shape_labels
from preflight.engines.ooxml.markup import (
    EMU_PER_POINT,
    OFFICE,
    A,
    Element,
    R,
    V,
    attribute,
    child,
    descend,
    integer,
    local_name,
    points,
    shown,
    truthy,
)
from preflight.engines.ooxml.model import WHOLE, Graphic
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.sight import is_opaque
from preflight.engines.xlsx.markup import LAST_COLUMN, LAST_ROW, Area, X
from preflight.engines.xlsx.model import CellLink, Control, Place, Sheet, Workbook
from preflight.engines.xlsx.spans import AreaIndex

_CONTROLS = {
    "Checkbox": "check box", "Radio": "option button", "Drop": "combo box", "List": "list box", "Button": "button",
    "Spin": "spin button", "Scroll": "scroll bar", "Edit": "text field",
}  # fmt: skip
_ROW_HEIGHT, _COLUMN_WIDTH = 15, 48


class DrawingReader:
    def __init__(self, package: Package, book: Workbook, theme: Theme) -> None:
        self._theme = theme
        # The sheet's pictures and texts so far, each with the cells that it lies over.
        self._drawn = AreaIndex[Graphic[Place]]()
        self._package, self._book, self._shapes = package, book, ShapeReader(package)

    def read(self, sheet: Sheet, root: Element) -> None:
        package, book = self._package, self._book
        self._drawn = AreaIndex()
        before = len(book.graphics) + len(book.controls)
        part, legacy = (
            package.target(sheet.part, attribute(child(root, X + name), R + "id"))
            for name in ("drawing", "legacyDrawing")
        )
        for anchor in shown(package.xml(part)):
            self._members(anchor, part or "", Place(sheet, _anchored(anchor)), None)
        self._legacy(sheet, root, package.xml(legacy))
        sheet.has_drawings = len(book.graphics) + len(book.controls) > before

    def _members(self, parent: Element, part: str, at: Place, group: Graphic[Place] | None) -> None:
        for element in shown(parent):
            if local_name(element) not in SHAPES:
                continue
            said = about(element)
            # Controls and embedded objects have a stand-in here, and are read from the old drawing.
            if truthy(attribute(said, "hidden")) or (
                said is not None and next(said.iter("{*}compatExt"), None) is not None
            ):
                continue
            lines = (each.iter(A + "t") for each in shown(child(element, "{*}txBody")))
            text = "\n".join("".join(item.text or "" for item in line) for line in lines).strip()
            graphic = self._shapes.graphic(element, part, Place(at.sheet, at.areas), text, self._theme)
            graphic.group, graphic.page = group, at.sheet
            size = descend(element, "{*}spPr", A + "xfrm", A + "ext")
            size = child(parent, "{*}ext") if size is None else size
            graphic.width, graphic.height = (points(attribute(size, axis), EMU_PER_POINT) for axis in ("cx", "cy"))
            if graphic.text:
                graphic.labels = shape_labels(element, self._theme)
            under = _under(at, graphic)
            is_filled = graphic.kind in ("shape", "text box") and is_opaque(self._theme.shape_fill(element))
            if is_filled or graphic.picture or graphic.chart:
                self._cover(graphic, under)
            if graphic.picture or graphic.labels:
                self._drawn.add(under, graphic)
            link = self._shapes.link(graphic, part)
            if link:
                words = "".join(item.text or "" for item in element.iter(A + "t"))
                self._book.links.append(
                    CellLink(link.place, link.target, words, link.tooltip, [graphic], graphic.covered)
                )
            self._text_links(element, graphic, part)
            if link or graphic.kind != "shape" or graphic.described or is_drawn(element):
                self._book.graphics.append(graphic)
            if graphic.kind == "group":
                self._members(element, part, at, graphic)

    def _text_links(self, shape: Element, graphic: Graphic[Place], part: str) -> None:
        def target(run: Element) -> str | None:
            return self._shapes.target(descend(run, A + "rPr", A + "hlinkClick"), part)

        for paragraph in shown(child(shape, "{*}txBody")):
            for address, runs in itertools.groupby(paragraph.iterchildren(A + "r", A + "fld"), target):
                if address:
                    words = "".join(run.findtext(A + "t") or "" for run in runs)
                    self._book.links.append(
                        CellLink(graphic.place, address, words, graphics=[graphic], within_text=True)
                    )

    def _cover(self, graphic: Graphic[Place], area: Area) -> None:
        """It hides the cells, and the graphics that were drawn before it."""
        graphic.place.sheet.covered.append(area)
        for earlier in self._drawn.meeting(area):
            earlier.covers, earlier.conceals = (WHOLE,), True

    def _legacy(self, sheet: Sheet, root: Element, drawing: "Element | None") -> None:
        listed = {
            item.get("shapeId", ""): item
            for holder in shown(root)
            if holder.tag in (X + "controls", X + "oleObjects")
            for item in shown(holder)
        }
        for shape in () if drawing is None else drawing.iter(V + "shape"):
            data = child(shape, "{*}ClientData")
            if re.search(r"visibility:\s*hidden", shape.get("style", "")):
                continue
            entry = listed.get((shape.get(OFFICE + "spid") or shape.get("id", "")).rpartition("_s")[2])
            settings = None if entry is None else next(iter(entry), None)
            holders = [each for each in (settings, shape) if each is not None]
            alt = attribute(settings, "altText") or shape.get("alt", "")
            place = Place(sheet, _anchored_legacy(child(data, "{*}Anchor")))
            if kind := _CONTROLS.get(attribute(data, "ObjectType")):
                caption = collapse("".join(str(text) for box in shape.iter(V + "textbox") for text in box.itertext()))
                self._book.controls.append(
                    Control(kind, place, caption or alt.strip(), attribute(entry, "name"), holders)
                )
            elif entry is not None and entry.tag == X + "oleObject":
                graphic = Graphic("object", place, description=alt, element=holders[0], page=sheet)
                embed(graphic, entry.get("progId", ""))
                self._book.graphics.append(graphic)


def _under(at: Place, graphic: Graphic[Place]) -> Area:
    """An anchor with one corner or none gives only a size, so the cells are taken to have their usual one."""
    area = at.areas[0] if at.areas else Area(1, 1, LAST_ROW, LAST_COLUMN)
    if area[:2] == area[2:]:
        area = area._replace(
            bottom=area.top + int(graphic.height // _ROW_HEIGHT), right=area.left + int(graphic.width // _COLUMN_WIDTH)
        )
    return area


def _anchored(anchor: Element) -> list[Area]:
    def number(corner: Element, name: str) -> int:
        found = child(corner, "{*}" + name)
        return 1 + max(0, integer(None if found is None else found.text))

    corners = [(number(each, "row"), number(each, "col")) for each in anchor.iterchildren("{*}from", "{*}to")]
    return [Area(*corners[0], *corners[-1])] if corners else []


def _anchored_legacy(anchor: "Element | None") -> list[Area]:
    """It lists the column and the row of two corners, each followed by an offset."""
    numbers = [1 + max(0, integer(each.strip())) for each in ("" if anchor is None else anchor.text or "").split(",")]
    return [Area(numbers[2], numbers[0], numbers[6], numbers[4])] if len(numbers) == 8 else []
