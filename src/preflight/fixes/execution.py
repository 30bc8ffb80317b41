"""A worker's run of one round of a fix: fix the source, store the result, and have it scanned."""

from dataclasses import replace

from sqlalchemy import delete, select

from preflight.assessment.plan import Plan
from preflight.fixes.answering import SHARED_KIND, answers_for
from preflight.fixes.evidence import evidence_of
from preflight.fixes.fixing import Order, fix_file
from preflight.fixes.jobs import DRAFT, FINISH_FIX, RUN_FIX, start_round
from preflight.fixes.outcome import Outcome
from preflight.fixes.records import OPEN
from preflight.fixes.sources import source_of, stored
from preflight.fixes.tables import Fix, PageRow, QuestionRow, Result
from preflight.platform import clock
from preflight.platform.errors import Outage, Refusal
from preflight.platform.failures import ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Db, Runtime
from preflight.repair.contract import Note
from preflight.repair.fixers import FIXERS
from preflight.repair.outline import OutlinePage
from preflight.reports.model import Failure
from preflight.scans.admission import create_scan
from preflight.scans.inputs import CreateScan
from preflight.scans.tables import Scan
from preflight.tenants.access import Actor
from preflight.tenants.tables import Project
from preflight.uploads.intents import PURGE_SOURCE
from preflight.uploads.tables import Upload
from preflight.usage.ledger import resize, settle
from preflight.webhooks.events import emit
from preflight.workbench import Workbench

_LONGEST_PAUSE_SECONDS = 10
_GAVE_UP = "The fix was stopped after several internal errors. Try again, and report it if it happens again."


def run_fix(bench: Workbench, fix_id: str, number: int) -> None:
    runtime = bench.runtime
    with runtime.write() as db:
        if not (fix := _lock_round(db, fix_id, number)):
            return
        fix.status = "running"
    with runtime.read() as db:
        answers = answers_for(db, fix)
    try:
        source, data = source_of(bench, fix)
        texts = {key: row.answer or "" for key, row in answers.items()}
        outcome = fix_file(bench.engines, data, Order(Plan(tuple(fix.profiles)), fix.options, texts, fix.edits))
        if outcome.failure:
            raise outcome.failure
        data = outcome.data or data
        pages = _outline(bench, fix, data, outcome.notes)
        intake = bench.engines.inspect(data, None)
    except ScanFailure as failure:
        _refuse(runtime, fix_id, number, failure)
        return
    result = stored(runtime, fix, data, source.file_name, intake, source.expires_at)
    with runtime.write() as db:
        db.lock(Project, fix.project_id)
        if not (fix := _lock_round(db, fix_id, number)):
            db.runtime.store.delete_folder(result.folder)
        elif db.lock_one(Upload, source.id).status != "ready":
            # It was deleted meanwhile. The next round says so.
            _discard(db, db.create(result))
            start_round(db, fix)
        elif _record(db, fix, outcome, db.create(result), answers, pages):
            start_round(db, fix)
        else:
            # The round is over, so a second run of this job finds nothing to do.
            fix.round += 1
            db.enqueue(FINISH_FIX, fix.id, fix.round, 0, turn=fix.organization_id)


def finish_fix(bench: Workbench, fix_id: str, number: int, tries: int) -> None:
    """A fix ends when the scan of its result has. It goes without that scan if the scan is refused."""
    runtime = bench.runtime
    try:
        with runtime.write() as db:
            if known := db.get(Fix, fix_id):
                db.lock(Project, known.project_id)
            if fix := _lock_round(db, fix_id, number):
                scan = db.get(Scan, fix.scan_id) if fix.scan_id else _scan(db, fix)
                if scan and scan.ended_at is None:
                    pause = min(0.1 * 1.5 ** min(tries, 20), _LONGEST_PAUSE_SECONDS)
                    db.enqueue(FINISH_FIX, fix.id, number, tries + 1, turn=fix.organization_id, delay=pause)
                else:
                    _end(db, fix)
    except Outage:
        raise
    except Refusal as refusal:
        with runtime.write() as db:
            if fix := _lock_round(db, fix_id, number):
                note = Note(refusal.code, f"The fixed file has no scan of its own. {refusal.message}")
                fix.result = replace(fix.result, notes=[*fix.result.notes, note])
                _end(db, fix)


def release(db: Db, fix: Fix) -> None:
    if fix.owed is not None:
        settle(db, fix.id, {})
        fix.owed = None


def _outline(bench: Workbench, fix: Fix, data: bytes, notes: list[Note]) -> list[OutlinePage]:
    """A file whose tags cannot be shown is still fixed."""
    function = FIXERS[fix.asset_type].outline
    try:
        return bench.engines.sandbox.call(function, data, returns=list[OutlinePage]) if function else []
    except ScanFailure as failure:
        notes.append(Note("review_unavailable", f"The tags cannot be reviewed here. {failure.message}"))
        return []


