"""A made-up document as a web page, for Chromium to print."""

from html import escape

from training.pages.inks import FIELD, Inks
from training.pages.parts import Beside, Blanks, Cell, Colour, Columns, Paper, Part, Picture, Table, Text

_SIDES = {"t": "top", "b": "bottom", "l": "left", "r": "right"}
_DOTS = '<span style="flex:1;width:0;overflow:hidden;white-space:nowrap">{}</span>'


def _rgb(colour: Colour) -> str:
    return "rgb({},{},{})".format(*colour)


class Html:
    def __init__(self, paper: Paper) -> None:
        self.paper, self.inks = paper, Inks()

    def source(self) -> str:
        paper, boxes = self.paper, ""
        for place, text in paper.running.items():
            content = '"' + text.text.replace("#", '" counter(page) "') + '"'
            boxes += f"@{place}{{content:{content};font-family:'{paper.font}';{self._type(text, self.inks.of(text))}}}"
        size = "letter landscape" if paper.landscape else "letter"
        return (
            f"<!doctype html><meta charset=utf-8><style>@page{{size:{size};margin:60pt {paper.margin}pt;{boxes}}}"
            f"body{{margin:0;font:{paper.size}pt/{paper.leading} '{paper.font}';print-color-adjust:exact;overflow-x:clip}}"
            f"table{{border-collapse:collapse}}tr{{break-inside:avoid}}</style>{self._parts(paper.parts)}"
        )

    def _parts(self, parts: list[Part]) -> str:
        writers = {Text: self._text, Table: self._table, Blanks: self._blanks, Beside: self._beside}
        writers |= {Picture: self._picture, Columns: self._columns}
        return "".join(writers[type(part)](part) for part in parts)

    def _type(self, text: Text, ink: Colour) -> str:
        style = f"color:{_rgb(ink)};font-size:{text.size * self.paper.size}pt;letter-spacing:{text.tracking}em;"
        style += "font-weight:bold;" * text.bold + "font-style:italic;" * text.italic
        return style + f"font-family:'{self.paper.other_font}';" * text.other_font

    def _words(self, text: Text) -> str:
        words = f"<b>{escape(text.lead)}</b> " * bool(text.lead) + escape(text.text).replace("\n", "<br>")
        words = f"<u>{words}</u>" if text.underline else words
        if text.marker and text.hang:
            words = (
                f'<span style="display:inline-block;text-indent:0;min-width:{text.hang}em">{text.marker}</span>{words}'
            )
        elif text.marker:
            words = f"{text.marker} {words}"
        if text.tail or (text.leader and text.text):
            dots = _DOTS.format(("." if len(self.paper.font) % 2 else ". ") * 120 * text.leader)
            words = (
                f'<div style="display:flex;align-items:end;text-indent:0"><span>{words}</span>{dots}{text.tail}</div>'
            )
        return words

    def _text(self, text: Text) -> str:
        hang = 0 if text.tail else text.hang
        style = (
            f"margin:{text.before}em 0 {text.after}em {text.indent + hang}em;text-align:{text.align};"
            f"text-indent:{text.first_indent - hang}em;{self._type(text, self.inks.of(text))}"
        )
        style += f"background:{_rgb(text.ground)};padding:.15em;" if text.ground else ""
        style += "break-before:page;" * text.new_page
        style += "border-bottom:1px solid #444;" * text.rule_below + "line-height:1.2;" * (text.role == "H")
        return f'<div style="{style}">{self._words(text)}</div>'

    def _cell(self, cell: Cell, ink: Colour, table: Table, is_head: bool) -> str:
        text, (across, down) = cell.text, table.padding
        style = f"padding:{down + text.before}em {across}em {down}em {across + text.indent}em;text-align:{text.align};"
        style += f"vertical-align:{table.header_valign if is_head else table.valign};{self._type(text, ink)}"
        style += "".join(f"border-{_SIDES[side]}:.5pt solid #000;" for side in set(cell.borders))
        style += f"background:{_rgb(text.ground)};" if text.ground else ""
        wraps = table.wraps and text.align != "right" and not text.text[:1].isdigit()
        style += "" if wraps or (is_head and table.width) else "white-space:nowrap;"
        words = self._words(text) or "&nbsp;"
        if table.slips and text.align == "right" and not is_head:
            words = f'<div style="position:relative;top:{table.slips}em">{words}</div>'
        if cell.currency:
            words = f'<div style="display:flex;justify-content:space-between;gap:.5em"><span>$</span>{words}</div>'
        if cell.field:
            words = f'<div style="height:1.2em;min-width:4em;background:{_rgb(FIELD)}"></div>'
        return f'<td rowspan={cell.rows} colspan={cell.columns} style="{style}">{words}</td>'

    def _table(self, table: Table) -> str:
        rows = self.inks.of_cells(table)
        if table.typed and "Mono" in self.paper.font:
            return self._spaced(table, rows)
        head, body = "", ""
        for row in rows:
            is_head = any(each[0].header == "Column" for each in row if each)
            line = "<tr>" + "".join(self._cell(*each, table, is_head) for each in row if each)
            head, body = (head + line, body) if is_head and table.repeats_header else (head, body + line)
        style = f"margin:0 {'auto' if table.centred else 0} {table.after}em;" + f"width:{table.width:.0%}" * bool(
            table.width
        )
        return f'<table style="{style}"><thead>{head}</thead><tbody>{body}</tbody></table>'

    def _spaced(self, table: Table, rows: list) -> str:
        """As a line printer sets it."""

        def words(cell: Cell) -> str:
            return " " * round(cell.text.indent) + cell.currency + cell.text.text.replace("\n", " ")

        widths = [max(len(words(row[x][0])) if row[x] else 0 for row in rows) for x in range(len(rows[0]))]
        gap, lines = " " * max(1, round(table.padding[0] * 4)), []
        for row in rows:
            cells = []
            for each, width in zip(row, widths, strict=True):
                align = {"left": "<", "right": ">", "center": "^"}[each[0].text.align] if each else "<"
                fill = "." if each and each[0].text.leader else " "
                text = escape(f"{words(each[0]) if each else '':{fill}{align}{width}}")
                cells.append(f'<span style="color:{_rgb(each[1])}">{text}</span>' if each else text)
            lines.append("\n" * bool(row[0] and row[0][0].text.before) + gap.join(cells))
            if row[0] and row[0][0].header == "Column" and "b" in row[0][0].borders:
                lines.append(gap.join("-" * width for width in widths))
        room = (792 if self.paper.landscape else 612) - 2 * self.paper.margin
        size = min(self.paper.size, room / 0.6 / (sum(widths) + len(gap) * len(widths)))
        return f'<div style="white-space:pre;font-size:{size}pt;margin-bottom:1.2em">' + "\n".join(lines) + "</div>"

    def _blanks(self, blanks: Blanks) -> str:
        ground = f"background:{_rgb(FIELD)};" * blanks.interactive
        forms = {
            "line": '<div style="flex:1;display:flex;gap:.3em">{}<span style="flex:1;border-bottom:1px solid #000;{}"></span></div>',
            "under": '<div style="flex:1;margin-right:1em"><div style="height:1.6em;border-bottom:1px solid #000;{1}"></div>{0}</div>',
            "box": '<div style="flex:1;outline:.5pt solid #000;padding:1px 3px">{}<div style="height:1.4em;{}"></div></div>',
            "tick": '<div style="display:flex;gap:.4em;margin:0 1em"><span style="width:.9em;height:.9em;border:1px solid #000;{1}"></span>{0}</div>',
        }  # fmt: skip
        labels = (
            f'<span style="{self._type(each, self.inks.of(each))}">{escape(each.text)}</span>' for each in blanks.labels
        )
        cells = "".join(forms[blanks.style].format(label, ground) for label in labels)
        return f'<div style="display:flex;margin-bottom:{0 if blanks.style == "box" else 0.7}em">{cells}</div>'

    def _chart(self, picture: Picture) -> str:
        (scale, names), width, height = picture.axes, 14 * picture.width, 14 * picture.height
        marks = [(each, 34, (height - 20) * (1 - at / len(scale)), "end") for at, each in enumerate(scale)]
        drawn = "".join(f'<path d="M38 {y}H{width}" stroke="#aaa"/>' for _, _, y, _ in marks)
        xs = [55 + at * (width - 50) / len(names) for at in range(len(names))]
        marks += [(each, x, height - 6, "middle") for each, x in zip(names, xs, strict=True)]
        tops = [(x, 10 + (37 * at * len(scale)) % (height - 50)) for at, x in enumerate(xs)]
        if len(scale) % 2:
            drawn += "".join(f'<path d="M{x - 6} {y}h12V{height - 20}h-12z" fill="#47a"/>' for x, y in tops)
        else:
            drawn += f'<polyline points="{" ".join(f"{x},{y}" for x, y in tops)}" fill="none" stroke="#a33"/>'
        for text, x, y, anchor in marks:
            drawn += f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{_rgb(self.inks.of(text))}">{escape(text.text)}</text>'
        return f'<svg viewBox="0 0 {width} {height}" style="display:block;width:{picture.width}em;font-size:inherit"><g font-size="9">{drawn}</g></svg>'

    def _picture(self, picture: Picture) -> str:
        if picture.axes:
            return self._chart(picture)
        shapes = "".join(
            f'<circle cx="{20 * at}" cy="{35 + at % 3 * 15}" r="{8 + 3 * at}" fill="#68a"/>' for at in range(1, 5)
        )
        return f'<svg viewBox="0 0 100 100" style="display:block;width:{picture.width}em;height:{picture.height}em">{shapes}</svg>'

    def _beside(self, beside: Beside) -> str:
        style = "border:1px solid #555;padding:.5em" if beside.framed else "border-right:1px solid #555" * beside.ruled
        columns = (
            f'<div style="flex:{share};min-width:0;overflow-x:clip;{style}">{self._parts(parts)}</div>'
            for parts, share in zip(beside.columns, beside.shares, strict=True)
        )
        return f'<div style="display:flex;gap:{beside.gap}em;margin-bottom:.8em">{"".join(columns)}</div>'

    def _columns(self, columns: Columns) -> str:
        return f'<div style="columns:{columns.count};column-gap:1.4em">{self._parts(columns.parts)}</div>'
