"""Finds a region again on another page, by the lines at its top and bottom. It may have grown or moved."""

from dataclasses import dataclass

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import holds_centre, union
from preflight.repair.corrections.upright import middle
from preflight.repair.outline import OutlinePage
from preflight.repair.series.looks import Wording, reads_alike, wording_of


@dataclass(frozen=True, slots=True)
class Line:
    wording: Wording
    box: Box


@dataclass(frozen=True, slots=True)
class Frame:
    box: Box
    above: Line | None
    first: Line | None
    last: Line | None
    below: Line | None


def _lines(page: OutlinePage, box: Box) -> list[Line]:
    """Those in the strip of the page that the box is in, from the top."""
    said = [word for block in page.blocks + page.skipped for word in block.words]
    said += [word for block in page.blocks for row in block.rows for cell in row for word in cell.words]
    words = [(page.upright.around(word.items), word.text) for word in said]
    lines: list[list[tuple[Box, str]]] = []
    for own, text in sorted(words, key=lambda word: middle(word[0], 1)):
        if box[0] <= middle(own, 0) <= box[2]:
            if not (lines and middle(own, 1) < lines[-1][0][0][3]):
                lines.append([])
            lines[-1].append((own, text))
    return [
        Line(wording_of(" ".join(text for _, text in sorted(line))), union(own for own, _ in line)) for line in lines
    ]


def frame_of(page: OutlinePage, box: Box) -> Frame | None:
    lines = _lines(page, box)
    inside = [line for line in lines if holds_centre(box, line.box)]
    above = [line for line in lines if middle(line.box, 1) < box[1]]
    below = [line for line in lines if middle(line.box, 1) > box[3]]
    ends = (above[-1:], inside[:1], inside[-1:], below[:1])
    frame = Frame(box, *(own[0] if own else None for own in ends))
    return frame if any(line and line.wording for line in (frame.above, frame.first)) else None


def like_region(frame: Frame, page: OutlinePage, *, is_same_page: bool) -> Box | None:
    """The line above tells where it starts only on a page of the same number, since a running head is on them all."""
    left, top, right, bottom = frame.box
    lines = _lines(page, frame.box)

    def like(wanted: Line | None, lower_than: float, near: float) -> float | None:
        """How much lower its like lies."""
        found = [
            each for each in lines if wanted and each.box[1] > lower_than and reads_alike(wanted.wording, each.wording)
        ]
        return min((each.box[1] - wanted.box[1] for each in found if wanted), key=lambda y: abs(y - near), default=None)

    shift = like(frame.first, -1e9, 0)
    if shift is None and (not is_same_page or (shift := like(frame.above, -1e9, 0)) is None):
        return None
    top += shift
    if frame.last == frame.first:
        return left, top, right, bottom + shift
    # Its last row may be there still, with more after it.
    if frame.below and (grown := like(frame.below, top, shift)) is not None:
        return left, top, right, frame.below.box[1] + grown - 1
    if (grown := like(frame.last, top, shift)) is not None:
        return left, top, right, bottom + grown
    return (left, top, right, page.upright.bounds[3]) if frame.below is None and is_same_page else None
