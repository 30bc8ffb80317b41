"""The one envelope in which every error leaves."""

from dataclasses import dataclass
from typing import Any, NotRequired

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from typing_extensions import TypedDict

from preflight.api.call import Call, json_response
from preflight.platform.errors import Refusal, invalid
from preflight.tenants.idempotency import is_used, key_reused

MAX_PROBLEMS = 20
_NOT_JSON = "The body must be a JSON object, sent with `Content-Type: application/json`."


class Error(TypedDict):
    code: str
    message: str
    request_id: str
    details: NotRequired[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class ErrorEnvelope:
    error: Error


def error_response(request_id: str, refusal: Refusal) -> Response:
    error: Error = {"code": refusal.code, "message": refusal.message, "request_id": request_id}
    if refusal.details:
        error["details"] = refusal.details
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return json_response(ErrorEnvelope(error), refusal.status, headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        return error_response(request.state.request_id, refusal)

    @app.exception_handler(ClientDisconnect)
    async def cut_off(request: Request, _error: ClientDisconnect) -> Response:
        return error_response(request.state.request_id, Refusal(400, "invalid_request", "The request was cut off."))

    @app.exception_handler(RequestValidationError)
    def misshapen(request: Request, error: RequestValidationError) -> Response:
        return error_response(request.state.request_id, _first_problem(request) or _explained(error))

    @app.exception_handler(HTTPException)
    def unrouted(request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, Refusal):
            refusal = error.__cause__
        elif error.status_code == 404:
            refusal = Refusal(404, "not_found", "There is no such route. /docs lists them.")
        elif error.status_code == 405:
            refusal = Refusal(405, "invalid_request", "This route does not take that method. /docs lists them.")
        else:
            refusal = _first_problem(request) or Refusal(400, "invalid_request", _NOT_JSON)
        response = error_response(request.state.request_id, refusal)
        response.headers.update(error.headers or {})
        return response


def _first_problem(request: Request) -> Refusal | None:
    """FastAPI validates before a handler runs, but a stranger is told 401 and nothing else."""
    try:
        call = Call(request)
        _ = call.actor
        # What the key was first used for was valid, so this is another body.
        if request.method == "POST" and call.fetch(lambda db, _: is_used(db, call.identity())):
            return key_reused()
    except Refusal as refusal:
        return refusal
    return None


def _explained(error: RequestValidationError) -> Refusal:
    found = error.errors()
    unread = isinstance(error.body, bytes) or any(each["type"] == "json_invalid" for each in found)
    if unread or (error.body is None and any(tuple(each["loc"]) == ("body",) for each in found)):
        return Refusal(400, "invalid_request", _NOT_JSON)
    # Inputs stay out, since they may be passwords or a megabyte of HTML.
    problems = [
        {"field": ".".join(str(part)[:100] for part in each["loc"][1:]) or "body", "problem": _wording(each)}
        for each in found[:MAX_PROBLEMS]
    ]
    return invalid(" ".join(f"{each['field']}: {each['problem']}." for each in problems[:3]), fields=problems)


def _wording(problem: dict[str, Any]) -> str:
    if problem["type"] == "string_pattern_mismatch" and {"profile", "profiles"}.intersection(problem["loc"]):
        return "must be name@version or name@latest, such as wcag-2.2-aa@latest"
    return str(problem["msg"]).removeprefix("Value error, ").rstrip(".")[:300]
