"""Decides which hosts may be reached, and opens the connections."""

import re
import socket
import time
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

import idna

from preflight.platform.egress.addresses import Address, is_public, literal_address, unwrapped

DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))


class EgressBlocked(Exception):
    """The policy refuses a target. The message names the host, never the rest of the URL."""


def normal_host(host: str) -> str:
    """Lower-case ASCII with no final dot; an address in its usual spelling. Raises ValueError."""
    host = host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()
    host = host.removesuffix(".")
    if address := literal_address(host):
        return str(address)
    if len(host) > 253 or not _HOST_NAME.fullmatch(host) or host.rpartition(".")[2].isdigit():
        raise ValueError("not a host name")
    return host


def _host_and_port(entry: str) -> tuple[str, int | None]:
    if literal_address(entry):
        return normal_host(entry), None
    parts = urlsplit(f"//{entry}")
    if parts.netloc != entry or "@" in entry or entry.endswith(":") or parts.port == 0:
        raise ValueError("not a host and port")
    return normal_host(parts.hostname or ""), parts.port


class EgressPolicy:
    """`allow` lists hosts, `host:port` pairs and CIDR blocks that may be reached although private.

    With `public` false nothing else may be, and other names are refused without a DNS look-up.
    """

    def __init__(self, allow: Sequence[str] = (), public: bool = True) -> None:
        self.allow = tuple(entry.strip() for entry in allow if entry.strip())
        self.public = public
        self._hosts: set[tuple[str, int | None]] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in self.allow:
            try:
                if "/" in entry:
                    self._networks.append(ip_network(entry, strict=False))
                else:
                    self._hosts.add(_host_and_port(entry))
            except ValueError as error:
                raise ValueError(
                    f"The allow list entry {entry!r} is not valid. Write a host (intranet.example.org), a host and "
                    "port (localhost:8080) or a CIDR block (10.0.0.0/8), with no scheme, path or wildcard."
                ) from error

    def check_url(self, url: str, resolve: bool = True) -> None:
        """Raises EgressBlocked. A name that does not resolve passes: fetching it will fail and say so."""
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port
        except ValueError as error:
            raise EgressBlocked("The URL's host or port is not valid.") from error
        if parts.scheme not in DEFAULT_PORTS or not host:
            raise EgressBlocked("Only http and https URLs with a host can be fetched.")
        if "\\" in parts.netloc:
            # Browsers read a backslash as a slash, and so would see another host.
            raise EgressBlocked("The URL's host is not valid: it holds a backslash.")
        try:
            self._addresses(host, DEFAULT_PORTS[parts.scheme] if port is None else port, resolve)
        except OSError:
            return

    def connect(self, host: str, port: int, timeout: float | None) -> socket.socket:
        """Connects to a checked address, so that a second DNS answer cannot redirect it."""
        addresses = self._addresses(host, port, resolve=True)
        deadline = None if timeout is None else time.monotonic() + timeout
        failure: OSError = TimeoutError("timed out")
        for tried, address in enumerate(addresses):
            connection = None
            try:
                connection = socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
                if deadline is not None:
                    # A dead first address must leave time for the others.
                    share = 1 if tried == len(addresses) - 1 else 2
                    connection.settimeout(max(deadline - time.monotonic(), 0.01) / share)
                connection.connect((str(address), port))
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return connection
            except OSError as error:
                if connection:
                    connection.close()
                failure = error if tried == 0 else failure
        raise failure

    def _addresses(self, host: str, port: int, resolve: bool) -> list[Address]:
        try:
            host = normal_host(host)
        except ValueError as error:
            raise EgressBlocked("The URL's host is not a valid name or address.") from error
        named = self._lists(host, port)
        literal = literal_address(host)
        if literal or host == "localhost" or host.endswith(".localhost"):
            candidates = (literal,) if literal else _LOOPBACK
            if permitted := [address for address in candidates if named or self._permits(address, port)]:
                return permitted
            raise self._refusal(host, port)
        if not named and not self.public:
            raise self._refusal(host, port)
        if not resolve:
            return []
        answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(unwrapped(ip_address(answer[4][0])) for answer in answers))
        if not named and not all(self._permits(address, port) for address in addresses):
            raise self._refusal(host, port)
        return addresses

    def _lists(self, host: str, port: int) -> bool:
        return (host, None) in self._hosts or (host, port) in self._hosts

    def _permits(self, address: Address, port: int) -> bool:
        listed = self._lists(str(address), port) or any(address in network for network in self._networks)
        return listed or (self.public and is_public(address))

    def _refusal(self, host: str, port: int) -> EgressBlocked:
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        cause = "is a private or reserved address" if self.public else "is not listed, and public hosts are turned off"
        return EgressBlocked(f"{target} {cause}. An operator can add it to the allow list.")
