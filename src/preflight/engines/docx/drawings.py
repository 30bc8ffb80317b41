"""Reads DrawingML and VML objects. A group counts once; its text boxes go back to the caller to be read."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from preflight.engines.docx.colours import Palette, vml_fill
from preflight.engines.docx.markup import (
    ALTERNATE_CONTENT,
    OFFICE,
    WP,
    A,
    Element,
    R,
    V,
    W,
    attributes,
    child,
    chosen_branch,
    local_name,
    points,
    truthy,
)
from preflight.engines.docx.model import UNKNOWN, Graphic, GraphicKind, Paint, Paragraph
from preflight.engines.docx.package import Package

_EMU_PER_POINT = 12_700
_TEXT_BOX = W + "txbxContent"
_KINDS: dict[str, GraphicKind] = {
    "picture": "picture",
    "chart": "chart",
    "chartex": "chart",
    "diagram": "SmartArt graphic",
    "wordprocessingGroup": "group",
    "wordprocessingCanvas": "group",
    "lockedCanvas": "group",
    "wordprocessingShape": "shape",
}
_VML_SHAPES = [V + name for name in "shape group rect roundrect oval line polyline arc curve image".split()]  # noqa: SIM905
_MEDIA_PROGRAMS = re.compile(r"wmplayer|mediaplayer|soundrec|avifile|quicktime|shockwave|mplayer", re.I)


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
        self._package = package
        self._relationships = package.relationships(part)
        self._palette = palette
        self._is_animated = cache(lambda gif: _is_animated(package.head(gif)))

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
                drawn.graphic.kind, drawn.graphic.program = "object", program
                drawn.graphic.media |= bool(_MEDIA_PROGRAMS.search(program))
            yield drawn

    def _drawing(self, frame: Element, paragraph: Paragraph) -> Drawn | None:
        about = child(frame, WP + "docPr")
        said = attributes(about)
        if truthy(said.get("hidden")):
            return None
        data, extent = child(child(frame, A + "graphic"), A + "graphicData"), child(frame, WP + "extent")
        kind = "drawing" if data is None else _KINDS.get(data.get("uri", "").rpartition("/")[2], "drawing")
        floating = frame.tag == WP + "anchor"
        graphic = Graphic(kind, paragraph, said.get("name", ""), said.get("descr", ""), said.get("title", ""))
        graphic.floating = floating
        graphic.may_underlie = floating and (
            truthy(frame.get("behindDoc")) or child(frame, WP + "wrapNone") is not None
        )
        graphic.watermark = "watermark" in graphic.name.lower() and paragraph.story.kind == "header"
        if extent is not None:
            graphic.width, graphic.height = (points(extent.get(axis), _EMU_PER_POINT) for axis in ("cx", "cy"))
        drawn = Drawn(graphic, [])
        for item in _own_elements(frame):
            name = local_name(item)
            if name == "blip":
                self._picture(graphic, item.get(R + "embed") or item.get(R + "link"))
            elif name == "txbxContent":
                drawn.boxes.append(self._text_box(item, in_group=kind == "group"))
            elif name == "decorative" and next(item.iterancestors(WP + "docPr"), None) is about:
                graphic.decorative = truthy(item.get("val"))
            elif name == "hlinkClick" and item.getparent() is about:
                relationship = self._relationships.get(item.get(R + "id", ""))
                drawn.link, drawn.tooltip = relationship.target if relationship else None, item.get("tooltip", "")
            elif name == "prstTxWarp" and item.get("prst") not in ("textNoShape", "textPlain"):
                graphic.word_art = ""
            elif name in ("webVideoPr", "videoFile", "audioFile", "quickTimeFile", "wavAudioFile"):
                graphic.media = True
            elif name == "prstGeom" and kind == "shape":
                graphic.content = graphic.content or item.get("prst", "")
                if re.search(r"^line|Connector\d", item.get("prst", "")):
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
        is_line = name in ("line", "polyline", "curve", "arc") or shape.get(OFFICE + "connectortype")
        kind: GraphicKind = "group" if name == "group" else "line" if is_line else "shape"
        graphic = Graphic(kind, paragraph, shape.get("id", ""), shape.get("alt", ""), shape.get("title", ""))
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
                self._picture(graphic, source)
                graphic.kind = "group" if kind == "group" else "picture"
            elif item.tag == V + "textpath" and item.get("string"):
                graphic.word_art = item.get("string")
            elif item.tag == _TEXT_BOX:
                fill = vml_fill(next(item.iterancestors(*_VML_SHAPES)))
                drawn.boxes.append(TextBox(item, UNKNOWN if fill is None and kind == "group" else fill))
        return drawn

    def _picture(self, graphic: Graphic, relationship_id: str | None) -> None:
        relationship = self._relationships.get(relationship_id or "")
        if relationship is None:
            return
        if graphic.kind == "shape":
            graphic.kind = "picture"
        if relationship.external:
            graphic.linked = True
            graphic.content = re.split(r"[/\\]", relationship.target)[-1]
            return
        graphic.content = self._package.checksum(relationship.target) or ""
        if relationship.target.endswith(".gif"):
            graphic.animated |= self._is_animated(relationship.target)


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


def _is_animated(gif: bytes) -> bool:
    """`gif` may be only the file's start. Where that ends within the first frame, the looping block decides."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(gif), formats=["GIF"]) as picture:
            return getattr(picture, "is_animated", False) or (b"NETSCAPE2.0" in gif and not gif.endswith(b"\0;"))
    except (OSError, ValueError, EOFError, IndexError, Image.DecompressionBombError):
        return b"NETSCAPE2.0" in gif
