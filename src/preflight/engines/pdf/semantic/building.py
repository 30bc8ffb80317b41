"""Builds the model, from a document's own tags or from the regions that the analysis of its pages found."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import unsettled_queries
from preflight.engines.pdf.geometry import NOWHERE, union
from preflight.engines.pdf.layout.grid import grids
from preflight.engines.pdf.layout.lines import passages
from preflight.engines.pdf.model import Annotation, Document, Element, Graphic, Piece, Run
from preflight.engines.pdf.reading.words import word_edges
from preflight.engines.pdf.semantic.details import angle_of, skipped_drawings, style_of
from preflight.engines.pdf.semantic.model import FIELD, ROOT, Item, Kid, Model, PageSize, Part, graphic_key

if TYPE_CHECKING:
    from preflight.engines.pdf.layout.analysis import parts as analysis

Drawn: TypeAlias = Run | Graphic | Annotation


class Builder:
    """Besides the parts, it keeps what each was made from, for whoever writes them to the file."""

    def __init__(self, document: Document, *, for_editor: bool = False) -> None:
        self.document = document
        self._for_editor = for_editor
        self.decoration: list[Item] = []
        self.parts: dict[int, Part] = {ROOT: Part("Document")}
        self.furniture: list[list[Item]] = []
        self.drawn: dict[Item, list[Drawn]] = {}
        self.elements: dict[int, Element] = {}
        self.mathml: dict[int, str] = {}
        self.pieces: dict[Piece, list[Item]] = {}

    def model(self) -> Model:
        document = self.document
        pages = [
            PageSize(page.number, page.width, page.height, angle_of(page) if self._for_editor else 0.0)
            for page in document.pages
        ]
        doubts = unsettled_queries(document.catalog)
        return Model(pages, self.parts, self.furniture, doubts, document.language, self.decoration)

    def add_region(self, region: analysis.Region) -> int:
        """The caller gives the part its place."""
        kids = tuple(self.add_kids(region.kids))
        number, texts = len(self.parts), (region.alt, region.actual_text, region.language)
        probability = None if region.probability is None else round(float(region.probability), 3)
        box = region.area.box if region.area and region.role in ("Figure", "Formula") else None
        self.parts[number] = Part(region.role, kids, probability, region.attributes, *texts, None, box)
        if region.mathml:
            self.mathml[number] = region.mathml
        return number

    def add_kids(self, kids: Iterable[analysis.Kid]) -> list[Kid]:
        return [self._item([kid]) if isinstance(kid, Drawn) else self.add_region(kid) for kid in kids]

    def add_tags(self, probabilities: Mapping[str, float]) -> None:
        document, structure = self.document, self.document.structure
        annotations = {each.node.reference: each for each in document.annotations()}
        targets = {piece: annotations.get(reference) for reference, piece in structure.object_claims.items()}
        for bond, piece in enumerate(structure.pieces, 1):
            self.pieces[piece] = self._items_of(piece, targets.get(piece), bond)
        numbers = {element: number for number, element in enumerate(structure.elements, 1)}
        self.elements = dict(enumerate(structure.elements, 1))
        cells = {cell.element: cell for grid in grids(document) for cell in grid.cells}
        for element, number in numbers.items():
            kids: list[Kid] = []
            start = element.first_piece
            for child in element.children:
                kids += [item for piece in structure.pieces[start : child.first_piece] for item in self.pieces[piece]]
                kids.append(numbers[child])
                start = child.end_piece
            kids += [item for piece in structure.pieces[start : element.end_piece] for item in self.pieces[piece]]
            attributes, place = _attributes(element), None
            if cell := cells.get(element):
                spans = (("RowSpan", cell.row_span), ("ColSpan", cell.column_span))
                attributes |= {name: span for name, span in spans if span > 1}
                place = cell.row, cell.column
            node = element.node
            texts = (node.text(key) if key in node.raw else None for key in ("/Alt", "/ActualText", "/Lang"))
            alt, actual_text, language = texts
            self.parts[number] = Part(
                element.role,
                tuple(kids),
                probabilities.get(node.reference or ""),
                attributes,
                alt,
                actual_text,
                language,
                place,
            )
        self.parts[ROOT] = Part("Document", tuple(numbers[element] for element in structure.top))
        for page in document.pages:
            skipped = [run for run in page.runs if (run.mark.artifact or not run.mark.piece) and not run.unseen]
            self.furniture += [[self._item([run]) for run in runs] for runs in passages(skipped)]
            if self._for_editor:
                self.decoration += [self._item([*graphics]) for graphics in skipped_drawings(page)]

    def _items_of(self, piece: Piece, annotation: Annotation | None, bond: int) -> list[Item]:
        if annotation:
            return [self._item([annotation])]
        items = [self._item([run], bond * run.mark.replaced) for run in piece.runs]
        if piece.graphics:
            items.append(self._item([*piece.graphics]))
        return items or [Item("nothing")]

    def _item(self, drawn: list[Drawn], bond: int = 0) -> Item:
        first = drawn[0]
        number = first.page.number
        if isinstance(first, Run):
            key = f"{first.left:.0f}_{first.baseline:.0f}" if first.text.strip() else ""
            baseline, size = round(first.baseline, 2), round(first.size, 2)
            item = Item("text", number, key, *_rounded(first.box), first.text, baseline, size, bond)
            if self._for_editor:
                item.style, item.words = style_of(first), word_edges(first)
        elif isinstance(first, Annotation):
            key = "{}{:.0f}_{:.0f}".format(FIELD, *first.box) if first.subtype == "Widget" else ""
            item = Item("annotation", number, key, *first.box, first.form_field.text("/TU") or first.contents or "")
        else:
            boxes = [box for each in drawn if (box := each.box) != NOWHERE]
            item = Item("graphic", number, graphic_key(first.box), *union(boxes)) if boxes else Item("nothing")
        self.drawn[item] = drawn
        return item


def _rounded(box: Box) -> Box:
    """All the digits would double the size of a stored model."""
    return round(box[0], 2), round(box[1], 2), round(box[2], 2), round(box[3], 2)


def _attributes(element: Element) -> dict[str, str | int]:
    if element.role in ("TH", "TD"):
        owner, names = "Table", ["Scope", "Headers"]
    elif element.role == "L":
        owner, names = "List", ["ListNumbering"]
    else:
        return {}
    found: dict[str, str | int] = {}
    for name in names:
        if isinstance(value := element.attribute(owner, f"/{name}"), list):
            found[name] = len(value)  # The ids stay in the tag. It is enough to know that there are some.
        elif isinstance(value, str) and value[1:].isalpha() and value[0] == "/":
            found[name] = value[1:]
    return found


def from_tags(
    document: Document, probabilities: Mapping[str, float] | None = None, *, for_editor: bool = False
) -> Builder:
    """A file keeps no probabilities. The fix that made its tags has them, by the tags' references."""
    builder = Builder(document, for_editor=for_editor)
    builder.add_tags(probabilities or {})
    return builder
