"""A PDF's tags page by page, as plain data for a review."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import union
from preflight.repair.cells import Fragment, arranged
from preflight.repair.contract import TagEdit


@dataclass(frozen=True, slots=True)
class Block:
    """What a screen reader stops at."""

    key: str  # where its content starts on the page, which no edit and no saving changes
    role: str
    box: Box
    text: str = ""
    doubtful: bool = False
    # The key and text of each line. A block can be split before any but the first.
    lines: list[tuple[str, str]] = field(default_factory=list)
    # Of a table: each cell's text, and whether it is a header.
    rows: list[list[tuple[str, bool]]] = field(default_factory=list)
    # Its lines, cut at wide gaps, so that it can become part of a table.
    fragments: list[Fragment] = field(default_factory=list)

    @property
    def header_rows(self) -> int:
        return len(list(takewhile(lambda row: all(is_header for _, is_header in row), self.rows)))

    @property
    def header_columns(self) -> int:
        body = self.rows[self.header_rows :]
        return min((len(list(takewhile(lambda cell: cell[1], row))) for row in body), default=0)


@dataclass(frozen=True, slots=True)
class OutlinePage:
    number: int
    width: float
    height: float
    blocks: list[Block]
    unread: list[str]


def table_of(blocks: list[Block]) -> Block | None:
    """With its first row as the header. None unless they are all text, and stand in columns."""
    rows = arranged([each for block in blocks for each in block.fragments])
    if not (rows and all(block.fragments for block in blocks)):
        return None
    first = next(each for cell in rows[0] for each in cell)
    cells = [[(" ".join(each.text for each in cell), row is rows[0]) for cell in row] for row in rows]
    return Block(first.key, "Table", union(block.box for block in blocks), rows=cells)


def previewed(page: OutlinePage, edits: list[TagEdit]) -> OutlinePage:
    """The page as it will be once these edits have been written to the file."""
    blocks, unread = list(page.blocks), list(page.unread)
    for edit in edits:
        at = next((index for index, block in enumerate(blocks) if block.key == edit.key), None)
        if edit.page_number != page.number or at is None:
            continue
        block = blocks[at] = replace(blocks[at], doubtful=False)
        if edit.action == "role":
            blocks[at] = replace(block, role=edit.value)
        elif edit.action == "decoration":
            del blocks[at]
            unread += [" ".join(text for text, _ in row) for row in block.rows] or [text for _, text in block.lines]
        elif edit.action == "headers":
            rows = [
                [(text, y < edit.rows or x < edit.columns) for x, (text, _) in enumerate(row)]
                for y, row in enumerate(block.rows)
            ]
            blocks[at] = replace(block, rows=rows)
        elif edit.action == "split":
            cut = next((index for index, (key, _) in enumerate(block.lines) if key == edit.value), 0)
            parts = filter(None, (block.lines[:cut], block.lines[cut:]))
            blocks[at : at + 1] = [
                replace(block, key=lines[0][0], text=" ".join(text for _, text in lines), lines=lines, fragments=[])
                for lines in parts
            ]
        elif (to := next((index for index, each in enumerate(blocks) if each.key == edit.value), None)) is not None:
            if edit.action == "join":
                first = blocks[to]
                whole = replace(first, text=f"{first.text} {block.text}", lines=first.lines + block.lines)
                blocks[to] = replace(whole, fragments=first.fragments + block.fragments)
                del blocks[at]
            elif edit.action == "table":
                if table := table_of(blocks[at : to + 1]):
                    blocks[at : to + 1] = [table]
            else:
                del blocks[at]
                blocks.insert(to - (at < to) + (edit.action == "after"), block)
    return replace(page, blocks=blocks, unread=unread)
