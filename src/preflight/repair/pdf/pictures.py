"""Tells whether two figures, in whichever files, show the same picture."""

import re
from collections import Counter
from itertools import dropwhile, islice
from math import atan2, degrees

import pikepdf

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, Matrix, area, intersection, transform, union
from preflight.engines.pdf.model import Document, Graphic, Page, Run, view
from preflight.engines.pdf.objects import Node
from preflight.engines.pdf.paths import Shape
from preflight.repair.journal import picture_id
from preflight.repair.pdf.recognized import figure_of

_QUESTION_ID = re.compile("q_[0-9a-f]{16}")
_STEPS = 40  # across a figure, in which the places of its parts are compared
_DEGREES = 5  # a picture that is turned by under half of this is upright
_UPRIGHT = (0, 270)  # the directions of a picture's own axes on the page, where y runs down
_THIN = 3  # points: a border or a rule hides nothing


@view
def _contents(document: Document) -> dict[str | int, list[bytes]]:
    return {}


def _data(image: Node) -> bytes:
    """A JPEG as its file has it, so that the same one in a Word document gets the same id."""
    stream = image.store.native(image.reference or "")
    try:
        return bytes(stream.read_bytes())
    except (pikepdf.PdfError, RuntimeError, ValueError):
        return bytes(stream.read_raw_bytes())


def _image_content(document: Document, image: Node) -> list[bytes]:
    known = _contents(document)
    if image.key not in known:
        parts = [_data(image)]
        if "/DCTDecode" not in image.values("/Filter"):
            space = image.values("/ColorSpace")
            palette = image.store.listed(image.raw["/ColorSpace"])[-1] if space[:1] == ["/Indexed"] else None
            table = image.store.node(palette)
            parts += [b"%d" % image.integer("/Width"), _data(table) if table.is_stream else repr(space[3:]).encode()]
        parts += [_data(mask) for key in ("/SMask", "/Mask") if (mask := image.node(key)).is_stream]
        # Only the digest is kept, since a document's pictures may take gigabytes once decoded.
        known[image.key] = [picture_id(*parts).encode()]
    return known[image.key]


def _within(box: Box, outer: Box) -> bytes:
    width, height = max(outer[2] - outer[0], 1), max(outer[3] - outer[1], 1)
    shares = [(edge - outer[index % 2]) / (height if index % 2 else width) for index, edge in enumerate(box)]
    return repr([round(share * _STEPS) for share in shares]).encode()


def _is_known(graphic: Graphic) -> bool:
    if graphic.kind == "image":
        return bool(graphic.image and graphic.image.is_stream)
    return graphic.kind != "shading" and graphic.ink.fill[0] != "Pattern" and graphic.box != NOWHERE


def _axes(matrix: Matrix) -> tuple[int, int]:
    across, up = (round(degrees(atan2(y, x)) / _DEGREES) * _DEGREES % 360 for x, y in (matrix[:2], matrix[2:4]))
    return across, up


@view
def _pages_drawn_downwards(document: Document) -> set[Page]:
    """Some programs draw all their shapes with y running down. There, that is no mirroring."""
    counts = {
        page: Counter(_axes(graphic.shape.matrix) for graphic in page.graphics if graphic.kind != "image")
        for page in document.pages
    }
    return {page for page, axes in counts.items() if axes[0, 90] > axes[_UPRIGHT]}


def _turning(document: Document, graphic: Graphic) -> list[bytes]:
    across, up = _axes(graphic.shape.matrix)
    if graphic.kind != "image" and graphic.page in _pages_drawn_downwards(document):
        up = (up + 180) % 360
    return [] if (across, up) == _UPRIGHT else [b"turned %d %d" % (across, up)]


def _cropping(graphic: Graphic, whole: Box) -> list[bytes]:
    """What its clips and the edges of the page leave of it."""
    shown = intersection(graphic.box, (0, 0, graphic.page.width, graphic.page.height))
    parts = [part] if (part := _within(shown, whole)) != _within(whole, whole) else []
    clip = graphic.shape.clip
    while clip:
        own = Shape(clip.path, clip.matrix, None)
        if not own.fills_box and area(own.box) < 2 * area(whole):
            parts += [_within(transform((x, y, x, y), clip.matrix), whole) for x, y in own.points]
        clip = clip.clip
    return parts


def _covering(graphics: list[Graphic], frame: Box) -> list[bytes]:
    """What lies over it. The words for a whole picture must not be given to a copy with a part blacked out."""
    page, own = graphics[0].page, set(graphics)
    above = islice(dropwhile(lambda each: each not in own, page.graphics), 1, None)
    boxes = [each.box for each in above if each not in own and each.kind != "stroke" and not each.mark.hidden]
    boxes += [each.box for each in page.annotations if each.shown and each.subtype not in ("Link", "Popup", "Widget")]
    shared = (intersection(box, frame) for box in boxes)
    return [b"under " + _within(box, frame) for box in shared if min(box[2] - box[0], box[3] - box[1]) > _THIN]


def figure_id(document: Document, graphics: list[Graphic], runs: list[Run]) -> str | None:
    """None where the figure's content does not tell: it has no graphics, or some whose data is not kept.

    A picture that is shown whole, upright and uncovered has the id of its data alone.
    """
    if not graphics or not all(map(_is_known, graphics)) or graphics[0].page.crowded:
        return None
    if len(graphics) == 1 and (own := figure_of(graphics[0])):
        return own if _QUESTION_ID.fullmatch(own) else None
    parts, frame = [], union(graphic.box for graphic in graphics)
    for graphic in graphics:
        shape = graphic.shape
        if graphic.image:
            parts += _image_content(document, graphic.image)
        else:
            paint = graphic.ink.stroke if graphic.kind == "stroke" else graphic.ink.fill
            parts += [b" ".join(shape.path.split()), paint[1]]
        # The parts of a drawing have their places in it, which tell its crops apart.
        if graphic.image or len(graphics) == 1:
            parts += _cropping(graphic, Shape(shape.path, shape.matrix, None, shape.margin).box)
        parts += _turning(document, graphic)
        if len(graphics) > 1:
            parts.append(_within(graphic.box, frame))
    parts += [run.text.encode(errors="replace") for run in runs if run.text.strip()]
    parts += _covering(graphics, frame)
    return parts[0].decode() if len(parts) == 1 else picture_id(*parts)
