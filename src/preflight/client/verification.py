"""Checks what the service has signed. Nothing here needs the network."""

import hmac
import io
import json
import time
from collections.abc import Iterable, Mapping
from typing import Any

from preflight.client.errors import VerificationError
from preflight.reports.evidence import EvidenceError, format_of_artifact, parse, verify


def verify_webhook(body: bytes, signature: str, secret: str, *, tolerance: float = 300) -> dict[str, Any]:
    """Takes the raw request body and its `Service-Signature` header, and returns the event."""
    parts = [part.strip().partition("=") for part in signature.split(",")]
    timestamp = next((value for name, _, value in parts if name == "t"), "")
    expected = hmac.digest(secret.encode(), timestamp.encode() + b"." + body, "sha256").hex().encode()
    if not any(name == "v1" and hmac.compare_digest(value.encode(), expected) for name, _, value in parts):
        raise VerificationError("No signature matches this body and secret. Pass the body as it was received.")
    if abs(time.time() - int(timestamp)) > tolerance:
        raise VerificationError(f"The signature is more than {tolerance:g} seconds from this machine's clock.")
    event: dict[str, Any] = json.loads(body)
    return event


def verify_evidence(evidence: bytes, keys: Mapping[str, Any], artifacts: Iterable[bytes] = ()) -> dict[str, Any]:
    """Returns the manifest, once the JWK set `keys` is known to have signed it and it lists every artifact."""
    try:
        manifest = verify(parse(evidence), keys)
        for artifact in artifacts:
            format_of_artifact(manifest, io.BytesIO(artifact))
    except EvidenceError as error:
        raise VerificationError(str(error)) from error
    return manifest
