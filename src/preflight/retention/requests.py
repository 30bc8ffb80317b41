"""Deletion requests. What they name is hidden at once, and erased by a job that survives a crash."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from sqlalchemy import Select, select, update

from preflight.fixes.execution import release
from preflight.fixes.reading import visible_to
from preflight.fixes.standing import publish_standing
from preflight.fixes.tables import Fix, QuestionRow
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Item, ItemScan, Version
from preflight.platform import clock
from preflight.platform.errors import conflict, forbidden, not_found
from preflight.platform.ids import new_id
from preflight.platform.jobs import Job
from preflight.platform.runtime import Db
from preflight.reports.item_model import Changed
from preflight.retention.tables import DeletionRequest
from preflight.scans.lifecycle import abandon
from preflight.scans.tables import Asset, Scan
from preflight.sites.tables import Site
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.organizations import find_organization, find_project, list_projects
from preflight.tenants.tables import ApiKey, Project
from preflight.uploads.tables import Upload

ERASE = Job("retention.erase", "chores")
ResourceType = Literal["upload", "asset", "item", "scan", "fix", "project", "organization"]
RESOURCE_TYPES: dict[str, ResourceType] = {
    "upl": "upload",
    "ast": "asset",
    "itm": "item",
    "scn": "scan",
    "fix": "fix",
    "prj": "project",
    "org": "organization",
}


@dataclass(frozen=True, slots=True)
class Deletion:
    id: str
    resource_id: str
    resource_type: ResourceType
    status: Literal["pending", "completed"]
    created_at: datetime
    completed_at: datetime | None


def delete_upload(db: Db, actor: Actor, upload_id: str) -> Deletion:
    actor.require("scans:write")
    upload = actor.find(db, Upload, upload_id, "upload", lock=True)
    if is_being_scanned(db, upload.id):
        raise conflict("upload_state_conflict", "A scan is using this upload. Wait for it to end, or cancel it.")
    if upload.status != "deleted":
        upload.status = "deleting"
    return _request(db, actor, upload.id)


def delete_scan(db: Db, actor: Actor, scan_id: str, reason: str | None = None) -> Deletion:
    actor.require("scans:write")
    scan = actor.find(db, Scan, scan_id, "scan", lock=True)
    hide_scan(db, scan)
    return _request(db, actor, scan.id, reason)


def delete_fix(db: Db, actor: Actor, fix_id: str) -> Deletion:
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    hide_fix(db, actor.find(db, Fix, fix_id, "fix", lock=True))
    return _request(db, actor, fix_id)


def withdraw_fixes(db: Db, actor: Actor, since: datetime, until: datetime) -> Changed:
    """Deletes those that the actor started then, apart from the ones with an answer or a correction in them."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    own = select(Fix).where(visible_to(actor), Fix.created_by == actor.id)
    fixes = db.scalars(own.where(Fix.created_at.between(since, until))).all()
    answered = select(QuestionRow.id).where(QuestionRow.answer_id.is_not(None)).limit(1)
    idle = [each for each in fixes if not (each.edits or db.scalar(answered.filter_by(fix_id=each.id)))]
    for fix in idle:
        delete_fix(db, actor, fix.id)
    return Changed(None, len(idle), len(fixes) - len(idle))


def delete_item(db: Db, actor: Actor, item_id: str) -> Deletion:
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    hide_item(db, actor.find(db, Item, item_id, "item", lock=True))
    return _request(db, actor, item_id)


def delete_asset(db: Db, actor: Actor, asset_id: str) -> Deletion:
    actor.require("scans:write")
    # Admission holds the same lock, so no scan can join the asset after this.
    db.lock(Project, actor.project_id)
    asset = actor.find(db, Asset, asset_id, "asset", lock=True)
    environments = set(db.scalars(select(Scan.environment).where(Scan.asset_id == asset.id).distinct()))
    if environments and environments.isdisjoint(actor.environments):
        raise not_found("asset")
    if not environments <= set(actor.environments):
        raise forbidden("This asset has production scans, so an ap_test_ key cannot delete it.")
    asset.deleting = True
    for scan in db.scalars(select(Scan).where(Scan.asset_id == asset.id).order_by(Scan.id).with_for_update()).all():
        hide_scan(db, scan)
    ours = items_of_asset(asset.id).where(Item.environment.in_(actor.environments)).with_only_columns(Item.id)
    # From here on they are found by their asset.
    hidden = {"deleting": True, "stage": None, "asset_id": asset.id}
    db.change(update(Item).where(Item.id.in_(ours.correlate(None))).values(hidden))
    db.expire_all()
    fixes = select(Fix).where(Fix.item_id.in_(select(Item.id).filter_by(asset_id=asset.id, deleting=True)))
    for fix in db.scalars(fixes.with_for_update()).all():
        hide_fix(db, fix)
    return _request(db, actor, asset.id)


