"""Which section, and so which owner, an item belongs to. The caller holds the project's lock."""

import re

from sqlalchemy import select, update

from preflight.assessment.globs import is_chosen
from preflight.inventory.tables import Issue, Item
from preflight.monitors.tables import Monitor
from preflight.platform.runtime import Db


def unmatched_paths(db: Db, monitor: Monitor) -> list[tuple[str, str]]:
    """The paths that match none of its items, each after the name of its section."""
    ours = select(Item.name).filter_by(project_id=monitor.project_id, monitor_id=monitor.id)

    def matches(path: str) -> bool:
        # The database finds the few that have the path's longest plain word.
        word = max(re.findall(r"[a-z0-9]+", re.sub(r"%..|^.*://[^/]*", " ", path.lower())), key=len, default="")
        with db.scalars(ours.where(Item.sort_name.contains(word)).execution_options(yield_per=100)) as names:
            return any(is_chosen(name, [path], ()) for name in names)

    return [(each.name, path) for each in monitor.sections for path in each.include if not matches(path)]


def place_items(db: Db, monitor: Monitor, most: int | None = None) -> bool:
    """All of them, or `most` of those that are new or have moved. False if there was none."""
    ours = select(Item).filter_by(project_id=monitor.project_id, monitor_id=monitor.id)
    items = db.scalars(ours.where(~Item.placed).limit(most) if most else ours).all()
    for item in items:
        section = next((each for each in monitor.sections if is_chosen(item.name, each.include, ())), None)
        name, item.section_owner = (section.name, section.owner) if section else (None, None)
        if name != item.section:
            db.change(update(Issue).where(Issue.item_id == item.id).values(section=name))
        item.section, item.placed = name, True
        item.derive()
    return bool(items)
