"""The filters of the lists, as their addresses give them."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, get_args

from preflight.console.visit import Visit
from preflight.console.wording import STAGES
from preflight.inventory.exports import ExportFormat
from preflight.inventory.issues import IssueFilter
from preflight.inventory.items import ItemFilter, ItemKind, ItemOrder
from preflight.monitors.managing import list_monitors
from preflight.monitors.recording import catch_up
from preflight.platform.errors import Refusal, invalid, not_found
from preflight.platform.inputs import Environment
from preflight.platform.paging import PageRequest
from preflight.reports.item_model import Decision
from preflight.reports.monitor_model import MonitorRecord
from preflight.reports.text import readable_url
from preflight.scans.tables import Asset
from preflight.standards.rules import SEVERITIES

_MOST_SITES = 1000
_SCOPE = ("site", "section", "of", "mine")
_OUTCOMES: dict[str, dict[str, Any]] = {
    "failed": {"outcome": "failed"},
    "waiting": {"review": "waiting"},
    "confirm": {"review": "confirm"},
    "dismiss": {"review": "dismiss"},
}


@dataclass(frozen=True, slots=True)
class Scope:
    """Whose pages and documents a list is about. It goes along from one list to the next."""

    items: ItemFilter
    query: dict[str, str]
    monitors: list[MonitorRecord]
    # What the form offers.
    sites: dict[str, str]
    sections: list[str]

    @property
    def issues(self) -> IssueFilter:
        its = self.items
        return IssueFilter(monitor_id=its.monitor_id, section=its.section, asset_id=its.asset_id, owners=its.owners)


def scope_of(visit: Visit) -> Scope:
    """A site or a section that is no longer there is refused, since without it the list would be another one."""
    catch_up(visit.runtime, visit.actor)
    monitors = visit.fetch(list_monitors, visit.actor.project_id, PageRequest("sites", limit=_MOST_SITES)).data
    query = {name: value for name in _SCOPE if (value := visit.query.get(name, "").strip())}
    site, sites, asset_id = query.get("site"), {each.id: each.name for each in monitors}, None
    if site and site not in sites:
        with visit.runtime.read() as db:
            asset = db.get(Asset, site)
        if asset is None or asset.deleting or asset.project_id != visit.actor.project_id or visit.actor.sections:
            raise not_found("site")
        sites[site], asset_id = readable_url(asset.key), site
    sections = sorted({part.name for each in monitors if site in (None, each.id) for part in each.sections})
    sections = sections or list(visit.actor.sections)
    require_section(query.get("section"), sections)
    owners = [visit.member.email, visit.member.name] if "mine" in query else [query["of"]] if "of" in query else []
    items = ItemFilter(monitor_id=None if asset_id else site, asset_id=asset_id, section=query.get("section"))
    return Scope(replace(items, owners=owners), query, monitors, sites, sections)


def require_section(name: str | None, sections: list[str]) -> None:
    if name and name not in sections:
        present = f"The sections are now: {', '.join(sections)}." if sections else "There are no sections now."
        message = f"There is no section “{name[:200]}” here. It may have been renamed or removed. {present}"
        raise Refusal(404, "no_such_section", message)


def item_filter(visit: Visit, scope: Scope) -> ItemFilter:
    try:
        due_by = date.fromisoformat(visit.query["due_by"]) if visit.query.get("due_by") else None
    except ValueError:
        raise invalid("Write the due date as year-month-day, such as 2030-06-30.") from None
    return replace(
        scope.items,
        q=visit.query.get("search", "").strip(),
        kind=visit.chosen("kind", get_args(ItemKind)),
        stage=visit.chosen("stage", STAGES) or "present",
        environment=visit.chosen("environment", get_args(Environment)),
        decision=visit.chosen("decided", (*get_args(Decision), "none")),
        due_by=due_by,
        sha256=visit.query.get("sha256"),
        correctable=bool(visit.query.get("correctable")),
    )


def item_order(visit: Visit) -> ItemOrder:
    return visit.chosen("sort", get_args(ItemOrder)) or "failures"


def issue_filter(visit: Visit, scope: Scope) -> IssueFilter:
    state: Any = visit.chosen("state", ("fixed", "removed", "all")) or "open"
    return replace(
        scope.issues,
        state=None if state == "all" else state,
        q=visit.query.get("search", "").strip(),
        item_id=visit.query.get("item"),
        rule_id=visit.query.get("rule"),
        component=visit.query.get("like"),
        severity=visit.chosen("severity", SEVERITIES),
        **_OUTCOMES.get(visit.query.get("outcome", ""), {}),
    )


def listed(visit: Visit) -> dict[str, str]:
    """The query of the list that is shown, for its downloads."""
    names = ("search", "kind", "stage", "environment", "decided", "due_by", "sha256", "sort", "state", "item", "rule")
    return {name: visit.query.get(name, "") for name in (*_SCOPE, *names, "like", "severity", "outcome", "correctable")}


def export_format(visit: Visit) -> ExportFormat:
    for name in ("csv", "xlsx"):
        if name == visit.path["table"]:
            return name
    raise not_found("export")
