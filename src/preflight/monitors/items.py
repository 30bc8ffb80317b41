"""A monitor's inventory, and what people decide about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from sqlalchemy import Select, func, or_, select
from sqlalchemy.orm import aliased

from preflight.monitors.inputs import ChangeItem
from preflight.monitors.legal import indicator_for
from preflight.monitors.managing import find_monitor
from preflight.monitors.sections import assign
from preflight.monitors.tables import Item, Monitor
from preflight.platform.errors import not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.monitor_model import Decision, ItemRecord
from preflight.standards.rules import AssetType
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

ItemOrder = Literal["failures", "url", "oldest", "due"]
ItemKind = Literal["pages", "documents"]
_ORDERS = {"failures": Item.rank, "url": Item.sort_url, "oldest": Item.age, "due": Item.due_order}
_COMPUTED = ("copies", "owner", "legal_indications")


@dataclass(frozen=True, slots=True)
class ItemFilter:
    kind: ItemKind | None = None
    asset_type: AssetType | None = None
    section: str | None = None
    owner: str | None = None
    decision: Decision | Literal["none"] | None = None
    sha256: str | None = None
    search: str | None = None

    def query(self, monitor_id: str) -> Select[Item]:
        equal = {"asset_type": self.asset_type, "section": self.section, "responsible": self.owner}
        equal |= {"sha256": self.sha256, "decision": None if self.decision == "none" else self.decision}
        query = select(Item).where(Item.monitor_id == monitor_id, Item.present == True)  # noqa: E712 (for the index)
        query = query.filter_by(**{name: value for name, value in equal.items() if value})
        query = query.filter_by(is_document=self.kind == "documents") if self.kind else query
        query = query.filter_by(decision=None) if self.decision == "none" else query
        if not self.search:
            return query
        # This reads one index alone, and no row.
        other, forms = aliased(Item), {self.search, quote(self.search)}
        matches = or_(*(other.sort_url.icontains(each, autoescape=True) for each in forms))
        found = select(other.id).filter_by(monitor_id=monitor_id, present=True).where(matches)
        return query.where(Item.id.in_(found))


def list_items(
    db: Db, actor: Actor, monitor_id: str, page: PageRequest, wanted: ItemFilter, sort: ItemOrder = "failures"
) -> Page[ItemRecord]:
    monitor = find_monitor(db, actor, monitor_id)
    rows = paginate(db, wanted.query(monitor.id), (_ORDERS[sort], Item.id), page, lambda item: item)
    return Page(present_items(db, monitor, rows.data), rows.next_cursor)


def get_item(db: Db, actor: Actor, monitor_id: str, item_id: str) -> ItemRecord:
    monitor = find_monitor(db, actor, monitor_id)
    return present_items(db, monitor, _find(db, monitor, [item_id]))[0]


def change_items(db: Db, actor: Actor, monitor_id: str, ids: Sequence[str], change: ChangeItem) -> list[ItemRecord]:
    """All of them, or none."""
    monitor = find_monitor(db, actor, monitor_id, "scans:write")
    items = _find(db, monitor, ids)
    for item in items:
        for name, value in change.given().items():
            setattr(item, name, value)
        item.sort()
        assign(db, item, monitor.sections)
    detail = change.model_dump(mode="json", include=change.model_fields_set - {"note"})
    audit(
        db, actor, "monitor.items_changed", items[0].id if len(items) == 1 else monitor.id, items=len(items), **detail
    )
    return present_items(db, monitor, items)


def present_items(db: Db, monitor: Monitor, items: Sequence[Item]) -> list[ItemRecord]:
    digests = {each.sha256 for each in items if each.sha256}
    same = select(Item.sha256, func.count()).where(
        Item.monitor_id == monitor.id, Item.sha256.in_(digests), Item.present
    )
    counts, indicate = dict(db.execute(same.group_by(Item.sha256)).all()), indicator_for(db, monitor)
    return [
        ItemRecord(
            **{name: getattr(item, name) for name in ItemRecord.__dataclass_fields__ if name not in _COMPUTED},
            copies=counts.get(item.sha256, 1) - 1,
            owner=item.responsible,
            legal_indications=indicate(item),
        )
        for item in items
    ]


def _find(db: Db, monitor: Monitor, ids: Sequence[str]) -> Sequence[Item]:
    wanted = {each.replace("\0", " ") for each in ids}
    items = [each for each in db.scalars(select(Item).where(Item.id.in_(wanted))) if each.monitor_id == monitor.id]
    if len(items) < len(wanted):
        raise not_found("item")
    return items
