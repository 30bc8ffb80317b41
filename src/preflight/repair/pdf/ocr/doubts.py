"""The places of a scan that a person should compare with the picture."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from preflight.engines.pdf.doubts import Doubt
from preflight.engines.pdf.geometry import grown, transform
from preflight.repair.pdf.doubting import raise_doubts
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import layers_of, recognition_of
from preflight.repair.pdf.ocr.records import POOR, Scan, TextLine, Word

_MAX_WORDS = 6  # doubts about words on one page. With more, the page is doubted as a whole
_UNREADABLE = "The writing here could not be read, so a screen reader gets none of it. Type what it says."
_POOR = "This scan is hard to read, and some of its words and figures are likely to be wrong."


def doubt_scans(job: PdfRepair) -> None:
    recognition = recognition_of(job)
    used = {scan for scans in layers_of(recognition).values() for scan in scans}
    for scan in recognition.scans:
        raise_doubts(job, _doubts_of(scan, is_used=scan in used))


def _doubts_of(scan: Scan, *, is_used: bool) -> list[Doubt]:
    """Unless it `is_used`, the page is read by the text that a copier gave it."""
    number, box = scan.patch.number, scan.patch.box
    if scan.state == "unreadable" and is_used:
        return [Doubt("scan-unreadable", number, box, _UNREADABLE, "", takes_text=True)]
    figures, words = list[Doubt](), list[Doubt]()
    for line in scan.lines:
        for doubtful, group in (
            [(True, line.words)] if line.handwritten else groupby(line.words, attrgetter("doubtful"))
        ):
            if doubtful:
                doubt = _doubt(scan, line, list(group))
                doubt = doubt if is_used else replace(doubt, reading=None)
                (figures if doubt.kind == "scan-figure" else words).append(doubt)
    if scan.confidence < POOR or len(words) > _MAX_WORDS:
        figures = figures if len(figures) <= _MAX_WORDS else []
        # A transcript of the page would clash with the right text of a figure in it.
        return [Doubt("scan-poor", number, box, _POOR, takes_text=not figures), *figures]
    return figures + words


def _doubt(scan: Scan, line: TextLine, words: list[Word]) -> Doubt:
    text = " ".join(word.text for word in words)
    is_figure = any(map(str.isdigit, text))
    if line.handwritten:
        reason = "This seems to be handwritten or stamped, and may have been misread."
    elif any(word.other for word in words):
        reason = f"This was read as “{text}” and as “{' '.join(word.other or word.text for word in words)}”."
    else:
        reason = f"This {'figure' if is_figure else 'word'} is hard to read in the scan."
    box = grown(transform(line.box_of(words[0], words[-1]), scan.to_page), 0.5)
    return Doubt("scan-figure" if is_figure else "scan-word", scan.patch.number, box, reason, text, takes_text=True)
