"""A made-up document as LaTeX."""

import re
from random import Random

from training.pages.inks import Inks
from training.pages.parts import Beside, Colour, Columns, Paper, Part, Table, Text

_SIGNS = {"•": r"\textbullet{}", "▪": r"\textbullet{}", "–": "--", "§": r"\S{}", "\xa0": "~"}
_FONTS = (r"\usepackage{lmodern}", r"\usepackage{mathptmx}", r"\usepackage{mathpazo}", "")


def _escaped(words: str) -> str:
    return re.sub(r"([$%&_#])", r"\\\1", words).translate(str.maketrans(_SIGNS))


class Tex:
    def __init__(self, paper: Paper) -> None:
        self.paper, self.inks = paper, Inks()
        self.random = Random(repr(paper.parts[0]))

    def source(self) -> str:
        paper, heads = self.paper, ""
        for place, text in paper.running.items():
            edge, side = place.split("-")
            words = self._inked(text, self.inks.of(text)).replace(r"\#", r"\thepage{}")
            heads += rf"\fancy{'head' if edge == 'top' else 'foot'}[{side[0].upper()}]{{{words}}}"
        return (
            rf"\documentclass[{min(max(round(paper.size), 10), 12)}pt]{{article}}{self.random.choice(_FONTS)}"
            rf"\usepackage[margin={max(paper.margin, 60)}pt{',landscape' * paper.landscape}]{{geometry}}"
            r"\usepackage{xcolor,booktabs,multicol,fancyhdr,array,graphicx}\pagestyle{fancy}\fancyhf{}"
            rf"{heads}\begin{{document}}\sloppy {self._parts(paper.parts)}\end{{document}}"
        )

    def _inked(self, text: Text, ink: Colour, words: str | None = None) -> str:
        size = text.size * self.paper.size
        look = r"\bfseries " * text.bold + r"\itshape " * text.italic + r"\sffamily " * text.other_font
        words = _escaped(text.text.replace("\n", " ")) if words is None else words
        colour = r"\color[RGB]{{{},{},{}}}".format(*ink)
        return rf"{{\leavevmode{colour}\fontsize{{{size:.1f}}}{{{1.2 * size:.1f}}}\selectfont {look}{words}}}"

    def _text(self, text: Text) -> str:
        words = rf"\textbf{{{_escaped(text.lead)}}} " * bool(text.lead) + _escaped(text.text)
        if text.marker:
            words = (
                rf"\llap{{\makebox[{text.hang}em][l]{{{_escaped(text.marker)}}}}}"
                if text.hang
                else _escaped(text.marker) + " "
            ) + words
        if text.tail:
            words += (r"\dotfill " if text.leader else r"\hfill ") + _escaped(text.tail)
        if text.role == "P" and len(text.text) > 200 and self.random.random() < 0.2:
            note = Text(text.text[40:160].capitalize(), "Note", 0.8)
            words += rf"\footnote{{{self._inked(note, self.inks.of(note))}}}"
        layout = r"\centering " if text.align == "center" else rf"\leftskip={text.indent + text.hang}em "
        inked = self._inked(text, self.inks.of(text), words + r"\par")
        return (
            rf"\vskip {text.before}em {{{layout}\parindent={text.first_indent}em {inked}}}\vskip {text.after}em" + "\n"
        )

    def _table(self, table: Table) -> str:
        lines = []
        for row in self.inks.of_cells(table)[:30]:
            cells, below, above, x = [], "", "", 0
            while x < len(row):
                if row[x] is None:
                    cells.append("")
                    x += 1
                    continue
                cell, ink = row[x]
                cell.text.colour = (0, 0, 0)
                self.inks.colours[ink[0] * 256 + ink[1]] = (0, 0, 0)
                kind = "p{14em}" if len(cell.text.text) > 40 else cell.text.align[0]
                words = rf"\hspace{{{cell.text.indent}em}}" + _escaped(cell.currency + cell.text.text)
                if "\n" in words:
                    words = (
                        rf"\begin{{tabular}}[b]{{@{{}}{cell.text.align[0]}@{{}}}}"
                        + words.replace("\n", r"\\")
                        + r"\end{tabular}"
                    )
                form = "|" * ("l" in cell.borders) + kind + "|" * ("r" in cell.borders)
                cells.append(rf"\multicolumn{{{cell.columns}}}{{{form}}}{{{self._inked(cell.text, ink, words)}}}")
                rule = rf"\cline{{{x + 1}-{x + cell.columns}}}"
                above, below = (
                    above + rule * ("t" in cell.borders),
                    below + rule * ("b" in cell.borders and cell.rows == 1),
                )
                x += cell.columns
            lines.append(above + " & ".join(cells) + r"\\" + below)
        grid = rf"\begin{{tabular}}{{{'l' * len(table.rows[0])}}}" + "\n".join(lines) + r"\end{tabular}"
        fitted = rf"\sbox0{{{grid}}}\ifdim\wd0>\linewidth\resizebox{{\linewidth}}{{!}}{{\usebox0}}\else\usebox0\fi"
        return rf"\begin{{center}}{fitted}\end{{center}}" + "\n"

    def _parts(self, parts: list[Part]) -> str:
        written = ""
        for part in parts:
            if isinstance(part, Text):
                part.colour = (0, 0, 0) if part.ground else part.colour
                written += r"\newpage " * part.new_page + self._text(part)
            elif isinstance(part, Table):
                written += self._table(part)
            elif isinstance(part, Columns):
                written += rf"\begin{{multicols}}{{{part.count}}}{self._parts(part.parts)}\end{{multicols}}"
            elif isinstance(part, Beside):
                boxes = (
                    rf"\begin{{minipage}}[t]{{{0.93 * share / sum(part.shares):.2f}\linewidth}}{self._parts(each)}\end{{minipage}}"
                    for each, share in zip(part.columns, part.shares, strict=True)
                )
                written += r"\noindent" + r"\hfill".join(boxes) + r"\par\medskip "
        return written
