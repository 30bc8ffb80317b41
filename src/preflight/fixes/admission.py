"""Admits fixes: checks them, reserves their credits and queues them, all in the caller's transaction."""

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import ColumnElement, Select, select

from preflight.fixes.fixing import PDFUA
from preflight.fixes.inputs import CreateFix, FixAll
from preflight.fixes.jobs import start_round
from preflight.fixes.reading import find_fix, present, require_source, visible_to
from preflight.fixes.records import FixRecord
from preflight.fixes.tables import Fix
from preflight.platform import serial
from preflight.platform.errors import Refusal, conflict, invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.policy.registry import resolve_profiles
from preflight.repair.contract import FixOptions
from preflight.repair.fixers import FIXERS
from preflight.scans.inputs import SignIn, UploadAsset
from preflight.scans.inventory import latest_results
from preflight.scans.reading import find_scan
from preflight.scans.sources import kept
from preflight.scans.subjects import private_input_of, subject_of
from preflight.scans.tables import Scan
from preflight.sites.tables import SitePage
from preflight.standards.kinds import document_titles
from preflight.standards.selectors import DEFAULT_PROFILE
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.organizations import find_organization
from preflight.tenants.tables import Project
from preflight.uploads.intents import require_subscription
from preflight.uploads.tables import Upload
from preflight.usage.ledger import reserve
from preflight.usage.prices import price

# Gives the sign-in that is kept for a scan's site. Monitors keep one, and this package cannot import them.
StoredSignIn = Callable[[Db, Scan], SignIn | None]


def create_fix(db: Db, actor: Actor, request: CreateFix, stored: StoredSignIn) -> FixRecord:
    actor.require("scans:write", request.project_id, request.environment)
    _require_open(db, actor)
    if request.upload_id:
        fix, usual = _of_upload(db, actor, request.upload_id), []
    else:
        scan = find_scan(db, actor, request.scan_id or "")
        page = db.get(SitePage, request.page_id)
        if page is None or page.scan_id != scan.id:
            raise not_found("page")
        fix, usual = _of_page(db, scan, page, _sign_in_for(db, scan, request, stored)), scan.record.resolved_profiles
    if fix.environment == "production" and request.environment != "production":
        raise invalid("This file belongs to production. Fix it there.", field="environment")
    fix.environment = request.environment
    return present(db, _admit(db, actor, fix, request, usual))


def fix_all(db: Db, actor: Actor, scan_id: str, request: FixAll, stored: StoredSignIn) -> list[FixRecord]:
    """Each scanned document of a site that has no fix yet, or only a refused one: all of them, or none."""
    actor.require("scans:write")
    _require_open(db, actor)
    scan = find_scan(db, actor, scan_id)
    taken = select(Fix.page_id).where(Fix.source_scan_id == scan.id, Fix.status != "refused", ~Fix.deleting)
    fixes = _of_site(db, scan, request, stored, SitePage.id.not_in(taken))
    return [present(db, _admit(db, actor, fix, request, scan.record.resolved_profiles)) for fix in fixes]


def fix_inventory(db: Db, actor: Actor, request: FixAll, stored: StoredSignIn) -> int:
    """Each document of the inventory, or of one of its sites, that has no fix yet and can still be had."""
    actor.require("scans:write")
    _require_open(db, actor)
    identity = select(Fix.name, Fix.source_sha256).where(visible_to(actor), Fix.status != "refused")
    taken, count = {tuple(row) for row in db.execute(identity)}, 0
    for scan in latest_results(db, actor):
        if scan.record.site:
            fixes = _of_site(db, scan, request, stored)
        else:
            fixes = [_of_upload(db, actor, scan.upload_id)] if scan.upload_id and _can_be_fixed(db, scan) else []
        for fix in fixes:
            if (fix.name, fix.source_sha256) not in taken:
                taken.add((fix.name, fix.source_sha256))
                fix.environment, count = scan.environment, count + 1
                _admit(db, actor, fix, request, scan.record.resolved_profiles)
    return count


def add_option(db: Db, actor: Actor, fix_id: str, name: str) -> None:
    """Fixes the file again with it, at no charge. The answers and corrections stay."""
    actor.require("scans:write")
    fix = find_fix(db, actor, fix_id, lock=True)
    require_source(db, fix)
    if fix.result.after is None:
        raise conflict("fix_not_completed", "This fix has no result to build on. Start a new fix with that option.")
    fix.options = replace(fix.options, **{name: True})
    start_round(db, fix)
    audit(db, actor, "fix.option_added", fix.id, option=name)


