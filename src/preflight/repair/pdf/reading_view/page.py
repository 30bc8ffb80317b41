"""Writes the reading view as one HTML page, with no script and nothing to fetch. Runs in the sandbox."""

import base64
import io
from collections import defaultdict
from contextlib import suppress

import pypdfium2

from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.render import open_for_rendering, page_picture
from preflight.engines.pdf.semantic.building import from_tags
from preflight.engines.pdf.semantic.readings import role_name
from preflight.engines.pdf.semantic.stops import Stop, stops_of, text_of
from preflight.platform.content import Content
from preflight.repair.pdf.markup.elements import template
from preflight.repair.pdf.reading_view.writer import SpokenWriter

MAX_PICTURES = 500  # Later pages show their boxes only.
_PICTURE_WIDTH_PX = 760


def reading_view(data: Content, name: str) -> bytes:
    with open_pdf(data) as pdf:
        document = read_document(pdf, data)
        model = from_tags(document).model()
        stops = stops_of(model)
        by_page: dict[int, list[Stop]] = defaultdict(list)
        for stop in stops:
            by_page[stop.page_number].append(stop)
        unread: dict[int, list[str]] = defaultdict(list)
        for passage in model.furniture:
            unread[passage[0].page_number].append(text_of(passage))
        places = [place for query in model.doubts for place in query.places]
        doubted = {stop.number for stop in stops if any(map(stop.place.meets, places))}
        html = template(__package__ or "", "reading_view.html").render(
            name=name,
            document=document,
            stops=by_page,
            count=len(stops),
            doubts=model.doubts,
            doubted=doubted,
            pictures=_pictures(data),
            unread=unread,
            role_name=role_name,
            writer=SpokenWriter(model),
        )
        return html.encode(errors="replace")


def _pictures(data: Content) -> dict[int, str]:
    pictures = {}
    with open_for_rendering(data) as drawn:
        for number in range(1, min(len(drawn), MAX_PICTURES) + 1):
            # A page that cannot be drawn keeps its boxes.
            with suppress(pypdfium2.PdfiumError):
                page_picture(drawn, number, _PICTURE_WIDTH_PX).save(jpeg := io.BytesIO(), "JPEG", quality=55)
                pictures[number] = base64.b64encode(jpeg.getvalue()).decode()
    return pictures
