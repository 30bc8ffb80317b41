"""The questions of many files, as one workbook or CSV file."""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import cast

from preflight.assessment.records import Place
from preflight.platform.serial import plain, well_formed
from preflight.repair.contract import Guess, Question
from preflight.reports.csv_report import write_table
from preflight.reports.wording import where_in

# With their widths in characters. Only `id` and `answer` are read back.
COLUMNS = {
    "id": 20, "kind": 10, "picture": 34, "prompt": 44, "answer": 44, "suggestion": 30, "reading": 50,
    "nearby_text": 50, "place": 16, "files": 8, "file": 36,
}  # fmt: skip
_MOST_FILES_NAMED = 5
_PICTURE_PX, _STORED_PX = (230, 150), (320, 240)
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f]")
_MAX_CELL = 32_000
_HELP = (
    "Write each answer in the column “answer”. You may leave any empty, and come back to it.",
    "alt_text: say what the picture tells the reader. Answer decorative if it tells nothing.",
    "title, label, link_text, name: write the words that a screen reader should speak.",
    "language: write its code, such as en-US or es.",
    "check: compare the picture with “reading”, which is what a screen reader says there. Answer yes or no.",
    "Where a check asks for it, you may write the right text instead. It is then read in place of “reading”.",
    "confirm: check the guesses that “reading” lists. Answer yes if they are right, or no to be asked instead.",
    "A suggestion is never applied by itself. Copy it to “answer” if it is right.",
    "A picture that is in several files is asked about once, and the answer goes into all of them.",
    "Then run the same command again, with --answers and this file.",
)


@dataclass(slots=True)
class Asked:
    question: Question
    files: list[str] = field(default_factory=list)


class Questionnaire:
    """Each question once, with the files that ask it."""

    def __init__(self) -> None:
        self.asked: dict[str, Asked] = {}

    def add(self, file: str, questions: Iterable[Question]) -> None:
        for question in questions:
            self.asked.setdefault(question.id, Asked(question)).files.append(file)

    def rows(self, answered: Mapping[str, Mapping[str, str]]) -> list[tuple[dict[str, str], bytes | None]]:
        """The open questions, those that most files ask first; then the `answered` rows of an earlier sheet."""
        ranked = sorted(self.asked.values(), key=lambda each: (each.question.kind == "confirm", -len(each.files)))
        rows = [
            (_cells(each) | {"answer": answered.get(each.question.id, {}).get("answer", "")}, each.question.picture)
            for each in ranked
        ]
        return rows + [(dict(row), None) for key, row in answered.items() if key not in self.asked]


def place_of(question: Question) -> str:
    at = question.location
    parts = (("page", at.page_number), ("slide", at.slide), ("sheet", at.sheet), ("cells", at.cells))
    return ", ".join(f"{name} {value}" for name, value in (*parts, ("paragraph", at.paragraph)) if value)


def place_of_guess(guess: Guess) -> str:
    place = {name: value for name, value in plain(guess.location).items() if value is not None}
    return ", ".join(
        filter(None, (where_in(cast("Place", place)), guess.location.excerpt and f"“{guess.location.excerpt}”"))
    )


def guess_lines(question: Question) -> list[str]:
    return [
        f"{each.summary}{f' ({each.count:,} times)' * (each.count > 1)} {place_of_guess(each)}".strip()
        for each in question.guesses
    ]


def _cells(asked: Asked) -> dict[str, str]:
    question, files = asked.question, asked.files
    more = [f"and {len(files) - _MOST_FILES_NAMED} more"] if len(files) > _MOST_FILES_NAMED else []
    cells = {
        "id": question.id,
        "kind": question.kind,
        "prompt": question.prompt,
        "suggestion": question.suggestion or "",
        "picture": question.why_no_picture or "",
        "reading": question.reading or "\n".join(guess_lines(question)),
        "nearby_text": question.nearby_text or "",
        "place": place_of(question),
        "files": str(len(files)),
        "file": "\n".join(files[:_MOST_FILES_NAMED] + more),
    }
    return {name: _CONTROLS.sub(" ", well_formed(text))[:_MAX_CELL] for name, text in cells.items()}


def as_csv(rows: list[tuple[dict[str, str], bytes | None]]) -> bytes:
    names, out = [name for name in COLUMNS if name != "picture"], io.BytesIO()
    write_table(names, ([cells.get(name, "") for name in names] for cells, _ in rows), out)
    return out.getvalue()


def _lines(cells: dict[str, str], name: str) -> int:
    return sum(len(line) // COLUMNS[name] + 1 for line in cells.get(name, "").split("\n"))


def as_workbook(rows: list[tuple[dict[str, str], bytes | None]]) -> bytes:
    import xlsxwriter
    from PIL import Image

    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"title": "Questions about your documents"})
        sheet = book.add_worksheet("Questions")
        # As text, an answer such as "1-2" or "=" stays what was typed.
        text_cell = {"text_wrap": True, "valign": "top", "num_format": "@"}
        styles = dict.fromkeys(COLUMNS, book.add_format(text_cell))
        styles["answer"] = book.add_format(text_cell | {"bg_color": "#FFF9DB", "border": 1, "border_color": "#767676"})
        for column, (name, width) in enumerate(COLUMNS.items()):
            sheet.set_column(column, column, width, styles[name] if name != "answer" else styles["id"])
        table = {"columns": [{"header": name} for name in COLUMNS], "style": "Table Style Light 1", "name": "Questions"}
        sheet.add_table(0, 0, max(len(rows), 1), len(COLUMNS) - 1, table | {"banded_rows": False})
        sheet.freeze_panes(1, 0)
        for number, (cells, picture) in enumerate(rows, 1):
            for column, name in enumerate(COLUMNS):
                if text := cells.get(name):
                    sheet.write_string(number, column, text, styles[name])
                else:
                    sheet.write_blank(number, column, None, styles[name])
            if picture:
                # Thousands of large pictures would make a workbook too big to send back.
                image, small = Image.open(io.BytesIO(picture)), io.BytesIO()
                image.thumbnail(_STORED_PX)
                image.convert("RGB").save(small, "JPEG", quality=80)
                width, height = image.size
                scale = min(_PICTURE_PX[0] / width, _PICTURE_PX[1] / height, 1)
                lines = max(_lines(cells, name) for name in ("prompt", "reading", "nearby_text")) + 1
                sheet.set_row_pixels(number, min(max(round(height * scale) + 10, 20 * lines), 400))
                options = {"image_data": small, "x_scale": scale, "y_scale": scale, "object_position": 1}
                options |= {"x_offset": 4, "y_offset": 4, "description": f"What question {cells['id']} is about"}
                sheet.insert_image(number, list(COLUMNS).index("picture"), "picture.jpg", options)
        guide = book.add_worksheet("How to answer")
        guide.set_column(0, 0, 110)
        guide.write_column(0, 0, _HELP)
    return out.getvalue()
