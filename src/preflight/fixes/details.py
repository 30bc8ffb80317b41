"""What a question says only where it is shown in full: its guesses, and why it has no picture."""

from dataclasses import replace

from preflight.fixes.questions import list_questions
from preflight.fixes.reading import find_fix
from preflight.fixes.records import QuestionRecord
from preflight.fixes.tables import QuestionRow
from preflight.platform.paging import Page, PageRequest
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor


def in_full(db: Db, actor: Actor, record: QuestionRecord) -> QuestionRecord:
    row = db.get(QuestionRow, (find_fix(db, actor, record.fix_id).id, record.id))
    if row is None or row.question is None:
        return record
    why = None if row.has_picture else row.question.why_no_picture
    return replace(record, guesses=row.question.guesses, why_no_picture=why)


def list_in_full(db: Db, actor: Actor, fix_id: str, page: PageRequest, answered: bool) -> Page[QuestionRecord]:
    found = list_questions(db, actor, fix_id, page, answered)
    return replace(found, data=[in_full(db, actor, each) for each in found.data])
