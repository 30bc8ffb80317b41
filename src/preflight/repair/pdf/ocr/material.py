"""Gives the analysis a scan as if it had been typed: straight, with its rules, shading and figures.

In the file, the invisible words lie on their tilted pictures. Only the model that the analysis reads is straightened.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import IDENTITY, Matrix, holds_centre, inverse, multiply, transform
from preflight.engines.pdf.layout.analysis.document import Material
from preflight.engines.pdf.layout.analysis.parts import Picture
from preflight.engines.pdf.layout.unread import text_layer
from preflight.engines.pdf.model import ASCENT, DESCENT, Graphic, Ink, Mark, Page, Run, Shown
from preflight.engines.pdf.paths import Shape
from preflight.repair.pdf.ocr.layer import layers_of
from preflight.repair.pdf.ocr.records import Recognition, Scan, TextLine
from preflight.repair.pdf.recognized import figure_of, is_ours, is_recognized

_SPACE = 0.26  # in sizes, as the analysis reckons it


def straighten_scans(recognition: Recognition, material: dict[Page, Material]) -> list[Run]:
    """Gives the runs of a copier's text that are superseded."""
    superseded = []
    layers = layers_of(recognition)
    blank = {scan.patch.number for scan in recognition.scans if scan.state == "blank" and scan.patch.is_page}
    for page, own in material.items():
        if page.number in layers and is_ours(page):
            superseded += _straighten(page, layers[page.number], own)
        elif page.number in blank:
            own.graphics = [graphic for graphic in own.graphics if graphic.kind != "image"]
    return superseded


def _straighten(page: Page, scans: list[Scan], material: Material) -> list[Run]:
    words = _words_of(page)
    stand_ins = iter([graphic for graphic in page.graphics if figure_of(graphic)])
    turning = _turning(page)
    boxes = [transform(scan.patch.box, turning) for scan in scans]
    earlier = {run for run in text_layer(page) if not is_recognized(run) and _is_in(run.box, boxes)}
    superseded = [run for run in material.runs if run in earlier]
    runs = [run for run in material.runs if not (is_recognized(run) or run in earlier)]
    material.graphics = [each for each in material.graphics if not _is_in(each.box, boxes)]
    recognized = list[Run]()
    for scan, box in zip(scans, boxes, strict=True):
        across, down = (box[0] + box[2] - scan.size[0]) / 2, (box[1] + box[3] - scan.size[1]) / 2
        place: Matrix = (1, 0, 0, 1, across, down)
        page.slants.append((box, multiply(inverse(place), multiply(scan.to_page, turning))))
        gaps = [b.left - a.right for line in scan.lines for a, b in pairwise(line.words)]
        for line in scan.lines:
            recognized += _runs(line, [next(words) for _ in line.words], across, down, median(gaps or [0]))
        material.rules = material.rules + [transform(rule, place) for rule in scan.rules]
        material.graphics += [_panel(page, transform(shade, place), grey) for shade, grey in scan.shades]
        for figure in [transform(each.box, place) for each in scan.figures] if scan.state == "read" else [box]:
            material.pictures.append(Picture(page, figure, -1, [next(stand_ins)]))
    material.runs = _in_order(runs, recognized)
    return superseded


def _turning(page: Page) -> Matrix:
    """From the page as viewers show it to the page as the analysis has turned it."""
    size = (page.height, page.width) if page.turns % 2 else (page.width, page.height)
    shown = Page(page.number, page.node, *size, IDENTITY)
    shown.turn(page.turns)
    return shown.matrix


def _is_in(box: Box, boxes: list[Box]) -> bool:
    return any(holds_centre(each, box) for each in boxes)


def _words_of(page: Page) -> Iterator[tuple[Run, list[Shown]]]:
    """In the order in which they were written."""
    words: dict[int, tuple[Run, list[Shown]]] = {}
    for run in filter(is_recognized, page.runs):
        for shown in run.shown or ():
            words.setdefault(shown.operation, (run, []))[1].append(shown)
    return (words[operation] for operation in sorted(words))


def _runs(
    line: TextLine, strings: list[tuple[Run, list[Shown]]], across: float, down: float, usual: float
) -> list[Run]:
    """Words run together where no more than a space parts them. `usual` is the width of the page's spaces."""
    size, baseline = line.size, line.baseline + down
    ends = [after.left - _SPACE * size if word.blank else word.right for word, after in pairwise(line.words)]
    gaps = [after.left - end for end, after in zip(ends, line.words[1:], strict=True)]
    ends.append(line.words[-1].right)
    # Justified lines and typewriters have wide ones.
    space = max(usual, median(gaps)) if len(gaps) > 4 else usual
    widest = min(max(0.7 * size, 1.6 * space), 1.25 * size)
    found: list[Run] = []
    places = zip(ends, [widest, *gaps], [*gaps, size], strict=True)
    for word, (source, parts), (end, before, after) in zip(line.words, strings, places, strict=True):
        if source.unseen:
            continue
        text, left = "".join(part.text for part in parts), word.left + across
        right = end + across + min(_SPACE * size, after) * text.endswith(" ")
        shown = replace(parts[0], count=sum(part.count for part in parts), text=text, left=left, right=right)
        shown.after_gap = False
        if found and before < widest and found[-1].font is source.font and left - found[-1].right < widest:
            found[-1].text, found[-1].right = found[-1].text + text, right
            found[-1].shown = [*(found[-1].shown or ()), shown]
        else:
            top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
            edges = (left, top, right, bottom, baseline, size, True)
            found.append(Run(text, *edges, source.font, source.ink, source.mark, None, source.page, 0, [shown]))
    return found


def _panel(page: Page, box: Box, grey: float) -> Graphic:
    shape = Shape(b"%f %f %f %f re" % (box[0], box[1], box[2] - box[0], box[3] - box[1]), IDENTITY, None)
    return Graphic("fill", shape, Ink(("DeviceGray", b"%.1f" % grey)), Mark(artifact=True), page)


def _in_order(typed: list[Run], recognized: list[Run]) -> list[Run]:
    """As a writer would have painted them: the scan's words after the typed text that stands above them."""
    top = min((run.top for run in recognized), default=0)
    at = next((index for index, run in enumerate(typed) if run.top > top), len(typed))
    return [*typed[:at], *recognized, *typed[at:]]
