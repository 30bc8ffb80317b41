"""Makes a repeated request give its first answer. The record commits with the work, or neither does."""

import hashlib
import re
from collections.abc import Callable
from datetime import timedelta

from preflight.platform import serial
from preflight.platform.errors import Refusal, conflict
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor
from preflight.tenants.tables import IdempotencyRecord

KEPT_FOR = timedelta(hours=48)
KEY_PATTERN = "^[!-~]{1,255}$"


def request_identity(actor: Actor, route: str, key: str | None) -> str:
    if key is None or not re.fullmatch(KEY_PATTERN, key):
        raise Refusal(
            400,
            "invalid_request",
            "Send one Idempotency-Key header of 1 to 255 printable ASCII characters with no space, such as a UUID.",
        )
    return hashlib.sha256(serial.encode([actor.id, route, key])).hexdigest()


def key_reused() -> Refusal:
    return conflict(
        "idempotency_key_reused", "This Idempotency-Key was used with another body. Use a new key for a new request."
    )


def once(db: Db, actor: Actor, identity: str, body: bytes, work: Callable[[], bytes]) -> tuple[bytes, bool]:
    """The response, and whether it is a replay. A concurrent twin waits at the insert until the first commits."""
    digest = hashlib.sha256(body).hexdigest()
    first = db.create_missing(IdempotencyRecord, [{"id": identity, "key_id": actor.id, "request_sha256": digest}])
    record = db.get(IdempotencyRecord, identity)
    if record is None:
        raise conflict("idempotency_state_conflict", "This Idempotency-Key expired just now. Send the request again.")
    if record.request_sha256 != digest:
        raise key_reused()
    if not first and record.response is not None:
        return db.vault.unseal(record.response), True
    response = work()
    record.response = db.vault.seal(response)
    return response, False


def is_used(db: Db, identity: str) -> bool:
    return db.get(IdempotencyRecord, identity) is not None
