"""Which section, and so which owner, an item belongs to."""

from collections.abc import Sequence

from sqlalchemy import select, update

from preflight.assessment.globs import is_chosen
from preflight.monitors.tables import Issue, Item, Monitor
from preflight.platform.runtime import Db
from preflight.reports.monitor_model import Section


def assign(db: Db, item: Item, sections: Sequence[Section]) -> None:
    section = next((each for each in sections if is_chosen(item.url, each.include, ())), None)
    name = section.name if section else None
    item.responsible = item.owner or (section.owner if section else None)
    if name != item.section:
        item.section = name
        if item in db:
            db.change(update(Issue).where(Issue.item_id == item.id).values(section=name))


def assign_all(db: Db, monitor: Monitor) -> None:
    for item in db.scalars(select(Item).where(Item.monitor_id == monitor.id)).all():
        assign(db, item, monitor.sections)
