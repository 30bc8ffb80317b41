"""Corrections of whole blocks. Each gives the box of what it corrected."""

from collections.abc import Iterator
from itertools import takewhile

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.semantic.model import FIELD, ROOT, Item, Kid, Part, items_in
from preflight.engines.pdf.semantic.stops import PICTURES, box_of
from preflight.repair.contract import TagEdit
from preflight.repair.corrections.draft import Draft, Unfit
from preflight.repair.corrections.grid import ROWS_AND_CELLS, tidy_table, untable
from preflight.repair.corrections.upright import middle

# These hold only their own kinds of part.
_CLOSED = ("L", "TOC", "Table")
_WITHIN_CLOSED = (*_CLOSED, "LI", "LBody", "TOCI", *ROWS_AND_CELLS)


def keys_of(edit: TagEdit) -> tuple[str, ...]:
    return edit.key, *edit.others


def outermost(draft: Draft, number: int) -> int:
    """The part itself, or the list or table around it, beside which another block can stand."""
    return next((each for each in reversed(draft.ancestors(number)) if draft.role(each) in _WITHIN_CLOSED), number)


def starts_block(draft: Draft, block: int, item: Item) -> bool:
    before = list(takewhile(lambda each: each is not item, items_in(draft.parts, block)))
    for each in reversed(before):
        if each.page_number != item.page_number or draft.context(each).block != block:
            break
        if each.kind == "text" and each.key:
            # The rest of a row from the page before is shown with that page.
            rows = [row for row in draft.ancestors(each) if draft.role(row) == "TR"]
            return bool(rows) and next(items_in(draft.parts, rows[-1])).page_number != item.page_number
    return True


def _own_block(draft: Draft, page_number: int, key: str) -> int:
    """A later tagger may have made the block a part of a larger one, which the person did not mean."""
    item = draft.find(page_number, key, skipped_too=True)
    if item not in draft.parents:
        draft.unskip(passage := draft.passage(item))
        stand_by_place(draft, block := draft.new(Part("P"), passage), page_number)
        return block
    block = draft.context(item).block
    if item.kind == "text" and draft.role(block) not in PICTURES and not starts_block(draft, block, item):
        if draft.role(block) == "Table":
            raise Unfit("its block is now a part of a table")
        split_at(draft, block, item)
    return draft.context(item).block


def stand_by_place(draft: Draft, number: int, page_number: int) -> None:
    """Puts a part that was not read after the nearest block above it, or else first on its page."""
    upright, blocks = draft.upright(page_number), dict[int, list[Item]]()
    box = upright.around(draft.items(number))
    draft.add(ROOT, [number])
    for item in draft.on_page(page_number):
        if number not in draft.ancestors(item):
            blocks.setdefault(outermost(draft, draft.context(item).block), []).append(item)
    draft.take([number])
    boxes = {block: upright.around(items) for block, items in blocks.items()}
    before = [
        block
        for block, each in boxes.items()
        if each[1] < middle(box, 1) and (each[3] < middle(box, 1) or each[0] < box[0] or shared_width(each, box) > 0)
    ]
    if over := [block for block in before if shared_width(boxes[block], box) > 0] or before:
        draft.place(number, max(reversed(over), key=lambda block: min(boxes[block][3], box[3])))
    elif blocks:
        first = next(iter(blocks))
        draft.place(number, first, after=draft.items(first)[0].page_number < page_number)
    else:
        top = draft.children(ROOT)
        holder = top[0] if len(top) == 1 and draft.role(top[0]) == "Document" else ROOT
        later = (kid for kid in draft.kids(holder) if any(i.page_number > page_number for i in draft.items(kid)[:1]))
        if (following := next(later, None)) is None:
            draft.add(holder, [number])
        else:
            draft.place(number, following, after=False)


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


