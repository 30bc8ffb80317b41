"""The places where the analysis itself is unsure, and a listener would be misled if it is wrong."""

from collections.abc import Iterable, Iterator

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import Doubt, shown_box
from preflight.engines.pdf.geometry import shared_height, union
from preflight.engines.pdf.layout.analysis.parts import Area, Paragraph, Region, Table
from preflight.engines.pdf.model import Page

# Below these probabilities a doubt is raised.
_TABLE, _HEADER, _ROW, _PROSE = 0.9, 0.75, 0.8, 0.8
_MIN_TABULAR_LINES = 4


def _doubt(kind: str, page: Page, box: Box, reason: str, like: str = "all") -> Doubt:
    return Doubt(kind, page.number, shown_box(page, box), reason, like=like)


def doubts_of(regions: Iterable[Region]) -> list[Doubt]:
    by_page: dict[Page, dict[Area, None]] = {}
    for kid in (kid for region in regions for kid in region.walk()):
        if isinstance(kid, Region) and kid.area:
            by_page.setdefault(kid.area.page, {})[kid.area] = None
    return [doubt for page, areas in by_page.items() for doubt in _on_page(page, list(areas))]


def _on_page(page: Page, areas: list[Area]) -> Iterator[Doubt]:
    tables = [each for each in areas if isinstance(each, Table)]
    for table in tables:
        yield from _of_table(table)
    in_cells = {area for table in tables for cell in table.cells for area in cell.areas}
    prose = [each for each in areas if isinstance(each, Paragraph) and each not in in_cells]
    lines = [line for each in prose for line in each.lines if line.tabular > 1 - _PROSE]
    if len(lines) >= _MIN_TABULAR_LINES:
        reason = "This text is read as paragraphs, but it may be a table."
        yield _doubt("maybe-table", page, union(line.box for line in lines), reason)
    if loose := [each.box for each in prose if each.out_of_order and not _is_caption(each)]:
        yield _doubt("order", page, union(loose), "The page does not show in which order these parts are to be read.")


def _is_caption(paragraph: Paragraph) -> bool:
    """It is read with its field, whichever field comes first."""
    fields = (each.box for each in paragraph.page.annotations if each.subtype == "Widget")
    return len(paragraph.lines) == 1 and any(shared_height(box, paragraph.box) > 0 for box in fields)


def _of_table(table: Table) -> Iterator[Doubt]:
    """One at most, and one for all tables that have as many columns: they are most likely parts of one report."""
    like = str(table.column_count)
    unsure = [line for line, starts in table.row_starts if 1 - _ROW < starts < _ROW]
    if table.probability < _TABLE:
        reason = "This is read as a table, but it may be none, or may begin or end elsewhere."
        yield _doubt("table", table.page, table.box, reason, like)
    elif table.header_probability < _HEADER:
        reason = "It is not certain which cells of this table are headers, or which columns they stand for."
        yield _doubt("table", table.page, table.box, reason, like)
    elif unsure:
        page, (_, top, _, bottom) = unsure[0].main.page, unsure[0].box
        box = (table.box[0], top - 2 * unsure[0].size, table.box[2], bottom + 2 * unsure[0].size)
        yield _doubt("table", page, box, "It is not certain where a row of this table ends and the next begins.", like)
