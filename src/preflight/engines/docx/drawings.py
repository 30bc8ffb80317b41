"""Reads DrawingML and VML objects. A group counts once; its text boxes go back to the caller to be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from preflight.engines.docx.colours import Palette, vml_fill
from preflight.engines.docx.markup import WP, W
from preflight.engines.docx.model import Graphic, Paragraph
from preflight.engines.ooxml.colours import UNKNOWN, Paint
from preflight.engines.ooxml.drawings import RECORDINGS, THICK_LINE, FrameReader, PictureReader, embed, is_line, kind_of
from preflight.engines.ooxml.markup import (
    ALTERNATE_CONTENT,
    EMU_PER_POINT,
    OFFICE,
    A,
    Element,
    R,
    V,
    attribute,
    attributes,
    child,
    chosen_branch,
    integer,
    local_name,
    points,
    truthy,
)
from preflight.engines.ooxml.model import WHOLE, GraphicKind
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.sight import is_opaque
from preflight.engines.ooxml.views import drawing_view, vml_style, vml_view

_TEXT_BOX = W + "txbxContent"
_VML_SHAPES = [V + name for name in "shape group rect roundrect oval line polyline arc curve image".split()]  # noqa: SIM905

_ORIGINS = {"paragraph": "paragraph", "line": "paragraph", "text": "paragraph", "page": "page", "margin": "margin"}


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
        self._frames, self._pictures, self._part = FrameReader(package), PictureReader(package), part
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
        self._frames.read(graphic, self._part, data, self._palette.theme)
        opaque = False
        for item in _own_elements(frame):
            name = local_name(item)
            if name == "blip":
                self._pictures.read(graphic, self._part, item.get(R + "embed") or item.get(R + "link"))
                graphic.view = drawing_view(item)
            elif name == "wsp":
                opaque = self._shape(graphic, item) or opaque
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
        if floating:
            _position(graphic, frame)
            graphic.may_cover = (
                graphic.may_underlie and not truthy(frame.get("behindDoc")) and (opaque or bool(graphic.picture))
            )
        if opaque and kind == "group":
            graphic.covers = (WHOLE,)
        # LibreOffice saves a horizontal rule as a flat rectangle in the line.
        is_rule = graphic.content == "rect" and not floating and graphic.height <= 3 and graphic.width >= 72
        return None if is_rule and not (graphic.description or drawn.boxes) else drawn

    def _shape(self, graphic: Graphic, shape: Element) -> bool:
        """Whether it hides what is under it."""
        properties = child(shape, "{*}spPr")
        if not is_line(attribute(child(properties, A + "prstGeom"), "prst")):
            return is_opaque(self._palette.theme.shape_fill(shape))
        width = points(attribute(child(properties, A + "ln"), "w"), EMU_PER_POINT)
        graphic.thickness = width if width >= THICK_LINE else 0.0
        return bool(graphic.thickness)

    def _text_box(self, content: Element, *, in_group: bool) -> TextBox:
        shape = next(content.iterancestors("{*}wsp"), None)
        style = child(shape, "{*}style")
        fill = self._palette.drawing_fill(child(shape, "{*}spPr"), style)
        return TextBox(content, UNKNOWN if fill is None and in_group else fill, self._palette.shape_ink(style))

    def _vml(self, shape: Element, paragraph: Paragraph) -> Drawn | None:
        style = vml_style(shape)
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
                graphic.view = vml_view(item)
                graphic.kind = "group" if kind == "group" else "picture"
            elif item.tag == V + "textpath" and item.get("string"):
                graphic.word_art = item.get("string")
            elif item.tag == _TEXT_BOX:
                fill = vml_fill(next(item.iterancestors(*_VML_SHAPES)))
                drawn.boxes.append(TextBox(item, UNKNOWN if fill is None and kind == "group" else fill))
        if is_stroke and (width := points(shape.get("strokeweight"), 4 / 3)) >= THICK_LINE:
            graphic.thickness = width
        graphic.layer = integer(style.get("z-index"))
        graphic.left, graphic.top = (points(style.get(f"margin-{side}"), 4 / 3) for side in ("left", "top"))
        if style.get("mso-position-vertical", "absolute") == "absolute" and name != "line":
            graphic.top_from = _ORIGINS.get(style.get("mso-position-vertical-relative", "text"), "")
        opaque = graphic.thickness if is_stroke else graphic.picture or vml_fill(shape)
        graphic.may_cover = graphic.may_underlie and graphic.layer >= 0 and bool(opaque) and not graphic.word_art
        if kind == "group" and len(list(shape.iter(*_VML_SHAPES))) > 2:
            graphic.covers = (WHOLE,)
        return drawn


def _position(graphic: Graphic, anchor: Element) -> None:
    across, down = (child(anchor, WP + f"position{axis}") for axis in "HV")
    if (offset := child(across, WP + "posOffset")) is not None:
        graphic.left, graphic.left_from = points(offset.text, EMU_PER_POINT), attribute(across, "relativeFrom")
    if (offset := child(down, WP + "posOffset")) is not None:
        graphic.top, graphic.top_from = (
            points(offset.text, EMU_PER_POINT),
            _ORIGINS.get(attribute(down, "relativeFrom"), ""),
        )
    graphic.layer = -1 if truthy(anchor.get("behindDoc")) else integer(anchor.get("relativeHeight"))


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
