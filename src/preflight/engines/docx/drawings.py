"""Reads DrawingML and VML objects. A group counts once; its text boxes go back to the caller to be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from preflight.engines.docx.colours import Palette, vml_fill
from preflight.engines.docx.markup import WP, W
from preflight.engines.docx.model import Graphic, Paragraph
from preflight.engines.ooxml.colours import UNKNOWN, Paint
from preflight.engines.ooxml.drawings import RECORDINGS, PictureReader, embed, is_line, kind_of
from preflight.engines.ooxml.markup import (
    ALTERNATE_CONTENT,
    EMU_PER_POINT,
    OFFICE,
    A,
    Element,
    R,
    V,
    attributes,
    child,
    chosen_branch,
    local_name,
    points,
    truthy,
)
from preflight.engines.ooxml.model import GraphicKind
from preflight.engines.ooxml.package import Package

_TEXT_BOX = W + "txbxContent"
_VML_SHAPES = [V + name for name in "shape group rect roundrect oval line polyline arc curve image".split()]  # noqa: SIM905


class TextBox(NamedTuple):
    content: Element
    fill: Paint | None
    ink: Paint | None = None


@dataclass(slots=True)
class Drawn:
    graphic: Graphic
    boxes: list[TextBox]
    link: str | None = None
    tooltip: str = ""


class DrawingReader:
    def __init__(self, package: Package, part: str, palette: Palette) -> None:
        self._pictures, self._part = PictureReader(package), part
        self._relationships = package.relationships(part)
        self._palette = palette

    def read(self, holder: Element, paragraph: Paragraph) -> Iterator[Drawn]:
        """`holder` is a `w:drawing`, `w:pict` or `w:object`."""
        program = next((p for item in holder if (p := item.get("ProgID") or item.get(W + "progId"))), "")
        for frame in holder:
            if frame.tag in (WP + "inline", WP + "anchor"):
                drawn = self._drawing(frame, paragraph)
            elif frame.tag == W + "drawing":
                drawn = next(self.read(frame, paragraph), None)
            elif frame.tag in _VML_SHAPES:
                drawn = self._vml(frame, paragraph)
            else:
                continue
            if drawn is None:
                continue
            if holder.tag == W + "object" or program:
                embed(drawn.graphic, program)
            yield drawn

    def _drawing(self, frame: Element, paragraph: Paragraph) -> Drawn | None:
        about = child(frame, WP + "docPr")
        said = attributes(about)
        if truthy(said.get("hidden")):
            return None
        data, extent = child(child(frame, A + "graphic"), A + "graphicData"), child(frame, WP + "extent")
        kind = kind_of(data)
        floating = frame.tag == WP + "anchor"
        graphic = Graphic(kind, paragraph, said.get("name", ""), said.get("descr", ""), said.get("title", ""), about)
        graphic.floating = floating
        graphic.may_underlie = floating and (
            truthy(frame.get("behindDoc")) or child(frame, WP + "wrapNone") is not None
        )
        graphic.watermark = "watermark" in graphic.name.lower() and paragraph.story.kind == "header"
        if extent is not None:
            graphic.width, graphic.height = (points(extent.get(axis), EMU_PER_POINT) for axis in ("cx", "cy"))
        drawn = Drawn(graphic, [])
        for item in _own_elements(frame):
            name = local_name(item)
            if name == "blip":
                self._pictures.read(graphic, self._part, item.get(R + "embed") or item.get(R + "link"))
            elif name == "txbxContent":
                drawn.boxes.append(self._text_box(item, in_group=kind == "group"))
            elif name == "decorative" and next(item.iterancestors(WP + "docPr"), None) is about:
                graphic.decorative = truthy(item.get("val"))
            elif name == "hlinkClick" and item.getparent() is about:
                relationship = self._relationships.get(item.get(R + "id", ""))
                drawn.link, drawn.tooltip = relationship.target if relationship else None, item.get("tooltip", "")
            elif name == "prstTxWarp" and item.get("prst") not in ("textNoShape", "textPlain"):
                graphic.word_art = ""
            elif name in RECORDINGS:
                graphic.media = True
            elif name == "prstGeom" and kind == "shape":
                graphic.content = graphic.content or item.get("prst", "")
                if is_line(item.get("prst", "")):
                    graphic.kind = "line"
        # LibreOffice saves a horizontal rule as a flat rectangle in the line.
        is_rule = graphic.content == "rect" and not floating and graphic.height <= 3 and graphic.width >= 72
        return None if is_rule and not (graphic.description or drawn.boxes) else drawn

    def _text_box(self, content: Element, *, in_group: bool) -> TextBox:
        shape = next(content.iterancestors("{*}wsp"), None)
        style = child(shape, "{*}style")
        fill = self._palette.drawing_fill(child(shape, "{*}spPr"), style)
        return TextBox(content, UNKNOWN if fill is None and in_group else fill, self._palette.shape_ink(style))

    def _vml(self, shape: Element, paragraph: Paragraph) -> Drawn | None:
        style = {
            name.strip(): value.strip()
            for name, _, value in (item.partition(":") for item in shape.get("style", "").split(";"))
        }
        # A horizontal rule is a separator, for which Word offers no alternative text.
        if style.get("visibility") == "hidden" or truthy(shape.get(OFFICE + "hr")):
            return None
        name = local_name(shape)
        is_stroke = name in ("line", "polyline", "curve", "arc") or shape.get(OFFICE + "connectortype")
        kind: GraphicKind = "group" if name == "group" else "line" if is_stroke else "shape"
        graphic = Graphic(kind, paragraph, shape.get("id", ""), shape.get("alt", ""), shape.get("title", ""), shape)
        graphic.floating = style.get("position") == "absolute"
        wraps = any(item.get("type") not in (None, "none") for item in shape.iterchildren("{*}wrap"))
        graphic.may_underlie = graphic.floating and not wraps
        graphic.width, graphic.height = (points(style.get(side), 4 / 3) for side in ("width", "height"))
        graphic.watermark = "watermark" in graphic.name.lower()
        drawn = Drawn(graphic, [], shape.get("href"))
        for item in _own_elements(shape):
            if item.tag == V + "imagedata" and (
                source := item.get(R + "id") or item.get(R + "href") or item.get("src")
            ):
                self._pictures.read(graphic, self._part, source)
                graphic.kind = "group" if kind == "group" else "picture"
            elif item.tag == V + "textpath" and item.get("string"):
                graphic.word_art = item.get("string")
            elif item.tag == _TEXT_BOX:
                fill = vml_fill(next(item.iterancestors(*_VML_SHAPES)))
                drawn.boxes.append(TextBox(item, UNKNOWN if fill is None and kind == "group" else fill))
        return drawn


def _own_elements(root: Element) -> Iterator[Element]:
    """In document order, without what text boxes hold and without the branches that are not shown."""
    pending = list(reversed(root))
    while pending:
        item = pending.pop()
        tag = item.tag
        if tag == ALTERNATE_CONTENT:
            branch = chosen_branch(item)
            pending += () if branch is None else reversed(branch)
            continue
        yield item
        # Strict files give a text box's content another namespace.
        if not tag.endswith("}txbxContent"):
            pending += reversed(item)
