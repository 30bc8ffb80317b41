"""How a rule for slides is declared, and what a shape is known by."""

from typing import TypeAlias

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.rules import base
from preflight.engines.pptx.model import FOOTERS, Deck, Shape, Slide

Fault: TypeAlias = base.Fault[Shape]

_BOOK = base.Rulebook("pptx", ("PowerPoint", "LibreOffice", "Google Slides"), lambda deck: deck.slides)
rule, adopt, repair = _BOOK.rule, _BOOK.adopt, _BOOK.repair


def written(deck: Deck) -> list[Shape]:
    return deck.written


def wording(shape: Shape) -> str:
    """Its words, without the dates and slide numbers that fields work out afresh."""
    lines = ("".join([run.text for run in p.runs if not run.element.tag.endswith("}fld")]) for p in shape.paragraphs)
    return collapse(" ".join(lines))[: base.IDENTITY_LENGTH]


def first_text(slide: Slide, besides: Shape | None = None) -> Shape | None:
    texts = (each for each in slide.shapes if each.text and each.placeholder not in FOOTERS)
    return next((each for each in texts if each is not besides), None)


def slide_fault(slide: Slide, message: str, shape: Shape | None = None) -> Fault:
    """A slide is known by its title, or else by its first words."""
    known_by = slide.title or first_text(slide)
    identity = wording(known_by) if known_by else ""
    return Fault(message, identity, shape or slide.whole, of_whole=True)
