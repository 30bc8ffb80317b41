"""Tells a table of data from one that lays text out, and whether its first row labels its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from preflight.engines.ooxml.colours import Paint

SAMPLE_ROWS = 20
_NUMBER = re.compile(r"[^\w]{0,3}\d[\d\s.,:/%–-]*[^\d\s]{0,3}")
_LONGEST_HEADER = 80


class Cell(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def bold(self) -> bool: ...
    @property
    def fill(self) -> Paint | None: ...
    @property
    def holds_table(self) -> bool: ...


Row = Sequence[Cell]


@dataclass(frozen=True, slots=True)
class Grid:
    holds_data: bool
    # Its first row reads as labels for the columns below.
    has_labels: bool
    # It plainly does.
    needs_header: bool


def grid_of(rows: Sequence[Row], *, bordered: bool) -> Grid:
    first, *body = rows[:SAMPLE_ROWS]
    texts = [[cell.text for cell in row] for row in (first, *body)]
    wide = [row for row in texts if len(row) > 1]
    # Two rows or more of two cells or more, with text in them or, as in a blank form, over them.
    is_grid = len(wide) >= 2 and (all(texts[0]) or sum(map(any, wide)) >= 2)
    labels = texts[0][1:] if not texts[0][0] and len(texts[0]) > 2 else texts[0]
    has_labels = (
        is_grid
        and len(labels) > 1
        and all(0 < len(text) <= _LONGEST_HEADER and not text.endswith(":") for text in labels)
        and not any(cell.holds_table for cell in first)
    )
    # Two plain columns may be pairs of name and value, which need no header row.
    ruled = bordered and len(rows) >= 3 and len(first) >= 3 and not any(map(is_number, texts[0]))
    return Grid(is_grid and (bordered or has_labels), has_labels, has_labels and (ruled or _stands_out(first, body)))


def header_message(size: str, grid: Grid) -> str:
    doubt = "" if grid.needs_header else " Check whether its columns need one."
    return f"The table ({size}) has no header row.{doubt}"


def is_number(text: str) -> bool:
    return len(text) < 30 and bool(_NUMBER.fullmatch(text))


def _stands_out(first: Row, body: list[Row]) -> bool:
    """The labels are bold or filled unlike the rest, or head a column of numbers."""
    labels = [cell for cell in first if cell.text]
    below = [cell for row in body for cell in row[1:] if cell.text]
    if all(cell.bold for cell in labels) and not all(cell.bold for cell in below):
        return True
    if all(cell.fill for cell in labels) and not {cell.fill for cell in labels} & {cell.fill for cell in below}:
        return True
    for column, label in enumerate(first):
        values = [row[column].text for row in body if len(row) == len(first)]
        if len(values) >= 2 and label.text and not is_number(label.text) and all(map(is_number, values)):
            return True
    return False
