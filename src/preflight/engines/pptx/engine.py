"""Scans one presentation."""

from collections.abc import Iterator

from lxml import etree

from preflight.engines.common.guesses import unchecked_guesses
from preflight.engines.common.wording import collapse
from preflight.engines.contract import EngineRequest, EngineResult, Limitation, Observation
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.rules.base import IDENTITY_LENGTH, numbered, observation, run_rules, with_others
from preflight.engines.ooxml.rules.graphics import embedded_files
from preflight.engines.pptx.anchors import anchored
from preflight.engines.pptx.catalog import SLIDE_RULES
from preflight.engines.pptx.model import Deck
from preflight.engines.pptx.places import address_of, locate, opening_shape, sketch
from preflight.engines.pptx.reader import read_deck
from preflight.engines.pptx.rules.base import Fault
from preflight.standards.rules import Rule


def scan(data: bytes, request: EngineRequest) -> EngineResult:
    deck = read_deck(Package(data))
    found, checks = run_rules(SLIDE_RULES, deck, request, partly_read=bool(deck.missing))
    found.sort(key=lambda pair: (shape.slide.number, shape.order) if (shape := pair[1].place) else (0, 0))
    slides = dict.fromkeys(fault.place.slide for _, fault in found if fault.place)
    result = EngineResult(
        [_observation(deck, rule, fault) for rule, fault in found],
        checks,
        [*_limitations(deck), *unchecked_guesses(request, "pptx", deck.inferred)],
        engine_versions={"lxml": etree.__version__},
        page_count=deck.count,
        layouts=[sketch(deck, slide) for slide in slides],
    )
    deck.release()
    return result


def _observation(deck: Deck, rule: Rule, fault: Fault) -> Observation:
    slide = fault.place.slide if fault.place else None
    around = collapse(opening_shape(slide).text)[:IDENTITY_LENGTH] if slide and fault.nameless else None
    seen = observation(
        rule,
        fault,
        locate(deck, fault),
        address=address_of(deck, fault),
        surroundings=around or None,
        unseen="The slide is hidden, so an audience does not see it." if slide and slide.hidden else "",
    )
    return anchored(with_others(seen, fault, lambda other: locate(deck, other)), deck, fault)


def _limitations(deck: Deck) -> Iterator[Limitation]:
    if deck.missing:
        yield Limitation(
            "pptx_missing_slide",
            f"The content or layout of {numbered('slide', deck.missing)} is missing. Open it in PowerPoint, "
            "let it repair the file, and scan it again.",
            incomplete=True,
        )
    if hidden := [slide.number for slide in deck.slides if slide.hidden]:
        yield Limitation(
            "pptx_hidden_slide",
            f"The presentation hides {numbered('slide', hidden)}. Issues there need review, and are not failures.",
        )
    yield from embedded_files(deck, "pptx_embedded_object")
