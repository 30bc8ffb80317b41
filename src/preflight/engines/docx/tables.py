"""Reads a table's rows and cells, and gives each cell the part of the table's style that applies to it."""

from preflight.engines.docx.markup import VAL, W, is_on, value_of
from preflight.engines.docx.model import Cell, Row, Story, Table
from preflight.engines.docx.properties import has_borders
from preflight.engines.docx.styles import CellStyle, Styles, TableStyle
from preflight.engines.ooxml.markup import ALTERNATE_CONTENT, Element, child, chosen_branch, integer, points, truthy

_WRAPPERS = {W + name for name in ("sdt", "sdtContent", "customXml", "ins", "moveTo", "smartTag")}
_LOOK_BITS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
# How Word draws a table that does not say which parts of its style it uses.
_DEFAULT_LOOK = frozenset({"firstRow", "firstColumn", "noVBand"})
_CORNERS = {
    ("firstRow", "firstCol"): "nwCell",
    ("firstRow", "lastCol"): "neCell",
    ("lastRow", "firstCol"): "swCell",
    ("lastRow", "lastCol"): "seCell",
}
_MAX_SPAN = 64
_ROW, _CELL, _CELL_PROPERTIES = W + "tr", W + "tc", W + "tcPr"
_SPAN, _SHADING, _BORDERS, _DELETED = W + "gridSpan", W + "shd", W + "tcBorders", W + "cellDel"
_MERGES = (W + "vMerge", W + "hMerge")
_CELL_DETAILS = (_SPAN, _SHADING, _BORDERS, _DELETED, *_MERGES)

# A cell whose content is still to be read.
PendingCell = tuple[Element, Cell, CellStyle]


def read_table(element: Element, styles: Styles, story: Story, number: int) -> tuple[Table, list[PendingCell]]:
    properties = child(element, W + "tblPr")
    style = styles.table_style(value_of(properties, "tblStyle"))
    stated = _look(child(properties, W + "tblLook"))
    look = _DEFAULT_LOOK if stated is None else stated
    borders, shading = child(properties, W + "tblBorders"), child(properties, _SHADING)
    grid = child(element, W + "tblGrid")
    table = Table(
        story,
        number,
        title=value_of(properties, "tblCaption") or "",
        first_row_styled="firstRow" in (stated or ()),
        bordered=has_borders(borders) or (style.bordered and (borders is None or len(borders) < 6)),
        floating=child(properties, W + "tblpPr") is not None,
        nested=False,
        element=element,
        column_widths=[] if grid is None else [points(c.get(W + "w"), 20) for c in grid.iterchildren(W + "gridCol")],
    )
    table_fill = None if shading is None else styles.palette.shading(shading)
    rows = [(row, child(row, W + "trPr")) for row in _members(element, _ROW)]
    rows = [(row, settings) for row, settings in rows if child(settings, W + "del") is None]
    pending: list[PendingCell] = []
    row_styles: dict[tuple[str | None, str | None, int], list[CellStyle]] = {}
    header_rows = 0
    for index, (row_element, settings) in enumerate(rows):
        row = Row(row_element)
        if settings is not None:
            # Word honours the mark only on rows that run on from the first.
            row.is_header = index == header_rows and is_on(child(settings, W + "tblHeader"))
            row.height = points(value_of(settings, "trHeight"), 20)
        header_rows += row.is_header
        leading = max(1, header_rows) if "firstRow" in look else 0
        edge = "firstRow" if index < leading else "lastRow" if index == len(rows) - 1 and "lastRow" in look else None
        band = None if edge or "noHBand" in look else _band(index - leading, style.row_band, "Horz")
        cells = _members(row_element, _CELL)
        key = (edge, band, len(cells))
        if key not in row_styles:
            row_styles[key] = [styles.cell_style(style, _regions(style, look, *key, c)) for c in range(len(cells))]
        for cell_element, cell_style in zip(cells, row_styles[key], strict=True):
            cell = Cell(1, False, cell_style.fill or table_fill, [])
            if _read_cell(cell_element, cell, table, styles):
                row.cells.append(cell)
                pending.append((cell_element, cell, cell_style))
        if row.cells:
            table.rows.append(row)
    return table, pending


def _read_cell(element: Element, cell: Cell, table: Table, styles: Styles) -> bool:
    """False for a cell that a tracked change deletes."""
    for properties in element.iterchildren(_CELL_PROPERTIES):
        for item in properties:
            tag = item.tag
            if tag not in _CELL_DETAILS:
                continue
            if tag == _SHADING:
                cell.fill = styles.palette.shading(item)
            elif tag == _SPAN:
                cell.span = min(_MAX_SPAN, max(1, integer(item.get(VAL), 1)))
            elif tag == _BORDERS:
                table.bordered = table.bordered or has_borders(item)
            elif tag == _DELETED:
                return False
            else:
                cell.continues = cell.continues or item.get(VAL) != "restart"
        break
    return True


def _members(parent: Element, wanted: str) -> list[Element]:
    found = []
    for item in parent:
        tag = item.tag
        if tag == wanted:
            found.append(item)
        elif tag in _WRAPPERS:
            found += _members(item, wanted)
        elif tag == ALTERNATE_CONTENT and (branch := chosen_branch(item)) is not None:
            found += _members(branch, wanted)
    return found


def _look(element: "Element | None") -> frozenset[str] | None:
    if element is None:
        return None
    try:
        bits = int(element.get(VAL, "0")[:8], 16)
    except ValueError:
        bits = 0
    return frozenset(
        name for name, bit in _LOOK_BITS.items() if truthy(element.get(W + name, "1" if bits & bit else "0"))
    )


def _band(position: int, size: int, direction: str) -> str | None:
    return f"band{position // size % 2 + 1}{direction}" if size > 0 else None


def _regions(
    style: TableStyle, look: frozenset[str], row_edge: str | None, row_band: str | None, columns: int, column: int
) -> tuple[str, ...]:
    """In the order in which Word applies them."""
    edge = None
    if column == 0 and "firstColumn" in look:
        edge = "firstCol"
    elif column == columns - 1 and "lastColumn" in look:
        edge = "lastCol"
    band = None if edge or "noVBand" in look else _band(column - ("firstColumn" in look), style.column_band, "Vert")
    return tuple(filter(None, (row_band, band, edge, row_edge, _CORNERS.get((row_edge or "", edge or "")))))
