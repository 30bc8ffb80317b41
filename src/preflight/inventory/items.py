"""Finding, listing and counting items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from sqlalchemy import ColumnElement, Select, case, func, select
from sqlalchemy.orm import aliased

from preflight.inventory.tables import Issue, Item, Version, key_of_name
from preflight.inventory.versions import present_version
from preflight.platform.errors import not_found
from preflight.platform.inputs import Environment
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.repair.wordpress.post import ANSWERED_RULES, REACHED
from preflight.reports.item_model import Decision, ItemRecord, Stage, StageCount, VersionRecord
from preflight.reports.text import readable_url
from preflight.standards.rules import AssetType
from preflight.tenants.access import Actor
from preflight.tenants.tables import Project

ItemOrder = Literal["failures", "name", "url", "oldest", "newest", "due"]
ItemKind = Literal["pages", "documents"]
# Adds what the law of an item's monitor says of it. Monitors know that, and this package cannot import them.
Indicate = Callable[[Db, Sequence[ItemRecord]], list[ItemRecord]]

_ORDERS = {
    "failures": Item.rank,
    "name": Item.sort_name,
    "url": Item.sort_name,
    "oldest": Item.age,
    "newest": Item.age,
    "due": Item.due_order,
}
_COMPUTED = ("copies", "owner", "linked_from", "legal_indications")
_BATCH = 500


@dataclass(frozen=True, slots=True)
class ItemFilter:
    """What is None or empty is no filter."""

    # Part of its name.
    q: str | None = None
    name: str | None = None
    url: str | None = None
    kind: ItemKind | None = None
    asset_type: AssetType | None = None
    # "present" is every stage but gone.
    stage: Stage | Literal["present"] | None = None
    environment: Environment | None = None
    monitor_id: str | None = None
    fix_id: str | None = None
    section: str | None = None
    owner: str | None = None
    decision: Decision | Literal["none"] | None = None
    due: date | None = None
    due_by: date | None = None
    sha256: str | None = None
    # The site or file whose scan last brought it.
    asset_id: str | None = None
    # Any of these, in upper or lower case.
    owners: Sequence[str] = ()
    # The pages that have no fix yet, and an issue that one would ask about.
    correctable: bool = False

    def query(self, actor: Actor, sort: ItemOrder = "failures") -> Select[Item]:
        equal: dict[str, object] = {"asset_type": self.asset_type, "environment": self.environment}
        equal |= {"monitor_id": self.monitor_id, "section": self.section, "responsible": self.owner}
        equal |= {"fix_id": self.fix_id, "sha256": self.sha256, "due_order": self.due and self.due.toordinal()}
        equal |= {"decision": None if self.decision == "none" else self.decision, "asset_id": self.asset_id}
        query = select(Item).where(visible_to(actor)).filter_by(**{name: it for name, it in equal.items() if it})
        query = query.where(*(Item.name_key == key_of_name(each) for each in (self.name, self.url) if each))
        query = query.filter_by(is_document=self.kind == "documents") if self.kind else query
        query = query.filter_by(decision=None) if self.decision == "none" else query
        query = query.where(Item.due_order <= self.due_by.toordinal()) if self.due_by else query
        if self.owners:
            query = query.where(func.lower(Item.responsible).in_([func.lower(each) for each in self.owners]))
        if self.correctable:
            issues = _correctable().where(Issue.project_id == actor.project_id)
            query = query.where(Item.id.in_(issues), Item.fix_id.concat("").is_(None))
        if self.stage:
            # Said so, the database goes by the index of the order, and sorts nothing.
            stage = Item.stage if sort == "failures" else Item.stage.concat("")
            query = query.where(stage != "gone" if self.stage == "present" else stage == self.stage)
        if not self.q:
            return query
        # This reads one index alone, and no row.
        other = aliased(Item)
        holds = other.sort_name.contains(readable_url(self.q).casefold(), autoescape=True)
        return query.where(Item.id.in_(select(other.id).where(other.project_id == actor.project_id, holds)))


def _correctable() -> Select[str]:
    # Said so, the database goes by the origin, which only the issues of WordPress's pages have.
    asked = (
        Issue.origin.in_(REACHED),
        Issue.rule_id.concat("").in_(ANSWERED_RULES),
        Issue.review.is_distinct_from("dismiss"),
    )
    return select(Issue.item_id).filter_by(state="open", suppressed=False).where(*asked)


def has_correctable(db: Db, actor: Actor, item_id: str) -> bool:
    """Whether the page has an issue that a fix would ask about."""
    return db.scalar(_correctable().where(Issue.item_id == find_item(db, actor, item_id).id).limit(1)) is not None


def visible_to(actor: Actor) -> ColumnElement[bool]:
    """One that is being deleted has no stage."""
    ours = (Item.project_id == actor.project_id) & Item.stage.concat("").is_not(None)
    ours = ours & Item.section.in_(actor.sections) if actor.sections else ours
    return ours if actor.live else ours & Item.environment.in_(actor.environments)


def lock_inventory(db: Db, project_id: str) -> None:
    db.lock(Project, project_id)


def find_item(db: Db, actor: Actor, item_id: str, *, to_change: bool = False) -> Item:
    actor.require("scans:write" if to_change else "scans:read")
    if to_change:
        lock_inventory(db, actor.project_id)
    item = actor.find(db, Item, item_id, "item", lock=to_change)
    if item.deleting:
        raise not_found("item")
    return item


def find_items(db: Db, actor: Actor, ids: Sequence[str] | None, wanted: ItemFilter) -> list[Item]:
    """All that are named, or none. With no ids, all that the filter matches."""
    if ids is None:
        return list(db.scalars(wanted.query(actor).order_by(Item.id)))
    keys = sorted({each.replace("\0", " ") for each in ids})
    batches = (keys[start : start + _BATCH] for start in range(0, len(keys), _BATCH))
    items = [each for batch in batches for each in db.scalars(wanted.query(actor).where(Item.id.in_(batch)))]
    if len(items) < len(keys):
        raise not_found("item")
    return items


def get_item(db: Db, actor: Actor, item_id: str, indicate: Indicate) -> ItemRecord:
    return indicate(db, present_items(db, actor, [find_item(db, actor, item_id)]))[0]


def list_items(
    db: Db, actor: Actor, page: PageRequest, wanted: ItemFilter, sort: ItemOrder, indicate: Indicate
) -> Page[ItemRecord]:
    actor.require("scans:read")
    order = (_ORDERS[sort], Item.id)
    rows = paginate(db, wanted.query(actor, sort), order, page, lambda item: item, descending=sort == "newest")
    return Page(indicate(db, present_items(db, actor, rows.data)), rows.next_cursor)


def count_items(db: Db, actor: Actor, wanted: ItemFilter) -> int:
    actor.require("scans:read")
    return db.scalars(wanted.query(actor).with_only_columns(func.count(Item.id))).one()


def has_unfixed(db: Db, actor: Actor, wanted: ItemFilter) -> bool:
    """Whether a failing document among them has never had a fix."""
    actor.require("scans:read")
    failing = replace(wanted, kind="documents", stage="failing").query(actor).with_only_columns(Item.id)
    return db.scalar(failing.where(Item.fix_id.concat("").is_(None)).limit(1)) is not None


def count_stages(db: Db, actor: Actor, wanted: ItemFilter) -> list[StageCount]:
    actor.require("scans:read")
    sums = (-func.sum(Item.rank), func.sum(Item.in_review), func.sum(case((Item.criteria_not_run > 0, 1), else_=0)))
    query = wanted.query(actor).with_only_columns(Item.stage, Item.is_document, func.count(), *sums)
    rows = db.execute(query.group_by(Item.stage, Item.is_document))
    return [StageCount(stage, is_document, *map(int, figures)) for stage, is_document, *figures in rows if stage]


def list_versions(db: Db, actor: Actor, item_id: str, page: PageRequest) -> Page[VersionRecord]:
    """Newest first."""
    item = find_item(db, actor, item_id)
    query = select(Version).where(Version.item_id == item.id)
    return paginate(db, query, (Version.id,), page, lambda each: present_version(db, item, each), descending=True)


def links_to(actor: Actor, item: Item) -> list[str]:
    """The pages that link it may be another section's."""
    return [] if actor.sections else item.linked_from


def present_items(db: Db, actor: Actor, items: Sequence[Item]) -> list[ItemRecord]:
    """Of one project."""
    digests = {each.sha256 for each in items if each.sha256}
    apart = (Item.sha256, Item.project_id, Item.environment, Item.monitor_id)
    same = select(*apart, func.count()).where(Item.sha256.in_(digests), Item.present, ~Item.deleting).group_by(*apart)
    same = same.where(Item.section.in_(actor.sections)) if actor.sections else same
    counts = {tuple(key): count for *key, count in db.execute(same)} if digests else {}
    return [
        ItemRecord(
            **{name: getattr(item, name) for name in ItemRecord.__dataclass_fields__ if name not in _COMPUTED},
            copies=max(counts.get(tuple(getattr(item, each.key) for each in apart), 0) - item.present, 0),
            owner=item.responsible,
            linked_from=links_to(actor, item),
            legal_indications=[],
        )
        for item in items
    ]
