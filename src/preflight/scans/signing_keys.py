"""The Ed25519 keys that sign evidence. Retired public keys stay published for ever."""

from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import func, select, update

from preflight.platform import clock
from preflight.platform.runtime import Db
from preflight.reports.evidence import public_jwk
from preflight.scans.tables import SigningKey
from preflight.tenants.access import operator
from preflight.tenants.audit import audit


def ensure_signing_key(db: Db) -> None:
    """Also proves that the secret key is the right one."""
    if db.scalar(select(SigningKey.kid).limit(1)) is None:
        _add_key(db, 1)
    current_key(db)


def current_key(db: Db) -> Ed25519PrivateKey:
    sealed = db.scalars(select(SigningKey.private_key).order_by(SigningKey.generation.desc()).limit(1)).one()
    return Ed25519PrivateKey.from_private_bytes(db.vault.unseal(sealed or b""))


def rotate_signing_key(db: Db) -> str:
    """Returns the new key's id."""
    generation = db.scalar(select(func.max(SigningKey.generation))) or 0
    retiring = update(SigningKey).where(SigningKey.retired_at.is_(None), SigningKey.generation <= generation)
    db.change(retiring.values(retired_at=clock.now(), private_key=None))
    kid = _add_key(db, generation + 1)
    audit(db, operator(""), "signing_key.rotated", kid)
    return kid


def key_set(db: Db) -> dict[str, Any]:
    """The current key first."""
    return {"keys": db.scalars(select(SigningKey.public_jwk).order_by(SigningKey.generation.desc())).all()}


def _add_key(db: Db, generation: int) -> str:
    key = Ed25519PrivateKey.generate()
    jwk, sealed = public_jwk(key.public_key()), db.vault.seal(key.private_bytes_raw())
    db.create_missing(
        SigningKey, [{"kid": jwk["kid"], "generation": generation, "public_jwk": jwk, "private_key": sealed}]
    )
    return jwk["kid"]
