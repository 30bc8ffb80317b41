"""Corrections that make one thing of several blocks, or of whatever a box on the page holds."""

from dataclasses import replace

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, holds_centre, intersection, union
from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.layout.markers import marker_of
from preflight.engines.pdf.semantic.model import Item, Part
from preflight.engines.pdf.semantic.stops import PICTURES, box_of
from preflight.repair.contract import TagEdit
from preflight.repair.corrections import blocks, tables
from preflight.repair.corrections.arranging import arranged
from preflight.repair.corrections.draft import Draft, Unfit, words_of
from preflight.repair.corrections.grid import COLUMN, ROW, Grid, tidy_table
from preflight.repair.corrections.upright import middle
from preflight.repair.corrections.words import WHOLE, Word, lines_of, put, words_in

NOTHING_THERE = "there is nothing in that place that could be read"
_LEADERS = " ._…·"
_MOSTLY = 0.7  # of a picture or drawing, which a box must hold


def _in_box(draft: Draft, page_number: int, box: Box, *, with_drawings: bool) -> list[Item]:
    upright = draft.upright(page_number)

    def is_held(item: Item) -> bool:
        own = upright.around([item])
        return holds_centre(box, own) and (
            item.kind != "graphic" or area(intersection(own, box)) >= _MOSTLY * area(own)
        )

    read = [
        item
        for block in dict.fromkeys(draft.context(each).block for each in draft.on_page(page_number))
        for item in draft.content(block, page_number)
    ]
    # The dots that lead to an amount are rightly skipped.
    skipped = [
        item for each in draft.skipped[page_number] for item in each if with_drawings or item.text.strip(_LEADERS)
    ]
    return [item for item in draft.cut([i for i in read + skipped if any(map(is_held, words_of(i)))]) if is_held(item)]


def _chosen(draft: Draft, edit: TagEdit, role: str) -> list[Word]:
    """In the order in which they are to be read."""
    number, items = edit.page_number, []
    if edit.box:
        items = _in_box(draft, number, edit.box, with_drawings=role in PICTURES)
    for key in () if edit.box else blocks.keys_of(edit):
        item = draft.find(number, key, skipped_too=True)
        items += draft.content(draft.context(item).block, number) if item in draft.parents else draft.passage(item)
    if not any(item.key for item in items):
        raise Unfit(NOTHING_THERE)
    # A chart that is to be a table gives up its text, and pictures that are to be one lose their own tags.
    holds_text = any(item.kind == "text" and item.key and draft.within(item, "Figure") for item in items)
    opened = PICTURES if role in PICTURES else ("Figure",) * holds_text
    if opened == ("Figure",):
        drawn = [item for item in items if item.kind == "graphic" and draft.within(item, "Figure")]
        draft.skip(drawn)
        items = [item for item in items if item not in drawn]
    words = words_in(draft, list(dict.fromkeys(items)), tuple(each for each in WHOLE if each not in opened))
    is_one_block = len({draft.context(word.items[0]).block for word in words}) == 1
    if edit.box and not is_one_block and not any(is_right_to_left(word.text) for word in words):
        return [word for line in lines_of(words) for word in line]
    return words


def _stand(draft: Draft, number: int, words: list[Word], page_number: int) -> bool:
    """Puts an empty part where the first of the words is read. False if none of them is."""
    chosen = {item for word in words for item in word.items}
    if (first := next((item for item in draft.on_page(page_number) if item in chosen), None)) is None:
        return False
    context = draft.context(first)
    top = blocks.outermost(draft, context.block)
    if top == context.block and not context.whole and not blocks.starts_block(draft, top, first):
        blocks.split_at(draft, top, first)
        top = draft.context(first).block
    draft.place(number, top, after=next(item for item in draft.items(top) if item.key) not in chosen)
    return True


def _fill_table(draft: Draft, table: int, words: list[Word]) -> None:
    rows = arranged(words)
    for y, cells in enumerate(rows):
        draft.add(table, [row := draft.new(Part("TR"))])
        is_header = not y and len(rows) > 1
        for x, own in enumerate(cells):
            part = Part("TH", attributes={"Scope": "Column"}, cell=(y, x)) if is_header else Part("TD", cell=(y, x))
            draft.add(row, [cell := draft.new(part)])
            put(draft, cell, own)


def is_marker(word: str) -> bool:
    return (marker := marker_of(f"{word} A")) is not None and marker.text == word


def _fill_list(draft: Draft, group: int, words: list[Word]) -> None:
    """An item starts at each bullet or number. With none, it starts at each block, or else at each line."""
    firsts = {line[0] for line in lines_of(words)}
    marked = {word for word in firsts if is_marker(word.text)}
    owners = {draft.context(word.items[0]).block: word for word in reversed(words)}
    starts = marked or (set(owners.values()) if len(owners) > 1 else firsts)
    entries: list[list[Word]] = []
    for word in words:
        if word in starts or not entries:
            entries.append([])
        entries[-1].append(word)
    for own in entries:
        draft.add(group, [item := draft.new(Part("LI"))])
        at = int(own[0] in marked and len(own) > 1)
        for role, share in (("Lbl", own[:at]), ("LBody", own[at:])):
            if share:
                draft.add(item, [part := draft.new(Part(role))])
                put(draft, part, share)


