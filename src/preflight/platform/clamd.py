"""ClamAV's INSTREAM command. The kept clients are GPL."""

import socket
import struct
from typing import IO, Literal
from urllib.parse import urlsplit

Verdict = Literal["clean", "infected", "failed", "unavailable"]
SECONDS = 180


def scan_for_malware(address: str, file: IO[bytes]) -> Verdict:
    """`address` is a socket's path, `unix:///path`, `host:port` or `tcp://host:port`."""
    try:
        with _connect(address) as connection:
            sent_whole = _send(connection, file)
            reply = connection.makefile("rb").read(4096).rstrip(b"\0\n")
    except (OSError, ValueError):
        return "unavailable"
    if reply.endswith(b" FOUND") and b"Heuristics.Limits.Exceeded" not in reply:
        return "infected"
    if not reply:
        return "unavailable"
    return "clean" if sent_whole and reply == b"stream: OK" else "failed"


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
