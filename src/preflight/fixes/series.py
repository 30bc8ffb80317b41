"""Documents that look alike, and the corrections that they take from each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Select, func, select

from preflight.engines.pdf.semantic.model import Model
from preflight.engines.pdf.semantic.paging import together
from preflight.fixes.editing import MAX_EDITS, open_for_edits, save_edits
from preflight.fixes.page_models import model_of, page_count
from preflight.fixes.reading import find_fix, source_file, visible_to
from preflight.fixes.tables import Fix, PatternRow
from preflight.inventory.tables import Item
from preflight.platform import clock
from preflight.platform.errors import conflict
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db, Runtime
from preflight.repair.contract import TagEdit
from preflight.repair.series.designs import MIN_SHARE, design_of, share_of
from preflight.repair.series.following import LikePlace, follow
from preflight.repair.series.patterns import Pattern
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

# An offer ends with the document in which it passes either, and the next goes on from there.
OFFERED_PAGES, OFFERED_PLACES = 600, 400


@dataclass(frozen=True, slots=True)
class Member:
    fix_id: str
    item_id: str
    name: str


@dataclass(frozen=True, slots=True)
class Offer:
    corrections: dict[str, list[TagEdit]]  # by step, each as its patterns have it
    places: dict[str, list[tuple[Member, LikePlace]]]  # by step
    # How many documents have been searched once this offer is, of how many, and the last one that it covers.
    searched: int
    documents: int
    last: str


@dataclass(frozen=True, slots=True)
class Acceptance:
    id: str
    source: Member
    by: str
    at: datetime
    corrections: list[TagEdit]


@dataclass(frozen=True, slots=True)
class Joining:
    """What a fix gets from its series, after its first round."""

    design: list[int]
    guesses: list[TagEdit]


def _family(fix: Fix) -> Select[Fix]:
    same = Fix.series_id == fix.series_id if fix.series_id else Fix.id == fix.id
    return select(Fix).where(Fix.project_id == fix.project_id, same, ~Fix.deleting)


def _members(db: Db, actor: Actor, fix: Fix) -> list[Member]:
    """The latest fix of each item, with this one first."""
    latest = (
        _family(fix)
        .where(Fix.item_id != fix.item_id, visible_to(actor))
        .with_only_columns(func.max(Fix.id))
        .group_by(Fix.item_id)
    )
    others = db.execute(select(Fix.id, Fix.item_id, Fix.name).where(Fix.id.in_(latest)).order_by(Fix.id))
    return [Member(fix.id, fix.item_id, fix.name), *(Member(*each) for each in others)]


def members_of(db: Db, actor: Actor, fix_id: str) -> list[Member]:
    actor.require("scans:read")
    return _members(db, actor, find_fix(db, actor, fix_id))


def has_offer(db: Db, actor: Actor, fix_id: str) -> bool:
    ours = select(PatternRow.id).filter_by(fix_id=find_fix(db, actor, fix_id).id, acceptance_id=None)
    return db.scalar(ours.limit(1)) is not None


def _patterns(db: Db, fix: Fix, acceptance_id: str | None) -> list[PatternRow]:
    return list(db.scalars(select(PatternRow).filter_by(fix_id=fix.id, acceptance_id=acceptance_id).order_by("id")))


def _places(
    db: Db, fix: Fix, patterns: dict[str, Pattern], is_wanted: Callable[[str], bool] = lambda _: True
) -> Iterator[LikePlace]:
    made = defaultdict(list)
    for edit in fix.edits:
        made[edit.page_number].append(edit)
    for number in range(1, page_count(db, fix) + 1) if patterns and source_file(db, fix) else ():
        yield from follow(patterns, model_of(db, fix, number), made[number], lambda key: is_wanted(f"{fix.id} {key}"))


def _rest(members: list[Member], after: str) -> list[Member]:
    """Those that no earlier offer has covered."""
    return [each for each in members[1:] if after == members[0].fix_id or each.fix_id > after] if after else members


def offer(db: Db, actor: Actor, fix_id: str, acceptance_id: str | None = None, after: str = "") -> Offer:
    """Of the fix's corrections that have not been accepted, or of an acceptance that has more documents to cover."""
    actor.require("reports:read")
    fix = find_fix(db, actor, fix_id)
    rows, members = _patterns(db, fix, acceptance_id), _members(db, actor, fix)
    steps, patterns = {row.id: row.step for row in rows}, {row.id: row.pattern for row in rows}
    corrections, places = dict[str, list[TagEdit]](), defaultdict[str, list[tuple[Member, LikePlace]]](list)
    for row in rows:
        corrections.setdefault(row.step, []).append(row.pattern.edit)
    rest = _rest(members, after)
    pages, searched, last = 0, len(members) - len(rest), after
    for member in rest:
        if pages >= OFFERED_PAGES or sum(map(len, places.values())) >= OFFERED_PLACES:
            break
        own = db.get_one(Fix, member.fix_id)
        for place in _places(db, own, patterns):
            places[steps[place.edit.pattern]].append((member, place))
        pages, searched, last = pages + page_count(db, own) * bool(rows), searched + 1, member.fix_id
    return Offer(corrections, dict(places), searched, len(members), last)


