"""Reads a table, and gives each cell the part of the table's style that applies to it."""

from lxml import etree

from preflight.engines.ooxml.colours import CLEAR, Paint, Theme, fill_among, over
from preflight.engines.ooxml.markup import A, Element, attribute, attributes, child, integer, truthy
from preflight.engines.pptx.model import Cell, Table
from preflight.engines.pptx.text import Layer, TextStyle, read_paragraphs

# PowerPoint's default, Medium Style 2 - Accent 1, which libraries use without defining it.
_DEFAULT_STYLE = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"
_UNRULED_STYLES = ("", "{2D5ABB26-0587-4C30-8999-92F81FD0307C}")
_SIDES = (A + "lnL", A + "lnR", A + "lnT", A + "lnB")


def _default_style() -> Element:
    def region(name: str, ink: str | None, tint: int | None, *sides: str, width: int = 38_100) -> str:
        change, bold = (f'<tint val="{tint}"/>', "") if tint else ("", ' b="on"')
        text = f'<tcTxStyle{bold}><fontRef idx="minor"/><schemeClr val="{ink}"/></tcTxStyle>' if ink else ""
        line = f'<ln w="{width}"><solidFill><schemeClr val="lt1"/></solidFill></ln>'
        borders = "".join(f"<{side}>{line}</{side}>" for side in sides)
        fill = f'<fill><solidFill><schemeClr val="accent1">{change}</schemeClr></solidFill></fill>'
        return f"<{name}>{text}<tcStyle><tcBdr>{borders}</tcBdr>{fill}</tcStyle></{name}>"

    regions = (
        region("wholeTbl", "dk1", 20_000, "left", "right", "top", "bottom", "insideH", "insideV", width=12_700),
        *(region(name, None, 40_000) for name in ("band1H", "band1V")),
        *(region(name, "lt1", None) for name in ("lastCol", "firstCol")),
        region("lastRow", "lt1", None, "top"),
        region("firstRow", "lt1", None, "bottom"),
    )
    return etree.fromstring(f'<tblStyle xmlns="{A[1:-1]}" styleName="Medium Style 2">{"".join(regions)}</tblStyle>')


class TableReader:
    def __init__(self, styles: "Element | None") -> None:
        defined = {attribute(style, "styleId").upper(): style for style in (() if styles is None else styles)}
        self._styles = {_DEFAULT_STYLE: _default_style(), **defined}
        self._looks: dict[tuple[object, ...], tuple[Layer, Paint]] = {}

    def read(self, element: Element, text_style: TextStyle) -> Table:
        properties, theme = child(element, A + "tblPr"), text_style.theme
        on = {name for name, value in attributes(properties).items() if truthy(value)}
        named = child(properties, A + "tableStyleId")
        style_id = "" if named is None else (named.text or "").strip().upper()
        style = child(properties, A + "tableStyle") if named is None else self._styles.get(style_id)
        styled = style_id not in _UNRULED_STYLES
        ruled = styled or any(child(side, A + "solidFill") is not None for side in element.iter(*_SIDES))
        table = Table(element, "firstRow" in on, ruled, style, style_unknown=styled and style is None)
        own = fill_among(properties)
        beneath = _style_fill(child(style, A + "tblBg"), theme, CLEAR) if own is None else theme.fill(own)
        rows = [list(row.iterchildren(A + "tc")) for row in element.iterchildren(A + "tr")]
        for row, cells in enumerate(rows):
            table.rows.append([])
            for column, item in enumerate(cells):
                layer, fill = self._look(theme, style, _regions(on, row, len(rows), column, len(cells)))
                own = fill_among(child(item, A + "tcPr"))
                fill = fill if own is None else theme.fill(own)
                fill = over(fill, beneath) if beneath.opacity else fill
                covered = truthy(item.get("hMerge")) or truthy(item.get("vMerge"))
                merged = covered or integer(item.get("gridSpan")) > 1 or integer(item.get("rowSpan")) > 1
                cell = Cell(row + 1, column + 1, fill if fill.opacity else None, merged)
                if not covered and (body := child(item, A + "txBody")) is not None:
                    cell.paragraphs = read_paragraphs(
                        body, text_style.under(layer).under(child(body, A + "lstStyle")), cell
                    )
                table.rows[-1].append(cell)
        table.rows = [row for row in table.rows if row]
        return table

    def _look(self, theme: Theme, style: "Element | None", regions: tuple[str, ...]) -> tuple[Layer, Paint]:
        if (theme, style, regions) not in self._looks:
            layer: Layer = {}
            fill = CLEAR
            for region in (child(style, A + name) for name in regions):
                text = child(region, A + "tcTxStyle")
                if attribute(text, "b", "def") != "def":
                    layer["b"] = attribute(text, "b")
                if text is not None and any(item.tag.endswith("Clr") for item in text):
                    layer["ink"] = theme.colour(text)
                fill = _style_fill(child(region, A + "tcStyle"), theme, fill)
            self._looks[theme, style, regions] = (layer, fill)
        return self._looks[theme, style, regions]


def _style_fill(holder: "Element | None", theme: Theme, default: Paint) -> Paint:
    if (fill := fill_among(child(holder, A + "fill"))) is not None:
        return theme.fill(fill)
    reference = child(holder, A + "fillRef")
    return default if reference is None else theme.referenced_fill(reference)


def _regions(on: set[str], row: int, rows: int, column: int, columns: int) -> tuple[str, ...]:
    """Weakest first."""
    edges = (
        ("lastCol", column == columns - 1),
        ("firstCol", column == 0),
        ("lastRow", row == rows - 1),
        ("firstRow", row == 0),
    )
    at = [name for name, there in edges if there and name in on]
    bands = []
    if "bandRow" in on and "firstRow" not in at and "lastRow" not in at:
        bands.append(f"band{(row - ('firstRow' in on)) % 2 + 1}H")
    if "bandCol" in on and "firstCol" not in at and "lastCol" not in at:
        bands.append(f"band{(column - ('firstCol' in on)) % 2 + 1}V")
    return ("wholeTbl", *bands, *at)
