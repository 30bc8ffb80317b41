"""The OpenAPI document, and a page that shows it with no script and no CDN."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from jinja2 import Environment, PackageLoader
from pydantic import TypeAdapter

from preflight.api.errors import ErrorEnvelope
from preflight.tenants.idempotency import KEY_PATTERN

INTERFACE_VERSION = "1.0.0-beta.1"
Json = dict[str, Any]
_DESCRIPTION = (
    "Finds accessibility issues in documents, pages and whole sites, and fixes documents. "
    "Automated results certify nothing; a person must assess what they leave open."
)
_SCHEMAS = "#/components/schemas/"
_ERRORS = {
    "400": "The body is not JSON, or a header is missing or malformed.",
    "401": "The key is missing, wrong or revoked.",
    "403": "The key lacks the scope, the project or the environment.",
    "404": "There is no such resource, or the key cannot see it.",
    "409": "The resource's state, or an earlier request, does not allow this.",
    "411": "Content-Length is missing.",
    "413": "The body is too large.",
    "415": "Content-Type is not the declared media type.",
    "422": "The request breaks the contract.",
    "429": "A limit on rate, credits or open scans. See Retry-After.",
    "503": "A part of the service is down. See Retry-After.",
}
_ONLY_FOR = {"400": ("post", "put", "patch"), "411": ("put",), "413": ("post", "put", "patch"), "415": ("put",)}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "required": True,
    "description": "Repeat it, with the same body, to repeat the request safely.",
    "schema": {"type": "string", "pattern": KEY_PATTERN},
}


def build_openapi(app: FastAPI) -> Json:
    document = get_openapi(title="Preflight", version=INTERFACE_VERSION, description=_DESCRIPTION, routes=app.routes)
    schemas, envelope = (
        document["components"]["schemas"],
        TypeAdapter(ErrorEnvelope).json_schema(ref_template=_SCHEMAS + "{model}"),
    )
    schemas |= envelope.pop("$defs") | {"ErrorEnvelope": envelope}
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    document["components"]["securitySchemes"] = {"apiKey": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _complete(path, method, operation)
    return document


def _complete(path: str, method: str, operation: Json) -> None:
    keyed = path.startswith("/v1/")
    statuses = [each for each in _ERRORS if method in _ONLY_FOR.get(each, (method,))] if keyed else ["503"]
    if keyed or path == "/metrics":
        operation["security"] = [{"apiKey": []}]
        statuses.append("401")
    content = {"application/json": {"schema": {"$ref": f"{_SCHEMAS}ErrorEnvelope"}}}
    operation["responses"] |= {status: {"description": _ERRORS[status], "content": content} for status in statuses}
    if method in ("post", "put"):
        operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)


def reference_page(document: Json) -> str:
    groups: dict[str, list[tuple[str, str, Json]]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            groups.setdefault(operation["tags"][0], []).append((method.upper(), path, operation))
    templates = Environment(
        loader=PackageLoader("preflight.api"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return templates.get_template("reference.html").render(document=document, groups=groups, errors=_ERRORS)
