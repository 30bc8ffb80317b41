"""Finds the item that an address or a name stands for, or makes it."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select

from preflight.inventory.tables import Issue, Item, key_of_name
from preflight.platform.ids import new_id
from preflight.platform.inputs import Environment
from preflight.platform.runtime import Db
from preflight.platform.urls import key_of
from preflight.standards.kinds import KINDS
from preflight.standards.rules import AssetType


@dataclass(frozen=True, slots=True)
class Origin:
    """What brings items."""

    project_id: str
    environment: Environment
    asset_id: str | None
    monitor_id: str | None = None

    def may_change(self, item: Item) -> bool:
        """A monitor has its own standards, viewport and suppressions, and its figures rest on them."""
        return item.monitor_id in (None, self.monitor_id)


@dataclass(frozen=True, slots=True)
class Address:
    name: str
    url: str | None = None
    scope: str = ""


def item_at(db: Db, origin: Origin, address: Address) -> Item | None:
    """By its path among the origin's own, since a site may move to another host, and else by its whole name."""
    scope = Item.scope_key == key_of(address.scope)
    named = (Item.name_key == key_of_name(address.name)) & (Item.project_id == origin.project_id)
    if origin.monitor_id:
        # Two monitors of one page may differ in all that decides its issues, so neither takes the other's.
        ways = [scope & (Item.monitor_id == origin.monitor_id), named & Item.monitor_id.is_(None)]
    else:
        ways = [named, scope & (Item.asset_id == origin.asset_id)] if origin.asset_id and address.url else [named]
    return next(filter(None, (_oldest(db, origin, way) for way in ways)), None)


def _oldest(db: Db, origin: Origin, wanted: ColumnElement[bool]) -> Item | None:
    found = db.scalars(select(Item).where(wanted)).all()
    ours = (each for each in found if each.environment == origin.environment and not each.deleting)
    return min(ours, key=lambda each: (each.monitor_id is None, each.id), default=None)


def enrol(db: Db, origin: Origin, address: Address, asset_type: AssetType, at: datetime) -> Item:
    """The item, made if there is none. The caller holds the project's lock."""
    item = item_at(db, origin, address) or new_item(db, origin, address, asset_type, at)
    if origin.may_change(item):
        bring(db, item, origin, address)
    return item


def new_item(db: Db, origin: Origin, address: Address, asset_type: AssetType, at: datetime) -> Item:
    item = Item(id=new_id("itm"), project_id=origin.project_id, environment=origin.environment, first_seen_at=at)
    item.asset_type, item.is_document, item.is_form = asset_type, KINDS[asset_type].is_document, False
    item.present, item.deleting, item.placed, item.linked_from, item.criteria_not_run = True, False, False, [], 0
    item.monitor_id = origin.monitor_id
    bring(db, item, origin, address)
    return db.create(item)


def bring(db: Db, item: Item, origin: Origin, address: Address) -> None:
    """It is now at this address, and from this origin."""
    item.placed = item.placed and (item.name, item.monitor_id) == (address.name, origin.monitor_id)
    item.name, item.url, item.scope, item.scope_key = address.name, address.url, address.scope, key_of(address.scope)
    item.asset_id = origin.asset_id or item.asset_id
    item.derive()
    if item.monitor_id != origin.monitor_id:
        item.monitor_id = origin.monitor_id
        for issue in db.scalars(select(Issue).where(Issue.item_id == item.id)).all():
            issue.monitor_id, issue.uncounted = origin.monitor_id, "new"
