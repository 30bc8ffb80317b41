"""Runs a function on untrusted bytes in a confined child, with limits on time and memory."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import TypeVar, cast

from preflight.platform import serial
from preflight.platform.failures import ScanFailure, cancelled
from preflight.platform.sandbox.launching import START_SECONDS, ForkServer
from preflight.platform.sandbox.protocol import Order, Reply, Workspace

log = logging.getLogger(__name__)
T = TypeVar("T")
MAX_REPLY_BYTES = 512 << 20
MAX_OUTCOME_BYTES = 1 << 20


class Sandbox:
    """Safe to share between threads.

    With `reuse_children`, a child goes on to further calls. That saves a fork and keeps its caches warm, but one
    document could then reach the next, so it is only for the documents of one user.
    """

    def __init__(
        self, server: ForkServer, *, reuse_children: bool = False, seconds: int = 300, memory_mb: int = 3072
    ) -> None:
        self.server = server
        self._reuse_children = reuse_children
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._idle: list[tuple[socket.socket, int]] = []

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()
        self.server.close()

    def call(
        self,
        function: str,
        data: bytes,
        *arguments: object,
        returns: type[T],
        cancel: threading.Event | None = None,
        workspace: Workspace | None = None,
    ) -> T:
        """Calls `module:name` with the data and arguments. Its parameters need type annotations."""
        _, body = self._exchange(function, data, arguments, cancel, workspace)
        try:
            return cast("T", body) if returns is bytes else serial.decode(body, returns)
        except serial.DecodeError as error:
            raise _crashed("its answer could not be read") from error

    def layers(self) -> list[str]:
        """The protections that this kernel really gives a child."""
        return self._exchange("binascii:hexlify", b"", (), None)[0].layers

    def _exchange(
        self,
        function: str,
        data: bytes,
        arguments: Sequence[object],
        cancel: threading.Event | None,
        workspace: Workspace | None = None,
    ) -> tuple[Reply, bytes]:
        encoded = [serial.encode(argument).decode() for argument in arguments]
        limits = self._seconds, self._memory_mb << 20
        order = Order(function, encoded, len(data), *limits, self._reuse_children, workspace)
        channel, child = self._child()
        with ExitStack() as ending:
            ending.enter_context(channel)
            try:
                channel.settimeout(START_SECONDS)
                channel.sendall(serial.encode(order) + b"\n")
                if data:  # With none, the child may have answered and gone by now.
                    channel.sendall(data)
                outcome, body = self._receive(channel, cancel)
            except (OSError, EOFError, serial.DecodeError) as error:
                raise _crashed("its process died") from error
            except BaseException:
                # The channel is still open, so the id is still the child's.
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
                raise
            if outcome.stays and self._reuse_children:
                ending.pop_all()
                self._idle.append((channel, child))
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

    def _receive(self, channel: socket.socket, cancel: threading.Event | None) -> tuple[Reply, bytes]:
        deadline, reply, outcome = time.monotonic() + self._seconds, bytearray(), None
        channel.settimeout(0.1)
        while not (cancel and cancel.is_set()):
            if time.monotonic() > deadline:
                raise ScanFailure(
                    "timed_out",
                    "scan_timeout",
                    f"Reading the document took more than {self._seconds} seconds. Split it into parts, or raise "
                    "PREFLIGHT_DOCUMENT_SECONDS.",
                )
            with suppress(TimeoutError):
                if not (chunk := channel.recv(1 << 18)):
                    raise EOFError
                reply += chunk
            if outcome is None and (end := reply.find(b"\n")) >= 0:
                outcome = serial.decode(bytes(reply[:end]), Reply)
                del reply[: end + 1]
            if outcome.size > MAX_REPLY_BYTES if outcome else len(reply) > MAX_OUTCOME_BYTES:
                raise _crashed("its answer was too large")
            if outcome and len(reply) >= outcome.size:
                return outcome, bytes(reply)
        raise cancelled()

    def _child(self) -> tuple[socket.socket, int]:
        with suppress(IndexError):
            while True:
                channel, child = self._idle.pop()
                if _is_waiting(channel):
                    return channel, child
                channel.close()
        if forked := self.server.fork():
            return forked
        raise ScanFailure(
            "engine_failed", "engine_unavailable", "The document sandbox did not start. Run `preflight doctor`."
        )


def _is_waiting(channel: socket.socket) -> bool:
    """An idle child says nothing. One that was killed meanwhile must not cost the next document its result."""
    channel.setblocking(False)
    try:
        channel.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _crashed(cause: str) -> ScanFailure:
    return ScanFailure(
        "engine_failed",
        "engine_crashed",
        f"The engine stopped on this document ({cause}), so there is no result. Save the document again from its "
        "source application; if that does not help, report the bug.",
    )