def _lock_round(db: Db, fix_id: str, number: int) -> Fix | None:
    fix = db.lock(Fix, fix_id)
    return fix if fix and fix.round == number and fix.status in OPEN and not fix.deleting else None


def _record(
    db: Db, fix: Fix, outcome: Outcome, result: Upload, used: dict[str, QuestionRow], pages: list[OutlinePage]
) -> bool:
    """True if one of its pictures was answered in another file meanwhile."""
    if fix.result_upload_id:
        _discard(db, db.lock_one(Upload, fix.result_upload_id))
    fix.result_upload_id, fix.scan_id = result.id, None
    fix.result = Result(
        outcome.data is not None, outcome.changes, outcome.notes, outcome.before, outcome.after, fix.edits
    )
    db.change(delete(PageRow).where(PageRow.fix_id == fix.id))
    for page in pages:
        doubts = sum(block.doubtful for block in page.blocks)
        db.add(PageRow(fix_id=fix.id, number=page.number, doubts=doubts, outline=page))
    _record_questions(db, fix, outcome, used)
    fix.evidence = evidence_of(db, fix, result)
    pictures = {each.id for each in outcome.questions if each.kind == SHARED_KIND}
    if pictures and db.settings.vision_url:
        db.enqueue(DRAFT, fix.id, turn="drafts")
    return bool(pictures - used.keys()) and not (pictures - used.keys()).isdisjoint(answers_for(db, fix))


def _record_questions(db: Db, fix: Fix, outcome: Outcome, used: dict[str, QuestionRow]) -> None:
    rows = {row.id: row for row in db.scalars(select(QuestionRow).where(QuestionRow.fix_id == fix.id))}
    for position, asked in enumerate(outcome.questions):
        row = rows.pop(asked.id, None) or QuestionRow(fix_id=fix.id, id=asked.id, kind=asked.kind)
        row.position, row.question, row.picture = position, replace(asked, picture=None), asked.picture
        row.has_picture = asked.picture is not None
        # An answer that left its question open was of no use. A "no" is what keeps the guesses out.
        if asked.kind != "confirm":
            row.answer = row.answered_by = row.answered_at = None
        db.add(row)
    for key in set(outcome.answered) - {each.id for each in outcome.questions}:
        row = rows.pop(key) if key in rows else QuestionRow(fix_id=fix.id, id=key, position=0)
        given = used[key]
        row.kind, row.answer = given.kind, given.answer
        row.answered_by, row.answered_at = given.answered_by, given.answered_at
        db.add(row)
    for row in rows.values():
        db.delete(row)


def _discard(db: Db, upload: Upload) -> None:
    upload.expires_at = min(upload.expires_at, clock.now())
    db.enqueue(PURGE_SOURCE, upload.id, turn=upload.organization_id)


def _scan(db: Db, fix: Fix) -> Scan:
    """The fix's own charge covers it."""
    request = {
        "project_id": fix.project_id,
        "environment": fix.environment,
        "asset": {"type": "upload", "upload_id": fix.result_upload_id},
        "asset_key": f"{fix.name[:2000]} (fixed)",
        "profiles": fix.profiles,
        "metadata": {"fix_id": fix.id},
    }
    if fix.owed:
        resize(db, fix.id, 0)
    record = create_scan(
        db, Actor(fix.created_by, fix.organization_id, fix.project_id), CreateScan.model_validate(request)
    )
    resize(db, record.id, 0)
    if fix.owed:
        resize(db, fix.id, fix.owed)
    fix.scan_id, fix.scan_ids = record.id, [*fix.scan_ids, record.id]
    return db.get_one(Scan, record.id)


def _end(db: Db, fix: Fix) -> None:
    fix.status = "refused" if fix.failure else "fixed" if fix.result.changed else "unchanged"
    fix.sign_in = None
    if fix.owed is not None:
        settle(db, fix.id, {} if fix.failure else {"document_pages": fix.owed})
        fix.owed = None
    event = {"fix_id": fix.id, "status": fix.status, "scan_id": fix.scan_id, "retrieval_url": f"/v1/fixes/{fix.id}"}
    emit(db, fix.project_id, fix.environment, "fix.completed", fix.id, event)


def _refuse(runtime: Runtime, fix_id: str, number: int, failure: ScanFailure) -> None:
    with runtime.write() as db:
        if fix := _lock_round(db, fix_id, number):
            fix.failure, fix.scan_id = Failure(failure.code, failure.message, "fixing"), None
            _end(db, fix)


def _give_up(bench: Workbench, fix_id: str, number: int, _tries: int = 0) -> None:
    _refuse(bench.runtime, fix_id, number, ScanFailure("engine_failed", "engine_unavailable", _GAVE_UP))


HANDLERS = [Handler(RUN_FIX, run_fix, _give_up), Handler(FINISH_FIX, finish_fix, _give_up)]
