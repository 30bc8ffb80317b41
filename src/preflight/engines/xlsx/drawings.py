"""Reads what floats over a sheet: pictures, charts, shapes, embedded objects and form controls."""

import re

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.drawings import SHAPES, ShapeReader, about, embed, is_drawn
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
from preflight.engines.ooxml.model import Graphic
from preflight.engines.ooxml.package import Package
from preflight.engines.xlsx.markup import Area, X
from preflight.engines.xlsx.model import CellLink, Control, Place, Sheet, Workbook

_CONTROLS = {
    "Checkbox": "check box", "Radio": "option button", "Drop": "combo box", "List": "list box", "Button": "button",
    "Spin": "spin button", "Scroll": "scroll bar", "Edit": "text field",
}  # fmt: skip


class DrawingReader:
    def __init__(self, package: Package, book: Workbook) -> None:
        self._package, self._book, self._shapes = package, book, ShapeReader(package)

    def read(self, sheet: Sheet, root: Element) -> None:
        package, book = self._package, self._book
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
            graphic = self._shapes.graphic(element, part, Place(at.sheet, at.areas), text)
            graphic.group, graphic.page = group, at.sheet
            size = descend(element, "{*}spPr", A + "xfrm", A + "ext")
            size = child(parent, "{*}ext") if size is None else size
            graphic.width, graphic.height = (points(attribute(size, axis), EMU_PER_POINT) for axis in ("cx", "cy"))
            link = self._shapes.link(graphic, part)
            if link:
                words = "".join(item.text or "" for item in element.iter(A + "t"))
                self._book.links.append(
                    CellLink(link.place, link.target, words, link.tooltip, [graphic], graphic.covered)
                )
            if link or graphic.kind != "shape" or graphic.described or is_drawn(element):
                self._book.graphics.append(graphic)
            if graphic.kind == "group":
                self._members(element, part, at, graphic)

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
