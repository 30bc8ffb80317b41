"""What each kind of correction does. Each gives the box of what it corrected."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, takewhile

from preflight.engines.contract import Box
from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, Model, Part, items_in, walk
from preflight.engines.pdf.semantic.stops import PICTURES, box_of, stops_of
from preflight.repair.cells import arranged, fragments_of
from preflight.repair.contract import TagEdit
from preflight.repair.corrections.draft import Draft, Unfit

# These hold only their own kinds of part.
_CLOSED = ("L", "TOC", "Table")
_ROWS_AND_CELLS = ("THead", "TBody", "TFoot", "TR", "TH", "TD")


def _target(draft: Draft, edit: TagEdit, key: str | None = None) -> tuple[int, list[Item]]:
    block = draft.block(edit.page_number, key or edit.key)
    return block, draft.content(block, edit.page_number)


def _starts_block(draft: Draft, block: int, item: Item) -> bool:
    before = list(takewhile(lambda each: each is not item, items_in(draft.parts, block)))
    for each in reversed(before):
        if each.page_number != item.page_number or draft.context(each).block != block:
            break
        if each.kind == "text" and each.key:
            # The rest of a row from the page before is shown with that page.
            rows = [row for row in draft.ancestors(each) if draft.role(row) == "TR"]
            return bool(rows) and next(items_in(draft.parts, rows[-1])).page_number != item.page_number
    return True


def _own_block(draft: Draft, edit: TagEdit) -> tuple[int, list[Item]]:
    """A later tagger may have made the block a part of a larger one, which the person did not mean."""
    item = draft.find(edit.page_number, edit.key)
    block = draft.context(item).block
    if item.kind == "text" and draft.role(block) not in PICTURES and not _starts_block(draft, block, item):
        if draft.role(block) == "Table":
            raise Unfit("its block is now a part of a table")
        _split(draft, replace(edit, value=edit.key))
    return _target(draft, edit)


def _loosen(draft: Draft, number: int) -> list[int]:
    """Makes the parts of a list item, note or caption plain text. Gives the lists and tables in it."""
    inner, pending = [], draft.children(number)[::-1]
    while pending:
        if draft.role(child := pending.pop()) in _CLOSED:
            inner.append(child)
        elif draft.role(child) in ("Lbl", "LBody", "P", "Div"):
            draft.change(child, role="Span")
            pending += reversed(draft.children(child))
    return inner


def _role(draft: Draft, edit: TagEdit) -> Box:
    block, content = _own_block(draft, edit)
    if draft.role(block) == "Table" != edit.value:
        if edit.value != "P":
            raise Unfit("its block is now a part of a table")
        _untable(draft, block)
    elif draft.role(block) != edit.value:
        _give_role(draft, block, edit.value)
    return box_of(content)


def _give_role(draft: Draft, block: int, role: str) -> None:
    if draft.role(block) in PICTURES:
        draft.change(block, alt=None)
    if draft.role(block) in ("LI", "TOCI") and (group := draft.parents[block]):
        rest = draft.kids(group)[draft.kids(group).index(block) + 1 :]
        draft.place(block, group)
        if rest:
            draft.place(draft.new(draft.parts[group], rest), block)
        draft.prune(group)
    for inner in reversed(_loosen(draft, block)):
        draft.place(inner, block)
    draft.change(block, role="LBody" if role == "LI" else role, probability=None)
    if role == "LI":
        siblings = draft.kids(draft.parents[block])
        holder = siblings[at - 1] if (at := siblings.index(block)) else None
        if not (isinstance(holder, int) and draft.role(holder) == "L"):
            draft.place(holder := draft.new(Part("L")), block)
        draft.add(holder, [draft.new(Part("LI"), [block])])


def _untable(draft: Draft, number: int) -> None:
    is_cell, children = draft.role(number) in ("TH", "TD"), draft.children(number)
    is_plain = is_cell and not any(draft.role(each) in ("P", *_CLOSED) for each in children)
    draft.change(number, role="P" if is_plain else "Div", attributes={}, cell=None, probability=None)
    for child in () if is_cell else children:
        if draft.role(child) in _ROWS_AND_CELLS:
            _untable(draft, child)


def _move(draft: Draft, edit: TagEdit) -> Box:
    """An item cannot leave its list, nor anything else enter one, so the whole list moves or is passed."""
    block, content = _target(draft, edit)
    ends = [block, draft.block(edit.page_number, edit.value)]
    if draft.parents[ends[0]] != draft.parents[ends[1]]:
        ends = [draft.parents[each] if draft.role(draft.parents[each]) in _CLOSED else each for each in ends]
    moved, anchor = ends
    if moved == anchor or moved in draft.ancestors(anchor) or anchor in draft.ancestors(moved):
        raise Unfit("one block is inside the other's list or table")
    left = draft.parents[moved]
    draft.place(moved, anchor, after=edit.action == "after")
    draft.prune(left)
    return box_of(content)


def _join(draft: Draft, edit: TagEdit) -> Box:
    (block, content), (first, earlier) = _target(draft, edit), _target(draft, edit, edit.value)
    if first == block or block in draft.ancestors(first):
        raise Unfit("the two blocks are parts of one")
    if first in draft.ancestors(block):
        raise Unfit("one block is inside the other")
    lists, part = _loosen(draft, block), draft.parts[block]
    body = next((each for each in draft.children(first) if draft.role(each) == "LBody"), first)
    if (own := draft.parts[body]).replacement is not None:  # It would be read in place of the joined text too.
        draft.add(body, [draft.new(Part("Span", alt=own.alt, actual_text=own.actual_text), own.kids)])
        draft.change(body, alt=None, actual_text=None)
    kids: list[Kid] = draft.kids(block)
    if part.replacement is not None or part.language not in (None, draft.parts[first].language):
        kids = [draft.new(Part("Span", alt=part.alt, actual_text=part.actual_text, language=part.language), kids)]
    draft.add(body, kids)
    if body != first:
        draft.add(body, lists)
    for inner in reversed(lists) if body == first else ():
        draft.place(inner, first)
    draft.prune(block)
    return box_of(earlier + content)


def _split(draft: Draft, edit: TagEdit) -> Box:
    block, content = _target(draft, edit, edit.value)
    item = draft.find(edit.page_number, edit.value)
    if item.bond and any(each.bond == item.bond for each in content[: content.index(item)]):
        raise Unfit("its text cannot be divided")
    start: Kid = item
    while start != block:
        holder = draft.parents[start]
        kids, part = draft.kids(holder), draft.parts[holder]
        # A link's annotation stays with the half that holds the link's first words.
        stays = [kid for kid in kids if isinstance(kid, Item) and kid.kind == "annotation" and part.role == "Link"]
        moving = [kid for kid in kids[kids.index(start) :] if kid not in stays]
        if len(moving) + len(stays) == len(kids):
            start = holder
        else:
            second = Part("Span" if part.role == "Link" else part.role or "Span", language=part.language)
            draft.place(start := draft.new(second, moving), holder)
            if holder == block:
                break
    return box_of(content)


def _decoration(draft: Draft, edit: TagEdit) -> Box:
    block, content = _own_block(draft, edit)
    if any(item.kind == "annotation" for item in content):
        raise Unfit("its block holds a link or a form field")
    rows = {each for item in content for each in draft.ancestors(item) if draft.role(each) == "TR"}
    for holder in [*draft.take(content), *sorted(rows, reverse=True), block]:
        draft.prune(holder)
    if text := [item for item in content if item.kind == "text" and item.key]:
        draft.furniture.append(text)
    if draft.role(block) == "Table" and block in draft.parents and not _cells(draft, block):
        _untable(draft, block)  # Its caption is left.
    return box_of(content)


def _cells(draft: Draft, table: int) -> list[int]:
    """Not those of a table within it."""
    cells = (kid for _, kid in walk(draft.parts, table) if isinstance(kid, int) and draft.parts[kid].cell)
    return [cell for cell in cells if next(a for a in draft.ancestors(cell) if draft.role(a) == "Table") == table]


def _table(draft: Draft, edit: TagEdit) -> Box:
    first, last = (draft.find(edit.page_number, key) for key in (edit.key, edit.value))
    stops = [stop for stop in stops_of(Model([], draft.parts)) if stop.page_number == edit.page_number]
    start, end = (next((at for at, stop in enumerate(stops) if item in stop.items), -1) for item in (first, last))
    stops = stops[start : end + 1]
    content = [item for stop in stops for item in stop.items]
    if any(item.kind == "annotation" or item.bond for item in content):
        raise Unfit("its blocks hold a link or a form field, or their text cannot be divided")
    fragments = list(map(fragments_of, stops))
    if not all(fragments) or not (rows := arranged([each for own in fragments for each in own])):
        raise Unfit("its blocks are not all text that stands in columns")
    starts: dict[Item, list[Item]] = {each.items[0]: [] for own in fragments for each in own}
    current = next(iter(starts.values()))
    for item in content:
        # A space goes with the word before it.
        current = starts.get(item, current)
        current.append(item)
    languages = {item: draft.context(item).language for item in content}
    anchor, holders = stops[0].part, [draft.parents[item] for item in content]
    while draft.role(draft.parents[anchor]) in (*_CLOSED, "LI", "LBody"):
        anchor = draft.parents[anchor]
    is_later = next(item for item in items_in(draft.parts, anchor) if item.key) not in content
    draft.place(table := draft.new(Part("Table")), anchor, after=is_later)
    for y, cells in enumerate(rows):
        draft.add(table, [row := draft.new(Part("TR"))])
        for x, own in enumerate(cells):
            part = Part("TD", cell=(y, x)) if y else Part("TH", attributes={"Scope": "Column"}, cell=(y, x))
            draft.add(row, [cell := draft.new(part)])
            for language, group in groupby((item for each in own for item in starts[each.items[0]]), languages.get):
                items, is_usual = list(group), language == draft.context(table).language
                draft.add(cell, items if is_usual else [draft.new(Part("Span", language=language), items)])
    for holder in dict.fromkeys(holders):
        draft.prune(holder)
    return box_of(content)


def _headers(draft: Draft, edit: TagEdit) -> Box:
    block, content = _target(draft, edit)
    if block == ROOT or draft.role(block) != "Table":
        raise Unfit("its block is no longer a table")
    for number in _cells(draft, block):
        part = draft.parts[number]
        row, column = part.cell or (0, 0)
        attributes = {name: value for name, value in part.attributes.items() if name not in ("Scope", "Headers")}
        if row < edit.rows or column < edit.columns:
            attributes["Scope"] = "Column" if row < edit.rows else "Row"
        draft.change(number, role="TH" if "Scope" in attributes else "TD", attributes=attributes, probability=None)
    return box_of(content)


ACTIONS: dict[str, Callable[[Draft, TagEdit], Box]] = {
    "role": _role,
    "before": _move,
    "after": _move,
    "join": _join,
    "split": _split,
    "decoration": _decoration,
    "table": _table,
    "headers": _headers,
}
