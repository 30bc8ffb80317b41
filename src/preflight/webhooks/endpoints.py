"""Webhook endpoints and their deliveries, as users manage them."""

import secrets
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field
from sqlalchemy import func, select, update

from preflight.platform import clock
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy
from preflight.platform.errors import Refusal, conflict, invalid
from preflight.platform.ids import new_id
from preflight.platform.inputs import Distinct, Input, ProjectId, Storable
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.platform.settings import Settings
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.webhooks.events import queue_delivery, record_event
from preflight.webhooks.tables import DEFAULT_EVENTS, Delivery, DeliveryStatus, Endpoint, EventType

ROTATION_OVERLAP = timedelta(hours=24)
MAX_ENDPOINTS = 100


class WebhookEndpointSettings(Input):
    url: Annotated[str, Field(max_length=2048, pattern=r"^https?://[^\x00-\x20\x7f]+$")]
    events: Distinct[EventType] | None = None
    description: Annotated[str, Field(max_length=500), Storable] | None = None


class CreateWebhookEndpoint(WebhookEndpointSettings):
    project_id: ProjectId


@dataclass(frozen=True)
class WebhookEndpoint:
    id: str
    project_id: str
    url: str
    events: list[EventType]
    description: str | None
    enabled: bool
    status: Literal["enabled", "disabled"]
    created_at: datetime


@dataclass(frozen=True)
class NewWebhookEndpoint(WebhookEndpoint):
    secret: str


@dataclass(frozen=True, slots=True)
class RotatedSecret:
    secret: str
    previous_secret_expires_at: datetime


@dataclass(frozen=True, slots=True)
class WebhookDelivery:
    id: str
    event_id: str
    event_type: EventType
    endpoint_id: str
    url: str | None
    generation: int
    status: DeliveryStatus
    attempts: int
    next_attempt_at: datetime | None
    last_attempt_at: datetime | None
    last_response_status: int | None
    last_error: str | None
    created_at: datetime


def check_target(settings: Settings, url: str, *, resolve: bool) -> None:
    """Resolving may be slow, so do that outside a transaction."""
    try:
        settings.webhook_egress().check_url(url, resolve)
    except EgressBlocked as error:
        raise _blocked(f"{error} The list is PREFLIGHT_WEBHOOK_ALLOW.") from error
    if urlsplit(url).username is not None:
        raise invalid("A webhook URL must not hold a user name or password. Verify the signature instead.")
    if not url.startswith("https://") and not _is_listed(settings, url, resolve):
        raise _blocked("A webhook URL must be https, unless the operator lists its host in PREFLIGHT_WEBHOOK_ALLOW.")


def create_endpoint(db: Db, actor: Actor, request: CreateWebhookEndpoint) -> NewWebhookEndpoint:
    actor.require("webhooks:write", request.project_id)
    check_target(db.settings, request.url, resolve=False)
    in_use = select(func.count()).where(Endpoint.project_id == actor.project_id, Endpoint.enabled)
    if db.scalars(in_use).one() >= MAX_ENDPOINTS:
        raise invalid(f"A project has at most {MAX_ENDPOINTS} enabled webhook endpoints. Disable one first.")
    secret = _new_secret()
    endpoint = db.create(
        Endpoint(
            id=new_id("whe"),
            project_id=actor.project_id,
            environment=actor.environments[-1],
            url=request.url,
            description=request.description,
            events=request.events or [],
            secret=db.vault.seal(secret.encode()),
        )
    )
    audit(db, actor, "webhook_endpoint.created", endpoint.id)
    return NewWebhookEndpoint(**asdict(_present(endpoint)), secret=secret)


def list_endpoints(db: Db, actor: Actor, project_id: str) -> list[WebhookEndpoint]:
    actor.require("webhooks:read", project_id)
    query = select(Endpoint).where(Endpoint.project_id == project_id, Endpoint.environment.in_(actor.environments))
    return [_present(endpoint) for endpoint in db.scalars(query.order_by(Endpoint.id.desc()))]


def change_endpoint(db: Db, actor: Actor, endpoint_id: str, request: WebhookEndpointSettings) -> WebhookEndpoint:
    """Deliveries that are pending go to the new address."""
    endpoint = _find_for_change(db, actor, endpoint_id)
    check_target(db.settings, request.url, resolve=False)
    endpoint.url, endpoint.description, endpoint.events = request.url, request.description, request.events or []
    unsent = Delivery.endpoint_id == endpoint.id, Delivery.status == "pending", Delivery.attempts == 0
    db.change(update(Delivery).where(*unsent).values(url=request.url))
    audit(db, actor, "webhook_endpoint.changed", endpoint.id)
    return _present(endpoint)


