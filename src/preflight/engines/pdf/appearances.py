"""Gives an appearance to the annotations that can hide text in a viewer, and that PDFium would leave out."""

import io
import re
from collections.abc import Iterator

import pikepdf

from preflight.engines.pdf.objects import Node, Store, plain
from preflight.engines.pdf.opening import malformed, open_pdf
from preflight.platform.content import Content

_OUTLINES = {"Line": "/L", "PolyLine": "/Vertices", "Polygon": "/Vertices"}
_COLOUR_OPERATORS = {1: "g", 3: "rg", 4: "k"}
_DARK = 0.25
_NUMBER = rb"-?(?:\d+\.?\d*|\.\d+)\s+"
_ONE_BOX = re.compile(
    rb"[q\s]*(?P<colour>(?:%b){1,4})(?:g|rg|k)\s+(?:%b){3}(?P<height>%b)re\s+f[Q\s]*(?:/Tx\s+BMC\s+EMC\s*)?"
    % (_NUMBER, _NUMBER, _NUMBER)
)


def with_appearances(data: Content) -> Content:
    """A copy that is only for drawing, or the file itself where nothing is lacking."""
    with open_pdf(data, inherit=False) as pdf:
        store, changed = Store(pdf), False
        for annotation in _annotations(pdf):
            node = store.node(plain(annotation))
            if len(box := node.numbers("/Rect")) == 4 and (content := _drawing(node, box)):
                opacity = 1.0 if node.name("/Subtype") == "Redact" else node.number("/CA", 1.0)
                resources = {"/ExtGState": {"/G": {"/ca": opacity, "/CA": opacity}}}
                form = pdf.make_stream(f"/G gs {content}".encode(), BBox=list(box), Resources=resources)
                annotation.Subtype, annotation.AP, changed = pikepdf.Name.Stamp, pikepdf.Dictionary(N=form), True
        if not changed:
            return data
        try:
            pdf.save(copy := io.BytesIO(), fix_metadata_version=False, compress_streams=False)
        except pikepdf.PdfError as error:
            raise malformed("its annotations cannot be drawn") from error
        return copy.getvalue()


def _annotations(pdf: pikepdf.Pdf) -> Iterator[pikepdf.Dictionary]:
    for page in pdf.pages:
        if isinstance(listed := page.obj.get("/Annots"), pikepdf.Array):
            yield from (each for each in listed if isinstance(each, pikepdf.Dictionary) and _may_lack(each))


def _may_lack(annotation: pikepdf.Dictionary) -> bool:
    subtype = annotation.get("/Subtype")
    return isinstance(subtype, pikepdf.Name) and str(subtype)[1:] in ("Redact", "Widget", *_OUTLINES)


def _drawing(node: Node, box: list[float]) -> str:
    subtype = node.name("/Subtype") or ""
    if subtype == "Redact":
        # What is marked for redaction is about to go, and must not live on in a title or a description.
        corners = node.numbers("/QuadPoints")
        quads = [corners[at : at + 8] for at in range(0, len(corners) - 7, 8)] or [box]
        return "0 g " + " ".join(map(_filled, quads))
    if subtype == "Widget":
        ground = node.node("/MK").numbers("/BG") or _only_fill(node.node("/AP").node("/N"))
        return f"{_colour(ground)} {_filled(box)}" if _is_dark(ground) else ""
    points = node.numbers(_OUTLINES[subtype])
    if node.node("/AP") or len(points) < 4:
        return ""
    path = " ".join(f"{points[at]:f} {points[at + 1]:f} {'l' if at else 'm'}" for at in range(0, len(points) - 1, 2))
    width = node.node("/BS").number("/W", next(iter(node.numbers("/Border")[2:]), 1.0))
    pen, fill = _colour(node.numbers("/C")).upper(), _colour(node.numbers("/IC"))
    paint = "S" if subtype != "Polygon" else "b" if fill else "s"
    return f"{width:f} w {pen} {fill} {path} {paint}"


def _only_fill(form: Node) -> list[float]:
    """The colour of an appearance that is nothing but one box, of its own size."""
    found = _ONE_BOX.fullmatch(form.data_if_readable()) if form.is_stream else None
    if not found or len(size := form.numbers("/BBox")) != 4 or float(found["height"]) < 0.8 * abs(size[3] - size[1]):
        return []
    return [float(each) for each in found["colour"].split()]


def _filled(points: list[float]) -> str:
    xs, ys = points[::2], points[1::2]
    return f"{min(xs):f} {min(ys):f} {max(xs) - min(xs):f} {max(ys) - min(ys):f} re f"


def _colour(parts: list[float]) -> str:
    operator = _COLOUR_OPERATORS.get(len(parts))
    return " ".join([*(f"{each:f}" for each in parts), operator]) if operator else ""


def _is_dark(parts: list[float]) -> bool:
    return len(parts) in _COLOUR_OPERATORS and (1 - parts[3] if len(parts) == 4 else max(parts)) < _DARK
