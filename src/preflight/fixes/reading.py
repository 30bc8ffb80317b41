"""Finding and listing fixes, and their files."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import aliased

from preflight.fixes.records import OPEN, FixRecord
from preflight.fixes.report import why_more_failures
from preflight.fixes.tables import Fix, QuestionRow
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Item, ItemScan, Version
from preflight.inventory.versions import KeptFile, file_of
from preflight.platform.errors import conflict, not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.scans.results import Download
from preflight.standards.kinds import KINDS, has_old_suffix, name_as
from preflight.tenants.access import Actor

_AGAIN = "Start a new fix of the same file, which keeps all answers and corrections."
IS_OPEN = (QuestionRow.state == "open") & QuestionRow.question.is_not(None)


def find_fix(db: Db, actor: Actor, fix_id: str, *, lock: bool = False) -> Fix:
    if lock:
        lock_inventory(db, actor.project_id)
    fix = actor.find(db, Fix, fix_id, "fix", lock=lock)
    if fix.deleting:
        raise not_found("fix")
    return fix


def is_in_sections(sections: Collection[str]) -> ColumnElement[bool]:
    item = aliased(Item)
    return select(item.id).where(item.id == Fix.item_id, item.section.in_(sections)).correlate(Fix).exists()


def visible_to(actor: Actor, scan_id: str | None = None) -> ColumnElement[bool]:
    """With a scan, the fixes of what it saw, whichever scan they were started from."""
    ours = (Fix.project_id == actor.project_id) & Fix.environment.in_(actor.environments) & ~Fix.deleting
    ours = ours & is_in_sections(actor.sections) if actor.sections else ours
    seen = select(ItemScan.version_id).where(ItemScan.scan_id == scan_id, ItemScan.page_id.is_not(None))
    return ours & ((Fix.source_scan_id == scan_id) | Fix.version_id.in_(seen)) if scan_id else ours


def source_file(db: Db, fix: Fix) -> KeptFile | None:
    return file_of(db, db.get(Version, fix.version_id))


def result_file(db: Db, fix: Fix) -> KeptFile | None:
    return file_of(db, db.get(Version, fix.copy_id)) if fix.copy_id else None


def require_source(db: Db, fix: Fix) -> None:
    if not source_file(db, fix):
        raise conflict("source_expired", f"This fix's source is not kept, so it cannot be changed. {_AGAIN}")


def get_fix(db: Db, actor: Actor, fix_id: str) -> FixRecord:
    actor.require("scans:read")
    return present(db, find_fix(db, actor, fix_id))


def list_fixes(db: Db, actor: Actor, project_id: str, page: PageRequest, scan_id: str | None = None) -> Page[FixRecord]:
    actor.require_listing("scans:read", project_id)
    query = select(Fix).where(visible_to(actor, scan_id))
    return paginate(db, query, (Fix.id,), page, lambda fix: present(db, fix), descending=True)


def count_under_way(db: Db, actor: Actor) -> int:
    actor.require("scans:read")
    return db.scalars(select(func.count()).where(Fix.status.in_(OPEN), visible_to(actor))).one()


def get_file(db: Db, actor: Actor, fix_id: str) -> Download:
    """Of a file that needed no change, the source."""
    actor.require("reports:read")
    fix = _finished(find_fix(db, actor, fix_id))
    if not (file := result_file(db, fix)):
        raise conflict("source_expired", f"The fixed file is no longer kept. {_AGAIN}")
    media_type = "application/json" if fix.is_of_page else KINDS[fix.asset_type].media_type
    return Download(file.blob, media_type, file_name_of(db, fix))


def file_name_of(db: Db, fix: Fix) -> str:
    """The copy of a file in an old format has the suffix of its modern one."""
    name = db.get_one(Version, fix.version_id).file_name or "document"
    return name_as(name, fix.asset_type) if name == "document" or has_old_suffix(name) else name


def get_evidence(db: Db, actor: Actor, fix_id: str) -> bytes:
    actor.require("reports:read")
    return _finished(find_fix(db, actor, fix_id)).evidence or b""


def _finished(fix: Fix) -> Fix:
    if fix.status in OPEN or fix.status == "refused":
        remedy = "It has no file, and says why." if fix.failure else "Wait until it has ended."
        raise conflict("fix_not_completed", f"This fix is {fix.status}. {remedy}")
    return fix


def present(db: Db, fix: Fix) -> FixRecord:
    ours = select(QuestionRow.id, QuestionRow.state).where(QuestionRow.fix_id == fix.id)
    rows = db.execute(ours.order_by(QuestionRow.id)).all()
    path, result, file = f"/v1/fixes/{fix.id}", fix.result, result_file(db, fix)
    return FixRecord(
        id=fix.id,
        project_id=fix.project_id,
        environment=fix.environment,
        status=fix.status,
        name=fix.name,
        asset_type=fix.asset_type,
        item_id=fix.item_id,
        version_id=fix.version_id,
        source_sha256=fix.source_sha256,
        source_scan_id=fix.source_scan_id,
        page_id=fix.page_id,
        profiles=fix.profiles,
        options=fix.options,
        failure=fix.failure,
        changes=result.changes,
        notes=result.notes,
        before=result.before,
        after=result.after,
        # A question stays open when its text is erased with the source.
        open_questions=sum(state == "open" for _, state in rows),
        answered=[key for key, state in rows if state == "answered"],
        scan_id=fix.scan_id,
        has_files=file is not None,
        files_retained_until=file.until if file else None,
        created_at=fix.created_at,
        progress=fix.progress if fix.status == "running" else None,
        links={"self": path} | {name: f"{path}/{name}" for name in ("questions", "answers", "file", "evidence")},
        why_more_failures=why_more_failures(result.before, result.after),
    )
