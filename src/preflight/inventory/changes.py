"""The record of people's changes to plans and decisions."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import select

from preflight.inventory.items import find_item, lock_inventory, visible_to
from preflight.inventory.tables import Item, ItemChange
from preflight.platform import clock
from preflight.platform.errors import conflict, not_found
from preflight.platform.ids import new_id
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.item_model import ChangeRecord
from preflight.tenants.access import Actor

# By item: the values before, and after.
Differences = Mapping[str, tuple[dict[str, Any], dict[str, Any]]]
_BATCH = 500


def record_change(db: Db, actor: Actor, kind: Literal["plan", "review"], differences: Differences) -> str | None:
    change = {"id": (change_id := new_id("chg")), "kind": kind, "made_by": actor.id, "at": clock.now()}
    rows = [change | {"item_id": key, "was": was, "became": now} for key, (was, now) in differences.items()]
    db.flush()
    return change_id if db.create_missing(ItemChange, rows) else None


def changes_since(db: Db, item_ids: Sequence[str], moment: datetime) -> Iterator[ItemChange]:
    for start in range(0, len(item_ids), _BATCH):
        ours = ItemChange.item_id.in_(item_ids[start : start + _BATCH])
        yield from db.scalars(select(ItemChange).where(ours, ItemChange.at > moment)).all()


def own_change(db: Db, actor: Actor, change_id: str) -> list[tuple[ItemChange, Item]]:
    """With the inventory locked, to be undone."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    query = select(ItemChange, Item).join(Item).where(ItemChange.id == change_id.replace("\0", " "), visible_to(actor))
    if not (rows := [(change, item) for change, item in db.execute(query)]):
        raise not_found("change")
    if rows[0][0].by != actor.id:
        raise conflict("not_your_change", "Someone else made this change, and only they can undo it.")
    return rows


def list_changes(db: Db, actor: Actor, item_id: str, page: PageRequest) -> Page[ChangeRecord]:
    """Newest first."""

    def present(row: ItemChange) -> ChangeRecord:
        return ChangeRecord(**{name: getattr(row, name) for name in ChangeRecord.__dataclass_fields__})

    query = select(ItemChange).where(ItemChange.item_id == find_item(db, actor, item_id).id)
    return paginate(db, query, (ItemChange.id,), page, present, descending=True)
