"""What the sandbox's tests run inside it."""

import mmap
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from preflight.platform.content import Content, Mapped
from preflight.platform.progress import report_pages


def connect(data: bytes, port: int) -> bool:
    try:
        socket.create_connection(("127.0.0.1", port), timeout=2).close()
    except OSError:
        return False
    return True


def read(data: bytes, path: str) -> bool:
    try:
        return bool(Path(path).read_bytes())
    except OSError:
        return False


def write(data: bytes, path: str) -> bool:
    try:
        Path(path).touch()
    except OSError:
        return False
    return True


def variables(data: bytes) -> list[str]:
    return list(os.environ)


def hang(data: bytes) -> None:
    time.sleep(60)


def hoard(data: bytes) -> int:
    return len(bytearray(2 << 30))


def die(data: bytes) -> None:
    os._exit(1)


def throw(data: bytes) -> None:
    raise ValueError(data)


def process_id(_: bytes, megabytes: int) -> int:
    b"." * (megabytes << 20)
    return os.getpid()


def has_loaded(_: bytes, module: str) -> bool:
    return module in sys.modules


def start_things(_: bytes) -> list[str]:
    """Names those that it could start."""
    started = []
    thread = threading.Thread(target=started.append, args=["thread"])
    thread.start()
    thread.join()
    with suppress(OSError):
        if os.fork() == 0:
            os._exit(0)
        started.append("process")
    return started


def spoil(data: Content) -> bool:
    assert isinstance(data, Mapped)
    try:
        mmap.mmap(data.descriptor, 0)[0] = 1
    except OSError:
        return False
    return True


def read_slowly(data: bytes, pages: int) -> bool:
    for done in range(4):
        report_pages("reading", done, pages)
        time.sleep(0.4)
    return True
