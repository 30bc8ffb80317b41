"""A correction with the looks of what it corrected, and the same correction for the like places of another page."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.semantic.stops import PICTURES
from preflight.repair.contract import Swap, TagEdit
from preflight.repair.corrections.grid import COLUMN, ROW
from preflight.repair.corrections.tables import AXES
from preflight.repair.outline import Block, OutlinePage
from preflight.repair.series.looks import Look, Wording, digest, reads_alike, wording_of
from preflight.repair.series.regions import Frame, frame_of, like_region

_BY_BLOCK = ("role", "decoration", "indent", "outdent", "continue", "label")
_BY_NEIGHBOURS = ("before", "after", "join")
_BY_TABLE = ("headers", "scope", "add-line", "move-line", "remove-line", "merge-cells", "split-cells", "split-table")
_RARE = 0.25  # of a page's text. Type that is rarer tells a block's role by itself


@dataclass(frozen=True, slots=True)
class Pattern:
    edit: TagEdit
    looks: list[Look] = field(default_factory=list)  # of its blocks, with that of `edit.value` last
    offsets: list[int] = field(default_factory=list)  # of each from the first in the reading order, or of words
    is_skipped: bool = False
    by_type: bool = False  # Its type is enough to know its like.
    # Of a table: the lines around its columns, and for each row that the edit names, its words and its top.
    columns: list[float] = field(default_factory=list)
    rows: list[tuple[Wording, float]] = field(default_factory=list)
    frame: Frame | None = None


def patterns_of(page: OutlinePage, edit: TagEdit) -> list[Pattern]:
    """`page` is as it was before the edit. What a picture shows, and what a figure says, hold for one place alone."""
    blocks = [block for key in (edit.key, *edit.others) if (block := page.block(key))]
    edit = replace(edit, by="", step="", key="", others=(), text=edit.text * (edit.action == "label"))
    if edit.action == "group" or (edit.action == "decoration" and edit.box):
        box = edit.box or union(block.box for block in blocks)
        return [Pattern(edit, frame=frame)] if (frame := frame_of(page, box)) else []
    if not blocks:
        return []
    if edit.action in _BY_BLOCK:
        return [
            Pattern(edit, [Look.of(block)], is_skipped=block in page.skipped, by_type=_is_rare(page, Look.of(block)))
            for block in blocks
        ]
    if edit.action in _BY_NEIGHBOURS and (other := page.block(edit.value)) in page.blocks and other:
        offsets = [page.blocks.index(block) - page.blocks.index(blocks[0]) for block in (*blocks, other)]
        return [Pattern(edit, [Look.of(block) for block in (*blocks, other)], offsets)]
    if edit.action in _BY_TABLE and blocks[0].lines:
        down = [*edit.line[:1]] if edit.value == "row" else [*edit.box[1::2]] if edit.box else []
        rows = [_row_at(blocks[0], y) for y in down]
        return [Pattern(edit, [Look.of(blocks[0])], columns=blocks[0].lines[COLUMN], rows=rows)]
    return _of_words(page, blocks[0], edit)


def _is_rare(page: OutlinePage, look: Look) -> bool:
    amounts = Counter[bool]()
    for item in (item for block in page.blocks for item in block.items if item.kind == "text"):
        amounts[look.has_type_of(replace(look, style=item.style, size=item.size))] += len(item.text)
    return bool(look.size) and look.role != "Table" and amounts[True] < _RARE * amounts.total()


def _row_wording(table: Block, y: int) -> Wording:
    return wording_of(" ".join(cell.text for cell in table.rows[y]))


def _row_at(table: Block, place: float) -> tuple[Wording, float]:
    y = min(sum(line < place for line in table.lines[ROW][1:-1]), len(table.rows) - 1)
    return _row_wording(table, y), table.lines[ROW][y]


def _of_words(page: OutlinePage, block: Block, edit: TagEdit) -> list[Pattern]:
    keys = [each.items[0].key for each in block.words]
    if edit.action == "split" and edit.value in keys[1:]:
        at = keys.index(edit.value)
        head = replace(block, text=" ".join(each.text for each in block.words[:at]))
        look = Look.of(replace(head, items=[item for each in block.words[:at] for item in each.items]))
        is_own_type = look.style != block.words[at].items[0].style
        return [Pattern(edit, [look], [at], by_type=is_own_type and _is_rare(page, look))]
    found = []
    for swap in edit.swaps:
        ends = [each.items[-1].key for each in block.words]
        if swap.first in keys and swap.last in ends:
            old = [each.text for each in block.words[keys.index(swap.first) : ends.index(swap.last) + 1]]
            if not any(map(str.isdigit, " ".join([*old, swap.text]))):
                found.append(Pattern(replace(edit, swaps=(swap,)), [Look.of(block)], list(map(digest, old))))
    return found


def like_edits(pattern: Pattern, page: OutlinePage) -> list[TagEdit]:
    edit = replace(pattern.edit, page_number=page.number)
    if pattern.frame:
        box = like_region(pattern.frame, page, is_same_page=page.number == pattern.edit.page_number)
        return [replace(edit, box=box)] if box else []
    find: Callable[[Pattern, OutlinePage, TagEdit], Iterator[TagEdit]] = _like_words
    for actions, own in ((_BY_BLOCK, _like_blocks), (_BY_NEIGHBOURS, _like_neighbours), (_BY_TABLE, _like_tables)):
        find = own if edit.action in actions else find
    return list(find(pattern, page, edit))


def _like_blocks(pattern: Pattern, page: OutlinePage, edit: TagEdit) -> Iterator[TagEdit]:
    (look,) = pattern.looks
    for at, block in enumerate(page.skipped if pattern.is_skipped else page.blocks):
        own = Look.of(block)
        if edit.action == "label":
            is_like = own.role == "Form" and page.number == pattern.edit.page_number and look.lies_at(own, 3)
            is_like &= own.wording == look.wording
        elif edit.action == "decoration":  # The same words elsewhere on a page may be content.
            is_like = look.is_same(own) and look.lies_at(own, 24)
        elif edit.action == "continue":
            is_like = look.role == own.role == "Table" and look.lines_up_with(own) and at < 3 and not block.continued
        else:
            is_like = look.is_same(own) or (
                pattern.by_type
                and look.role == own.role not in PICTURES
                and look.has_type_of(own)
                and look.lines_up_with(own)
                and own.length <= max(2 * look.length, 12)
            )
        if is_like and block.key:
            yield replace(edit, key=block.key)


def _like_neighbours(pattern: Pattern, page: OutlinePage, edit: TagEdit) -> Iterator[TagEdit]:
    """One of the blocks has the same words. The others have them too, or stand beside it as they did."""
    looks, seen = [Look.of(block) for block in page.blocks], set[tuple[int, ...]]()

    def like_of(wanted: Look, near: int) -> int | None:
        same = [at for at, look in enumerate(looks) if wanted.is_same(look)]
        if near in same or len(same) == 1:
            return near if near in same else same[0]
        own = looks[near] if 0 <= near < len(looks) else None
        return near if own and own.role == wanted.role and wanted.has_type_of(own) and wanted.lies_at(own, 24) else None

    for wanted, offset in zip(pattern.looks, pattern.offsets, strict=True):
        for start in (at - offset for at, look in enumerate(looks) if wanted.is_same(look)):
            found = [like_of(each, start + own) for each, own in zip(pattern.looks, pattern.offsets, strict=True)]
            places = tuple(at for at in found if at is not None)
            is_in_order = (places[-1] > places[0]) == (pattern.offsets[-1] > 0) if places else False
            if len(set(places)) == len(found) and is_in_order and places not in seen:
                seen.add(places)
                key, *others, value = (page.blocks[at].key for at in places)
                yield replace(edit, key=key, others=tuple(others), value=value)


def _like_tables(pattern: Pattern, page: OutlinePage, edit: TagEdit) -> Iterator[TagEdit]:
    (look,), is_of_rows = pattern.looks, bool(pattern.rows)
    for table in page.blocks:
        if not table.lines or len(columns := table.lines[COLUMN]) != len(pattern.columns):
            continue
        shifts = [own - line for own, line in zip(columns, pattern.columns, strict=True)]
        lines_up = max(shifts) - min(shifts) <= 12
        if (table.continued and not is_of_rows) or not (reads_alike(look.wording, Look.of(table).wording) or lines_up):
            continue
        down = [_like_row(table, wording, top) for wording, top in pattern.rows]
        if None not in down:
            yield _shifted(replace(edit, key=table.key), pattern.columns, columns, [each or 0 for each in down])


def _like_row(table: Block, wording: Wording, top: float) -> float | None:
    """How much lower it lies."""
    like = [table.lines[ROW][y] - top for y in range(len(table.rows)) if reads_alike(wording, _row_wording(table, y))]
    return min(like, key=abs, default=None)


def _shifted(edit: TagEdit, before: list[float], columns: list[float], down: list[float]) -> TagEdit:
    def across(x: float) -> float:
        """At the same share of the same column."""
        at = sum(line <= x for line in before[1:-1])
        return columns[at] + (x - before[at]) * (columns[at + 1] - columns[at]) / (before[at + 1] - before[at])

    if edit.box:
        box: Box = (across(edit.box[0]), edit.box[1] + down[0], across(edit.box[2]), edit.box[3] + down[1])
        return replace(edit, box=box)
    if AXES.get(edit.value) == ROW:
        return replace(edit, line=tuple(y + down[0] for y in edit.line))
    # A new line keeps to its gap, which stays where it is though the lines beside it follow their text.
    shift = sorted(own - line for own, line in zip(columns, before, strict=True))[len(before) // 2]
    old = [across(x) for x in edit.line[:1] if edit.action != "add-line"]
    return replace(edit, line=(*old, *(x + shift for x in edit.line[len(old) :])))


def _like_words(pattern: Pattern, page: OutlinePage, edit: TagEdit) -> Iterator[TagEdit]:
    (look,) = pattern.looks
    for block in (each for each in page.blocks if each.role == look.role and each.words):
        words = block.words
        if edit.action == "text":
            digests, count = [digest(each.text) for each in words], len(pattern.offsets)
            for at in range(len(words)) if look.is_same(Look.of(block)) else ():
                if digests[at : at + count] == pattern.offsets:
                    last = words[at + count - 1].items[-1]
                    swap = Swap(words[at].items[0].key, last.key, edit.swaps[0].text, last.right)
                    yield replace(edit, key=block.key, swaps=(swap,))
            continue
        (at,), styles = pattern.offsets, [each.items[0].style for each in words]
        if wording_of(" ".join(each.text for each in words[:at])) != look.wording or not look.wording:
            has_type = pattern.by_type and styles[0] == look.style and abs(block.box[0] - look.box[0]) <= look.size
            at = next((index for index, style in enumerate(styles) if style != look.style), 0) * has_type
        if 0 < at < len(words):
            yield replace(edit, key=block.key, value=words[at].items[0].key)
