"""That artifacts hold no content, and that tags hold no page furniture."""

import re
from collections import Counter
from collections.abc import Iterator

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, holds_centre, union
from preflight.engines.pdf.layout.blocks import Block, blocks, blocks_by_page
from preflight.engines.pdf.layout.lines import passages
from preflight.engines.pdf.model import Document, Element, Page, Run, join_runs
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_text, rule

_MAKE_ARTIFACT = "in the Content panel, right-click it, choose Create Artifact, and delete its tag."
_MARGIN = 0.1  # of the page's height
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_WORDS = re.compile(r"[^\W\d_]{2,}")
_RULE_OF_CHARACTERS = re.compile(r"([-_=*~•·#—–─━═])(?: ?\1){4,}")
_DECORATIVE = re.compile(
    r"\W*(?:decorati(?:ve|on)|ornament|spacer|(?:horizontal |vertical )?(?:line|rule|divider|separator)|background|border)"
    r"(?: (?:image|graphic|element|line|only|shape))?\W*",
    re.I,
)


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _in_margin(box: Box, page: Page, share: float = _MARGIN) -> bool:
    return box[3] < page.height * share or box[1] > page.height * (1 - share)


def _described_areas(page: Page) -> list[Box]:
    """Where a figure's alternative speaks for whatever is drawn."""
    boxes: dict[Element, list[Box]] = {}
    for graphic in page.graphics:
        if (piece := graphic.mark.piece) and piece.element.replaced and graphic.box != NOWHERE:
            boxes.setdefault(piece.element, []).append(graphic.box)
    return [union(found) for found in boxes.values()]


def _hidden_passages(page: Page) -> Iterator[tuple[list[Run], str, Box]]:
    runs = [r for r in page.runs if r.mark.artifact and not r.mark.pagination and r.upright and r.visible]
    for passage in passages(runs):
        text, box = join_runs(passage), union(run.box for run in passage)
        words = _WORDS.findall(text)
        enough = len(words) >= 3 or sum(map(len, words)) >= 10
        if (
            enough
            and holds_centre((0, 0, page.width, page.height), box)
            and not (_in_margin(box, page) and len(text) < 120)
        ):
            yield passage, _letters(text), box


@rule(
    "artifact-text",
    "Real text is not hidden as an artifact",
    "critical",
    cite("1.3.1", "7.1", "", "01-002"),
    fix(
        "Tag the text, unless it is decoration or is said elsewhere.",
        "with the Reading Order tool, select the text and tag it.",
        "move the text out of the header, footer, master page or decorative shape, and export again.",
    ),
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def artifact_text(document: Document) -> Iterator[Fault]:
    """Finds visible text in the body of a page that is marked as an artifact, and is not repeated elsewhere."""
    hidden = [(page, *found) for page in document.pages for found in _hidden_passages(page)]
    repeats = Counter(letters for _, _, letters, _ in hidden)
    tagged: dict[Page, str] = {}
    areas: dict[Page, list[Box]] = {}
    # A table's header row is an artifact wherever it is repeated.
    headers = (
        _letters("".join(document.structure.text_of(cell) for cell in document.with_role("TH")[:2000]))
        if hidden
        else ""
    )
    for page, runs, letters, box in hidden:
        if repeats[letters] > 1:
            continue
        if page not in tagged:
            tagged[page] = _letters("".join(block.text for block in blocks_by_page(document).get(page, ())))
            areas[page] = _described_areas(page)
        said = all((own := _letters(run.text)) in headers or (len(runs) < 3 and own in tagged[page]) for run in runs)
        if not said and letters not in tagged[page] and not any(holds_centre(area, box) for area in areas[page]):
            yield Fault("This text is marked as an artifact, so screen readers skip it.", runs)


@rule(
    "running-text",
    "Running heads, feet and page numbers are artifacts",
    "minor",
    cite("", "7.8", "", "18-001"),
    fix(
        "Mark what repeats on each page as a pagination artifact.",
        _MAKE_ARTIFACT,
        "put it in the page header, footer or master page, and export again.",
    ),
    applies=lambda document: len(document.pages) > 1,
    needs_tags=True,
    assisted=True,
)
def running_text(document: Document) -> Iterator[Fault]:
    """Tagged, it is read out on every page, often in the middle of a sentence."""
    repeats: dict[tuple[str, int], dict[Page, Block]] = {}
    for page, page_blocks in blocks_by_page(document).items():
        top, bottom = min(block.box[1] for block in page_blocks), max(block.box[3] for block in page_blocks)
        for block in page_blocks:
            outermost = block.box[1] < top + 2 * block.size or block.box[3] > bottom - 2 * block.size
            if outermost and block.is_paragraph and _in_margin(block.box, page, 0.14):
                repeats.setdefault((_letters(block.text), round(block.box[1] / 4)), {}).setdefault(page, block)
    reported = set()
    for (letters, _), found in repeats.items():
        if len(found) >= min(3, len(document.pages)) and letters not in reported:
            reported.add(letters)
            message = f"This stands at the edge of {len(found)} pages, and is tagged as content."
            yield Fault(message, next(iter(found.values())).runs, occurrences=len(found), identity=letters)


@rule(
    "decoration-tagged",
    "Decoration is not tagged as content",
    "minor",
    cite("1.1.1", "7.1", "", "01-001"),
    fix(
        "Mark the decoration as an artifact.",
        _MAKE_ARTIFACT,
        'choose "Mark as decorative" in its alt text, and export again.',
    ),
    needs_tags=True,
    assisted=True,
)
def decoration_tagged(document: Document) -> Iterator[Fault]:
    """Finds rules, backgrounds and rows of ornamental characters that a screen reader would announce."""
    for block in blocks(document):
        if block.is_paragraph and not block.element.replaced and _RULE_OF_CHARACTERS.fullmatch(block.text):
            yield Fault("This row of characters only draws a line, but is read out.", block.runs)
    for figure in document.with_role("Figure"):
        pieces = list(document.structure.pieces_of(figure))
        graphics = [graphic for piece in pieces for graphic in piece.graphics]
        if _DECORATIVE.fullmatch((figure.alt or "")[:80]):
            yield Fault("The figure's alternative text says that it is decoration.", figure)
        elif 0 < len(graphics) <= 4 and not figure.actual_text and not any(piece.runs for piece in pieces):
            left, top, right, bottom = union(graphic.box for graphic in graphics)
            thin, long = sorted((right - left, bottom - top))
            if thin <= 4 and long > 30:
                yield Fault("This figure is only a line.", figure)
            elif len(graphics) == 1 and graphics[0].kind == "fill" and graphics[0].shape.fills_box and long > 30:
                yield Fault("This figure is only a plain rectangle.", figure)