def group(draft: Draft, edit: TagEdit) -> Box:
    role, words = edit.value, _chosen(draft, edit, edit.value)
    items = [item for word in words for item in word.items]
    emptied = dict.fromkeys(draft.within(item, "Table") for item in items)
    box = box_of([item for item in items if item.page_number == edit.page_number])
    part = Part("L" if role == "LI" else role)
    if role in PICTURES:
        place = union([box, draft.upright(edit.page_number).on_page(edit.box)]) if edit.box else None
        part = Part(role, alt=edit.text or None, box=place)
    is_placed = _stand(draft, number := draft.new(part), words, edit.page_number)
    {"Table": _fill_table, "LI": _fill_list}.get(role, put)(draft, number, words)
    if not is_placed:
        blocks.stand_by_place(draft, number, edit.page_number)
    for table in filter(None, emptied):
        tidy_table(draft, table)
    return box


def _cell_at(draft: Draft, page_number: int, box: Box) -> int | None:
    for block in dict.fromkeys(draft.context(item).block for item in draft.on_page(page_number)):
        if draft.role(block) == "Table" and page_number in (grid := Grid(draft, block)).pages:
            across, down = (grid.lines(page_number, axis) for axis in (COLUMN, ROW))
            if holds_centre((across[0], down[0], across[-1], down[-1]), box):
                x, y = middle(box, COLUMN), middle(box, ROW)
                return next((cell.part for cell in grid.within(*grid.range_of(page_number, (x, y, x, y)))), None)
    return None


def write(draft: Draft, edit: TagEdit) -> Box:
    """Words that a scan shows and recognition missed, or a picture within a scan."""
    if edit.box is None:
        raise Unfit("it names no place")
    cell = _cell_at(draft, edit.page_number, edit.box)
    item = draft.stand_in(edit.page_number, draft.upright(edit.page_number).on_page(edit.box))
    is_picture = edit.value in PICTURES
    part = Part(edit.value, alt=edit.text or None) if is_picture else Part("Span", actual_text=f"{edit.text} ")
    number = draft.new(part, [item])
    if cell is None:
        blocks.stand_by_place(draft, number if is_picture else draft.new(Part("P"), [number]), edit.page_number)
    else:
        draft.add(cell, [number])
    return item.box


def table(draft: Draft, edit: TagEdit) -> Box:
    """Of all the blocks from one to another. Release 1.1 stored such corrections."""
    order = list({draft.context(item).block: item for item in reversed(draft.on_page(edit.page_number))}.items())[::-1]
    start, end = ([each for each, _ in order].index(draft.block(edit.page_number, k)) for k in (edit.key, edit.value))
    if start > end or any(draft.role(block) == "Table" for block, _ in order[start : end + 1]):
        raise Unfit("its blocks are not all text that stands in columns")
    return group(draft, replace(edit, value="Table", others=tuple(item.key for _, item in order[start + 1 : end + 1])))


def decoration(draft: Draft, edit: TagEdit) -> Box:
    if not edit.box:
        return blocks.skip_blocks(draft, edit)
    items = [item for word in _chosen(draft, edit, "") for item in word.items if item in draft.parents]
    if not items:
        raise Unfit("nothing in that place is read")
    blocks.skip(draft, items)
    return box_of(items)


def _join(draft: Draft, first: int, second: int, page_number: int) -> None:
    match draft.role(first) == "Table", draft.role(second) == "Table":
        case True, True if first != second:
            tables.join_tables(draft, first, second)
        case (True, False) | (False, True):
            held, text = (first, second) if draft.role(first) == "Table" else (second, first)
            words = words_in(draft, draft.content(text, page_number))
            tables.add_rows(draft, held, words, page_number, on_top=held == second)
        case _:
            blocks.join_text(draft, first, second)


def join(draft: Draft, edit: TagEdit) -> Box:
    """Text that is joined to a table becomes rows of it."""
    for key in blocks.keys_of(edit):
        _join(draft, draft.block(edit.page_number, edit.value), draft.block(edit.page_number, key), edit.page_number)
    return box_of(draft.content(draft.block(edit.page_number, edit.value), edit.page_number))


def continue_block(draft: Draft, edit: TagEdit) -> Box:
    """Joins it to the last of its kind on the page before."""
    block = draft.block(edit.page_number, edit.key)
    content, role = draft.content(block, edit.page_number), draft.role(block)
    if draft.items(block)[0].page_number < edit.page_number:
        raise Unfit("it goes on from the page before already")
    earlier = (draft.context(item).block for item in reversed(draft.on_page(edit.page_number - 1)))
    kinds = ("P", "LI") if role == "P" else (role,)
    if (first := next((each for each in earlier if draft.role(each) in kinds), None)) is None:
        raise Unfit("the page before has no block of its kind")
    _join(draft, first, block, edit.page_number)
    return box_of(content)
