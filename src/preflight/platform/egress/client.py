"""The HTTP client for everything but the browser."""

from collections.abc import Iterable

import httpcore
import httpx
from httpcore._backends.sync import SyncStream

from preflight import __version__
from preflight.platform.egress.policy import EgressPolicy

USER_AGENT = f"Preflight/{__version__}"


class _GuardedBackend(httpcore.NetworkBackend):
    def __init__(self, policy: EgressPolicy) -> None:
        self._policy = policy

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        try:
            return SyncStream(self._policy.connect(host, port, timeout))
        except TimeoutError as error:
            raise httpcore.ConnectTimeout(str(error)) from error
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error


class _GuardedTransport(httpx.HTTPTransport):
    def __init__(self, policy: EgressPolicy) -> None:
        # httpx has no argument for a network backend, so the pool is built here.
        self._policy = policy
        self._pool = httpcore.ConnectionPool(
            ssl_context=httpx.create_ssl_context(), keepalive_expiry=5, network_backend=_GuardedBackend(policy)
        )

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        self._policy.check_url(str(request.url), resolve=False)
        return super().handle_request(request)


def guarded_client(policy: EgressPolicy, *, timeout: float) -> httpx.Client:
    """Its requests raise EgressBlocked for a refused target. It follows no redirect and uses no proxy."""
    return httpx.Client(
        transport=_GuardedTransport(policy),
        timeout=timeout,
        follow_redirects=False,
        trust_env=False,
        headers={"User-Agent": USER_AGENT},
    )
