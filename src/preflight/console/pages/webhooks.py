"""Webhook endpoints and their deliveries."""

from datetime import timedelta

from fastapi import Response

from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.platform import clock
from preflight.platform.errors import invalid, not_found
from preflight.webhooks import endpoints
from preflight.webhooks.tables import DEFAULT_EVENTS

ENDPOINT = PROJECT + "/webhooks/{endpoint_id}"


@page(PROJECT + "/webhooks", "webhooks:read")
def webhooks(visit: Visit) -> Response:
    project_id = visit.actor.project_id
    deliveries = visit.fetch(endpoints.list_deliveries, project_id, visit.paging(25))
    found = {each.id: each for each in visit.fetch(endpoints.list_endpoints, project_id)}
    soon = clock.now() + timedelta(minutes=1)
    busy = any(each.status == "pending" and (each.next_attempt_at or soon) <= soon for each in deliveries.data)
    return visit.show("webhooks.html", endpoints=found, deliveries=deliveries, busy=busy)


@action(PROJECT + "/webhooks", "webhooks:write", webhooks)
def create_webhook(visit: Visit) -> Response:
    request = endpoints.CreateWebhookEndpoint(project_id=visit.actor.project_id, **_settings(visit).model_dump())
    secret = visit.change(endpoints.create_endpoint, request).secret
    return visit.go(visit.url("webhooks"), "Copy the signing secret now. It is not shown again.", secret)


@page(ENDPOINT, "webhooks:write")
def edit_webhook(visit: Visit) -> Response:
    for each in visit.fetch(endpoints.list_endpoints, visit.actor.project_id):
        if each.id == visit.path["endpoint_id"]:
            return visit.show("webhook.html", endpoint=each)
    raise not_found("webhook")


@action(ENDPOINT, "webhooks:write", edit_webhook)
def save_webhook(visit: Visit) -> Response:
    visit.change(endpoints.change_endpoint, visit.path["endpoint_id"], _settings(visit))
    return visit.go(visit.url("webhooks"), "The webhook is saved.")


@action(ENDPOINT + "/switch", "webhooks:write", webhooks)
def switch_webhook(visit: Visit) -> Response:
    enabled = visit.form.ticked("enabled")
    visit.change(endpoints.set_endpoint_enabled, visit.path["endpoint_id"], enabled=enabled)
    return visit.go(visit.url("webhooks"), f"The webhook is {'on' if enabled else 'off'}.")


@action(ENDPOINT + "/rotate", "webhooks:write", webhooks)
def rotate_webhook_secret(visit: Visit) -> Response:
    secret = visit.change(endpoints.rotate_secret, visit.path["endpoint_id"]).secret
    return visit.go(
        visit.url("webhooks"),
        "Copy the new secret now. For 24 hours, messages are signed with the old one too.",
        secret,
    )


@action(ENDPOINT + "/test", "webhooks:write", webhooks)
def test_webhook(visit: Visit) -> Response:
    visit.change(endpoints.send_test, visit.path["endpoint_id"])
    return visit.go(visit.url("webhooks"), "A test is on its way. It is listed under Deliveries.")


@action(PROJECT + "/deliveries/{delivery_id}/replay", "webhooks:write", webhooks)
def replay_delivery(visit: Visit) -> Response:
    visit.change(endpoints.replay_delivery, visit.path["delivery_id"])
    return visit.go(visit.url("webhooks"), "The event is being sent again.")


def _settings(visit: Visit) -> endpoints.WebhookEndpointSettings:
    form, events = visit.form, visit.form.texts("events")
    if not events:
        raise invalid("Choose at least one event.", field="events")
    settings = endpoints.WebhookEndpointSettings.model_validate(
        {
            "url": form.text("url"),
            "events": None if set(events) == set(DEFAULT_EVENTS) else events,
            "description": form.text("description") or None,
        }
    )
    endpoints.check_target(visit.runtime.settings, settings.url, resolve=True)
    return settings
