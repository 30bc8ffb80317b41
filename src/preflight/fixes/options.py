"""Changes the options of fixes that exist. Each file is fixed again at no charge, with its answers and corrections."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import select

from preflight.fixes.fixing import PDFUA
from preflight.fixes.jobs import start_round
from preflight.fixes.reading import find_fix, source_file, visible_to
from preflight.fixes.records import OPEN
from preflight.fixes.tables import Fix
from preflight.inventory.items import ItemFilter, find_items, lock_inventory
from preflight.platform.runtime import Db
from preflight.policy.registry import resolve_profiles
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.tables import AuditEntry

_FOR_PDFS = ("retag", "embed_fonts", "declare_pdfua")
_ADDED, _REMOVED = "fix.option_added", "fix.option_removed"


def switch(db: Db, actor: Actor, fix_id: str, names: Collection[str], on: bool) -> bool:
    """False if the fix has them that way already, they do not apply to its kind, or its source is gone."""
    fix = find_fix(db, actor, fix_id, lock=True)
    fitting = (name for name in names if fix.asset_type == "pdf" or name not in _FOR_PDFS)
    changed = [name for name in fitting if getattr(fix.options, name) != on]
    if not changed or fix.is_of_page or not (fix.status in OPEN or source_file(db, fix)):
        return False
    fix.options = replace(fix.options, **dict.fromkeys(changed, on))
    if fix.options.declare_pdfua and not any(each.startswith(f"{PDFUA}@") for each in fix.profiles):
        fix.profiles = [*fix.profiles, *(each.id for each in resolve_profiles(db.settings, [f"{PDFUA}@latest"]))]
    start_round(db, fix)
    for name in changed:
        audit(db, actor, _ADDED if on else _REMOVED, fix.id, option=name)
    return True


def remove_options(db: Db, actor: Actor, ids: Sequence[str] | None, wanted: ItemFilter, names: Collection[str]) -> int:
    """From the fixes of the items that are named, or that the filter matches."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    fix_ids = [each.fix_id for each in find_items(db, actor, ids, wanted)]
    return sum(switch(db, actor, fix_id, names, on=False) for fix_id in fix_ids if fix_id)


def undo_options(db: Db, actor: Actor, since: datetime, until: datetime) -> int:
    """Takes back what the actor switched then. Gives the number of fixes that this changed."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    own = select(AuditEntry).filter_by(organization_id=actor.organization_id, actor=actor.id)
    then = own.where(AuditEntry.at.between(since, until), AuditEntry.action.in_((_ADDED, _REMOVED)))
    switched: dict[tuple[str, bool], list[str]] = {}
    for entry in db.scalars(then.join(Fix, Fix.id == AuditEntry.resource_id).where(visible_to(actor))).all():
        switched.setdefault((entry.resource_id, entry.action == _ADDED), []).append((entry.detail or {})["option"])
    return sum(switch(db, actor, fix_id, names, on=not was_on) for (fix_id, was_on), names in switched.items())
