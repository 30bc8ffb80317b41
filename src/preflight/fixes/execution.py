"""A worker's run of one round of a fix: fix the source, and store the result with its scan."""

from dataclasses import replace

from sqlalchemy import delete, update

from preflight.assessment.plan import Plan
from preflight.fixes.answers import answers_for
from preflight.fixes.copies import Copy, adopt_copy, record_source, store_copy
from preflight.fixes.evidence import evidence_of
from preflight.fixes.fixing import OfPost, Order, fix_file
from preflight.fixes.jobs import DRAFT, FINISH_FIX, RUN_FIX, RUN_PAGE_FIX, start_round
from preflight.fixes.memory import StoredMemory
from preflight.fixes.posts import context_of
from preflight.fixes.questions import SHARED_KIND, known_questions, pictured_questions, record_questions
from preflight.fixes.reading import source_file
from preflight.fixes.records import OPEN
from preflight.fixes.report import FixReport
from preflight.fixes.series import Joining, join_series, prepare_joining
from preflight.fixes.sources import source_of
from preflight.fixes.standing import publish_standing
from preflight.fixes.tables import AnswerRow, Fix, PageRow, Result
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Version
from preflight.platform.failures import ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.progress import watching
from preflight.platform.runtime import Db, Runtime
from preflight.reports.model import Failure
from preflight.scans.progress import Recorder
from preflight.usage.ledger import settle
from preflight.usage.prices import Charges
from preflight.webhooks.events import emit
from preflight.workbench import Workbench

_GAVE_UP = "The fix was stopped after several internal errors. Try again, and report it if it happens again."


def run_fix(bench: Workbench, fix_id: str, number: int) -> None:
    runtime = bench.runtime
    with runtime.write() as db:
        if not (fix := _lock_round(db, fix_id, number)):
            return
        fix.status, fix.progress = "running", None
        publish_standing(db, fix.version_id)
    with runtime.read() as db:
        answers = answers_for(db, fix)
        recall, pictured = frozenset(answers.keys() - known_questions(db, fix)), pictured_questions(db, fix)
    try:
        source, data = source_of(bench, fix)
        texts, memory = {key: row.text for key, row in answers.items()}, StoredMemory(runtime, fix, source)
        order = Order(Plan(tuple(fix.profiles)), fix.options, texts, fix.edits, True, memory, recall, pictured)
        if fix.is_of_page:
            order = replace(order, post=OfPost(fix.item_id, context_of(bench, fix, data, memory)))
        with watching(Recorder(runtime, update(Fix).filter_by(id=fix_id, round=number))):
            report = fix_file(bench.engines, data, order, name=source.file_name or "")
        if report.failure:
            raise report.failure
    except ScanFailure as failure:
        _refuse(runtime, fix_id, number, failure)
        return
    with runtime.write() as db:
        if not _lock_round(db, fix_id, number):
            return
    with runtime.read() as db:
        is_untouched = not fix.edits and all(row.kind == SHARED_KIND for row in answers.values())
        joining = prepare_joining(db, fix, report.pages, is_untouched=is_untouched)
    assert report.examined
    copy, surplus = store_copy(runtime, fix, report.data, report.examined[1]), None
    with runtime.write() as db:
        if fix := _lock_round(db, fix_id, number):
            if source_file(db, fix):
                surplus = _record(db, fix, report, copy, answers, joining)
            else:
                start_round(db, fix)  # It was deleted meanwhile. The next round says so.
    if surplus is None:
        copy.discard(runtime)
    for key in surplus or ():
        runtime.store.delete(key)


def release(db: Db, fix: Fix) -> None:
    if fix.owed is not None:
        settle(db, fix.id, {})
        fix.owed = None


def _lock_round(db: Db, fix_id: str, number: int) -> Fix | None:
    if known := db.get(Fix, fix_id):
        lock_inventory(db, known.project_id)
    fix = db.lock(Fix, fix_id)
    return fix if fix and fix.round == number and fix.status in OPEN and not fix.deleting else None


def _record(
    db: Db, fix: Fix, report: FixReport, copy: Copy, used: dict[str, AnswerRow], joining: Joining | None
) -> list[str]:
    """Gives the keys of the files that are no longer needed."""
    assert report.examined
    record_source(db, fix, report.examined[0])
    version, surplus = adopt_copy(db, fix, copy)
    fix.result = Result(report.data is not None, report.changes, report.notes, report.before, report.after, fix.edits)
    db.change(delete(PageRow).where(PageRow.fix_id == fix.id))
    uncorrected = {page.pages[0].number: page for page in report.uncorrected}
    for number, page in enumerate(report.pages, 1):
        db.add(
            PageRow(
                fix_id=fix.id, number=number, doubts=len(page.doubts), model=page, uncorrected=uncorrected.get(number)
            )
        )
    # Another file's answer may have come or changed meanwhile, while this fix was not yet known to have its question.
    given, now = ({key: row.text for key, row in each.items()} for each in (used, answers_for(db, fix)))
    is_outdated = any(given.get(key) != now.get(key) for key in (*report.answered, *(it.id for it in report.questions)))
    is_outdated |= record_questions(db, fix, report, used)
    fix.evidence = evidence_of(db, fix, version)
    if db.settings.vision_url and any(each.kind == SHARED_KIND for each in report.questions):
        db.enqueue(DRAFT, fix.id, turn="drafts")
    if (joining and join_series(db, fix, joining)) or is_outdated:
        start_round(db, fix)
    else:
        _end(db, fix)
    return surplus


def _end(db: Db, fix: Fix) -> None:
    fix.status = "refused" if fix.failure else "fixed" if fix.result.changed else "unchanged"
    fix.sign_in, source = None, db.get_one(Version, fix.version_id)
    if fix.owed is not None:
        charges: Charges = {"web_pages" if fix.is_of_page else "document_pages": fix.owed}
        settle(db, fix.id, {} if fix.failure or source.is_paid else charges)
        fix.owed, source.is_paid = None, source.is_paid or not fix.failure
    publish_standing(db, fix.version_id)
    event = {"fix_id": fix.id, "item_id": fix.item_id, "status": fix.status, "scan_id": fix.scan_id}
    emit(db, fix.project_id, fix.environment, "fix.completed", fix.id, event | {"retrieval_url": f"/v1/fixes/{fix.id}"})


def _refuse(runtime: Runtime, fix_id: str, number: int, failure: ScanFailure) -> None:
    with runtime.write() as db:
        if fix := _lock_round(db, fix_id, number):
            fix.failure, fix.scan_id = Failure(failure.code, failure.message, "fixing"), None
            _end(db, fix)


def _run_again(bench: Workbench, fix_id: str, number: int, _tries: int) -> None:
    """For a fix that was waiting for a scan of its result when the service was upgraded."""
    with bench.runtime.write() as db:
        if fix := _lock_round(db, fix_id, number):
            start_round(db, fix)


def _give_up(bench: Workbench, fix_id: str, number: int, _tries: int = 0) -> None:
    _refuse(bench.runtime, fix_id, number, ScanFailure("engine_failed", "engine_unavailable", _GAVE_UP))


HANDLERS = [
    Handler(RUN_FIX, run_fix, _give_up),
    Handler(RUN_PAGE_FIX, run_fix, _give_up),
    Handler(FINISH_FIX, _run_again, _give_up),
]
