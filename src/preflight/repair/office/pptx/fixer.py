"""Fixes one presentation."""

from preflight.engines.ooxml.markup import child
from preflight.engines.pptx.catalog import SLIDE_RULES
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import Deck
from preflight.engines.pptx.places import address_of, locate, opening_words
from preflight.engines.pptx.reader import presentation, read_deck
from preflight.engines.pptx.rules.base import Fault
from preflight.repair.contract import FixRequest, FixResult
from preflight.repair.journal import changes_forbidden
from preflight.repair.office import alternatives, properties
from preflight.repair.office.job import Engine, OfficeRepair
from preflight.repair.office.pptx import order, tables, text, titles


def fix(data: bytes, request: FixRequest) -> FixResult:
    engine = Engine(SLIDE_RULES, read_deck, locate, address_of, _nearby, why_unseen=_why_unseen)
    job = OfficeRepair(data, request, engine)
    unsigned = properties.unsign(job)
    if child(presentation(job.draft), P + "modifyVerifier") is not None:
        raise changes_forbidden("In PowerPoint, remove the password to modify under Save As > Tools > General Options.")
    job.run(
        {
            # Loose shapes share a question, which is known by the first of them, so it comes before any reordering.
            "image-alt": alternatives.describe,
            "link-text": text.link_text,
            "slide-title": titles.slide_title,
            "reading-order": order.reading_order,
            "table-header": tables.table_header,
            "title": _title,
            "language": text.language,
            "language-mismatch": text.language_mismatch,
            "language-of-parts": text.language_of_parts,
            "contrast": text.contrast,
        }
    )
    return properties.finish(job, unsigned=unsigned)


def _why_unseen(fault: Fault) -> str | None:
    return "the slide is hidden" if fault.place and fault.place.slide.hidden else None


def _nearby(deck: Deck, fault: Fault) -> str:
    slides = [fault.place.slide] if fault.place else deck.slides[:1]
    return " ".join(shape.seen for slide in slides for shape in slide.shapes[:50] if shape.text)


def _title(job: OfficeRepair[Deck]) -> None:
    first = next((slide for slide in job.file.slides if not slide.hidden), None)
    source = "the first slide's title" if first and first.title else None
    properties.set_title(job, opening_words(first) if first else "", source)
