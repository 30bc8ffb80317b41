"""Corrections of a PDF's tags. Each is saved at once, and written to the file by the fix's next round."""

from dataclasses import replace

from sqlalchemy import delete

from preflight.engines.pdf.semantic.model import Model
from preflight.fixes.jobs import start_round
from preflight.fixes.page_models import corrected_page, model_of
from preflight.fixes.reading import find_fix, require_source
from preflight.fixes.reviewing import WRITING_DELAY_SECONDS, last_step, revision_of, step_of
from preflight.fixes.tables import Fix, PatternRow
from preflight.platform.errors import conflict, invalid
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.repair.contract import TagEdit
from preflight.repair.corrections.draft import Unfit
from preflight.repair.edit_requests import Request, edit_for
from preflight.repair.outline import outline_of
from preflight.repair.series.patterns import patterns_of
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

MAX_EDITS = 10_000
_MOST_UNDONE = 1000


def open_for_edits(db: Db, actor: Actor, fix_id: str) -> Fix:
    actor.require("scans:write")
    fix = find_fix(db, actor, fix_id, lock=True)
    require_source(db, fix)
    return fix


def save_edits(db: Db, fix: Fix, edits: list[TagEdit]) -> None:
    if len(edits) > max(MAX_EDITS, len(fix.edits)):
        raise invalid(f"A file takes at most {MAX_EDITS:,} corrections. Download it, and fix that copy.")
    fix.edits = edits
    start_round(db, fix, WRITING_DELAY_SECONDS)


def edit_tags(db: Db, actor: Actor, fix_id: str, request: Request, revision: str | None = None) -> TagEdit:
    """With the revision that the person saw, it is refused if someone else has corrected the page since."""
    fix = open_for_edits(db, actor, fix_id)
    if revision not in (None, revision_of(fix, actor, request.page_number)):
        message = "Someone else has just corrected this page, so nothing was changed. Look at it, and try again."
        raise conflict("block_changed", message)
    model = model_of(db, fix, request.page_number)
    try:
        edit = replace(edit_for(model, request), by=actor.id, step=new_id("stp"))
    except Unfit as reason:
        raise invalid(f"Nothing was changed, since {reason}.") from None
    save_edits(db, fix, [*fix.edits, edit])
    fix.undone = [each for each in fix.undone or () if each.by != actor.id]
    _keep_patterns(db, fix, model, edit)
    audit(db, actor, "fix.tags_edited", fix.id, page_number=edit.page_number, edit=edit.action)
    return edit


def _keep_patterns(db: Db, fix: Fix, before: Model, edit: TagEdit) -> None:
    for pattern in () if edit.pattern else patterns_of(outline_of(before), edit):
        db.add(PatternRow(fix_id=fix.id, id=new_id("pat"), step=edit.step, pattern=pattern))


def _own_step(edits: list[TagEdit] | None, actor: Actor, step: str | None, verb: str) -> list[TagEdit]:
    if not (own := last_step(edits, actor)):
        raise conflict("nothing_to_undo", f"You have no correction here to {verb}.")
    if step not in (None, step_of(own[0])):
        raise conflict("conflict", f"That is no longer the correction that you would {verb}, so nothing was changed.")
    return own


def _breaks(db: Db, fix: Fix, edits: list[TagEdit], numbers: set[int]) -> bool:
    """Whether these edits, in place of the present ones, would leave out one that is made now."""
    return any(
        {edit for edit, _ in corrected_page(db, fix, number, edits).left_out}
        - {edit for edit, _ in corrected_page(db, fix, number, fix.edits).left_out}
        for number in numbers
    )


def _keys(edit: TagEdit) -> set[tuple[int, str]]:
    others = [edit.value] * (edit.action in ("before", "after", "join", "split", "table"))
    return {(edit.page_number, key) for key in (edit.key, *edit.others, *others) if key}


def undo_edit(db: Db, actor: Actor, fix_id: str, step: str | None = None) -> list[TagEdit]:
    """The actor's own last step. With the step that the person saw, a second click undoes no other."""
    fix = open_for_edits(db, actor, fix_id)
    own = _own_step(fix.edits, actor, step, "undo")
    rest = [each for each in fix.edits if each not in own]
    later = [each for each in fix.edits[fix.edits.index(own[0]) :] if each not in own]
    keys, shared = {key for each in own for key in _keys(each)}, {each.page_number for each in later}
    if any(keys & _keys(each) for each in later) or _breaks(db, fix, rest, shared & {each.page_number for each in own}):
        message = "Someone has since corrected the same block, and builds on yours. Correct the block again instead."
        raise conflict("block_changed", message)
    save_edits(db, fix, rest)
    fix.undone = [*(fix.undone or [])[-_MOST_UNDONE:], *own]
    db.change(delete(PatternRow).filter_by(fix_id=fix.id, step=own[0].step, acceptance_id=None))
    audit(db, actor, "fix.edit_undone", fix.id, page_number=own[0].page_number, edit=own[0].action)
    return own


def redo_edit(db: Db, actor: Actor, fix_id: str, step: str | None = None) -> list[TagEdit]:
    fix = open_for_edits(db, actor, fix_id)
    own = _own_step(fix.undone, actor, step, "redo")
    if _breaks(db, fix, fix.edits + own, {each.page_number for each in own}):
        raise conflict("block_changed", "Its block has changed since, so the correction cannot be made again.")
    _keep_patterns(db, fix, model_of(db, fix, own[0].page_number), own[0])
    save_edits(db, fix, fix.edits + own)
    fix.undone = [each for each in fix.undone or () if each not in own]
    audit(db, actor, "fix.edit_redone", fix.id, page_number=own[0].page_number, edit=own[0].action)
    return own


def drop_guess(db: Db, actor: Actor, fix_id: str, step: str) -> list[TagEdit]:
    """Anyone may take back a correction that came from the series, since it is nobody's own."""
    fix = open_for_edits(db, actor, fix_id)
    if not (own := [each for each in fix.edits if each.is_guess and each.step == step]):
        raise conflict("conflict", "That guess has been taken back already.")
    save_edits(db, fix, [each for each in fix.edits if each not in own])
    audit(db, actor, "fix.edit_undone", fix.id, page_number=own[0].page_number, edit=own[0].action)
    return own
