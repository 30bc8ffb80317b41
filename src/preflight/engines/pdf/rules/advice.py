"""Advice that no standard demands."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from preflight.engines.common.wording import counted
from preflight.engines.pdf.layout.blocks import Block, blocks, by_column, owners
from preflight.engines.pdf.layout.lines import in_margin
from preflight.engines.pdf.model import Document, Element, Page, Run
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_headings, has_role, has_text, page_by_page, rule
from preflight.standards.rules import Parameter

_RUNNING_TEXT = 100  # characters
_WORD = re.compile(r"[^\W\d_]{3}")
_PAGE_NUMBER = re.compile(r"\W*(?:[^\W\d]{1,8}\.? )?(\d{1,4})(?: ?(?:/|[^\W\d]{1,4}) ?\d{1,4})?\W*")
_RETYPE = "in the Tags panel, open the tag's Properties and change its Type."


def _by_style(found: Iterable[Block], problem: str) -> Iterator[Fault]:
    """One fault for each font and size, since an author mends it in the style."""
    styles: dict[str, list[Block]] = {}
    for block in found:
        styles.setdefault(f"{block.style.font} {block.style.size:g}", []).append(block)
    for style, alike in styles.items():
        count = len({block.element for block in alike})
        message = f"{problem} in {counted(count, 'paragraph')} of this font and size."
        yield Fault(message, alike[0].runs, occurrences=count, identity=style, others=[each.runs for each in alike[1:]])


@rule(
    "small-text",
    "Text is very small",
    "minor",
    cite(),
    fix(
        "Enlarge the text.",
        "choose Edit PDF, select the text, and raise its size.",
        "raise the size in the text's style, and export again without shrinking the page to fit.",
    ),
    applies=has_text,
    advisory=True,
    parameters=(Parameter("min_points", "number", 9, "The smallest size that passes.", 1, 72),),
)
def small_text(document: Document, min_points: float) -> Iterator[Fault]:
    """Note numbers, running heads and the lettering of figures are left out."""
    owner_of = owners(document)
    sizes: dict[float, list[Run]] = {}
    for page in document.pages:
        for run in page.runs:
            # Scaled type comes out a hair under its nominal size.
            if 0 < run.size < min_points - 0.15 and run.painted and not run.mark.artifact and _WORD.search(run.text):
                piece = run.mark.piece
                if not ("figure" in owner_of[piece.element][1] if piece else in_margin(run.box, page, 0.1)):
                    sizes.setdefault(round(run.size * 2) / 2, []).append(run)
    for size, runs in sizes.items():
        pages = len({run.page for run in runs})
        message = f"Text of {runs[0].size:.1f} pt, smaller than {min_points:g} pt, is on {counted(pages, 'page')}."
        yield Fault(message, runs[:1], occurrences=pages, identity=f"{size:g}", others=page_by_page(runs))


@rule(
    "all-capitals",
    "Running text is in capitals",
    "minor",
    cite(),
    fix(
        "Write it in sentence case.",
        "choose Edit PDF, and retype the text.",
        "change the case, turn off All Caps in the style, and export again.",
    ),
    applies=has_text,
    needs_tags=True,
    advisory=True,
)
def all_capitals(document: Document) -> Iterator[Fault]:
    """Words in capitals lose their shapes. Short labels and headings are fine."""
    found = (
        block
        for block in blocks(document)
        if len(block.text) >= _RUNNING_TEXT
        and block.text.isupper()
        and block.context.isdisjoint(("heading", "figure", "code"))
        and sum(map(str.isupper, block.text)) > len(block.text) / 2
    )
    return _by_style(found, "Body text is all in capitals")


def _is_justified(block: Block) -> bool:
    """Three full lines that end together are no chance, unless all letters are of one width."""
    full = block.lines[:-1]
    if len(full) < 3 or block.is_code or any(line.text.count(" ") < 3 for line in full):
        return False
    lefts, rights = [line.left for line in block.lines[1:]], [line.right for line in full]
    return max(lefts) - min(lefts) < 0.5 and max(rights) - min(rights) < 0.6


@rule(
    "justified-text",
    "Running text is justified",
    "info",
    cite(),
    fix(
        "Align the text to one side.",
        "choose Edit PDF, select the paragraph, and align it left.",
        "set the style's alignment to left, and export again.",
    ),
    applies=has_text,
    needs_tags=True,
    advisory=True,
)
def justified_text(document: Document) -> Iterator[Fault]:
    """Justifying stretches the gaps between words. Scripts written without such gaps are left out."""
    long = (block for block in blocks(document) if len(block.lines) > 3)
    return _by_style((block for block in long if any(map(_is_justified, by_column(block)))), "Text is justified")


@rule(
    "heading-too-deep",
    "Heading is deeper than level 6",
    "minor",
    cite(),
    fix("Flatten the outline to six levels.", _RETYPE, "use the styles Heading 1 to 6 only, and export again."),
    applies=has_headings,
    needs_tags=True,
    advisory=True,
)
def heading_too_deep(document: Document) -> Iterator[Fault]:
    """Screen readers have keys for six levels, and may read a deeper heading as a paragraph."""
    for role, elements in document.structure.by_role.items():
        if elements and elements[0].heading_level > 6:
            yield from (Fault(f"This heading is {role}.", heading) for heading in elements)


def _is_blank(document: Document, paragraph: Element) -> bool:
    if paragraph.replaced or paragraph.children or "table" in owners(document)[paragraph][1]:
        return False
    pieces = document.structure.pieces_of(paragraph)
    return not any(p.mcid < 0 or p.graphics or any(run.text.strip() for run in p.runs) for p in pieces)


@rule(
    "blank-spacing",
    "Empty paragraphs are used as spacing",
    "info",
    cite(),
    fix(
        "Make space with the paragraph's spacing, not with empty lines.",
        "in the Content panel, make each blank line an artifact, then delete its tag.",
        "delete the empty paragraphs, set space before or after in the style, and export again.",
    ),
    applies=has_role("P"),
    needs_tags=True,
    advisory=True,
)
def blank_spacing(document: Document) -> Iterator[Fault]:
    """A screen reader may say "blank" for each one. Empty table cells are left out."""
    blank = [paragraph for paragraph in document.with_role("P") if _is_blank(document, paragraph)]
    if len(blank) > 1 and not document.partial:
        message = f"The document has {len(blank):,} empty paragraphs."
        yield Fault(message, blank[0], occurrences=len(blank), identity="", others=blank[1:])


def _printed_numbers(page: Page) -> Iterator[tuple[int, Run]]:
    for run in page.runs:
        if len(run.text) < 30 and in_margin(run.box, page, 0.12) and (found := _PAGE_NUMBER.fullmatch(run.text)):
            yield int(found[1]), run


@rule(
    "page-labels",
    "Viewers number the pages differently from the print",
    "minor",
    cite(),
    fix(
        "Give the pages labels that match their printed numbers.",
        "in the Page Thumbnails panel choose Options > Page Labels.",
        "set the page numbering of each section, and export again; label the pages in Acrobat if that is lost.",
    ),
    applies=lambda document: len(document.pages) > 2,
    advisory=True,
)
def page_labels(document: Document) -> Iterator[Fault]:
    """With no page labels, "go to page 12" and a screen reader count from the first sheet, whatever is printed."""
    if document.catalog.node("/PageLabels"):
        return
    offsets: Counter[int] = Counter()
    printed: dict[int, list[Run]] = {}
    for page in document.pages:
        for offset, run in {number - page.number: run for number, run in _printed_numbers(page)}.items():
            offsets[offset] += 1
            printed.setdefault(offset, []).append(run)
    for offset, pages in offsets.most_common(1):
        if offset and pages >= max(3, len(document.pages) / 2):
            sheet = printed[offset][0].page.number
            message = f"Viewers call this page {sheet}, but it is printed as {sheet + offset}; {pages} pages differ."
            yield Fault(
                message, printed[offset][:1], occurrences=pages, identity="", others=page_by_page(printed[offset])
            )
