from fastapi import APIRouter, Response

from preflight.api.call import Caller, Cursor, Limit, json_response
from preflight.api.routes.shapes import Listing, ProjectQuery
from preflight.platform.paging import Page
from preflight.webhooks import endpoints
from preflight.webhooks.endpoints import NewWebhookEndpoint, RotatedSecret, WebhookDelivery, WebhookEndpoint

router = APIRouter(prefix="/v1", tags=["Webhooks"])


@router.post("/webhook-endpoints", status_code=201, response_model=NewWebhookEndpoint)
def create_webhook_endpoint(call: Caller, body: endpoints.CreateWebhookEndpoint) -> Response:
    """The signing secret is shown here and never again. Scope `webhooks:write`."""
    call.identity()
    call.actor.require("webhooks:write", body.project_id)
    endpoints.check_target(call.runtime.settings, body.url, resolve=True)
    return call.once(endpoints.create_endpoint, body)


@router.get("/webhook-endpoints", response_model=Listing[WebhookEndpoint])
def list_webhook_endpoints(call: Caller, project_id: ProjectQuery) -> Response:
    """Scope `webhooks:read`."""
    return json_response(Listing(call.fetch(endpoints.list_endpoints, project_id)))


@router.post("/webhook-endpoints/{endpoint_id}", response_model=WebhookEndpoint)
def change_webhook_endpoint(call: Caller, endpoint_id: str, body: endpoints.WebhookEndpointSettings) -> Response:
    """Replaces its address, events and description. Its secret stays. Scope `webhooks:write`."""
    call.identity()
    call.actor.require("webhooks:write")
    endpoints.check_target(call.runtime.settings, body.url, resolve=True)
    return call.once(endpoints.change_endpoint, endpoint_id, body)


@router.delete("/webhook-endpoints/{endpoint_id}", status_code=204)
def disable_webhook_endpoint(call: Caller, endpoint_id: str) -> Response:
    """Its history stays, and its pending deliveries are cancelled. Scope `webhooks:write`."""
    call.change(endpoints.set_endpoint_enabled, endpoint_id, enabled=False)
    return Response(status_code=204)


@router.post("/webhook-endpoints/{endpoint_id}/enable", response_model=WebhookEndpoint)
def enable_webhook_endpoint(call: Caller, endpoint_id: str) -> Response:
    """With the secret that it had. Scope `webhooks:write`."""
    return call.once(endpoints.set_endpoint_enabled, endpoint_id, enabled=True)


@router.post("/webhook-endpoints/{endpoint_id}/rotate-secret", response_model=RotatedSecret)
def rotate_webhook_secret(call: Caller, endpoint_id: str) -> Response:
    """For 24 hours, deliveries carry both signatures. Scope `webhooks:write`."""
    return call.once(endpoints.rotate_secret, endpoint_id)


@router.post("/webhook-endpoints/{endpoint_id}/test", status_code=202, response_model=WebhookDelivery)
def send_test_delivery(call: Caller, endpoint_id: str) -> Response:
    """Scope `webhooks:write`."""
    return call.once(endpoints.send_test, endpoint_id)


@router.get("/webhook-deliveries", response_model=Page[WebhookDelivery])
def list_webhook_deliveries(
    call: Caller, project_id: ProjectQuery, cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """Newest first. Scope `webhooks:read`."""
    return call.read(endpoints.list_deliveries, project_id, call.page(cursor, limit))


@router.post("/webhook-deliveries/{delivery_id}/replay", status_code=202, response_model=WebhookDelivery)
def replay_webhook_delivery(call: Caller, delivery_id: str) -> Response:
    """Sends the same event again, as a new generation. Scope `webhooks:write`."""
    return call.once(endpoints.replay_delivery, delivery_id)
