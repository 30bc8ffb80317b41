"""Confirms documents with no doubt together, after a person has looked at a random sample of them."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from sqlalchemy import Select, select
from sqlalchemy.orm import aliased

from preflight.fixes.answers import fix_again, give_answer
from preflight.fixes.queue import QueueFilter
from preflight.fixes.reading import visible_to
from preflight.fixes.records import Look, Sample
from preflight.fixes.sampling import LARGEST_BATCH, SMALLEST_BATCH, most_missed, sample_size
from preflight.fixes.tables import AnswerRow, Batch, BatchMember, Fix, PageRow, QuestionRow
from preflight.fixes.taking_back import withdraw
from preflight.inventory.items import ItemFilter, lock_inventory
from preflight.inventory.tables import Item
from preflight.platform import clock, serial
from preflight.platform.errors import conflict, not_found
from preflight.platform.ids import new_id
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.repair.contract import NO, YES, Question
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

MemberState = Literal["to_look_at", "looked_at", "waiting", "by_sample", "wrong", "changed", "gone"]
BatchState = Literal["open", "ready", "stopped", "confirmed"]


@dataclass(frozen=True, slots=True)
class Member:
    # The fix that it has now. A new fix of the same version takes the place of the one that was drawn.
    fix_id: str
    question_id: str
    is_sampled: bool
    state: MemberState
    name: str | None = None
    item_id: str | None = None
    # Who found it right or wrong.
    by: str | None = None
    at: datetime | None = None


@dataclass(frozen=True, slots=True)
class BatchRecord:
    id: str
    drawn_by: str
    drawn_at: datetime
    confirmed_by: str | None
    confirmed_at: datetime | None
    members: list[Member]

    @property
    def sample(self) -> list[Member]:
        return [each for each in self.members if each.is_sampled]

    @property
    def most_missed(self) -> int:
        return most_missed(len(self.members), len(self.sample))

    @property
    def faults(self) -> list[Member]:
        """To correct or delete a document of the sample must not get it out of the way."""
        return [each for each in self.sample if each.state not in ("to_look_at", "looked_at")]

    @property
    def state(self) -> BatchState:
        if self.confirmed_at or self.faults:
            return "confirmed" if self.confirmed_at else "stopped"
        return "open" if self.those("to_look_at") else "ready"

    def those(self, state: MemberState) -> list[Member]:
        return [each for each in self.members if each.state == state]


@dataclass(frozen=True, slots=True)
class _Document:
    fix: Fix
    confirmation: QuestionRow
    answer: AnswerRow | None
    # The others, by question.
    answers: dict[str, str]
    has_doubt: bool

    @property
    def digest(self) -> str:
        return _guesses(self.confirmation.id, self.confirmation.question, self.fix.edits)

    @property
    def whole_digest(self) -> str:
        return _digest(self.digest, self.fix.options, self.fix.profiles, sorted(self.answers.items()))


def count_drawable(db: Db, actor: Actor, items: ItemFilter) -> int:
    actor.require("scans:read")
    return len(_drawable(db, actor, items))


def draw_batch(db: Db, actor: Actor, items: ItemFilter, seen_at: datetime) -> str:
    """Of the oldest that can be drawn. A request that is sent twice gives one batch."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    own = select(Batch.id).filter_by(project_id=actor.project_id, drawn_by=actor.id)
    if drawn := db.scalar(own.where(Batch.drawn_at > seen_at).order_by(Batch.id.desc()).limit(1)):
        return drawn
    documents = _documents(db, actor, _drawable(db, actor, items)[:LARGEST_BATCH])
    if len(documents) < SMALLEST_BATCH:
        message = (
            f"A batch needs {SMALLEST_BATCH} documents, and {len(documents)} can be drawn. Confirm them one by one."
        )
        raise conflict("conflict", message)
    batch = db.create(Batch(id=new_id("bat"), project_id=actor.project_id, drawn_by=actor.id))
    sampled = set(secrets.SystemRandom().sample(sorted(documents), sample_size(len(documents))))
    for key, each in documents.items():
        member = BatchMember(batch_id=batch.id, fix_id=key, question_id=each.confirmation.id, is_sampled=key in sampled)
        member.digest, member.whole_digest = each.digest, each.whole_digest
        db.add(member)
    audit(db, actor, "batch.drawn", batch.id, documents=len(documents), sample=len(sampled))
    return batch.id


def get_batch(db: Db, actor: Actor, batch_id: str) -> BatchRecord:
    actor.require("scans:read")
    return _present(db, actor, actor.find(db, Batch, batch_id, "batch"))


def list_batches(db: Db, actor: Actor, page: PageRequest) -> Page[BatchRecord]:
    """Newest first."""
    actor.require("scans:read")
    ours = select(Batch).filter_by(project_id=actor.project_id, **{"drawn_by": actor.id} if actor.sections else {})
    return paginate(db, ours, (Batch.id,), page, lambda batch: _present(db, actor, batch), descending=True)


