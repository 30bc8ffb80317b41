"""API keys. Only their digests are stored; with 256 random bits, a slow hash would add nothing."""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

from preflight.platform import clock
from preflight.platform.errors import Refusal, invalid
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.tenants.access import SCOPES, Actor
from preflight.tenants.audit import audit
from preflight.tenants.tables import ApiKey

# Built once, since every request runs it.
_BY_DIGEST = select(ApiKey.id, ApiKey.organization_id, ApiKey.project_id, ApiKey.scopes, ApiKey.live).where(
    ApiKey.sha256 == bindparam("digest"), ApiKey.revoked_at.is_(None)
)


@dataclass(frozen=True, slots=True)
class KeyRecord:
    id: str
    project_id: str
    name: str
    hint: str
    scopes: list[str]
    created_at: datetime
    revoked_at: datetime | None


def create_key(
    db: Db, actor: Actor, name: str, scopes: Iterable[str] = SCOPES, *, live: bool = True
) -> tuple[KeyRecord, str]:
    """The key's text is returned here and never again."""
    chosen = frozenset(scopes)
    if not chosen or not chosen <= SCOPES:
        raise invalid(f"Choose one or more of these scopes: {', '.join(sorted(SCOPES))}.")
    prefix = "ap_live_" if live else "ap_test_"
    text = prefix + secrets.token_hex(32)
    key = db.create(
        ApiKey(
            id=new_id("key"),
            organization_id=actor.organization_id,
            project_id=actor.project_id,
            name=name,
            sha256=_digest(text),
            hint=f"{prefix}…{text[-4:]}",
            live=live,
            scopes=chosen,
        )
    )
    audit(db, actor, "key.created", key.id, scopes=sorted(chosen), live=live)
    return _present(key), text


def list_keys(db: Db, actor: Actor) -> list[KeyRecord]:
    keys = db.scalars(select(ApiKey).where(ApiKey.project_id == actor.project_id).order_by(ApiKey.id))
    return [_present(key) for key in keys]


def revoke_key(db: Db, actor: Actor, key_id: str) -> KeyRecord:
    key = actor.find(db, ApiKey, key_id, "key", lock=True)
    if key.revoked_at is None:
        key.revoked_at = clock.now()
        audit(db, actor, "key.revoked", key.id)
    return _present(key)


def authenticate(db: Db, text: str | None) -> Actor:
    row = db.connection().execute(_BY_DIGEST, {"digest": _digest(text)}).first() if text else None
    if row is None:
        raise Refusal(
            401, "unauthenticated", "The API key is missing, wrong or revoked. Send `Authorization: Bearer <API key>`."
        )
    return Actor(*row)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _present(key: ApiKey) -> KeyRecord:
    return KeyRecord(key.id, key.project_id, key.name, key.hint, sorted(key.scopes), key.created_at, key.revoked_at)
