"""People's answers. Each is stored once, and goes into every fix that has its question."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Exists, delete, func, select

from preflight.fixes.answer_sheets import MAX_ANSWER, tidied
from preflight.fixes.inputs import Answers, ChangeAnswer
from preflight.fixes.jobs import start_round
from preflight.fixes.questions import SHARED_KIND, picture_url_of, question_of
from preflight.fixes.queue import Key
from preflight.fixes.reading import find_fix, is_in_sections, present, require_source, source_file, visible_to
from preflight.fixes.records import AnswerRecord, FixRecord, Use
from preflight.fixes.standing import publish_standing
from preflight.fixes.tables import AnswerRow, Fix, Given, QuestionRow
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Item, Version
from preflight.platform import clock
from preflight.platform.errors import Refusal, invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.repair.contract import NO, YES, QuestionKind
from preflight.repair.objections import objection_to
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.people.members import names_of

ITEMS_NAMED = 100


@dataclass(frozen=True, slots=True)
class AnswerFilter:
    # Part of its text.
    q: str | None = None
    kind: QuestionKind | None = None
    author: str | None = None
    item_id: str | None = None


def answer_questions(db: Db, actor: Actor, fix_id: str, request: Answers, *, delay: float = 0) -> FixRecord:
    """Fixes the file again, and each other file that has one of these questions."""
    actor.require("scans:write")
    fix = find_fix(db, actor, fix_id, lock=True)
    require_source(db, fix)
    touched, now = {fix.id}, clock.now()
    for given in request.answers:
        if (row := db.get(QuestionRow, (fix.id, given.id))) is None:
            raise invalid(f"This fix has no question {given.id}. List its questions again.", field="answers")
        touched |= give_answer(db, actor, fix, row, given.answer, now, request.seen_at)
    fix_again(db, touched, delay)
    audit(db, actor, "fix.answered", fix.id, questions=[each.id for each in request.answers])
    return present(db, fix)


def answer_each(
    db: Db, actor: Actor, texts: Mapping[Key, str], seen_at: datetime | None, *, delay: float
) -> dict[Key, Refusal]:
    """Questions of any documents. Gives the reasons for those that are refused, and keeps the others."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    refused, answered, touched, now = {}, defaultdict(list), set[str](), clock.now()
    for key, text in texts.items():
        try:
            require_source(db, fix := find_fix(db, actor, key[0]))
            if (row := db.get(QuestionRow, key)) is None:
                raise not_found("question")
            touched |= give_answer(db, actor, fix, row, text, now, seen_at)
            answered[fix.id].append(row.id)
        except Refusal as refusal:
            refused[key] = refusal
    fix_again(db, touched, delay)
    for fix_id, questions in answered.items():
        audit(db, actor, "fix.answered", fix_id, questions=questions)
    return refused


def give_answer(
    db: Db,
    actor: Actor,
    fix: Fix,
    row: QuestionRow,
    typed: str,
    now: datetime,
    seen_at: datetime | None = None,
    batch_id: str | None = None,
) -> set[str]:
    """Gives the ids of the fixes that it goes into. The caller holds the project's lock."""
    same = select(AnswerRow).where(AnswerRow.question_id == row.id, _holds_for(fix))
    known = db.get(AnswerRow, row.answer_id) if row.answer_id else db.scalar(same.order_by(AnswerRow.id.desc()))
    answer = known or AnswerRow(id=new_id("ans"), project_id=fix.project_id, environment=fix.environment)
    if known:
        _require_own(db, actor, known, row)
    else:
        answer.section = db.get_one(Item, fix.item_id).section if actor.sections and row.kind == SHARED_KIND else None
        answer.question_id, answer.kind = row.id, row.kind
        answer.version_id = None if row.kind == SHARED_KIND else fix.version_id
    return _give(db, answer, row, Given(typed, actor.id, now, batch_id), seen_at)


