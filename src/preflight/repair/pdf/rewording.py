"""Has a screen reader say a person's text in place of the words in a box. The page stays as it is."""

from itertools import groupby

from pikepdf import String

from preflight.engines.pdf.doubts import Place, shown_box
from preflight.engines.pdf.geometry import holds_centre
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.parts import Region
from preflight.engines.pdf.model import Element, Graphic, Piece, Run
from preflight.engines.pdf.reading.words import words_and_spaces
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tagging.placing import index_of
from preflight.repair.pdf.tagging.writing import Planned, TagWriter


def _speaker(element: Element | None) -> Element | None:
    """The outermost tag that is read by a text of its own."""
    found = None
    while element:
        if element.alt or element.actual_text or element.role in ("Figure", "Formula"):
            found = element
        element = element.parent
    return found


class Rewording:
    def __init__(self, job: PdfRepair, places: list[Place]) -> None:
        self._job = job
        self._rewriter = job.upright_rewriter({place.page_number for place in places})
        self._document = self._rewriter.document
        self._words: dict[Piece, list[Run]] = {}
        self._spans: dict[Run, Region] = {}

    def _words_of(self, piece: Piece) -> list[Run]:
        if piece not in self._words:
            self._words[piece] = [word for run in piece.runs for word in words_and_spaces(run)]
        return self._words[piece]

    def _inside(self, place: Place) -> list[tuple[Piece, Run | Graphic]]:
        """Its words, or else its graphics, in reading order."""
        if place.page_number > len(self._document.pages):
            return []
        page = self._document.pages[place.page_number - 1]
        here = {item.mark.piece for items in (page.runs, page.graphics) for item in items}
        pieces = [piece for piece in self._document.structure.pieces if piece in here]
        words = [(piece, word) for piece in pieces for word in self._words_of(piece) if word.text.strip()]
        graphics = [(piece, graphic) for piece in pieces for graphic in piece.graphics]
        for items in (words, graphics):
            found = [each for each in items if each[1].page is page]
            if found := [each for each in found if holds_centre(place.box, shown_box(page, each[1].box))]:
                return [*found]
        return []

    def reading(self, place: Place) -> str:
        parts = []
        for speaker, group in groupby(self._inside(place), lambda each: _speaker(each[0].element)):
            words = join_runs([item for _, item in group if isinstance(item, Run)])
            parts.append((speaker and (speaker.actual_text or speaker.alt)) or words)
        return " ".join(parts).strip()

    def replace(self, place: Place, text: str) -> bool:
        """False where the box holds nothing that is read, or only part of what has a text of its own."""
        inside = self._inside(place)
        speakers = {_speaker(piece.element) for piece, _ in inside}
        words = [item for _, item in inside if isinstance(item, Run)]
        if len(speakers) != 1:
            return False
        if speaker := speakers.pop():
            pieces = self._document.structure.pieces_of(speaker)
            if any(word.text.strip() and word not in words for piece in pieces for word in self._words_of(piece)):
                return False
            is_picture = speaker.role in ("Figure", "Formula") or not speaker.actual_text
            self._job.tree.tag_of(speaker).set("/Alt" if is_picture else "/ActualText", String(text))
            return True
        if not words or not self._rewriter.can_rewrite(words[0].page) or not self._spans.keys().isdisjoint(words):
            return False
        self._spans |= dict.fromkeys(words, Region("Span", [*words], actual_text=text))
        return True

    def write(self) -> None:
        writer = TagWriter(self._rewriter, self._job.tree)
        touched = [piece for piece, words in self._words.items() if not self._spans.keys().isdisjoint(words)]
        for piece in touched:
            kids = writer.kids_of(self._job.tree.tag_of(piece.element))
            index, role = index_of(kids, piece, piece.runs[0].page), piece.element.role or "Span"
            self._rewriter.unmark(piece)
            planned: list[Planned] = writer.claim([*piece.graphics], role)
            for span, group in groupby(self._words[piece], self._spans.get):
                words = list(group)
                if span is None:
                    planned += writer.claim([*words], role)
                elif span.kids[0] is words[0]:
                    planned.append(writer.add(span))
            kids[slice(len(kids), None) if index is None else slice(index, index + 1)] = planned
        if touched:
            writer.write()
            for piece in touched:
                self._job.tree.tag_of(piece.element).prune()
            self._job.pages_changed()
