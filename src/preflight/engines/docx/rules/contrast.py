"""The contrast of text with what lies behind it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache

from preflight.engines.docx.model import Document, Paragraph, RunFormat
from preflight.engines.docx.rules.base import Fault, adopt, repair, rule, wording
from preflight.engines.ooxml.colours import BLACK
from preflight.engines.ooxml.rules.base import Settings, once
from preflight.engines.ooxml.rules.contrast import STRICTEST, Weak, contrast_rules, measure, weak_labels
from preflight.engines.ooxml.sight import is_seen

_RECOLOUR = repair(
    "Darken the text or lighten its background, in the style if the colour comes from one.",
    "Select the text and set Home > Font Color to Automatic or a stronger colour, or change Home > Shading.",
    "Select the text and choose Format > Character > Font Effects > Font color.",
    "Select the text and choose Text color on the toolbar.",
)
# A floating object is anchored on its own page, and a page seldom holds more paragraphs than this.
_PAGE_OF_PARAGRAPHS = 50


def _underlay_test(document: Document) -> Callable[[Paragraph], bool]:
    """Whether a floating object may lie between a paragraph and the page. We lay out no pages, so this errs to yes."""
    behind = [g for g in document.graphics if g.may_underlie and (g.kind != "line" or g.thickness) and not g.watermark]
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
def _weak_text(document: Document) -> list[Weak[Paragraph]]:
    """Text in the automatic colour is left out, since it turns white on dark shading. On a highlight it does not."""
    may_have_underlay = _underlay_test(document)
    measured = cache(measure)
    strong: set[tuple[RunFormat, int]] = set()
    found = []
    for paragraph in document.written:
        behind = paragraph.format.background or paragraph.backdrop
        marker = paragraph.format.marker
        texts: dict[RunFormat, str] = {}
        for text, format_ in [*paragraph.runs, ("1", marker)] if marker else paragraph.runs:
            if (format_.colour or format_.highlighted) and (format_, id(behind)) not in strong:
                texts[format_] = texts.get(format_, "") + text
        for format_, text in texts.items():
            paper = format_.background or behind
            colours, ratio, doubt = measured(format_.colour or BLACK, paper or document.page)
            if ratio is not None and ratio >= STRICTEST:
                strong.add((format_, id(behind)))
            elif any(character.isalnum() for character in text):
                if paper is None and ratio is not None and may_have_underlay(paragraph):
                    doubt = "A floating object may lie behind it."
                if format_.colour is None:
                    doubt = (
                        doubt or "Its colour is automatic, which is black on a highlight unless the shading is dark."
                    )
                weak = Weak(paragraph, wording(paragraph), text, format_.size, format_.bold, colours, ratio, doubt)
                weak.ink, weak.paper, weak.subject = format_.colour, paper or document.page, format_
                weak.seen = is_seen(format_.colour or BLACK, (weak.paper,), format_.size)
                if format_ is marker:
                    weak.text, weak.noun = "", "list number"
                found.append(weak)
    for graphic in (each for each in document.graphics if each.labels):
        paragraph = graphic.paragraph
        behind = paragraph.format.background or paragraph.backdrop
        floats = graphic.floating or (behind is None and may_have_underlay(paragraph))
        found += weak_labels(
            graphic, (behind or document.page,), "Something else may lie behind it." if floats else None
        )
    return found


def _has_text(document: Document) -> bool:
    return bool(document.written) or any(graphic.labels for graphic in document.graphics)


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


RULES = (
    *(adopt(each, _RECOLOUR) for each in contrast_rules(_weak_text, _has_text)),
    background_image,
)
