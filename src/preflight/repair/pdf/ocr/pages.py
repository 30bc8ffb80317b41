"""Finds and draws the pages that are only pictures. Runs in the sandbox."""

from preflight.engines.common.language import detect_language
from preflight.engines.pdf.model import join_runs
from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.render import open_for_rendering
from preflight.engines.pdf.rules.pictures import scanned_page
from preflight.repair.pdf.ocr.records import Raster, Survey

_SCALE = 300 / 72
_MAX_SIDE_PX = 5000


def survey(data: bytes) -> Survey:
    with open_pdf(data) as pdf:
        document = read_document(pdf, data)
        subjects = [fault.subject for fault in scanned_page.judge(document)]
        # A page that has recognized text already is left alone, however little of it there is.
        pages = [page for page in document.pages if page in subjects and all(run.visible for run in page.runs)]
        text = " ".join(join_runs(page.runs) for page in document.pages[:20])
        return Survey([page.number for page in pages], document.language or detect_language(text))


def rasters(data: bytes, numbers: list[int]) -> list[Raster]:
    found = []
    with open_for_rendering(data) as document:
        for number in numbers:
            page = document[number - 1]
            scale = min(_SCALE, _MAX_SIDE_PX / max(*page.get_size(), 1))
            picture = page.render(scale=scale, grayscale=True, draw_annots=False).to_pil().convert("L")
            found.append(Raster(picture.width, picture.height, scale, picture.tobytes()))
            page.close()
    return found
