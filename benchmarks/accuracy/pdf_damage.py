"""Ways to damage a correct PDF, one for each kind of semantic fault.

Each is a generator over the undamaged model. It yields every place where the damage is possible, as the pages that it
touches and the edit to make. Places are chosen by tags and geometry alone, never by what a rule would notice.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import pikepdf
from pikepdf import Dictionary, Name, Operator

from benchmarks.accuracy.pdf_editor import SHOWING, Editor, Step, Tag, Unsuitable, opening
from preflight.engines.pdf.geometry import shared_height, shared_width, union
from preflight.engines.pdf.layout.blocks import Block, blocks
from preflight.engines.pdf.layout.grid import grids
from preflight.engines.pdf.model import Document, Element, view
from tests.pdf.typefaces import to_unicode

Edit = Callable[[Editor, random.Random], object]
Places = Iterator[tuple[set[int], Edit]]


@dataclass(frozen=True)
class Damage:
    name: str
    rule_ids: frozenset[str]  # any of these may catch it
    places: Callable[[Document], Places]


DAMAGES: list[Damage] = []


def damage(name: str, rules: str) -> Callable[[Callable[[Document], Places]], None]:
    return lambda places: DAMAGES.append(Damage(name, frozenset(f"pdf.{rule}" for rule in rules.split()), places))


@view
def whole_blocks(document: Document) -> list[Block]:
    """Paragraphs and headings that are one tag on one page."""
    parts = Counter(block.element for block in blocks(document))
    return [
        block
        for block in blocks(document)
        if parts[block.element] == 1
        and not block.element.replaced
        and ((block.element.role == "P" and block.is_paragraph) or block.context == {"heading"})
    ]


def paragraphs(document: Document, lines: int = 2) -> list[Block]:
    """Running text, as opposed to addresses, labels and captions."""
    found = [block for block in whole_blocks(document) if block.is_paragraph and len(block.lines) >= lines]
    return [block for block in found if len(block.text) > 80 and block.text[-1] in ".?!:"]


def plain_paragraphs(document: Document) -> list[Block]:
    """With no frame or note anchored inside their tags."""
    return [b for b in paragraphs(document) if len(b.runs) == len(list(document.structure.runs_of(b.element)))]


def headings(document: Document) -> list[Block]:
    return [block for block in whole_blocks(document) if block.element.is_heading]


def stacked(document: Document, uppers: list[Block], lowers: list[Block]) -> Iterator[tuple[Block, Block]]:
    """Neighbours in the tags that stand one above the other."""
    above, below = set(uppers), set(lowers)
    for upper, lower in pairwise(blocks(document)):
        aligned = upper.page is lower.page and shared_width(upper.box, lower.box) > 0
        if upper in above and lower in below and aligned and lower.box[1] > upper.box[1]:
            yield upper, lower


def pages_of(document: Document, element: Element) -> set[int]:
    return {run.page.number for run in document.structure.runs_of(element)}


def retag(element: Element, role: str, editor: Editor, _: random.Random) -> None:
    editor.tag(element).S = Name("/" + role)


def set_entry(element: Element, key: str, values: list[str], editor: Editor, chance: random.Random) -> None:
    editor.tag(element)[key] = chance.choice(values)


def width(block: Block) -> float:
    return block.box[2] - block.box[0]


def columns(document: Document) -> Iterator[tuple[list[Block], list[Block]]]:
    """For each page that has them, the paragraphs and headings of two neighbouring columns."""
    for page in document.pages:
        prose = [block for block in paragraphs(document, 3) if block.page is page]
        pairs = ((a, b) for at, a in enumerate(prose) for b in prose[at + 1 :] if a.box[2] < b.box[0])
        alike = ((a, b) for a, b in pairs if 0.85 < width(a) / width(b) < 1.18 and shared_height(a.box, b.box) > 0)
        if pair := next(alike, None):
            own = [block for block in whole_blocks(document) if block.page is page]
            left, right = ([b for b in own if c.box[0] - 20 < b.box[0] and b.box[2] < c.box[2] + 15] for c in pair)
            yield left, right


@damage("columns swapped", "reading-order")
def _(document: Document) -> Places:
    def edit(left: list[Block], right: list[Block], editor: Editor, _: random.Random) -> None:
        editor.move([editor.tag(block.element) for block in right], editor.tag(left[0].element))

    return (({left[0].page.number}, partial(edit, left, right)) for left, right in columns(document))


@damage("columns read across", "reading-order")
def _(document: Document) -> Places:
    def edit(left: list[Block], right: list[Block], editor: Editor, _: random.Random) -> None:
        moves = [(block, next((b for b in left if b.box[1] > block.box[1]), None)) for block in right]
        if not any(below for _, below in moves):
            raise Unsuitable
        for block, below in moves:
            if below:
                editor.move([editor.tag(block.element)], editor.tag(below.element))

    return (({left[0].page.number}, partial(edit, left, right)) for left, right in columns(document))


@damage("sidebar inside a paragraph", "reading-order content-order")
def _(document: Document) -> Places:
    def edit(main: Block, side: Block, editor: Editor, chance: random.Random) -> None:
        tag, aside = editor.tag(main.element), editor.tag(side.element)
        editor.replace(aside, [])
        lines = editor.lines(tag)
        at = chance.randrange(1, len(lines))
        rest = editor.new("P", joined(lines[at:]))
        editor.replace(tag, [editor.fill(tag, joined(lines[:at])), aside, rest])

    for main in paragraphs(document, 3):
        if any(lower.baseline < upper.baseline for upper, lower in pairwise(main.lines)):
            continue  # It runs over two columns, so what stands beside it is no sidebar.
        for side in whole_blocks(document):
            beside = side.page is main.page and shared_width(side.box, main.lines[0].box) < 0
            if beside and shared_height(side.box, main.box) > 0 and width(side) < width(main) / 2 and side.is_paragraph:
                yield {main.page.number}, partial(edit, main, side)


@damage("paragraphs swapped", "reading-order")
def _(document: Document) -> Places:
    def edit(upper: Block, lower: Block, editor: Editor, _: random.Random) -> None:
        editor.move([editor.tag(lower.element)], editor.tag(upper.element))

    for upper, lower in stacked(document, whole_blocks(document), paragraphs(document, 1)):
        yield {upper.page.number}, partial(edit, upper, lower)


def joined(lines: list[list[Tag]]) -> list[Tag]:
    return [kid for line in lines for kid in line]


@damage("lines of a tag out of order", "content-order")
def _(document: Document) -> Places:
    def edit(block: Block, editor: Editor, chance: random.Random) -> None:
        lines = editor.lines(tag := editor.tag(block.element))
        at = chance.randrange(1, len(lines))
        lines[at - 1], lines[at] = lines[at], lines[at - 1]
        editor.fill(tag, joined(lines))

    return (({block.page.number}, partial(edit, block)) for block in plain_paragraphs(document))


@damage("tab order of annotations", "focus-order")
def _(document: Document) -> Places:
    def edit(number: int, first: Element, second: Element, editor: Editor, _: random.Random) -> None:
        editor.move([editor.tag(second)], editor.tag(first))
        editor.page(number).Tabs = Name.S

    for page in document.pages:
        held = [a for a in page.annotations if a.element and a.element.role in ("Link", "Form")]
        tags = sorted(dict.fromkeys(a.element for a in held if a.element), key=lambda tag: tag.first_piece)
        for first, second in pairwise(tags):
            if (
                len({str(a.node.node("/A").raw) + str(a.node.get("/T")) for a in held if a.element in (first, second)})
                > 1
            ):
                yield {page.number}, partial(edit, page.number, first, second)


@damage("heading tagged as a paragraph", "heading-untagged")
def _(document: Document) -> Places:
    return (({block.page.number}, partial(retag, block.element, "P")) for block in headings(document))


@damage("paragraph tagged as a heading", "heading-false")
def _(document: Document) -> Places:
    return (({block.page.number}, partial(retag, block.element, "H2")) for block in paragraphs(document, 1))


def split(block: Block, editor: Editor, chance: random.Random) -> None:
    lines = editor.lines(tag := editor.tag(block.element))
    at = chance.randrange(1, len(lines))
    rest = editor.new(str(tag.S)[1:], joined(lines[at:]))
    editor.replace(tag, [editor.fill(tag, joined(lines[:at])), rest])


@damage("heading split", "split-text")
def _(document: Document) -> Places:
    return (({block.page.number}, partial(split, block)) for block in headings(document) if len(block.lines) > 1)


@damage("paragraph split", "split-text")
def _(document: Document) -> Places:
    return (({block.page.number}, partial(split, block)) for block in plain_paragraphs(document))


def merge(upper: Block, lower: Block, editor: Editor, _: random.Random) -> None:
    first, second = editor.tag(upper.element), editor.tag(lower.element)
    editor.replace(second, [])
    editor.fill(first, editor.kids(first) + editor.kids(second))


@damage("paragraphs merged", "merged-text")
def _(document: Document) -> Places:
    prose = paragraphs(document, 1)
    return (({pair[0].page.number}, partial(merge, *pair)) for pair in stacked(document, prose, prose))


@damage("heading merged with what follows", "merged-text heading-false")
def _(document: Document) -> Places:
    pairs = stacked(document, headings(document), whole_blocks(document))
    return (({pair[0].page.number}, partial(merge, *pair)) for pair in pairs)


def items_of(listing: Element) -> list[Element]:
    return [member for member in listing.members if member.role == "LI"]


def label_of(document: Document, item: Element) -> str | None:
    """The bullet or number that the item starts with. One that is a shape has no text."""
    first = next(document.structure.pieces_of(item), None)
    if first and first.element.role == "Lbl" and first.graphics and not first.runs:
        return ""
    start = document.structure.text_of(item).partition(" ")[0]
    return start if 0 < len(start) < 5 and not start[-1].isalpha() else None


def lists(document: Document) -> Iterator[tuple[set[int], Element]]:
    """Of several items, each with a bullet or number."""
    for listing in document.with_role("L"):
        if len(items := items_of(listing)) > 1 and all(label_of(document, item) is not None for item in items):
            yield pages_of(document, listing), listing


def sublists(item: Element) -> list[Element]:
    return [inner for member in item.members for inner in (member, *member.members) if inner.role == "L"]


@damage("list tagged as paragraphs", "list-untagged")
def _(document: Document) -> Places:
    def flattened(listing: Element, editor: Editor) -> list[Tag]:
        made = []
        for item in items_of(listing):
            below = [tag for inner in sublists(item) for tag in flattened(inner, editor)]
            for inner in sublists(item):
                editor.replace(editor.tag(inner), [])
            made += [editor.new("P", editor.content(editor.tag(item))), *below]
        return made

    def edit(listing: Element, editor: Editor, _: random.Random) -> None:
        editor.replace(editor.tag(listing), flattened(listing, editor))

    for pages, listing in lists(document):
        if listing.container and listing.container.role not in ("L", "LI", "LBody"):
            yield pages, partial(edit, listing)


def labelled(document: Document, into: str) -> Places:
    def edit(items: list[Element], editor: Editor, _: random.Random) -> None:
        for tag in map(editor.tag, items):
            editor.fill(tag, [editor.new(into, editor.content(tag))])

    for pages, listing in lists(document):
        items = [item for item in items_of(listing) if item.members[:1] and item.members[0].role == "Lbl"]
        if items := [item for item in items if not sublists(item)]:
            yield pages, partial(edit, items)


damage("list labels inside the bodies", "list-item")(partial(labelled, into="LBody"))
damage("list bodies inside the labels", "list-item")(partial(labelled, into="Lbl"))


@damage("sublist flattened", "list-nesting")
def _(document: Document) -> Places:
    def edit(item: Element, inner: Element, editor: Editor, _: random.Random) -> None:
        editor.replace(editor.tag(inner), [])
        editor.replace(editor.tag(item), [editor.tag(each) for each in (item, *items_of(inner))])

    for pages, listing in lists(document):
        yield from ((pages, partial(edit, item, inner)) for item in items_of(listing) for inner in sublists(item))


@damage("list numbering wrong", "list-numbering")
def _(document: Document) -> Places:
    def edit(listing: Element, wrong: list[str], editor: Editor, chance: random.Random) -> None:
        editor.tag(listing).A = Dictionary(O=Name.List, ListNumbering=Name(chance.choice(wrong)))

    for pages, listing in lists(document):
        numbered = any(map(str.isalnum, label_of(document, items_of(listing)[0]) or ""))
        yield pages, partial(edit, listing, ["/Disc", "/UpperRoman"] if numbered else ["/Decimal", "/LowerAlpha"])


def cut_lists(document: Document, at_page_end: bool) -> Places:
    def edit(listing: Element, at: int, editor: Editor, _: random.Random) -> None:
        tag, items = editor.tag(listing), [editor.tag(item) for item in items_of(listing)]
        rest = editor.new("L", items[at:], **{key[1:]: tag[key] for key in ("/A", "/C") if key in tag})
        editor.replace(tag, [editor.fill(tag, items[:at]), rest])

    for pages, listing in lists(document):
        starts = [min(pages_of(document, item)) for item in items_of(listing)]
        for at in range(1, len(starts)):
            if (starts[at] > starts[at - 1]) == at_page_end:
                yield pages, partial(edit, listing, at)


damage("list broken at a page end", "list-broken")(partial(cut_lists, at_page_end=True))
damage("list broken within a page", "list-broken")(partial(cut_lists, at_page_end=False))


def header_cells(document: Document, edit: Callable[[Editor, Tag], None]) -> Places:
    def each(cells: list[Element], editor: Editor, _: random.Random) -> None:
        for tag in map(editor.tag, cells):
            tag.S = Name.TD
            edit(editor, tag)

    for grid in grids(document):
        if len(grid.rows) > 1 and len(cells := [cell.element for cell in grid.rows[0] if cell.is_header]) > 1:
            yield pages_of(document, grid.table), partial(each, cells)


damage("header cells tagged as data", "table-headers")(partial(header_cells, edit=lambda editor, tag: None))
damage("header cells tagged as headings", "table-headers")(
    partial(header_cells, edit=lambda editor, tag: editor.fill(tag, [editor.new("H3", editor.content(tag))]))
)


@damage("table tagged as paragraphs", "table-untagged")
def _(document: Document) -> Places:
    def edit(table: Element, rows: list[list[Element]], editor: Editor, chance: random.Random) -> None:
        cells = [[editor.content(editor.tag(cell)) for cell in row] for row in rows]
        parts = map(joined, cells) if chance.random() < 0.3 else joined(cells)
        editor.replace(editor.tag(table), [editor.new("P", part) for part in parts])

    for grid in grids(document):
        if len(grid.rows) > 2 and min(grid.widths) > 1:
            rows = [[cell.element for cell in row] for row in grid.rows]
            yield pages_of(document, grid.table), partial(edit, grid.table, rows)


@damage("text hidden as an artifact", "artifact-text")
def _(document: Document) -> Places:
    def edit(block: Block, editor: Editor, _: random.Random) -> None:
        tag = editor.tag(block.element)
        editor.rewrite_content(tag, lambda _, steps: [([Name.Artifact], Operator("BMC")), *steps[1:]])
        editor.replace(tag, [])

    return (({b.page.number}, partial(edit, b)) for b in (*paragraphs(document, 1), *headings(document)))


def is_artifact(steps: list[Step]) -> bool:
    return str(steps[0][1]) in ("BMC", "BDC") and steps[0][0][0] == Name.Artifact


def tag_artifacts(editor: Editor, block: Block, wanted: Callable[[list[Step]], bool], role: str, **entries: str) -> int:
    """Gives each wanted artifact on the block's page a tag, before the block's own. Returns how many."""
    page, made = editor.page(block.page.number), []

    def change(steps: list[Step]) -> list[Step]:
        if not (is_artifact(steps) and wanted(steps)):
            return steps
        content = editor.new_content(page)
        made.append(editor.new(role, [content], **entries))
        return [opening(content), *steps[1:]]

    editor.rewrite(page, change)
    editor.replace(tag := editor.tag(block.element), [*made, tag])
    return len(made)


def first_blocks(document: Document) -> list[Block]:
    return list({block.page: block for block in reversed(whole_blocks(document))}.values())


@damage("decoration tagged as content", "decoration-tagged")
def _(document: Document) -> Places:
    def is_drawing(steps: list[Step]) -> bool:
        operators = {str(step[1]) for step in steps}
        return operators.isdisjoint({*SHOWING, "Do"}) and not operators.isdisjoint({"f", "f*", "S", "B"})

    def edit(block: Block, editor: Editor, chance: random.Random) -> None:
        count = sum(
            is_artifact(steps) and is_drawing(steps) for steps in editor.sequences(editor.page(block.page.number))
        )
        if not count:
            raise Unsuitable
        chosen = iter([False] * chance.randrange(count) + [True])
        role, entries = chance.choice([("P", {}), ("Figure", {"Alt": "Part of the page design"})])
        tag_artifacts(editor, block, lambda steps: is_drawing(steps) and next(chosen, False), role, **entries)

    return (({block.page.number}, partial(edit, block)) for block in first_blocks(document))


@damage("rule drawn and tagged as a figure", "decoration-tagged")
def _(document: Document) -> Places:
    """For exporters that write no artifacts of their own to tag."""

    def edit(block: Block, editor: Editor, chance: random.Random) -> None:
        page, tag = editor.page(block.page.number), editor.tag(block.element)
        x, y = editor.corner(page, block.box)
        rule = editor.draw(page, f"0.6 g {x:f} {y - 4:f} {max(width(block), 90):f} {chance.uniform(0.3, 6):f} re f")
        editor.replace(tag, [tag, editor.new("Figure", [rule], Alt="Grey bar")])

    return (({block.page.number}, partial(edit, block)) for block in headings(document))


@damage("running heads tagged as content", "running-text")
def _(document: Document) -> Places:
    def edit(editor: Editor, _: random.Random) -> None:
        def has_text(steps: list[Step]) -> bool:
            return any(str(step[1]) in SHOWING for step in steps)

        if sum(tag_artifacts(editor, block, has_text, "P") > 0 for block in first_blocks(document)) < 3:
            raise Unsuitable

    yield {page.number for page in document.pages}, edit


def alternatives(document: Document, texts: list[str]) -> Places:
    for figure in document.with_role("Figure"):
        if figure.alt:
            yield {page.number for page in document.pages}, partial(set_entry, figure, "/Alt", texts)


FILE_NAMES = ["IMG_20240611_0932.jpg", "chart-final-v2.PNG", r"C:\Users\kim\Pictures\quay", "DSC04417", "image003.gif"]
PLACEHOLDERS = ["Picture 4", "image", "Grafik 12", "alt text", "Figure", "placeholder", "TODO", "Chart 2", "Group 17"]
damage("alternative is a file name", "alt-quality")(partial(alternatives, texts=FILE_NAMES))
damage("alternative is a placeholder", "alt-quality")(partial(alternatives, texts=PLACEHOLDERS))


@damage("picture of text", "picture-of-text")
def _(document: Document) -> Places:
    def edit(block: Block, editor: Editor, chance: random.Random) -> None:
        tag, (left, top, right, bottom) = editor.tag(block.element), union(run.box for run in block.runs)
        box = (max(left - 2, 0), max(top - 2, 0), right + 2, bottom + 2)
        editor.erase(tag)
        picture = editor.photograph(block.page.number, box, chance.choice([96, 150, 200]))
        editor.replace(
            tag, [editor.new("Figure", [editor.draw(editor.page(block.page.number), picture)], Alt="Notice")]
        )

    return (({b.page.number}, partial(edit, b)) for b in (*paragraphs(document, 1), *headings(document)))


@damage("scanned page", "scanned-page")
def _(document: Document) -> Places:
    def edit(block: Block, editor: Editor, chance: random.Random) -> None:
        page, tag = editor.page(block.page.number), editor.tag(block.element)
        picture = editor.photograph(block.page.number, (0, 0, block.page.width, block.page.height), 150)
        is_tagged = chance.random() < 0.5
        page.Contents = editor.pdf.make_stream(b"" if is_tagged else picture.encode())
        if is_tagged:
            editor.replace(tag, [editor.new("Figure", [editor.draw(page, picture)], Alt="Scanned page")])

    prose = {block.page: block for block in paragraphs(document)}
    return (({page.number}, partial(edit, block)) for page, block in prose.items())


@damage("garbled Unicode", "garbled-text")
def _(document: Document) -> Places:
    def edit(block: Block, editor: Editor, chance: random.Random) -> None:
        font, shift = block.main.font, chance.choice([-29, 1, 3])
        texts = font.painted.texts
        garbled = chance.choice(
            [
                dict(zip(texts, chance.sample(list(texts.values()), len(texts)), strict=True)),
                {code: chr(max(ord(text[0]) + shift, 33)) for code, text in texts.items() if text},
                {code: chr(0xF000 + code % 256) for code in texts},
                {code: chr(33 + index % 94) for index, code in enumerate(texts)},
            ]
        )
        editor.object(font.node.reference).ToUnicode = to_unicode(editor.pdf, garbled, 4 if font.composite else 2)

    fonts = {block.main.font: block for block in (*headings(document), *paragraphs(document))}
    return (({page.number for page in document.pages}, partial(edit, block)) for block in fonts.values())


LANGUAGES = ["fr-FR", "es", "nl-NL", "it", "pl", "ja"]


@damage("wrong language for the document", "language-match")
def _(document: Document) -> Places:
    def edit(editor: Editor, chance: random.Random) -> None:
        editor.pdf.Root.Lang = language = chance.choice(LANGUAGES)
        for element in document.structure.elements:
            if (element.node.text("/Lang") or "")[:2].lower() == (document.language or "")[:2].lower():
                editor.tag(element).Lang = language

    if document.language:
        yield {page.number for page in document.pages}, edit


@damage("wrong language for a passage", "language-match")
def _(document: Document) -> Places:
    for block in paragraphs(document, 1):
        inherits = not any("/Lang" in inner.node for inner in block.element.descendants())
        if inherits and not any(run.mark.language for run in block.runs):
            yield {block.page.number}, partial(set_entry, block.element, "/Lang", LANGUAGES)


@damage("vague link text", "link-text")
def _(document: Document) -> Places:
    def edit(number: int, element: Element, editor: Editor, chance: random.Random) -> None:
        tag, page, first = editor.tag(element), editor.page(number), next(document.structure.runs_of(element))
        words = chance.choice(["click here", "here", "Read more", "More...", "this link", "Learn more >", "hier"])
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        name = pikepdf.Page(page).add_resource(font, Name.Font, Name.Vague)
        x, y = editor.corner(page, (first.left, 0, 0, first.baseline))
        editor.erase(tag)
        text = editor.draw(page, f"BT {name} {first.size:f} Tf {x:f} {y:f} Td ({words}) Tj ET")
        editor.fill(tag, [text, *(kid for kid in editor.content(tag) if "/Obj" in kid)])
        for key in {"/Alt", "/ActualText"} & set(tag.keys()):
            del tag[key]

    for link in document.annotations("Link"):
        if link.element and link.role == "Link" and document.structure.text_of(link.element):
            yield {link.page.number}, partial(edit, link.page.number, link.element)


@damage("field without a label", "field-label field-label-quality")
def _(document: Document) -> Places:
    def edit(field: str | None, holder: Element | None, editor: Editor, chance: random.Random) -> None:
        editor.object(field).TU = chance.choice(["", "", "Text12", "undefined_2"])
        if holder and holder.alt:
            del editor.tag(holder).Alt

    for widget in document.annotations("Widget"):
        if widget.form_field.text("/TU"):
            yield {widget.page.number}, partial(edit, widget.form_field.reference, widget.element)


@damage("long document without bookmarks", "bookmarks")
def _(document: Document) -> Places:
    def edit(editor: Editor, _: random.Random) -> None:
        del editor.pdf.Root.Outlines

    if len(document.pages) > 20 and document.catalog.node("/Outlines").node("/First"):
        yield set(), edit
