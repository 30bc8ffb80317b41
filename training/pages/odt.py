"""A made-up document as flat OpenDocument text, for LibreOffice to print."""

from html import escape

from training.pages.inks import Inks
from training.pages.parts import Beside, Blanks, Cell, Colour, Columns, Paper, Part, Table, Text

_SIDES = {"t": "top", "b": "bottom", "l": "left", "r": "right"}
_PREFIXES = {"office": "office", "style": "style", "text": "text", "table": "table", "fo": "xsl-fo-compatible"}
_ALIGN = {"left": "start", "right": "end"}


def _hex(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


class Odt:
    def __init__(self, paper: Paper) -> None:
        self.paper, self.inks = paper, Inks()
        self.styles: list[str] = []
        self.room = (792 if paper.landscape else 612) - 2 * paper.margin

    def source(self) -> str:
        paper, body = self.paper, self._parts(self.paper.parts, self.room)
        edges = "".join(
            f"<style:{name}>{self._running(edge)}</style:{name}>"
            for name, edge in (("header", "top"), ("footer", "bottom"))
        )
        width, height = (792, 612) if paper.landscape else (612, 792)
        names = " ".join(
            f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in _PREFIXES.items()
        )
        spacing = '<style:header-footer-properties fo:margin-top="12pt" fo:margin-bottom="12pt"/>'
        return (
            f'<?xml version="1.0"?><office:document {names} office:version="1.2" '
            f'office:mimetype="application/vnd.oasis.opendocument.text"><office:automatic-styles>{"".join(self.styles)}'
            f'<style:page-layout style:name="L"><style:page-layout-properties fo:page-width="{width}pt" '
            f'fo:page-height="{height}pt" fo:margin-top="36pt" fo:margin-bottom="36pt" fo:margin-left="{paper.margin}pt" '
            f'fo:margin-right="{paper.margin}pt"/><style:header-style>{spacing}</style:header-style>'
            f"<style:footer-style>{spacing}</style:footer-style></style:page-layout></office:automatic-styles>"
            f'<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="L">{edges}'
            f"</style:master-page></office:master-styles><office:body><office:text>{body}</office:text></office:body>"
            "</office:document>"
        )

    def _style(self, family: str, properties: str) -> str:
        self.styles.append(
            f'<style:style style:name="s{len(self.styles)}" style:family="{family}">{properties}</style:style>'
        )
        return f"s{len(self.styles) - 1}"

    def _type(self, text: Text, ink: Colour, bold: bool = False) -> str:
        size, font = text.size * self.paper.size, self.paper.other_font if text.other_font else self.paper.font
        return (
            f'<style:text-properties fo:color="{_hex(ink)}" fo:font-size="{size}pt" fo:font-family="{font}" '
            f'fo:letter-spacing="{text.tracking * size}pt" '
            + 'fo:font-weight="bold" ' * (bold or text.bold)
            + 'fo:font-style="italic" ' * text.italic
            + 'style:text-underline-style="solid" ' * text.underline
            + "/>"
        )

    def _span(self, text: Text, ink: Colour, words: str, bold: bool = False) -> str:
        words = escape(words).replace("\n", "<text:line-break/>").replace("\t", "<text:tab/>")
        words = words.replace("#", "<text:page-number/>")
        return f'<text:span text:style-name="{self._style("text", self._type(text, ink, bold))}">{words}</text:span>'

    def _paragraph(self, text: Text, content: str, stops: list[tuple[float, str, bool]]) -> str:
        em = text.size * self.paper.size
        tabs = "".join(
            f'<style:tab-stop style:position="{x}pt" style:type="{kind}" '
            + 'style:leader-style="dotted" style:leader-text="."' * dots
            + "/>"
            for x, kind, dots in stops
        )
        more = f'fo:background-color="{_hex(text.ground)}" ' if text.ground else ""
        more += 'fo:break-before="page" ' * text.new_page
        more += 'fo:border-bottom="0.5pt solid #000000"' * text.rule_below
        style = self._style(
            "paragraph",
            f'<style:paragraph-properties fo:text-align="{_ALIGN.get(text.align, text.align)}" '
            f'fo:margin-left="{(text.indent + text.hang) * em}pt" fo:text-indent="{(text.first_indent - text.hang) * em}pt" '
            f'fo:margin-top="{text.before * em}pt" fo:margin-bottom="{text.after * em}pt" '
            f'fo:line-height="{max(self.paper.leading / 1.18, 1):.0%}" {more}><style:tab-stops>{tabs}</style:tab-stops>'
            f"</style:paragraph-properties>{self._type(text, (0, 0, 0))}",
        )
        return f'<text:p text:style-name="{style}">{content}</text:p>'

    def _running(self, edge: str) -> str:
        texts = (self.paper.running.get(f"{edge}-{side}") for side in ("left", "center", "right"))
        content = "<text:tab/>".join(self._span(each, self.inks.of(each), each.text) if each else "" for each in texts)
        return self._paragraph(Text(""), content, [(self.room / 2, "center", False), (self.room, "right", False)])

    def _text(self, text: Text, room: float, ink: Colour | None = None) -> str:
        ink = ink or self.inks.of(text)
        words = (
            text.marker
            + ("\t" if text.hang else " ") * bool(text.marker)
            + text.text
            + f"\t{text.tail}" * bool(text.tail)
        )
        content = self._span(text, ink, text.lead + " ", bold=True) * bool(text.lead) + self._span(text, ink, words)
        end = room - (text.indent + text.hang) * text.size * self.paper.size
        return self._paragraph(text, content, [(0, "left", False), (end, "right", text.leader)])

    def _parts(self, parts: list[Part], room: float) -> str:
        written = ""
        for part in parts:
            if isinstance(part, Text):
                written += self._text(part, room)
            elif isinstance(part, Table):
                written += self._table(part, room) + self._paragraph(Text("", size=part.after), "", [])
            elif isinstance(part, Blanks):
                blank = " " + "_" * int(room / self.paper.size / len(part.labels) * 0.7) + "  "
                spans = (self._span(each, self.inks.of(each), each.text + blank) for each in part.labels)
                written += self._paragraph(Text("", after=0.8), "".join(spans), [])
            elif isinstance(part, Beside):
                widths = [room * share / sum(part.shares) for share in part.shares]
                style = self._cell_style("tblr" * part.framed, (part.gap / 2, 0.3), "top", None)
                cells = (self._parts(each, width - 24) for each, width in zip(part.columns, widths, strict=True))
                row = "".join(
                    f'<table:table-cell table:style-name="{style}">{each}</table:table-cell>' for each in cells
                )
                written += self._grid(widths, f"<table:table-row>{row}</table:table-row>")
            elif isinstance(part, Columns):
                columns = f'<style:columns fo:column-count="{part.count}" fo:column-gap="18pt"/>'
                style = self._style("section", f"<style:section-properties>{columns}</style:section-properties>")
                inner = self._parts(part.parts, room / part.count - 12)
                written += f'<text:section text:name="{style}" text:style-name="{style}">{inner}</text:section>'
        return written

    def _grid(self, widths: list[float], rows: str) -> str:
        style = self._style("table", f'<style:table-properties style:width="{sum(widths)}pt" table:align="left"/>')
        columns = (
            self._style("table-column", f'<style:table-column-properties style:column-width="{w}pt"/>') for w in widths
        )
        head = "".join(f'<table:table-column table:style-name="{each}"/>' for each in columns)
        return f'<table:table table:style-name="{style}">{head}{rows}</table:table>'

    def _cell_style(self, borders: str, padding: tuple[float, float], valign: str, ground: Colour | None) -> str:
        across, down = (each * self.paper.size for each in padding)
        more = "".join(f'fo:border-{_SIDES[side]}="0.5pt solid #000000" ' for side in set(borders))
        more += f'fo:background-color="{_hex(ground)}"' if ground else ""
        return self._style(
            "table-cell",
            f'<style:table-cell-properties fo:padding-left="{across}pt" fo:padding-right="{across}pt" '
            f'fo:padding-top="{down}pt" fo:padding-bottom="{down}pt" style:vertical-align="{valign}" {more}/>',
        )

    def _widths(self, table: Table, room: float) -> list[float]:
        def need(cell: Cell) -> float:
            longest = max(map(len, cell.text.text.split("\n" * (not table.typed) or "\t"))) + len(cell.currency)
            letters = 0.7 if cell.text.text.isupper() or "Mono" in self.paper.font else 0.58
            return (min(longest, 34) * letters + 2 * table.padding[0] + cell.text.indent + 0.5) * cell.text.size

        columns = zip(*table.rows, strict=True)
        widths = [self.paper.size * max((need(c) for c in each if c and c.columns == 1), default=3) for each in columns]
        scale = min(room, room * table.width or sum(widths)) / sum(widths)
        return [width * scale for width in widths]

    def _table(self, table: Table, room: float) -> str:
        rows, widths = self.inks.of_cells(table), self._widths(table, room)
        if table.typed and sum(self._widths(table, 1e4) if not table.width else widths) <= room and not table.wraps:
            return "".join(self._tabbed(row, widths) for row in rows)
        head, body = "", ""
        for row in rows:
            is_head, cells = any(each[0].header == "Column" for each in row if each), ""
            for each, width in zip(row, widths, strict=True):
                if each is None:
                    cells += "<table:covered-table-cell/>"
                    continue
                cell, ink = each
                valign = table.header_valign if is_head else table.valign
                style = self._cell_style(cell.borders, table.padding, valign, cell.text.ground)
                cell.text.text = f"{cell.currency} {cell.text.text}".strip()
                cells += (
                    f'<table:table-cell table:style-name="{style}" table:number-columns-spanned="{cell.columns}" '
                    f'table:number-rows-spanned="{cell.rows}">{self._text(cell.text, width, ink)}</table:table-cell>'
                )
            line = f"<table:table-row>{cells}</table:table-row>"
            head, body = (head + line, body) if is_head and table.repeats_header else (head, body + line)
        return self._grid(widths, f"<table:table-header-rows>{head}</table:table-header-rows>" * bool(head) + body)

    def _tabbed(self, row: list, widths: list[float]) -> str:
        first, stops, spans, left = row[0][0].text, [], [], 0.0
        for each, width in zip(row, widths, strict=True):
            if each and left and each[0].text.text:
                kind = each[0].text.align
                x = left + {"left": 4, "center": width / 2, "right": width - 2}[kind] - first.indent * self.paper.size
                stops.append((x, kind, first.leader and not stops))
                spans.append(
                    self._span(each[0].text, each[1], "\t" + each[0].currency + each[0].text.text.replace("\n", " "))
                )
            elif each:
                spans.append(self._span(each[0].text, each[1], each[0].text.text))
            left += width
        return self._paragraph(
            Text("", size=first.size, indent=first.indent, before=first.before), "".join(spans), stops
        )