def batch_of(db: Db, actor: Actor, fix_id: str) -> str | None:
    """The latest that it was drawn into."""
    ours = select(Batch.id).join(BatchMember).where(Batch.project_id == actor.project_id, BatchMember.fix_id == fix_id)
    ours = ours.where(Batch.drawn_by == actor.id) if actor.sections else ours
    return db.scalar(ours.order_by(Batch.id.desc()).limit(1))


def judge_document(db: Db, actor: Actor, batch_id: str, fix_id: str, *, is_right: bool) -> None:
    """One that is right is confirmed by that look. One that is wrong stops the batch for good."""
    batch = _lock(db, actor, batch_id)
    rows, members = _members(db, actor, batch)
    found = ((row, each) for row, each in zip(rows, members, strict=True) if each.is_sampled and each.fix_id == fix_id)
    row, member = next(found, (None, None))
    if not (row and member):
        raise not_found("document")
    if not is_right:
        row.found_wrong_by, row.found_wrong_at = row.found_wrong_by or actor.id, row.found_wrong_at or clock.now()
        # Someone else may have confirmed the batch while this person was looking.
        _reopen(db, batch)
        if (question := db.get(QuestionRow, (fix_id, row.question_id))) and member.state == "looked_at":
            withdraw(db, [db.get_one(AnswerRow, question.answer_id)])
    elif member.state == "to_look_at":
        fix_again(db, _confirm(db, actor, member, clock.now(), None), 0)
    elif member.state != "looked_at":
        raise conflict("conflict", "That document has been found wrong, changed or deleted meanwhile.")
    audit(db, actor, "batch.document_judged", batch.id, fix_id=fix_id, verdict="right" if is_right else "wrong")


def confirm_batch(db: Db, actor: Actor, batch_id: str) -> None:
    batch = _lock(db, actor, batch_id)
    if (record := _present(db, actor, batch)).state == "confirmed":
        return
    if record.state != "ready":
        raise conflict("conflict", "Nothing was confirmed, since not every document of the sample stands as right.")
    looks = [Look(each.fix_id, each.by, each.at) for each in record.those("looked_at") if each.by and each.at]
    sampled, covered = {each.fix_id for each in record.sample}, record.those("waiting")
    batch.confirmed_by, batch.confirmed_at = actor.id, (now := clock.now())
    batch.sample = Sample(
        batch.id,
        len(record.members),
        batch.drawn_by,
        batch.drawn_at,
        [each for each in looks if each.fix_id in sampled],
        [each.fix_id for each in covered],
    )
    fix_again(db, {key for each in covered for key in _confirm(db, actor, each, now, batch.id)}, 0)
    audit(db, actor, "batch.confirmed", batch.id, looked_at=len(sampled), by_sample=len(covered))


def take_back_batch(db: Db, actor: Actor, batch_id: str) -> None:
    """Those that were looked at stay confirmed."""
    batch = _lock(db, actor, batch_id)
    if batch.confirmed_at:
        _reopen(db, batch)
        audit(db, actor, "batch.taken_back", batch.id)


def _lock(db: Db, actor: Actor, batch_id: str) -> Batch:
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    return actor.find(db, Batch, batch_id, "batch", lock=True)


def _confirm(db: Db, actor: Actor, member: Member, now: datetime, batch_id: str | None) -> set[str]:
    row = db.get_one(QuestionRow, (member.fix_id, member.question_id))
    return give_answer(db, actor, db.get_one(Fix, member.fix_id), row, YES, now, batch_id=batch_id)


def _reopen(db: Db, batch: Batch) -> None:
    withdraw(db, db.scalars(select(AnswerRow).filter_by(batch_id=batch.id)).all())
    # Nor may one come back when a person takes back their own later answer.
    drawn = select(BatchMember.question_id).filter_by(batch_id=batch.id)
    for answer in db.scalars(select(AnswerRow).where(AnswerRow.question_id.in_(drawn))):
        if any(each.batch_id == batch.id for each in answer.replaced):
            answer.replaced = [each for each in answer.replaced if each.batch_id != batch.id]
    batch.confirmed_by = batch.confirmed_at = batch.sample = None


def _digest(*parts: object) -> str:
    return hashlib.sha256(serial.encode(parts)).hexdigest()


def _guesses(question_id: str, confirmation: Question | None, corrections: object) -> str:
    return _digest(question_id, confirmation and confirmation.prompt, corrections)


def _without_doubt(query: Select[QuestionRow]) -> Select[QuestionRow]:
    """Of confirmations: nothing else is open, and no place is known to read wrongly."""
    other = aliased(QuestionRow)
    # Said so, the database goes by the fix, and not through all that is open.
    is_open = other.state.concat("") == "open"
    asks_more = select(other.id).where(other.fix_id == QuestionRow.fix_id, is_open, other.kind != "confirm")
    found_wrong = select(other.id).join(AnswerRow, AnswerRow.id == other.answer_id)
    found_wrong = found_wrong.where(other.fix_id == QuestionRow.fix_id, other.kind == "check", AnswerRow.text == NO)
    doubtful = select(PageRow.number).where(PageRow.fix_id == QuestionRow.fix_id, PageRow.doubts > 0)
    return query.where(~asks_more.exists(), ~found_wrong.where(other.state != "dormant").exists(), ~doubtful.exists())


