"""The titles of the presentation, its slides and its sections, and what slides leave empty or to their master."""

import re
from collections import Counter
from collections.abc import Iterator

from preflight.engines.common.wording import collapse, counted
from preflight.engines.ooxml.rules import document
from preflight.engines.ooxml.rules.base import WORD, Settings, numbered
from preflight.engines.pptx.geometry import is_visible
from preflight.engines.pptx.model import FOOTERS, TITLES, Deck, Shape, Slide
from preflight.engines.pptx.rules.base import Fault, adopt, repair, rule, slide_fault, wording

_SET_TITLE = repair(
    "Give the presentation a title that says what it is.",
    "Choose File > Info and fill in Title. On a Mac, choose File > Properties > Summary.",
    "Choose File > Properties > Description and fill in Title.",
    "The download may have no title: set it afterwards in PowerPoint or LibreOffice.",
)
_DEFAULT_SECTION = re.compile(
    r"(?:(?:default|untitled) section|section|standardabschnitt|abschnitt ohne titel|section (?:par défaut|sans titre)"
    r"|sección (?:predeterminada|sin título)|sezione (?:predefinita|senza titolo)|standaardsectie|naamloze sectie"
    r"|既定のセクション|默认节)? ?\d*",
    re.I,
)
_LONGEST_TITLE = 120
# The shares of a slide's height in which titles and footers stand.
_TITLE_ZONE, _FOOTER_ZONE = 0.25, 0.85


def acting_title(deck: Deck, slide: Slide) -> Shape | None:
    """The short text that is the largest on the slide, and stands above the rest."""
    texts = [s for s in slide.shapes if s.text and s.placeholder not in FOOTERS and s.box and is_visible(deck, s)]
    tops = {shape: (shape.box[1] + min(shape.box[3], shape.box[1] + 60)) / 2 for shape in texts if shape.box}
    first = min(texts, key=tops.__getitem__, default=None)
    if first is None or first.table or first.group or first.turned or tops[first] > _TITLE_ZONE * deck.height:
        return None
    lines = [paragraph for paragraph in first.paragraphs if paragraph.text.strip()]
    if len(first.text) > _LONGEST_TITLE or len(lines) > 1 or lines[0].bulleted or not any(map(str.isalpha, first.text)):
        return None
    others = max((shape.size for shape in texts if shape is not first), default=18)
    return first if first.size >= max(others + 2, 16) else None


@rule(
    "slide-title",
    "Slide has no title",
    "major",
    "automated",
    "1.3.1 2.4.6",
    repair(
        "Put the slide's title in its title placeholder.",
        "Choose Review > Check Accessibility, then Accessibility > Slide Title. It can also add a hidden title.",
        "Choose Slide > Layout, pick one with a title, and type in it.",
        "Choose Slide > Apply layout, pick one with a title, and type in it.",
    ),
)
def slide_title(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Screen readers name and list slides by the title placeholder. One that is placed off the slide counts. Fails
    where a text box plays the title's part, and leaves other slides to a person."""
    for slide in deck.slides:
        if slide.title:
            continue
        if acting := acting_title(deck, slide):
            fault = slide_fault(
                slide, "A text box looks like the slide's title, but the slide has no real one.", acting
            )
            fault.certain = True
        else:
            fault = slide_fault(slide, "The slide has no title, so screen readers cannot name it.")
        fault.identity = fault.identity or " ".join(s.graphic.content for s in slide.shapes[:20] if s.graphic).strip()
        yield fault


@rule(
    "slide-title-duplicate",
    "Slides share a title",
    "minor",
    "assisted",
    "2.4.6",
    repair(
        'Make each title different, for example by adding "(2 of 3)".',
        "Choose View > Outline View, and edit the titles.",
        "Choose View > Outline, and edit the titles.",
        "Click each title and edit it.",
    ),
)
def slide_title_duplicate(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """In a list of slides, those with one title cannot be told apart."""
    titles: dict[str, list[Slide]] = {}
    for slide in deck.slides:
        if slide.title and not slide.hidden:
            titles.setdefault(collapse(slide.title.text).casefold(), []).append(slide)
    for slides in titles.values():
        if len(slides) > 1:
            message = f"The same title is on {numbered('slide', [slide.number for slide in slides])}."
            fault = slide_fault(slides[1], message, slides[1].title)
            fault.occurrences, fault.subject = len(slides) - 1, tuple(slides)
            fault.others = [slide.title or slide.whole for slide in slides[2:]]
            yield fault


@rule(
    "section-name",
    "Section has a default or repeated name",
    "minor",
    "automated",
    None,
    repair("Name each section for what it holds.", "Right-click the section's name, and choose Rename Section."),
    applies=lambda deck: len(deck.sections) > 1,
)
def section_name(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Section names help to find a slide. A presentation with one section needs none."""
    for name, count in Counter(collapse(name) for name in deck.sections).items():
        if (default := _DEFAULT_SECTION.fullmatch(name)) or count > 1:
            message = "A section has a default name." if default else f"{count} sections have the same name."
            yield Fault(message, name.casefold(), certain=True, excerpt=name, occurrences=count)


@rule(
    "empty-slide",
    "Slide or placeholder is empty",
    "info",
    "automated",
    None,
    repair("Fill it in, or delete it.", "Select the slide or the placeholder's border, and press Delete."),
)
def empty_slide(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Screen readers stop at empty slides and placeholders, and find nothing there."""
    for slide in deck.slides:
        content = [shape for shape in slide.shapes if shape.placeholder not in FOOTERS]
        empty = [s for s in content if s.placeholder and s.graphic and s.graphic.kind == "shape"]
        if len(empty) == len(content):
            fault = slide_fault(slide, "The slide is empty.")
        elif empty := [shape for shape in empty if shape.placeholder not in TITLES]:
            fault = slide_fault(slide, f"The slide has {counted(len(empty), 'empty placeholder')}.", empty[0])
        else:
            continue
        fault.certain = True
        yield fault


@rule(
    "master-only-text",
    "Information may be only on the master or layout",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Repeat what the audience needs on a slide.",
        "Find it with View > Slide Master, and copy the words into a placeholder on the slide.",
        "Find it with View > Master Slide, and copy the words onto the slide.",
        "Find it with Slide > Edit theme, and copy the words onto the slide.",
    ),
    applies=lambda deck: deck.inherited,
)
def master_only_text(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Screen readers do not read a master's or layout's own text. Footers are left out."""
    said = set(WORD.findall(" ".join([deck.title, *(shape.text for shape in deck.written)]).lower()))
    texts = {
        wording(shape): shape
        for shape in reversed(deck.inherited)
        if shape.box and is_visible(deck, shape) and shape.box[1] < _FOOTER_ZONE * deck.height
    }
    for text, shape in texts.items():
        if set(WORD.findall(text.lower())) - said:
            yield Fault(
                "The layout or master shows words that no slide has, so screen readers do not read them.", text, shape
            )


RULES = (
    adopt(document.title, _SET_TITLE),
    adopt(document.title_placeholder, _SET_TITLE),
    adopt(document.inferred_changes, repair(*document.CONFIRM)),
    slide_title,
    slide_title_duplicate,
    section_name,
    empty_slide,
    master_only_text,
)
