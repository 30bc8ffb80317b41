"""Reads the answers back, from a workbook or a CSV file as spreadsheets save them."""

import csv
import hashlib
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

from preflight.engines.intake.signatures import container_of
from preflight.repair.contract import DECORATIVE
from preflight.reports.csv_report import FORMULA_STARTS

MAX_ANSWER = 5_000
_HEADER_ROWS = 50
_ID = re.compile(r"q_[0-9a-f]{16}")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff]")
_FORMULA_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!|NULL!)|Err:\d{3}")


class UnusableAnswers(Exception):
    """Its message names the place and the remedy."""


@dataclass(frozen=True, slots=True)
class Answer:
    id: str
    text: str
    place: str  # as in "answers.csv, row 7"
    cells: dict[str, str]  # its whole row, by column


def merge_answers(answers: Iterable[Answer]) -> dict[str, Answer]:
    merged: dict[str, Answer] = {}
    for answer in answers:
        first = merged.setdefault(answer.id, answer)
        if first.text != answer.text:
            raise UnusableAnswers(
                f"The question {answer.id} has conflicting answers: “{first.text[:60]}” ({first.place}) and "
                f"“{answer.text[:60]}” ({answer.place}). Keep one."
            )
    return merged


def read_answers(data: bytes, name: str) -> list[Answer]:
    """The rows that have an answer."""
    return _in_tables(_tables(data, name), name)


def digest_without_answers(data: bytes) -> str:
    """It stays the same when a person only answers, sorts and saves. Anything else that they write changes it."""
    texts: set[str] = set()
    for _, rows in _tables(data, ""):
        header = _header_row(rows)
        answers = None if header is None else list(map(_heading, rows[header])).index("answer")
        texts |= {" ".join(_heading(cell).split()) for row in rows for n, cell in enumerate(row) if n != answers}
    if data.startswith(b"PK\3\4"):
        texts |= {part for part in zipfile.ZipFile(io.BytesIO(data)).namelist() if "comments" in part.lower()}
    return hashlib.sha256(json.dumps(sorted(texts - {""})).encode()).hexdigest()


def _tables(data: bytes, name: str) -> list[tuple[str, list[list[Any]]]]:
    """The content decides between workbook and CSV, not the name."""
    if container_of(data) == "ole":
        raise UnusableAnswers(
            f"{name} is an old or encrypted workbook. Save it as .xlsx with no password, or as “CSV UTF-8”."
        )
    return _sheets(data, name) if data.startswith(b"PK\3\4") else [(name, _csv_rows(_decoded(data, name), name))]


def _in_tables(tables: list[tuple[str, list[list[Any]]]], name: str) -> list[Answer]:
    headed = [(place, rows, header) for place, rows in tables if (header := _header_row(rows)) is not None]
    if not headed:
        raise UnusableAnswers(f"{name} has no row of headings with the columns “id” and “answer”. Put them back.")
    return [answer for table in headed for answer in _answers(*table)]


def _heading(cell: Any) -> str:
    return _UNSEEN.sub("", str(cell or "")).strip().strip("\"'").casefold()


def _header_row(rows: Iterable[list[Any]]) -> int | None:
    headed = ({"id", "answer"} <= set(map(_heading, row)) for row in islice(rows, _HEADER_ROWS))
    return next((number for number, found in enumerate(headed) if found), None)


def _answers(table: str, rows: list[list[Any]], header: int) -> Iterator[Answer]:
    names = list(map(_heading, rows[header]))
    if twice := [name for name in ("id", "answer") if names.count(name) > 1]:
        raise UnusableAnswers(f"{table} has two columns “{twice[0]}”. Keep one.")
    for number, row in enumerate(rows[header + 1 :], header + 2):
        cells, place = dict(zip(names, row, strict=False)), f"{table}, row {number}"
        key, text = _heading(cells.get("id")), _text(cells.get("answer"), place)
        if not text or (key, text.casefold()) == ("id", "answer"):
            continue
        if not key:
            raise UnusableAnswers(f"The answer “{text[:60]}” ({place}) has no id. Put its question's id back.")
        if any(str(extra or "").strip() for extra in row[len(names) :]) and names[-1] == "answer":
            raise UnusableAnswers(f"The answer in {place} runs on past its column. Put quotes around it.")
        kept = {name: str(cell) for name, cell in cells.items() if cell is not None}
        yield Answer(key, text, place, kept | {"id": key, "answer": text})


def _text(cell: Any, place: str) -> str:
    if isinstance(cell, date | time | timedelta) or _FORMULA_ERROR.fullmatch(str(cell)):
        raise UnusableAnswers(
            f"The spreadsheet took the answer in {place} for a date or a formula ({cell}). Type it again, after an "
            "apostrophe."
        )
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    text = tidied("" if cell is None else str(cell))
    if text.startswith("'") and text[1:].lstrip(" ").startswith(FORMULA_STARTS):
        text = text[1:]
    if len(text) > MAX_ANSWER:
        raise UnusableAnswers(f"The answer in {place} is longer than {MAX_ANSWER:,} characters. Shorten it.")
    return tidied(text)


def tidied(answer: str) -> str:
    text = " ".join(_UNSEEN.sub("", answer).split())
    return DECORATIVE if text.casefold().strip(".\"“”'") == DECORATIVE else text


def _decoded(data: bytes, name: str) -> str:
    """UTF-8, or the UTF-16 that a file announces. Nothing says which code page any other file is in."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnusableAnswers(
            f"{name} is not in UTF-8 (line {line}), so its letters cannot be read for sure. Save it as a workbook "
            "(.xlsx), or as “CSV UTF-8”."
        ) from None


def _csv_rows(text: str, name: str) -> list[list[Any]]:
    csv.field_size_limit(max(len(text), 1 << 17))
    for delimiter in ",;\t|":
        if _header_row(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)) is None:
            continue
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = list(reader)
        if swallowing := next((n for n, row in enumerate(rows, 1) if any(map(_holds_rows, row))), None):
            raise UnusableAnswers(f"A quote in {name}, row {swallowing}, is never closed. Close it, or remove it.")
        return rows
    return []


def _holds_rows(cell: str) -> bool:
    return any(_ID.match(line.lstrip('"')) for line in cell.splitlines()[1:])


def _sheets(data: bytes, name: str) -> list[tuple[str, list[list[Any]]]]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    try:
        with warnings.catch_warnings(action="ignore"):  # of formatting that it does not know
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            tables = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # type: ignore[attr-defined, unused-ignore]
                rows = sheet.iter_rows(values_only=True)
                cells = [[unescape(each) if isinstance(each, str) else each for each in row] for row in rows]
                tables.append((f"{name}, sheet {sheet.title}", cells))
    except (zipfile.BadZipFile, LookupError, ValueError, OSError, SyntaxError, EOFError, TypeError) as error:
        kind = "an OpenDocument file" if b"vnd.oasis.opendocument" in data[:200] else "not a workbook that can be read"
        raise UnusableAnswers(f"{name} is {kind}. Save it as .xlsx, or as “CSV UTF-8”.") from error
    return tables
