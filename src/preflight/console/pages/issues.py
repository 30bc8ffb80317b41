"""The list of issues, what waits for a person, and decisions on findings."""

from dataclasses import replace
from typing import Any

from fastapi import Response

from preflight.api.exports import send_issues
from preflight.console.cookies import Undo
from preflight.console.filters import export_format, issue_filter, listed, scope_of
from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.engines.common.wording import counted
from preflight.fixes.queue import QueueFilter, count_kinds
from preflight.inventory.issues import list_groups, list_issues
from preflight.inventory.items import get_item, list_items
from preflight.monitors.legal import with_indications
from preflight.platform.paging import PageRequest
from preflight.scans.deciding import DecideIssues, decide_issues
from preflight.sites.item_history import finding_of_issue

_DONE = {"confirm": "confirmed", "dismiss": "dismissed", "reopen": "open for a decision again"}
_FEW = PageRequest("waiting", limit=10)


@page(PROJECT + "/issues", "scans:read")
def issues(visit: Visit) -> Response:
    wanted = issue_filter(visit, scope := scope_of(visit))
    item = visit.fetch(get_item, wanted.item_id, with_indications) if wanted.item_id else None
    found = visit.fetch(list_issues, visit.paging(), wanted)
    return visit.show("issues.html", found=found, entry=item, scope=scope, query=listed(visit))


@page(PROJECT + "/issues.{table}", "reports:read")
def download_issues(visit: Visit) -> Response:
    return send_issues(visit.runtime, visit.actor, issue_filter(visit, scope_of(visit)), export_format(visit))


@page(PROJECT + "/issues/{issue_id}", "scans:read")
def open_issue(visit: Visit) -> Response:
    item, finding_id = visit.fetch(finding_of_issue, visit.path["issue_id"])
    if finding_id is None:
        return visit.go(visit.url("one_item", item_id=item.id), "No check that is still kept shows more of that issue.")
    return visit.go(visit.url("one_finding", scan_id=item.scan_id, finding_id=finding_id))


@action(PROJECT + "/issues", "scans:write", issues)
def decide_issue(visit: Visit) -> Response:
    return _decide(visit, {"ids": visit.form.texts("issue")})


@page(PROJECT + "/waiting", "scans:read")
def waiting(visit: Visit) -> Response:
    scope, rule = scope_of(visit), visit.query.get("rule")
    wanted = replace(scope.issues, rule_id=rule)
    groups = visit.fetch(list_groups, visit.paging(20), wanted, "component" if rule else "rule")
    if rule:
        return visit.show("waiting_rule.html", scope=scope, groups=groups)
    documents = replace(scope.items, kind="documents", stage="needs_person")
    return visit.show(
        "waiting.html",
        scope=scope,
        groups=groups,
        kinds=visit.fetch(count_kinds, QueueFilter(scope.items)),
        documents=visit.fetch(list_items, _FEW, documents, "due", with_indications),
    )


@action(PROJECT + "/waiting", "scans:write", waiting)
def decide_group(visit: Visit) -> Response:
    within = scope_of(visit).issues
    group = {name: getattr(within, name) for name in ("monitor_id", "section", "asset_id", "owners")}
    group |= {"rule_id": visit.form.text("rule_id"), "component": visit.form.text("component") or None}
    return _decide(visit, {"group": group})


def _decide(visit: Visit, which: dict[str, Any]) -> Response:
    form, back = visit.form, visit.back_or(visit.here)
    decision = form.choice("decision", _DONE)
    given = {"decision": decision, "reviewer": visit.member.name, "seen_at": form.text("seen_at") or None}
    changed = visit.change(decide_issues, DecideIssues.model_validate(which | given))
    if not changed.change_id:
        return visit.go(back, "Nothing was changed, since that has been decided already.")
    done = f"{counted(changed.count, 'finding')} {'is' if changed.count == 1 else 'are'} {_DONE[decision]}."
    return visit.go(back, done, undo=Undo(visit.url("undo_change", change_id=changed.change_id)))
