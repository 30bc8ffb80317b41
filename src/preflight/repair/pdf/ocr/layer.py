"""Puts recognized text under the picture that shows it, where it can be read but not seen."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import pikepdf

from preflight.engines.contract import Box, Location
from preflight.engines.pdf.geometry import Matrix, intersection, inverse, multiply, transform
from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.model import Page
from preflight.engines.pdf.objects import Store
from preflight.engines.pdf.reading.document import blank_pages
from preflight.platform import serial
from preflight.repair.pdf.content.rewriter import dictionary_at
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.records import POOR, WIDTH, Recognition, Scan
from preflight.repair.pdf.recognized import FIGURE, FONTS, UNREAD

_WORD = re.compile(r"\w+(?:[.,]\d+)*")
_TILTED = 0.004  # the slope from which rows no longer hold together across a page


def recognition_of(job: PdfRepair) -> Recognition:
    return serial.decode(job.request.prepared, Recognition) if job.request.prepared and job.may_guess else Recognition()


def layers_of(recognition: Recognition) -> dict[int, list[Scan]]:
    """By page, the scans whose words or figures go into the file."""
    wanted = [scan for scan in recognition.scans if scan.state in ("read", "unreadable") and _improves(scan)]
    return {number: list(scans) for number, scans in groupby(wanted, lambda scan: scan.patch.number)}


def _improves(scan: Scan) -> bool:
    """A copier's text stays where it says the same. So it does where ours is poor, since a person may have typed it."""
    if not scan.patch.earlier:
        return True
    if scan.state != "read" or scan.confidence < POOR:
        return False
    ours = Counter(_WORD.findall(" ".join(word.text for line in scan.lines for word in line.words)))
    return bool(ours - Counter(_WORD.findall(scan.patch.earlier))) or abs(scan.to_page[1]) > _TILTED


def add_text_layer(job: PdfRepair) -> None:
    """Gives the writing that is only a picture an invisible layer of text."""
    recognition = recognition_of(job)
    for note in recognition.notes:
        job.journal.note(note.code, note.message)
    layers = layers_of(recognition)
    if not layers:
        return
    # Few files need it, and it is slow to import.
    from preflight.repair.pdf.ocr.font import codes_of, unpainted_font

    codes = codes_of({c for scan in recognition.scans for line in scan.lines for word in line.words for c in word.text})
    fonts = {f"/{name}": unpainted_font(job.pdf, name, codes) for name in FONTS}
    pages = list(blank_pages(Store(job.pdf)))
    for number, scans in layers.items():
        page = pages[number - 1]
        native, steps = job.native(page.node), list[str]()
        resources = dictionary_at(native, "/Resources")
        for name, font in fonts.items() if any(scan.lines for scan in scans) else ():
            dictionary_at(resources, "/Font")[name] = font
        for scan in scans:
            steps += _words(page, scan, codes)
            for box, question_id in _figures(scan):
                steps.append(stand_in(job, page, f"/Preflight{number}.{len(steps)}", box, question_id))
            job.journal.changed("pdf.scanned-page", "inferred", _summary(scan), Location(page_number=number))
        # First, where no state that the page leaves behind can move it.
        pikepdf.Page(native).contents_add("\n".join([*steps, ""]).encode(), prepend=True)
    job.pages_changed()


def _summary(scan: Scan) -> str:
    if scan.state == "unreadable":
        return "Made a figure of a scan that could not be read."
    if scan.patch.earlier:
        return "Recognized the text of a scanned page again. It is read in place of the text that the page had."
    if scan.patch.is_page:
        return "Recognized the text of a scanned page, and put it behind the picture."
    return "Recognized text that was a picture or was drawn as shapes, and put it behind them."


def _numbers(matrix: Matrix) -> str:
    return " ".join(f"{value:.4f}".rstrip("0").rstrip(".") for value in matrix)


def _words(page: Page, scan: Scan, codes: dict[str, int]) -> Iterator[str]:
    """One operation shows each word, in the scan's order, by which `material` knows them again."""
    if not scan.lines:
        return
    yield f"q {_numbers(multiply(scan.to_page, inverse(page.matrix)))} cm BT 3 Tr"
    for line in scan.lines:
        for index, word in enumerate(line.words):
            stretch = max(word.right - word.left, 0.5) / (len(word.text) * line.size * WIDTH / 1000)
            place = _numbers((1, line.slope, 0, -1, word.left, round(line.baseline_at(word.left), 2)))
            # A page holds its glyphs in the order in which they are seen.
            text = word.text[::-1] if is_right_to_left(word.text) else word.text
            runs_on = word is line.words[-1] and (re.search(r"[^\W\d]-$", text) or "\u2e80" < text[-1] < "\ua000")
            string = "".join(f"{codes[character]:04x}" for character in text + " " * (not runs_on))
            # Words of one size would be joined into a run, in which the place of each is lost.
            font = f"/{FONTS[word.bold]} {line.size + 0.02 * (index % 2):g} Tf"
            yield f"{font} {stretch * 100:.1f} Tz {place} Tm <{string}> Tj"
    yield "ET Q"


def _figures(scan: Scan) -> list[tuple[Box, str]]:
    if scan.state == "unreadable":
        return [(scan.patch.box, UNREAD)]
    return [(intersection(transform(each.box, scan.to_page), scan.patch.box), each.id) for each in scan.figures]


def stand_in(job: PdfRepair, page: Page, name: str, box: Box, question_id: str) -> str:
    """The operations that draw a stencil of one pixel, which lets no paint through."""
    image = job.pdf.make_stream(b"\xff", Type=pikepdf.Name.XObject, Subtype=pikepdf.Name.Image, Width=1, Height=1)
    image.ImageMask, image[FIGURE] = True, question_id
    dictionary_at(dictionary_at(job.native(page.node), "/Resources"), "/XObject")[name] = image
    left, bottom, right, top = transform(box, inverse(page.matrix))
    return f"q {_numbers((right - left, 0, 0, top - bottom, left, bottom))} cm {name} Do Q"
