"""A Word scan with every rule, against unzipping and parsing the same file: `python -m benchmarks.docx`."""

import gc
import io
import random
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator

from lxml import etree

from preflight.engines.docx.engine import scan
from tests.docx.builder import BULLET, docx, heading, link, p, picture, run, table, val
from tests.docx.scanning import EVERY_RULE

WORDS = re.findall(
    r"\w+",
    """the council and the public library of a city will review each plan for parks roads water housing and schools
    that residents have asked about in meetings during this year with staff who report on costs to the board""",
)
REPEATS = 5
PEAK_MEMORY = """
import sys
from pathlib import Path
from preflight.engines.docx.engine import scan
from tests.docx.scanning import EVERY_RULE
scan(Path(sys.argv[1]).read_bytes(), EVERY_RULE)
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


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


def unzip_and_parse(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                etree.fromstring(archive.read(name))


def least_times(data: bytes) -> tuple[float, float]:
    """CPU seconds of the floor and of the scan, taken in turns."""
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(REPEATS):
        for work, taken in zip((unzip_and_parse, lambda file: scan(file, EVERY_RULE)), times, strict=True):
            gc.collect()
            start = time.process_time()
            work(data)
            taken.append(time.process_time() - start)
    return min(times[0]), min(times[1])


def peak_megabytes(data: bytes) -> int:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, file.name])) // 1024


def main() -> None:
    # As in the sandbox, where every scan runs.
    gc.set_threshold(200_000, 20, 100)
    print("document  pages  floor ms  scan ms  ratio  peak MB  time a page, 500 against 50")
    for page in (report, tables, plain):
        small, large = document(page, 50), document(page, 500)
        small_pages, pages = (scan(data, EVERY_RULE).page_count or 1 for data in (small, large))
        floor, taken = least_times(large)
        small_floor, small_taken = least_times(small)
        # A larger tree fits the processor's cache less well, which slows the floor too.
        growth, floor_growth = (ratio * small_pages / pages for ratio in (taken / small_taken, floor / small_floor))
        print(
            f"{page.__name__:8} {pages:6} {floor * 1000:9.0f} {taken * 1000:8.0f} {taken / floor:6.1f}"
            f" {peak_megabytes(large):8} {growth:6.2f} (floor {floor_growth:.2f})"
        )


if __name__ == "__main__":
    main()