def give_role(draft: Draft, edit: TagEdit) -> Box:
    """What was skipped is read again."""
    content = []
    for key in keys_of(edit):
        block = _own_block(draft, edit.page_number, key)
        content += draft.content(block, edit.page_number)
        if draft.role(block) == "Table" != edit.value:
            if edit.value != "P":
                raise Unfit("a table can only be made paragraphs")
            untable(draft, block)
        elif draft.role(block) != edit.value:
            _change_role(draft, block, edit.value)
    return box_of(content)


def _leave_list(draft: Draft, item: int) -> None:
    """The list goes on after it."""
    group = draft.parents[item]
    rest = draft.kids(group)[draft.kids(group).index(item) + 1 :]
    draft.place(item, group)
    if rest:
        draft.place(draft.new(draft.parts[group], rest), item)
    draft.prune(group)


def _change_role(draft: Draft, block: int, role: str) -> None:
    if draft.role(block) in PICTURES:
        draft.change(block, alt=None)
    if draft.role(block) in ("LI", "TOCI") and draft.parents[block]:
        while draft.role(block) == "LI" and draft.within(block, "LI"):
            _outdent(draft, block)
        _leave_list(draft, block)
    elif draft.role(draft.parents[block]) in _CLOSED:  # a caption
        holder = draft.parents[block]
        draft.place(block, holder, after=draft.kids(holder)[0] != block)
        draft.prune(holder)
    for inner in reversed(_loosen(draft, block)):
        draft.place(inner, block)
    draft.change(block, role="LBody" if role == "LI" else role, probability=None)
    if role == "LI":
        siblings = draft.kids(draft.parents[block])
        at = siblings.index(block)
        before, after = (
            next((each for each in side if isinstance(each, int) and draft.role(each) == "L"), None)
            for side in (siblings[max(at - 1, 0) : at], siblings[at + 1 : at + 2])
        )
        if before is None:
            draft.place(before := draft.new(Part("L")), block)
        draft.add(before, [draft.new(Part("LI"), [block])])
        if after is not None and draft.items(after)[0].page_number == draft.items(block)[-1].page_number:
            draft.add(before, draft.kids(after))
            draft.prune(after)


def _list_items(draft: Draft, edit: TagEdit) -> Iterator[int]:
    for key in keys_of(edit):
        if draft.role(block := draft.block(edit.page_number, key)) != "LI":
            raise Unfit("only the items of a list have levels")
        yield block


def _body_of(draft: Draft, block: int) -> int:
    return next((each for each in draft.children(block) if draft.role(each) == "LBody"), block)


def _list_within(draft: Draft, item: int) -> int:
    body = _body_of(draft, item)
    last = draft.children(body)[-1:]
    if last and draft.role(last[0]) == "L":
        return last[0]
    draft.add(body, [inner := draft.new(Part("L"))])
    return inner


def indent(draft: Draft, edit: TagEdit) -> Box:
    content = []
    for item in _list_items(draft, edit):
        siblings = [each for each in draft.children(draft.parents[item]) if draft.role(each) == "LI"]
        if siblings[0] == item:
            raise Unfit("the first item of a list has no item above it to belong to")
        draft.add(_list_within(draft, siblings[siblings.index(item) - 1]), [item])
        content += draft.content(item, edit.page_number)
    return box_of(content)


def _outdent(draft: Draft, item: int) -> None:
    if (outer := draft.within(item, "LI")) is None:
        raise Unfit("the item is in no other item")
    group = draft.parents[item]
    if rest := draft.kids(group)[draft.kids(group).index(item) + 1 :]:
        draft.add(_list_within(draft, item), rest)
    draft.place(item, outer)
    draft.prune(group)


def outdent(draft: Draft, edit: TagEdit) -> Box:
    content = []
    for item in _list_items(draft, edit):
        _outdent(draft, item)
        content += draft.content(item, edit.page_number)
    return box_of(content)


def _movable(draft: Draft, page_number: int, key: str) -> Kid:
    item = draft.find(page_number, key)
    if not key.startswith(FIELD):
        return draft.context(item).block
    return draft.parents[item] if draft.role(draft.parents[item]) == "Form" else item


