"""Ledgers, agendas, minutes, rules, forms, letters and newsletters."""

from dataclasses import replace
from random import Random

from training.pages.parts import BLACK, WHITE, Beside, Blanks, Columns, Paper, Part, Picture, Text
from training.pages.tables import Tables
from training.pages.words import Words

FONTS = ("Liberation Serif", "Liberation Sans", "Carlito", "Caladea", "DejaVu Sans", "Open Sans", "Liberation Mono")
_COLOURS = (BLACK,) * 6 + ((31, 56, 100), (46, 116, 181), (150, 30, 30), (20, 100, 60))
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()  # noqa: SIM905
_COUNTS = (
    "{n}.",
    "{n}.",
    "{n})",
    "({n})",
    "{A}.",
    "{a}.",
    "{a})",
    "({a})",
    "{I}.",
    "({i})",
    "{p}.{n}",
    "{p}.3.{n}",
    "{n} §",
)
_GENRES = ("ledger", "agenda", "report", "rules", "form", "newsletter", "slides")
_BULLETS = ("•", "•", "•", "-", "–", "o", "▪", "*")


class Author:
    """Has one house style, and writes one document in it."""

    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.words, self.tables = Words(random), Tables(random)
        pick, chance = random.choice, self.tables.chance
        self.chance = chance
        self.paper = Paper(
            font=random.choices(FONTS, (5, 5, 3, 1, 1, 1, 2))[0],
            other_font=pick(FONTS[:-1]),
            size=pick((9, 10, 10, 11, 11, 12, 12)),
            leading=pick((1.1, 1.15, 1.15, 1.2, 1.22, 1.3, 1.45, 2 if chance(0.3) else 1.2)),
            margin=pick((36, 54, 54, 72, 72, 90)),
        )
        self.typewritten = self.paper.font == "Liberation Mono"
        indented = chance(0.22)
        gap = pick((0, 0, 1.15)) if indented else pick((0.5, 0.7, 0.9, 1.15, 1.15))
        self.body = Text(
            "", align=pick(("left",) * 3 + ("justify",)), first_indent=pick((1.5, 3)) * indented, after=gap
        )
        self.headings = [self._heading_style(level) for level in range(3)]
        self.case = [pick(("title", "title", "sentence", "upper")) for _ in range(3)]
        self.numbering = pick(("", "", "", "{n}.", "{I}.", "Section {n}.", "{n}", "ARTICLE {I}"))
        self.colon, self.counter = ":" * chance(0.2), 0

    def _heading_style(self, level: int) -> Text:
        pick, chance = self.random.choice, self.chance
        size = 1 if self.typewritten else pick(((1.1, 1.3, 1.5, 2, 2.4), (1, 1, 1, 1.1, 1.2, 1.4), (1, 1, 1.1))[level])
        style = Text("", "H", size, bold=chance(0.75) and not self.typewritten, before=pick((0.3, 0.6, 1)))
        style.after = pick((0, 0.2, 0.5, 0.5, 1)) if level else pick((0.3, 0.8, 1.2))
        style.underline, style.italic = chance(0.2), level == 2 and chance(0.4)
        style.align = "center" if chance((0.6, 0.18, 0.03)[level]) else "left"
        if not self.typewritten:
            style.colour, style.other_font = pick(_COLOURS), chance(0.25)
            style.tracking, style.rule_below = pick((0.15, 0.3, 0.5)) * chance(0.05), chance(0.08)
            if level == 1 and chance(0.1):
                style.ground, style.colour = pick((((31, 56, 100), WHITE), ((225, 225, 225), BLACK)))
        return style

    def heading(self, level: int) -> Text:
        style = self.headings[level]
        plain = style.size < 1.15 and not (style.bold or style.underline or style.italic or style.ground)
        text = self.words.phrase(1, self.random.choice((2, 3, 5, 5, 12)), "upper" if plain else self.case[level])
        heading = replace(style, text=text + self.colon * bool(level))
        if level == 1 and self.numbering:
            self.counter += 1
            heading.marker, heading.hang = self._count(self.numbering, self.counter), 3 * (len(self.numbering) < 6)
            heading.hang *= style.align == "left"
        return heading

    def _count(self, form: str, number: int) -> str:
        letter, roman = chr(97 + (number - 1) % 26), _ROMAN[(number - 1) % 20]
        return form.format(n=number, a=letter, A=letter.upper(), i=roman, I=roman.upper(), p=self.counter or 1)

    def paragraph(self, most: int = 5) -> Text:
        lead = ""
        if self.chance(0.1):
            lead = self.random.choice(("WHEREAS,", self.words.phrase() + ".", self.words.phrase() + ":"))
        return replace(self.body, text=self.words.prose(most), lead=lead)

    def listing(self, depth: int = 0, short: bool = False) -> list[Part]:
        random = self.random
        form, hang = random.choice(_COUNTS + _BULLETS), random.choice((0, 0, 1.6, 1.8, 1.8, 2.5, 3.3, 3.3, 5, 7))
        hang = max(hang, 3) if hang and len(form) > 4 else hang
        indent, after = 2.5 * depth + random.choice((0, 1.5, 3)), random.choice((0, 0, 0.3, self.body.after))
        short, timed, parts = short or self.chance(0.4), short and self.chance(0.1), []
        for number in range(1, random.randint(3, 8 - 2 * depth)):
            text = self.words.phrase(1, 7, self.case[2]) if short else self.words.prose(2)
            tail = self.words.value("time") if timed else ""
            marker = self._count(form, number)
            parts.append(Text(text, "LI", marker=marker, hang=hang, indent=indent, after=after, tail=tail))
            if depth < 2 and self.chance(0.12):
                parts += self.listing(depth + 1, short)
        parts[-1].after = max(self.body.after, 0.4)
        return parts

    def lines(self, texts: list[str], **look) -> list[Part]:
        return [Text(text, after=1.0 * (text is texts[-1]), **look) for text in texts]

    def pairs(self) -> list[Part]:
        """As in the head of a memo. They line up, and are no table."""
        hang, bold = self.random.choice((0, 0, 7, 10)), self.chance(0.6)
        parts = []
        for _ in range(self.random.randint(2, 5)):
            label = self.words.phrase(1, 1, self.case[2]) + ":"
            value = self.words.value(self.random.choice(("name", "date", "phrase", "sentence")))
            parts.append(Text(value, lead=label) if bold and not hang else Text(value, marker=label, hang=hang))
        parts[-1].after = 1
        return parts

    def masthead(self) -> list[Part]:
        words, title = self.words, self.heading(0)
        details = [
            words.value("date", 2),
            *words.value("address").split("\n"),
            words.value("phone"),
            words.phrase(3, 6),
        ]
        lines = self.lines(details[: self.random.randint(1, 5)], align=title.align, bold=self.chance(0.3))
        titles = [title]
        if self.chance(0.45):  # As towns head a notice or an ordinance: in the body's size, on several lines.
            title = replace(title, size=self.random.choice((1, 1, 1.1, 1.2)), align="center", before=0, tracking=0)
            title.after = self.random.choice((0, 0.5, 1))
            texts = [
                f"ORDINANCE NO. {words.value('code', 4)}",
                words.phrase(2, 4, "upper"),
                words.phrase(5, 18, "upper"),
            ]
            titles = [replace(title, text=text) for text in texts[self.random.randint(0, 1) :]]
            titles[-1].after, lines = 1, lines * self.chance(0.5)
        parts = [*titles, *lines] if self.chance(0.7) else [*lines, *titles]
        if self.chance(0.3):
            return [Beside([[Picture(5, 5)], parts], [1, 5])]
        if self.chance(0.2):
            people = [self.lines([words.name() for _ in range(3)], size=0.8, align=side) for side in ("left", "right")]
            return [Beside([people[0], parts, people[1]], [1, 3, 1])]
        return parts

    def table(self, room: float, rows: int) -> list[Part]:
        random, parts = self.random, []
        if self.chance(0.35):
            caption = f"Table {random.randint(1, 30)}. {self.words.phrase(3, 12)}"
            parts.append(Text(caption, "Caption", bold=self.chance(0.7), after=0.3, align=self.headings[0].align))
        if self.chance(0.15):
            parts.append(Text(f"({self.words.phrase(2, 4, 'sentence')})", size=0.9, align=self.headings[0].align))
        if self.chance(0.12):
            look = {"ground": (30, 30, 30), "colour": WHITE} if self.chance(0.5) else {"bold": True}
            parts += [Text(self.words.phrase(2, 5), align="center")] * self.chance(0.5)
            parts.append(Text(self.words.phrase(1, 4), "H", align=random.choice(("left", "center")), **look))
        parts.append(table := self.tables.any(room, rows))
        if self.chance(0.25):
            table.after = 0.2
            parts.append(Text(random.choice(("Source: ", "Note: ", "* ")) + self.words.prose(2), size=0.8, after=1.2))
        return parts

    def chart(self, width: float) -> Picture:
        step, form = self.random.choice((0.2, 5, 20, 1000)), self.random.choice(("{:,g}", "{:.2f}", "${:,g}", "{:g}%"))
        scale = [form.format(step * at) for at in range(self.random.randint(4, 9))]
        names = [name[:4] for name in self.words.heads(["count"] * self.random.randint(3, 9))]
        return Picture(width, width * 0.55, [[Text(each, "Figure", 0.7) for each in own] for own in (scale, names)])

    def signatures(self) -> list[Part]:
        names = (["_" * 24, self.words.name(), self.words.phrase(1, 2)] for _ in range(2))
        return [Beside([self.lines(each) for each in names], [1, 1])]

    def contents(self) -> list[Part]:
        page, leader, parts = 0, self.chance(0.75), [self.heading(1)]
        for _ in range(self.random.randint(4, 14)):
            page += self.random.randint(0, 4)
            indent = self.random.choice((0, 0, 1.5))
            parts.append(
                Text(self.words.phrase(1, 6), "TOCI", tail=str(page + 1), leader=leader, indent=indent, after=0.3)
            )
        return parts

    def blanks(self) -> list[Part]:
        random = self.random
        style, interactive = random.choice(("line", "line", "under", "box", "tick")), self.chance(0.6)
        parts: list[Part] = []
        for _ in range(random.randint(2, 6)):
            if style == "tick":
                parts.append(Text(self.words.sentence(5, 18)[:-1] + "?", after=0.2))
            colon, size = ":" * (style == "line"), 0.8 if style in ("box", "under") else 1
            labels = [Text(self.words.phrase(1, 3) + colon, size=size) for _ in range(random.randint(1, 3))]
            parts.append(Blanks(labels, style, interactive))
        return parts

    def section(self, room: float, weights: tuple[float, ...]) -> list[Part]:
        random = self.random
        makers = (
            lambda: [self.paragraph()],
            self.listing,
            lambda: self.table(room, random.randint(2, 12)),
            self.pairs,
            self.blanks,
            lambda: [self.heading(2), self.paragraph(3)],
            lambda: [self.chart(min(room, 26)), Text(f"Figure 2. {self.words.phrase(3, 8)}", "Caption", 0.9, after=1)],
            lambda: (
                [Beside([self.listing(2, short=True) for _ in range(2)], [1, 1])] if room > 35 else [self.paragraph()]
            ),
            lambda: [replace(self.paragraph(1), bold=self.chance(0.6), italic=self.chance(0.3), lead="")],
        )
        return [
            self.heading(1),
            *(part for _ in range(random.randint(1, 3)) for part in random.choices(makers, weights)[0]()),
        ]

    def ledger(self, room: float) -> list[Part]:
        parts: list[Part] = []
        if self.chance(0.25):  # What a report writer prints above its table.
            count = self.random.randint(2, 3)
            parts.append(Beside([self.pairs() for _ in range(count)], [1] * count))
        for _ in range(self.random.randint(1, 3)):
            parts += [self.heading(1)] * self.chance(0.6)
            if room > 48 and self.chance(0.22):
                halves = [self.table(room / 2.2, self.random.randint(4, 16)), self.table(room / 2.2, 8)]
                if self.chance(0.4):
                    halves = [[self.tables.figures(room / 2.2, 10)] for _ in range(2)]
                    halves[1][0].valign = halves[0][0].valign
                elif self.chance(0.4):
                    halves[self.chance(0.5)] = [self.paragraph(3), self.paragraph(3)]
                elif self.chance(0.5):
                    halves[self.chance(0.8)] = [self.chart(room / 2.3) for _ in range(2)]
                parts.append(Beside(halves, [1, 1], self.random.choice((1.5, 2.5, 4, 6))))
            else:
                parts += self.table(room, self.random.choice((4, 8, 14, 22, 34)))
            parts += [self.paragraph(2)] * self.chance(0.25)
        return parts

    def agenda(self, room: float) -> list[Part]:
        parts: list[Part] = []
        timed = self.chance(0.25)
        for _ in range(self.random.randint(4, 10)):
            parts.append(heading := self.heading(1))
            if heading.align == "left" and timed:
                heading.tail = self.words.value("time")
            roll = self.random.random()
            parts += self.listing(short=True) if roll < 0.5 else [self.paragraph(2)] if roll < 0.75 else []
            parts += self.pairs() if self.chance(0.12) else self.table(room, 4) if self.chance(0.08) else []
        return self.listing(short=True) + parts if self.chance(0.3) else parts

    def newsletter(self, room: float) -> list[Part]:
        random, weights = self.random, (8, 2, 0.7, 0, 0, 1, 1, 0, 0.5)
        roll, count = random.random(), random.choice((2, 2, 3))
        if roll < 0.4:
            return [Columns([part for _ in range(6) for part in self.section(room / count - 2, weights)], count)]
        if roll < 0.6:
            side = [replace(self.heading(1), before=0, align="left") for _ in range(7)]
            return [Beside([[each], [self.paragraph(3) for _ in range(random.randint(1, 2))]], [1, 3]) for each in side]
        if roll < 0.8:
            people = [
                line for _ in range(7) for line in self.lines([self.words.name(), self.words.phrase(1, 2)], size=0.85)
            ]
            main = [part for _ in range(2) for part in self.section(room * 0.7, weights)]
            return [Beside([people, main], [1, 3.5], ruled=self.chance(0.5))]
        framed = self.chance(0.4)
        bodies = (lambda: [self.paragraph(2)], lambda: self.listing(2), lambda: self.table(room / count, 3))
        cards = ([[self.heading(1), *random.choices(bodies, (3, 3, 1))[0]()] for _ in range(count)] for _ in range(3))
        return [Beside(row, [1] * count, framed=framed) for row in cards]

    def slides(self, room: float) -> list[Part]:
        parts: list[Part] = []
        title = replace(self.headings[0], size=self.random.choice((1.1, 1.3, 1.6, 2)), before=0, after=0.8)
        for _ in range(4):
            parts.append(replace(title, text=self.words.phrase(1, 6, self.case[0]), new_page=True))
            roll = self.random.random()
            if roll < 0.25:
                parts.append(Beside([[self.heading(2), *self.listing(2, short=True)] for _ in range(2)], [1, 1]))
            else:
                parts += self.table(room, 4) if roll < 0.4 else [self.paragraph(1), *self.listing(1, short=True)]
        return parts

    def write(self) -> Paper:
        random, paper = self.random, self.paper
        genre = random.choices(_GENRES, (7, 3.5, 3, 2, 2, 3, 1))[0]
        if genre == "slides":
            paper.size, paper.leading, paper.margin = random.choice((16, 18, 22)), 1.2, 45
        paper.landscape = genre == "slides" or (genre == "ledger" and self.chance(0.3))
        if genre == "ledger":
            paper.leading = min(paper.leading, 1.45)
        room = ((792 if paper.landscape else 612) - 2 * paper.margin) / paper.size / (1.2 if self.typewritten else 1)
        paper.parts = self.masthead() if self.chance(0.85) else []
        weights = {
            "report": (8, 2, 3, 0.5, 0, 2, 1, 0.5, 0.5),
            "rules": (5, 5, 0.5, 0.5, 0, 1, 0, 0, 0.5),
            "form": (2, 1, 1, 0.5, 6, 0, 0, 0, 1),
        }.get(genre)
        if genre == "report" and self.chance(0.3):
            paper.parts += self.contents()
        if weights:
            paper.parts += [part for _ in range(random.randint(3, 7)) for part in self.section(room, weights)]
        else:
            paper.parts += getattr(self, genre)(room)
        paper.parts += self.signatures() if self.chance(0.25) else []
        for place in random.sample(
            ("top-left", "top-center", "top-right", "bottom-left", "bottom-right"), random.randint(0, 3)
        ):
            text = random.choice((self.words.phrase(2, 4), self.words.value("date"), self.words.phrase(2, 3, "upper")))
            paper.running[place] = Text(text, "Furniture", random.choice((0.75, 0.85, 1)), bold=self.chance(0.2))
        if self.chance(0.7):
            place = random.choice(("bottom-center", "bottom-center", "bottom-right", "top-right"))
            paper.running[place] = Text(random.choice(("#", "#", "Page #", "- # -", "Page # of 4")), "Furniture", 0.9)
        return paper
