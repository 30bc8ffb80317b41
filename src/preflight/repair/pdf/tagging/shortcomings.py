"""Compares the author's tags with what the page shows, for the faults that are mended by default."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from preflight.engines.pdf.geometry import holds_centre, union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.furniture import PAGE_NUMBER
from preflight.engines.pdf.layout.analysis.labels import NUMERIC
from preflight.engines.pdf.layout.analysis.parts import ASIDES, Paragraph, Picture, Region, Table
from preflight.engines.pdf.layout.blocks import blocks, body_style, owners
from preflight.engines.pdf.layout.grid import Cell, grids
from preflight.engines.pdf.layout.lines import letters_and_digits
from preflight.engines.pdf.model import Document, Element, Page, Run, view
from preflight.engines.pdf.rules.artifacts import described_areas

_SURE = 0.8
_MIN_BLOCKS = 4
_DISORDER, _MIN_DISORDER = 0.3, 5  # a share of the runs on a page, and a number of them
_MIN_LOST, _MIN_IN_FIGURE = 4, 80  # letters and digits


def runs_in(region: Region) -> list[Run]:
    return [kid for kid in region.walk() if isinstance(kid, Run) and kid.text.strip()]


def _element(run: Run) -> Element | None:
    return run.mark.piece.element if run.mark.piece and not run.mark.artifact else None


@view
def _cells(document: Document) -> dict[Element | None, tuple[Element, Cell]]:
    """For each tag in a table, the innermost table and cell."""
    own = {cell.element: (grid.table, cell) for grid in grids(document) for cell in grid.cells}
    found: dict[Element | None, tuple[Element, Cell]] = {}
    for element in document.structure.elements if own else ():
        if place := own.get(element) or found.get(element.parent):
            found[element] = place
    return found


@view
def _heard(document: Document) -> str:
    structure = document.structure
    said = [each.actual_text or each.alt or "" for each in structure.elements if each.replaced]
    return letters_and_digits("".join([*(run.text for piece in structure.pieces for run in piece.runs), *said]))


def _filled(table: Region) -> Iterator[tuple[int, Region, list[Run]]]:
    """Each cell that has text, with the number of its row."""
    rows = (row for row in table.kids if isinstance(row, Region) and row.role == "TR")
    for number, row in enumerate(rows):
        for cell in row.kids:
            if isinstance(cell, Region) and (runs := runs_in(cell)):
                yield number, cell, runs


def broken_share(document: Document, table: Region) -> float:
    """Of a table that the page shows: how much of it the tags leave out, run together, or part from its row."""
    cells = [(row, runs, _cells(document).get(_element(runs[0]))) for row, _, runs in _filled(table)]
    figures = Counter(place[1] for _, runs, place in cells if place and NUMERIC.fullmatch(join_runs(runs)))
    rows: dict[int, Counter[tuple[Element, int]]] = {}
    for row, _, place in cells:
        if place and place[1].row_span == 1:
            rows.setdefault(row, Counter())[place[0], place[1].row] += 1
    outside = sum(place is None for _, _, place in cells)
    together = sum(count for count in figures.values() if count > 1)
    parted = sum(each.total() - max(each.values()) for each in rows.values())
    own = {place[0] for _, _, place in cells if place}
    # Rows of unequal length put cells under the wrong headers, and several levels of them need their spans.
    is_ragged = any(len(set(grid.widths)) > 1 for grid in grids(document) if grid.table in own)
    has_spans = any("ColSpan" in cell.attributes and cell.role == "TH" for _, cell, _ in _filled(table))
    if has_spans and (
        is_ragged or not any(each.role == "TH" for each_table in own for each in each_table.descendants())
    ):
        return 1
    return min((outside + together + 2 * parted) / (len(cells) or 1), 1)


def is_plainly_data(table: Region) -> bool:
    """Boxes on a form or a poster line up too."""
    area = table.area
    if not isinstance(area, Table) or area.probability < _SURE or area.cells[-1].row < 2:
        return False
    if any(holds_centre(area.box, each.box) for each in area.page.annotations if each.subtype == "Widget"):
        return False
    texts = [cell.text for cell in area.cells if cell.segments]
    figures = sum(bool(NUMERIC.fullmatch(cell.text)) for cell in area.cells if cell.column)
    return figures > 0.25 * len(texts) or (
        area.probability > 0.95 and any(cell.scope == "Column" for cell in area.cells)
    )


def missing_headers(document: Document, table: Region) -> dict[Element, str]:
    """The cells that head their column or row, with that scope, in a table of the author's that has no header."""
    if not isinstance(table.area, Table) or table.area.header_probability < 0.5:
        return {}
    found, tables = {}, set()
    for _, cell, runs in _filled(table):
        if place := _cells(document).get(_element(runs[0])):
            tables.add(place[0])
            if scope := cell.attributes.get("Scope"):
                found[place[1].element] = str(scope)
    return {} if any(each.role == "TH" for own in tables for each in own.descendants()) else found


