"""Reads what a drawing is, what it says about itself, and the picture in it."""

import io
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from preflight.engines.ooxml.charts import read_chart
from preflight.engines.ooxml.colours import Theme, fill_among
from preflight.engines.ooxml.labels import chart_labels, diagram_labels
from preflight.engines.ooxml.markup import A, Element, R, attribute, child, descend, local_name, shown, truthy
from preflight.engines.ooxml.model import Chart, Graphic, GraphicKind, Label, Link, P
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.views import drawing_view

RECORDINGS = ("webVideoPr", "videoFile", "audioFile", "quickTimeFile", "wavAudioFile", "audioCd")
_KINDS: dict[str, GraphicKind] = {
    "picture": "picture",
    "chart": "chart",
    "chartex": "chart",
    "diagram": "SmartArt graphic",
    "ole": "object",
    "wordprocessingGroup": "group",
    "wordprocessingCanvas": "group",
    "lockedCanvas": "group",
    "wordprocessingShape": "shape",
}
# Slides and sheets give their shapes the same names, each in a namespace of its own.
SHAPES: dict[str, GraphicKind] = {
    "sp": "shape", "pic": "picture", "cxnSp": "line", "grpSp": "group", "graphicFrame": "drawing",
}  # fmt: skip
# In points. From here on, a line can lie behind text or hide it.
THICK_LINE = 6.0
_MEDIA_PROGRAMS = re.compile(r"wmplayer|mediaplayer|soundrec|avifile|quicktime|shockwave|mplayer", re.I)
_UNREAD = {"/ink/": "ink", "/activex/": "ActiveX controls"}
_LINE = re.compile(r"^line|Connector\d")


def kind_of(graphic_data: "Element | None") -> GraphicKind:
    return _KINDS.get(attribute(graphic_data, "uri").rpartition("/")[2], "drawing")


def is_line(geometry: str) -> bool:
    return bool(_LINE.search(geometry))


def embed(graphic: Graphic[Any], program: str) -> None:
    graphic.kind, graphic.program = "object", program
    graphic.media |= bool(_MEDIA_PROGRAMS.search(program))


def about(shape: Element) -> "Element | None":
    """The element that names and describes a shape of a slide or sheet."""
    return child(next(iter(shape), None), "{*}cNvPr")


def is_drawn(shape: Element) -> bool:
    """False for a shape with no fill and no outline, such as an empty text box."""
    properties, style = child(shape, "{*}spPr"), child(shape, "{*}style")
    for holder, reference in ((properties, "fillRef"), (child(properties, A + "ln"), "lnRef")):
        fill = fill_among(holder)
        if attribute(child(style, A + reference), "idx", "0") != "0" if fill is None else fill.tag != A + "noFill":
            return True
    return False


def is_decorative(said: "Element | None") -> bool:
    return said is not None and len(said) > 0 and any(truthy(mark.get("val")) for mark in said.iter("{*}decorative"))


def unread_kinds(package: Package, parts: Sequence[str]) -> list[str]:
    """Of the slides, or the sheets and their drawings."""
    drawings = (package.related(part, "drawing") or part for part in parts)
    targets = [
        each.target
        for part in {*parts, *drawings}
        for each in package.relationships(part).values()
        if not each.external
    ]
    return [kind for folder, kind in _UNREAD.items() if any(folder in target for target in targets)]


