"""A SOCKS5 proxy that holds a browser to a policy.

A browser hands it every connection by name, whatever made it: a redirect, a frame, a worker or a WebSocket.
"""

import contextlib
import selectors
import socket
import threading
from collections.abc import Callable

from preflight.platform.egress.policy import EgressBlocked, EgressPolicy

_CONNECT_SECONDS = 15
_MAX_CONNECTIONS = 512
_MAX_REMEMBERED_FAILURES = 1000
_GRANTED, _REFUSED = (bytes([5, status, 0, 1, 0, 0, 0, 0, 0, 0]) for status in (0, 2))


def _read(connection: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (part := connection.recv(size - len(data))):
            raise ConnectionError("closed during the handshake")
        data += part
    return data


def _read_target(client: socket.socket) -> tuple[str, int]:
    version, methods = _read(client, 2)
    if version != 5:
        raise ConnectionError("not SOCKS5")
    _read(client, methods)
    client.sendall(b"\x05\x00")
    _, command, _, address_type, length = _read(client, 5)
    if (command, address_type) != (1, 3):
        raise ConnectionError("only CONNECT by name is served")
    target = _read(client, length + 2)
    return target[:-2].decode("ascii", "replace").strip("[]"), int.from_bytes(target[-2:], "big")


class GuardProxy:
    """`local_hosts` maps made-up host names to functions that answer their connections in this process."""

    def __init__(self, policy: EgressPolicy) -> None:
        self.local_hosts: dict[str, Callable[[socket.socket], None]] = {}
        self.policy = policy
        self._failures: dict[tuple[str, int], EgressBlocked | OSError] = {}
        self._clients: set[socket.socket] = set()
        self._lock = threading.Lock()
        self.sealed = False
        self._closed = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self._address = self._listener.getsockname()
        self.url = f"socks5://127.0.0.1:{self._address[1]}"
        threading.Thread(target=self._accept, name="egress-proxy", daemon=True).start()

    def failure(self, host: str, port: int) -> EgressBlocked | OSError | None:
        """Why the last connection to this target was not made. A browser reports all causes alike."""
        return self._failures.get((host, port))

    def seal(self) -> None:
        """From now on no byte goes out. Connections stay open, so a page sees a slow network and no error."""
        self.sealed = True

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        # Closing a listener does not wake its `accept` on every system; a connection does.
        with contextlib.suppress(OSError):
            socket.create_connection(self._address, timeout=1).close()
        with self._lock:
            for client in self._clients:
                with contextlib.suppress(OSError):
                    client.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with self._listener:
            while not self._closed.is_set():
                try:
                    client, _ = self._listener.accept()
                except OSError:
                    self._closed.wait(0.1)  # out of file descriptors, for now
                    continue
                with self._lock:
                    if self._closed.is_set() or len(self._clients) >= _MAX_CONNECTIONS:
                        client.close()
                        continue
                    self._clients.add(client)
                threading.Thread(target=self._serve, args=(client,), name="egress-tunnel", daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client:
            try:
                with contextlib.suppress(OSError):
                    self._tunnel(client)
            finally:
                with self._lock:
                    self._clients.discard(client)

    def _tunnel(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.settimeout(_CONNECT_SECONDS)
        host, port = _read_target(client)
        client.settimeout(None)
        if answer := self.local_hosts.get(host):
            client.sendall(_GRANTED)
            answer(client)
        elif self.sealed:
            self._closed.wait()
        elif upstream := self._connect(host, port):
            with upstream:
                client.sendall(_GRANTED)
                self._relay(client, upstream)
        else:
            client.sendall(_REFUSED)

    def _connect(self, host: str, port: int) -> socket.socket | None:
        try:
            upstream = self.policy.connect(host, port, _CONNECT_SECONDS)
        except (EgressBlocked, OSError) as error:
            with self._lock:
                self._failures[host, port] = error.with_traceback(None)
                if len(self._failures) > _MAX_REMEMBERED_FAILURES:
                    del self._failures[next(iter(self._failures))]
            return None
        with self._lock:
            self._failures.pop((host, port), None)
        upstream.settimeout(60)
        return upstream

    def _relay(self, client: socket.socket, upstream: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(client, selectors.EVENT_READ, (client, upstream))
            selector.register(upstream, selectors.EVENT_READ, (upstream, client))
            while True:
                for key, _ in selector.select():
                    source, sink = key.data
                    if not (data := source.recv(1 << 17)):
                        return
                    if not (self.sealed and sink is upstream):
                        sink.sendall(data)
