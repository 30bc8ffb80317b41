"""Figures that have lost their names, share a cell, or do not add up."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from preflight.engines.pdf.doubts import Doubt
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.learned.wording import TOTAL
from preflight.engines.pdf.layout.blocks import blocks_by_page
from preflight.engines.pdf.layout.grid import Cell, Grid, grids
from preflight.engines.pdf.layout.lines import Line
from preflight.engines.pdf.model import Document, Run

_AMOUNT = re.compile(r"(?P<sign>[-–−(])? ?[$€£]? ?(?P<digits>\d{1,3}(?:,\d{3})+|\d+)(?P<cents>\.\d+)?(?P<after>\)|-)?")
_MONEY = re.compile(r"[-–−(]?[$€£]? ?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d\d)\)?|[$€£] ?\d+")
_NEARLY_AMOUNT = re.compile(r"[-–−(]?[$€£Ss]? ?\d[\d.,:; ]*\d\)?")
_MAX_ADDENDS = 300
Row = dict[int, list[Run]]  # by column


def _value(runs: list[Run]) -> tuple[float, float] | None:
    """With the worth of its last digit."""
    match = _AMOUNT.fullmatch(join_runs(runs).replace("$ ", "").replace("$", ""))
    if not match:
        return None
    value = float(match["digits"].replace(",", "") + (match["cents"] or ""))
    return -value if match["sign"] or match["after"] else value, 10.0 ** -len((match["cents"] or ".")[1:])


def _doubt(kind: str, runs: list[Run], reason: str, like: str | None) -> Doubt:
    page = runs[0].page
    return Doubt(kind, page.number, union(run.box for run in runs if run.page is page), reason, like=like)


def table_doubts(document: Document) -> Iterator[Doubt]:
    """The first sign in each table."""
    for grid in grids(document):
        rows = _body(document, grid)
        like = str(max(grid.widths, default=0))
        for check in (_crowded, _stray, _wrong_totals):
            if found := next(check(rows), None):
                yield _doubt("table", *found, like)
                break


def misread_amounts(document: Document) -> Iterator[Doubt]:
    """A speck makes a colon of a full stop, and both readings of a scan agree on it."""
    reason = "This is not written as the other amounts of its column are, so it may be misread."
    for grid in grids(document) if any(ink.mode == 3 for ink in document.inks) else ():
        rows = _body(document, grid)
        for column in sorted({column for row in rows for column in row if column}):
            cells = [row[column] for row in rows if column in row]
            recognized = (runs for runs in cells if not runs[0].painted and _NEARLY_AMOUNT.fullmatch(join_runs(runs)))
            odd = [runs for runs in recognized if not _value(runs)]
            if odd and sum(bool(_value(runs)) for runs in cells) > 3 * len(odd):
                yield from (replace(_doubt("scan-figure", runs, reason, None), takes_text=True) for runs in odd)


def _body(document: Document, grid: Grid) -> list[Row]:
    def runs(cell: Cell) -> list[Run]:
        return [run for run in document.structure.runs_of(cell.element) if run.text.strip() and not run.unseen]

    rows = (row for row in grid.rows if len(row) == 1 or not all(cell.is_header for cell in row))
    return [own for row in rows if (own := {cell.column: held for cell in row if (held := runs(cell))})]


def _all(*rows: Row) -> list[Run]:
    return [run for row in rows for runs in row.values() for run in runs]


def _crowded(rows: list[Row]) -> Iterator[tuple[list[Run], str]]:
    for row in rows:
        for runs in row.values():
            words = join_runs(runs).replace("$ ", "$").split()
            if (
                len(words) > 1
                and all(_MONEY.fullmatch(word) or word.isdecimal() for word in words)
                and any(map(_MONEY.fullmatch, words))
            ):
                yield _all(row), "One cell of this table holds several figures."


def _stray(rows: list[Row]) -> Iterator[tuple[list[Run], str]]:
    def parts(row: Row) -> tuple[bool, bool]:
        figures = [bool(_value(runs)) for runs in row.values()]
        return not all(figures), any(figures)

    kinds = list(map(parts, rows))
    if kinds.count((True, True)) >= 0.4 * len(rows):
        for (first, second), pair in zip(pairwise(rows), pairwise(kinds), strict=True):
            # A sum under a list often has no name, and the next list's heading follows it.
            if pair == ((True, False), (False, True)) and 0 not in second:
                yield _all(first, second), "A name has no amount here, and an amount beside it has no name."


def _wrong_totals(rows: list[Row]) -> Iterator[tuple[list[Run], str]]:
    values = [{column: value for column, runs in row.items() if column and (value := _value(runs))} for row in rows]
    names = [
        " ".join(join_runs(runs) for column, runs in row.items() if column not in own)
        for row, own in zip(rows, values, strict=True)
    ]
    is_total = [bool(TOTAL.match(name)) for name in names]
    starts: dict[int, int] = {}  # of the rows that each sum so far was found to cover
    for at, own in enumerate(values):
        if not is_total[at] or not names[at].casefold().startswith(("total", "sub", "grand")):
            continue
        before = range(at - 1, max(at - _MAX_ADDENDS, 0) - 1, -1)
        orders = [
            [n for n in before if not is_total[n]],
            [n for n in before if is_total[n]],
            list(before),
            list(_outermost(at, starts)),
            list(range(at + 1, min(at + _MAX_ADDENDS, len(rows)))),
        ]
        counts = {column: _counts(values, orders, column, total) for column, total in own.items() if total[0]}
        sums = {column: found for column, found in counts.items() if found}
        if sums:
            order, count = Counter(each for found in sums.values() for each in sorted(found)).most_common(1)[0][0]
            first = orders[order][count - 1]
            starts[at] = min(starts.get(first, first), at)
        plain = [n for n in orders[0] if values[n]]
        if len(sums) == len(counts) or len(plain) < 2:
            continue
        if sums:
            # Another column shows which rows are meant. A rate or a mean is no sum, and is nowhere near one.
            wrong = [
                c
                for c in counts.keys() - sums.keys()
                if count > 1 and _is_near(values, orders[order][:count], c, own[c][0])
            ]
        else:
            since = [n for n in plain if not any(is_total[n:at])]
            wrong = [c for c in counts if len(since) > 1 and _is_near(values, since, c, own[c][0])]
        if wrong:
            yield (
                _all(rows[at]),
                "This total is not the sum of the figures above it, so one may be misread or misplaced.",
            )


def _outermost(at: int, starts: dict[int, int]) -> Iterator[int]:
    """The rows above, where a subtotal stands for those that it covers."""
    last = at - _MAX_ADDENDS
    while (at := at - 1) >= max(last, 0):
        yield at
        at = starts.get(at, at)


def _counts(
    values: list[dict[int, tuple[float, float]]], orders: list[list[int]], column: int, total: tuple[float, float]
) -> set[tuple[int, int]]:
    """Each order of rows, with how many of them add up to the total, but for rounding."""
    found = set()
    for number, order in enumerate(orders):
        for count, reached in enumerate(accumulate(values[n].get(column, (0, 0))[0] for n in order), 1):
            if abs(reached - total[0]) <= (0.005 if total[1] == 0.01 else 0.5 * total[1] * (count + 1)):
                found.add((number, count))
    return found


def _is_near(values: list[dict[int, tuple[float, float]]], rows: list[int], column: int, total: float) -> bool:
    addends = [values[n][column][0] for n in rows if column in values[n]]
    return (
        len(addends) > 1
        and not min(addends) <= total <= max(addends) * 0.999
        and min(addends) >= 0
        and total > 0.05 * sum(addends)
    )


def _is_priced(line: Line) -> bool:
    return any(b.left - a.right > 2 * line.size and _MONEY.match(b.text.strip()) for a, b in pairwise(line.runs))


def parted_amounts(document: Document) -> Iterator[Doubt]:
    """Outside tables, an amount has to be read straight after the words on its line."""
    for page, blocks in blocks_by_page(document).items():
        parted = []
        for before, block in pairwise([None, *blocks]):
            assert block is not None
            if not block.context <= {"list", "aside"}:
                continue
            for number, line in enumerate(block.lines):
                follows = (
                    not number and before is not None and abs(before.lines[-1].baseline - line.baseline) < line.size
                )
                if _MONEY.fullmatch(line.text) and not follows:
                    level = page.runs_between(line.baseline - line.size / 2, line.baseline + line.size / 2)
                    if names := [
                        run
                        for run in level
                        if run.right < line.left and run.mark.piece and any(map(str.isalpha, run.text))
                    ]:
                        parted.append([*names, *line.runs])
        tabbed = [line.runs for block in blocks if block.is_paragraph for line in block.lines if _is_priced(line)]
        if len(tabbed) > 2 and not parted:
            reason = "These lines of names and amounts are read as paragraphs, but they may be a table."
            yield _doubt("maybe-table", [run for runs in tabbed for run in runs], reason, "all")
        if len(parted) > 1:
            reason = "These amounts are not read with the words that stand beside them."
            yield _doubt("maybe-table", [run for runs in parted for run in runs], reason, "all")
