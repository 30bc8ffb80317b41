"""Admits fixes: checks them, reserves their credits and queues them, all in the caller's transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from preflight.fixes.fixing import PDFUA
from preflight.fixes.inputs import CreateFix, FixAll, FixOptionsInput
from preflight.fixes.jobs import start_round
from preflight.fixes.options import switch
from preflight.fixes.reading import present, result_file
from preflight.fixes.records import OPEN, FixRecord
from preflight.fixes.tables import Fix
from preflight.inventory.identity import Address, Origin, enrol
from preflight.inventory.items import ItemFilter, find_item, find_items
from preflight.inventory.tables import Item, ItemScan, Version
from preflight.inventory.versions import file_of, make_present, version_of_upload, version_with
from preflight.platform import clock, serial
from preflight.platform.errors import Refusal, conflict, invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.inputs import Environment
from preflight.platform.runtime import Db
from preflight.policy.registry import resolve_profiles
from preflight.repair.contract import FixOptions
from preflight.repair.fixers import FIXERS
from preflight.scans.inputs import SignIn, UploadAsset
from preflight.scans.reading import find_scan
from preflight.scans.subjects import private_input_of, subject_of
from preflight.scans.tables import Scan, Target
from preflight.sites.sightings import item_of_page
from preflight.sites.tables import SitePage
from preflight.standards.kinds import document_titles
from preflight.standards.rules import AssetType
from preflight.standards.selectors import DEFAULT_PROFILE
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.organizations import find_organization
from preflight.tenants.tables import Project
from preflight.uploads.intents import require_subscription
from preflight.uploads.tables import Upload
from preflight.usage.ledger import reserve
from preflight.usage.prices import price

# Gives the sign-in that is kept for a site. Monitors keep one, and this package cannot import them.
StoredSignIn = Callable[[Db, Target], SignIn | None]


@dataclass(frozen=True, slots=True)
class _Source:
    item: Item
    version: Version
    asset_type: AssetType
    # The scan whose profiles are the usual ones, and whose site is asked for the file.
    scan: Scan | None = None
    page_id: str | None = None
    upload: Upload | None = None


def create_fix(db: Db, actor: Actor, request: CreateFix, stored: StoredSignIn) -> FixRecord:
    actor.require("scans:write", request.project_id, request.environment)
    _require_open(db, actor)
    if request.upload_id:
        source = _of_upload(db, actor, request.upload_id, request.environment)
    else:
        scan = find_scan(db, actor, request.scan_id or "")
        page = db.get(SitePage, request.page_id)
        if page is None or page.scan_id != scan.id:
            raise not_found("page")
        _require_fit(page.asset_type, scan.environment, request.environment)
        source = _of_page(db, scan, page, request.environment)
    return present(db, _admit(db, actor, source, request, stored))


def fix_item(
    db: Db, actor: Actor, item_id: str, request: FixAll, stored: StoredSignIn, anew: bool = False
) -> FixRecord:
    """Its fix, started if it has none that can be worked on. `anew` starts one in place of one that has ended."""
    item = find_item(db, actor, item_id, to_change=True)
    if (fix := _working_fix(db, item.fix_id)) and (fix.status in OPEN or not anew):
        return present(db, fix)
    _require_open(db, actor)
    if not _is_post(item):
        _require_fit(item.asset_type, item.environment, item.environment)
    if not (source := _of_item(db, item)):
        if item.url:
            raise conflict("scan_not_completed", "This document is gone, or has not been checked yet. Check it first.")
        raise conflict("source_expired", "Its file is no longer kept. Upload it again; its answers are still there.")
    return present(db, _admit(db, actor, source, request, stored))


def fix_items(
    db: Db,
    actor: Actor,
    ids: Sequence[str] | None,
    wanted: ItemFilter,
    request: FixAll,
    stored: StoredSignIn,
    of_pages: bool = False,
) -> int:
    """Each document, or else each page, among those named or those that the filter matches, that can still be had."""
    actor.require("scans:write")
    _require_open(db, actor)
    fitting = wanted.query(actor).where(Item.editor_url.is_not(None) if of_pages else Item.is_document)
    items = db.scalars(fitting.order_by(Item.id)).all() if ids is None else find_items(db, actor, ids, wanted)
    sources = [_of_item(db, each) for each in items if (_is_post(each) if of_pages else each.asset_type in FIXERS)]
    return sum(_start_or_extend(db, actor, each, request, stored) is not None for each in sources if each)


def fix_all(db: Db, actor: Actor, scan_id: str, request: FixAll, stored: StoredSignIn) -> list[FixRecord]:
    """Each scanned document of a site: all of them, or none. Gives the fixes that it has started or changed."""
    actor.require("scans:write")
    _require_open(db, actor)
    scan = find_scan(db, actor, scan_id)
    scanned = SitePage.scan_id == scan.id, SitePage.status == "completed", SitePage.asset_type.in_(FIXERS)
    pages = db.scalars(select(SitePage).where(*scanned).order_by(SitePage.number)).all()
    fixes = (_start_or_extend(db, actor, _of_page(db, scan, page, scan.environment), request, stored) for page in pages)
    return [present(db, fix) for fix in fixes if fix]


def fix_with(db: Db, actor: Actor, item_id: str, option: str, stored: StoredSignIn) -> None:
    """Takes the remedy for a refusal or a failure: one more option, and all else as it was."""
    item = find_item(db, actor, item_id, to_change=True)
    _require_open(db, actor)
    _require_fit(item.asset_type, item.environment, item.environment)
    if not (source := _of_item(db, item)):
        raise conflict("source_expired", "Its file is no longer kept. Check or upload it again; its answers stay.")
    earlier = db.get(Fix, item.fix_id) if item.fix_id else None
    request = FixAll.model_validate({"profiles": earlier and earlier.profiles, "options": {option: True}})
    _start_or_extend(db, actor, source, request, stored)


def can_start(db: Db, actor: Actor, item_id: str) -> bool:
    """Whether `fix_item` would start a fix."""
    item = find_item(db, actor, item_id)
    is_fixable = item.asset_type in FIXERS or _is_post(item)
    return is_fixable and not _working_fix(db, item.fix_id) and _of_item(db, item) is not None


def needs_sign_in(db: Db, actor: Actor, item_id: str, stored: StoredSignIn) -> bool:
    source = _of_item(db, find_item(db, actor, item_id))
    site = source.scan.target if source and source.scan and not file_of(db, source.version) else None
    return bool(source and source.item.is_document and site and site.had_login and not stored(db, site))


def _start_or_extend(db: Db, actor: Actor, source: _Source, request: FixAll, stored: StoredSignIn) -> Fix | None:
    """A fix that it has gains the request's options. One that was refused hands its own on to the new one."""
    version, names = source.version, [name for name, is_on in request.options if is_on]
    fix_id = version.fix.id if version.fix else version.made_by
    if fix := _working_fix(db, fix_id):
        return fix if switch(db, actor, fix.id, names, on=True) else None
    if (earlier := db.get(Fix, fix_id) if fix_id else None) and earlier.status == "refused":
        options = {name: is_on or getattr(earlier.options, name) for name, is_on in request.options}
        request = request.model_copy(update={"options": FixOptionsInput(**options)})
    return _admit(db, actor, source, request, stored)


