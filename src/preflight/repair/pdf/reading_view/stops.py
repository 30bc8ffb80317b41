"""What a screen reader stops at, in its order."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, union
from preflight.engines.pdf.layout.blocks import owners
from preflight.engines.pdf.layout.grid import grids
from preflight.engines.pdf.layout.lines import is_right_to_left, passages
from preflight.engines.pdf.model import Annotation, Document, Element, Page, Piece, Run, join_runs
from preflight.repair.pdf.tagging.writing import CONFIDENCE

_WHOLE = ("Table", "Figure", "Formula")  # Each is one stop on each of its pages.
_CONTAINERS = ("LI", "Note", "FENote", "TOCI", "Caption")


@dataclass(slots=True)
class Phrase:
    text: str
    role: str = ""  # Link, Form, Figure or Formula, where a screen reader announces one
    language: str | None = None


@dataclass(slots=True)
class StopCell:
    phrases: list[Phrase]
    is_header: bool
    scope: str | None
    row_span: int
    column_span: int


@dataclass(slots=True)
class Stop:
    number: int
    page_number: int
    box: Box
    role: str
    depth: int  # of the lists that it is in
    confidence: float | None  # the lowest of its inferred tags; None where an author made them
    phrases: list[Phrase] = field(default_factory=list)
    rows: list[list[StopCell]] = field(default_factory=list)
    continued: bool = False  # from an earlier page
    pieces: list[Piece] = field(default_factory=list)


@dataclass(slots=True, frozen=True)
class _Place:
    """What a tag's ancestors make of it."""

    whole: Element | None = None
    container: Element | None = None
    depth: int = 0
    announced: Element | None = None
    replacing: Element | None = None


def _confidence(element: Element) -> float | None:
    return element.node.number(CONFIDENCE) if CONFIDENCE in element.node else None


class Listener:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.annotations = {each.node.reference: each for each in document.annotations()}
        self.objects = {piece: reference for reference, piece in document.structure.object_claims.items()}
        self.grids = {grid.table: grid for grid in grids(document)}
        self.places: dict[Element | None, _Place] = {None: _Place()}
        for element in document.structure.elements:
            outer, role = self.places[element.parent], element.role
            self.places[element] = _Place(
                outer.whole or (element if role in _WHOLE else None),
                element if role in _CONTAINERS else outer.container,
                outer.depth + (role == "L"),
                element if role in ("Link", "Form", "Figure", "Formula") else outer.announced,
                outer.replacing or (element if element.replaced else None),
            )

    def annotation_of(self, piece: Piece) -> Annotation | None:
        return self.annotations.get(self.objects[piece]) if piece in self.objects else None

    def shown(self, piece: Piece) -> list[tuple[Page, Box]]:
        if annotation := self.annotation_of(piece):
            return [(annotation.page, annotation.box)]
        found = [(run.page, run.box) for run in piece.runs]
        return found or [(graphic.page, graphic.box) for graphic in piece.graphics if graphic.box != NOWHERE]

    def block_of(self, piece: Piece) -> Element:
        place, owner = self.places[piece.element], owners(self.document)[piece.element][0]
        if place.whole:
            caption = place.container if place.container and place.container.role == "Caption" else None
            return caption if caption and caption.parent is place.whole and place.whole.role == "Table" else place.whole
        return place.container if place.container and not owner.is_heading else owner

    def phrases(self, pieces: list[Piece]) -> list[Phrase]:
        found = []
        for (announced, replacing, language), group in groupby(pieces, self._voice):
            own = list(group)
            text = _text([run for piece in own for run in piece.runs])
            if replacing:
                text = replacing.actual_text or replacing.alt or ""
            for annotation in filter(None, map(self.annotation_of, own)):
                text = text or annotation.form_field.text("/TU") or annotation.contents or ""
            if text or announced:
                found.append(Phrase(text, announced.role if announced else "", language))
        return found

    def _voice(self, piece: Piece) -> tuple[Element | None, Element | None, str | None]:
        place, language = self.places[piece.element], piece.element.language
        return place.announced, place.replacing, None if language == self.document.language else language

    def rows(self, table: Element, pieces: list[Piece]) -> tuple[list[list[StopCell]], list[float]]:
        """Those that start among the pieces, and the confidence of their cells."""
        structure, here = self.document.structure, set(pieces)
        rows, confidences, started = [], [], False
        for row in self.grids[table].rows:
            first = next((p for cell in row for p in structure.pieces_of(cell.element) if self.shown(p)), None)
            if started := first in here if first else started:
                rows.append(
                    [
                        StopCell(
                            self.phrases(list(structure.pieces_of(cell.element))),
                            cell.is_header,
                            str(cell.element.attribute("Table", "/Scope") or "").lstrip("/") or None,
                            cell.row_span,
                            cell.column_span,
                        )
                        for cell in row
                    ]
                )
                confidences += [value for cell in row if (value := _confidence(cell.element)) is not None]
        return rows, confidences


def _joined(runs: list[Run]) -> str:
    """A word that is broken at a hyphen has no space in it."""
    cuts = [at for at, (run, rest) in enumerate(pairwise(runs), 1) if run.text[-1:] == "-" and rest.top > run.baseline]
    return "".join(join_runs(runs[start:end]) for start, end in pairwise([0, *cuts, len(runs)]))


def _text(runs: list[Run]) -> str:
    """A page holds right-to-left text in the order in which it is seen."""
    text = _joined(runs)
    if not is_right_to_left(text):
        return text
    words = [word for run in runs for word in run.text.split()[:: -1 if is_right_to_left(run.text) else 1]]
    return " ".join(word[::-1] if is_right_to_left(word) else word for word in words)


def stops_of(document: Document) -> list[Stop]:
    listener, stops = Listener(document), list[Stop]()
    seen: set[Element] = set()
    drawn = [(piece, shown) for piece in document.structure.pieces if (shown := listener.shown(piece))]
    for (element, page), group in groupby(drawn, lambda each: (listener.block_of(each[0]), each[1][0][0])):
        own = list(group)
        pieces, box = [piece for piece, _ in own], union(box for _, shown in own for _, box in shown)
        depth, role = listener.places[element].depth, element.role or "P"
        stop = Stop(len(stops) + 1, page.number, box, role, depth, _confidence(element))
        stop.continued, stop.pieces = element in seen, pieces
        if element in listener.grids and not element.replaced and listener.grids[element].rows:
            stop.rows, confidences = listener.rows(element, pieces)
            stop.confidence = min([stop.confidence, *confidences]) if stop.confidence is not None else None
        else:
            stop.phrases = listener.phrases(pieces)
        if stop.rows or stop.phrases:
            seen.add(element)
            stops.append(stop)
    return stops


def unread_text(page: Page) -> list[str]:
    """What the page shows and a screen reader skips."""
    skipped = [run for run in page.runs if run.mark.artifact or not run.mark.piece]
    return [_text(runs) for runs in passages(skipped)]
