"""Resolves the colours, fonts, fills and number formats of cells, and the styles of tables."""

import re
from dataclasses import replace

from preflight.engines.ooxml.colours import BLACK, UNKNOWN, WHITE, Paint, Theme, parse_hex, with_lightness
from preflight.engines.ooxml.markup import Element, attribute, child, descend, integer, points, shown, truthy
from preflight.engines.xlsx.markup import X
from preflight.engines.xlsx.model import AUTOMATIC, Look, Style

# Cells count the light colours before the dark ones, unlike the theme itself.
_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_BASIC = "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF "
_PALETTE = (
    _BASIC * 2
    + """800000 008000 000080 808000 800080 008080 C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC
    CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF 00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF
    FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696 003366 339966 003300 333300 993300 993366 333399
    333333"""
).split()
_FORMAT_COLOURS = ("black", "white", "red", "green", "blue", "yellow", "magenta", "cyan")
_FORMAT_COLOUR = re.compile(rf"\[({'|'.join(_FORMAT_COLOURS)}|color ?\d\d?)\]", re.I)
_SECTION = re.compile(r'(?:"[^"]*"|\[[^\]]*\]|[\\_*].|[^;])*')
_PADDING = re.compile(r'[_*].|\[[^\]]*\]|[\\"\s]')
_SIGN = re.compile(r"[-−–(▼▲△↓]|[^\W\d_]+")
# The formats that are built in and have a colour.
_RED_IN_BRACKETS = ("6", "8", "38", "40")
_BUILT_IN_TABLE = re.compile(r"TableStyle(Light|Medium|Dark)(\d\d?)")