def _drawable(db: Db, actor: Actor, items: ItemFilter) -> list[str]:
    """A document is in one draw only, until that batch is confirmed or the document is corrected.

    It is known by its confirmation, which stays the same if it is fixed anew, or deleted and added again.
    """
    unsettled = select(BatchMember.question_id, BatchMember.digest).join(Batch)
    drawn = set(db.execute(unsettled.where(Batch.project_id == actor.project_id, Batch.confirmed_at.is_(None))))
    query = _without_doubt(QueueFilter(items, "confirm").query(actor)).join(Fix).where(Fix.status == "fixed")
    rows = db.execute(query.with_only_columns(Fix.id, QuestionRow.id, QuestionRow.question, Fix.edits).order_by(Fix.id))
    return [key for key, own, asked, edits in rows if (own, _guesses(own, asked, edits)) not in drawn]


def _documents(db: Db, actor: Actor, fix_ids: Sequence[str]) -> dict[str, _Document]:
    """Those that ask for a confirmation, or have one."""
    fixes = {fix.id: fix for fix in db.scalars(select(Fix).where(visible_to(actor), Fix.id.in_(fix_ids)))}
    ours = select(QuestionRow).where(QuestionRow.fix_id.in_(fixes), QuestionRow.state.concat("") != "dormant")
    answered = ours.outerjoin(AnswerRow, AnswerRow.id == QuestionRow.answer_id)
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    others = answered.where(QuestionRow.kind != "confirm", AnswerRow.id.is_not(None))
    for fix_id, key, text in db.execute(others.with_only_columns(QuestionRow.fix_id, QuestionRow.id, AnswerRow.text)):
        answers[fix_id][key] = text
    clear = set(
        db.scalars(_without_doubt(ours.where(QuestionRow.kind == "confirm")).with_only_columns(QuestionRow.fix_id))
    )
    confirmations = db.execute(
        answered.where(QuestionRow.kind == "confirm").add_columns(AnswerRow).order_by(QuestionRow.state)
    )
    return {
        row.fix_id: _Document(fixes[row.fix_id], row, answer, answers[row.fix_id], row.fix_id not in clear)
        for row, answer in confirmations
    }


def _members(db: Db, actor: Actor, batch: Batch) -> tuple[Sequence[BatchMember], list[Member]]:
    rows = db.scalars(select(BatchMember).filter_by(batch_id=batch.id).order_by(BatchMember.fix_id)).all()
    items = select(Fix.id, Fix.version_id, Item).join(Item, Item.id == Fix.item_id)
    items = items.where(visible_to(actor), Fix.id.in_([row.fix_id for row in rows]))
    known = {key: (item, item.version_id == version_id) for key, version_id, item in db.execute(items)}
    present = {key: (is_same and item.fix_id) or key for key, (item, is_same) in known.items()}
    documents, members = _documents(db, actor, list(present.values())), []
    for row in rows:
        member = Member(present.get(row.fix_id, row.fix_id), row.question_id, row.is_sampled, "gone")
        if row.fix_id in known:
            item, is_same = known[row.fix_id]
            member = replace(member, name=item.name, item_id=item.id)
            member = _standing(member, row, documents.get(member.fix_id), is_current=is_same and item.present)
        if row.found_wrong_by:
            member = replace(member, state="wrong", by=row.found_wrong_by, at=row.found_wrong_at)
        members.append(member)
    return rows, members


def _standing(member: Member, row: BatchMember, document: _Document | None, *, is_current: bool) -> Member:
    if document is None:
        return replace(member, state="changed")
    answer, is_kept = document.answer, document.confirmation.question is not None
    if answer and answer.text == NO:
        return replace(member, state="wrong", by=answer.answered_by, at=answer.answered_at)
    if row.is_sampled and is_kept and (document.digest != row.digest or document.has_doubt):
        return replace(member, state="changed")
    if answer:
        state: MemberState = "by_sample" if answer.batch_id else "looked_at"
        return replace(member, state=state, by=answer.answered_by, at=answer.answered_at)
    if not is_kept:
        return member
    if row.is_sampled:
        return replace(member, state="to_look_at")
    is_covered = is_current and document.whole_digest == row.whole_digest and not document.has_doubt
    return replace(member, state="waiting" if is_covered else "changed")


def _present(db: Db, actor: Actor, batch: Batch) -> BatchRecord:
    members = _members(db, actor, batch)[1]
    return BatchRecord(batch.id, batch.drawn_by, batch.drawn_at, batch.confirmed_by, batch.confirmed_at, members)
