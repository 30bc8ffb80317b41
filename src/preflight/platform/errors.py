"""Why a request was refused. The API, the console and the command line each render these their own way."""

from typing import Any


class Refusal(Exception):
    """`code` is stable; `message` names the cause and the remedy."""

    def __init__(self, status: int, code: str, message: str, *, retry_after: int | None = None, **details: Any) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message[:500]
        self.retry_after = retry_after
        self.details = details


class Outage(Refusal):
    """A part that the service needs is down. Requests get 503, and jobs wait for it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(503, code, message, retry_after=5)


class UnknownId(Refusal):
    """Its advice is for a caller of the API, so the console words it in its own way."""


class ForeignCursor(Refusal):
    """Likewise."""


class SetupError(Exception):
    """A setting or the data directory is wrong. The message is for the operator."""


def not_found(kind: str) -> Refusal:
    return UnknownId(404, "not_found", f"No such {kind}. Check the id, and that it belongs to this key's project.")


def forbidden(message: str) -> Refusal:
    return Refusal(403, "forbidden", message)


def invalid(message: str, **details: Any) -> Refusal:
    return Refusal(422, "invalid_request", message, **details)


def conflict(code: str, message: str) -> Refusal:
    return Refusal(409, code, message)
