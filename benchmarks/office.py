"""Slides and sheets with every rule, against a bare parse of the same file: `python -m benchmarks.office`."""

import random
import sys

from benchmarks.documents import against_bare_parse
from benchmarks.docx import words
from benchmarks.harness import Verdicts
from tests.office import sheets, slides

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


def main() -> int:
    check = Verdicts()
    against_bare_parse(check, f"{SLIDES} slides", lecture(), "pptx", copies=20, most=8)
    against_bare_parse(check, "A million cells", ledger(0), "xlsx", copies=1, most=3)
    against_bare_parse(check, "A million cells, a tenth of each row blank", ledger(0.1), "xlsx", copies=1, most=3)
    return check.status


if __name__ == "__main__":
    sys.exit(main())
