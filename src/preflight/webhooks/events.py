"""Events, which commit in the same transaction as their cause."""

from typing import Any

from sqlalchemy import select

from preflight.platform import clock, serial
from preflight.platform.ids import new_id
from preflight.platform.jobs import Job
from preflight.platform.runtime import Db
from preflight.webhooks.tables import DEFAULT_EVENTS, Delivery, Endpoint, Event, EventType

DELIVER = Job("webhooks.deliver", "webhooks")


def emit(db: Db, project_id: str, environment: str, kind: EventType, subject_id: str, data: dict[str, Any]) -> None:
    listeners = [
        endpoint
        for endpoint in db.scalars(select(Endpoint).where(Endpoint.project_id == project_id, Endpoint.enabled))
        if kind in (endpoint.events or DEFAULT_EVENTS)
        and (environment != "production" or endpoint.environment == "production")
    ]
    if listeners:
        event_id = record_event(db, project_id, kind, subject_id, data)
        for endpoint in listeners:
            queue_delivery(db, endpoint, event_id, kind)


def record_event(db: Db, project_id: str, kind: EventType, subject_id: str, data: dict[str, Any]) -> str:
    event_id = new_id("evt")
    body = serial.encode({"id": event_id, "type": kind, "created_at": clock.now(), "data": data})
    return db.create(Event(id=event_id, project_id=project_id, subject_id=subject_id, body=body)).id


def queue_delivery(db: Db, endpoint: Endpoint, event_id: str, kind: EventType, generation: int = 1) -> Delivery:
    delivery = db.create(
        Delivery(
            id=new_id("whd"),
            project_id=endpoint.project_id,
            environment=endpoint.environment,
            event_id=event_id,
            event_type=kind,
            endpoint_id=endpoint.id,
            url=endpoint.url,
            generation=generation,
            next_attempt_at=clock.now(),
        )
    )
    db.enqueue(DELIVER, delivery.id, 0, turn=endpoint.id)
    return delivery
