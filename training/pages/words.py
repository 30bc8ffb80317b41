"""Made-up words and figures. The models see their shape, and not their sense."""
# ruff: noqa: SIM905

from random import Random

NOUNS = """
account agreement allowance amendment appeal application assessment audit authority balance benefit board bond bridge
budget building business capital cemetery centre charge claim clerk commission committee community compensation
construction contract council county court credit debt department deposit development district drainage education
election employee engineering equipment estate expense facility fee finance fire fund grant hall health hearing
highway housing improvement income inspection insurance interest land law lease levy library licence loan maintenance
management meeting member notice office officer operation ordinance park payment pension permit plan police policy
program project property rate record recreation refund rent repair report reserve resident resolution revenue review
road safety salary school service sewer staff street supply survey system tax town traffic training transfer travel
utility vehicle wage waste water work zone
""".split()
ADJECTIVES = """
annual administrative current deferred eligible federal final general gross legal local municipal net new other prior
private professional proposed public regional regular residential restricted special state temporary
""".split()
VERBS = """
adopt approve authorize consider cover discuss exceed file include issue provide receive reduce require review submit
was is are has shall may will approved reported noted moved stated received
""".split()
SMALL = """
the the the of of and and to to in for a on by with at from or that as be not this any each
""".split()
MONTHS = """
January February March April May June July August September October November December
""".split()
_SYLLABLES = """
an bel cor dun el far gil hol in kel lan mar nor os pen ros sel ton ul van wick ber ley son
""".split()
_HEADS = """
Actual Budget Amount Balance Total Estimate Percent Number Rate Change Variance Adopted Proposed Cost Count Average
Median Share Units Votes Debit Credit Male Female Revised Projected Fee Hours YTD Encumbered
""".split()
FIGURES = (
    "money",
    "money",
    "cents",
    "cents",
    "count",
    "count",
    "small",
    "decimal",
    "percent",
    "signed",
    "range",
    "time",
)
TEXTS = ("name", "name", "phrase", "phrase", "sentence", "date", "code", "word", "tick", "phone", "address")


class Words:
    def __init__(self, random: Random) -> None:
        self.random = random

    def proper(self) -> str:
        return "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 3))).title()

    def name(self) -> str:
        return f"{self.proper()} {self.proper()}"

    def phrase(self, least: int = 1, most: int = 4, case: str = "title") -> str:
        pick, count = self.random.choice, self.random.randint(least, most)
        words = [pick(ADJECTIVES if index == 0 < count - 1 and pick((0, 1)) else NOUNS) for index in range(count)]
        for index in range(1, count - 1, 2):
            if self.random.random() < 0.5:
                words[index] = pick(("and", "of", "for", "to", "&", "from"))
        if case == "title":
            return " ".join(word if word in SMALL else word.title() for word in words)
        return " ".join(words).upper() if case == "upper" else " ".join(words).capitalize()

    def sentence(self, least: int = 6, most: int = 26) -> str:
        random, words = self.random, []
        for _ in range(random.randint(least, most)):
            roll = random.random()
            if roll < 0.88:
                word = random.choice(SMALL if roll < 0.38 else NOUNS if roll < 0.68 else VERBS + ADJECTIVES)
            else:
                word = (
                    self.phrase(1, 3) if roll < 0.96 else self.value(random.choice(("money", "date", "small", "code")))
                )
            words.append(word + "," * (random.random() < 0.06))
        text = " ".join(words).rstrip(",")
        return text[0].upper() + text[1:] + "."

    def prose(self, most: int = 5) -> str:
        return self.random.choice((" ", " ", " ", "\xa0 ")).join(
            self.sentence() for _ in range(self.random.randint(1, most))
        )

    def head(self, kind: str) -> str:
        random = self.random
        if kind in TEXTS:
            return random.choice(
                ("Name", "Description", "Date", "Status", "Location", self.phrase(1, 3), self.phrase())
            )
        year = random.randint(1990, 2030)
        pair = f"{random.choice(_HEADS)} {random.choice(NOUNS).title()}"
        return random.choice(
            (random.choice(_HEADS), pair, self.phrase(1, 4), f"{year} {random.choice(_HEADS)}", "% Chg")
        )

    def heads(self, kinds: list[str]) -> list[str]:
        year, roll = self.random.randint(1990, 2025), self.random.random()
        if kinds[0] in TEXTS or roll > 0.35:
            return [self.head(kind) for kind in kinds]
        form = self.random.choice(
            ("{0}", "{0}", "FY {0}", "{0}-{1}", "{2}", "12/31/{0}", "Under {3}", "{4}", "{0} Actual")
        )
        return [
            form.format(year + at, (year + at + 1) % 100, MONTHS[at % 12][:3], 5 * at + 5, at + 1)
            for at in range(len(kinds))
        ]

    def value(self, kind: str, digits: int = 5) -> str:
        random = self.random
        number = int(10 ** random.uniform(max(digits - 3, 0), digits))
        hour = f"{random.randint(1, 12)}:{random.randrange(60):02}"
        month, day, year = random.randint(1, 12), random.randint(1, 28), random.randint(1990, 2030)
        makers = {
            "money": lambda: f"${number:,}" + ".00" * (digits % 2),
            "cents": lambda: f"{number:,}.{random.randrange(100):02}",
            "count": lambda: f"{number:,}",
            "small": lambda: str(random.randint(0, 120)),
            "decimal": lambda: f"{random.uniform(0, 100):.{digits % 3 + 1}f}",
            "percent": lambda: f"{random.uniform(-20, 100):.1f}%",
            "signed": lambda: random.choice(("{:,}", "{:,}", "({:,})" if digits % 2 else "-{:,}")).format(number),
            "range": lambda: f"{number % 90 + 0.25:.2f} - {number % 90 + 1.5:.2f}",
            "time": lambda: hour + ("", " am", "p", " p.m.")[digits % 4],
            "date": lambda: f"{month}/{day}/{year}" if digits % 2 else f"{MONTHS[month - 1]} {day}, {year}",
            "code": lambda: ("{0}-{1}", "{0}", "{0}-{1}-{0}.000", "A-{1}")[digits % 4].format(number % 900 + 100, day),
            "name": self.name,
            "phrase": lambda: self.phrase(1, 5, ("title", "sentence", "upper")[digits % 3]),
            "sentence": lambda: self.sentence(4, 8 + 5 * digits),
            "word": lambda: random.choice(("Present", "Absent", "Yes", "No", "Approved", "Open", "N/A")),
            "tick": lambda: random.choice(("X", "", "")),
            "phone": lambda: f"(555) 555-01{random.randrange(100):02}",
            "address": lambda: f"{number % 9000} {self.proper()} Road\n{self.proper()}, {number % 80000 + 10000}",
        }
        return makers[kind]()
