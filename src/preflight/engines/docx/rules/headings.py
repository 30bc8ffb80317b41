"""Headings: that they exist, are real, and form an outline."""

import itertools
from collections import Counter
from collections.abc import Iterator

from preflight.engines.docx.model import Document, Paragraph
from preflight.engines.docx.rules.base import Fault, repair, rule, wording
from preflight.engines.ooxml.rules.base import Settings, once
from preflight.standards.rules import Parameter, Repair

_LONGEST_FAKE_HEADING = 80


def _restyle(summary: str) -> Repair:
    return repair(
        summary,
        "Click in the paragraph and pick the style under Home > Styles. View > Navigation Pane shows the outline.",
        "Click in the paragraph and pick the style from the Styles menu. View > Navigator shows the outline.",
        "Click in the paragraph and choose Format > Paragraph styles.",
    )


@once
def outline(document: Document) -> list[tuple[Paragraph, int]]:
    return [(p, p.format.heading_level or 0) for p in document.headings if p.text.strip() or p.inline_height]


def _at(paragraph: Paragraph, message: str, *, certain: bool = False) -> Fault:
    return Fault(message, wording(paragraph), paragraph, certain)


@rule(
    "headings-missing",
    "Long document has no headings",
    "major",
    "assisted",
    "1.3.1 2.4.10",
    _restyle("Give each section a heading with a Heading style."),
    parameters=(Parameter("min_characters", "integer", 3000, "The length from which headings are expected.", 1),),
)
def headings_missing(document: Document, settings: Settings) -> Iterator[Fault]:
    """Without headings, a screen reader's user cannot skim or jump."""
    length = 0 if outline(document) else sum(len(p.text) for p in document.stories[0].paragraphs)
    if length >= settings["min_characters"]:
        yield Fault(f"The body has {length:,} characters and no heading.", "document")


def size_and_weight(paragraph: Paragraph) -> tuple[float, bool]:
    """The least of its runs."""
    formats = [format_ for text, format_ in paragraph.runs if not text.isspace()] or [paragraph.format.plain]
    return min(format_.size for format_ in formats), all(format_.bold for format_ in formats)


def _body_size(document: Document) -> float:
    sizes: Counter[float] = Counter()
    for paragraph in document.written:
        if len(paragraph.text) > _LONGEST_FAKE_HEADING and not (paragraph.cell or paragraph.format.heading_level):
            sizes[paragraph.runs[-1][1].size] += 1
    sizes = sizes or Counter(p.runs[-1][1].size for p in document.written)
    return max(sizes, key=lambda size: (sizes[size], -size))


