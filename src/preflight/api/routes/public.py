"""The routes that need no API key."""

import hmac
from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from preflight.api.call import json_response
from preflight.connections.wordpress.plugin import plugin_zip
from preflight.platform import serial
from preflight.platform.errors import Refusal
from preflight.platform.runtime import Runtime
from preflight.scans.signing_keys import key_set
from preflight.service.health import require_ready

router = APIRouter(tags=["Operations"])
JWK_SET = "application/jwk-set+json"


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", response_model=dict[str, str])
async def get_health() -> Response:
    """The process is up."""
    return json_response(b'{"status":"ok"}')


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz", response_model=dict[str, Any])
def get_readiness(request: Request) -> Response:
    """503 unless the database and the store answer and the disk has room."""
    return json_response(require_ready(request.app.state.runtime))


@router.get("/wordpress-plugin.zip", response_class=Response, responses={200: {"content": {"application/zip": {}}}})
def get_wordpress_plugin() -> Response:
    """The plugin with which a WordPress replaces a document at its address."""
    headers = {"Content-Disposition": 'attachment; filename="preflight.zip"'}
    return Response(plugin_zip(), headers=headers, media_type="application/zip")


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(request: Request) -> Response:
    """For Prometheus. The bearer token is the operator's PREFLIGHT_METRICS_TOKEN."""
    token = request.app.state.runtime.settings.metrics_token
    offered = request.headers.get("authorization", "").encode()
    if not (token and hmac.compare_digest(offered, f"Bearer {token.get_secret_value()}".encode())):
        raise Refusal(401, "unauthenticated", "Set PREFLIGHT_METRICS_TOKEN, and send it as the bearer token.")
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get(
    "/.well-known/service-evidence-keys.json", response_class=Response, responses={200: {"content": {JWK_SET: {}}}}
)
def get_evidence_keys(request: Request) -> Response:
    """The public keys that sign evidence, retired ones too."""
    runtime: Runtime = request.app.state.runtime
    with runtime.read() as db:
        keys = serial.encode(key_set(db))
    return Response(keys, headers={"Cache-Control": "public, max-age=3600, must-revalidate"}, media_type=JWK_SET)
