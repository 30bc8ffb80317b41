"""Reads pages while noting which operation draws each glyph and shape, so that a fix can rewrite just those."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from math import hypot
from typing import Literal, NamedTuple

import pikepdf

from preflight.engines.pdf.fonts.font import Glyphs
from preflight.engines.pdf.geometry import multiply
from preflight.engines.pdf.model import Document, Drawing, Mark, Page, Setters, Shown
from preflight.engines.pdf.objects import Node
from preflight.engines.pdf.paths import Shape
from preflight.engines.pdf.reading.content import ContentReader, Interpreter
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.sight.masking import Sight
from preflight.engines.pdf.tokens import Operation
from preflight.platform.content import Content

SHOWING = frozenset({b"Tj", b"TJ", b"'", b'"'})
_DEVICE_FILLS = (b"g", b"rg", b"k")
_WATCHED = frozenset({b"q", b"Q", b"Tf", b"gs", b"cs", b"sc", b"scn", b"BDC", b"BMC", *_DEVICE_FILLS})
_SIDEWAYS_SHARE = 0.7
_MAX_TILT = 0.2  # of the text of a scan, as a sine


class TracingReader(ContentReader):
    def __init__(self, document: Document, turns: dict[int, int], traced: Container[int] | None) -> None:
        super().__init__(document)
        self._traced = traced
        self.turns = turns
        self.drawings: dict[Page, Drawing] = {}  # of the pages that were read to their end
        self.directions: dict[int, Counter[int]] = {}
        self._tracer: _Tracer | None = None

    def prepare(self, page: Page) -> None:
        page.turns = self.turns.get(page.number, 0)
        page.turn(page.turns)

    def interpreter_of(self, page: Page, resources: Node) -> Interpreter:
        is_traced = self._traced is None or page.number in self._traced
        self._tracer = _Tracer(self, page, resources) if is_traced else None
        return self._tracer or super().interpreter_of(page, resources)

    def read_page(self, page: Page) -> None:
        super().read_page(page)
        if self._tracer:
            self.drawings[page], self.directions[page.number] = self._tracer.drawing, self._tracer.directions


class Extent(NamedTuple):
    """How much of a long document is read. None is all its pages."""

    traced: Container[int] | None = None
    read: Container[int] | None = None
    tags: bool = True


class Trace:
    """A document, and the drawing of each page that could be read to its end."""

    def __init__(
        self,
        pdf: pikepdf.Pdf,
        data: Content,
        sight: Sight | None = None,
        turns: dict[int, int] | None = None,
        extent: Extent | None = None,
    ) -> None:
        self._pdf, self._sight, self._extent = pdf, sight, extent or Extent()
        self._turns = turns or {}
        self.document = read_document(pdf, data, self._reader_of, sight, self._extent.read, self._extent.tags)
        self.drawings = self._reader.drawings

    def _reader_of(self, document: Document) -> TracingReader:
        self._reader = TracingReader(document, self._turns, self._extent.traced)
        return self._reader

    def release(self) -> None:
        """As `Document.release` does."""
        pending = list(self.drawings.values())
        while pending:
            drawing = pending.pop()
            pending += drawing.forms.values()
            drawing.strings.clear()
            drawing.operations = []
        self.document.release()

    def upright(self) -> Trace:
        """With each page whose text runs sideways turned, as its reader would turn it."""
        turns = {
            number: turn
            for number, directions in self._reader.directions.items()
            for turn, count in directions.items()
            if turn and count > _SIDEWAYS_SHARE * directions.total()
        }
        if not turns:
            return self
        traced, read, tags = self._extent
        uses = {key: use.times for key, use in self.document.forms.items()}
        if read is not None:
            self.release()  # Nobody else has it.
        turned = Trace(self._pdf, self.document.data, self._sight, turns, Extent(None, read or traced, tags))
        for key, use in turned.document.forms.items():
            use.times = uses.get(key, use.times)
        return turned


class _Tracer(Interpreter):
    def __init__(self, reader: ContentReader, page: Page, resources: Node) -> None:
        super().__init__(reader, page, resources)
        self.drawing = Drawing(page, None, [], self.mark)
        self.index = 0
        self.setters = Setters()
        self.directions: Counter[int] = Counter()  # glyphs, by the quarter turns that would make them upright

    def execute(self, steps: Iterable[Operation]) -> None:
        outer, index, setters = self.drawing, self.index, self.setters
        if self.open_forms:
            self.drawing = outer.forms[index] = Drawing(self.page, self.open_forms[-1].node, list(steps), self.mark)
            # The names of the outer stream's fonts and colours mean nothing here.
            self.setters = Setters(None, None if setters.space else setters.fill)
        else:
            outer.operations = list(steps)
        super().execute(self._followed(self.drawing))
        self.drawing, self.index, self.setters = outer, index, setters

    def _followed(self, drawing: Drawing) -> Iterator[Operation]:
        saved = []
        for index, step in enumerate(drawing.operations):
            self.index = index
            operands, operator = step
            if operator not in _WATCHED:
                yield step
                continue
            font, mark, setters = self.font, self.mark, self.setters
            yield step
            if operator == b"q":
                saved.append(setters)
            elif operator == b"Q":
                self.setters = saved.pop() if saved else setters
            elif operator == b"Tf" or (operator == b"gs" and self.font is not font):
                self.setters = Setters(operands + operator if operator == b"Tf" else None, *setters[1:])
            elif operator in _DEVICE_FILLS:
                # The operands may start with a path, and the ink holds them without it.
                self.setters = Setters(setters.font, b" %s %s" % (self.ink.fill[1], operator))
            elif operator == b"cs":
                self.setters = Setters(setters.font, operands + operator, operands + operator)
            elif operator in (b"sc", b"scn"):
                space = setters.space or setters.fill
                self.setters = Setters(setters.font, space and b"%s %s%s" % (space, *step), space or b"")
            elif operator != b"gs":
                drawing.sequences[index] = mark, self.mark

    def paint(
        self, kind: Literal["fill", "stroke", "image", "shading"], shape: Shape, mark: Mark, image: Node | None = None
    ) -> None:
        super().paint(kind, shape, mark, image)
        # A shape that a crowded page does not keep goes with the one before it.
        self.drawing.graphics[self.index] = self.page.graphics[-1]

    def _place(self, glyphs: Glyphs, measured: tuple[str, float, int, int], kerning: float) -> None:
        text, _, count, _ = measured
        if not count:
            return
        before, start = self.run, self.advance
        length = len(before.text) if before else 0
        super()._place(glyphs, measured, kerning)
        run = self.run or self.page.runs[-1]
        along_x, along_y = multiply(self.line, self.matrix)[:2]
        left, after_gap = run.left, False
        if run is before:
            width = self.advance - start - self.character_spacing * self.stretch
            left, after_gap = run.right - abs(width * along_x), len(run.text) > length + len(text)
        if run.upright or self.font.vertical or min(abs(along_x), abs(along_y)) > _MAX_TILT * hypot(along_x, along_y):
            self.directions[0] += count
        else:
            self.directions[2 if abs(along_x) > abs(along_y) else 1 if along_y < 0 else 3] += count
        strings = self.drawing.strings.setdefault(self.index, [])
        first = strings[-1].first + strings[-1].count if strings else 0
        spacing = self.character_spacing, self.word_spacing, self.font_size
        shown = Shown(
            self.drawing, self.index, first, count, text, left, run.right, glyphs, self.mark, self.setters, spacing,
            after_gap,
        )  # fmt: skip
        strings.append(shown)
        if run.shown is None:
            run.shown = []
        run.shown.append(shown)
