"""What a question's places look like in their pages, and what a screen reader says on a page."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import select, tuple_

from preflight.engines.pdf.semantic.model import PageSize
from preflight.engines.pdf.semantic.stops import Stop, spoken, stops_of, text_of
from preflight.fixes.page_models import model_of, page_count
from preflight.fixes.reading import find_fix, visible_to
from preflight.fixes.records import OPEN
from preflight.fixes.tables import Fix, PageRow
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor


@dataclass(frozen=True, slots=True)
class ReadPage:
    size: PageSize
    page_count: int
    # Each with its words.
    stops: list[tuple[Stop, str]]
    # What the page shows, and a screen reader skips.
    unread: list[str]
    # The latest answers are not in it yet.
    is_behind: bool


def page_sizes(db: Db, actor: Actor, pages: Collection[tuple[str, int]]) -> dict[tuple[str, int], PageSize]:
    """By a fix's id and a page's number. Only a tagged PDF has any."""
    actor.require("reports:read")
    rows = select(PageRow).join(Fix).where(visible_to(actor), tuple_(PageRow.fix_id, PageRow.number).in_(pages))
    return {(row.fix_id, row.number): row.model.pages[0] for row in db.scalars(rows)}


def read_page(db: Db, actor: Actor, fix_id: str, number: int) -> ReadPage | None:
    actor.require("reports:read")
    fix = find_fix(db, actor, fix_id)
    if not (count := page_count(db, fix)):
        return None
    model = model_of(db, fix, number := min(max(number, 1), count))
    stops = [(each, spoken(each.phrases)) for each in stops_of(model) if each.page_number == number]
    unread = [text_of(each) for each in model.furniture if each[0].page_number == number]
    return ReadPage(model.pages[-1], count, stops, unread, fix.status in OPEN)
