"""What a fault on a slide is still known by once the slide has been given a title, or another one."""

import re
from collections import Counter
from dataclasses import replace

from preflight.engines.common.wording import collapse
from preflight.engines.contract import Observation
from preflight.engines.ooxml.rules.base import IDENTITY_LENGTH, once
from preflight.engines.ooxml.rules.typed import unmarked
from preflight.engines.pptx.model import FOOTERS, Deck, Shape, Slide
from preflight.engines.pptx.rules.base import Fault, first_text, wording
from preflight.engines.pptx.rules.slides import acting_title

# As in "(2 of 3)", which our advice adds to a title that is repeated.
_NUMBERING = re.compile(r"\s*\((?:\d+(?:(?: \w+ |/)\d+)?|cont(?:\.|inued))\)$", re.IGNORECASE)


def anchored(seen: Observation, deck: Deck, fault: Fault) -> Observation:
    if not (shape := fault.place) or fault.identity == "document" or shape.inherited:
        return seen
    slide, keys = shape.slide, _keys(deck)[shape.slide]
    if fault.of_whole:
        return replace(seen, anchors=keys, former_identities=_former_titles(slide))
    if fault.nameless:
        anchors = tuple(f"{key}|{fault.identity}|{shape.box}|{fault.component}" for key in keys)
        return replace(seen, anchors=anchors, former_surroundings=_former_titles(slide))
    if fault.identity != wording(shape):
        return seen
    if shape is (slide.title or acting_title(deck, slide)):
        return replace(seen, anchors=tuple(f"{key}|title|{fault.component}" for key in keys))
    words = _unmarked(shape)
    return seen if words == fault.identity else replace(seen, anchors=(words,))


def _former_titles(slide: Slide) -> tuple[str, ...]:
    if not slide.title:
        return ()
    title, first = wording(slide.title), first_text(slide, besides=slide.title)
    return tuple(sorted({_NUMBERING.sub("", title), wording(first) if first else ""} - {title}))


def _unmarked(shape: Shape) -> str:
    """Its words, once a typed list has become a real one."""
    return collapse(" ".join(unmarked(paragraph.text) for paragraph in shape.paragraphs))[:IDENTITY_LENGTH]


@once
def _keys(deck: Deck) -> dict[Slide, tuple[str, ...]]:
    """A slide is known by all but its title. A text box that acts as one may become it, or stay."""
    found = {}
    for slide in deck.slides:
        title = slide.title or acting_title(deck, slide)
        shapes = [each for each in slide.shapes if each is not slide.title and each.placeholder not in FOOTERS]
        besides = [each for each in shapes if not title or each.text != title.text]
        found[slide] = sorted({_content(shapes), _content(besides)})
    uses = Counter(key for keys in found.values() for key in keys)
    return {
        slide: tuple(key if key and uses[key] == 1 else f"{key}|{slide.id}" for key in keys)
        for slide, keys in found.items()
    }


def _content(shapes: list[Shape]) -> str:
    """In no order, since mending the reading order changes it."""
    parts = (_unmarked(each) or (each.graphic.content if each.graphic else "") for each in shapes)
    return "|".join(sorted(filter(None, parts)))[: 10 * IDENTITY_LENGTH]
