"""The screen reader's views of a scan's pages, and its list of recordings and embeds."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import select

from preflight.assessment.embeds import Embedded
from preflight.engines.contract import PageView
from preflight.platform.runtime import Db
from preflight.scans.reading import get_scan, require_result
from preflight.scans.tables import ScanDetail, ViewRow
from preflight.tenants.access import Actor


def store_views(db: Db, scan_id: str, views: Iterable[PageView], start: int = 1) -> None:
    rows = [{"scan_id": scan_id, "number": n, "page": each.page, "view": each} for n, each in enumerate(views, start)]
    db.create_missing(ViewRow, rows)


def without_picture(view: PageView) -> PageView:
    return replace(view, layout=replace(view.layout, picture_jpeg_base64=None))


def stored_views(db: Db, scan_id: str, number: int | None = None) -> list[PageView]:
    query = select(ViewRow.view).where(ViewRow.scan_id == scan_id).order_by(ViewRow.number)
    return list(db.scalars(query if number is None else query.where(ViewRow.number == number)))


def viewed_pages(db: Db, actor: Actor, scan_id: str) -> dict[int, str]:
    """The name of each page that has a view, by its number."""
    query = select(ViewRow.number, ViewRow.page).where(
        ViewRow.scan_id == require_result(get_scan(db, actor, scan_id)).id
    )
    return dict(db.execute(query.order_by(ViewRow.number)).all())


def get_view(db: Db, actor: Actor, scan_id: str, number: int) -> PageView | None:
    return next(iter(stored_views(db, require_result(get_scan(db, actor, scan_id)).id, number)), None)


def list_embeds(db: Db, actor: Actor, scan_id: str) -> list[Embedded] | None:
    """None for a scan of a release that did not list them."""
    return db.get_one(ScanDetail, require_result(get_scan(db, actor, scan_id)).id).embeds
