"""Takes what a site's scan saw into the inventory."""

from sqlalchemy import select
from sqlalchemy.orm import undefer

from preflight.assessment.extent import HELD_BACK, Extent
from preflight.assessment.globs import is_chosen
from preflight.inventory.following import Sighting
from preflight.inventory.identity import Address, Origin, bring, enrol, item_at, new_item
from preflight.inventory.leaving import leave_monitor
from preflight.inventory.tables import Item, ItemScan
from preflight.platform import clock
from preflight.platform.inputs import Environment
from preflight.platform.runtime import Db
from preflight.reports.comparison import GONE
from preflight.reports.model import Failure, scope_of
from preflight.scans.carrying import decisions_on
from preflight.scans.findings import among
from preflight.scans.lifecycle import lock_with_inventory
from preflight.scans.sightings import follower_of, has_fields, origin_of_scan, stand_in_among
from preflight.scans.tables import FindingRow, Scan, ScanDetail
from preflight.sites.omissions import WARNING_OF_DOCUMENT
from preflight.sites.outages import stand_ins_of
from preflight.sites.tables import SitePage
from preflight.workbench import Workbench

_BATCH = 50
NOT_REACHED = Failure("not_reached", "The latest run did not reach it.", "fetching")


class SiteRecorder:
    """Each step needs the project's lock, and may be repeated."""

    def __init__(self, db: Db, scan: Scan, extent: Extent) -> None:
        self._scan, self._follower = scan, follower_of(scan, extent)
        self._origin, self._stand_ins = self._follower.origin, stand_ins_of(db, scan)
        self._last_number, self._last_id = 0, ""

    @classmethod
    def of_ended(cls, db: Db, scan: Scan) -> "SiteRecorder":
        return cls(db, scan, db.get_one(ScanDetail, scan.id).extent)

    def step(self, db: Db) -> bool:
        """False once all is done."""
        pages = select(SitePage).where(SitePage.scan_id == self._scan.id, SitePage.number > self._last_number)
        if batch := db.scalars(pages.options(undefer(SitePage.checked)).order_by(SitePage.number).limit(_BATCH)).all():
            for page in batch:
                self.record(db, page)
            self._last_number = batch[-1].number
            return True
        return self._origin.monitor_id is not None and self._pass_over_unmet(db)

    def record(self, db: Db, page: SitePage) -> Item | None:
        """The page's item, if it is one."""
        follower, shown = self._follower, page.present()
        asked = Address(page.url, page.url, scope_of(page.url, external=page.external))
        stand_in = self._stand_ins.get(page.id) or (stand_in_among(page.checked.limitations) if page.checked else None)
        if page.status == "completed" and not stand_in:
            item = self._item_of(db, page, asked, Address(shown.address, shown.address, shown.scope))
            if self._origin.may_change(item):
                item.linked_from, item.editor_url = page.linked_from, page.editor_url
            follower.see(db, item, self._sighting(db, page))
            return item
        if (why := stand_in or page.failure) is None:
            return None
        is_listed = why.code in WARNING_OF_DOCUMENT
        if is_listed or page.status == "failed":
            known: Item | None = enrol(db, self._origin, asked, page.asset_type, follower.at)
        else:
            # A dead link, a copy or a picture is no page of the site, unless it has been one.
            known = item_at(db, self._origin, asked)
        if known and why.code in GONE:
            # Unless another link to it was scanned.
            if asked.scope in follower.extent.gone:
                follower.lose(db, known, page.id)
        elif known and not (is_listed and known.result and not self._origin.monitor_id):
            if self._origin.may_change(known):
                # A document in a format that no engine reads is skipped under the type of a page.
                known.is_document |= is_listed
                known.present |= is_listed
                known.linked_from = page.linked_from
            follower.miss(db, known, why, page.id)
        return known

    def see_again(self, db: Db, item: Item, page: SitePage) -> None:
        self._follower.see(db, item, self._sighting(db, page))

    def _item_of(self, db: Db, page: SitePage, asked: Address, address: Address) -> Item:
        """One that has been renamed, or now redirects, moves to its new address with all that it has."""
        former = Address("", "", page.renamed_from) if page.renamed_from else asked
        item = item_at(db, self._origin, address)
        moved = item_at(db, self._origin, former) if former.scope != address.scope else None
        if moved and self._origin.may_change(moved) and moved is not item and moved.scan_id != self._scan.id:
            if item is None:
                item = moved
            else:
                self._follower.lose(db, moved)
        item = item or new_item(db, self._origin, address, page.asset_type, self._follower.at)
        if self._origin.may_change(item):
            bring(db, item, self._origin, address)
        return item

    def _sighting(self, db: Db, page: SitePage) -> Sighting:
        query = select(FindingRow.finding).where(among(page.scan_id, page.positions)).order_by(FindingRow.position)
        findings, digest = db.scalars(query).all(), page.content_digest or page.sha256 or page.id
        scope, checked = page.present().scope, page.checked
        return Sighting(
            *(page.asset_type, digest, page.result, page.risk_score, page.summary, findings),
            reviews=decisions_on(db, self._scan, findings, digest),
            page_id=page.id,
            post_sha256=page.post_sha256,
            scope=scope,
            known_as=page.known_as or scope,
            held_back=checked is not None and HELD_BACK in checked.ways,
            is_form=has_fields({name: each.status for name, each in checked.checks.items()} if checked else {}),
            criteria_not_run=self._criteria_not_run(page),
        )

    def _criteria_not_run(self, page: SitePage) -> int:
        """By the rules for its own kind of file, which the site's coverage does not list."""
        plan, checks = self._scan.plan, page.checked.checks if page.checked else {}
        done = {rule_id for rule_id, check in checks.items() if check.status in ("ran", "inapplicable")}
        return len({each.id for _, each in plan.requirements(page.asset_type) if not done.issuperset(each.rule_ids)})

    def _pass_over_unmet(self, db: Db) -> bool:
        """Not being met makes nothing gone. What the monitor no longer covers leaves it."""
        query = select(Item).where(Item.project_id == self._scan.project_id, Item.monitor_id == self._origin.monitor_id)
        query = query.where(Item.id > self._last_id, Item.met_in.is_distinct_from(self._scan.id))
        if not (unmet := db.scalars(query.order_by(Item.id).limit(10 * _BATCH)).all()):
            return False
        target, self._last_id, leaving = self._scan.target, unmet[-1].id, []
        assert target
        for item in (each for each in unmet if each.present):
            # Another site's document was only ever listed, because a page linked it.
            is_unlinked = "://" in item.scope and item.result is None and not self._follower.extent.lost_links
            if is_unlinked or not is_chosen(item.name, () if "://" in item.scope else target.include, target.exclude):
                leaving.append(item)
            else:
                item.failure = NOT_REACHED
                item.derive()
        leave_monitor(db, leaving)
        return True


def record_site(bench: Workbench, scan: Scan, extent: Extent) -> None:
    """Before the scan is sealed, so that whoever has seen it end finds it recorded."""
    with bench.runtime.read() as db:
        recorder = SiteRecorder(db, scan, extent)
    goes_on = True
    while goes_on:
        bench.give_way()
        with bench.runtime.write() as db:
            goes_on = lock_with_inventory(db, scan.id) is not None and recorder.step(db)


def item_of_page(db: Db, scan: Scan, page: SitePage, environment: Environment) -> Item:
    """A cancelled scan, or one that is under way, has not been recorded. The caller holds the project's lock."""
    known = select(Item).join(ItemScan).where(ItemScan.scan_id == scan.id, ItemScan.page_id == page.id, ~Item.deleting)
    if (item := db.scalar(known)) and item.environment == environment:
        return item
    origin = origin_of_scan(scan) if environment == scan.environment else Origin(scan.project_id, environment, None)
    shown = page.present()
    item = enrol(db, origin, Address(shown.address, shown.address, shown.scope), page.asset_type, clock.now())
    item.linked_from = item.linked_from or page.linked_from
    return item
