"""Slides and sheets with every rule, against a bare parse of the same file: `python -m benchmarks.office`.

The ratios compare the engine with the parse, in one process. The installed command's own figures follow each.
"""

import gc
import io
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
from lxml import etree

from benchmarks.docx import unzip_and_parse, words
from benchmarks.harness import Verdicts, tree_megabytes
from tests.office import sheets, slides
from tests.office.fixing import scan

SLIDES, ROWS, COLUMNS = 500, 50_000, 20


def lecture() -> bytes:
    """Bullets in several runs, with a picture, a table or a diagram on most slides, and some faults."""
    chance = random.Random(1)

    def line() -> str:
        looks = ("", "", 'b="1"')
        return "".join(
            slides.run(words(chance, 4) + " ", attributes=f'lang="en-US" dirty="0" {each}') for each in looks
        )

    def extra(number: int) -> str:
        if number % 5 == 0:
            return slides.table(*([words(chance, 2) for _ in range(4)] for _ in range(5)))
        if number % 5 == 1:
            boxes = [(40 + 160 * n, 420, 140, 60) for n in range(4)]
            return "".join(slides.shape(words(chance, 2), box=box, fill=slides.solid("accent1")) for box in boxes)
        return slides.picture(words(chance, 6) if chance.random() < 0.8 else None, (500, 420, 160, 90))

    return slides.deck(
        *(
            slides.slide(slides.title(f"{words(chance, 3)} {n}"), slides.content(*(line() for _ in range(5))), extra(n))
            for n in range(SLIDES)
        )
    )


def ledger(gaps: float) -> bytes:
    """A million filled cells of text, numbers and formulas. With gaps, hardly two rows are alike."""
    chance = random.Random(1)

    def fill(book, sheet) -> None:
        money, pale = book.add_format({"num_format": "0.00;[Red]0.00"}), book.add_format({"font_color": "#999999"})
        sheet.write_row(0, 0, [f"Field {column}" for column in range(COLUMNS)], book.add_format({"bold": True}))
        for row in range(1, round(ROWS / (1 - gaps)) + 1):
            for column in (column for column in range(COLUMNS) if chance.random() >= gaps):
                if column < 6:
                    sheet.write_string(
                        row, column, f"Item {row}" if column == 0 else words(chance, 2), [None, pale][column == 5]
                    )
                elif column == COLUMNS - 1:
                    sheet.write_formula(row, column, f"=G{row + 1}*2", None, row)
                else:
                    sheet.write_number(row, column, chance.randint(-50, 99_999) / 100, [None, money][column < 9])

    return sheets.workbook(fill)


def stream(data: bytes) -> None:
    """Parses the rows and the strings, and looks at none of them."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part, tag in ((sheets.SHEET, "{*}row"), ("xl/sharedStrings.xml", "{*}si")):
            for _, element in etree.iterparse(archive.open(part), tag=tag):
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]


def least_times(data: bytes, floor, repeats: int) -> tuple[float, float]:
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(repeats):
        for work, taken in zip((floor, scan), times, strict=True):
            gc.collect()
            start = time.process_time()
            work(data)
            taken.append(time.process_time() - start)
    return min(times[0]), min(times[1])


def command(data: bytes, suffix: str) -> tuple[float, float]:
    """The seconds that `preflight scan` takes, and the most that all its processes hold together, in MB."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"large.{suffix}")).write_bytes(data)
        start = time.perf_counter()
        process = subprocess.Popen(
            [Path(sys.executable).with_name("preflight"), "scan", path], stdout=subprocess.DEVNULL
        )
        most = 0.0
        while process.poll() is None:
            with suppress(psutil.Error):
                most = max(most, tree_megabytes(process.pid))
            time.sleep(0.05)
    assert process.returncode in (0, 1)
    return time.perf_counter() - start, most


def main() -> int:
    # As in the sandbox, where every scan runs.
    gc.set_threshold(200_000, 20, 100)
    say = Verdicts()
    for name, data, suffix, floor, repeats, most in (
        (f"{SLIDES} slides", lecture(), "pptx", unzip_and_parse, 7, 8),
        ("A million cells", ledger(0), "xlsx", stream, 3, 3),
        ("A million cells, a tenth of each row blank", ledger(0.1), "xlsx", stream, 3, 3),
    ):
        bare, taken = least_times(data, floor, repeats)
        say(taken <= most * bare, f"{name}: {taken:.2f} s, {taken / bare:.1f} times a bare parse (at most {most})")
        seconds, megabytes = command(data, suffix)
        say(megabytes < 300, f"{name}: the command takes {seconds:.1f} s and {megabytes:.0f} MB (under 300)")
    return say.status


if __name__ == "__main__":
    sys.exit(main())
