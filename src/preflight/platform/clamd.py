"""ClamAV's INSTREAM command. The kept clients are GPL."""

import gzip
import io
import socket
import struct
from typing import IO, Literal
from urllib.parse import urlsplit

Verdict = Literal["clean", "infected", "failed", "unavailable"]
SECONDS = 180
# Debian's MaxFileSize. Past its limits clamd answers OK without reading, unless AlertExceedsMax is on.
STOCK_LIMIT_BYTES = 25 << 20
_EXCEEDED = b"Heuristics.Limits.Exceeded"


def scan_for_malware(address: str, file: IO[bytes]) -> Verdict:
    """`address` is a socket's path, `unix:///path`, `host:port` or `tcp://host:port`."""
    sent_whole, reply = _ask(address, file)
    if reply.endswith(b" FOUND") and _EXCEEDED not in reply:
        return "infected"
    if not reply:
        return "unavailable"
    believable = sent_whole and (file.tell() < STOCK_LIMIT_BYTES or admits_its_limits(address))
    return "clean" if believable and reply == b"stream: OK" else "failed"


def admits_its_limits(address: str) -> bool:
    """Whether AlertExceedsMax is on, which only its answer to a file past one of its limits can tell."""
    nested = b"Preflight asks whether limits are reported."
    for _ in range(300):
        nested = gzip.compress(nested, mtime=0)
    return _EXCEEDED in _ask(address, io.BytesIO(nested))[1]


def _ask(address: str, file: IO[bytes]) -> tuple[bool, bytes]:
    try:
        with _connect(address) as connection:
            return _send(connection, file), connection.recv(4096).rstrip(b"\0\n")
    except (OSError, ValueError):
        return False, b""


def _connect(address: str) -> socket.socket:
    path = address.removeprefix("unix://").removeprefix("unix:")
    if path != address or path.startswith(("/", ".")):
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(path)
        except OSError:
            connection.close()
            raise
    else:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        connection = socket.create_connection((parts.hostname, parts.port or 3310), timeout=5)
    connection.settimeout(SECONDS)
    return connection


def _send(connection: socket.socket, file: IO[bytes]) -> bool:
    try:
        connection.sendall(b"zINSTREAM\0")
        while chunk := file.read(1 << 18):
            connection.sendall(struct.pack("!I", len(chunk)) + chunk)
        connection.sendall(bytes(4))
    except ConnectionError:
        return False  # clamd hangs up at its size limit, and its reply says so.
    return True
