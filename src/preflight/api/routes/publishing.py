from typing import Annotated

from fastapi import APIRouter, Query, Response

from preflight.api.call import Caller, Cursor, Limit, json_response
from preflight.api.downloads import send_bytes
from preflight.api.routes.shapes import file_responses
from preflight.connections import managing
from preflight.connections.inputs import ChangeConnection, CreateConnection
from preflight.connections.records import ConnectionRecord, PublicationRecord, Started
from preflight.platform.inputs import Storable
from preflight.platform.paging import Page
from preflight.publishing import admission, connections, reading
from preflight.publishing.admission import Publish, PublishAll

router = APIRouter(prefix="/v1", tags=["Connections and publishing"])
Text = Annotated[str, Query(max_length=200), Storable]


@router.post("/connections", status_code=201, response_model=ConnectionRecord)
def create_connection(call: Caller, body: CreateConnection) -> Response:
    """It is tried before it is stored. Scope `publish:write`."""
    call.identity()
    return call.once(managing.create_connection, managing.tried_new(call.runtime, call.actor, body))


@router.get("/connections", response_model=Page[ConnectionRecord])
def list_connections(call: Caller, project_id: Text = "", cursor: Cursor = None, limit: Limit = 25) -> Response:
    """Scope `publish:write`."""
    return call.read(managing.list_connections, project_id or call.actor.project_id, call.page(cursor, limit))


@router.get("/connections/{connection_id}", response_model=ConnectionRecord)
def get_connection(call: Caller, connection_id: str) -> Response:
    """Never with its secrets. Scope `publish:write`."""
    return call.read(managing.get_connection, connection_id)


@router.patch("/connections/{connection_id}", response_model=ConnectionRecord)
def change_connection(call: Caller, connection_id: str, body: ChangeConnection) -> Response:
    """Changes the members that are given. Scope `publish:write`."""
    tried = managing.tried_change(call.runtime, call.actor, connection_id, body)
    return json_response(call.change(connections.change_connection, tried))


@router.delete("/connections/{connection_id}", status_code=204)
def delete_connection(call: Caller, connection_id: str) -> Response:
    """What it has published stays, and can no longer be undone. Scope `publish:write`."""
    call.change(connections.delete_connection, connection_id)
    return Response(status_code=204)


@router.post("/items/{item_id}/publish", status_code=202, response_model=PublicationRecord)
def publish_item(call: Caller, item_id: str, body: Publish | None = None) -> Response:
    """Puts its fixed copy in the original's place, unless that has changed. Scope `publish:write`."""
    return call.once(admission.publish_item, item_id, body or Publish())


@router.post("/publications", status_code=202, response_model=Started)
def publish_items(call: Caller, body: PublishAll) -> Response:
    """Publishes the items that are named, or all that are ready. Scope `publish:write`."""
    return call.once(admission.publish_all, body)


@router.get("/publications", response_model=Page[PublicationRecord])
def list_publications(
    call: Caller, project_id: Text = "", item_id: Text = "", cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """Newest first. Scope `publish:write`."""
    return call.read(reading.list_publications, project_id or call.actor.project_id, call.page(cursor, limit), item_id)


@router.get("/publications/{publication_id}", response_model=PublicationRecord)
def get_publication(call: Caller, publication_id: str) -> Response:
    """Scope `publish:write`."""
    return call.read(reading.get_publication, publication_id)


@router.get(
    "/publications/{publication_id}/evidence", response_class=Response, responses=file_responses("application/json")
)
def get_publication_evidence(call: Caller, publication_id: str) -> Response:
    """Signed: who published which bytes where, and what the public got. Scope `publish:write`."""
    evidence = call.fetch(reading.get_evidence, publication_id)
    return send_bytes(call.request, evidence, "application/json", "evidence.json")


@router.post("/publications/{publication_id}/check", status_code=202, response_model=PublicationRecord)
def check_publication(call: Caller, publication_id: str) -> Response:
    """Asks the public address again, as after clearing a cache. Scope `publish:write`."""
    return call.once(admission.look_again, publication_id)


@router.post("/publications/{publication_id}/undo", status_code=202, response_model=PublicationRecord)
def undo_publication(call: Caller, publication_id: str) -> Response:
    """Puts the original back, unless the file has changed since. Scope `publish:write`."""
    return call.once(admission.undo_publication, publication_id)
