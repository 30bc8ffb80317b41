"""The questions that a service's fixes ask."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import select

from preflight.fixes.reading import IS_OPEN, find_fix
from preflight.fixes.records import QuestionRecord
from preflight.fixes.report import FixReport
from preflight.fixes.tables import AnswerRow, Fix, QuestionRow
from preflight.platform.errors import not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.repair.contract import Question, QuestionKind
from preflight.tenants.access import Actor

# Only a picture's question has one id in every file.
SHARED_KIND = "alt_text"
# For a question whose own words went with its source.
_PROMPTS: dict[QuestionKind, str] = {
    "alt_text": "What does this picture tell the reader?",
    "title": "What is its title?",
    "language": "Which language is it in?",
    "label": "What should a screen reader call this field?",
    "link_text": "What should this link say?",
    "name": "What should it be called?",
    "check": "Is this place read rightly?",
    "confirm": "Are the guesses in the fixed file right?",
}


def list_questions(
    db: Db, actor: Actor, fix_id: str, page: PageRequest, answered: bool = False
) -> Page[QuestionRecord]:
    actor.require("scans:read")
    wanted = QuestionRow.state == "answered" if answered else IS_OPEN
    query = select(QuestionRow).where(QuestionRow.fix_id == find_fix(db, actor, fix_id).id, wanted)
    return paginate(db, query, (QuestionRow.position, QuestionRow.id), page, lambda row: present_question(db, row))


def get_picture(db: Db, actor: Actor, fix_id: str, question_id: str) -> bytes:
    actor.require("reports:read")
    row = db.get(QuestionRow, (find_fix(db, actor, fix_id).id, question_id.replace("\0", " ")))
    if row is None or row.picture is None:
        raise not_found("picture")
    return row.picture


def open_confirmation(db: Db, actor: Actor, fix_id: str) -> str | None:
    """The id of the question that confirms the fix's guesses."""
    ours = QuestionRow.fix_id == find_fix(db, actor, fix_id).id
    return db.scalar(select(QuestionRow.id).where(ours, QuestionRow.kind == "confirm", IS_OPEN))


def question_of(row: QuestionRow) -> Question:
    return row.question or Question(row.id, row.kind, _PROMPTS[row.kind], takes_text=True)


def picture_url_of(row: QuestionRow) -> str | None:
    return f"/v1/fixes/{row.fix_id}/questions/{row.id}/picture" if row.has_picture else None


def known_questions(db: Db, fix: Fix) -> set[str]:
    """Those whose words it has."""
    return set(
        db.scalars(select(QuestionRow.id).where(QuestionRow.fix_id == fix.id, QuestionRow.question.is_not(None)))
    )


def pictured_questions(db: Db, fix: Fix) -> frozenset[str]:
    """A doubt that stands for several places shows the first that is left, so its picture may change."""
    rows = db.execute(select(QuestionRow.id, QuestionRow.question).filter_by(fix_id=fix.id, has_picture=True))
    return frozenset(key for key, question in rows if question and not (question.other_places and fix.edits))


def record_questions(db: Db, fix: Fix, report: FixReport, used: Mapping[str, AnswerRow]) -> bool:
    """After a round, which was given the answers `used`. True if an earlier answer has come back for one of them."""
    rows = {row.id: row for row in db.scalars(select(QuestionRow).where(QuestionRow.fix_id == fix.id))}
    asked, worded = {each.id for each in report.questions}, {each.id: each for each in report.recalled}
    worded |= {each.id: each for each in report.questions}
    has_come_back = False
    for position, key in enumerate(dict.fromkeys([*(each.id for each in report.questions), *report.answered])):
        answer = db.get(AnswerRow, used[key].id) if key in used else None
        row = rows.pop(key, None) or _new_row(db, fix, key, position, (worded.get(key) or used[key]).kind)
        if question := worded.get(key):
            row.question = replace(question, picture=None)
            if question.picture:
                row.picture, row.has_picture = question.picture, True
        row.state, row.answer_id = "open" if key in asked else "answered", answer.id if answer else None
        if key in asked:
            row.position = position
            row.problem = next((each.message for each in report.notes if key in each.message), None)
        if answer and answer.text == used[key].text:
            has_come_back |= _settle(answer, was_used=key not in asked)
    for row in rows.values():
        if row.answer_id:
            row.state = "dormant"
        else:
            db.delete(row)
    return has_come_back


def _new_row(db: Db, fix: Fix, key: str, position: int, kind: QuestionKind) -> QuestionRow:
    """With the words that an earlier fix of the same version had for it."""
    row = QuestionRow(fix_id=fix.id, id=key, position=position, kind=kind, state="open")
    same = select(QuestionRow).join(Fix).where(QuestionRow.id == key, Fix.version_id == fix.version_id)
    if earlier := db.scalar(same.where(QuestionRow.question.is_not(None)).limit(1)):
        row.question, row.picture, row.has_picture = earlier.question, earlier.picture, earlier.has_picture
    db.add(row)
    return row


def _settle(answer: AnswerRow, *, was_used: bool) -> bool:
    """True if the last usable answer has come back. A picture's may be of use in other files, and stays."""
    good = answer.last_used
    if was_used:
        answer.last_used = answer.given
    elif good and answer.version_id and good.text != answer.text:
        answer.restore(good)
        return True
    return False


def present_question(db: Db, row: QuestionRow) -> QuestionRecord:
    asked = question_of(row)
    answer = db.get(AnswerRow, row.answer_id) if row.answer_id and row.state == "answered" else None
    return QuestionRecord(
        id=row.id,
        fix_id=row.fix_id,
        kind=asked.kind,
        prompt=asked.prompt,
        location=asked.location,
        suggestion=asked.suggestion,
        rule_id=asked.rule_id,
        nearby_text=asked.nearby_text,
        draft=row.draft,
        picture_url=picture_url_of(row),
        answer=answer.text if answer else None,
        reason=asked.reason,
        reading=asked.reading,
        takes_text=asked.takes_text and asked.kind == "check",
        other_places=asked.other_places,
        answer_id=answer.id if answer else None,
        answered_by=answer.answered_by if answer else None,
        answered_at=answer.answered_at if answer else None,
        problem=row.problem,
        guesses=asked.guesses,
        reading_now=asked.reading_now,
        choices=asked.choices,
        why_no_picture=None if row.has_picture else asked.why_no_picture,
    )