class Styles:
    def __init__(self, root: "Element | None", theme: Theme) -> None:
        self._theme = theme
        own = [item.get("rgb", "")[-6:] for item in shown(descend(root, X + "colors", X + "indexedColors"))]
        self._palette = [*own, *_PALETTE[len(own) :]]
        self._fonts, self._fills, self._formats, self._differences, self._codes, self._tables = (
            list(shown(child(root, X + name)))
            for name in ("fonts", "fills", "cellXfs", "dxfs", "numFmts", "tableStyles")
        )
        self._styles: dict[int, Style] = {}
        self.usual_ink = self.font(self._fonts[0]).ink if self._fonts else None

    @property
    def has_fills(self) -> bool:
        return any(self.style(index).look.fill not in (None, WHITE) for index in range(len(self._formats)))

    def style(self, index: int) -> Style:
        index = index if 0 <= index < len(self._formats) else 0
        if index not in self._styles:
            source = self._formats[index] if self._formats else None
            font = self.font(_at(self._fonts, attribute(source, "fontId", "0")))
            fill = self._fill(_at(self._fills, attribute(source, "fillId", "0")))
            look = Look(
                None if font.ink == self.usual_ink else font.ink or AUTOMATIC, fill, font.size or 11.0, bool(font.bold)
            )
            self._styles[index] = self._with_number_format(Style(index, look), attribute(source, "numFmtId"))
        return self._styles[index]

    def font(self, font: "Element | None") -> Look:
        bold, *others = (
            None if (switch := child(font, X + name)) is None else switch.get("val") not in ("0", "false", "none")
            for name in ("b", "i", "u", "strike")
        )
        size = points(attribute(child(font, X + "sz"), "val"), 1) or None
        return Look(self.colour(child(font, X + "color")), None, size, bold, bool(bold) or any(others))

    def colour(self, element: "Element | None") -> Paint | None:
        """None is automatic."""
        if element is None or truthy(element.get("auto")):
            return None
        if (slot := element.get("theme")) is not None:
            return self._themed(integer(slot), _tint(element))
        # The first two digits would be the opacity, which Excel ignores.
        if not (rgb := parse_hex(element.get("rgb", "")[-6:])):
            index = integer(element.get("indexed"), -1)
            rgb = parse_hex(self._palette[index]) if 0 <= index < 64 else WHITE.rgb if index == 65 else None
        return rgb and _tinted(Paint(rgb), _tint(element))

    def _themed(self, slot: int, tint: float = 0) -> Paint:
        rgb = self._theme.colours.get(_THEME_ORDER[slot]) if 0 <= slot < len(_THEME_ORDER) else None
        return _tinted(Paint(rgb) if rgb else {0: WHITE, 1: BLACK}.get(slot, UNKNOWN), tint)

    def _fill(self, fill: "Element | None", *, difference: bool = False) -> Paint | None:
        if child(fill, X + "gradientFill") is not None:
            return UNKNOWN
        pattern = child(fill, X + "patternFill")
        front, back = (self.colour(child(pattern, X + name)) for name in ("fgColor", "bgColor"))
        # A conditional or table format keeps a plain fill's colour where a cell keeps a pattern's background.
        kind = attribute(pattern, "patternType", "solid" if difference else "none")
        if kind == "solid":
            return (back or front) if difference else front or Paint(WHITE.rgb, exact=False)
        return None if kind == "none" else UNKNOWN

    def difference(self, user: Element) -> Look:
        """That of a conditional format or of a table style's region. Newer conditions hold their own."""
        source = child(user, "{*}dxf")
        source = _at(self._differences, user.get("dxfId")) if source is None else source
        font = self.font(child(source, X + "font"))
        marked = font.marked or any(child(source, X + name) is not None for name in ("numFmt", "border"))
        return replace(font, fill=self._fill(child(source, X + "fill"), difference=True), marked=marked)

    def _with_number_format(self, style: Style, format_id: str) -> Style:
        code = next((item.get("formatCode", "") for item in self._codes if item.get("numFmtId") == format_id), None)
        if code is None:
            return replace(style, number_inks=(None, Paint((255, 0, 0)))) if format_id in _RED_IN_BRACKETS else style
        sections: list[str] = []
        position = 0
        while position <= len(code) and len(sections) < 4 and (match := _SECTION.match(code, position)):
            sections.append(match[0])
            position = match.end() + 1
        empty = [not _PADDING.sub("", section) for section in sections]
        style = replace(style, blank=(len(empty) > 1 and all(empty[:2]), empty[3:] == [True]))
        del sections[2:]
        # With a condition in brackets, the sections no longer stand for the two signs.
        if re.search(r"\[[<>=]", code):
            return style
        positive, negative = (self._format_colour(section) for section in (sections[0], sections[-1]))
        signs = [_SIGN.findall(_PADDING.sub("", section)) for section in sections]
        by_colour = negative != positive and signs[0] == signs[-1] and bool(_PADDING.sub("", sections[-1]))
        return Style(style.index, style.look, by_colour, (positive, negative), style.blank)

    def _format_colour(self, section: str) -> Paint | None:
        if not (match := _FORMAT_COLOUR.search(section)):
            return None
        name = match[1].lower()
        index = _FORMAT_COLOURS.index(name) if name in _FORMAT_COLOURS else 7 + integer(name[5:])
        rgb = parse_hex(self._palette[index]) if index < 64 else None
        return rgb and Paint(rgb)

    def table_style(self, name: str) -> tuple[dict[str, Look], bool]:
        """The look of each region, and whether the style is one of Excel's own."""
        if (own := next((style for style in self._tables if style.get("name") == name), None)) is not None:
            return {region.get("type", ""): self.difference(region) for region in own}, False
        match = _BUILT_IN_TABLE.fullmatch(name)
        return (self._built_in(match[1], int(match[2]) - 1), True) if match else ({}, False)

    def _built_in(self, weight: str, index: int) -> dict[str, Look]:
        """They come in rows of seven: one in black, then one for each accent. Stripes and borders are left out."""
        family, accent = divmod(index, 7)
        slot = accent + 3 if accent else 1
        white, strong = self._themed(0), self._themed(slot)
        pale = self._themed(slot, 0.8) if accent else self._themed(0, -0.15)
        edge = Look(white, strong, bold=True)
        if weight == "Dark":
            whole = Look(fill=pale) if family else Look(white, strong if accent else self._themed(1, 0.45))
            header = self._themed(3 + 2 * accent if family and accent else 1)
            return {"wholeTable": whole, "headerRow": Look(white, header, bold=True)}
        if weight == "Light":
            whole = Look(self._themed(slot, -0.25)) if family == 0 and accent else Look()
            return {"wholeTable": whole, "headerRow": edge if family == 1 else Look(bold=True)}
        regions = {
            "wholeTable": Look(fill=pale if family % 2 else None),
            "headerRow": edge if family < 3 else Look(bold=True),
        }
        return regions | ({"totalRow": edge} if family == 1 else {})


def _at(items: list[Element], index: str | None) -> "Element | None":
    return items[number] if 0 <= (number := integer(index, -1)) < len(items) else None


def _tint(element: Element) -> float:
    try:
        tint = float(element.get("tint", "0"))
    except ValueError:
        return 0.0
    return tint if -1 <= tint <= 1 else 0.0


def _tinted(paint: Paint, tint: float) -> Paint:
    return Paint(with_lightness(paint.rgb, 1 - abs(tint), max(0.0, tint))) if tint and paint.rgb else paint
