"""What outbound requests need beyond the egress guard."""

import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from preflight.platform import clock

_POLL_SECONDS = 0.2


@contextmanager
def total_deadline(seconds: float, cancel: threading.Event | None = None) -> Iterator[dict[str, Any]]:
    """Gives httpx `extensions` that cut a new connection when the time is up, or `cancel` is set.

    httpx times each read, so a server that drips bytes could hold a request for ever.
    """
    sockets: list[socket.socket] = []
    expired, done = threading.Event(), threading.Event()

    def cut() -> None:
        expired.set()
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def trace(event: str, info: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            # A copy, since TLS takes the original over.
            sockets.append(info["return_value"].get_extra_info("socket").dup())
            if expired.is_set():
                cut()

    def watch(end: float) -> None:
        while not done.wait(min(_POLL_SECONDS, end - time.monotonic())):
            if time.monotonic() >= end or (cancel and cancel.is_set()):
                cut()
                return

    threading.Thread(target=watch, args=(time.monotonic() + seconds,), daemon=True).start()
    try:
        yield {"trace": trace}
        if expired.is_set():
            # A body that ends where its connection does looks whole.
            raise TimeoutError
    finally:
        done.set()
        for each in sockets:
            each.close()


def retry_after_seconds(header: str | None) -> float | None:
    """The header holds seconds or a date."""
    if header and header.strip().isdecimal():
        return float(header)
    try:
        return max((parsedate_to_datetime(header or "") - clock.now()).total_seconds(), 0)
    except (ValueError, TypeError, OverflowError):
        return None


def validators_in(headers: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The ETag and the Last-Modified of a response whose header names are in lower case.

    A time counts in whole seconds, so one that has only just passed may yet stand for a second change."""
    modified = headers.get("last-modified")
    try:
        age = parsedate_to_datetime(headers.get("date", "")) - parsedate_to_datetime(modified or "")
    except (ValueError, TypeError):
        age = timedelta()
    etag = headers.get("etag", "")
    return (
        etag if etag and etag.isascii() and etag.isprintable() else None,
        modified if age.total_seconds() > 1 else None,
    )
