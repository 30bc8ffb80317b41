"""The open questions of all documents, in the order in which one person gets them."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Select, case, delete, func, select

from preflight.engines.contract import Location
from preflight.fixes.questions import SHARED_KIND, present_question, question_of
from preflight.fixes.reading import IS_OPEN, visible_to
from preflight.fixes.records import QuestionRecord
from preflight.fixes.tables import Fix, QuestionRow, Skip
from preflight.inventory.items import ItemFilter, lock_inventory
from preflight.inventory.tables import Item
from preflight.platform.runtime import Db
from preflight.repair.contract import QuestionKind
from preflight.tenants.access import Actor

MOST_ON_A_SCREEN = 36
_FIXES_AT_ONCE = 50
# A fix's id and a question's.
Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class QueueFilter:
    items: ItemFilter = field(default_factory=ItemFilter)
    kind: QuestionKind | None = None
    fix_id: str | None = None

    def fix_ids(self, actor: Actor) -> Select[Any]:
        """It leaves out the fixes of earlier versions, and of what is gone, unless one is named."""
        if self.fix_id:
            return select(Fix.id).where(visible_to(actor), Fix.id == self.fix_id)
        return replace(self.items, stage="needs_person").query(actor).with_only_columns(Item.fix_id)

    @property
    def of_any_fix(self) -> Select[QuestionRow]:
        query = select(QuestionRow).where(IS_OPEN)
        return query.where(QuestionRow.kind == self.kind) if self.kind else query

    def query(self, actor: Actor) -> Select[QuestionRow]:
        return self.of_any_fix.where(QuestionRow.fix_id.in_(self.fix_ids(actor)))


@dataclass(frozen=True, slots=True)
class Turn:
    """A question of the queue."""

    question: QuestionRecord
    name: str
    item_id: str
    # How many documents its answer goes into.
    files: int
    is_small: bool
    # One of those is a page.
    is_in_pages: bool = False

    @property
    def offered(self) -> str:
        """The text that a person accepts by leaving it as it is."""
        own = self.question
        return (own.reading if own.takes_text else own.suggestion) or ""

    @property
    def places(self) -> list[Location]:
        return [self.question.location, *self.question.other_places]


def count_kinds(db: Db, actor: Actor, wanted: QueueFilter) -> dict[QuestionKind, int]:
    """A picture counts once, however many documents have it."""
    actor.require("scans:read")
    own = case((QuestionRow.kind == SHARED_KIND, QuestionRow.id), else_=QuestionRow.fix_id + QuestionRow.id)
    counts = wanted.query(actor).with_only_columns(QuestionRow.kind, func.count(own.distinct()))
    return dict(db.execute(counts.group_by(QuestionRow.kind)).all())


def count_open(db: Db, actor: Actor, items: ItemFilter) -> int:
    return sum(count_kinds(db, actor, QueueFilter(items)).values())


def next_turns(db: Db, actor: Actor, wanted: QueueFilter, last_fix_id: str | None, *, many: bool) -> list[Turn]:
    """One question, or `many` small ones of one kind. Confirmations come last, since a sample may settle them."""
    actor.require("scans:read")
    left = wanted.of_any_fix.where(QuestionRow.id.not_in(select(Skip.question_id).where(Skip.by == actor.id)))
    others, confirmations = (
        left.where(each) for each in (QuestionRow.kind != "confirm", QuestionRow.kind == "confirm")
    )
    in_order = partial(_in_order, db, actor, wanted.fix_ids(actor), last_fix_id)
    if many and (first := next(filter(_is_small, in_order(others)), None)):
        rows = list(islice(filter(_is_small, in_order(left.where(QuestionRow.kind == first.kind))), MOST_ON_A_SCREEN))
    else:
        rows = list(islice(in_order(others), 1)) or list(islice(in_order(confirmations), 1))
    return [_turn(db, actor, row) for row in rows]


def find_turns(db: Db, actor: Actor, keys: Sequence[Key]) -> dict[Key, Turn]:
    """Those that are still asked, or have an answer."""
    actor.require("scans:read")
    rows = _visible(actor).where(QuestionRow.fix_id.in_({key[0] for key in keys}))
    found = {(row.fix_id, row.id): row for row in db.scalars(rows.where(QuestionRow.id.in_({key[1] for key in keys})))}
    return {key: _turn(db, actor, found[key]) for key in keys if key in found}


def skip_questions(db: Db, actor: Actor, keys: Sequence[Key]) -> None:
    """For this person alone, until they ask for them again."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    skips = [{"fix_id": key[0], "question_id": key[1], "skipped_by": actor.id} for key in find_turns(db, actor, keys)]
    db.create_missing(Skip, skips)


def unskip_questions(db: Db, actor: Actor, wanted: QueueFilter) -> None:
    actor.require("scans:write")
    db.change(delete(Skip).where(Skip.by == actor.id, _is_among(wanted.query(actor))))


def _is_among(questions: Select[QuestionRow]) -> ColumnElement[bool]:
    return Skip.question_id.in_(questions.with_only_columns(QuestionRow.id))


def _is_small(row: QuestionRow) -> bool:
    """Whether its own picture and words are all that a person needs to see."""
    asked = question_of(row)
    if row.kind == "check":
        return row.has_picture and asked.takes_text and bool(asked.reading) and not asked.other_places
    return row.has_picture if row.kind == SHARED_KIND else row.kind != "confirm"


def _in_order(
    db: Db, actor: Actor, fixes: Select[Any], last_fix_id: str | None, query: Select[QuestionRow]
) -> Iterator[QuestionRow]:
    """Document by document, in an order of each person's own, so that two people seldom meet at one question."""
    has_one = query.where(QuestionRow.fix_id == fixes.selected_columns[0]).exists()
    fix_ids = sorted(
        db.scalars(fixes.where(has_one)),
        key=lambda key: (key != last_fix_id, hashlib.sha256(f"{actor.id} {key}".encode()).digest()),
    )
    pictures: set[str] = set()
    for start in range(0, len(fix_ids), _FIXES_AT_ONCE):
        ranks = {key: rank for rank, key in enumerate(fix_ids[start : start + _FIXES_AT_ONCE])}
        keys = query.where(QuestionRow.fix_id.in_(ranks))
        found = db.execute(keys.with_only_columns(QuestionRow.fix_id, QuestionRow.position, QuestionRow.id))
        for fix_id, _, question_id in sorted(found, key=lambda each: (ranks[each[0]], *each[1:])):
            if question_id not in pictures and (row := db.get(QuestionRow, (fix_id, question_id))):
                pictures |= {row.id} if row.kind == SHARED_KIND else set()
                yield row


def _visible(actor: Actor) -> Select[QuestionRow]:
    return select(QuestionRow).join(Fix).where(visible_to(actor), QuestionRow.state != "dormant")


def _turn(db: Db, actor: Actor, row: QuestionRow) -> Turn:
    name, item_id = db.execute(select(Fix.name, Fix.item_id).where(Fix.id == row.fix_id)).one()
    sharing = _visible(actor).where(QuestionRow.id == row.id).with_only_columns(func.count(Fix.item_id.distinct()))
    files = db.scalars(sharing).one() if row.kind == SHARED_KIND else 1
    is_in_pages = files > 1 and db.scalars(sharing.where(Fix.asset_type == "url")).one() > 0
    return Turn(present_question(db, row), name, item_id, files, _is_small(row), is_in_pages)
