"""Checks one page of a monitor again at once, as after an edit."""

from preflight.inventory.items import find_item, lock_inventory, present_items
from preflight.inventory.tables import Item
from preflight.monitors.second_looks import look_at_item
from preflight.monitors.tables import Monitor
from preflight.platform.errors import conflict
from preflight.platform.ids import new_id
from preflight.platform.jobs import Handler, Job
from preflight.platform.runtime import Db
from preflight.reports.item_model import ItemRecord
from preflight.reports.model import Failure
from preflight.scans.tables import Scan
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.organizations import find_organization
from preflight.uploads.intents import require_subscription
from preflight.usage.ledger import reserve, settle
from preflight.usage.prices import price
from preflight.usage.tables import Reservation
from preflight.workbench import Workbench

CHECK_PAGE = Job("monitors.check-page", "web")
_BROKE = Failure("engine_unavailable", "The check of this page stopped unexpectedly several times.", "scanning")


def check_page(db: Db, actor: Actor, item_id: str) -> ItemRecord:
    item = find_item(db, actor, item_id, to_change=True)
    monitor = db.get(Monitor, item.monitor_id) if item.monitor_id else None
    if item.is_document or not (monitor and monitor.last_scan_id):
        raise conflict("scan_state_conflict", "Only a page that a monitor has checked can be checked alone. Scan it.")
    if monitor.running_scan_id:
        raise conflict("scan_state_conflict", "A check of its whole site is under way. Wait for that to end.")
    if db.get(Scan, monitor.last_scan_id) is None:
        raise conflict("scan_state_conflict", "The last check of its site was deleted. Check the whole site again.")
    if not item.checking:
        require_subscription(find_organization(db, actor.organization_id))
        reserve(db, actor.organization_id, check_id := new_id("chk"), sum(price(db.settings, "url").values()))
        item.checking = True
        db.enqueue(CHECK_PAGE, item.id, check_id, turn=actor.organization_id)
        audit(db, actor, "item.check_requested", item.id)
    return present_items(db, actor, [item])[0]


def _check(bench: Workbench, item_id: str, check_id: str) -> None:
    with bench.runtime.read() as db:
        if db.get(Reservation, check_id) is None:
            return
    # A run that has begun meanwhile checks the page itself.
    _end(bench, item_id, check_id, was_made=look_at_item(bench, item_id))


def _end(bench: Workbench, item_id: str, check_id: str, *, was_made: bool, failure: Failure | None = None) -> None:
    with bench.runtime.write() as db:
        if known := db.get(Item, item_id):
            lock_inventory(db, known.project_id)
        item = db.lock(Item, item_id)
        if db.get(Reservation, check_id):
            if item:
                item.checking, item.failure = False, failure or item.failure
                item.derive()
            settle(db, check_id, price(db.settings, "url") if was_made and item and not item.failure else {})


def _give_up(bench: Workbench, item_id: str, check_id: str) -> None:
    _end(bench, item_id, check_id, was_made=False, failure=_BROKE)


HANDLERS = [Handler(CHECK_PAGE, _check, _give_up)]
