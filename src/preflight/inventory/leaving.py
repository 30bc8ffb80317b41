"""What becomes of items when what brought them lets go of them. The caller holds the project's lock."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update

from preflight.inventory.tables import PLAN, Issue, Item, ItemScan, Version
from preflight.platform.runtime import Db


def holds_work(db: Db, item: Item) -> bool:
    """A plan, a fix, a publication, or a file that waits for one."""
    if any(getattr(item, name) is not None for name in PLAN):
        return True
    worked_on = Version.fix.is_not(None) | Version.is_stored | Version.published_at.is_not(None)
    return db.scalar(select(Version.id).where(Version.item_id == item.id, worked_on).limit(1)) is not None


def leave_monitor(db: Db, items: Sequence[Item]) -> None:
    """Those with people's work, or with scans of their own, stay in the inventory. The others are erased."""
    ids = [each.id for each in items]
    stay = set(db.scalars(select(ItemScan.item_id).where(ItemScan.item_id.in_(ids), ItemScan.monitor_id.is_(None))))
    stay |= set(db.scalars(select(Issue.item_id).where(Issue.item_id.in_(ids), Issue.review.is_not(None))))
    stay |= {each.id for each in items if each.deleting or holds_work(db, each)}
    for item in (each for each in items if each.id in stay):
        item.monitor_id = item.section = item.section_owner = None
        item.derive()
    apart = {"monitor_id": None, "section": None, "counted": False, "uncounted": None, "counted_in": None}
    db.change(update(Issue).where(Issue.item_id.in_(stay)).values(apart))
    db.change(delete(Item).where(Item.id.in_(set(ids) - stay)))
