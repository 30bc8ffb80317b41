"""Headings: their levels, and whether the tags agree with what looks like a heading."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from preflight.engines.pdf.geometry import shared_height, shared_width
from preflight.engines.pdf.layout.blocks import Block, blocks, body_style
from preflight.engines.pdf.layout.lines import CAPTION, Style, is_bold
from preflight.engines.pdf.model import Document, Element, view
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, has_headings, has_role, has_text, rule
from preflight.standards.rules import Parameter

_SET_LEVEL = fix(
    "Tag headings H1 to H6, starting at H1 and going down one level at a time.",
    "in the Tags panel, open the tag's Properties and change its Type.",
    "apply the built-in heading styles in order, and export again.",
)
_WORD = re.compile(r"[^\W\d_]{2}")
_MAX_LENGTH = 140


@view
def _headings(document: Document) -> list[Element]:
    if not has_headings(document):
        return []
    return [element for element in document.structure.elements if element.role[:1] == "H" and element.is_heading]


@rule(
    "heading-levels",
    "Heading level is skipped",
    "minor",
    cite("", "7.4.2", "", "14-002 14-003"),
    _SET_LEVEL,
    applies=has_headings,
    needs_tags=True,
    advisory=True,
)
def heading_levels(document: Document) -> Iterator[Fault]:
    """The first heading is H1, and each goes at most one level below the one before."""
    previous = 0
    for heading in _headings(document):
        if level := heading.heading_level:
            if not previous and level > 1:
                yield Fault(f"The first heading is H{level}, not H1.", heading, cites=condition("14-002"))
            elif level > previous + 1:
                yield Fault(f"This H{level} follows an H{previous}.", heading, cites=condition("14-003"))
            previous = level


@rule(
    "unnumbered-heading",
    "Heading tag has no level",
    "minor",
    cite("", "7.4.4", "8.2.5.12", "14-006 14-007"),
    _SET_LEVEL,
    applies=has_role("H"),
    needs_tags=True,
)
def unnumbered_heading(document: Document) -> Iterator[Fault]:
    """PDF/UA-1 allows H once in each section of a document with no numbered headings. PDF/UA-2 forbids it."""
    mixed = any(heading.heading_level for heading in _headings(document))
    siblings: Counter[Element | None] = Counter()
    for heading in document.with_role("H"):
        siblings[heading.container] += 1
        if mixed:
            yield Fault("This H has no level, though other headings have.", heading, cites=condition("14-007"))
        elif siblings[heading.container] > 1:
            yield Fault("This H is not the only one in its parent.", heading, cites=condition("14-006"))
        else:
            yield Fault("This H has no level.", heading, cites={"pdfua1": "", "matterhorn": ""})


def _stands_out(style: Style, beside: Style) -> bool:
    return style.size >= beside.size * 1.15 or (style.bold and not beside.bold and style.size >= beside.size * 0.95)


def _is_uniform(block: Block) -> bool:
    style = block.style
    alike = sum(len(run.text) for run in block.inked if is_bold(run) == style.bold and run.size > style.size * 0.7)
    return alike >= 0.9 * sum(len(run.text) for run in block.inked)


def _shares_line(block: Block, other: Block | None) -> bool:
    return bool(other and other.page is block.page and shared_height(block.box, other.box) > block.size / 2)


def _heading_evidence(block: Block, before: Block | None, after: Block, body: Style, known: set[Style]) -> str | None:
    style, text = block.style, block.text
    if CAPTION.match(text) or not _WORD.search(text) or not _is_uniform(block):
        return None
    if style in known and text[-1] not in ".,;":
        return "it has the font, size and colour of the document's tagged headings"
    if text[-1] in ".,;" or text[0].islower() or _shares_line(block, before) or _shares_line(block, after):
        return None
    if after.page is not block.page or after.box[1] < block.box[1] or shared_width(block.box, after.box) < -200:
        return None
    if not (_stands_out(style, after.style) and _stands_out(style, body)):
        return None
    under_heading = before and before.page is block.page and "heading" in before.context and before.size > block.size
    if under_heading and len(after.text) < 80 and "list" not in after.context:
        return None  # a subtitle or byline
    if after.is_paragraph and after.size >= body.size * 1.15 and len(after.text) <= _MAX_LENGTH:
        return None  # display type, as on a cover or a closing slide
    is_term = after.is_paragraph and after.box[0] - block.box[0] > 1.5 * style.size  # above its indented definition
    is_label = len(block.lines) > 1 or text[-1] == ":" or "table" in after.context or is_term
    if style.size < body.size * 1.15 and is_label:
        return None
    return f"it is {style.size:g} pt{' bold' if style.bold else ''}, above text of {after.style.size:g} pt"


@rule(
    "heading-untagged",
    "Text looks like a heading but is not tagged as one",
    "major",
    cite("1.3.1", "7.4", "", "14-001"),
    fix(
        "Tag it as a heading of the right level.",
        "in the Tags panel, open the tag's Properties and change its Type to a heading level.",
        "apply a built-in heading style in place of bold or large type, and export again.",
    ),
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def heading_untagged(document: Document) -> Iterator[Fault]:
    """Screen reader users move through a document by its heading tags."""
    flow, body = [block for block in blocks(document) if "figure" not in block.context], body_style(document)
    if body is None or not flow:
        return
    headings = Counter(block.style for block in flow if block.element.is_heading)
    prose = Counter(block.style for block in flow if block.is_paragraph and len(block.text) > _MAX_LENGTH)
    known = {style for style in headings if style != body and prose[style] < headings[style]}
    title_end = _title_end(flow)
    for index, block in enumerate(flow):
        if not block.is_paragraph or len(block.text) > _MAX_LENGTH or len(block.lines) > 3:
            continue
        before, after = flow[index - 1] if index else None, flow[min(index + 1, len(flow) - 1)]
        if (index >= title_end or block.style in known) and (
            why := _heading_evidence(block, before, after, body, known)
        ):
            yield Fault(f"This is tagged {block.element.role or 'as plain text'}, but {why}.", block.runs)


def _title_end(flow: list[Block]) -> int:
    """Where the sections are H1, a title before the first of them is rightly no heading."""
    first = next((index for index, block in enumerate(flow) if block.element.is_heading), 0)
    if flow[first].element.role != "H1":
        return 0
    return next((index for index, block in enumerate(flow[:first]) if block.page is not flow[0].page), first)


@rule(
    "headings-missing",
    "Long document has no headings",
    "major",
    cite("1.3.1 2.4.10", "7.4", "", "14-001"),
    fix(
        "Divide the text into sections, each under a heading.",
        "in the Tags panel, open the Properties of each section's title and change its Type to a heading level.",
        "apply the built-in heading styles, and export again.",
    ),
    applies=has_text,
    needs_tags=True,
    assisted=True,
    parameters=(
        Parameter(
            "min_characters", "integer", 6000, "The length of body text from which headings are expected.", 100, 10**7
        ),
    ),
)
def headings_missing(document: Document, min_characters: int) -> Iterator[Fault]:
    """With no heading to jump to, a screen reader user has to listen from the start."""
    if not has_headings(document) and not document.partial:
        length = sum(len(block.text) for block in blocks(document) if block.is_paragraph)
        if length >= min_characters:
            yield Fault(f"The document has {length:,} characters of body text, and no heading tag.")


@rule(
    "heading-false",
    "Heading tag holds body text or nothing",
    "minor",
    cite("1.3.1", "7.2", "", "09-003"),
    fix(
        "Tag it as a paragraph, or remove the empty heading.",
        "in the Tags panel, open the tag's Properties and change its Type to Paragraph.",
        "use a body style for this text, and export again.",
    ),
    applies=has_headings,
    needs_tags=True,
    assisted=True,
)
def heading_false(document: Document) -> Iterator[Fault]:
    """Body text or nothing at all under a heading tag clutters the outline that screen reader users move by."""
    flow = blocks(document)
    prose = Counter(block.style for block in flow if "heading" not in block.context and len(block.text) > 80)
    uses = Counter(block.style for block in flow if block.element.is_heading)
    body = body_style(document)
    judged = set()
    for block, after in pairwise([*flow, None]):
        if not block or not block.element.is_heading or "table" in block.context or block.element in judged:
            continue
        judged.add(block.element)
        style, text = block.style, block.text
        plain = (
            style == body or prose[style] > uses[style] or bool(after and after.is_paragraph and after.style == style)
        )
        if plain and not text.isupper() and not style.bold and (len(text) > 60 or text[-1] in ".,;"):
            yield Fault(f"This is tagged {block.element.role}, but looks like the body text.", block.element)
        elif len(text) > 250 or (len(text) > 100 and text[-1] == "." and not (body and _stands_out(style, body))):
            yield Fault(f"This is tagged {block.element.role}, but is {len(text)} characters of prose.", block.element)
    structure = document.structure
    empty = [
        heading
        for heading in _headings(document)
        if not heading.replaced
        and not any(p.graphics or any(run.text.strip() for run in p.runs) for p in structure.pieces_of(heading))
    ]
    if empty and not document.partial:
        yield Fault("This heading is empty.", empty[0], "empty", occurrences=len(empty), identity="", others=empty[1:])
