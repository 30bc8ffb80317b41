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
from preflight.engines.intake.contract import MAX_DOCUMENT_PAGES
from preflight.platform import serial
from preflight.platform.content import MAX_IN_MEMORY, Content, sha256_of
from preflight.platform.failures import cancelled
from preflight.platform.progress import report_pages
from preflight.platform.sandbox.runner import Sandbox
from preflight.repair.contract import FixRequest, Memory, Note
from preflight.repair.pdf.ocr.records import Patch, Raster, Recognition, Survey

MAX_PAGES = 2 * MAX_DOCUMENT_PAGES  # A page may have several pictures of text.
_FEW = 2
_PAGES = "preflight.repair.pdf.ocr.pages"
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MAX_AT_ONCE = 6  # pages for each opening of the file
# Shared by all the files that are being fixed, so that memory goes with the cores and not with the jobs.
_reading = threading.Semaphore(_CORES)


def prepare(
    sandbox: Sandbox,
    data: Content,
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
    key = hashlib.sha256(serial.encode([sha256_of(data), survey, installed, _version()])).hexdigest()
    if memory and (kept := memory.get(key)):
        with suppress(serial.DecodeError):
            serial.decode(kept, Recognition)
            return kept.decode()
    done = _Done(memory if len(survey.patches) > _FEW else None, key)
    recognition = _recognize(sandbox, data, survey, installed, done, cancel)
    for figure in (figure for scan in recognition.scans for figure in scan.figures):
        if memory and figure.look:
            figure.id, figure.look = memory.first_like(figure.id, figure.look), None
    encoded = serial.encode(recognition)
    if memory and not any(note.code == "ocr_failed" for note in recognition.notes):
        memory.put(key, encoded)
        done.forget(survey.patches)
    return encoded.decode()


class _Done:
    """Keeps each page as soon as it is read, so that a fix that was stopped or killed goes on from there."""

    def __init__(self, memory: Memory | None, key: str) -> None:
        self._memory, self._key = memory, key

    def _key_of(self, patch: Patch) -> str:
        return hashlib.sha256(f"{self._key} {patch.number} {patch.box}".encode()).hexdigest()

    def get(self, patch: Patch) -> Recognition | None:
        with suppress(serial.DecodeError):
            if self._memory and (kept := self._memory.get(self._key_of(patch))):
                return serial.decode(kept, Recognition)
        return None

    def put(self, patch: Patch, recognition: Recognition) -> None:
        if self._memory:
            self._memory.put(self._key_of(patch), serial.encode(recognition))

    def forget(self, patches: list[Patch]) -> None:
        if self._memory:
            self._memory.forget(list(map(self._key_of, patches)))


def _survey(
    sandbox: Sandbox, data: Content, reported: bool, retag: bool, memory: Memory | None, cancel: threading.Event | None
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
    sandbox: Sandbox, data: Content, survey: Survey, installed: list[str], done: _Done, cancel: threading.Event | None
) -> Recognition:
    # These are slow to import.
    from preflight.repair.pdf.ocr.networks import unload_networks
    from preflight.repair.pdf.ocr.reading import read_scan
    from preflight.repair.pdf.ocr.tesseract import TesseractFailed

    def read(batch: list[int]) -> None:
        with _reading:
            own = [patches[index] for index in batch]
            drawn = sandbox.call(f"{_PAGES}:rasters", data, own, returns=list[Raster], cancel=cancel)
            for index, patch, raster in zip(batch, own, drawn, strict=True):
                if cancel and cancel.is_set():
                    raise cancelled()
                try:
                    scan, missing = read_scan(patch, raster, survey.language, installed)
                    found[index] = Recognition([scan], [_lacking(missing)] if missing else [])
                    done.put(patch, found[index])
                except TesseractFailed as error:
                    message = f"Page {patch.number} got no text, since Tesseract failed: {error}."
                    found[index] = Recognition(notes=[Note("ocr_failed", f"{message} Check its installation.")])

    patches = survey.patches[:MAX_PAGES]
    found = {index: kept for index, patch in enumerate(patches) if (kept := done.get(patch))}
    due = [index for index in range(len(patches)) if index not in found]
    size = min(len(due) // (8 * _CORES) + 1, _MAX_AT_ONCE)
    report_pages("recognizing", len(found), len(patches))
    with ThreadPoolExecutor(_CORES) as pool:
        for _ in pool.map(read, [due[start : start + size] for start in range(0, len(due), size)]):
            report_pages("recognizing", len(found), len(patches))
    if len(data) > MAX_IN_MEMORY:  # Its fix needs the room.
        unload_networks()
    in_order = [found[index] for index in range(len(patches))]
    notes = list(dict.fromkeys(note for each in in_order for note in each.notes))
    if len(survey.patches) > MAX_PAGES:
        message = f"Only the first {MAX_PAGES:,} scans got text. For the rest, run the fix again on the fixed file."
        notes.append(Note("ocr_incomplete", message))
    return Recognition([scan for each in in_order for scan in each.scans], notes)


def _lacking(data: str) -> Note:
    from preflight.repair.pdf.ocr.tesseract import package_of

    return Note(
        "ocr_language_missing",
        f'The scan\'s language needs Tesseract with its data "{data}". Install that (on Debian and Ubuntu: '
        f"apt-get install {package_of(data)}), then fix the original file again.",
    )
