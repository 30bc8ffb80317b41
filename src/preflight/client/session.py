"""A key's requests to one service, on which all of the client's calls rest."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import msgspec

from preflight.client.errors import PreflightError
from preflight.client.transport import Transport
from preflight.standards.selectors import with_version


@dataclass(frozen=True, slots=True)
class Identity:
    organization_id: str
    project_id: str
    scopes: list[str]
    environments: list[str]
    allowed_retentions: list[str]
    keeps_files: bool


class Session:
    def __init__(
        self,
        base_url: str,
        api_key: str | None = None,
        *,
        environment: str | None = None,
        timeout: float = 120,
        patience: float = 600,
    ) -> None:
        key = (api_key or os.environ.get("PREFLIGHT_API_KEY", "")).strip()
        if not (key and key.isascii() and key.isprintable()):
            raise PreflightError("There is no API key. Set PREFLIGHT_API_KEY to one that starts with ap_.")
        if not base_url.startswith(("http://", "https://")):
            raise PreflightError("The service's address must start with http:// or https://.")
        self.environment = environment or ("production" if key.startswith("ap_live_") else "test")
        self._transport = Transport(base_url, key, timeout, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    @cached_property
    def me(self) -> Identity:
        return msgspec.convert(self.request("GET", "/v1/me"), Identity)

    def request(
        self, method: str, path: str, body: object = None, *, idempotency_key: str | None = None, **query: Any
    ) -> Any:
        """Any JSON route, with the client's retries and errors."""
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else None
        given = {name: value for name, value in query.items() if value is not None}
        response = self._transport.send(method, path, headers, json=body, params=given or None)
        try:
            return response.json() if response.content else None
        except ValueError as error:
            raise PreflightError("The answer is not JSON. Check that the address is that of Preflight.") from error

    def iterate(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        """Every item of any list route, fetched a page at a time."""
        query = {"limit": 100} | query
        while True:
            page = self.request("GET", path, **query)
            yield from page["data"]
            if not (cursor := page.get("next_cursor")):
                return
            query["cursor"] = cursor

    def scan_request(self, asset: Mapping[str, Any], profiles: Sequence[str]) -> dict[str, Any]:
        selectors = list(map(with_version, profiles))
        return {
            "project_id": self.me.project_id,
            "environment": self.environment,
            "asset": asset,
            "profiles": selectors,
        }
