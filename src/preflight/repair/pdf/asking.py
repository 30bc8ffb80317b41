"""Questions about a place on a page."""

from functools import lru_cache

import pypdfium2
from PIL import Image, ImageDraw

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Box, Location
from preflight.engines.pdf.geometry import area, intersection, shared_width
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import Document, Page, view
from preflight.engines.pdf.render import open_for_rendering, open_mended
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import Question, QuestionKind
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.thumbnails import MAX_SIZE, thumbnail

_NEARBY_POINTS = 60
_NEARBY_LENGTH = 400


def place_id(job: PdfRepair, kind: QuestionKind, location: Location) -> str:
    """Object numbers change when a file is saved, and places do not."""
    place = [round(edge) for edge in location.bbox] if location.bbox else location.structure_path
    return job.journal.question_id(kind, f"{location.page_number} {place}")


def ask_about_place(
    job: PdfRepair,
    question_id: str,
    kind: QuestionKind,
    rule_id: str,
    prompt: str,
    location: Location,
    suggestion: str | None = None,
    margin: float = 0,
    *,
    answered: bool = False,
) -> None:
    """`margin` is how much of the page around the place its picture shows, in points. The place is then outlined."""
    if not job.journal.wants(rule_id) or not job.journal.lacks(question_id, answered=answered):
        return
    picture = nearby = None
    if location.page_number:
        page = job.document.pages[location.page_number - 1]
        box = location.bbox or (0, 0, page.width, page.height)
        picture = picture_of(job.document, page, box, margin) if job.journal.wants_picture(question_id) else None
        nearby = _nearby_text(page, box)
    question = Question(question_id, kind, prompt, location, suggestion or None, rule_id, nearby, picture)
    job.journal.ask(question, answered=answered)


class _Pages:
    """Keeps the last page open, since one page may hold hundreds of figures, and loading it is most of the work."""

    def __init__(self, document: Document) -> None:
        self._drawn = open_for_rendering(document.data)
        if len(self._drawn) != len(document.pages):
            self._drawn = open_mended(document.data)
        self._load = lru_cache(maxsize=1)(self._drawn.get_page)

    def draw(self, page: Page, box: Box, scale: float) -> Image.Image:
        source = self._load(page.number - 1)
        width, height = source.get_size()
        left, top, right, bottom = box
        margins = (left, max(height - bottom, 0), max(width - right, 0), top)
        picture: Image.Image = source.render(scale=scale, crop=margins).to_pil().convert("RGB")
        return picture


_pages = view(_Pages)


def picture_of(document: Document, page: Page, box: Box, margin: float) -> bytes | None:
    around = (box[0] - 3 * margin, box[1] - margin, box[2] + 3 * margin, box[3] + margin)
    left, top, right, bottom = shown = intersection(around, (0, 0, page.width, page.height))
    if not area(shown):
        return None
    scale = min(MAX_SIZE[0] / (right - left), MAX_SIZE[1] / (bottom - top), 4)
    try:
        picture = _pages(document).draw(page, shown, scale)
    except (pypdfium2.PdfiumError, ScanFailure, ValueError):
        return None  # A place that cannot be drawn, or is under a pixel wide, still gets its question.
    if margin:
        x0, y0, x1, y1 = ((edge - shown[index % 2]) * scale for index, edge in enumerate(box))
        ImageDraw.Draw(picture).rectangle((x0 - 3, y0 - 3, x1 + 3, y1 + 3), outline="#d00000", width=2)
    return thumbnail(picture)


def _nearby_text(page: Page, box: Box) -> str | None:
    runs = [run for run in page.runs_between(box[1] - _NEARBY_POINTS, box[3] + _NEARBY_POINTS) if not run.unseen]
    return excerpt(join_runs([run for run in runs if shared_width(run.box, box) > -200]), _NEARBY_LENGTH) or None
