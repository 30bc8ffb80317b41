"""Resolves effective formatting: defaults, then table style, numbering, paragraph style, character style, direct."""

import re
from dataclasses import dataclass, field

from preflight.engines.docx.colours import Palette
from preflight.engines.docx.markup import W, value_of
from preflight.engines.docx.model import BareMark, ParagraphFormat, Role, RunFormat
from preflight.engines.docx.properties import TOGGLES, Layer, has_borders, paragraph_layer, run_layer
from preflight.engines.ooxml.colours import Paint
from preflight.engines.ooxml.markup import Element, child, integer, stated_language, truthy

_HEADING_NAME = re.compile(r"heading ?([1-9])")
_MAX_CHAIN = 64
# Word stores the names of built-in styles in English, whatever language it shows them in.
_ROLES: dict[Role, re.Pattern[str]] = {
    "contents": re.compile(r"^(?:toc|contents|index|table of (?:figures|authorities)|toa|bibliography)\b"),
    "title": re.compile(r"^(?:sub)?title$"),
    "caption": re.compile(r"caption"),
    "code": re.compile(r"\bcode\b|preformatted|verbatim|macro|listing"),
    "quote": re.compile(r"quot(?:e|ation)"),
}


@dataclass(slots=True, eq=False)
class CellStyle:
    """What a table's style gives to cells in one position, or a shape's to its text, with the formats made under it."""

    run: Layer = field(default_factory=dict)
    paragraph: Layer = field(default_factory=dict)
    fill: Paint | None = None
    formats: dict[tuple[object, ...], ParagraphFormat] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class TableStyle:
    chain: list[Element]
    bordered: bool
    row_band: int
    column_band: int
    cells: dict[tuple[str, ...], CellStyle] = field(default_factory=dict)


