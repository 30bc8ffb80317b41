"""The questions that a service's fixes ask."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, func, select

from preflight.fixes.reading import IS_OPEN, find_fix, visible_to
from preflight.fixes.records import QuestionRecord
from preflight.fixes.report import FixReport
from preflight.fixes.tables import AnswerRow, Fix, Given, QuestionRow
from preflight.inventory.items import ItemFilter
from preflight.inventory.tables import Item
from preflight.platform.errors import not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.repair.contract import Question, QuestionKind
from preflight.tenants.access import Actor

# Only a picture's question has one id in every file.
SHARED_KIND = "alt_text"
_SHUFFLED = 500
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


@dataclass(frozen=True, slots=True)
class Turn:
    """A question of the queue."""

    question: QuestionRecord
    name: str
    files: int


def list_questions(
    db: Db, actor: Actor, fix_id: str, page: PageRequest, answered: bool = False
) -> Page[QuestionRecord]:
    actor.require("scans:read")
    wanted = QuestionRow.state == "answered" if answered else IS_OPEN
    query = select(QuestionRow).where(QuestionRow.fix_id == find_fix(db, actor, fix_id).id, wanted)
    return paginate(db, query, (QuestionRow.position, QuestionRow.id), page, lambda row: _present(db, row))


def get_picture(db: Db, actor: Actor, fix_id: str, question_id: str) -> bytes:
    actor.require("reports:read")
    row = db.get(QuestionRow, (find_fix(db, actor, fix_id).id, question_id.replace("\0", " ")))
    if row is None or row.picture is None:
        raise not_found("picture")
    return row.picture


def count_open(db: Db, actor: Actor, fix_id: str | None = None, items: ItemFilter | None = None) -> int:
    actor.require("scans:read")
    query = select(func.count(QuestionRow.id.distinct())).where(IS_OPEN)
    if fix_id:
        return db.scalars(query.join(Fix).where(visible_to(actor), Fix.id == fix_id)).one()
    return db.scalars(query.where(_is_current(actor, items))).one()


def next_question(
    db: Db,
    actor: Actor,
    fix_id: str | None = None,
    skip: int = 0,
    question_id: str | None = None,
    items: ItemFilter | None = None,
) -> Turn | None:
    """Document by document, in an order of each person's own, so that two people seldom meet at one question.

    One that is named may have an answer already.
    """
    actor.require("scans:read")
    ours = select(QuestionRow).join(Fix).where(visible_to(actor), QuestionRow.state != "dormant")
    query = ours.where(QuestionRow.id == question_id if question_id else IS_OPEN)
    query = (
        query.where(Fix.id == fix_id) if fix_id else query if question_id else query.where(_is_current(actor, items))
    )
    nearest = query.order_by(QuestionRow.fix_id, QuestionRow.position).limit(skip + _SHUFFLED)
    keys = db.execute(nearest.with_only_columns(QuestionRow.fix_id, QuestionRow.id)).all()
    ordered = sorted(keys, key=lambda key: hashlib.sha256(f"{actor.id} {key[0]}".encode()).digest())
    if skip >= len(ordered):
        return None
    row, name = db.get_one(QuestionRow, tuple(ordered[skip])), db.get_one(Fix, ordered[skip][0]).name
    files = db.scalars(ours.where(QuestionRow.id == row.id).with_only_columns(func.count(Fix.item_id.distinct()))).one()
    return Turn(_present(db, row), name, files if row.kind == SHARED_KIND else 1)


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


def _is_current(actor: Actor, items: ItemFilter | None) -> ColumnElement[bool]:
    """The queue leaves out the fixes of earlier versions, and of what is gone."""
    waiting = replace(items or ItemFilter(), kind="documents", stage="needs_person")
    return QuestionRow.fix_id.in_(waiting.query(actor).with_only_columns(Item.fix_id))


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
        answer.last_used = Given(answer.text, answer.answered_by, answer.answered_at)
    elif good and answer.version_id and good.text != answer.text:
        answer.text, answer.answered_by, answer.answered_at = good.text, good.by, good.at
        return True
    return False


def _present(db: Db, row: QuestionRow) -> QuestionRecord:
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
    )
