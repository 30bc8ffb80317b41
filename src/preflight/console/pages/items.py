"""The list of pages and documents, its downloads, and changes to many at once."""

from functools import partial
from typing import Any

from fastapi import Response

from preflight.api.exports import send_archive, send_items
from preflight.console.cookies import Undo
from preflight.console.filters import export_format, item_filter, item_order, listed, scope_of
from preflight.console.fix_form import fix_request, report_started, undo_since
from preflight.console.plan_form import change_of_many
from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.console.wording import FIX_OPTIONS
from preflight.engines.common.wording import counted
from preflight.fixes.admission import fix_items
from preflight.fixes.archive import count_being_written
from preflight.fixes.options import remove_options, undo_options
from preflight.fixes.reading import count_under_way
from preflight.inventory.items import ItemFilter, count_items, list_items
from preflight.inventory.plans import change_plans
from preflight.monitors.legal import with_indications
from preflight.monitors.requests import stored_sign_in
from preflight.platform import clock
from preflight.platform.errors import UnknownId, conflict, invalid
from preflight.reports.item_model import Changed
from preflight.retention.requests import withdraw_fixes
from preflight.scans import deciding
from preflight.scans.reading import count_open_scans


@page(PROJECT + "/items", "scans:read")
def items(visit: Visit) -> Response:
    wanted = item_filter(visit, scope := scope_of(visit))
    found = visit.fetch(list_items, visit.paging(), wanted, item_order(visit), with_indications)
    is_whole = not (found.next_cursor or visit.query.get("cursor"))
    return visit.show(
        "items.html",
        found=found,
        total=len(found.data) if is_whole else visit.fetch(count_items, wanted),
        scope=scope,
        query=listed(visit),
        under_way=visit.fetch(count_under_way),
        checking=visit.fetch(count_open_scans),
    )


@action(PROJECT + "/items", "scans:write", items)
def change_items(visit: Visit) -> Response:
    """It stands at the list's own address, so a refusal shows the same list."""
    form, back = visit.form, visit.back_or(visit.here)
    ids, wanted = _chosen(visit)
    try:
        if form.text("do") in ("fix", "fix_pages"):
            request, of_pages = fix_request(form, of_one_site=False), form.text("do") == "fix_pages"
            start = partial(visit.change, fix_items, ids, wanted, request, stored_sign_in, of_pages)
            return report_started(visit, start, back, "page" if of_pages else "document")
        if form.text("do") == "remove_options":
            return _remove_options(visit, ids, wanted, back)
        changed = visit.change(change_plans, ids, wanted, change_of_many(form))
    except UnknownId:
        raise conflict(
            "item_changed", "One of these has been deleted, so nothing was changed. Send it again."
        ) from None
    if not changed.change_id:
        return visit.go(back, "They have that plan already.")
    undo = Undo(visit.url("undo_change", change_id=changed.change_id))
    return visit.go(back, f"The plan is changed for {_how_many(changed.count)}.", undo=undo)


@action(PROJECT + "/changes/{change_id}/undo", "scans:write")
def undo_change(visit: Visit) -> Response:
    changed = visit.change(deciding.undo_change, visit.path["change_id"])
    if not changed.count:
        return visit.go(_back(visit), "Nothing was undone, since it has been undone or changed again already.")
    return visit.go(_back(visit), f"The change is undone.{_left_alone(changed, 'changed again since')}")


@action(PROJECT + "/undo-fixes", "scans:write")
def undo_fixes(visit: Visit) -> Response:
    then = visit.form.moment("since"), visit.form.moment("until")
    changed, switched = visit.change(withdraw_fixes, *then), visit.change(undo_options, *then)
    noun = "page" if visit.form.text("noun") == "page" else "document"
    done = f"Fixing is undone for {counted(changed.count + switched, noun)}."
    return visit.go(_back(visit), done + _left_alone(changed, "given answers or corrections"))


@page(PROJECT + "/items.{table}", "reports:read")
def download_items(visit: Visit) -> Response:
    wanted = item_filter(visit, scope_of(visit))
    return send_items(visit.runtime, visit.actor, wanted, item_order(visit), export_format(visit))


@page(PROJECT + "/fixes.zip", "reports:read")
def download_all_fixed(visit: Visit) -> Response:
    if not visit.query.get("now") and visit.fetch(count_being_written, _archived(visit)):
        return visit.go(visit.url("await_archive", **_archive_query(visit)))
    return send_archive(visit.runtime, visit.actor, _archived(visit))


@page(PROJECT + "/fixed-files", "reports:read")
def await_archive(visit: Visit) -> Response:
    writing = visit.fetch(count_being_written, _archived(visit))
    return visit.show("archive.html", writing=writing, query=_archive_query(visit))


def _archived(visit: Visit) -> str | ItemFilter:
    return visit.query.get("scan") or item_filter(visit, scope_of(visit))


def _archive_query(visit: Visit) -> dict[str, Any]:
    return {**listed(visit), "scan": visit.query.get("scan")}


def _remove_options(visit: Visit, ids: list[str] | None, wanted: ItemFilter, back: str) -> Response:
    if not (names := [name for name in FIX_OPTIONS if name in visit.form.texts("options")]):
        raise invalid("Tick the further changes that are to be taken out.", field="options")
    since = clock.now()
    if not (count := visit.change(remove_options, ids, wanted, names)):
        return visit.go(back, "None of them has a fix with those changes.")
    done = f"Fixing has started again for {counted(count, 'document')}, without those changes."
    return visit.go(back, done, undo=undo_since(visit, since))


def _chosen(visit: Visit) -> tuple[list[str] | None, ItemFilter]:
    """Ticked ones are changed even if they have left the list meanwhile."""
    form, wanted = visit.form, item_filter(visit, scope_of(visit))
    if form.text("which") == "all":
        seen, now = form.number("total") or 0, visit.fetch(count_items, wanted)
        if now > seen:
            message = f"The list has grown from {seen:,} to {now:,}, so nothing was changed. Look, and send it again."
            raise conflict("list_changed", message)
        return None, wanted
    if not (ids := form.texts("shown" if form.text("which") == "shown" else "ids")):
        raise invalid("Tick at least one page or document, or choose all that match.", field="which")
    return ids, ItemFilter()


def _back(visit: Visit) -> str:
    return visit.back_or(visit.url("items"))


def _how_many(count: int) -> str:
    return "1 page or document" if count == 1 else f"{count:,} pages and documents"


def _left_alone(changed: Changed, why: str) -> str:
    count = changed.left_alone
    return f" {count:,} that had been {why} {'stays as it is' if count == 1 else 'stay as they are'}." if count else ""
