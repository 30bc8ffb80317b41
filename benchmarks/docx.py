"""A Word scan with every rule, against unzipping and parsing the same file: `python -m benchmarks.docx`."""

import random
import re
import sys
from collections.abc import Callable, Iterator

from benchmarks.documents import against_bare_parse
from benchmarks.harness import Verdicts
from preflight.engines.docx.engine import scan
from tests.docx.builder import BULLET, docx, heading, link, p, picture, run, table, val
from tests.docx.scanning import EVERY_RULE

WORDS = re.findall(
    r"\w+",
    """the council and the public library of a city will review each plan for parks roads water housing and schools
    that residents have asked about in meetings during this year with staff who report on costs to the board""",
)
# Intake takes 500.
PAGES = 490


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS, k=count))


def plain(chance: random.Random) -> Iterator[str]:
    """The least markup that a page can have, as a script writes it, so the floor is at its lowest."""
    yield heading(words(chance, 4).title(), 2)
    for _ in range(7):
        yield p(words(chance, 75).capitalize() + ".")


def report(chance: random.Random) -> Iterator[str]:
    """As Word saves an edited report: text in many runs, a list, a table, a picture, a link, and some faults."""
    font = '<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>' + val("sz", 22) + val("szCs", 22)
    yield heading(words(chance, 4).title(), 2)
    for _ in range(4):
        runs = [run(words(chance, 8) + " ", font + chance.choice(["", "", "", "<w:b/>", "<w:i/>"])) for _ in range(6)]
        yield p(*runs, link(words(chance, 3)), ".", properties=f'<w:spacing w:after="120"/><w:rPr>{font}</w:rPr>')
    for _ in range(3):
        yield p(run(words(chance, 9), font), properties=BULLET)
    yield p(picture(words(chance, 8) if chance.random() < 0.8 else None))
    yield from (table_of(chance, 5, font), p(run(words(chance, 12), val("color", chance.choice(["999999", "333333"])))))


def tables(chance: random.Random) -> Iterator[str]:
    yield from (heading(words(chance, 4).title(), 2), table_of(chance, 26, val("sz", 20)))


def table_of(chance: random.Random, rows: int, font: str) -> str:
    cells = [[p(run(words(chance, 2), font)) for _ in range(4)] for _ in range(rows)]
    return table(*cells, header=chance.random() < 0.8)


def document(page: Callable[[random.Random], Iterator[str]], pages: int) -> bytes:
    """Of about that many pages by the engine's own estimate."""

    def build(units: int) -> bytes:
        chance = random.Random(1)
        body = "".join(block for _ in range(units) for block in page(chance))
        if page is not plain:
            body = re.sub(r"<(w:[pr]|w:tr)>", lambda tag: f'<{tag[1]} w:rsidR="00{chance.getrandbits(8):06X}">', body)
        return docx(heading("Annual report"), body)

    return build(pages * 50 // (scan(build(50), EVERY_RULE).page_count or 1))


def main() -> int:
    check = Verdicts()

    def seconds(page: Callable[[random.Random], Iterator[str]], title: str, pages: int, copies: int) -> float:
        title, data = f"{pages} pages of {title}", document(page, pages)
        return against_bare_parse(check, title, data, "docx", copies=copies, most=8, megabytes=500)

    growth = seconds(report, "a report", PAGES, 6) / seconds(report, "a report", PAGES // 10, 60)
    check(growth <= 14, f"Ten times the pages take {growth:.1f} times as long (at most 14)")
    seconds(tables, "tables", PAGES, 4)
    seconds(plain, "plain text", PAGES, 80)
    return check.status


if __name__ == "__main__":
    sys.exit(main())
