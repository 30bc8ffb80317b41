"""Signs a manifest, and verifies one: Ed25519 over its RFC 8785 form."""

import base64
import hashlib
import json
from collections.abc import Mapping
from typing import IO, Any

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

Json = dict[str, Any]


class EvidenceError(Exception):
    """The evidence does not verify. The message says why."""


def digest_of(document: Any) -> str:
    return hashlib.sha256(rfc8785.dumps(document)).hexdigest()


def public_jwk(key: Ed25519PublicKey) -> dict[str, str]:
    members = {"crv": "Ed25519", "kty": "OKP", "x": _encode(key.public_bytes_raw())}
    return members | {"kid": _thumbprint(members), "use": "sig", "alg": "EdDSA"}


def sign(manifest: Json, key: Ed25519PrivateKey) -> bytes:
    value = _encode(key.sign(rfc8785.dumps(manifest)))
    signature = {"alg": "EdDSA", "kid": public_jwk(key.public_key())["kid"], "value": value}
    return rfc8785.dumps({"manifest": manifest, "signature": signature})


def parse(data: bytes) -> Any:
    """A member that stands twice could show a reader one value while the other is verified."""

    def unique(members: list[tuple[str, Any]]) -> Json:
        if len(document := dict(members)) < len(members):
            raise ValueError("a member is repeated")
        return document

    try:
        return json.loads(data, object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise EvidenceError("This is not valid JSON, so it is neither evidence nor a key set.") from error


def verify(evidence: Any, key_set: Any) -> Json:
    """Returns the manifest once one of the JWK set's keys is known to have signed it."""
    try:
        manifest, signature = dict(evidence["manifest"]), evidence["signature"]
        algorithm, kid, value = signature["alg"], signature["kid"], _decode(signature["value"])
        signed = rfc8785.dumps(manifest)
    except (KeyError, TypeError, ValueError) as error:
        raise EvidenceError("The evidence is incomplete: it needs a manifest and a signature.") from error
    if algorithm != "EdDSA":
        raise EvidenceError("The signature's algorithm is not EdDSA.")
    try:
        # A key's own `kid` member is only a claim.
        key = next((key for key in key_set["keys"] if key.get("crv") == "Ed25519" and _thumbprint(key) == kid), None)
        if key is None:
            raise EvidenceError("None of these keys signed the evidence. Use the keys of the service that made it.")
        Ed25519PublicKey.from_public_bytes(_decode(key["x"])).verify(value, signed)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise EvidenceError("The keys are not a JWK set of Ed25519 keys.") from error
    except InvalidSignature as error:
        raise EvidenceError("The signature does not match: the manifest was changed after it was signed.") from error
    return manifest


def format_of_artifact(manifest: Json, artifact: IO[bytes]) -> str:
    """The format under which a verified manifest lists these bytes."""
    digest = hashlib.sha256()
    while chunk := artifact.read(1 << 20):
        digest.update(chunk)
    for listed in manifest.get("artifacts", ()):
        if listed["sha256"] == digest.hexdigest():
            return str(listed["format"])
    raise EvidenceError("The manifest does not list this file: it was changed, or belongs to another scan.")


def _thumbprint(jwk: Mapping[str, str]) -> str:
    """RFC 7638, with the members that RFC 8037 names."""
    return _encode(hashlib.sha256(rfc8785.dumps({name: jwk[name] for name in ("crv", "kty", "x")})).digest())


def _encode(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _decode(text: str) -> bytes:
    raw = base64.urlsafe_b64decode(text + "==")
    # Decoders forgive stray characters and spare bits, which would let a changed byte pass.
    if _encode(raw) != text:
        raise ValueError("not unpadded base64url")
    return raw
