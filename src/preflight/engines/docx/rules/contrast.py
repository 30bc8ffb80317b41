"""The contrast of text with what lies behind it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from preflight.engines.common.contrast import contrast_ratio, format_colour, format_ratio, required_ratio
from preflight.engines.docx.model import Document, Paint, Paragraph, RunFormat
from preflight.engines.docx.rules.base import Fault, Settings, once, repair, rule, wording

_RECOLOUR = repair(
    "Darken the text or lighten its background, in the style if the colour comes from one.",
    "Select the text and set Home > Font Color to Automatic or a stronger colour, or change Home > Shading.",
    "Select the text and choose Format > Character > Font Effects > Font color.",
    "Select the text and choose Text color on the toolbar.",
)
# A floating object is anchored on its own page, and a page seldom holds more paragraphs than this.
_PAGE_OF_PARAGRAPHS = 50
_STRICTEST = 7.0


@dataclass(frozen=True, slots=True)
class _Weak:
    """Text that misses at least the enhanced ratio. With no ratio, a colour is not solid."""

    paragraph: Paragraph
    text: str
    format: RunFormat
    colours: str
    ratio: float | None
    # Why the colours may not be the ones that are seen.
    doubt: str | None


def _measure(ink: Paint, paper: Paint) -> tuple[str, float | None, str | None]:
    if ink.rgb is None:
        return "gradient text", None, "The text's fill is not one solid colour."
    if paper.rgb is None:
        return f"{format_colour(ink.rgb)} text", None, "Its background is a picture, pattern or gradient."
    ratio, doubt = contrast_ratio(ink.rgb, paper.rgb), None
    if not ink.exact:
        doubt = "Its outline or shadow may help."
    elif not paper.exact:
        doubt = "The background is not one plain colour in every view."
    elif ratio == 1:
        doubt = "It may be meant to be invisible."
    return f"{format_colour(ink.rgb)} on {format_colour(paper.rgb)}", ratio, doubt


def _underlay_test(document: Document) -> Callable[[Paragraph], bool]:
    """Whether a floating object may lie between a paragraph and the page. We lay out no pages, so this errs to yes."""
    behind = [g for g in document.graphics if g.may_underlie and g.kind != "line" and not g.watermark]
    on_every_page = any(g.paragraph.story.kind != "body" for g in behind)
    anchors = sorted(g.paragraph.order for g in behind)

    def test(paragraph: Paragraph) -> bool:
        # A clear text box floats over whatever is there.
        if on_every_page or (paragraph.box is not None and paragraph.box.floating):
            return True
        nearest = bisect_left(anchors, paragraph.order - _PAGE_OF_PARAGRAPHS)
        return nearest < len(anchors) and anchors[nearest] <= paragraph.order + _PAGE_OF_PARAGRAPHS

    return test


@once
def _weak_text(document: Document) -> list[_Weak]:
    """Text in the automatic colour is left out, since it turns white on a dark background."""
    may_have_underlay = _underlay_test(document)
    measure = cache(_measure)
    strong: set[tuple[RunFormat, int]] = set()
    found = []
    for paragraph in document.written:
        behind = paragraph.format.background or paragraph.backdrop
        marker = paragraph.format.marker
        texts: dict[RunFormat, str] = {}
        for text, format_ in [*paragraph.runs, ("1", marker)] if marker else paragraph.runs:
            if format_.colour is not None and (format_, id(behind)) not in strong:
                texts[format_] = texts.get(format_, "") + text
        for format_, text in texts.items():
            paper = format_.background or behind
            colours, ratio, doubt = measure(format_.colour, paper or document.page)
            if ratio is not None and ratio >= _STRICTEST:
                strong.add((format_, id(behind)))
            elif any(character.isalnum() for character in text):
                if paper is None and ratio is not None and may_have_underlay(paragraph):
                    doubt = "A floating object may lie behind it."
                found.append(_Weak(paragraph, "" if format_ is marker else text, format_, colours, ratio, doubt))
    return found


def _faults(document: Document, *, enhanced: bool) -> Iterator[Fault]:
    """One fault for each pair of colours in a paragraph, under the lowest level that it misses."""
    reported: dict[tuple[Paragraph, str], Fault] = {}
    for weak in _weak_text(document):
        size, bold = weak.format.size, weak.format.bold
        needed = required_ratio(size, bold=bold, enhanced=enhanced)
        misses_minimum = weak.ratio is None or weak.ratio < required_ratio(size, bold=bold)
        if misses_minimum == enhanced or (weak.ratio or 0) >= needed:
            continue
        if earlier := reported.get((weak.paragraph, weak.colours)):
            earlier.certain |= weak.doubt is None
            continue
        what = f"{size:g} pt{' bold' if bold else ''} {'text' if weak.text else 'list number'}"
        if weak.ratio is None:
            message = f"Check that the {what} ({weak.colours}) reaches {needed:g}:1."
        else:
            message = (
                f"The {what} has a contrast of {format_ratio(weak.ratio)} ({weak.colours}) and needs {needed:g}:1."
            )
        # Programs round theme colours differently, so the colours stay out of the identity.
        reported[weak.paragraph, weak.colours] = Fault(
            f"{message} {weak.doubt}" if weak.doubt else message,
            wording(weak.paragraph),
            weak.paragraph,
            certain=weak.doubt is None,
            excerpt=weak.text or None,
            component=weak.colours,
        )
    yield from reported.values()


@rule("contrast", "Text has too little contrast", "major", "automated", "1.4.3 1.4.6", _RECOLOUR)
def contrast(document: Document, settings: Settings) -> Iterator[Fault]:
    """Text needs 4.5:1, or 3:1 from 18 pt or 14 pt bold, against its highlight, shading, cell, shape or page."""
    return _faults(document, enhanced=False)


@rule("contrast-enhanced", "Text lacks enhanced contrast", "minor", "automated", "1.4.6", _RECOLOUR)
def contrast_enhanced(document: Document, settings: Settings) -> Iterator[Fault]:
    """Reports text that meets the minimum but not 7:1, or 4.5:1 when it is large."""
    return _faults(document, enhanced=True)


@rule(
    "background-image",
    "Text lies on a background picture",
    "minor",
    "assisted",
    "1.4.3",
    repair(
        "Remove the picture, or check the contrast on every part of it.",
        "Choose Design > Page Color > No Color.",
        "Choose Format > Page Style > Area > None.",
    ),
)
def background_image(document: Document, settings: Settings) -> Iterator[Fault]:
    """Contrast against a picture or texture varies from place to place."""
    if document.background_image:
        yield Fault("The pages have a background picture. Check the contrast of the text on it.", "document")


RULES = (contrast, contrast_enhanced, background_image)
