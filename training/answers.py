"""The right answer to each decision, from the labels of a document's words. None where they do not tell."""

from collections import Counter

import numpy as np

from preflight.engines.pdf.layout.analysis.ordering import first_line
from preflight.engines.pdf.layout.analysis.parts import Area, Paragraph, Segment
from preflight.engines.pdf.layout.analysis.tables.columns import Draft
from training.labels import Key, Label

_FLOATING = {"Note", "Furniture", "Figure", "Caption"}


class Answers:
    def __init__(self, key: Key) -> None:
        self._boxes = {page: np.array([box for box, _ in own]).reshape(-1, 4) for page, own in key.items()}
        self._key = key
        self._known: dict[tuple, Label | None] = {}

    def to(self, decision: str, subject) -> bool | None:
        return getattr(self, "_" + decision.removesuffix("-guess").replace("-", "_"))(subject)

    def _label(self, segment: Segment, part: slice = slice(None)) -> Label | None:
        """That of most of its runs, or of some of them."""
        runs, page = segment.runs[part], segment.main.page.number
        place = (page, runs[0].left, runs[-1].right, runs[0].baseline)
        if place not in self._known:
            boxes, votes = self._boxes.get(page, np.empty((0, 4))), Counter()
            for run in runs:
                sides = (np.minimum(boxes[:, 2:], run.box[2:]) - np.maximum(boxes[:, :2], run.box[:2])).clip(0)
                for at in np.flatnonzero((sides[:, 1] > 0.6 * (run.bottom - run.top)) & (sides[:, 0] > 0)):
                    votes[self._key[page][at][1]] += sides[at, 0]
            self._known[place] = max(votes, key=votes.get, default=None)
        return self._known[place]

    def _together(self, first: Label | None, second: Label | None) -> bool | None:
        if first is None or second is None or first.role == second.role == "Figure" or first.block == second.block < 0:
            return None
        return first.block == second.block

    def _join(self, pair: tuple[Segment, Segment]) -> bool | None:
        first, second = self._label(pair[0], slice(-1, None)), self._label(pair[1], slice(1))
        if first and second and first.table:
            return (first.table, first.row, first.column) == (second.table, second.row, second.column)
        return self._together(first, second)

    def _goes_on(self, pair: tuple[Segment, Segment]) -> bool | None:
        return self._together(*map(self._label, pair))

    def _tabular(self, segment: Segment) -> bool | None:
        return (label := self._label(segment)) and bool(label.table)

    def _furniture(self, segment: Segment) -> bool | None:
        return bool(label := self._label(segment)) and label.role == "Furniture"

    def _same_table(self, pair: tuple[Segment, Segment]) -> bool | None:
        first, second = map(self._label, pair)
        if not (first and second and (first.table or second.table)):
            return None
        # A table may go on in the next column of the page.
        return first.table == second.table and (pair[1].left < pair[0].right or second.column >= first.column)

    def _rows_of(self, lines: list[list[Segment]]) -> set[tuple[int, int]]:
        labels = (self._label(each) for line in lines for each in line)
        return {(label.table, label.row) for label in labels if label and label.table and label.rows == 1}

    def _row(self, subject: tuple[Draft, int]) -> bool | None:
        draft, number = subject
        above, own = self._rows_of(draft.lines[max(number - 3, 0) : number]), self._rows_of([draft.lines[number]])
        return above.isdisjoint(own) if above and own else None

    def _header(self, segment: Segment, scope: str) -> bool | None:
        label = self._label(segment)
        return label.header == scope if label and label.table else None

    def _column_header(self, subject: tuple[Draft, Segment]) -> bool | None:
        return self._header(subject[1], "Column")

    def _row_header(self, subject: tuple[Draft, Segment]) -> bool | None:
        return None if self._header(subject[1], "Column") else self._header(subject[1], "Row")

    def _span(self, subject: tuple[Draft, int, Segment, tuple[int, int]]) -> bool | None:
        draft, _, segment, span = subject
        label, last = self._label(segment), [self._label(each) for line in draft.lines[:12] for each in line]
        width = max((each.column + each.columns for each in last if each), default=0)
        if not (label and label.table and width == draft.width):
            return None
        return span == (label.column, label.column + label.columns)

    def _order(self, pair: tuple[Area, Area]) -> bool | None:
        first, second = (self._label(first_line(each)) for each in pair)
        if not (first and second) or first.block == second.block or {first.role, second.role} & _FLOATING:
            return None
        return first.block < second.block

    def _role(self, paragraph: Paragraph, role: str) -> bool | None:
        label = self._label(paragraph.lines[0])
        return None if label is None or label.role in ("Figure", "Furniture") else label.role == role

    def _heading(self, paragraph: Paragraph) -> bool | None:
        return self._role(paragraph, "H")

    def _item(self, paragraph: Paragraph) -> bool | None:
        return self._role(paragraph, "LI")