def move(draft: Draft, edit: TagEdit) -> Box:
    """An item cannot leave its list, nor anything else enter one, so the whole list moves or is passed."""
    anchor, content = _movable(draft, edit.page_number, edit.value), []
    for key in keys_of(edit)[:: -1 if edit.action == "after" else 1]:
        moved, beside = _movable(draft, edit.page_number, key), anchor
        content += [item for item in draft.items(moved) if item.page_number == edit.page_number]
        is_field = key.startswith(FIELD)
        if not is_field and edit.value.startswith(FIELD):
            beside = draft.block(edit.page_number, edit.value)
        if isinstance(beside, int) and not (is_field and edit.value.startswith(FIELD)):
            if is_field:
                beside = outermost(draft, beside)
            elif isinstance(moved, int) and draft.parents[moved] != draft.parents[beside]:
                tops = outermost(draft, moved), outermost(draft, beside)
                if tops[0] != tops[1] or not draft.role(moved) == draft.role(beside) == "LI":
                    moved, beside = tops
        if moved == beside or moved in draft.ancestors(beside) or (not is_field and beside in draft.ancestors(moved)):
            raise Unfit("one block is inside the other's list or table")
        left = draft.parents[moved]
        draft.place(moved, beside, after=edit.action == "after")
        draft.prune(left)
    return box_of(content)


def join_text(draft: Draft, first: int, block: int) -> None:
    if first == block or block in draft.ancestors(first):
        raise Unfit("the two blocks are parts of one")
    if first in draft.ancestors(block):
        raise Unfit("one block is inside the other")
    if {draft.role(first), draft.role(block)} & set(PICTURES):
        raise Unfit("a picture cannot be joined to text. Make one figure of them instead")
    lists, part, body = _loosen(draft, block), draft.parts[block], _body_of(draft, first)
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


def split(draft: Draft, edit: TagEdit) -> Box:
    item = draft.word(edit.page_number, edit.value)
    block = draft.context(item).block
    if draft.context(item).whole:
        raise Unfit("its block is now a part of a table or picture")
    content = draft.content(block, edit.page_number)
    split_at(draft, block, item)
    return box_of(content)


def split_at(draft: Draft, block: int, item: Item) -> None:
    content, replacing = draft.content(block, item.page_number), draft.context(item).replacing
    if (item.bond and any(each.bond == item.bond for each in content[: content.index(item)])) or (
        replacing and next(each for each in draft.items(replacing) if each.key) is not item
    ):
        raise Unfit("its text cannot be divided there")
    start: Kid = item
    while start != block:
        holder = draft.parents[start]
        kids, part = draft.kids(holder), draft.parts[holder]
        # A link's annotation stays with the half that holds the link's first words.
        stays = [kid for kid in kids if isinstance(kid, Item) and kid.kind == "annotation" and part.role == "Link"]
        moving = [kid for kid in kids[kids.index(start) :] if kid not in stays]
        if len(moving) + len(stays) == len(kids) or holder == replacing:
            start = holder
        else:
            second = Part("Span" if part.role == "Link" else part.role or "Span", language=part.language)
            draft.place(start := draft.new(second, moving), holder)
            if holder == block:
                break


def skip(draft: Draft, items: list[Item]) -> None:
    if any(item.kind == "annotation" or draft.within(item, "Link") for item in items):
        raise Unfit("it holds a link or a form field")
    tables = [draft.within(item, "Table") for item in items]
    for holder in draft.skip(items):
        draft.prune(holder)
    for table in filter(None, dict.fromkeys(tables)):
        tidy_table(draft, table)


def skip_blocks(draft: Draft, edit: TagEdit) -> Box:
    content = []
    for key in keys_of(edit):
        skip(draft, own := draft.content(_own_block(draft, edit.page_number, key), edit.page_number))
        content += own
    return box_of(content)