def _is_post(item: Item) -> bool:
    return bool(item.editor_url and item.monitor_id) and not item.is_document


def _working_fix(db: Db, fix_id: str | None) -> Fix | None:
    fix = db.get(Fix, fix_id) if fix_id else None
    is_working = fix and not fix.deleting and (fix.status in OPEN or (fix.status != "refused" and result_file(db, fix)))
    return fix if is_working else None


def _require_open(db: Db, actor: Actor) -> None:
    if db.lock_one(Project, actor.project_id).deleting:
        raise conflict("deletion_in_progress", "This project is being deleted.")
    require_subscription(find_organization(db, actor.organization_id))
    db.runtime.store.require_room()


def _require_fit(asset_type: AssetType, belongs_to: str | None, wanted: Environment) -> None:
    if belongs_to == "production" and wanted != "production":
        raise invalid("This file belongs to production. Fix it there.", field="environment")
    if asset_type not in FIXERS:
        fixable = f"{document_titles()} files, and the pages of a connected WordPress,"
        raise Refusal(422, "not_fixable", f"Only {fixable} can be fixed. A scan says what to change.")


def _of_upload(db: Db, actor: Actor, upload_id: str, environment: Environment) -> _Source:
    """Its item is the one that it was last scanned as, or else that of its name."""
    subject = subject_of(db, actor, UploadAsset(type="upload", upload_id=upload_id))
    upload, asset_type, now = db.get_one(Upload, upload_id), subject.summary["type"], clock.now()
    _require_fit(asset_type, upload.environment, environment)
    scanned = select(Item).join(ItemScan).join(Scan).where(Scan.upload_id == upload.id, ~Item.deleting)
    item = db.scalar(scanned.where(Scan.environment == environment).order_by(Scan.id.desc()).limit(1))
    item = item or enrol(db, Origin(actor.project_id, environment, None), Address(upload.file_name), asset_type, now)
    version = version_of_upload(db, item, upload)
    is_newer = version.id != item.version_id and (item.changed_at is None or item.changed_at < upload.created_at)
    if is_newer and item.monitor_id is None:
        # What is known of an earlier version says nothing of this one.
        item.asset_type, item.is_document, item.result, item.summary = asset_type, True, None, None
        make_present(db, item, version, now)
    return _Source(item, version, asset_type, upload=upload)


