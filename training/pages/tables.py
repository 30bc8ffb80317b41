"""Tables as public bodies make them."""

from random import Random

from training.pages.parts import BLACK, WHITE, Cell, Table, Text
from training.pages.words import FIGURES, TEXTS, Words

_RULES = ("none", "none", "header", "header", "book", "book", "rows", "grid", "grid", "columns", "frame", "groups")
_GROUNDS = ((220, 220, 220), (217, 226, 243), (242, 242, 242), (226, 239, 218), (31, 56, 100), (60, 60, 60))
Row = list[Cell | None]


class Tables:
    """Those of one document look alike."""

    def __init__(self, random: Random) -> None:
        self.random, self.words = random, Words(random)
        chance = self.chance
        self.rules = random.choice(_RULES)
        self.bold_header = chance(0.65)
        self.ground = random.choice(_GROUNDS) if chance(0.3) else None
        self.striped = chance(0.12)
        self.size = random.choice((1, 1, 1, 0.9, 0.8, 0.7))
        self.padding = (
            random.choice((0.15, 0.25, 0.3, 0.45, 0.5, 0.8, 1.5)),
            random.choice((0, 0, 0, 0, 0.1, 0.1, 0.2, 0.3, 0.5, 0.8)),
        )
        self.case = random.choice(("title", "title", "sentence", "sentence", "upper"))
        self.header_align = random.choice(("center", "center", "same", "same", "left"))
        self.valign = random.choice(("top", "top", "bottom", "bottom", "middle"))
        self.underlined = self.rules == "none" and chance(0.4)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def text(self, words: str, **look) -> Text:
        return Text(words, "TD", self.size, **look)

    def any(self, room: float, rows: int) -> Table:
        """`room` is its greatest width, in font sizes of the body."""
        maker = self.random.choices((self.figures, self.records, self.glossary, self.blank), (12, 6, 1, 1))[0]
        return maker(room, rows)

    def glossary(self, _: float, count: int) -> Table:
        style, small = self.random.choice(({"bold": True}, {"italic": True}, {})), self.chance(0.5)
        rows = self.header(["word", "word"], "left", 0, 0) if self.chance(0.3) else []
        top = len(rows)
        for _ in range(min(count, 9)):
            term, meaning = self.words.phrase(1, 2, "sentence"), self.words.sentence(5, 30)
            if small:
                term, meaning = term.lower(), meaning.lower()[:-1] + ","
            rows.append([Cell(self.text(term, **style), "Row"), Cell(self.text(meaning))])
        table = self.finished(rows, top, 0, 0, typed=False, wraps=True)
        table.padding, table.width = (1, 0.3), 1
        return table

    def blank(self, room: float, count: int) -> Table:
        """To be filled in."""
        width, stub = self.random.randint(2, max(2, min(6, int(room / 9)))), self.chance(0.5)
        rows, interactive = self.header(["phrase"] * width, "left", 0, 0), self.chance(0.7)
        for number in range(min(count, self.random.randint(1, 6))):
            name = self.random.choice((str(number + 1), self.words.phrase(2, 6))) if stub else ""
            cells = [Cell(self.text(""), field=interactive) for _ in range(width - stub)]
            rows.append([*[Cell(self.text(name), "Row")] * stub, *cells])
        for cell in (cell for row in rows for cell in row if cell):
            cell.borders = "tblr"
        return Table(rows, width=1, wraps=True)

    def figures(self, room: float, count: int) -> Table:
        random, chance = self.random, self.chance
        most = max(1, int((room / self.size - 13) / (4 + 2 * self.padding[0])))
        width = min(most, random.choice((1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6, 8, 9, 12, 14)))
        period = random.choice([each for each in (2, 3, 4) if width >= 2 * each] or [0]) if chance(0.75) else 0
        usual = random.choice((*FIGURES[:-2], "time") if width > 6 else FIGURES)
        kinds = [usual if chance(0.8) or width > 6 else random.choice(FIGURES) for _ in range(width)]
        digits = random.randint(2, 4) if width > most / 2 else random.randint(3, 8)
        align, coded = random.choice(("right",) * 6 + ("center", "left")), chance(0.2) and width < most - 1
        stub = 1 + coded
        rows = (
            self.header(["phrase"] * stub + kinds, align, stub, period) if chance(0.6 if width == 1 else 0.95) else []
        )
        top = len(rows)
        sections, totals, blanks = chance(0.5), chance(0.6), random.choice((0, 0, 0, 0.1, 0.3, 0.6)) * (width > 1)
        blank, leader = random.choice(("", "", "", "-", "...", "n/a", "0")), chance(0.15) and not coded
        currency, indent = chance(0.25) and "money" not in kinds, random.choice((0, 0.7, 1, 2)) * sections
        strong, spaced, longest = chance(0.7), random.choice((0, 0, 0.5, 1.1)), random.choice((2, 3, 4, 5, 9))
        label = random.choice(("phrase",) * 8 + ("name", "date", "small"))
        every_sign, stub_align = chance(0.5), "right" if chance(0.05) else "left"

        def line(words: str, first: bool = False, total: bool = False) -> Row:
            look = {"bold": total and strong}
            name = self.text(
                words, indent=0 if total and not spaced else indent, leader=leader, align=stub_align, **look
            )
            cells: Row = [Cell(self.text("" if total else self.words.value("code", digits)), "Row")] * coded
            cells.append(Cell(name, "Row"))
            for kind in kinds:
                value = blank if not total and chance(blanks) else self.words.value(kind, digits)
                sign = "$" if currency and value and (first or total or every_sign) else ""
                cells.append(
                    Cell(self.text(value, align=align, **look), currency=sign, borders="t" * (total and strong))
                )
            return cells

        banners = chance(0.12)
        while len(rows) - top < count:
            if sections:
                words = self.words.phrase(1, 5, self.case) + random.choice(("", "", ":"))
                name = self.text(words, bold=strong, before=spaced * (len(rows) > top))
                span = stub + width * banners
                if banners:
                    name.ground, name.align = (225, 225, 225), random.choice(("left", "center"))
                rest = [Cell(self.text("")) for _ in range(stub + width - span)]
                rows.append([Cell(name, "Row", columns=span), *[None] * (span - 1), *rest])
            for index in range(random.randint(1, 9) if sections else count):
                words = (
                    self.words.phrase(1, longest, self.case) if label == "phrase" else self.words.value(label, digits)
                )
                rows.append(line(words, first=not index))
            if totals:
                rows.append(line(random.choice(("Total", "TOTAL", f"Total {self.words.phrase(1, 3)}")), total=True))
        typed = self.rules in ("none", "header") and not period and longest < 9 and chance(0.45)
        return self.finished(rows, top, stub, period, typed=typed, wraps=longest == 9 and not typed)

    def records(self, room: float, count: int) -> Table:
        random, chance = self.random, self.chance
        width = min(max(2, int(room / self.size / 9)), random.choice((2, 2, 3, 3, 4, 4, 5, 6)))
        kinds = [random.choice(TEXTS[:-3] if not at else TEXTS + FIGURES[:5]) for at in range(width)]
        if self.rules == "none":  # With no rules at all, prose in columns is no table.
            kinds = [kind.replace("sentence", "phrase") for kind in kinds]
        digits = [random.randint(2, 7) for _ in kinds]
        named = kinds[0] in ("name", "phrase", "code") and chance(0.3)
        rows = self.header(kinds, "left", 0, 0) if chance(0.92) or not named else []
        top, blanks, fields = len(rows), random.choice((0, 0, 0.15)), self.rules == "grid" and chance(0.12)
        align = random.choice(("left", "left", "left", "center"))
        for _ in range(min(count, 8 if "sentence" in kinds else count)):
            row: Row = []
            for at, (kind, size) in enumerate(zip(kinds, digits, strict=True)):
                value = "" if at and (fields or chance(blanks)) else self.words.value(kind, size)
                text = self.text(value, align="right" if kind in FIGURES else align, bold=named and not at)
                row.append(Cell(text, "Row" if named and not at else "", field=fields and bool(at)))
            rows.append(row)
        plain = not {"sentence", "address"} & set(kinds)
        return self.finished(rows, top, 0, 0, typed=plain and self.rules == "none" and chance(0.5), wraps=True)

    def header(self, kinds: list[str], align: str, stub: int, period: int) -> list[Row]:
        random = self.random
        dark = self.ground is not None and sum(self.ground) < 300
        look = {"bold": self.bold_header, "ground": self.ground, "colour": WHITE if dark else BLACK}
        align = align if self.header_align == "same" else self.header_align
        stacked = self.chance(0.5)

        def cell(words: str, **more) -> Cell:
            words = words.upper() if self.case == "upper" else words
            own = {"align": align, "underline": self.underlined} | look | more
            return Cell(self.text(words, **own), "Column")

        names = self.words.heads(kinds[stub:])
        if stub and self.chance(0.1):
            names = [f"${5 * at},000– {5 * at + 4},999" if at > 1 else name for at, name in enumerate(names)]
        elif stub and self.chance(0.15):
            names = [f"{name} {random.choice(('($)', '(000s)', '%', '2024', '(1)'))}" for name in names]
        if period and self.chance(0.7):
            names = [names[at % period] for at in range(len(names))]
        names = [name.replace(" ", "\n", random.randint(1, 3)) if stacked and stub else name for name in names]
        corner = [cell(random.choice(("", "Description", self.words.phrase(1, 3))), align="left") for _ in range(stub)]
        lower: Row = [*corner, *map(cell, names)]
        if not period:
            return [lower]
        upper: Row = [cell("") for _ in lower]
        start = stub + (len(names) % period if self.chance(0.5) else 0)
        group_align, short = random.choice(("center",) * 6 + ("left",)), self.chance(0.6)
        while start + 1 < len(lower):
            span = min(period if self.chance(0.85) else random.randint(2, 5), len(lower) - start)
            if self.chance(0.9):
                group = cell(self.words.phrase(1, 1 if short else span), align=group_align)
                group.columns = span
                upper[start : start + span] = [group, *[None] * (span - 1)]
            start += span
        for at, (above, below) in enumerate(zip(upper, lower, strict=True)):
            if above and below and not above.text.text:
                upper[at], lower[at], below.rows = below, None, 2
        if len(lower) < stub + 2 * period or any(each and each.rows > 1 for each in upper[stub:]) or self.chance(0.8):
            return [upper, lower]
        top = cell(self.words.phrase(2, 5), align="center")
        top.columns = len(lower) - stub
        for each in filter(None, upper[:stub]):
            each.rows = 3
        return [[*upper[:stub], top, *[None] * (top.columns - 1)], [*[None] * stub, *upper[stub:]], lower]

    def finished(self, rows: list[Row], top: int, stub: int, period: int, *, typed: bool, wraps: bool) -> Table:
        rules = self.rules
        for _ in range(self.random.randint(1, 3) if top and rules == "grid" and self.chance(0.2) else 0):
            title = self.text(
                self.words.phrase(2, 6), bold=True, align="center", ground=self.random.choice(_GROUNDS[:4])
            )
            rows.insert(0, [Cell(title, "Column", columns=len(rows[0])), *[None] * (len(rows[0]) - 1)])
            top += 1
        last = len(rows) - 1
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if cell is None:
                    continue
                closes_header = y < top == y + cell.rows
                level = "t" * (y == 0) + "b" * (closes_header or y == last or (y < top and cell.columns > 1))
                sides = "l" * (x == 0) + "r" * (x + cell.columns == len(row))
                cell.borders += {
                    "none": "",
                    "header": "b" * (y < top),
                    "book": level,
                    "rows": "tb",
                    "grid": "tblr",
                    "columns": level + "lr",
                    "frame": level + sides + "tblr" * (y < top and bool(period)),
                    "groups": level + "l" * (x >= max(stub, 1) and (x - stub) % (period or 1) == 0),
                }[rules]
                if self.striped and y >= top and y % 2:
                    cell.text.ground = (238, 238, 238)
        random = self.random
        if top < len(rows) and self.rules in ("none", "header", "book") and self.chance(0.25):
            gap = random.choice((0.6, 1.2, 2.2))
            for cell in filter(None, rows[top]):
                cell.text.before = gap
        return Table(
            rows,
            typed,
            random.choice((0, 0, 1, 1, 0.8)),
            self.padding,
            self.valign if stub or self.valign != "bottom" else "top",
            random.choice(("bottom", "bottom", "middle", "top")),
            self.chance(0.7),
            wraps,
            self.chance(0.3),
            random.choice((0.3, 0.5, 1, 1, 2)),
            random.uniform(-0.25, 0.25) * self.chance(0.1),
        )