def delete_project(db: Db, actor: Actor) -> Deletion:
    """The caller has checked that the actor manages the organization."""
    _close_project(db, find_project(db, actor.project_id))
    return _request(db, actor, actor.project_id)


def delete_organization(db: Db, actor: Actor) -> Deletion:
    organization = find_organization(db, actor.organization_id)
    for project in list_projects(db, organization.id):
        _close_project(db, project)
    organization.deleting = True
    return _request(db, replace(actor, project_id=""), organization.id)


def get_deletion(db: Db, actor: Actor, request_id: str) -> Deletion:
    actor.require("scans:write" if "scans:write" in actor.scopes else "scans:read")
    request = db.get(DeletionRequest, request_id.replace("\0", " "))
    if request is None or request.project_id != actor.project_id or request.environment not in actor.environments:
        raise not_found("deletion request")
    return present_deletion(request)


def is_being_scanned(db: Db, upload_id: str) -> bool:
    return db.scalar(select(Scan.id).where(Scan.upload_id == upload_id, Scan.ended_at.is_(None)).limit(1)) is not None


def hide_scan(db: Db, scan: Scan) -> None:
    if scan.ended_at is None:
        abandon(db, scan, "The scan was deleted.")
    scan.deleting = True


def hide_fix(db: Db, fix: Fix) -> None:
    release(db, fix)
    fix.deleting = True
    db.change(update(Scan).where(Scan.fix_id == fix.id).values(deleting=True))
    publish_standing(db, fix.version_id)


def hide_item(db: Db, item: Item) -> None:
    """With its fixes, and the scans that were of it alone. The caller holds the project's lock."""
    for fix in db.scalars(select(Fix).where(Fix.item_id == item.id).with_for_update()).all():
        hide_fix(db, fix)
    for scan in db.scalars(own_scans(item.id).with_for_update(of=Scan)).all():
        hide_scan(db, scan)
    item.deleting = True
    item.derive()


def own_scans(item_id: str) -> Select[Scan]:
    alone = select(Scan).join(ItemScan).where(ItemScan.item_id == item_id, ItemScan.page_id.is_(None))
    return alone.where(Scan.id.not_in(select(Site.scan_id).where(Site.scan_id == ItemScan.scan_id))).order_by(Scan.id)


def items_of_asset(asset_id: str) -> Select[Item]:
    """Those that it brought, and those that hold a fix of a file that it scanned."""
    uploads = select(Scan.upload_id).where(Scan.asset_id == asset_id)
    held = select(Version.id).where(Version.upload_id.in_(uploads))
    fixed = select(Fix.item_id).where(Fix.upload_id.in_(uploads) | Fix.version_id.in_(held))
    results = select(Fix.item_id).join(Scan, Scan.fix_id == Fix.id).where(Scan.asset_id == asset_id)
    return select(Item).where((Item.asset_id == asset_id) | Item.id.in_(fixed) | Item.id.in_(results))


def present_deletion(request: DeletionRequest) -> Deletion:
    return Deletion(
        id=request.id,
        resource_id=request.resource_id,
        resource_type=RESOURCE_TYPES[request.resource_id[:3]],
        status="completed" if request.completed_at else "pending",
        created_at=request.created_at,
        completed_at=request.completed_at,
    )


def _close_project(db: Db, project: Project) -> None:
    db.lock_one(Project, project.id).deleting = True
    keys = update(ApiKey).where(ApiKey.project_id == project.id, ApiKey.revoked_at.is_(None))
    db.change(keys.values(revoked_at=clock.now()))


def _request(db: Db, actor: Actor, resource_id: str, reason: str | None = None) -> Deletion:
    """Asking twice gives the same request."""
    same = select(DeletionRequest).where(
        DeletionRequest.resource_id == resource_id, DeletionRequest.environment.in_(actor.environments)
    )
    if earlier := db.scalar(same):
        return present_deletion(earlier)
    request = db.create(
        DeletionRequest(
            id=new_id("del"),
            organization_id=actor.organization_id,
            project_id=actor.project_id or None,
            environment=actor.environments[-1],
            resource_id=resource_id,
        )
    )
    db.enqueue(ERASE, request.id, turn=actor.organization_id)
    audit(db, actor, f"{RESOURCE_TYPES[resource_id[:3]]}.deleted", resource_id, reason, deletion_request_id=request.id)
    return present_deletion(request)
