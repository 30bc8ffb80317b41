"""Makes an edit of what a person asks for on a page, or says why there can be none."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, intersection
from preflight.engines.pdf.semantic.model import FIELD, Model
from preflight.engines.pdf.semantic.stops import PICTURES
from preflight.repair.contract import Action, TagEdit
from preflight.repair.corrections import corrected
from preflight.repair.corrections.draft import Unfit
from preflight.repair.corrections.grid import COLUMN, ROW
from preflight.repair.corrections.regions import NOTHING_THERE, is_marker
from preflight.repair.corrections.texts import Said, swaps_for
from preflight.repair.objections import to_alt_text
from preflight.repair.outline import Block, Cell, OutlinePage, outline_of

ROLES = ("P", "H1", "H2", "H3", "H4", "H5", "H6", "LI", "Table", *PICTURES, "Caption", "BlockQuote", "Note")
MAX_TEXT = 10_000
_OF_FIELDS = ("text", "label", "before", "after", "earlier", "later")


@dataclass(frozen=True, slots=True)
class Request:
    """As an edit, but for the blocks that are chosen, in whatever order, and with the whole text as it was typed."""

    page_number: int
    action: Action | Literal["earlier", "later"]
    keys: tuple[str, ...] = ()
    value: str = ""
    box: Box | None = None
    line: tuple[float, ...] = ()
    text: str = ""
    rows: int = 0
    columns: int = 0


def edit_for(model: Model, request: Request) -> TagEdit:
    """One that can be made, and that changes something."""
    page = outline_of(model, request.page_number)
    chosen = [page.block(key) for key in request.keys]
    blocks = [each for each in page.blocks + page.skipped if each in chosen]
    if None in chosen or not (blocks or request.box or request.action == "accept"):
        raise Unfit("a block that you chose is no longer there" if chosen else "you have chosen no block")
    if len(request.text) > MAX_TEXT:
        raise Unfit(f"a text can have {MAX_TEXT:,} characters at most")
    # Among other blocks, a field goes where the block that holds it goes.
    if request.action not in _OF_FIELDS or not all(each.role == "Form" for each in blocks):
        fields = [each for each in blocks if each.key.startswith(FIELD)]
        is_held = request.action in ("role", "join") or (fields and fields == blocks)
        blocks = [each for each in blocks if each not in fields or not (is_held or _has_holder(page, each))]
        if fields and not blocks and request.action != "group":
            raise Unfit("a form field can only be labelled and moved")
    reasons = []
    for edit in _candidates(page, blocks, request):
        result = corrected(model, [edit])
        reasons += [reason for _, reason in result.left_out]
        if reasons == [NOTHING_THERE] and edit.action == "group" and edit.value in PICTURES:
            return edit_for(model, replace(request, action="write"))
        after = outline_of(result.model, page.number)
        if result.made and (after.heard != page.heard or len(after.doubts) < len(page.doubts)):
            return edit
    raise Unfit(reasons[0] if reasons else "it is so already")


def _has_holder(page: OutlinePage, field: Block) -> bool:
    return any(field.items[0] in each.items for each in page.blocks if each is not field)


def _candidates(page: OutlinePage, blocks: list[Block], request: Request) -> list[TagEdit]:
    """The first that does something is meant."""
    key, *others = [each.key for each in blocks] or [""]
    if request.action == "earlier" or request.action == "later":
        return _nudges(page, blocks, is_later=request.action == "later")
    edit = TagEdit(page.number, key, request.action, request.value, request.rows, request.columns)
    edit = replace(edit, others=tuple(others), box=request.box, line=request.line)
    match request.action:
        case "role" | "group" | "write":
            return [_with_role(page, edit, blocks, request.text.strip())]
        case "join" if others:
            return [replace(edit, key=others[0], others=tuple(others[1:]), value=key)]
        case "join" if blocks and blocks[0] in page.blocks:
            earlier = [each for each in page.blocks[: page.blocks.index(blocks[0])] if each.key and each.role != "Form"]
            return [replace(edit, value=earlier[-1].key) if earlier else replace(edit, action="continue")]
        case "text" | "describe" | "label" if blocks:
            return [_with_text(edit, blocks[0], request.text)]
        case "scope" if request.value not in ("Column", "Row", ""):
            raise Unfit("a header is for a column or for a row")
    return [edit]


def _nudges(page: OutlinePage, blocks: list[Block], *, is_later: bool) -> list[TagEdit]:
    """Past the next block that they can pass."""
    order = [each for each in page.blocks if each.key][:: 1 if is_later else -1]
    last = max((at for at, each in enumerate(order) if each in blocks), default=len(order))
    if not (ahead := [each for each in order[last + 1 :] if each.role == "Form" or not _holds(each, blocks)]):
        raise Unfit(f"nothing on this page is read {'after' if is_later else 'before'} it")
    key, *others = (each.key for each in blocks)
    action: Action = "after" if is_later else "before"
    return [TagEdit(page.number, key, action, each.key, others=tuple(others)) for each in ahead[:50]]


def _holds(block: Block, others: list[Block]) -> bool:
    return any(each.role == "Form" and each.items[0] in block.items for each in others)


def _check_alt_text(text: str) -> None:
    if objection := to_alt_text(text):
        raise Unfit(f"{objection[0].lower()}{objection[1:].rstrip('.')}")


def _with_role(page: OutlinePage, edit: TagEdit, blocks: list[Block], text: str) -> TagEdit:
    if edit.value not in ROLES:
        raise Unfit("there is no such role")
    if text and edit.value in PICTURES:
        _check_alt_text(text)
    box = edit.box and intersection(edit.box, page.upright.bounds)
    if box == NOWHERE or (edit.action == "write" and not (box and (text or edit.value in PICTURES))):
        raise Unfit("the box is not on the page" if box else "that takes a box on the page, and its text")
    is_one = box or edit.value in ("Table", *PICTURES) or (edit.value != "P" and any(b.role == "Table" for b in blocks))
    if edit.value == "LI":  # A paragraph may hold a whole list.
        is_one = is_one or any(each.role != "LI" and _marked_lines(each) > 1 for each in blocks)
    action: Action = "group" if is_one and edit.action == "role" else edit.action
    return replace(edit, action=action, box=box, text=text if action == "write" or edit.value in PICTURES else "")


def _marked_lines(block: Block) -> int:
    firsts = (
        word for before, word in pairwise([None, *block.words]) if word and (not before or _is_lower(word, before))
    )
    return sum(is_marker(word.text) for word in firsts)


def _is_lower(word: Said, before: Said) -> bool:
    return word.items[0].top > before.items[-1].baseline - 1


def _cell_at(table: Block, box: Box) -> Cell:
    column, row = (sum(line <= box[axis] for line in table.lines[axis][1:-1]) for axis in (COLUMN, ROW))
    for cell in (cell for own in table.rows for cell in own):
        if 0 <= row - cell.row < cell.row_span and 0 <= column - cell.column < cell.column_span:
            return cell
    raise Unfit("the table has no cell there")


def _with_text(edit: TagEdit, block: Block, typed: str) -> TagEdit:
    paragraphs = [" ".join(each.split()) for each in typed.replace("\r", "").split("\n\n") if each.strip()]
    if block.lines and edit.box:
        if not (cell := _cell_at(block, edit.box)).words:
            across, down = block.lines
            box = across[cell.column], down[cell.row], across[cell.column + 1], down[cell.row + 1]
            if not paragraphs:
                raise Unfit("the cell is empty already")
            return replace(edit, action="write", value="P", box=_inner(box), text=" ".join(paragraphs))
        return replace(edit, action="text", box=None, swaps=swaps_for(cell.words, typed))
    if not paragraphs:
        raise Unfit("the text is empty. To have a screen reader skip a block, hide it")
    if block.role == "Form":
        return replace(edit, action="label", others=(), text=" ".join(paragraphs))
    if block.role in PICTURES:
        _check_alt_text(paragraphs[0])
        return replace(edit, action="describe", others=(), text="\n\n".join(paragraphs))
    if not block.words:
        raise Unfit("the block has no words to correct")
    return replace(edit, action="text", others=(), swaps=swaps_for(block.words, typed))


def _inner(box: Box) -> Box:
    """Its middle half, so that it moves no line of its table."""
    across, down = (box[2] - box[0]) / 4, (box[3] - box[1]) / 4
    return box[0] + across, box[1] + down, box[2] - across, box[3] - down
