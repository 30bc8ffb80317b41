"""Sends one request until it is answered for good."""

import random
import time
import uuid
from collections.abc import Mapping
from typing import Any

import httpx

from preflight import __version__
from preflight.client.errors import ApiError, Unreachable, error_of

FIRST_CONTACT_TRIES = 3
LONGEST_BACKOFF_SECONDS = 15


class Transport:
    def __init__(self, base_url: str, api_key: str, timeout: float, patience: float) -> None:
        headers = {"Authorization": f"Bearer {api_key}", "User-Agent": f"preflight-client/{__version__}"}
        self._http = httpx.Client(base_url=base_url, headers=headers, timeout=timeout)
        self._patience = patience
        self._has_answered = False

    def close(self) -> None:
        self._http.close()

    def send(
        self, method: str, path: str, headers: Mapping[str, str] | None = None, **arguments: Any
    ) -> httpx.Response:
        """Every repeat carries the same idempotency key, so the work is done once."""
        sent = {"Idempotency-Key": str(uuid.uuid4())} if method in ("POST", "PUT") else {}
        request = self._http.build_request(method, path, headers=sent | dict(headers or {}), **arguments)
        give_up_at, tries = time.monotonic() + self._patience, 0
        while True:
            tries += 1
            pause = min(0.25 * 2 ** min(tries, 10), LONGEST_BACKOFF_SECONDS)
            try:
                return self._attempt(request)
            except ApiError as error:
                pause = error.retry_after or pause
                if not _passes(error) or time.monotonic() + pause > give_up_at:
                    raise
            except httpx.TransportError as error:
                # A server that has never answered is more likely a wrong address than a restart.
                if time.monotonic() + pause > give_up_at or (tries >= FIRST_CONTACT_TRIES and not self._has_answered):
                    address = self._http.base_url.copy_with(userinfo=b"")
                    raise Unreachable(f"No answer from {address} ({error}). Check that the service runs.") from error
            time.sleep(pause * random.uniform(1, 1.25))

    def _attempt(self, request: httpx.Request) -> httpx.Response:
        response = self._http.send(request)
        self._has_answered = True
        if not response.is_success:
            raise error_of(response)
        return response


def _passes(error: ApiError) -> bool:
    """True of what waiting can mend."""
    if error.status == 409:
        return error.retry_after is not None
    return error.status in (429, 502, 503, 504) and error.code != "quota_exceeded"
