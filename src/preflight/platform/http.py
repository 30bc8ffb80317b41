"""What outbound requests need beyond the egress guard."""

import hashlib
import re
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

from preflight.platform import clock

_POLL_SECONDS = 0.2
_STRONG_ETAG = re.compile(r'"[!#-~]{1,200}"')
# As nginx, Apache and IIS write a date with a size or a counter.
_DATED_ETAG = re.compile(r'"[0-9a-f]{1,16}([-:][0-9a-f]{1,16}){1,2}(-gzip|-br)?"')
_TREATMENT = (
    "content-type",
    "content-language",
    "x-content-type-options",
    "content-security-policy",
    "x-frame-options",
    "access-control-allow-origin",
    "cross-origin-resource-policy",
    "cross-origin-embedder-policy",
    "link",
    "refresh",
)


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


def etag_in(headers: Mapping[str, str]) -> str | None:
    """Of a response whose header names are in lower case, if it vouches for the bytes.

    A weak one does not. Neither does one that the server has made of the file's date, as most do for static files."""
    etag = headers.get("etag", "")
    if not _STRONG_ETAG.fullmatch(etag) or _DATED_ETAG.fullmatch(etag):
        return None
    try:
        modified = parsedate_to_datetime(headers.get("last-modified", "")).timestamp()
    except (ValueError, OverflowError):
        return etag
    numbers = [int(each, 16) for each in re.findall("[0-9a-fA-F]+", etag)] + list(map(int, re.findall(r"\d+", etag)))
    return None if any(abs(each // 1000**power - modified) <= 1 for each in numbers for power in range(4)) else etag


def treatment_of(headers: Mapping[str, str]) -> str:
    """A digest of the headers that change what a browser makes of the same bytes."""
    # The browser joins a repeated header with a line break, and our client with a comma.
    values = (headers.get(name, "").replace("\n", ", ") for name in _TREATMENT)
    return hashlib.sha256("\n".join(values).encode(errors="replace")).hexdigest()
