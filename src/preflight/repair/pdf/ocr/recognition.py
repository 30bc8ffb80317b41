"""Has the sandbox draw each scanned page, and Tesseract read it. The sandbox itself may start no program."""

import threading

from PIL import Image

from preflight.engines.common.language import detect_language
from preflight.platform import serial
from preflight.platform.sandbox.runner import Sandbox
from preflight.repair.contract import FixRequest, Note
from preflight.repair.pdf.ocr import tesseract
from preflight.repair.pdf.ocr.hocr import read_hocr
from preflight.repair.pdf.ocr.records import Raster, Recognition, RecognizedPage, Survey

MAX_PAGES = 1000
_PAGES = "preflight.repair.pdf.ocr.pages"
_AT_ONCE = 4
_WORTH_TURNING = 70  # the confidence below which a page may lie on its side


def prepare(sandbox: Sandbox, data: bytes, request: FixRequest, cancel: threading.Event | None) -> str | None:
    """A `Recognition`, as JSON."""
    survey = sandbox.call(f"{_PAGES}:survey", data, returns=Survey, cancel=cancel)
    if not survey.pages:
        return None
    recognition = Recognition()
    if not tesseract.is_installed():
        message = (
            "The scanned pages got no text, since Tesseract is not installed. Install it (on Debian and Ubuntu: "
            "apt-get install tesseract-ocr), then fix the original file again."
        )
        recognition.notes.append(Note("ocr_unavailable", message))
        return serial.encode(recognition).decode()
    if len(survey.pages) > MAX_PAGES:
        message = (
            f"Only the first {MAX_PAGES:,} scanned pages got text. For the rest, run the fix again on the fixed file."
        )
        recognition.notes.append(Note("ocr_incomplete", message))
    reader = _Reader(recognition, survey.language)
    for start in range(0, min(len(survey.pages), MAX_PAGES), _AT_ONCE):
        numbers = survey.pages[start : start + _AT_ONCE]
        drawn = sandbox.call(f"{_PAGES}:rasters", data, numbers, returns=list[Raster], cancel=cancel)
        for number, raster in zip(numbers, drawn, strict=True):
            try:
                if not (cancel and cancel.is_set()):
                    reader.read(number, raster)
            except tesseract.TesseractFailed as error:
                message = f"Page {number} got no text, since Tesseract failed: {error}. Check its installation."
                recognition.notes.append(Note("ocr_failed", message))
    return serial.encode(recognition).decode()


class _Reader:
    """Where the file does not tell its language, the first page that has enough words does."""

    def __init__(self, recognition: Recognition, language: str | None) -> None:
        self.recognition = recognition
        self.language = language
        self.data: str | None = None

    def read(self, number: int, raster: Raster) -> None:
        picture = Image.frombytes("L", (raster.width, raster.height), raster.pixels)
        dpi = round(raster.scale * 72)

        def attempt(turns: int) -> RecognizedPage:
            self.data = self.data or self._choose_data()
            upright = picture.rotate(-90 * turns, expand=True)
            return read_hocr(tesseract.hocr(upright, dpi, self.data), upright, raster.scale, number, turns)

        page = attempt(0)
        if (page.confidence < _WORTH_TURNING or _runs_downward(page)) and (
            turns := tesseract.turns_to_upright(picture, dpi)
        ):
            turned = attempt(turns)
            page = turned if turned.confidence > page.confidence - 10 else page
        if not self.language:
            self.language = detect_language(" ".join(word.text for line in page.lines for word in line.words))
            if self.language and (data := self._choose_data()) != self.data:
                self.data = data
                page = attempt(page.turns)
        self.recognition.pages.append(page)

    def _choose_data(self) -> str:
        installed = [name for name in tesseract.installed_data() if name != "osd"]
        if not installed:
            raise tesseract.TesseractFailed("it has no language data")
        wanted = tesseract.data_for(self.language or "en")
        if wanted in installed:
            return wanted
        fallback = "eng" if "eng" in installed else installed[0]
        if self.language:
            remedy = f"Install {tesseract.package_of(wanted)}, then fix the original file again." if wanted else ""
            message = f'Tesseract has no data for the document\'s language, and read it with "{fallback}". {remedy}'
            self.recognition.notes.append(Note("ocr_language_missing", message.strip()))
        return fallback


def _runs_downward(page: RecognizedPage) -> bool:
    """Tesseract reads text that lies on its side, but then gives each word the width of its line."""
    long = [(word, line.size) for line in page.lines for word in line.words if len(word.text) > 5]
    return sum(word.right - word.left < 1.3 * size for word, size in long) > len(long) / 2