class FrameReader:
    """For charts and SmartArt graphics."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._chart = cache(self._read_chart)

    def _read_chart(self, part: str | None, theme: Theme) -> tuple[Chart, list[Label]]:
        root = self._package.xml(part)
        return read_chart(root), [] if part is None or root is None else chart_labels(self._package, part, root, theme)

    def read(self, graphic: Graphic[Any], part: str, data: "Element | None", theme: Theme) -> None:
        content = next(shown(data), None)
        if graphic.kind == "chart":
            graphic.chart, graphic.labels = self._chart(self._package.target(part, attribute(content, R + "id")), theme)
        elif graphic.kind == "SmartArt graphic":
            graphic.labels = diagram_labels(self._package, part, content, theme)


class PictureReader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._is_animated = cache(lambda gif: _is_animated(package.head(gif)))

    def read(self, graphic: Graphic[Any], part: str, relationship_id: str | None) -> None:
        relationship = self._package.relationships(part).get(relationship_id or "")
        if relationship is None:
            return
        if graphic.kind == "shape":
            graphic.kind = "picture"
        if relationship.external:
            graphic.linked = True
            graphic.content = re.split(r"[/\\]", relationship.target)[-1]
            return
        graphic.content = self._package.checksum(relationship.target) or ""
        graphic.picture = relationship.target if graphic.content else None
        if relationship.target.endswith(".gif"):
            graphic.animated |= self._is_animated(relationship.target)


class ShapeReader:
    """For the shapes of slides and sheets."""

    def __init__(self, package: Package) -> None:
        self._package, self._pictures = package, PictureReader(package)
        self._frames = FrameReader(package)

    def graphic(self, shape: Element, part: str, place: P, text: str, theme: Theme) -> Graphic[P]:
        said, kind = about(shape), SHAPES[local_name(shape)]
        name, description, title = attribute(said, "name"), attribute(said, "descr"), attribute(said, "title")
        graphic = Graphic(kind, place, name, description, title, said, is_decorative(said), text=text)
        if kind == "shape" and text:
            graphic.kind = "text box"
        elif kind == "drawing":
            self._frame(graphic, descend(shape, A + "graphic", A + "graphicData"), part, theme)
        elif kind in ("shape", "picture"):
            properties = child(shape, "{*}spPr")
            fill = next((item for item in shown(shape) if item.tag.endswith("}blipFill")), None)
            blip = child(child(properties, A + "blipFill") if fill is None else fill, A + "blip")
            self._pictures.read(graphic, part, attribute(blip, R + "embed") or attribute(blip, R + "link"))
            if blip is not None:
                graphic.view = drawing_view(blip)
            if graphic.kind == "shape" and is_line(attribute(child(properties, A + "prstGeom"), "prst")):
                graphic.kind = "line"
            graphic.media = len(shape) > 0 and any(local_name(item) in RECORDINGS for item in shape[0].iter())
        return graphic

    def _frame(self, graphic: Graphic[Any], data: "Element | None", part: str, theme: Theme) -> None:
        graphic.kind = kind_of(data)
        content = next(shown(data), None)
        if graphic.kind == "object":
            embed(graphic, attribute(content, "progId"))
        self._frames.read(graphic, part, data, theme)
        if graphic.chart:
            graphic.content = graphic.chart.title

    def target(self, click: "Element | None", part: str) -> str | None:
        """Where a click leads. None for an action that leads nowhere, such as playing a recording."""
        if click is None:
            return None
        relationship, action = self._package.relationships(part).get(click.get(R + "id", "")), click.get("action", "")
        if relationship and relationship.external:
            return relationship.target
        if "jump" in action or "customshow" in action or (relationship and relationship.kind == "hyperlink"):
            return "#" + (relationship.target if relationship else action)
        return None

    def link(self, graphic: Graphic[P], part: str) -> Link[P] | None:
        """The link that a whole shape is."""
        click = child(graphic.element, A + "hlinkClick")
        target = self.target(click, part)
        return Link(graphic.place, target, graphic.text, attribute(click, "tooltip"), [graphic]) if target else None


def _is_animated(gif: bytes) -> bool:
    """`gif` may be only the file's start. Where that ends within the first frame, the looping block decides."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(gif), formats=["GIF"]) as picture:
            return getattr(picture, "is_animated", False) or (b"NETSCAPE2.0" in gif and not gif.endswith(b"\0;"))
    except (OSError, ValueError, EOFError, IndexError, Image.DecompressionBombError):
        return b"NETSCAPE2.0" in gif
