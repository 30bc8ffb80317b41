"""That artifacts hold no content, and that tags hold no page furniture."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, holds_centre, union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.blocks import Block, blocks, blocks_by_page, body_style, owners
from preflight.engines.pdf.layout.lines import in_margin, is_bold, letters_of, passages
from preflight.engines.pdf.model import Document, Element, Graphic, Page, Run
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_text, rule

_MAKE_ARTIFACT = "in the Content panel, right-click it, choose Create Artifact, and delete its tag."
_WORDS = re.compile(r"[^\W\d_]{2,}")
_RULE_OF_CHARACTERS = re.compile(r"([-_=*~•·#—–─━═])(?: ?\1){4,}")
_DECORATIVE = re.compile(
    r"\W*(?:decorati(?:ve|on)|ornament|spacer|background|border"
    r"|(?:horizontal |vertical )?(?:line|rule|divider|separator))(?: (?:image|graphic|element|line|only|shape))?\W*",
    re.I,
)
_MAX_SHAPES = 200
_THIN, _LONG = 4, 30  # points


def described_areas(page: Page) -> list[Box]:
    """Where a figure's alternative speaks for whatever is drawn."""
    boxes: dict[Element, list[Box]] = {}
    for graphic in page.graphics:
        if (piece := graphic.mark.piece) and piece.element.replaced and graphic.box != NOWHERE:
            boxes.setdefault(piece.element, []).append(graphic.box)
    return [union(found) for found in boxes.values()]


def _hidden_passages(page: Page, body_size: float) -> Iterator[tuple[list[Run], str, Box]]:
    runs = [
        r for r in page.runs if r.mark.artifact and not r.mark.pagination and r.upright and r.painted and not r.unseen
    ]
    for passage in passages(runs):
        text, box = join_runs(passage), union(run.box for run in passage)
        words, first = _WORDS.findall(text), passage[0]
        # The labels of a diagram are single words in small type, and running heads are no larger than the text.
        large = first.size > 1.15 * body_size
        prominent = large or (is_bold(first) and first.size >= 0.95 * body_size)
        enough = sum(map(len, words)) >= 4 if prominent else len(words) >= 4
        furniture = in_margin(box, page, 0.12) and box[3] - box[1] < 2.6 * first.size and not large
        if enough and not furniture and holds_centre((0, 0, page.width, page.height), box):
            yield passage, letters_of(text), box


@rule(
    "artifact-text",
    "Real text is hidden as an artifact",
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
    body = body_style(document)
    body_size = body.size if body else 10
    hidden = [(page, *found) for page in document.pages for found in _hidden_passages(page, body_size)]
    if not hidden:
        return
    repeats = Counter(letters for _, _, letters, _ in hidden)
    # A table's header row is an artifact wherever it is repeated.
    headers = letters_of("".join(document.structure.text_of(cell) for cell in document.with_role("TH")[:2000]))
    for page, group in groupby(hidden, itemgetter(0)):
        tagged = [letters_of(block.text) for block in blocks_by_page(document).get(page, ())]
        everything, areas = "".join(tagged), described_areas(page)
        for _, runs, letters, box in group:
            if (runs[0].size > 1.15 * body_size or is_bold(runs[0])) and len(letters) < 60:
                # A heading's words may well recur in the text. Those of a pull quote, which is longer, have to.
                said = letters in tagged or (len(runs) > 1 and all(letters_of(run.text) in headers for run in runs))
            else:
                parts = [letters_of(run.text) for run in runs]
                said = letters in everything or all(p in headers or (len(runs) < 3 and p in everything) for p in parts)
            if not said and repeats[letters] == 1 and not any(holds_centre(area, box) for area in areas):
                yield Fault("This text is marked as an artifact, so screen readers skip it.", runs)


@rule(
    "running-text",
    "Page header, footer or page number is tagged as content",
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
            if outermost and block.is_paragraph and in_margin(block.box, page, 0.14):
                repeats.setdefault((letters_of(block.text), round(block.box[1] / 4)), {}).setdefault(page, block)
    reported = set()
    for (letters, _), found in repeats.items():
        if len(found) >= min(3, len(document.pages)) and letters not in reported:
            reported.add(letters)
            message = f"This is at the edge of {len(found)} pages, and is tagged as content."
            first, *others = (block.runs for block in found.values())
            yield Fault(message, first, occurrences=len(found), identity=letters, others=others)


@rule(
    "decoration-tagged",
    "Decoration is tagged as content",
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
        pieces = list(islice(document.structure.pieces_of(figure), _MAX_SHAPES + 1))
        graphics = [graphic for piece in pieces for graphic in piece.graphics]
        if _DECORATIVE.fullmatch((figure.alt or "")[:80]):
            yield Fault("The figure's alt text says that it is decoration.", figure)
        elif not figure.actual_text and not any(piece.runs for piece in pieces) and (what := _ornament(graphics)):
            yield Fault(f"This figure is only {what}.", figure)
    yield from _wordless_paragraphs(document)


def _is_line(graphic: Graphic) -> bool:
    left, top, right, bottom = graphic.box
    return min(right - left, bottom - top) <= _THIN


def _ornament(graphics: list[Graphic]) -> str | None:
    if not graphics or len(graphics) > _MAX_SHAPES:
        return None
    left, top, right, bottom = box = union(graphic.box for graphic in graphics)
    solid = [graphic for graphic in graphics if not _is_line(graphic)]
    if min(right - left, bottom - top) <= _THIN:
        return "a line" if max(right - left, bottom - top) > _LONG else None
    if not all(graphic.kind == "fill" and graphic.shape.fills_box for graphic in solid):
        return None
    if len(graphics) == 1:
        return "a plain rectangle"
    # A bar chart is lines and rectangles too, but no tagged text lies in it.
    framed = (
        run for run in graphics[0].page.runs_between(top, bottom) if run.mark.piece and holds_centre(box, run.box)
    )
    return "lines or shading around other text" if next(framed, None) else None


def _wordless_paragraphs(document: Document) -> Iterator[Fault]:
    """One fault a page, since an exporter that tags one border tags them all."""
    structure, owner_of = document.structure, owners(document)
    found: dict[Page, dict[Element, list[Graphic]]] = {}
    for piece in structure.pieces:
        if piece.graphics:
            owner, context = owner_of[piece.element]
            if owner.role == "P" and not context and not piece.element.replaced:
                found.setdefault(piece.graphics[0].page, {}).setdefault(owner, []).extend(piece.graphics)
    for tags in found.values():
        wordless = [
            graphics
            for owner, graphics in tags.items()
            if all(graphic.kind != "image" for graphic in graphics)
            and not any(piece.runs or piece.mcid < 0 for piece in structure.pieces_of(owner))
        ]
        if wordless:
            message = "This is tagged as a paragraph, but holds only lines or shapes."
            yield Fault(message, wordless[0][:50], "wordless", occurrences=len(wordless), others=wordless[1:])
