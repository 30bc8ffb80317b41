"""Corrections of a table's lines, cells and headers. Each gives the box of what it corrected."""

from bisect import bisect_right
from statistics import median

from preflight.engines.contract import Box
from preflight.engines.pdf.semantic.model import Part
from preflight.engines.pdf.semantic.stops import box_of, text_of
from preflight.repair.contract import TagEdit
from preflight.repair.corrections.draft import Draft, Unfit
from preflight.repair.corrections.grid import COLUMN, ROW, Cell, Grid
from preflight.repair.corrections.upright import middle
from preflight.repair.corrections.words import Word, lines_of, put, words_in

AXES = {"column": COLUMN, "row": ROW}


def _opened(draft: Draft, edit: TagEdit) -> tuple[Grid, Box]:
    grid = Grid.at(draft, edit.page_number, edit.key)
    return grid, box_of(draft.content(grid.table, edit.page_number))


def _set_scope(draft: Draft, cell: Cell, scope: str) -> None:
    attributes = {name: value for name, value in draft.parts[cell.part].attributes.items() if name != "Scope"}
    attributes |= {"Scope": scope} if scope else {}
    draft.change(cell.part, role="TH" if scope else "TD", attributes=attributes, probability=None)


def headers(draft: Draft, edit: TagEdit) -> Box:
    grid, box = _opened(draft, edit)
    for cell in grid.cells:
        is_top, is_left = grid.first_row + cell.start[ROW] < edit.rows, cell.start[COLUMN] < edit.columns
        _set_scope(draft, cell, "Column" if is_top else "Row" if is_left else "")
    grid.write()
    return box


def scope(draft: Draft, edit: TagEdit) -> Box:
    grid, box = _opened(draft, edit)
    for cell in grid.within(*grid.range_of(edit.page_number, edit.box)):
        _set_scope(draft, cell, edit.value)
    grid.write()
    return box


def _words(grid: Grid, cell: Cell, page_number: int) -> list[Word]:
    return words_in(grid.draft, [item for item in grid.draft.items(cell.part) if item.page_number == page_number])


def _move_words(grid: Grid, words: list[Word], cell: Cell, page_number: int) -> None:
    """The cell's text is then read as it stands on the page."""
    if words:
        put(
            grid.draft, cell.part, [word for line in lines_of(words + _words(grid, cell, page_number)) for word in line]
        )


def _places(grid: Grid, edit: TagEdit, axis: int, place: float) -> dict[int, float]:
    """By page. A column's line runs through all of them, though they may lie a little to either side."""
    if axis == ROW:
        return {edit.page_number: place}
    index = grid.index(edit.page_number, axis, own := grid.lines(edit.page_number, axis), place)
    found = {edit.page_number: place}
    for number in set(grid.pages) - {edit.page_number}:
        try:
            lines = grid.lines(number, axis)
        except Unfit:
            continue
        found[number] = place + median(lines[at] - own[at] for at in (0, index, len(own) - 1))
    return found


def _gap(words: list[Word], place: float) -> float | None:
    """The narrowest between the words on either side of an upright line, in their size."""
    gaps = []
    for line in lines_of(words):
        if 0 < (at := bisect_right([middle(word.box, COLUMN) for word in line], place)) < len(line):
            gaps.append((line[at].box[0] - line[at - 1].box[2]) / max(line[at].size, 1))
    return min(gaps, default=None)