class Styles:
    def __init__(self, styles: "Element | None", numbering: "Element | None", palette: Palette) -> None:
        self.palette = palette
        self.outside_tables = CellStyle()
        self._shapes: dict[Paint, CellStyle] = {}
        self._styles: dict[str, Element] = {}
        self._default: dict[str, str] = {}
        for style in () if styles is None else styles.iterchildren(W + "style"):
            style_id = style.get(W + "styleId", "")
            self._styles[style_id] = style
            if value_of(style, "name") == "Normal":
                self._default.setdefault("paragraph", style_id)
            if truthy(style.get(W + "default")):
                self._default[style.get(W + "type", "paragraph")] = style_id
        defaults = child(styles, W + "docDefaults")
        self._default_run = run_layer(child(child(defaults, W + "rPrDefault"), W + "rPr"), palette)
        self._default_paragraph = paragraph_layer(child(child(defaults, W + "pPrDefault"), W + "pPr"), palette)
        self._lists = {
            (item.tag, item.get(W + "numId") or item.get(W + "abstractNumId")): item
            for item in (() if numbering is None else numbering)
        }
        self._layers: dict[str | None, tuple[Layer, Layer, tuple[str, ...]]] = {}
        self._tables: dict[str | None, TableStyle] = {}
        self._runs: dict[tuple[CellStyle, str | None], tuple[RunFormat, dict[tuple[object, ...], RunFormat]]] = {}

    def paragraph_format(self, properties: "Element | None", cell: CellStyle) -> ParagraphFormat:
        direct = paragraph_layer(properties, self.palette)
        style_id = direct.get("pStyle")
        # Word supplies its built-in headings to a file that uses them without defining them.
        if style_id not in self._styles and not _HEADING_NAME.fullmatch((style_id or "").lower()):
            style_id = self._default.get("paragraph")
        style_run, style_paragraph, names = self._style_layers(style_id)
        layer = self._default_paragraph | cell.paragraph | style_paragraph | direct
        level = self._list_level(layer.get("numId"), layer.get("ilvl", "0"))
        layer = paragraph_layer(child(level, W + "pPr"), self.palette) | layer
        inherited = (self._default_run | cell.run, style_run)
        if (cell, style_id) not in self._runs:
            self._runs[cell, style_id] = (self.run_format(inherited, None), {})
        plain, runs = self._runs[cell, style_id]
        number_format, marker = value_of(level, "numFmt"), child(level, W + "rPr")
        coloured_number = number_format not in ("bullet", "none") and child(marker, W + "color") is not None
        line, exact = layer.get("line", 12.0), layer.get("lineRule", "auto") != "auto"
        outline = layer.get("outline", 9)
        return ParagraphFormat(
            style_name=names[0] if names else "Normal",
            role=next(
                (role for name in names for role, pattern in _ROLES.items() if pattern.search(name.lower())), None
            ),
            heading_level=outline + 1 if 0 <= outline < 9 else None,
            numbered=level is not None and number_format != "none",
            marker=self.run_format(inherited, marker) if coloured_number else None,
            marker_properties=marker,
            background=layer.get("shd"),
            justified=layer.get("jc") in ("both", "distribute"),
            frame=layer.get("frame"),
            page_break_before=layer.get("pageBreakBefore", False),
            gap=max(0.0, layer.get("before", 0.0), layer.get("after", 0.0)),
            indent=layer.get("left", 0.0) + layer.get("right", 0.0),
            line_multiple=(0.0 if layer.get("lineRule") == "exact" else 1.0) if exact else max(0.0, line / 12),
            line_minimum=abs(line) if exact else 0.0,
            plain=plain,
            runs=runs,
            inherited=inherited,
        )

    def run_format(self, inherited: tuple[Layer, Layer], properties: "Element | None") -> RunFormat:
        base, paragraph_style = inherited
        direct = run_layer(properties, self.palette)
        character_style = self._style_layers(direct["rStyle"])[0] if direct.get("rStyle") in self._styles else {}
        styled = base | paragraph_style | character_style
        for name in TOGGLES:
            if paragraph_style.get(name) and name in character_style:
                styled[name] = not character_style[name]
        layer = styled | direct
        complex_script = bool(layer.get("rtl") or layer.get("cs"))
        colour: Paint | None = layer.get("textFill") or layer.get("color")
        if colour and any(layer.get(name) for name in ("halo", "outline", "shadow", "emboss", "imprint")):
            colour = Paint(colour.rgb, exact=False)
        return RunFormat(
            size=(complex_script and layer.get("szCs")) or layer.get("sz", 10.0),
            bold=bool(layer.get("bCs" if complex_script else "b")),
            capitals=bool(layer.get("caps")),
            hidden=bool(layer.get("vanish")),
            struck=bool(layer.get("strike") or layer.get("dstrike")),
            superscript=layer.get("vertAlign") == "superscript",
            colour=colour,
            background=layer.get("highlight") or layer.get("shd"),
            highlighted=bool(layer.get("highlight")),
            animated=layer.get("effect") not in (None, "none"),
            complex_script=complex_script,
            language=stated_language(layer.get("lang")),
            east_asian_language=stated_language(layer.get("langEastAsia")),
            complex_language=stated_language(layer.get("langBidi")),
            bare_mark=_bare_mark(direct, styled),
        )

    def in_shape(self, ink: Paint | None) -> CellStyle:
        if ink is None or self._default_run.get("color"):
            return self.outside_tables
        return self._shapes.setdefault(ink, CellStyle(run={"color": ink}))

    def paragraph_style(self, style_id: str | None) -> str | None:
        """The one that a paragraph gets when it asks for this."""
        return style_id if style_id in self._styles else self._default.get("paragraph")

    def table_style(self, style_id: str | None) -> TableStyle:
        if style_id not in self._tables:
            chain = self.chain(style_id if style_id in self._styles else self._default.get("table"))
            settings = [child(style, W + "tblPr") for style in reversed(chain)]
            row_band, column_band = (
                integer(next(filter(None, (value_of(item, name) for item in settings)), None))
                for name in ("tblStyleRowBandSize", "tblStyleColBandSize")
            )
            bordered = any(has_borders(item) for s in chain for item in s.iter(W + "tblBorders", W + "tcBorders"))
            self._tables[style_id] = TableStyle(chain, bordered, row_band, column_band)
        return self._tables[style_id]

    def cell_style(self, table: TableStyle, conditions: tuple[str, ...]) -> CellStyle:
        """`conditions` name the regions that the cell lies in, weakest first."""
        if conditions not in table.cells:
            cell = table.cells[conditions] = CellStyle()
            regions = [part for style in table.chain for part in style.iterchildren(W + "tblStylePr")]
            ordered = [part for name in ("wholeTable", *conditions) for part in regions if part.get(W + "type") == name]
            for source in (*table.chain, *ordered):
                cell.run |= run_layer(child(source, W + "rPr"), self.palette)
                cell.paragraph |= paragraph_layer(child(source, W + "pPr"), self.palette)
                for holder in ("tblPr", "tcPr"):
                    if (shading := child(child(source, W + holder), W + "shd")) is not None:
                        cell.fill = self.palette.shading(shading)
        return table.cells[conditions]

    def chain(self, style_id: str | None) -> list[Element]:
        """The style and those that it is based on, the most basic first."""
        chain: list[Element] = []
        while (style := self._styles.get(style_id or "")) is not None and style not in chain:
            chain.insert(0, style)
            style_id = value_of(style, "basedOn") if len(chain) < _MAX_CHAIN else None
        return chain

    def _style_layers(self, style_id: str | None) -> tuple[Layer, Layer, tuple[str, ...]]:
        if style_id not in self._layers:
            run: Layer = {}
            paragraph: Layer = {}
            names: list[str] = []
            for style in self.chain(style_id):
                names.insert(0, value_of(style, "name") or style.get(W + "styleId", ""))
                run |= run_layer(child(style, W + "rPr"), self.palette)
                paragraph |= _level_by_name(names[0]) | paragraph_layer(child(style, W + "pPr"), self.palette)
            if style_id and not names:
                names, paragraph = [style_id], _level_by_name(style_id)
            self._layers[style_id] = (run, paragraph, tuple(names))
        return self._layers[style_id]

    def _list_level(self, list_id: str | None, depth: str, *, follow_link: bool = True) -> "Element | None":
        instance = None if list_id in (None, "0") else self._lists.get((W + "num", list_id))
        if instance is None:
            return None
        abstract = self._lists.get((W + "abstractNum", value_of(instance, "abstractNumId")))
        if follow_link and (linked := value_of(abstract, "numStyleLink")) in self._styles:
            return self._list_level(self._style_layers(linked)[1].get("numId"), depth, follow_link=False)
        levels = (level for source in (instance, abstract) if source is not None for level in source.iter(W + "lvl"))
        return next((level for level in levels if level.get(W + "ilvl") == depth), None)


def _level_by_name(name: str) -> Layer:
    match = _HEADING_NAME.fullmatch(name.lower())
    return {"outline": int(match[1]) - 1} if match else {}


def _bare_mark(direct: Layer, styled: Layer) -> BareMark | None:
    if direct.get("strike") or direct.get("dstrike"):
        return "strikethrough"
    if direct.get("rStyle") or direct.get("b") or direct.get("i") or direct.get("u") not in (None, "none"):
        return None
    for name, mark in (("highlight", "highlight"), ("color", "colour")):
        paint = direct.get(name)
        # Greys, and the near-blacks of pasted text, are not hues that could carry a meaning.
        if paint and paint != styled.get(name) and max(paint.rgb) - min(paint.rgb) >= 80:
            return "highlight" if mark == "highlight" else "colour"
    return None
