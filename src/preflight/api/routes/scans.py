from typing import Annotated

from fastapi import APIRouter, Query, Response

from preflight.api.call import Caller, Cursor, Limit, json_response
from preflight.api.routes.shapes import ProjectQuery
from preflight.platform.inputs import Environment, Storable
from preflight.platform.paging import Page
from preflight.reports.model import ScanRecord, ScanStatus
from preflight.retention import requests
from preflight.retention.requests import Deletion
from preflight.scans import admission, assets, lifecycle, reading
from preflight.scans.inputs import Acknowledge, CancelScan, CreateScan
from preflight.sites.cancelling import cancel_now

router = APIRouter(prefix="/v1", tags=["Scans"])


@router.get("/scans/{scan_id}", response_model=ScanRecord)
def get_scan(call: Caller, scan_id: str) -> Response:
    """Poll this until the status is a terminal one. Scope `scans:read`."""
    return call.read(reading.get_scan_json, scan_id)


@router.post("/scans", status_code=202, response_model=ScanRecord)
def create_scan(call: Caller, body: CreateScan) -> Response:
    """Reserves credits and queues the scan of an upload, URL, inline HTML or site. Scope `scans:write`."""
    return call.once(admission.create_scan, body)


@router.get("/scans", response_model=Page[ScanRecord])
def list_scans(
    call: Caller,
    project_id: ProjectQuery,
    environment: Environment | None = None,
    status: ScanStatus | None = None,
    asset_id: Annotated[str, Query(max_length=200), Storable] = "",
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """Newest first. Scope `scans:read`."""
    page = call.page(cursor, limit)
    scans = call.fetch(reading.list_scans, project_id, page, environment=environment, status=status, asset_id=asset_id)
    return json_response(scans)


@router.post("/scans/{scan_id}/cancel", status_code=202, response_model=ScanRecord)
def cancel_scan(call: Caller, scan_id: str, body: CancelScan | None = None) -> Response:
    """A site past discovery gets a partial report. With over 5,000 pages done, poll for it. Scope `scans:write`."""
    call.identity()
    # Cancelling twice does no harm, so it can come before the answer is stored.
    cancel_now(call.runtime, call.actor, scan_id, body.reason if body else None)
    return call.once(lifecycle.cancel_scan, scan_id, body.reason if body else None)


@router.post("/scans/{scan_id}/acknowledgements", response_model=ScanRecord)
def acknowledge_checklist(call: Caller, scan_id: str, body: Acknowledge | None = None) -> Response:
    """Acknowledges the manual checklist, which settles a pending gate. Scope `scans:write`."""
    return call.once(lifecycle.acknowledge, scan_id, body.note if body else None)


@router.delete("/scans/{scan_id}", status_code=202, response_model=Deletion)
def delete_scan(call: Caller, scan_id: str) -> Response:
    """Erases the scan with its findings, reports and evidence. Scope `scans:write`."""
    return json_response(call.change(requests.delete_scan, scan_id), 202)


@router.get("/assets", response_model=Page[assets.AssetRecord])
def list_assets(
    call: Caller,
    project_id: Annotated[str | None, Query(max_length=200, description="By default, the key's own.")] = None,
    sort: assets.AssetOrder = "recent",
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """The project's inventory: each asset with its latest result. Scope `scans:read`."""
    return call.read(assets.list_assets, project_id or call.actor.project_id, call.page(cursor, limit), sort)


@router.delete("/assets/{asset_id}", status_code=202, response_model=Deletion)
def delete_asset(call: Caller, asset_id: str) -> Response:
    """Erases all of the asset's scans and sources, and its items with their fixes. Scope `scans:write`."""
    return json_response(call.change(requests.delete_asset, asset_id), 202)


@router.get("/deletion-requests/{deletion_id}", response_model=Deletion)
def get_deletion_request(call: Caller, deletion_id: str) -> Response:
    """Scope `scans:read` or `scans:write`."""
    return call.read(requests.get_deletion, deletion_id)
