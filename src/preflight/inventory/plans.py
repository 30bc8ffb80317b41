"""What people plan for items: an owner, a decision, a date and a note."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from preflight.inventory.changes import changes_since, record_change
from preflight.inventory.inputs import ChangeItem
from preflight.inventory.items import Indicate, ItemFilter, find_items, lock_inventory, present_items
from preflight.inventory.tables import PLAN, Item, ItemChange
from preflight.platform import serial
from preflight.platform.errors import Refusal
from preflight.platform.runtime import Db
from preflight.reports.item_model import Changed, ItemRecord
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

_WORDS = {"due": "due date", "published": "date of publication", "in_use": "use"}


def change_plans(db: Db, actor: Actor, ids: Sequence[str] | None, wanted: ItemFilter, change: ChangeItem) -> Changed:
    """Of those that are named, or with no ids of all that the filter matches: all of them, or none."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    items = find_items(db, actor, ids, wanted)
    values = {name: value for name, value in change.given().items() if name in PLAN}
    if change.seen_at:
        _require_seen(db, items, values, change.seen_at)
    changed = _apply(db, actor, [(item, values) for item in items])
    if changed.change_id:
        # The audit trail outlives an item, so it holds none of a note's words.
        detail = serial.plain({name: "changed" if name == "note" else it for name, it in values.items()})
        subject = items[0].id if len(items) == 1 else wanted.monitor_id or actor.project_id
        audit(db, actor, "item.plan_changed", subject, items=changed.count, **_shown(detail))
    return changed


def change_and_present(
    db: Db, actor: Actor, ids: Sequence[str], wanted: ItemFilter, change: ChangeItem, indicate: Indicate
) -> list[ItemRecord]:
    change_plans(db, actor, ids, wanted, change)
    return indicate(db, present_items(db, actor, find_items(db, actor, ids, wanted)))


def undo_plans(db: Db, actor: Actor, rows: Sequence[tuple[ItemChange, Item]]) -> Changed:
    steps, left_alone = [], 0
    for change, item in rows:
        intact = [name for name, value in change.after.items() if serial.plain(getattr(item, name)) == value]
        left_alone += len(intact) < len(change.after)
        steps.append((item, ChangeItem.model_validate({name: change.before[name] for name in intact}).given()))
    changed = _apply(db, actor, steps)
    return Changed(changed.change_id, changed.count, left_alone)


def _apply(db: Db, actor: Actor, steps: Sequence[tuple[Item, Mapping[str, Any]]]) -> Changed:
    differences = {}
    for item, values in steps:
        if other := {name: value for name, value in values.items() if getattr(item, name) != value}:
            differences[item.id] = serial.plain({name: getattr(item, name) for name in other}), serial.plain(other)
            for name, value in other.items():
                setattr(item, name, value)
            item.derive()
    return Changed(record_change(db, actor, "plan", differences), len(differences))


def _require_seen(db: Db, items: Sequence[Item], values: Mapping[str, Any], seen_at: datetime) -> None:
    by_id = {each.id: each for each in items}
    for change in changes_since(db, list(by_id), seen_at):
        item = by_id[change.item_id]
        for name in change.after.keys() & values.keys():
            if (now := getattr(item, name)) != values[name]:
                what = f"the {_WORDS.get(name, name)} of {item.name[-120:]}"
                done = f"cleared {what}" if now is None else f"changed {what} to “{str(now)[:200]}”"
                message = f"Someone has {done} since you looked. Save again to replace it."
                raise Refusal(409, "item_changed", message, field=name, item_id=item.id)


def _shown(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: "none" if value is None else value for name, value in values.items()}
