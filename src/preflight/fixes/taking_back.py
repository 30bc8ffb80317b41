"""Takes answers back. Each gives way to the one that it replaced, or leaves its question open."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, select

from preflight.fixes.answers import fix_again, is_shared_beyond
from preflight.fixes.queue import Key
from preflight.fixes.tables import AnswerRow, Batch, BatchMember, Fix, QuestionRow
from preflight.inventory.items import lock_inventory
from preflight.platform.errors import conflict
from preflight.platform.runtime import Db
from preflight.repair.contract import QuestionKind
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit


@dataclass(frozen=True, slots=True)
class LastAnswers:
    """Those that a person gave at one moment."""

    given_at: datetime
    count: int
    # Of the first of them.
    text: str
    kind: QuestionKind
    document: str


def last_answers(db: Db, actor: Actor) -> LastAnswers | None:
    actor.require("scans:read")
    latest = db.scalar(_own(actor).order_by(AnswerRow.answered_at.desc()).limit(1))
    if latest is None:
        return None
    name = db.scalars(_questions_of(latest.id).with_only_columns(Fix.name).limit(1)).one()
    return LastAnswers(
        latest.answered_at, len(_given_at(db, actor, latest.answered_at)), latest.text, latest.kind, name
    )


def take_back(db: Db, actor: Actor, given_at: datetime, *, delay: float = 0) -> dict[Key, str]:
    """Gives their texts, each by a question that it answered."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    if not (answers := _given_at(db, actor, given_at)):
        raise conflict("nothing_to_undo", "That is no longer an answer that you can take back, so nothing was undone.")
    texts = {}
    for answer in answers:
        row = db.scalars(_questions_of(answer.id).order_by(QuestionRow.state, QuestionRow.fix_id).limit(1)).one()
        texts[row.fix_id, row.id] = answer.text
        audit(db, actor, "fix.answer_taken_back", row.fix_id, question=row.id)
    withdraw(db, answers, delay)
    return texts


def withdraw(db: Db, answers: Sequence[AnswerRow], delay: float = 0) -> None:
    """The caller holds the project's lock."""
    touched: set[str] = set()
    for answer in answers:
        rows = db.scalars(select(QuestionRow).where(QuestionRow.answer_id == answer.id)).all()
        touched |= {row.fix_id for row in rows if row.state != "dormant"}
        if answer.replaced:
            answer.last_used = None if answer.last_used == answer.given else answer.last_used
            answer.restore(answer.replaced[-1])
            continue
        for row in rows:
            if row.state == "dormant":
                db.delete(row)
            else:
                row.state, row.answer_id, row.problem = "open", None, None
        db.delete(answer)
    fix_again(db, touched, delay)


def _questions_of(answer_id: object) -> Select[QuestionRow]:
    """Those that can be asked again."""
    rows = select(QuestionRow).join(Fix).where(QuestionRow.answer_id == answer_id)
    return rows.where(~Fix.deleting, QuestionRow.question.is_not(None))


def _own(actor: Actor) -> Select[AnswerRow]:
    """A confirmed batch is taken back on its own page, and the looks that it rests on only after that."""
    own = select(AnswerRow).filter_by(answered_by=actor.id, project_id=actor.project_id)
    own = own.where(AnswerRow.environment.in_(actor.environments), AnswerRow.batch_id.concat("").is_(None))
    own = own.where(~is_shared_beyond(actor, AnswerRow.id)) if actor.sections else own
    sampled = select(BatchMember.fix_id).join(Batch).where(BatchMember.question_id == QuestionRow.id)
    sampled = sampled.where(BatchMember.fix_id == Fix.id, BatchMember.is_sampled, Batch.confirmed_at.is_not(None))
    return own.where(_questions_of(AnswerRow.id).where(~sampled.exists()).exists())


def _given_at(db: Db, actor: Actor, moment: datetime) -> Sequence[AnswerRow]:
    return db.scalars(_own(actor).where(AnswerRow.answered_at == moment).order_by(AnswerRow.id)).all()