def set_endpoint_enabled(db: Db, actor: Actor, endpoint_id: str, *, enabled: bool) -> WebhookEndpoint:
    endpoint = _find_for_change(db, actor, endpoint_id)
    if endpoint.enabled != enabled:
        endpoint.enabled = enabled
        audit(db, actor, "webhook_endpoint.enabled" if enabled else "webhook_endpoint.disabled", endpoint.id)
    if not enabled:
        pending = update(Delivery).where(Delivery.endpoint_id == endpoint.id, Delivery.status == "pending")
        db.change(pending.values(status="cancelled", next_attempt_at=None))
    return _present(endpoint)


def rotate_secret(db: Db, actor: Actor, endpoint_id: str) -> RotatedSecret:
    endpoint = _find_for_change(db, actor, endpoint_id)
    _require_enabled(endpoint)
    rotated = RotatedSecret(_new_secret(), clock.now() + ROTATION_OVERLAP)
    endpoint.previous_secret, endpoint.secret = endpoint.secret, db.vault.seal(rotated.secret.encode())
    endpoint.previous_secret_expires_at = rotated.previous_secret_expires_at
    audit(db, actor, "webhook_endpoint.secret_rotated", endpoint.id)
    return rotated


def send_test(db: Db, actor: Actor, endpoint_id: str) -> WebhookDelivery:
    endpoint = _find_for_change(db, actor, endpoint_id)
    if not endpoint.enabled:
        raise Refusal(404, "not_found", "This webhook endpoint is disabled. Enable it, then send the test.")
    event_id = record_event(db, endpoint.project_id, "webhook.test", endpoint.id, {"endpoint_id": endpoint.id})
    audit(db, actor, "webhook_endpoint.tested", endpoint.id)
    return _present_delivery(queue_delivery(db, endpoint, event_id, "webhook.test"))


def list_deliveries(db: Db, actor: Actor, project_id: str, page: PageRequest) -> Page[WebhookDelivery]:
    actor.require("webhooks:read", project_id)
    query = select(Delivery).where(Delivery.project_id == project_id, Delivery.environment.in_(actor.environments))
    return paginate(db, query, (Delivery.id,), page, _present_delivery, descending=True)


def replay_delivery(db: Db, actor: Actor, delivery_id: str) -> WebhookDelivery:
    actor.require("webhooks:write")
    earlier = actor.find(db, Delivery, delivery_id, "webhook delivery")
    endpoint = db.lock_one(Endpoint, earlier.endpoint_id)
    _require_enabled(endpoint)
    same = (Delivery.event_id == earlier.event_id, Delivery.endpoint_id == endpoint.id)
    generation = db.scalars(select(func.max(Delivery.generation)).where(*same)).one() + 1
    audit(db, actor, "webhook_delivery.replayed", earlier.id)
    return _present_delivery(queue_delivery(db, endpoint, earlier.event_id, earlier.event_type, generation))


def _is_listed(settings: Settings, url: str, resolve: bool) -> bool:
    try:
        EgressPolicy(settings.webhook_allow, public=False).check_url(url, resolve)
    except EgressBlocked:
        return False
    return True


def _blocked(message: str) -> Refusal:
    return Refusal(422, "webhook_target_blocked", message)


def _new_secret() -> str:
    return f"whsec_{secrets.token_urlsafe(32)}"


def _find_for_change(db: Db, actor: Actor, endpoint_id: str) -> Endpoint:
    actor.require("webhooks:write")
    return actor.find(db, Endpoint, endpoint_id, "webhook endpoint", lock=True)


def _require_enabled(endpoint: Endpoint) -> None:
    if not endpoint.enabled:
        raise conflict("conflict", "This webhook endpoint is disabled. Enable it first.")


def _present(endpoint: Endpoint) -> WebhookEndpoint:
    return WebhookEndpoint(
        id=endpoint.id,
        project_id=endpoint.project_id,
        url=endpoint.url,
        events=endpoint.events or list(DEFAULT_EVENTS),
        description=endpoint.description,
        enabled=endpoint.enabled,
        status="enabled" if endpoint.enabled else "disabled",
        created_at=endpoint.created_at,
    )


def _present_delivery(delivery: Delivery) -> WebhookDelivery:
    return WebhookDelivery(**{name: getattr(delivery, name) for name in WebhookDelivery.__dataclass_fields__})
