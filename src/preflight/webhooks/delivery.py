"""One attempt at one delivery, and the choice of when to make the next."""

import hmac
import random
from dataclasses import dataclass
from datetime import timedelta

import httpx

from preflight.platform import clock
from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import EgressBlocked
from preflight.platform.errors import Refusal
from preflight.platform.http import retry_after_seconds, total_deadline
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Runtime
from preflight.webhooks.endpoints import check_target
from preflight.webhooks.events import DELIVER
from preflight.webhooks.tables import Delivery, Endpoint, Event
from preflight.workbench import Workbench

ATTEMPT_SECONDS = 15
_HOUR = 3600
# They add up to more than 72 hours, and jitter only lengthens them.
RETRY_DELAYS = (5, 15, 60, 300, 900, 1800, *(hours * _HOUR for hours in (1, 2, 4, 8, 12, 16, 16, 16)))
LONGEST_RETRY_AFTER = 24 * _HOUR


@dataclass(frozen=True, slots=True)
class _Answer:
    status: int | None = None
    error: str | None = None
    retry_after: float | None = None


def attempt_delivery(bench: Workbench, delivery_id: str, attempts_made: int) -> None:
    with bench.runtime.read() as db:
        delivery = db.get(Delivery, delivery_id)
        if delivery is None or not _is_due(delivery, attempts_made):
            return
        endpoint, event = db.get_one(Endpoint, delivery.endpoint_id), db.get_one(Event, delivery.event_id)
    answer = _post(bench.runtime, endpoint, event, delivery.id) if endpoint.enabled else None
    _record(bench.runtime, delivery_id, attempts_made, answer, endpoint.url)


def _give_up(bench: Workbench, delivery_id: str, attempts_made: int) -> None:
    _record(bench.runtime, delivery_id, attempts_made, _Answer(error="The service could not make the attempt."))


def _is_due(delivery: Delivery, attempts_made: int) -> bool:
    return delivery.status == "pending" and delivery.attempts == attempts_made


def _post(runtime: Runtime, endpoint: Endpoint, event: Event, delivery_id: str) -> _Answer:
    headers = {
        "Content-Type": "application/json",
        "Service-Signature": _signature(runtime, endpoint, event.body),
        "Service-Event-ID": event.id,
        "Service-Delivery-ID": delivery_id,
    }
    try:
        check_target(runtime.settings, endpoint.url, resolve=False)
        with (
            guarded_client(runtime.settings.webhook_egress(), timeout=ATTEMPT_SECONDS) as client,
            total_deadline(ATTEMPT_SECONDS) as extensions,
            # The response's body is never read.
            client.stream("POST", endpoint.url, content=event.body, headers=headers, extensions=extensions) as response,
        ):
            error = None if response.is_success else f"The receiver answered {response.status_code}."
            return _Answer(response.status_code, error, retry_after_seconds(response.headers.get("Retry-After")))
    except (Refusal, EgressBlocked) as refusal:
        return _Answer(error=f"webhook_target_blocked: {refusal}")
    except httpx.ConnectError:
        return _Answer(error="Could not connect. Check the receiver's name, port and certificate.")
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError):
        return _Answer(error=f"No HTTP answer came within {ATTEMPT_SECONDS} seconds.")


def _signature(runtime: Runtime, endpoint: Endpoint, body: bytes) -> str:
    now, secrets = clock.now(), [endpoint.secret]
    if endpoint.previous_secret and endpoint.previous_secret_expires_at and endpoint.previous_secret_expires_at > now:
        secrets.append(endpoint.previous_secret)
    timestamp = int(now.timestamp())
    digests = (hmac.digest(runtime.vault.unseal(each), b"%d.%b" % (timestamp, body), "sha256") for each in secrets)
    return ",".join([f"t={timestamp}", *(f"v1={digest.hex()}" for digest in digests)])


def _record(
    runtime: Runtime, delivery_id: str, attempts_made: int, answer: _Answer | None, url: str | None = None
) -> None:
    """No answer means that the endpoint was disabled, and nothing was sent."""
    with runtime.write() as db:
        delivery = db.lock(Delivery, delivery_id)
        if delivery is None or not _is_due(delivery, attempts_made):
            return
        delivery.next_attempt_at = None
        if answer is None:
            delivery.status = "cancelled"
            return
        delivery.attempts += 1
        delivery.last_attempt_at, delivery.url = clock.now(), url or delivery.url
        delivery.last_response_status, delivery.last_error = answer.status, answer.error
        if answer.error is None or attempts_made >= len(RETRY_DELAYS):
            delivery.status = "failed" if answer.error else "succeeded"
            return
        asked_for = min(answer.retry_after or 0, LONGEST_RETRY_AFTER)
        delay = max(RETRY_DELAYS[attempts_made] * random.uniform(1, 1.2), asked_for)
        delivery.next_attempt_at = delivery.last_attempt_at + timedelta(seconds=delay)
        db.enqueue(DELIVER, delivery.id, delivery.attempts, turn=delivery.endpoint_id, delay=delay)


HANDLERS = [Handler(DELIVER, attempt_delivery, _give_up)]
