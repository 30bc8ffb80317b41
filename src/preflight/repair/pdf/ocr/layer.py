"""Puts recognized text under the picture of each scanned page, where it can be read but not seen."""

from collections.abc import Iterator

import pikepdf

from preflight.engines.contract import Location
from preflight.engines.pdf.geometry import holds_centre, inverse, multiply, transform
from preflight.engines.pdf.layout.lines import is_right_to_left
from preflight.engines.pdf.model import Page
from preflight.platform import serial
from preflight.repair.pdf.content.rewriter import dictionary_at
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.ocr.records import WIDTH, Recognition, RecognizedPage
from preflight.repair.pdf.wording import page_list

_FONTS = ("PreflightRecognized", "PreflightRecognized-Bold")
# Tesseract's confidence, from 0 to 100.
_NONSENSE, _LOW, _DOUBTFUL_WORD = 45, 85, 60


def recognition_of(job: Job) -> Recognition:
    return serial.decode(job.request.prepared, Recognition) if job.request.prepared and job.may_guess else Recognition()


def add_text_layer(job: Job) -> None:
    """Gives the pages that are only pictures an invisible layer of text."""
    recognition = recognition_of(job)
    for note in recognition.notes:
        job.journal.note(note.code, note.message)
    _note_confidence(job, recognition.pages)
    if not (pages := [page for page in recognition.pages if page.confidence >= _NONSENSE]):
        return
    # Few files need it, and it is slow to import.
    from preflight.repair.pdf.ocr.font import codes_of, unpainted_font

    codes = codes_of({c for page in pages for line in page.lines for word in line.words for c in word.text})
    fonts = {f"/{name}": unpainted_font(job.pdf, name, codes) for name in _FONTS}
    for recognized in pages:
        page = job.document.pages[recognized.number - 1]
        native = job.native(page.node)
        for name, font in fonts.items():
            dictionary_at(dictionary_at(native, "/Resources"), "/Font")[name] = font
        # First, where no state that the page leaves behind can move it.
        pikepdf.Page(native).contents_add("\n".join(_layer(page, recognized, codes)).encode(), prepend=True)
        summary = "Recognized the text of a scanned page, and put it behind the picture."
        job.journal.changed("pdf.scanned-page", "inferred", summary, Location(page_number=page.number))
    job.pages_changed()


def _layer(page: Page, recognized: RecognizedPage, codes: dict[str, int]) -> Iterator[str]:
    upright = Page(page.number, page.node, page.width, page.height, page.matrix)
    upright.turn(recognized.turns)
    to_page = inverse(upright.matrix)
    # A stamp or a page number may be real text already.
    stamps = [transform(run.box, multiply(inverse(page.matrix), upright.matrix)) for run in page.runs]
    yield "q BT 3 Tr"
    for line in recognized.lines:
        yield f"/{_FONTS[line.bold]} {line.size:.2f} Tf"
        for word in line.words:
            if any(
                holds_centre(box, (word.left, word.baseline - line.size / 2, word.right, word.baseline))
                for box in stamps
            ):
                continue
            stretch = max(word.right - word.left, 0.5) / (len(word.text) * line.size * WIDTH / 1000)
            matrix = multiply((1, 0, 0, -1, word.left, word.baseline), to_page)
            # A page holds its glyphs in the order in which they are seen.
            text = word.text[::-1] if is_right_to_left(word.text) else word.text
            ending = "" if word is line.words[-1] and text.endswith("-") else " "
            string = "".join(f"{codes[character]:04x}" for character in text + ending)
            yield f"{stretch * 100:.2f} Tz {' '.join(f'{value:.2f}' for value in matrix)} Tm <{string}> Tj"
    yield "ET Q\n"


def _note_confidence(job: Job, pages: list[RecognizedPage]) -> None:
    if unread := [page.number for page in pages if page.confidence < _NONSENSE]:
        message = f"No text could be recognized on {page_list(unread)}. If there is any, scan it again at 300 dpi."
        job.journal.note("ocr_no_text", message)
    if low := sorted((page for page in pages if _NONSENSE <= page.confidence < _LOW), key=lambda page: page.confidence):
        doubtful = sum(word.confidence < _DOUBTFUL_WORD for page in low for line in page.lines for word in line.words)
        job.journal.note(
            "ocr_low_confidence",
            f"Text was recognized with low confidence on {page_list([page.number for page in low])}: as little as "
            f"{low[0].confidence:.0f} of 100, with {doubtful:,} doubtful words. Compare the text with the pictures.",
        )
