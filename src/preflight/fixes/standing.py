"""Tells an item how its fix stands. The caller holds the project's lock."""

from sqlalchemy import func, select

from preflight.fixes.records import OPEN
from preflight.fixes.tables import Fix, QuestionRow
from preflight.inventory.tables import Item, Version
from preflight.inventory.versions import file_of, follow_fix
from preflight.platform.runtime import Db
from preflight.reports.item_model import FixState

# A doubt that a person has answered with no fails this rule until the place is corrected.
_FOUND_WRONG = ".doubtful-reading"


def publish_standing(db: Db, version_id: str) -> None:
    """That of the version's latest fix. One that was refused does not hide an earlier one."""
    if (version := db.get(Version, version_id)) is None:
        return
    fixes = select(Fix).where(Fix.version_id == version.id, ~Fix.deleting)
    fix = db.scalar(fixes.order_by((Fix.status == "refused") & Fix.copy_id.is_(None), Fix.id.desc()).limit(1))
    version.fix = _state_of(db, fix, version) if fix else None
    follow_fix(db, db.get_one(Item, version.item_id))


def _state_of(db: Db, fix: Fix, source: Version) -> FixState:
    count = db.scalars(select(func.count()).where(QuestionRow.fix_id == fix.id, QuestionRow.state == "open")).one()
    after, is_kept = fix.result.after, file_of(db, source) is not None
    is_wrong = any(each.failed and each.rule_id.endswith(_FOUND_WRONG) for each in (after.rules if after else ()))
    needs_person = is_kept and bool(count or is_wrong or (fix.status in OPEN and fix.copy_id))
    has_copy = fix.status == "fixed" and file_of(db, db.get(Version, fix.copy_id or "")) is not None
    left = after.summary.failures if after else None
    return FixState(fix.id, fix.status, count, needs_person, fix.copy_id if has_copy else None, left)
