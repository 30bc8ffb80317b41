"""The review of a PDF's tags. An edit is saved at once, and written to the file by the fix's next round."""

from dataclasses import dataclass, replace
from itertools import takewhile

from sqlalchemy import func, select

from preflight.engines.pdf.semantic.model import Model
from preflight.engines.runner import Engines
from preflight.fixes.jobs import start_round
from preflight.fixes.reading import find_fix, require_source, source_file
from preflight.fixes.tables import Fix, PageRow
from preflight.inventory.tables import Version
from preflight.platform.errors import Refusal, conflict, invalid, not_found
from preflight.platform.runtime import Db, Runtime
from preflight.repair.contract import TagEdit
from preflight.repair.corrections import corrected
from preflight.repair.outline import Block, OutlinePage, outline_of
from preflight.scans.sources import picture_of
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

ROLES = ("P", "H1", "H2", "H3", "H4", "H5", "H6", "LI", "Figure", "Formula", "Caption", "BlockQuote", "Note")
MAX_EDITS = 2000
# A person who is correcting a page makes the next edit within this time.
WRITING_DELAY_SECONDS = 2
# Each block's form names this many blocks at most, so that a crowded page does not grow by their square.
MOVE_REACH = 300


@dataclass(frozen=True, slots=True)
class Numbering:
    """The numbers that a person saw. Writing the file can change them, as when a picture becomes decoration."""

    first: int
    keys: list[str]

    @property
    def last(self) -> int:
        return self.first + len(self.keys) - 1