def fixable_among(db: Db, actor: Actor, scan_ids: list[str]) -> set[str]:
    """The scans that have a document to fix."""
    ours = select(Scan).where(Scan.project_id == actor.project_id, Scan.id.in_(scan_ids))
    return {scan.id for scan in db.scalars(ours).all() if _can_be_fixed(db, scan)}


def _can_be_fixed(db: Db, scan: Scan) -> bool:
    if scan.record.site:
        return db.scalar(_documents_of(scan).limit(1)) is not None
    return scan.record.asset_type in FIXERS and "fix_id" not in scan.record.metadata and bool(kept(db, scan.upload_id))


def _require_open(db: Db, actor: Actor) -> None:
    if db.lock_one(Project, actor.project_id).deleting:
        raise conflict("deletion_in_progress", "This project is being deleted.")
    require_subscription(find_organization(db, actor.organization_id))
    db.runtime.store.require_room()


def _of_upload(db: Db, actor: Actor, upload_id: str) -> Fix:
    subject = subject_of(db, actor, UploadAsset(type="upload", upload_id=upload_id))
    upload = db.get_one(Upload, upload_id)
    fix = Fix(name=upload.file_name, asset_type=subject.summary["type"], source_sha256=upload.sha256)
    fix.upload_id, fix.environment = upload.id, upload.environment
    fix.owed = sum(price(db.settings, fix.asset_type, subject.pages).values())
    return fix


def _documents_of(scan: Scan) -> Select[SitePage]:
    scanned = SitePage.scan_id == scan.id, SitePage.status == "completed", SitePage.asset_type.in_(FIXERS)
    return select(SitePage).where(*scanned).order_by(SitePage.number)


def _of_site(db: Db, scan: Scan, request: FixAll, stored: StoredSignIn, *wanted: ColumnElement[bool]) -> list[Fix]:
    sign_in = _sign_in_for(db, scan, request, stored)
    return [_of_page(db, scan, page, sign_in) for page in db.scalars(_documents_of(scan).where(*wanted))]


def _sign_in_for(db: Db, scan: Scan, request: FixAll, stored: StoredSignIn) -> bytes | None:
    given = request.sign_in or stored(db, scan)
    private = private_input_of(given) if given else None
    return db.vault.seal(serial.encode(private)) if private else None


def _of_page(db: Db, scan: Scan, page: SitePage, sign_in: bytes | None) -> Fix:
    if page.asset_type in FIXERS and (page.status != "completed" or not page.sha256):
        raise conflict("scan_not_completed", f"This document is {page.status}. Only a scanned one can be fixed.")
    return Fix(
        environment=scan.environment,
        name=page.url,
        asset_type=page.asset_type,
        source_sha256=page.sha256,
        source_scan_id=scan.id,
        page_id=page.id,
        linked_from=page.linked_from,
        sign_in=sign_in,
        # A document that a monitor reused cost its scan nothing. Its size is known once it is fetched.
        owed=page.credits or sum(price(db.settings, page.asset_type).values()),
    )


def _admit(db: Db, actor: Actor, fix: Fix, request: FixAll, usual: list[str]) -> Fix:
    if fix.asset_type not in FIXERS:
        raise Refusal(422, "not_fixable", f"Only {document_titles()} files can be fixed. A scan says what to change.")

    def fitting(selectors: list[str]) -> list[str]:
        return [each.id for each in resolve_profiles(db.settings, selectors) if fix.asset_type in each.asset_types]

    profiles = fitting(request.profiles) if request.profiles else fitting(usual) or fitting([DEFAULT_PROFILE])
    if not profiles:
        raise Refusal(422, "profile_not_supported", f"None of these profiles applies to {fix.asset_type} files.")
    declares = request.options.declare_pdfua and fix.asset_type == "pdf"
    if declares and not any(each.startswith(f"{PDFUA}@") for each in profiles):
        profiles += fitting([f"{PDFUA}@latest"])
    fix.id, fix.project_id, fix.organization_id = new_id("fix"), actor.project_id, actor.organization_id
    fix.profiles, fix.created_by, fix.status = profiles, actor.id, "queued"
    fix.options = FixOptions(**request.options.model_dump() | {"declare_pdfua": declares})
    reserve(db, actor.organization_id, fix.id, fix.owed or 0)
    start_round(db, db.create(fix))
    audit(db, actor, "fix.created", fix.id)
    return fix