def accept(
    runtime: Runtime, actor: Actor, fix_id: str, steps: set[str], places: set[str], acceptance_id: str | None
) -> tuple[str, int]:
    """Gives the acceptance's id, and how many places it corrected. A place is named by its fix's id and its own key."""
    actor.require("scans:write")
    key, edits = acceptance_id or new_id("stp"), dict[str, list[TagEdit]]()
    with runtime.read() as db:  # The search holds no lock.
        fix = find_fix(db, actor, fix_id)
        rows = [row for row in _patterns(db, fix, acceptance_id) if row.accepted_by in (None, actor.id)]
        patterns = {row.id: row.pattern for row in rows if row.step in steps}
        named = {each.partition(" ")[0] for each in places}
        for member in (each for each in _members(db, actor, fix) if each.fix_id in named):
            found = _places(db, db.get_one(Fix, member.fix_id), patterns, places.__contains__)
            edits[member.fix_id] = [replace(each.edit, by=actor.id, step=key) for each in found]
    with runtime.write() as db:
        fix = open_for_edits(db, actor, fix_id)
        if not (rows := [row for row in _patterns(db, fix, acceptance_id) if row.id in patterns]):
            raise conflict("conflict", "No correction is ticked, or it has been applied or undone meanwhile.")
        for row in rows:
            row.acceptance_id, row.accepted_by, row.accepted_at = key, actor.id, clock.now()
            row.sections = list(actor.sections) or None
        count = 0
        for member_id, own in sorted(edits.items()):
            other = db.lock(Fix, member_id)
            if other and not other.deleting and (new := [each for each in own if each not in other.edits]):
                save_edits(db, other, other.edits + new)
                count += len(new)
        audit(db, actor, "fix.corrections_applied", fix.id, places=count, documents=sum(map(bool, edits.values())))
    return key, count


def _accepted(fix: Fix) -> Select[PatternRow, Fix]:
    family = _family(fix).with_only_columns(Fix.id)
    rows = select(PatternRow, Fix).join(Fix).where(Fix.id.in_(family), PatternRow.acceptance_id.is_not(None))
    return rows.order_by(PatternRow.acceptance_id, PatternRow.id)


def _own_accepted(db: Db, actor: Actor, fix: Fix) -> list[tuple[PatternRow, Fix]]:
    """For a member of some sections, those that reach no other."""
    rows = db.execute(_accepted(fix).where(visible_to(actor)))
    own = set(actor.sections)
    return [(row, source) for row, source in rows if not own or (row.sections and own.issuperset(row.sections))]


def acceptances(db: Db, actor: Actor, fix_id: str) -> list[Acceptance]:
    """Those that later documents of the series follow."""
    actor.require("scans:read")
    found: dict[str, Acceptance] = {}
    for row, source in _own_accepted(db, actor, find_fix(db, actor, fix_id)):
        assert row.acceptance_id and row.accepted_by and row.accepted_at
        member = Member(source.id, source.item_id, source.name)
        own = Acceptance(row.acceptance_id, member, row.accepted_by, row.accepted_at, [])
        found.setdefault(own.id, own).corrections.append(row.pattern.edit)
    return list(found.values())


def withdraw(db: Db, actor: Actor, fix_id: str, acceptance_id: str) -> int:
    """Takes it out of every document that followed it, and gives the number of those places."""
    actor.require("scans:write")
    fix = find_fix(db, actor, fix_id, lock=True)
    rows = [row for row, _ in _own_accepted(db, actor, fix) if row.acceptance_id == acceptance_id]
    if not rows:
        raise conflict("conflict", "Those corrections have been taken back already.")
    count, ids = 0, {row.id for row in rows}
    for row in rows:
        row.acceptance_id = row.accepted_by = row.accepted_at = None
    for member_id in db.scalars(_family(fix).where(visible_to(actor)).with_only_columns(Fix.id).order_by(Fix.id)).all():
        member = db.lock_one(Fix, member_id)
        member.undone = [each for each in member.undone or () if each.pattern not in ids]
        rest = [each for each in member.edits if each.pattern not in ids]
        count += len(member.edits) - len(rest)
        if rest != member.edits and source_file(db, member):
            save_edits(db, member, rest)
        member.edits = rest
    audit(db, actor, "fix.corrections_withdrawn", fix.id, places=count)
    return count


def _series_of(db: Db, fix: Fix, design: list[int]) -> str | None:
    """A design drifts, so the latest of each series stands for it."""
    ours = (Fix.project_id == fix.project_id, Fix.environment == fix.environment, Fix.series_id.is_not(None))
    latest = select(func.max(Fix.id)).where(*ours, ~Fix.deleting).group_by(Fix.series_id)
    rows = db.execute(select(Fix.design, Fix.series_id).where(Fix.id.in_(latest)))
    share, series_id = max(((share_of(design, own or []), key or "") for own, key in rows), default=(0, ""))
    return series_id if share >= MIN_SHARE else None


def prepare_joining(db: Db, fix: Fix, pages: list[Model], *, is_untouched: bool) -> Joining | None:
    """It searches the pages, so it is for before the lock is taken. An earlier yes must not cover a new guess."""
    if fix.series_id or not pages:
        return None
    design, guesses = design_of(pages), list[TagEdit]()
    like = Fix(id=fix.id, project_id=fix.project_id, series_id=_series_of(db, fix, design))
    rows, section = db.scalars(_accepted(like)) if is_untouched else (), db.get_one(Item, fix.item_id).section
    patterns = {row.id: row.pattern for row in rows if row.sections is None or section in row.sections}
    for at, page in enumerate(pages) if patterns else ():
        found = follow(patterns, together(pages[at - 1], page) if at else page, [], lambda _: True)
        guesses += [replace(each.edit, is_guess=True, step=new_id("stp")) for each in found]
    return Joining(design, guesses[:MAX_EDITS])


def join_series(db: Db, fix: Fix, joining: Joining) -> bool:
    """True if it has taken corrections, which another round must write."""
    fix.series_id, fix.design = _series_of(db, fix, joining.design) or new_id("ser"), joining.design
    standing = {row.id for row, _ in db.execute(_accepted(fix))} if joining.guesses else set()
    fix.edits = fix.edits + (guesses := [each for each in joining.guesses if each.pattern in standing])
    return bool(guesses)
