"""Runs a function on untrusted bytes in a confined child, with limits on time and memory."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields, is_dataclass, replace
from math import ceil
from typing import Any, TypeVar, cast

from preflight.platform import serial
from preflight.platform.content import Content, Mapped, gathered
from preflight.platform.failures import ScanFailure, cancelled
from preflight.platform.progress import report_pages
from preflight.platform.sandbox.launching import START_SECONDS, ForkServer
from preflight.platform.sandbox.protocol import Order, Reply, Workspace

log = logging.getLogger(__name__)
T = TypeVar("T")
MAX_REPLY_BYTES = 512 << 20
MAX_OUTCOME_BYTES = 1 << 20
MAX_FILE_BYTES = 1 << 30
# The limit of time holds for each so many pages.
PAGES_A_TERM, MAX_TERMS = 500, 6


class Sandbox:
    """Safe to share between threads.

    With `reuse_children`, a child goes on to further calls. That saves a fork and keeps its caches warm, but one
    document could then reach the next, so it is only for the documents of one user.
    """

    def __init__(
        self, server: ForkServer, *, reuse_children: bool = False, seconds: int = 300, memory_mb: int = 4096
    ) -> None:
        self.server = server
        self._reuse_children = reuse_children
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._idle: list[tuple[socket.socket, int]] = []

    def close(self) -> None:
        self._end_children()
        self.server.close()

    @contextmanager
    def for_one_user(self) -> Iterator["Sandbox"]:
        """One whose children are reused until the block ends, for many small calls."""
        own = Sandbox(self.server, reuse_children=True, seconds=self._seconds, memory_mb=self._memory_mb)
        try:
            yield own
        finally:
            own._end_children()

    def _end_children(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()

    def call(
        self,
        function: str,
        data: Content,
        *arguments: object,
        returns: type[T],
        cancel: threading.Event | None = None,
        workspace: Workspace | None = None,
    ) -> T:
        """Calls `module:name` with the data and arguments. Its parameters need type annotations.

        A large file is handed over unread, if it is the data or a member of the first argument.
        """
        outcome, body, file = self._exchange(function, data, arguments, cancel, workspace)
        try:
            result: Any = body if returns is bytes else serial.decode(body, returns)
            return cast("T", _with_file(result, outcome.file_member, file) if outcome.file_member else result)
        except serial.DecodeError as error:
            raise _crashed("its answer could not be read") from error

    def layers(self) -> list[str]:
        """The protections that this kernel really gives a child."""
        return self._exchange("binascii:hexlify", b"", (), None)[0].layers

    def _exchange(
        self,
        function: str,
        data: Content,
        arguments: Sequence[object],
        cancel: threading.Event | None,
        workspace: Workspace | None = None,
    ) -> tuple[Reply, bytes, Content]:
        mapped = {"": data} if isinstance(data, Mapped) else {}
        if members := _mapped_members(arguments):
            arguments = [replace(cast("Any", arguments[0]), **dict.fromkeys(members, b"")), *arguments[1:]]
        mapped, sent = mapped | members, data if isinstance(data, bytes) else b""
        encoded = [serial.encode(argument).decode() for argument in arguments]
        # A mapped file takes addresses and no memory.
        limits = self._seconds * MAX_TERMS, (self._memory_mb << 20) + sum(map(len, mapped.values()))
        order = Order(
            function, encoded, len(sent), *limits, self._reuse_children and not mapped, workspace, list(mapped)
        )
        channel, child = self._child([each.descriptor for each in mapped.values()])
        with ExitStack() as ending:
            ending.enter_context(channel)
            try:
                channel.settimeout(START_SECONDS)
                channel.sendall(serial.encode(order) + b"\n")
                if sent:  # With none, the child may have answered and gone by now.
                    channel.sendall(sent)
                outcome, body, file = self._receive(channel, cancel)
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
        return outcome, body, file

    def _receive(self, channel: socket.socket, cancel: threading.Event | None) -> tuple[Reply, bytes, Content]:
        """The last reply with its body, and the file that came before them."""
        last: list[tuple[Reply, bytes]] = []

        def pieces() -> Iterator[bytes]:
            size = 0
            for outcome, body in self._replies(channel, cancel):
                if outcome.is_last:
                    last.append((outcome, body))
                    return
                if (size := size + len(body)) > MAX_FILE_BYTES:
                    raise _crashed("its answer was too large")
                yield body

        file = gathered(pieces())
        return *last[0], file

    def _replies(self, channel: socket.socket, cancel: threading.Event | None) -> Iterator[tuple[Reply, bytes]]:
        started, seconds, reply, outcome = time.monotonic(), self._seconds, bytearray(), None
        channel.settimeout(0.1)
        while not (cancel and cancel.is_set()):
            if time.monotonic() > started + seconds:
                raise ScanFailure(
                    "timed_out",
                    "scan_timeout",
                    f"Reading the document took more than {seconds} seconds. Split it into parts, or raise "
                    "PREFLIGHT_DOCUMENT_SECONDS.",
                )
            if outcome is None and (end := reply.find(b"\n")) >= 0:
                outcome = serial.decode(bytes(reply[:end]), Reply)
                del reply[: end + 1]
            if not 0 <= outcome.size <= MAX_REPLY_BYTES if outcome else len(reply) > MAX_OUTCOME_BYTES:
                raise _crashed("its answer was too large")
            if outcome and len(reply) >= outcome.size:
                if progress := outcome.progress:
                    seconds = max(seconds, self._seconds * min(ceil(progress.pages / PAGES_A_TERM), MAX_TERMS))
                    report_pages(progress.activity, progress.pages_done, progress.pages)
                body = bytes(memoryview(reply)[: outcome.size])
                del reply[: outcome.size]
                yield outcome, body
                outcome = None
                continue
            with suppress(TimeoutError):
                if not (chunk := channel.recv(1 << 18)):
                    raise EOFError
                reply += chunk
        raise cancelled()

    def _child(self, descriptors: list[int]) -> tuple[socket.socket, int]:
        """Only a new one can take descriptors."""
        with suppress(IndexError):
            while not descriptors:
                channel, child = self._idle.pop()
                if _is_waiting(channel):
                    return channel, child
                channel.close()
        if forked := self.server.fork():
            with suppress(OSError):  # That it has died shows at the order.
                socket.send_fds(forked[0], [b" "], descriptors) if descriptors else forked[0].sendall(b" ")
            return forked
        raise ScanFailure(
            "engine_failed", "engine_unavailable", "The document sandbox did not start. Run `preflight doctor`."
        )


def _mapped_members(arguments: Sequence[object]) -> dict[str, Mapped]:
    members = fields(arguments[0]) if arguments and is_dataclass(arguments[0]) else ()
    return {each.name: value for each in members if isinstance(value := getattr(arguments[0], each.name), Mapped)}


def _with_file(record: Any, member: str, file: Content) -> Any:
    """The child is not trusted to name a member that holds a file."""
    if (
        not is_dataclass(record)
        or not any(each.name == member for each in fields(record))
        or getattr(record, member) != b""
    ):
        raise _crashed("its answer could not be read")
    return replace(cast("Any", record), **{member: file})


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
