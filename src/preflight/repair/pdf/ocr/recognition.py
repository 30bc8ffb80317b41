"""Has the sandbox draw what is to be recognized, and reads the bare pixels outside it, on all cores."""

import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from preflight import __version__
from preflight.platform import serial
from preflight.platform.failures import cancelled
from preflight.platform.sandbox.runner import Sandbox
from preflight.repair.contract import FixRequest, Memory, Note
from preflight.repair.pdf.ocr.records import Patch, Raster, Recognition, Scan, Survey

MAX_PAGES = 1000
_PAGES = "preflight.repair.pdf.ocr.pages"
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MAX_AT_ONCE = 6  # pages for each opening of the file
# Shared by all the files that are being fixed, so that memory goes with the cores and not with the jobs.
_reading = threading.Semaphore(_CORES)


def prepare(
    sandbox: Sandbox,
    data: bytes,
    request: FixRequest,
    reported: bool,
    memory: Memory | None,
    cancel: threading.Event | None,
) -> str | None:
    """A `Recognition`, as JSON."""
    survey = _survey(sandbox, data, reported, request.options.retag, memory if request.review else None, cancel)
    if not survey.patches:
        return None
    from preflight.repair.pdf.ocr import tesseract

    installed: list[str] = []
    with suppress(tesseract.TesseractFailed):
        installed = tesseract.installed_data()
    key = hashlib.sha256(hashlib.sha256(data).digest() + serial.encode([survey, installed, _version()])).hexdigest()
    if memory and (kept := memory.get(key)):
        with suppress(serial.DecodeError):
            serial.decode(kept, Recognition)
            return kept.decode()
    recognition = _recognize(sandbox, data, survey, installed, cancel)
    for figure in (figure for scan in recognition.scans for figure in scan.figures):
        if memory and figure.look:
            figure.id, figure.look = memory.first_like(figure.id, figure.look), None
    encoded = serial.encode(recognition)
    if memory and not any(note.code == "ocr_failed" for note in recognition.notes):
        memory.put(key, encoded)
    return encoded.decode()


def _survey(
    sandbox: Sandbox, data: bytes, reported: bool, retag: bool, memory: Memory | None, cancel: threading.Event | None
) -> Survey:
    """`memory` is that of this one file."""
    key = f"survey {reported} {retag} {__version__}"
    if memory and (kept := memory.get(key)):
        return serial.decode(kept, Survey)
    survey = sandbox.call(f"{_PAGES}:survey", data, reported, retag, returns=Survey, cancel=cancel)
    if memory:
        memory.put(key, serial.encode(survey))
    return survey


@cache
def _version() -> str:
    """Of all that decides what is recognized."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return f"{hashlib.sha256(code).hexdigest()} {version('rapidocr')}"


def _recognize(
    sandbox: Sandbox, data: bytes, survey: Survey, installed: list[str], cancel: threading.Event | None
) -> Recognition:
    # These are slow to import.
    from preflight.repair.pdf.ocr.reading import read_scan
    from preflight.repair.pdf.ocr.tesseract import TesseractFailed

    def read(batch: list[Patch]) -> list[Scan | Note]:
        found: list[Scan | Note] = []
        with _reading:
            drawn = sandbox.call(f"{_PAGES}:rasters", data, batch, returns=list[Raster], cancel=cancel)
            for patch, raster in zip(batch, drawn, strict=True):
                if cancel and cancel.is_set():
                    raise cancelled()
                try:
                    scan, missing = read_scan(patch, raster, survey.language, installed)
                    found += [scan, _lacking(missing)] if missing else [scan]
                except TesseractFailed as error:
                    message = f"Page {patch.number} got no text, since Tesseract failed: {error}."
                    found.append(Note("ocr_failed", f"{message} Check its installation."))
        return found

    patches = survey.patches[:MAX_PAGES]
    size = min(len(patches) // (8 * _CORES) + 1, _MAX_AT_ONCE)
    with ThreadPoolExecutor(_CORES) as pool:
        batches = pool.map(read, [patches[start : start + size] for start in range(0, len(patches), size)])
        found = [each for batch in batches for each in batch]
    notes = list(dict.fromkeys(each for each in found if isinstance(each, Note)))
    if len(survey.patches) > MAX_PAGES:
        message = f"Only the first {MAX_PAGES:,} scans got text. For the rest, run the fix again on the fixed file."
        notes.append(Note("ocr_incomplete", message))
    return Recognition([each for each in found if isinstance(each, Scan)], notes)


def _lacking(data: str) -> Note:
    from preflight.repair.pdf.ocr.tesseract import package_of

    return Note(
        "ocr_language_missing",
        f'The scan\'s language needs Tesseract with its data "{data}". Install that (on Debian and Ubuntu: '
        f"apt-get install {package_of(data)}), then fix the original file again.",
    )
