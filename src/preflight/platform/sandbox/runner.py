"""Runs a function on untrusted bytes in a confined child, with limits on time and memory."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar, cast

from preflight.platform import serial
from preflight.platform.failures import ScanFailure, cancelled
from preflight.platform.sandbox.protocol import Order, Outcome

log = logging.getLogger(__name__)
T = TypeVar("T")
MAX_REPLY_BYTES = 512 << 20
START_SECONDS = 120


class Sandbox:
    """Safe to share between threads. `preload` names the modules that children find already imported."""

    def __init__(self, preload: Sequence[str] = (), *, seconds: int = 300, memory_mb: int = 3072) -> None:
        self._preload = preload
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._lock = threading.Lock()
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(self) -> None:
        """Optional: lets the parsers load while the caller does something else."""
        with self._lock:
            self._control()

    def close(self) -> None:
        with self._lock:
            self._stop_server()

    def call(
        self, function: str, data: bytes, *arguments: object, returns: type[T], cancel: threading.Event | None = None
    ) -> T:
        """Calls `module:name` with the data and arguments. Its parameters need type annotations."""
        _, body = self._exchange(function, data, arguments, cancel)
        try:
            return cast("T", body) if returns is bytes else serial.decode(body, returns)
        except serial.DecodeError as error:
            raise _crashed("its answer could not be read") from error

    def layers(self) -> list[str]:
        """The protections that this kernel really gives a child."""
        return self._exchange("binascii:hexlify", b"", (), None)[0].layers

    def _exchange(
        self, function: str, data: bytes, arguments: Sequence[object], cancel: threading.Event | None
    ) -> tuple[Outcome, bytes]:
        encoded = [serial.encode(argument).decode() for argument in arguments]
        order = Order(function, encoded, len(data), self._seconds, self._memory_mb << 20)
        channel, child = self._fork()
        with channel:
            try:
                channel.sendall(serial.encode(order) + b"\n")
                if data:  # With none, the child may have answered and gone by now.
                    channel.sendall(data)
                head, _, body = self._receive(channel, cancel).partition(b"\n")
                outcome = serial.decode(head, Outcome)
            except (OSError, serial.DecodeError) as error:
                raise _crashed("its process died") from error
            except BaseException:
                # The channel is still open, so the id is still the child's.
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
                raise
        if outcome.failure:
            raise ScanFailure(*outcome.failure)
        if outcome.out_of_memory:
            raise ScanFailure(
                "engine_failed",
                "engine_out_of_memory",
                f"Reading the document took more than {self._memory_mb} MB. Split it into parts, or raise "
                "PREFLIGHT_DOCUMENT_MEMORY_MB.",
            )
        if outcome.crash:
            log.error("%s broke. Please report this:\n%s", function, outcome.traceback)
            raise _crashed(outcome.crash)
        return outcome, body

    def _receive(self, channel: socket.socket, cancel: threading.Event | None) -> bytes:
        deadline, reply = time.monotonic() + self._seconds, bytearray()
        channel.settimeout(0.1)
        while not (cancel and cancel.is_set()):
            if time.monotonic() > deadline:
                raise ScanFailure(
                    "timed_out",
                    "scan_timeout",
                    f"Reading the document took more than {self._seconds} seconds. Split it into parts, or raise "
                    "PREFLIGHT_DOCUMENT_SECONDS.",
                )
            if len(reply) > MAX_REPLY_BYTES:
                raise _crashed("its answer was too large")
            with suppress(TimeoutError):
                if not (chunk := channel.recv(1 << 20)):
                    return bytes(reply)
                reply += chunk
        raise cancelled()

    def _fork(self) -> tuple[socket.socket, int]:
        # A server that has just died takes the first socket with it.
        for _ in range(2):
            ours, theirs = socket.socketpair()
            ours.settimeout(START_SECONDS)
            # On macOS, a socket that is closed while it is being passed may arrive dead. So `theirs` stays open
            # there until the child has answered. Elsewhere, closing it is how we learn that the server has died.
            with suppress(OSError), theirs:
                with self._lock:
                    socket.send_fds(self._control(), [b"."], [theirs.fileno()])
                if sys.platform != "darwin":
                    theirs.close()
                if child := ours.recv(4):
                    return ours, int.from_bytes(child)
            ours.close()
            time.sleep(0.1)
        raise ScanFailure(
            "engine_failed", "engine_unavailable", "The document sandbox did not start. Run `preflight doctor`."
        )

    def _control(self) -> socket.socket:
        if self._server is None or self._server[0].poll() is not None:
            self._stop_server()
            ours, theirs = socket.socketpair()
            with theirs:
                command = [sys.executable, "-P", "-m", "preflight.platform.sandbox.server", str(theirs.fileno())]
                process = subprocess.Popen(
                    [*command, *self._preload],
                    env=_environment(),
                    cwd="/",
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    # Parsers' warnings quote documents.
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            self._server = process, ours
        return self._server[1]

    def _stop_server(self) -> None:
        if self._server:
            process, control = self._server
            control.close()
            process.kill()
            process.wait()
            self._server = None


def _environment() -> dict[str, str]:
    """No secret of the service's reaches the children."""
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if name in os.environ}
    paths = os.pathsep.join(os.path.realpath(entry) for entry in sys.path)
    return kept | {"PYTHONPATH": paths, "PYTHONUTF8": "1", "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


def _crashed(cause: str) -> ScanFailure:
    return ScanFailure(
        "engine_failed",
        "engine_crashed",
        f"The engine stopped on this document ({cause}), so there is no result. Save the document again from its "
        "source application; if that does not help, report the fault.",
    )
