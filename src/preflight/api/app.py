"""The ASGI application."""

from functools import cache

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CollectorRegistry, ProcessCollector

from preflight.api.call import json_response
from preflight.api.errors import handle_errors
from preflight.api.middleware import Doorway
from preflight.api.reference import build_openapi, reference_page
from preflight.api.routes import (
    account,
    fixes,
    items,
    monitors,
    policy,
    public,
    publishing,
    results,
    scans,
    standards,
    uploads,
    webhooks,
)
from preflight.platform.runtime import Runtime
from preflight.service.health import FleetMetrics
from preflight.tenants.rate_limit import RateLimiter

_REFERENCE_POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def create_app(runtime: Runtime) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False, generate_unique_id_function=lambda route: route.name)
    metrics = CollectorRegistry()
    ProcessCollector(registry=metrics)
    metrics.register(FleetMetrics(runtime))
    app.state.runtime, app.state.metrics, app.state.rate_limiter = runtime, metrics, RateLimiter(runtime)
    app.add_middleware(Doorway, metrics=metrics)
    handle_errors(app)
    for module in (
        public,
        scans,
        uploads,
        results,
        items,
        fixes,
        monitors,
        publishing,
        standards,
        policy,
        webhooks,
        account,
    ):
        app.include_router(module.router)
    document = cache(lambda: build_openapi(app))

    @app.get("/openapi.json", include_in_schema=False)
    def get_openapi() -> Response:
        return json_response(document())

    @app.get("/docs", include_in_schema=False)
    def get_reference() -> Response:
        return HTMLResponse(reference_page(document()), headers=_REFERENCE_POLICY)

    return app