def change_answer(db: Db, actor: Actor, answer_id: str, change: ChangeAnswer) -> AnswerRecord:
    """Whether or not the file that it was first given for is still there."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    answer, row = _find(db, actor, answer_id)
    _require_own(db, actor, answer, row)
    touched = _give(db, answer, row, Given(change.answer, actor.id, clock.now()), change.seen_at)
    fix_again(db, touched, 0)
    audit(db, actor, "answer.changed", answer.id, kind=answer.kind, documents=len(touched))
    return _present(db, actor, answer, None)


def get_answer(db: Db, actor: Actor, answer_id: str) -> AnswerRecord:
    actor.require("scans:read")
    return _present(db, actor, _find(db, actor, answer_id)[0], None)


def list_answers(db: Db, actor: Actor, page: PageRequest, wanted: AnswerFilter) -> Page[AnswerRecord]:
    """Newest first."""
    actor.require("scans:read")
    in_use = select(QuestionRow.id).join(Fix).where(QuestionRow.answer_id == AnswerRow.id, visible_to(actor)).exists()
    query = select(AnswerRow).where(AnswerRow.environment.in_(actor.environments), in_use)
    equal = {"project_id": actor.project_id, "kind": wanted.kind, "answered_by": wanted.author}
    query = query.filter_by(**{name: value for name, value in equal.items() if value})
    query = query.where(AnswerRow.text.icontains(wanted.q, autoescape=True)) if wanted.q else query
    if wanted.item_id:
        its = select(QuestionRow.answer_id).join(Fix).where(Fix.item_id == wanted.item_id, visible_to(actor))
        query = query.where(AnswerRow.id.in_(its))
    order = (AnswerRow.id,)
    return paginate(db, query, order, page, lambda each: _present(db, actor, each, ITEMS_NAMED), descending=True)


def answers_for(db: Db, fix: Fix) -> dict[str, AnswerRow]:
    """By question: all about its version, and about each picture of the project. Those that it has, stand."""
    own = AnswerRow.id.in_(select(QuestionRow.answer_id).where(QuestionRow.fix_id == fix.id))
    rows = [*db.scalars(select(AnswerRow).where(_holds_for(fix)).order_by(AnswerRow.answered_at))]
    return {each.question_id: each for each in (*rows, *db.scalars(select(AnswerRow).where(own)))}


def erase_questions(db: Db, fix: Fix) -> None:
    """With the answers that no other fix has."""
    ours = QuestionRow.fix_id == fix.id
    shared = select(QuestionRow.id).where(QuestionRow.answer_id == AnswerRow.id, ~ours).exists()
    db.change(delete(AnswerRow).where(AnswerRow.id.in_(select(QuestionRow.answer_id).where(ours)), ~shared))
    db.change(delete(QuestionRow).where(ours))


def _holds_for(fix: Fix) -> ColumnElement[bool]:
    ours = (AnswerRow.project_id == fix.project_id) & (AnswerRow.environment == fix.environment)
    ours &= AnswerRow.section.is_(None) | AnswerRow.section.in_(select(Item.section).where(Item.id == fix.item_id))
    # A page's questions are known by what they are about, and so hold through its edits.
    versions = select(Version.id).where(Version.item_id == fix.item_id) if fix.is_of_page else [fix.version_id]
    return ours & (AnswerRow.version_id.is_(None) | AnswerRow.version_id.in_(versions))


def is_shared_beyond(actor: Actor, answer_id: object) -> Exists:
    """Whether a document outside the actor's sections has this answer."""
    using = select(QuestionRow.id).join(Fix).where(QuestionRow.answer_id == answer_id, ~Fix.deleting)
    return using.where(~is_in_sections(actor.sections)).correlate(AnswerRow).exists()


def _require_own(db: Db, actor: Actor, answer: AnswerRow, row: QuestionRow) -> None:
    if actor.sections and db.scalar(select(is_shared_beyond(actor, answer.id))):
        message = "Other sections share this answer, so you cannot change it. Ask someone who works on all of them."
        raise invalid(message, field="answer", question_id=row.id)


def _find(db: Db, actor: Actor, answer_id: str) -> tuple[AnswerRow, QuestionRow]:
    answer = actor.find(db, AnswerRow, answer_id, "answer")
    if (row := _best_question(db, actor, answer)) is None:
        raise not_found("answer")
    return answer, row


