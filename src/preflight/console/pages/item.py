"""One page or document: its next step, its plan and its history."""

from typing import Any

from fastapi import Response

from preflight.connections.tables import Connection
from preflight.console import plan_form
from preflight.console.cookies import Undo
from preflight.console.fix_form import fix_request
from preflight.console.next_step import next_step
from preflight.console.routing import ITEM, action, page
from preflight.console.visit import Visit
from preflight.console.wording import PROGRESS
from preflight.fixes import admission, reviewing
from preflight.fixes.answers import AnswerFilter, list_answers
from preflight.fixes.queue import count_open
from preflight.fixes.reading import get_fix
from preflight.inventory.changes import list_changes
from preflight.inventory.issues import IssueFilter, list_issues
from preflight.inventory.items import ItemFilter, find_item, get_item, has_correctable, list_versions
from preflight.inventory.plans import change_plans
from preflight.monitors.legal import with_indications
from preflight.monitors.managing import present
from preflight.monitors.page_checks import check_page
from preflight.monitors.recording import catch_up
from preflight.monitors.requests import stored_sign_in
from preflight.monitors.tables import Monitor
from preflight.platform.errors import not_found
from preflight.platform.paging import PageRequest
from preflight.publishing.admission import is_unpublished
from preflight.publishing.reading import list_publications
from preflight.repair.fixers import remedy_of
from preflight.retention import requests
from preflight.scans.tables import Scan
from preflight.sites.item_history import list_looks

_HISTORIES: dict[str, Any] = {"changes": list_changes, "versions": list_versions, "checks": list_looks}
_FEW, _ISSUES = PageRequest("item", limit=5), PageRequest("item", limit=20)


@page(ITEM, "scans:read")
def one_item(visit: Visit) -> Response:
    catch_up(visit.runtime, actor := visit.actor)
    with visit.runtime.read() as db:
        item = get_item(db, actor, visit.path["item_id"], with_indications)
        fix = get_fix(db, actor, item.fix_id) if item.fix_id else None
        monitor = db.get(Monitor, item.monitor_id) if item.monitor_id and not actor.sections else None
        history = {name: listing(db, actor, item.id, _FEW) for name, listing in _HISTORIES.items()}
        can_fix, looks = admission.can_start(db, actor, item.id), history["checks"].data
        # Not through the actor, since a member of some sections may see the item but not its scan.
        running = db.get(Scan, looks[0].scan_id) if looks and looks[0].status in PROGRESS else None
        is_being_checked = item.checking or running is not None
        is_correctable = bool(item.editor_url) and has_correctable(db, actor, item.id)
        step = next_step(item, fix, can_fix=can_fix, is_being_checked=is_being_checked, is_correctable=is_correctable)
        may_publish = visit.can("publish:write") and bool(item.is_document or item.editor_url)
        published = list_publications(db, actor, item.project_id, _FEW, item.id).data if may_publish else []
        source = db.get(Connection, published[0].connection_id) if published else None
        context: dict[str, object] = {
            "published": published,
            "in_wordpress": source is not None and source.type == "wordpress",
            "can_publish": may_publish and is_unpublished(db, find_item(db, actor, item.id)),
            "step": step,
            "progress": running.progress if running else None,
            "has_questions": step == "download" and count_open(db, actor, ItemFilter()) > 0,
            "monitor": present(monitor) if monitor and not monitor.deleting else None,
            "asks_sign_in": can_fix and admission.needs_sign_in(db, actor, item.id, stored_sign_in),
            "has_tags": fix and reviewing.has_tags(db, actor, fix.id),
            "issues": list_issues(db, actor, _ISSUES, IssueFilter("open", item_id=item.id)),
            "answers": list_answers(db, actor, _ISSUES, AnswerFilter(item_id=item.id)),
        }
    # After a refusal, what this person left alone shows as it is now.
    typed = plan_form.touched(visit.form)
    plan = plan_form.shown_plan(item)
    visit.form = visit.form.without(plan.keys() - typed)
    people = {each.by for each in history["changes"].data}
    people |= {by for each in published for by in (each.created_by, each.undone_by) if by}
    context |= {"names": visit.names(people), "plan": plan}
    context |= {"remedy_of": remedy_of}
    return visit.show("item.html", entry=item, fix=fix, can_fix=can_fix, history=history, **context)


@page(ITEM + "/history/{part}", "scans:read")
def item_history(visit: Visit) -> Response:
    if (part := visit.path["part"]) not in _HISTORIES:
        raise not_found("page")
    item = visit.fetch(get_item, visit.path["item_id"], with_indications)
    found = visit.fetch(_HISTORIES[part], item.id, visit.paging())
    names = visit.names({each.by for each in found.data} if part == "changes" else ())
    return visit.show("item_history.html", entry=item, part=part, found=found, names=names)


@action(ITEM + "/plan", "scans:write", one_item)
def save_plan(visit: Visit) -> Response:
    changed = visit.change(change_plans, [visit.path["item_id"]], ItemFilter(), plan_form.change_of_one(visit.form))
    if not changed.change_id:
        return visit.go(visit.url("one_item"), "Nothing in the plan had changed.")
    undo = Undo(visit.url("undo_change", change_id=changed.change_id))
    return visit.go(visit.url("one_item"), "The plan is saved.", undo=undo)


@action(ITEM + "/fix", "scans:write", one_item)
def fix_item(visit: Visit) -> Response:
    request, anew = fix_request(visit.form, of_one_site=True), visit.form.ticked("anew")
    visit.change(admission.fix_item, visit.path["item_id"], request, stored_sign_in, anew)
    return visit.go(visit.url("one_item"))


@action(ITEM + "/check", "scans:write", one_item)
def check_item(visit: Visit) -> Response:
    visit.change(check_page, visit.path["item_id"])
    return visit.go(visit.url("one_item"))


@action(ITEM + "/delete", "scans:write", one_item)
def delete_item(visit: Visit) -> Response:
    visit.change(requests.delete_item, visit.fetch(find_item, visit.path["item_id"]).id)
    return visit.go(visit.url("items"), "It is deleted, with its files, answers and history.")
