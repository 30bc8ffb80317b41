"""`docx_structural_estimate_v1`: flows the document's text down its pages, with an average letter width."""

import math
import re
from collections.abc import Iterator, Sequence

from preflight.engines.docx.model import Document, Paragraph, Section, Table

# As shares of the font size.
_LETTER_WIDTH = 0.46
_LINE_HEIGHT = 1.19
_CELL_PADDING = 11.0
_WIDE = re.compile(r"[\u2e80-\ud7af\uf900-\ufaff\uff00-\uff60]+")
_PAGE_BREAK = -1.0


def estimate_pages(document: Document) -> int:
    pages, start, section = 0.0, 0, Section()
    for index, block in enumerate(document.blocks):
        if not isinstance(block, Section):
            continue
        section = block
        if not section.continuous:
            pages = math.ceil(pages)
        room = section.height * section.columns
        for height in _flow(document.blocks[start:index], section.width / section.columns):
            pages = math.floor(pages) + 1 if height == _PAGE_BREAK else pages + height / room
        start = index + 1
    notes = [p for story in document.stories if story.kind in ("footnote", "endnote") for p in story.paragraphs]
    return max(1, math.ceil(pages + _height(notes, section.width) / section.height))


def extents(document: Document) -> Iterator[tuple[Paragraph | Table, float, float]]:
    """Each block of the body with its top and its bottom, as if the pages were one."""
    section = next(block for block in document.blocks if isinstance(block, Section))
    top = 0.0
    for block in document.blocks:
        if not isinstance(block, Section):
            bottom = top + _height([block], section.width / section.columns)
            yield block, top, bottom
            breaks = isinstance(block, Paragraph) and "\f" in block.text
            top = math.ceil(bottom / section.height) * section.height if breaks else bottom


def _flow(blocks: Sequence[Paragraph | Table | Section], width: float) -> Iterator[float]:
    """The height of each block, and the page breaks between them."""
    at_top = True
    for block in blocks:
        if isinstance(block, Table):
            yield _table_height(block, width)
        elif isinstance(block, Paragraph):
            if block.format.page_break_before and not at_top:
                yield _PAGE_BREAK
            yield _paragraph_height(block, width)
            if "\f" in block.text:
                yield from [_PAGE_BREAK] * block.text.count("\f")
        at_top = isinstance(block, Paragraph) and block.text.endswith("\f")


def _height(blocks: Sequence[Paragraph | Table], width: float) -> float:
    total = 0.0
    for block in blocks:
        total += _table_height(block, width) if isinstance(block, Table) else _paragraph_height(block, width)
    return total


def _paragraph_height(paragraph: Paragraph, width: float) -> float:
    format_, text, runs = paragraph.format, paragraph.text, paragraph.runs
    size = (runs[len(runs) // 2][1] if runs else format_.plain).size
    room = width - format_.indent
    # This runs for every paragraph, and a comparison is several times quicker than a call of `max`.
    per_line = (room / size if room > size * 4 else 4) / _LETTER_WIDTH
    # An ideograph is as wide as two letters.
    length = len(text) if text.isascii() else 2 * len(text) - len(_WIDE.sub("", text))
    lines = length // per_line + 1
    if "\n" in text:
        lines = sum(len(line) * length / len(text) // per_line + 1 for line in text.split("\n"))
    line = size * _LINE_HEIGHT * format_.line_multiple
    if line < format_.line_minimum:
        line = format_.line_minimum
    return (lines - 1) * line + (line if line > paragraph.inline_height else paragraph.inline_height) + format_.gap


def _table_height(table: Table, width: float) -> float:
    total = 0.0
    # A grid with no real widths is one that Word fits to the page.
    grid = table.column_widths if sum(table.column_widths) >= 36 * len(table.column_widths) / 2 else []
    for row in table.rows:
        tallest, column = row.height, 0
        for cell in row.cells:
            room = sum(grid[column : column + cell.span]) or width / len(row.cells)
            tallest = max(tallest, _height(cell.blocks, room - _CELL_PADDING))
            column += cell.span
        total += tallest + 1
    return total