def _best_question(db: Db, actor: Actor, answer: AnswerRow) -> QuestionRow | None:
    rows = select(QuestionRow).join(Fix).where(QuestionRow.answer_id == answer.id, visible_to(actor))
    fullest = (QuestionRow.has_picture.desc(), QuestionRow.question.is_(None), QuestionRow.fix_id)
    return db.scalar(rows.order_by(*fullest).limit(1))


def _give(db: Db, answer: AnswerRow, row: QuestionRow, given: Given, seen_at: datetime | None) -> set[str]:
    """Gives the ids of the fixes that it goes into. It changes nothing before it refuses."""
    text = tidied(given.text)
    if row.kind in ("confirm", "check") and text.casefold().rstrip(".!") in (YES, NO):
        text = text.casefold().rstrip(".!")
    # Before any objection, since a person who has seen this is taken to know of the other answer.
    if seen_at and answer.text not in (None, text) and answer.answered_at > seen_at:
        message = f"Someone has just answered this: “{answer.text[:300]}”. Save again to replace their answer."
        raise Refusal(409, "question_answered", message, field="answer", question_id=row.id)
    if len(text) > MAX_ANSWER:
        raise invalid(f"Write at most {MAX_ANSWER:,} characters.", field="answer", question_id=row.id)
    if objection := objection_to(question_of(row), text) if text else "Write an answer.":
        raise invalid(objection, field="answer", question_id=row.id)
    if (answer.text, answer.batch_id) != (text, given.batch_id):
        answer.replaced = [] if answer.text is None else [*answer.replaced, answer.given]
        answer.text, answer.answered_by, answer.answered_at, answer.batch_id = text, given.by, given.at, given.batch_id
    db.add(answer)
    asking = select(QuestionRow).join(Fix).where(QuestionRow.id == row.id, Fix.project_id == answer.project_id)
    asking = asking.where(Fix.environment == answer.environment, ~Fix.deleting)
    asking = (
        asking.where((Fix.version_id == answer.version_id) | (Fix.asset_type == "url")) if answer.version_id else asking
    )
    asking = (
        asking.where(is_in_sections([answer.section]) | (QuestionRow.answer_id == answer.id))
        if answer.section
        else asking
    )
    rows = db.scalars(asking.where(QuestionRow.answer_id.is_(None) | (QuestionRow.answer_id == answer.id))).all()
    for each in rows:
        each.answer_id, each.problem = answer.id, None
        each.state = "dormant" if each.state == "dormant" else "answered"
    return {each.fix_id for each in rows if each.state == "answered"}


def fix_again(db: Db, fix_ids: set[str], delay: float) -> None:
    for key in sorted(fix_ids):
        if source_file(db, fix := db.lock_one(Fix, key)):
            start_round(db, fix, delay)
        else:
            publish_standing(db, fix.version_id)


def _present(db: Db, actor: Actor, answer: AnswerRow, most: int | None) -> AnswerRecord:
    using = select(Item.id, Item.name, func.max(Fix.id), Item.is_document).select_from(QuestionRow).join(Fix)
    using = using.join(Item, Item.id == Fix.item_id).where(QuestionRow.answer_id == answer.id, visible_to(actor))
    using = (
        using.where(QuestionRow.state.concat("") == "answered")
        .group_by(Item.id, Item.name, Item.is_document)
        .order_by(Item.id)
    )
    found, row = db.execute(using).all(), _best_question(db, actor, answer)
    items = [Use(*each[:3]) for each in found]
    return AnswerRecord(
        id=answer.id,
        question_id=answer.question_id,
        environment=answer.environment,
        kind=answer.kind,
        prompt=question_of(row).prompt if row else "",
        picture_url=picture_url_of(row) if row else None,
        answer=answer.text,
        author=answer.answered_by,
        author_name=names_of(db, actor.organization_id, [answer.answered_by]).get(answer.answered_by),
        answered_at=answer.answered_at,
        items=items[:most],
        item_count=len(items),
        batch_id=answer.batch_id,
        page_count=sum(not each.is_document for each in found),
    )