@rule(
    "fake-heading",
    "Text looks like a heading but is not one",
    "major",
    "assisted",
    "1.3.1",
    _restyle("Apply a Heading style in place of bold or large type."),
)
def fake_heading(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds short bold or large paragraphs with no outline level that introduce plainer text."""
    body_size = _body_size(document)
    flow = [p for p in document.written if p.story.kind == "body" and p.box is None]
    for paragraph, following in itertools.pairwise(flow):
        format_ = paragraph.format
        if paragraph.cell or len(paragraph.text) > _LONGEST_FAKE_HEADING or format_.heading_level or format_.role:
            continue
        size, bold = size_and_weight(paragraph)
        if not (size >= body_size + 3 or (bold and size >= body_size)) or following.format.heading_level:
            continue
        text = paragraph.text.strip()
        if text.endswith((".", ",", ";", "!", "。")) or "\n" in text or paragraph.fields or paragraph.generated:
            continue
        # Items of one list are not headings for each other.
        if sum(c.isalpha() for c in text) < 2 or (format_.numbered and following.format.numbered):
            continue
        next_size, next_bold = size_and_weight(following)
        if following.cell or (next_size < body_size + 3 and (next_size < size or not next_bold)):
            look = f"{size:g} pt{' bold' if bold else ''}"
            yield _at(
                paragraph, f"The paragraph ({look}, over {body_size:g} pt text) looks like a heading but is not one."
            )


@rule(
    "heading-skip",
    "Heading level is skipped",
    "minor",
    "assisted",
    "1.3.1",
    _restyle("Use the next heading level down."),
    applies=outline,
)
def heading_skip(document: Document, settings: Settings) -> Iterator[Fault]:
    """A gap in the levels suggests missing content, unless it matches the visible structure."""
    for (_, before), (paragraph, level) in itertools.pairwise(outline(document)):
        if level > before + 1:
            yield _at(paragraph, f"A level {level} heading follows a level {before} heading.")


@rule(
    "heading-first-level",
    "First heading is not at level 1",
    "minor",
    "automated",
    None,
    _restyle("Start the outline with Heading 1."),
    applies=outline,
)
def heading_first_level(document: Document, settings: Settings) -> Iterator[Fault]:
    """An outline that starts lower seems to have lost its beginning."""
    paragraph, level = outline(document)[0]
    if level > 1:
        yield Fault(f"The first heading is at level {level}.", "document", paragraph, certain=True)


@rule(
    "heading-several-top",
    "Document has several level 1 headings and no Title",
    "info",
    "assisted",
    None,
    _restyle("Name the document with the Title style, or keep Heading 1 for its name alone."),
    applies=outline,
)
def heading_several_top(document: Document, settings: Settings) -> Iterator[Fault]:
    """Chapters at level 1 under a paragraph in the Title style are fine."""
    top = [paragraph for paragraph, level in outline(document) if level == 1]
    if len(top) > 1 and not any(p.format.role == "title" for p in document.written):
        message = f"{len(top)} headings are at level 1, and no paragraph has the Title style."
        yield Fault(message, "document", top[1], occurrences=len(top) - 1, others=top[2:])


@rule(
    "heading-too-deep",
    "Heading is deeper than level 6",
    "minor",
    "automated",
    None,
    _restyle("Flatten the outline to six levels."),
    applies=outline,
)
def heading_too_deep(document: Document, settings: Settings) -> Iterator[Fault]:
    """HTML and most screen readers know six levels."""
    for paragraph, level in outline(document):
        if level > 6:
            yield _at(paragraph, f"The heading is at level {level}.", certain=True)


@rule(
    "heading-empty",
    "Heading is empty",
    "minor",
    "assisted",
    "1.3.1 2.4.6",
    _restyle("Delete the empty paragraph, or give it the Normal style."),
    applies=lambda document: document.headings,
)
def heading_empty(document: Document, settings: Settings) -> Iterator[Fault]:
    """An empty heading is announced and leads nowhere."""
    for paragraph in document.headings:
        if paragraph.blank:
            message = f"A level {paragraph.format.heading_level} heading has no text."
            yield Fault(message, "empty heading", paragraph, nameless=True)


@rule(
    "heading-long",
    "Heading is very long",
    "minor",
    "assisted",
    "1.3.1 2.4.6",
    _restyle("Shorten the heading, or give body text the Normal style."),
    applies=outline,
    parameters=(Parameter("max_characters", "integer", 200, "The longest heading that passes.", 1),),
)
def heading_long(document: Document, settings: Settings) -> Iterator[Fault]:
    """A heading as long as a paragraph is usually body text in the wrong style."""
    for paragraph, _ in outline(document):
        if (length := len(paragraph.text.strip())) > settings["max_characters"]:
            yield _at(paragraph, f"The heading has {length} characters, so it may be body text.")


@rule(
    "heading-in-table",
    "Heading stands in a table",
    "minor",
    "automated",
    None,
    _restyle("Move the heading above the table, or give it another style."),
    applies=outline,
)
def heading_in_table(document: Document, settings: Settings) -> Iterator[Fault]:
    """Word's navigation pane leaves out headings in table cells."""
    for paragraph, _ in outline(document):
        if paragraph.cell:
            yield _at(paragraph, "The heading is in a table, where the navigation pane does not show it.", certain=True)


RULES = (
    headings_missing,
    fake_heading,
    heading_skip,
    heading_first_level,
    heading_several_top,
    heading_too_deep,
    heading_empty,
    heading_long,
    heading_in_table,
)
