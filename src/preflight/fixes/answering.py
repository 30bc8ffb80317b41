"""The questions that a service's fixes ask, and people's answers."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import func, select

from preflight.fixes.answers import tidied
from preflight.fixes.inputs import Answers
from preflight.fixes.jobs import start_round
from preflight.fixes.reading import IS_OPEN, find_fix, present, require_source, visible_to
from preflight.fixes.records import FixRecord, QuestionRecord
from preflight.fixes.tables import Fix, QuestionRow
from preflight.platform import clock
from preflight.platform.errors import conflict, invalid, not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.repair.contract import NO, YES
from preflight.scans.sources import kept
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.tables import Project

# Only a picture's question has one id in every file.
SHARED_KIND = "alt_text"
_SHUFFLED = 500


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
    wanted = QuestionRow.question.is_not(None) & ~IS_OPEN if answered else IS_OPEN
    query = select(QuestionRow).where(QuestionRow.fix_id == find_fix(db, actor, fix_id).id, wanted)
    return paginate(db, query, (QuestionRow.position, QuestionRow.id), page, _present)


def get_picture(db: Db, actor: Actor, fix_id: str, question_id: str) -> bytes:
    actor.require("reports:read")
    row = db.get(QuestionRow, (find_fix(db, actor, fix_id).id, question_id.replace("\0", " ")))
    if row is None or row.picture is None:
        raise not_found("picture")
    return row.picture


def count_open(db: Db, actor: Actor, fix_id: str | None = None) -> int:
    actor.require("scans:read")
    query = select(func.count(QuestionRow.id.distinct())).join(Fix).where(visible_to(actor), IS_OPEN)
    return db.scalars(query.where(Fix.id == fix_id) if fix_id else query).one()


def next_question(
    db: Db, actor: Actor, fix_id: str | None = None, skip: int = 0, question_id: str | None = None
) -> Turn | None:
    """Document by document, in an order of each person's own, so that two people seldom meet at one question.

    One that is named may have an answer already.
    """
    actor.require("scans:read")
    ours = select(QuestionRow).join(Fix).where(visible_to(actor), QuestionRow.question.is_not(None))
    query = ours.where(QuestionRow.id == question_id if question_id else IS_OPEN)
    query = query.where(Fix.id == fix_id) if fix_id else query
    nearest = query.order_by(Fix.id, QuestionRow.position).limit(skip + _SHUFFLED)
    keys = db.execute(nearest.with_only_columns(QuestionRow.fix_id, QuestionRow.id)).all()
    ordered = sorted(keys, key=lambda key: hashlib.sha256(f"{actor.id} {key[0]}".encode()).digest())
    if skip >= len(ordered):
        return None
    row, name = db.get_one(QuestionRow, tuple(ordered[skip])), db.get_one(Fix, ordered[skip][0]).name
    files = db.scalars(select(func.count()).select_from(ours.where(QuestionRow.id == row.id).subquery())).one()
    return Turn(_present(row), name, files if row.kind == SHARED_KIND else 1)


def open_confirmation(db: Db, actor: Actor, fix_id: str) -> str | None:
    """The id of the question that confirms the fix's guesses."""
    ours = QuestionRow.fix_id == find_fix(db, actor, fix_id).id
    return db.scalar(select(QuestionRow.id).where(ours, QuestionRow.kind == "confirm", IS_OPEN))


def answer_questions(
    db: Db, actor: Actor, fix_id: str, request: Answers, *, delay: float = 0, replaces: bool = True
) -> FixRecord:
    """Fixes the file again, and each other file that waits for one of these pictures."""
    actor.require("scans:write")
    # Answers cross between fixes, so they take one lock ahead of the fixes' own.
    db.lock(Project, actor.project_id)
    fix = find_fix(db, actor, fix_id, lock=True)
    require_source(db, fix)
    touched = {fix.id}
    for given in request.answers:
        if (row := db.get(QuestionRow, (fix.id, given.id))) is None:
            raise invalid(f"This fix has no question {given.id}. List its questions again.", field="answers")
        text = tidied(given.answer)
        text = text.casefold().rstrip(".!") if row.kind == "confirm" else text
        if not text or (row.kind == "confirm" and text not in (YES, NO)):
            raise invalid("Answer yes or no." if text else "Write an answer.", field="answer")
        if not replaces and row.answer not in (None, text):
            message = f"Someone has just answered this: “{row.answer[:300]}”. Save again to replace their answer."
            raise conflict("question_answered", message)
        rows = [row]
        if row.kind == SHARED_KIND:
            # A correction follows the answer that it corrects.
            same = select(QuestionRow).join(Fix).where(visible_to(actor), Fix.environment == fix.environment)
            rows = list(db.scalars(same.where(QuestionRow.id == row.id, IS_OPEN | (QuestionRow.answer == row.answer))))
        for each in rows:
            each.answer, each.answered_by, each.answered_at = text, actor.id, clock.now()
            touched.add(each.fix_id)
    for key in sorted(touched):
        if kept(db, (other := db.lock_one(Fix, key)).upload_id):
            start_round(db, other, delay)
    audit(db, actor, "fix.answered", fix.id, questions=[each.id for each in request.answers])
    return present(db, fix)


def answers_for(db: Db, fix: Fix) -> dict[str, QuestionRow]:
    """Its own, and the latest for each picture of the project."""
    shared = (QuestionRow.kind == SHARED_KIND) & (Fix.environment == fix.environment) & ~Fix.deleting
    query = select(QuestionRow).join(Fix).where(Fix.project_id == fix.project_id, QuestionRow.answer.is_not(None))
    query = query.where(shared | (Fix.id == fix.id)).order_by(Fix.id == fix.id, QuestionRow.answered_at)
    return {row.id: row for row in db.scalars(query)}


def _present(row: QuestionRow) -> QuestionRecord:
    asked = row.question
    assert asked is not None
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
        picture_url=f"/v1/fixes/{row.fix_id}/questions/{row.id}/picture" if row.has_picture else None,
        answer=row.answer,
    )
