"""Pictures, charts, shapes, recordings and embedded objects."""

from collections.abc import Iterator

from preflight.engines.ooxml.rules import graphics, shapes
from preflight.engines.ooxml.rules.base import Settings
from preflight.engines.ooxml.rules.graphics import graphic_fault
from preflight.engines.pptx.geometry import is_visible
from preflight.engines.pptx.model import FOOTERS, Deck
from preflight.engines.pptx.rules.base import Fault, adopt, repair, rule

_DESCRIBE = repair(
    "Describe what it shows, or mark it as decorative.",
    "Right-click it, choose View Alt Text, and write a description or tick Mark as decorative.",
    "Select it, choose Format > Alt Text (in older versions, Description), and fill in the description.",
    "Right-click it, choose Alt text, and fill in Description.",
)
_SLIDE_SIZED = 0.7


@rule(
    "image-of-text",
    "Slide may be a picture of text",
    "critical",
    "assisted",
    "1.1.1 1.4.5",
    repair(
        "Replace pictures of slides with their text.",
        "Choose a layout under Home > Layout, and type or paste the words into its placeholders.",
        "Choose one under Slide > Layout, and type or paste the words into it.",
        "Choose one under Slide > Apply layout, and type or paste the words into it.",
    ),
    applies=shapes.pictures,
)
def image_of_text(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """A picture that fills a slide with no text on it is often a screenshot or an exported slide."""
    for picture in shapes.pictures(deck):
        if (
            picture.decorative
            or picture.media
            or picture.width * picture.height < _SLIDE_SIZED * deck.width * deck.height
        ):
            continue
        if not any(s.text and s.placeholder not in FOOTERS and is_visible(deck, s) for s in picture.place.slide.shapes):
            yield graphic_fault(picture, "A picture fills the slide, which has no text. Check whether it shows words.")


@rule(
    "media",
    "Sound or video may lack captions or a transcript",
    "major",
    "assisted",
    "1.2.1 1.2.2 1.2.3 1.2.5",
    repair(
        "Give the recording captions, audio description and a transcript.",
        "Select it and choose Playback > Insert Captions. Put a transcript in the notes, and describe what is seen.",
        "Use a recording with its captions in the picture, and put a transcript in the notes.",
        "Add captions where the recording is hosted, and put a transcript in the speaker notes.",
    ),
    applies=lambda deck: any(graphic.media for graphic in deck.graphics),
)
def media(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Finds embedded and linked recordings with no caption track, which only a person can play and judge."""
    for graphic in deck.graphics:
        if graphic.media and not graphic.place.captioned:
            message = "The recording has no caption track. Check its captions, audio description and transcript."
            yield graphic_fault(graphic, message)


RULES = (
    *(
        adopt(each, _DESCRIBE)
        for each in (shapes.image_alt, shapes.object_alt, graphics.alt_placeholder, graphics.alt_generated)
    ),
    image_of_text,
    adopt(
        shapes.chart_colour,
        repair(
            "Label the series, or give each its own marker, dash or pattern.",
            "Select the chart and choose Chart Design > Add Chart Element > Data Labels.",
            "Double-click the chart and choose Insert > Data Labels.",
            "Open the chart's source in Sheets, and tick Customize > Series > Data labels.",
        ),
    ),
    adopt(
        shapes.moving_content,
        repair(
            "Use a still picture, or a video that can be paused.",
            "Right-click it and choose Change Picture.",
            "Right-click it and choose Replace.",
            "Right-click it and choose Replace image.",
        ),
    ),
    media,
    adopt(
        shapes.unread_content,
        repair("Check the embedded file on its own.", "Double-click it, save a copy, and scan that."),
    ),
)