def lost_part(document: Document, region: Region) -> Region | None:
    """What of a passage is marked as decoration or buried in a figure, and is said nowhere else."""
    area, runs = region.area, runs_in(region)
    if area is None or region.role in ("Figure", "Div", "Formula") or not all(run.upright for run in runs):
        return None
    hidden = [run for run in runs if run.mark.artifact]
    words = letters_and_digits(text := join_runs(hidden))
    if len(words) >= _MIN_LOST and not PAGE_NUMBER.fullmatch(text):
        box = union(run.box for run in hidden if run.page is hidden[0].page)
        is_said = words in _heard(document) or all(letters_and_digits(run.text) in _heard(document) for run in hidden)
        if is_said or any(holds_centre(each, box) for each in described_areas(hidden[0].page)):
            return None
        if len(hidden) == len(runs):
            return region
        return (
            Region("P", [*hidden], area=replace(area, page=hidden[0].page, box=box))
            if isinstance(area, Paragraph)
            else None
        )
    elements = [_element(run) for run in runs]
    buried = all(each and each.role == "Figure" and not each.replaced for each in elements)
    return region if buried and len(letters_and_digits(join_runs(runs))) >= _MIN_IN_FIGURE else None


def missing_headings(document: Document, regions: list[Region]) -> dict[Region, Element]:
    """An author who has tagged most headings meant the rest to be none."""
    structure = document.structure
    own = sum(element.is_heading and bool(structure.first_run(element)) for element in structure.elements)
    sure = (each for each in regions if isinstance(each.area, Paragraph) and (not own or each.area.heading > _SURE))
    found = {region: element for region in sure if (element := _plain_heading(document, region))}
    return found if len(found) > own else {}


def _plain_heading(document: Document, region: Region) -> Element | None:
    """The paragraph, or the body of a list's item, that holds just this heading."""
    if not isinstance(region.area, Paragraph) or region.area.kind != "heading":
        return None
    first, body = region.area.lines[0], body_style(document)
    stands_out = body and (
        first.look.size > body.size or first.look.bold > body.bold or first.underlined or first.text.isupper()
    )
    if not stands_out or len(blocks(document)) < _MIN_BLOCKS:
        return None
    element = _element(max(runs_in(region), key=lambda run: len(run.text)))
    owner, context = owners(document)[element] if element else (None, frozenset())
    if owner is None or owner.role not in ("P", "LBody") or not context <= {"list"}:
        return None
    own = [
        run
        for piece in document.structure.pieces_of(owner)
        if owners(document)[piece.element][0] is owner
        for run in piece.runs
    ]
    held, shown = len(letters_and_digits(join_runs(own))), len(letters_and_digits(region.area.text))
    return owner if 0.7 * shown <= held <= 1.2 * shown else None


def out_of_order(document: Document, regions: list[Region]) -> Iterator[list[Run]]:
    """For each page on which the tags read much of the text in another order than the page suggests, that text."""
    ranks = {piece: rank for rank, piece in enumerate(document.structure.pieces)}
    by_page: dict[Page, list[Run]] = defaultdict(list)
    for region in regions:
        if not (
            isinstance(region.area, Picture) or (isinstance(region.area, Paragraph) and region.area.kind in ASIDES)
        ):
            for run in (run for run in runs_in(region) if run.mark.piece in ranks and not run.mark.artifact):
                by_page[run.page].append(run)
    for runs in by_page.values():
        order = [ranks[run.mark.piece] for run in runs if run.mark.piece]
        ends: list[int] = []  # of the longest stretches that both read in one order
        for rank in order:
            at = bisect_right(ends, rank)
            ends[at : at + 1] = [rank]
        if len(order) - len(ends) > max(_DISORDER * len(order), _MIN_DISORDER):
            yield runs
