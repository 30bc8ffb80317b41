"""A copy of a Word document with nothing in it but the drawings that are asked about, each on a page of its own."""

import copy
import math

from lxml import etree

from preflight.engines.docx.markup import WP, W
from preflight.engines.docx.model import Graphic
from preflight.engines.docx.reader import read_document
from preflight.engines.ooxml.colours import Theme
from preflight.engines.ooxml.editing import detach
from preflight.engines.ooxml.markup import ALTERNATE_CONTENT, EMU_PER_POINT, MC, OFFICE, Element, V, child, points
from preflight.engines.ooxml.views import vml_style
from preflight.repair.contract import Subject
from preflight.repair.office.drawing.records import COVERED, LINKED, Layout, Proof
from preflight.repair.office.drawing.scratch import Scratch, omit_covered_text

# In points. Word allows no longer side.
_MARGIN, _LONGEST = 36, 1584
_NEVER_SHOWN = [W + name for name in ("del", "moveFrom", "commentReference", "commentRangeStart", "commentRangeEnd")]
_NOTES = [W + "footnoteReference", W + "endnoteReference"]


def proof_of(data: bytes, subjects: dict[str, Subject]) -> Proof:
    scratch, layout = Scratch(data), Layout()
    graphics = read_document(scratch).graphics
    theme, pages = Theme(scratch.xml(scratch.related(scratch.main, "theme"))), []
    for name, subject in subjects.items():
        graphic = graphics[subject.graphics[0]]
        if graphic.conceals or graphic.linked:
            layout.withheld[name] = COVERED if graphic.conceals else LINKED
        else:
            layout.on_new_page(name)
            pages.append(_page(scratch, graphic, theme))
    body = child(scratch.xml(scratch.main), W + "body")
    assert body is not None
    body[:] = pages
    if pages:
        body.append(pages[-1][0][-1])  # The last section's settings stand outside its paragraph.
    scratch.strip(body, scratch.main)
    return Proof(scratch.finish(), layout)


def _page(scratch: Scratch, graphic: Graphic, theme: Theme) -> Element:
    assert graphic.element is not None
    holder = next(graphic.element.iterancestors(W + "drawing", W + "pict", W + "object"))
    own = next(each for each in (graphic.element, *graphic.element.iterancestors()) if each.getparent() is holder)
    drawing = etree.Element(W + ("pict" if own.tag.startswith(V) else "drawing"))
    # An old shape may take its outline from a type that is defined beside another.
    types = holder.getroottree().iter(V + "shapetype") if own.tag.startswith(V) else ()
    used = {each.get("type", "").lstrip("#") for each in own.iter(V + "shape")}
    drawing.extend(copy.deepcopy(each) for each in [*(it for it in types if it.get("id") in used), own])
    for item in list(drawing.iter(*_NEVER_SHOWN, *_NOTES, "{*}sizeRelH", "{*}sizeRelV")):
        detach(item)
    omit_covered_text(drawing, theme)
    if graphic.place.story.part != scratch.main:
        scratch.move(drawing, graphic.place.story.part, scratch.main)
    # It has room however it is turned.
    is_line = own.tag == V + "line"
    width, height = _extent(own) if is_line else (graphic.width, graphic.height)
    side = min(max(math.hypot(width, height), 144) + 2 * _MARGIN, _LONGEST)
    left, top = (side - width) / 2, (side - height) / 2
    _place(drawing[-1], left, top)
    if is_line:
        drawing[-1].attrib.update(
            {"from": f"{left:.1f}pt,{top:.1f}pt", "to": f"{left + width:.1f}pt,{top + height:.1f}pt"}
        )
    paragraph = etree.Element(W + "p")
    settings = etree.SubElement(paragraph, W + "pPr")
    etree.SubElement(settings, W + "spacing", {W + "line": "240", W + "lineRule": "auto"})
    section, twips = etree.SubElement(settings, W + "sectPr"), str(round(side * 20))
    etree.SubElement(section, W + "pgSz", {W + "w": twips, W + "h": twips})
    etree.SubElement(section, W + "pgMar", {W + each: "240" for each in ("top", "left", "right", "bottom")})
    run = etree.SubElement(paragraph, W + "r")
    # LibreOffice reads the newer shapes only where they stand as a choice.
    if (shape := next(drawing.iter("{*}wsp"), None)) is not None:
        names = {"wps": shape.tag[1:].partition("}")[0]}
        run = etree.SubElement(etree.SubElement(run, ALTERNATE_CONTENT), MC + "Choice", {"Requires": "wps"}, names)
    run.append(drawing)
    return paragraph


def _extent(line: Element) -> tuple[float, float]:
    start, end = ([points(each, 4 / 3) for each in line.get(name, "").partition(",")[::2]] for name in ("from", "to"))
    return end[0] - start[0], end[1] - start[1]


def _place(frame: Element, left: float, top: float) -> None:
    if frame.tag == WP + "anchor":
        frame.set("simplePos", "0")
        for each in list(frame.iterchildren(WP + "positionH", WP + "positionV", ALTERNATE_CONTENT)):
            detach(each)
        for axis, offset in (("V", top), ("H", left)):
            frame.insert(1, position := etree.Element(WP + f"position{axis}", relativeFrom="page"))
            etree.SubElement(position, WP + "posOffset").text = str(round(offset * EMU_PER_POINT))
    elif frame.tag.startswith(V):
        etree.strip_attributes(frame, OFFICE + "ole")
        if (style := vml_style(frame)).get("position") == "absolute":
            kept = {key: value for key, value in style.items() if key and not key.startswith("mso-")}
            kept |= {"left": "0", "top": "0", "margin-left": f"{left:.0f}pt", "margin-top": f"{top:.0f}pt"}
            kept |= {f"mso-position-{axis}-relative": "page" for axis in ("horizontal", "vertical")}
            frame.set("style", ";".join(f"{key}:{value}" for key, value in kept.items()))
