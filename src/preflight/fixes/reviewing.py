"""What the editor of a PDF's tags shows."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import select

from preflight.engines.runner import Engines
from preflight.fixes.page_models import model_of, page_count
from preflight.fixes.reading import find_fix, source_file
from preflight.fixes.tables import Fix, PageRow, QuestionRow
from preflight.inventory.tables import Version
from preflight.platform import serial
from preflight.platform.runtime import Db, Runtime
from preflight.repair.contract import TagEdit
from preflight.repair.outline import OutlinePage, outline_of
from preflight.scans.sources import picture_of
from preflight.tenants.access import Actor

# A person who is correcting a page makes the next edit within this time.
WRITING_DELAY_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Review:
    page: OutlinePage
    page_count: int
    doubtful_pages: list[int]
    # It changes when someone else corrects the page.
    revision: str
    # The edits of the actor's own last step, and of that which the actor undid last.
    to_undo: list[TagEdit]
    to_redo: list[TagEdit]
    # Those on this page that were taken from its series, and that nobody has looked at.
    guesses: list[TagEdit]


def step_of(edit: TagEdit) -> str:
    """Release 1.1 gave its edits none."""
    return edit.step or hashlib.sha256(serial.encode(edit)).hexdigest()[:16]


def last_step(edits: list[TagEdit] | None, actor: Actor) -> list[TagEdit]:
    own = [each for each in edits or () if each.by == actor.id]
    return [each for each in own if step_of(each) == step_of(own[-1])]


def revision_of(fix: Fix, actor: Actor, number: int) -> str:
    others = [step_of(each) for each in fix.edits if each.page_number == number and each.by != actor.id]
    return hashlib.sha256(" ".join(others).encode()).hexdigest()[:16]


def open_review(db: Db, actor: Actor, fix_id: str, number: int | None) -> Review:
    """With no number, the first page that has a doubt."""
    actor.require("reports:read")
    fix = find_fix(db, actor, fix_id)
    ours = select(PageRow.number).where(PageRow.fix_id == fix.id, PageRow.doubts > 0)
    doubtful, count = list(db.scalars(ours.order_by(PageRow.number))), page_count(db, fix)
    number = min(number or (doubtful[0] if doubtful else 1), count)
    page = outline_of(model_of(db, fix, number))
    # An answer from the queue is in the model only once the file has been written again.
    answered = select(QuestionRow.id).filter_by(fix_id=fix.id, kind="check", state="answered")
    settled = set(db.scalars(answered)) if page.doubts else set()
    page.doubts[:] = [each for each in page.doubts if each.query.state == "wrong" or each.query.id not in settled]
    guesses = [each for each in fix.edits if each.is_guess and each.page_number == number]
    steps = last_step(fix.edits, actor), last_step(fix.undone, actor)
    return Review(page, count, doubtful, revision_of(fix, actor, number), *steps, guesses)


def has_tags(db: Db, actor: Actor, fix_id: str) -> bool:
    return page_count(db, find_fix(db, actor, fix_id)) > 0


def draw_page(runtime: Runtime, engines: Engines, actor: Actor, fix_id: str, number: int) -> bytes:
    """A PNG of the source, which no edit of the tags changes."""
    actor.require("reports:read")
    with runtime.read() as db:
        fix = find_fix(db, actor, fix_id)
        file, pages = source_file(db, fix), db.get_one(Version, fix.version_id).page_count
    return picture_of(runtime, engines, file.blob if file and fix.asset_type == "pdf" else None, pages, number)
