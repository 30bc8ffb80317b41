"""What is ready to be published, and what has been."""

from typing import Any

from fastapi import Response

from preflight.api.downloads import send_bytes
from preflight.connections.managing import list_connections
from preflight.console.pages.item import one_item
from preflight.console.routing import ITEM, PROJECT, action, page
from preflight.console.visit import Visit
from preflight.fixes.reading import get_fix
from preflight.inventory.inputs import MAX_BULK
from preflight.inventory.items import ItemFilter, present_items
from preflight.platform.errors import invalid
from preflight.platform.paging import PageRequest
from preflight.publishing import admission, reading
from preflight.publishing.admission import Publish, PublishAll

PUBLICATION = PROJECT + "/publications/{publication_id}"


@page(PROJECT + "/publications", "publish:write")
def publications(visit: Visit) -> Response:
    actor = visit.actor
    with visit.runtime.read() as db:
        ready = admission.ready_items(db, actor, ItemFilter())
        found = reading.list_publications(db, actor, actor.project_id, visit.paging(25))
        kinds = {it.type for it in list_connections(db, actor, actor.project_id, PageRequest("all", limit=100)).data}
        shown = present_items(db, actor, ready[:MAX_BULK])
        changes = {it.id: get_fix(db, actor, it.fix_id).changes for it in shown if it.fix_id and not it.is_document}
    names = visit.names({by for each in found.data for by in (each.created_by, each.undone_by) if by})
    context = {"ready": shown, "total": len(ready), "found": found, "names": names, "kinds": kinds}
    return visit.show("publications.html", page_changes=changes, **context)


@action(PROJECT + "/publications", "publish:write", publications)
def publish_chosen(visit: Visit) -> Response:
    """Only what the person saw listed, and left ticked."""
    if not (ids := visit.form.texts("ids")):
        raise invalid("Tick at least one.")
    request = PublishAll(project_id=visit.actor.project_id, ids=ids, **_options(visit))
    started = visit.change(admission.publish_all, request)
    count, skipped = len(started.data), started.skipped
    message = f"{count:,} {'is' if count == 1 else 'are'} being published."
    message += f" {len(skipped):,} could not be. {skipped[0].message}" if skipped else ""
    return visit.go(visit.url("publications"), message)


@action(ITEM + "/publish", "publish:write", one_item)
def publish_item(visit: Visit) -> Response:
    request = Publish(**_options(visit))
    visit.change(admission.publish_item, visit.path["item_id"], request)
    return visit.go(visit.url("one_item"))


@action(PUBLICATION + "/check", "publish:write", publications)
def check_publication(visit: Visit) -> Response:
    visit.change(admission.look_again, visit.path["publication_id"])
    return visit.go(visit.back_or(visit.url("publications")))


@action(PUBLICATION + "/undo", "publish:write", publications)
def undo_publication(visit: Visit) -> Response:
    visit.change(admission.undo_publication, visit.path["publication_id"])
    return visit.go(visit.back_or(visit.url("publications")))


@page(PUBLICATION + "/evidence", "publish:write")
def download_publication_evidence(visit: Visit) -> Response:
    evidence = visit.fetch(reading.get_evidence, visit.path["publication_id"])
    return send_bytes(visit.request, evidence, "application/json", "evidence.json")


def _options(visit: Visit) -> dict[str, Any]:
    return {name: visit.form.ticked(name) for name in Publish.model_fields}