def _running_across(texts: dict[Cell, tuple[list[Word], float]]) -> set[Cell]:
    """A title or a section's name is not cut at a mere space, where the other rows have a gap."""
    gaps = {cell: gap for cell, (words, place) in texts.items() if (gap := _gap(words, place)) is not None}
    usual = sorted(gaps.values())[len(gaps) * 3 // 4] if gaps else 0
    return {cell for cell, gap in gaps.items() if gap < min(0.7, usual / 2.5)}


def _divide(grid: Grid, axis: int, index: int, places: dict[int, float]) -> bool:
    """Makes two of a row or column. False if no word goes into the second."""
    own = [cell for cell in grid.cells if cell.start[axis] == index and cell.span[axis] == 1]
    pages = {cell: grid.pages[cell.start[ROW]] for cell in own}
    texts = {cell: (_words(grid, cell, pages[cell]), places[pages[cell]]) for cell in own if pages[cell] in places}
    kept = _running_across(texts) if axis == COLUMN else set()
    for cell in grid.cells:
        cell.span[axis] += cell.covers(axis, index) and (cell not in pages or cell in kept)
        cell.start[axis] += cell.start[axis] > index
    if axis == ROW:
        grid.rows.insert(index + 1, grid.draft.new(Part("TR")))
    moved = stayed = 0
    for cell in (each for each in own if each not in kept):
        start = [*cell.start]
        start[axis] += 1
        # A row's header heads no more than before, when its column is cut.
        is_alike = axis == ROW or grid.draft.parts[cell.part].attributes.get("Scope") != "Row"
        second = grid.new_cell(start, [*cell.span], cell if is_alike else None)
        words, place = texts.get(cell, ([], 0))
        put(grid.draft, second.part, beyond := [word for word in words if middle(word.box, axis) > place])
        moved, stayed = moved + len(beyond), stayed + len(words) - len(beyond)
    return bool(moved and stayed)


def _line_of(grid: Grid, edit: TagEdit) -> tuple[int, list[float], float]:
    if edit.value not in AXES or not edit.line:
        raise Unfit("it names no line")
    return AXES[edit.value], grid.lines(edit.page_number, AXES[edit.value]), edit.line[0]


def add_line(draft: Draft, edit: TagEdit) -> Box:
    grid, box = _opened(draft, edit)
    axis, lines, place = _line_of(grid, edit)
    index, places = grid.index(edit.page_number, axis, lines, place), _places(grid, edit, axis, place)
    if not _divide(grid, axis, index, places):
        raise Unfit("a line there would have nothing on one of its sides")
    grid.write()
    return box


def _nearest(grid: Grid, edit: TagEdit) -> tuple[int, list[float], int]:
    """The axis, the lines, and the number of the inner one that is meant."""
    axis, lines, place = _line_of(grid, edit)
    if len(lines) < 3:
        raise Unfit("the table has no such line any more")
    return axis, lines, min(range(1, len(lines) - 1), key=lambda at: abs(lines[at] - place))


def _merge(grid: Grid, start: list[int], end: list[int]) -> None:
    first, *rest = grid.within(start, end)
    if page_number := next((item.page_number for cell in rest for item in grid.draft.items(cell.part)), 0):
        words = [word for cell in rest for word in words_in(grid.draft, grid.draft.items(cell.part))]
        is_one_page = all(item.page_number == page_number for c in (first, *rest) for item in grid.draft.items(c.part))
        if is_one_page and end[COLUMN] - start[COLUMN] > 1:
            _move_words(grid, words, first, page_number)
        else:
            put(grid.draft, first.part, words)
    grid.draft.take(cell.part for cell in rest)
    grid.cells = [cell for cell in grid.cells if cell not in rest]
    first.start, first.span = start, [end[axis] - start[axis] for axis in (COLUMN, ROW)]


def _unite(grid: Grid, axis: int, index: int) -> None:
    """Makes one of a row or column and the one before it."""
    other = 1 - axis
    for cell in [each for each in grid.cells if each.start[axis] == index and each.span[axis] == 1]:
        if cell in grid.cells:
            start, end = [*cell.start], [cell.end(COLUMN), cell.end(ROW)]
            start[axis] -= 1
            before = [each for each in grid.within(start, end) if each is not cell]
            is_wider = any((each.start[other], each.span[other]) != (start[other], cell.span[other]) for each in before)
            if not (is_wider and grid.draft.is_empty(cell.part)):
                _merge(grid, *grid.closed(start, end))
    grid.drop(axis, [index])


def remove_line(draft: Draft, edit: TagEdit) -> Box:
    grid, box = _opened(draft, edit)
    axis, _, at = _nearest(grid, edit)
    _unite(grid, axis, at + (grid.rows_on(edit.page_number).start if axis == ROW else 0))
    grid.write()
    return box


def move_line(draft: Draft, edit: TagEdit) -> Box:
    """On its own page alone, since the columns of another may stand elsewhere."""
    grid, box = _opened(draft, edit)
    (axis, lines, at), place, rows = _nearest(grid, edit), edit.line[-1], grid.rows_on(edit.page_number)
    if not lines[at - 1] < place < lines[at + 1]:
        raise Unfit("a line cannot pass the one beside it")
    index, other = at + (rows.start if axis == ROW else 0), 1 - axis
    near = [cell for cell in grid.cells if cell.start[ROW] in rows and index in (cell.start[axis], cell.end(axis))]
    texts = {cell: (_words(grid, cell, edit.page_number), place) for cell in near}
    across = grid.lines(edit.page_number, other)
    first, moves = rows.start if other == ROW else 0, dict[Cell, list[Word]]()
    for cell, (words, _) in texts.items():
        is_after = cell.start[axis] == index
        for word in (each for each in words if (middle(each.box, axis) > place) != is_after):
            along = first + bisect_right(across[1:-1], middle(word.box, other))
            along = min(max(along, cell.start[other]), cell.end(other) - 1)
            sides = (each for each in near if (each.start[axis] == index) != is_after and each.covers(other, along))
            if target := next(sides, None):
                moves.setdefault(target, []).append(word)
    if not moves:
        raise Unfit("the line has passed no word")
    for target, words in moves.items():
        put(draft, target.part, words)
    for target in moves:
        put(draft, target.part, [word for line in lines_of(_words(grid, target, edit.page_number)) for word in line])
    grid.write()
    return box


def merge_cells(draft: Draft, edit: TagEdit) -> Box:
    grid, box = _opened(draft, edit)
    start, end = grid.range_of(edit.page_number, edit.box)
    if len(grid.within(start, end)) < 2:
        raise Unfit("it takes two cells or more to merge")
    _merge(grid, start, end)
    grid.drop(COLUMN, set(range(grid.width)) - {cell.start[COLUMN] for cell in grid.cells})
    grid.write()
    return box


def split_cells(draft: Draft, edit: TagEdit) -> Box:
    """Each word goes to the cell that it stands in."""
    grid, box = _opened(draft, edit)
    lines = [grid.lines(edit.page_number, axis) for axis in (COLUMN, ROW)]
    merged = [cell for cell in grid.within(*grid.range_of(edit.page_number, edit.box)) if cell.span != [1, 1]]
    if not merged:
        raise Unfit("the cell is in one row and one column. Add a line through it instead")
    for cell in merged:
        start, end, cell.span = cell.start, [cell.end(COLUMN), cell.end(ROW)], [1, 1]
        places = [(x, y) for x in range(start[COLUMN], end[COLUMN]) for y in range(start[ROW], end[ROW])]
        cells = {place: grid.new_cell([*place], [1, 1], cell) for place in places[1:]}
        for word in _words(grid, cell, edit.page_number):
            x, y = (
                min(max(grid.index(edit.page_number, a, lines[a], middle(word.box, a)), start[a]), end[a] - 1)
                for a in (COLUMN, ROW)
            )
            if (x, y) in cells:
                put(draft, cells[x, y].part, [word])
    grid.write()
    return box


def split_table(draft: Draft, edit: TagEdit) -> Box:
    grid, box = _opened(draft, edit)
    at = grid.range_of(edit.page_number, edit.box)[0][ROW]
    if not at:
        raise Unfit("the table starts with that row already")
    draft.place(second := draft.new(Part("Table")), grid.table)
    rest = Grid(draft, second)
    rest.rows, rest.cells = grid.rows[at:], [cell for cell in grid.cells if cell.start[ROW] >= at]
    grid.rows, grid.cells = grid.rows[:at], [cell for cell in grid.cells if cell.start[ROW] < at]
    for cell in grid.cells:
        cell.span[ROW] = min(cell.span[ROW], at - cell.start[ROW])
    for cell in rest.cells:
        cell.start[ROW] -= at
    rest.write()
    grid.write()
    return box


def join_tables(draft: Draft, first: int, second: int) -> None:
    """Header rows that the second repeats are skipped from now on."""
    grid, rest = Grid(draft, first), Grid(draft, second)
    if grid.width != rest.width:
        raise Unfit(f"one table has {grid.width} columns and the other {rest.width}. Add or remove lines first")

    def row_text(own: Grid, y: int) -> list[str]:
        return [text_of(draft.items(cell.part)) for cell in own.cells if cell.start[ROW] == y]

    repeated = 0
    while repeated < min(len(grid.rows), len(rest.rows) - 1) and row_text(grid, repeated) == row_text(rest, repeated):
        items = draft.items(rest.rows[repeated])
        if any(item.kind == "annotation" for item in items):
            break
        draft.skip(items)
        repeated += 1
    rest.drop(ROW, range(repeated))
    for cell in rest.cells:
        cell.start[ROW] += len(grid.rows)
        if not repeated and draft.parts[cell.part].attributes.get("Scope") == "Column":
            is_row_header = any(
                each.end(ROW) == len(grid.rows)
                and each.start[COLUMN] == cell.start[COLUMN]
                and draft.parts[each.part].attributes.get("Scope") == "Row"
                for each in grid.cells
            )
            _set_scope(draft, cell, "Row" if is_row_header else "")
    grid.rows, grid.cells = grid.rows + rest.rows, grid.cells + rest.cells
    grid.write()
    holder = draft.parents[second]
    for caption in [each for each in draft.children(second) if draft.role(each) == "Caption"]:
        draft.place(caption, second)
        draft.change(caption, role="P")
    draft.prune(second)
    draft.prune(holder)


def add_rows(draft: Draft, table: int, words: list[Word], page_number: int, *, on_top: bool) -> None:
    """A row for each line of text, whose words go by the table's columns."""
    grid = Grid(draft, table)
    lines, rows = grid.lines(page_number, COLUMN), grid.rows_on(page_number)
    at, new = rows.start if on_top else rows.stop, lines_of(words)
    like = {cell.start[COLUMN]: cell for cell in grid.cells if cell.start[ROW] == (at if on_top else at - 1)}
    for cell in grid.cells:
        cell.span[ROW] += len(new) * (cell.start[ROW] < at < cell.end(ROW))
        cell.start[ROW] += len(new) * (cell.start[ROW] >= at)
    for y, line in enumerate(new, at):
        grid.rows.insert(y, draft.new(Part("TR")))
        cells: dict[int, Cell] = {}
        for word in line:
            x = bisect_right(lines[1:-1], middle(word.box, COLUMN))
            if x not in cells:
                cells[x] = grid.new_cell([x, y], [1, 1], like.get(x))
            put(draft, cells[x].part, [word])
    grid.write()
