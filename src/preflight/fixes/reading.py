"""Finding and listing fixes, and their files."""

from sqlalchemy import ColumnElement, func, select

from preflight.fixes.records import OPEN, FixRecord, FixStatus
from preflight.fixes.tables import Fix, QuestionRow
from preflight.platform.errors import conflict, not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.scans.results import Download
from preflight.scans.sources import kept
from preflight.tenants.access import Actor

IS_OPEN = QuestionRow.answer.is_(None) & QuestionRow.question.is_not(None)


def find_fix(db: Db, actor: Actor, fix_id: str, *, lock: bool = False) -> Fix:
    fix = actor.find(db, Fix, fix_id, "fix", lock=lock)
    if fix.deleting:
        raise not_found("fix")
    return fix


def visible_to(actor: Actor, scan_id: str | None = None) -> ColumnElement[bool]:
    ours = (Fix.project_id == actor.project_id) & Fix.environment.in_(actor.environments) & ~Fix.deleting
    return ours & (Fix.source_scan_id == scan_id) if scan_id else ours


def require_source(db: Db, fix: Fix) -> None:
    if not kept(db, fix.upload_id):
        raise conflict("source_expired", "This fix's source is not kept, so it cannot be changed. Start a new fix.")


def get_fix(db: Db, actor: Actor, fix_id: str) -> FixRecord:
    actor.require("scans:read")
    return present(db, find_fix(db, actor, fix_id))


def list_fixes(db: Db, actor: Actor, project_id: str, page: PageRequest, scan_id: str | None = None) -> Page[FixRecord]:
    actor.require_listing("scans:read", project_id)
    query = select(Fix).where(visible_to(actor, scan_id))
    return paginate(db, query, (Fix.id,), page, lambda fix: present(db, fix), descending=True)


def count_fixes(db: Db, actor: Actor, scan_id: str | None = None) -> dict[FixStatus, int]:
    actor.require("scans:read")
    counts = select(Fix.status, func.count()).where(visible_to(actor, scan_id)).group_by(Fix.status)
    return {row[0]: row[1] for row in db.execute(counts)}


def get_file(db: Db, actor: Actor, fix_id: str) -> Download:
    """Of a file that needed no change, the source."""
    actor.require("reports:read")
    fix = _finished(find_fix(db, actor, fix_id))
    if not (upload := kept(db, fix.result_upload_id)):
        raise conflict("source_expired", "The fixed file is no longer kept. Start a new fix.")
    return Download(upload.blob, upload.declared_media_type, upload.file_name)


def get_evidence(db: Db, actor: Actor, fix_id: str) -> bytes:
    actor.require("reports:read")
    return _finished(find_fix(db, actor, fix_id)).evidence or b""


def _finished(fix: Fix) -> Fix:
    if fix.status in OPEN or fix.status == "refused":
        remedy = "It has no file, and says why." if fix.failure else "Wait until it has ended."
        raise conflict("fix_not_completed", f"This fix is {fix.status}. {remedy}")
    return fix


def present(db: Db, fix: Fix) -> FixRecord:
    rows = db.execute(select(QuestionRow.id, QuestionRow.answer).where(QuestionRow.fix_id == fix.id)).all()
    path, result, upload = f"/v1/fixes/{fix.id}", fix.result, kept(db, fix.result_upload_id)
    return FixRecord(
        id=fix.id,
        project_id=fix.project_id,
        environment=fix.environment,
        status=fix.status,
        name=fix.name,
        asset_type=fix.asset_type,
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
        open_questions=sum(answer is None for _, answer in rows),
        answered=[key for key, answer in rows if answer],
        scan_id=fix.scan_id,
        files_retained_until=upload.expires_at if upload else None,
        created_at=fix.created_at,
        links={"self": path} | {name: f"{path}/{name}" for name in ("questions", "answers", "file", "evidence")},
    )