@dataclass(frozen=True, slots=True)
class Review:
    model: Model
    page: OutlinePage
    page_count: int
    doubtful_pages: list[int]
    edit_count: int
    # The actor's own last correction, which an undo would take back.
    to_undo: TagEdit | None
    # An edit that the page shows has been undone, and the file has not been written again yet.
    is_stale: bool

    def numbering_around(self, index: int) -> Numbering:
        first = max(min(index - MOVE_REACH // 2, len(self.page.blocks) - MOVE_REACH), 0)
        return Numbering(first + 1, [block.key for block in self.page.blocks[first : first + MOVE_REACH]])

    def table_ends(self, start: int) -> list[Block]:
        """The blocks at which a table can end, if one can start with this block: it has text beside it."""
        blocks = list(takewhile(lambda block: block.fragments, self.page.blocks[start:]))
        fragments = [each for block in blocks for each in block.fragments]
        beside = (each for each in fragments[1:] if abs(each.baseline - fragments[0].baseline) < 2 * each.size)
        return blocks if any(each.left > fragments[0].right + each.size for each in beside) else []


def open_review(db: Db, actor: Actor, fix_id: str, number: int | None) -> Review:
    """With no number, the page with the most doubts."""
    actor.require("reports:read")
    return _review(db, actor, find_fix(db, actor, fix_id), number)


def has_tags(db: Db, actor: Actor, fix_id: str) -> bool:
    return db.get(PageRow, (find_fix(db, actor, fix_id).id, 1)) is not None


def _review(db: Db, actor: Actor, fix: Fix, number: int | None) -> Review:
    ours = PageRow.fix_id == fix.id
    worst = select(PageRow.number).where(ours, PageRow.doubts > 0).order_by(PageRow.doubts.desc(), PageRow.number)
    doubtful = list(db.scalars(worst.limit(20)))
    count = db.scalar(select(func.max(PageRow.number)).where(ours)) or 0
    number = min(number or (doubtful[0] if doubtful else 1), count)
    if (row := db.get(PageRow, (fix.id, number))) is None:
        raise not_found("page")
    written = fix.result.edits
    is_stale = fix.edits[: len(written)] != written
    model = corrected(row.model, [each for each in fix.edits[len(written) :] if each.page_number == number]).model
    own = next((each for each in reversed(fix.edits) if each.by == actor.id), None)
    return Review(model, outline_of(model), count, doubtful, len(fix.edits), own, is_stale)


def edit_tags(db: Db, actor: Actor, fix_id: str, edit: TagEdit) -> None:
    actor.require("scans:write")
    fix = find_fix(db, actor, fix_id, lock=True)
    require_source(db, fix)
    if len(fix.edits) >= MAX_EDITS:
        raise invalid(f"A file takes at most {MAX_EDITS:,} corrections. Download it, and fix that copy.")
    review = _review(db, actor, fix, edit.page_number)
    page = review.page
    blocks = {block.key: block for block in page.blocks if block.key and page.number == edit.page_number}
    block, has_other = blocks.get(edit.key), edit.action in ("before", "after", "join", "table")
    if block is None or (
        has_other and (edit.value not in blocks or (edit.value == edit.key and edit.action != "table"))
    ):
        raise _block_changed()
    fits = {
        "role": edit.value in (("P", "Table") if block.role == "Table" else (*ROLES, block.role)),
        "join": has_other and bool(block.lines and blocks[edit.value].lines),
        "split": edit.value in dict(block.lines[1:]),
        "headers": bool(block.rows),
    }
    if not fits.get(edit.action, True):
        raise invalid("That change does not fit this block. Look at the page again.")
    for _, reason in corrected(review.model, [edit]).left_out:
        raise invalid(f"That change cannot be made, since {reason}.")
    fix.edits = [*fix.edits, replace(edit, by=actor.id)]
    start_round(db, fix, WRITING_DELAY_SECONDS)
    audit(db, actor, "fix.tags_edited", fix.id, page_number=edit.page_number, edit=edit.action)


def move_to(review: Review, seen: Numbering, key: str, number: int) -> TagEdit | None:
    """The edit that puts a block where the person saw this number. None if it is there already."""
    present = {block.key for block in review.page.blocks if block.key}
    if key not in present or key not in seen.keys:
        raise _block_changed()
    if not seen.first <= number <= seen.last:
        raise invalid(f"Give a block number from {seen.first} to {seen.last}.")
    start, end = seen.keys.index(key), number - seen.first
    if not seen.keys[end]:
        raise invalid(f"Block {number} holds only a link or a form field, and keeps its place. Give another number.")
    # It passes these blocks, the farthest first. Some may be gone by now.
    passed = seen.keys[end:start] if end < start else seen.keys[end:start:-1]
    other = next((each for each in passed if each in present), None)
    return TagEdit(review.page.number, key, "before" if end < start else "after", other) if other else None


def _block_changed() -> Refusal:
    return conflict("block_changed", "That block has changed meanwhile. Look at the page again.")


def undo_edit(db: Db, actor: Actor, fix_id: str) -> TagEdit:
    """The actor's own last one."""
    actor.require("scans:write")
    fix = find_fix(db, actor, fix_id, lock=True)
    require_source(db, fix)
    if (at := max((index for index, each in enumerate(fix.edits) if each.by == actor.id), default=None)) is None:
        raise conflict("nothing_to_undo", "You have made no correction here that could be undone.")
    last = fix.edits[at]
    if any(
        each.page_number == last.page_number and _blocks_of(each) & _blocks_of(last) for each in fix.edits[at + 1 :]
    ):
        message = "Someone has since corrected the same block, and builds on yours. Correct the block again instead."
        raise conflict("block_changed", message)
    fix.edits = [*fix.edits[:at], *fix.edits[at + 1 :]]
    start_round(db, fix)
    audit(db, actor, "fix.edit_undone", fix.id, page_number=last.page_number, edit=last.action)
    return last


def _blocks_of(edit: TagEdit) -> set[str]:
    return {edit.key} if edit.action in ("role", "decoration", "headers") else {edit.key, edit.value}


def draw_page(runtime: Runtime, engines: Engines, actor: Actor, fix_id: str, number: int) -> bytes:
    """A PNG of the source, which no edit of the tags changes."""
    actor.require("reports:read")
    with runtime.read() as db:
        fix = find_fix(db, actor, fix_id)
        file, pages = source_file(db, fix), db.get_one(Version, fix.version_id).page_count
    return picture_of(runtime, engines, file.blob if file and fix.asset_type == "pdf" else None, pages, number)