def _of_page(db: Db, scan: Scan, page: SitePage, environment: Environment) -> _Source:
    if page.status != "completed" or not page.sha256:
        raise conflict("scan_not_completed", f"This document is {page.status}. Only a scanned one can be fixed.")
    item = item_of_page(db, scan, page, environment)
    version = version_with(db, item, page.sha256)
    if item.version_id is None:
        make_present(db, item, version, clock.now())
    return _Source(item, version, page.asset_type, scan, page.id)


def _of_item(db: Db, item: Item) -> _Source | None:
    version = db.get(Version, item.version_id) if item.version_id else None
    if version is None or not (file_of(db, version) or (item.url and item.present)):
        return None
    seen = select(Scan, ItemScan.page_id).join(ItemScan).where(ItemScan.item_id == item.id, ~Scan.deleting)
    # Its monitor's sign-in and standards go before those of a scan that someone ran beside it.
    found = db.execute(seen.order_by(ItemScan.monitor_id.is_(None), ItemScan.scan_id.desc()).limit(1)).first()
    return _Source(item, version, item.asset_type, *(found or ()))


def _admit(db: Db, actor: Actor, source: _Source, request: FixAll, stored: StoredSignIn) -> Fix:
    item, version, scan = source.item, source.version, source.scan
    fix = Fix(id=new_id("fix"), project_id=actor.project_id, organization_id=actor.organization_id, status="queued")
    fix.environment, fix.name, fix.asset_type, fix.created_by = item.environment, item.name, source.asset_type, actor.id
    fix.item_id, fix.version_id, fix.source_sha256 = item.id, version.id, version.sha256
    if source.upload:
        fix.upload_id, fix.name = source.upload.id, source.upload.file_name
    if scan and source.page_id:
        fix.source_scan_id, fix.page_id = scan.id, source.page_id
    if item.url and not source.upload:
        fix.site = (scan and scan.target) or Target(item.url, monitor_id=item.monitor_id)
        given = None if file_of(db, version) else request.sign_in or stored(db, fix.site)
        private = private_input_of(given) if given else None
        fix.sign_in = db.vault.seal(serial.encode(private)) if private else None
    declares = request.options.declare_pdfua and fix.asset_type == "pdf"
    fix.profiles = _profiles(db, fix.asset_type, request, scan.record.resolved_profiles if scan else [], declares)
    fix.options = FixOptions(**request.options.model_dump() | {"declare_pdfua": declares})
    earlier = db.get(Fix, version.fix.id) if version.fix else None
    fix.edits = earlier.edits if earlier else []
    # The size of a site's document is known once it is fetched.
    fix.owed = 0 if version.is_paid else sum(price(db.settings, fix.asset_type, version.page_count or 1).values())
    page = db.get(SitePage, source.page_id) if source.page_id and fix.owed else None
    fix.owed = max(fix.owed, page.credits if page else 0)
    reserve(db, actor.organization_id, fix.id, fix.owed)
    start_round(db, db.create(fix))
    audit(db, actor, "fix.created", fix.id)
    return fix


def _profiles(db: Db, asset_type: AssetType, request: FixAll, usual: list[str], declares: bool) -> list[str]:
    def fitting(selectors: list[str]) -> list[str]:
        return [each.id for each in resolve_profiles(db.settings, selectors) if asset_type in each.asset_types]

    profiles = fitting(request.profiles) if request.profiles else fitting(usual) or fitting([DEFAULT_PROFILE])
    if not profiles:
        raise Refusal(422, "profile_not_supported", f"None of these profiles applies to {asset_type} files.")
    if declares and not any(each.startswith(f"{PDFUA}@") for each in profiles):
        profiles += fitting([f"{PDFUA}@latest"])
    return profiles
