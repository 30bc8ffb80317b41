"""Admits fixes: checks them, reserves their credits and queues them, all in the caller's transaction."""

from sqlalchemy import select

from preflight.fixes.fixing import PDFUA, fixable_titles
from preflight.fixes.inputs import CreateFix, FixAll
from preflight.fixes.jobs import start_round
from preflight.fixes.reading import present
from preflight.fixes.records import FixRecord
from preflight.fixes.tables import Fix
from preflight.platform.errors import Refusal, conflict, invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.policy.registry import resolve_profiles
from preflight.repair.contract import FixOptions
from preflight.repair.fixers import FIXERS
from preflight.scans.inputs import UploadAsset
from preflight.scans.reading import find_scan
from preflight.scans.subjects import subject_of
from preflight.scans.tables import Scan
from preflight.sites.tables import SitePage
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.organizations import find_organization
from preflight.tenants.tables import Project
from preflight.uploads.intents import require_subscription
from preflight.uploads.tables import Upload
from preflight.usage.ledger import reserve
from preflight.usage.prices import price

DEFAULT_PROFILE = "wcag-2.2-aa@latest"


def create_fix(db: Db, actor: Actor, request: CreateFix) -> FixRecord:
    actor.require("scans:write", request.project_id, request.environment)
    _require_open(db, actor)
    if request.upload_id:
        subject = subject_of(db, actor, UploadAsset(type="upload", upload_id=request.upload_id))
        upload = db.get_one(Upload, request.upload_id)
        fix = Fix(name=upload.file_name, asset_type=subject.summary["type"], source_sha256=upload.sha256)
        fix.upload_id, fix.environment = upload.id, upload.environment
        fix.owed, usual = sum(price(db.settings, fix.asset_type, subject.pages).values()), []
    else:
        scan = find_scan(db, actor, request.scan_id or "")
        page = db.get(SitePage, request.page_id)
        if page is None or page.scan_id != scan.id:
            raise not_found("page")
        fix, usual = _of_page(db, scan, page), scan.record.resolved_profiles
    if fix.environment == "production" and request.environment != "production":
        raise invalid("This file belongs to production. Fix it there.", field="environment")
    fix.environment = request.environment
    return present(db, _admit(db, actor, fix, request, usual))


def fix_all(db: Db, actor: Actor, scan_id: str, request: FixAll) -> list[FixRecord]:
    """Each scanned document of a site that has no fix yet, or only a refused one: all of them, or none."""
    actor.require("scans:write")
    _require_open(db, actor)
    scan = find_scan(db, actor, scan_id)
    taken = select(Fix.page_id).where(Fix.source_scan_id == scan.id, Fix.status != "refused", ~Fix.deleting)
    documents = select(SitePage).where(
        SitePage.scan_id == scan.id,
        SitePage.status == "completed",
        SitePage.asset_type.in_(FIXERS),
        SitePage.id.not_in(taken),
    )
    fixes = [_of_page(db, scan, page) for page in db.scalars(documents.order_by(SitePage.number))]
    return [present(db, _admit(db, actor, fix, request, scan.record.resolved_profiles)) for fix in fixes]


def _require_open(db: Db, actor: Actor) -> None:
    if db.lock_one(Project, actor.project_id).deleting:
        raise conflict("deletion_in_progress", "This project is being deleted.")
    require_subscription(find_organization(db, actor.organization_id))
    db.runtime.store.require_room()


def _of_page(db: Db, scan: Scan, page: SitePage) -> Fix:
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
        # A document that a monitor reused cost its scan nothing. Its size is known once it is fetched.
        owed=page.credits or sum(price(db.settings, page.asset_type).values()),
    )


def _admit(db: Db, actor: Actor, fix: Fix, request: FixAll, usual: list[str]) -> Fix:
    if fix.asset_type not in FIXERS:
        raise Refusal(422, "not_fixable", f"Only {fixable_titles()} files can be fixed. A scan says what to change.")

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
