"""Tells whether two figures, in whichever files, show the same picture."""

import pikepdf

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, area, transform, union
from preflight.engines.pdf.model import Document, Graphic, Run, view
from preflight.engines.pdf.objects import Node
from preflight.repair.journal import picture_id

_WHOLE = 0.8  # of its area: a picture that is cropped less is still the same picture
_STEPS = 40  # across a figure, in which the places of its parts are compared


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


def figure_id(document: Document, graphics: list[Graphic], runs: list[Run]) -> str | None:
    """None where the figure's content does not tell: it has no graphics, or some whose data is not kept."""
    if not graphics or not all(map(_is_known, graphics)) or graphics[0].page.crowded:
        return None
    parts, frame = [], union(graphic.box for graphic in graphics)
    for graphic in graphics:
        if graphic.image:
            parts += _image_content(document, graphic.image)
            whole = transform((0, 0, 1, 1), graphic.shape.matrix)
            if area(graphic.box) < _WHOLE * area(whole):
                parts.append(_within(graphic.box, whole))
        else:
            paint = graphic.ink.stroke if graphic.kind == "stroke" else graphic.ink.fill
            parts += [b" ".join(graphic.shape.path.split()), paint[1]]
        if len(graphics) > 1:
            parts.append(_within(graphic.box, frame))
    parts += [run.text.encode(errors="replace") for run in runs if run.text.strip()]
    return parts[0].decode() if len(parts) == 1 else picture_id(*parts)
