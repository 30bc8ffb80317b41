"""What the client raises."""

from typing import Any

import httpx


class PreflightError(Exception):
    """The base of all that the client raises."""


class Unreachable(PreflightError):
    """No answer came, however often the request was repeated."""


class WaitTimeout(PreflightError):
    """The work goes on in the service; only the waiting ended."""


class VerificationError(PreflightError):
    """A webhook, evidence or a download is not what its signature or digest says."""


class UploadRejected(PreflightError):
    """Intake refused the file. The message tells its author what to do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class ApiError(PreflightError):
    """The service refused a request. Give `request_id` to its operator."""

    def __init__(self, response: httpx.Response) -> None:
        try:
            error = dict(response.json()["error"])
        except (ValueError, KeyError, TypeError):
            error = {"message": f"The server answered {response.status_code}, and not as Preflight. Check its address."}
        self.status = response.status_code
        self.code: str = error.get("code", "service_unavailable")
        self.message: str = error.get("message", "")
        self.details: dict[str, Any] = error.get("details") or {}
        self.request_id: str | None = response.headers.get("X-Request-ID")
        wait = response.headers.get("Retry-After", "")
        self.retry_after = int(wait) if wait.isdecimal() else None
        super().__init__(f"{self.message} ({self.code}{f', request {self.request_id}' if self.request_id else ''})")


class InvalidRequest(ApiError):
    """400, 411, 413, 415 or 422: do not repeat it unchanged."""


class Unauthenticated(ApiError):
    """401."""


class Forbidden(ApiError):
    """403."""


class NotFound(ApiError):
    """404."""


class Conflict(ApiError):
    """409."""


class LimitReached(ApiError):
    """429."""


class Unavailable(ApiError):
    """5xx."""


def error_of(response: httpx.Response) -> ApiError:
    by_status = {401: Unauthenticated, 403: Forbidden, 404: NotFound, 409: Conflict, 429: LimitReached}
    return by_status.get(response.status_code, Unavailable if response.is_server_error else InvalidRequest)(response)
