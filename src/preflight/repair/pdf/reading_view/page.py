"""Writes the reading view as one HTML page, with no script and nothing to fetch. Runs in the sandbox."""

import base64
import io
from collections import defaultdict
from contextlib import suppress

import jinja2
import pypdfium2

from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.render import open_for_rendering, page_picture
from preflight.repair.pdf.reading_view.stops import Stop, stops_of, unread_text
from preflight.repair.pdf.tagging.reporting import DOUBTFUL

MAX_PICTURES = 500  # Later pages show their boxes only.
_PICTURE_WIDTH_PX = 760
_LISTED_DOUBTS = 100
_NAMES = {
    **{f"H{level}": f"Heading level {level}" for level in range(1, 7)},
    "H": "Heading",
    "P": "Paragraph",
    "LI": "List item",
    "TOCI": "Contents entry",
    "Note": "Footnote",
    "FENote": "Footnote",
    "Form": "Form field",
}


def reading_view(data: bytes, name: str) -> bytes:
    with open_pdf(data) as pdf:
        document = read_document(pdf, data)
        stops = stops_of(document)
        by_page: dict[int, list[Stop]] = defaultdict(list)
        for stop in stops:
            by_page[stop.page_number].append(stop)
        doubts = [stop for stop in stops if stop.confidence is not None and stop.confidence < DOUBTFUL]
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__ or "", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        html = environment.get_template("reading_view.html").render(
            name=name,
            document=document,
            stops=by_page,
            count=len(stops),
            doubts=sorted(doubts, key=lambda stop: stop.confidence or 0)[:_LISTED_DOUBTS],
            doubt_count=len(doubts),
            doubtful=DOUBTFUL,
            pictures=_pictures(data),
            unread_text=unread_text,
            names=_NAMES,
        )
        return html.encode(errors="replace")


def _pictures(data: bytes) -> dict[int, str]:
    pictures = {}
    with open_for_rendering(data) as drawn:
        for number in range(1, min(len(drawn), MAX_PICTURES) + 1):
            # A page that cannot be drawn keeps its boxes.
            with suppress(pypdfium2.PdfiumError):
                page_picture(drawn, number, _PICTURE_WIDTH_PX).save(jpeg := io.BytesIO(), "JPEG", quality=55)
                pictures[number] = base64.b64encode(jpeg.getvalue()).decode()
    return pictures
