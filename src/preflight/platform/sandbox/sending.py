"""What a child sends ahead of its answer: how far it is, and a large file, piece by piece."""

import io
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, is_dataclass, replace
from typing import IO, Any

from preflight.platform import serial
from preflight.platform.content import MAX_IN_MEMORY, PIECE_BYTES, pieces_of
from preflight.platform.progress import PageProgress, watching
from preflight.platform.sandbox.protocol import Reply

_QUIET_SECONDS = 0.25
_SENT = b"The caller has this file."


class Sender(io.RawIOBase):
    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._told_at, self._position = channel, time.monotonic(), 0

    def send(self, reply: Reply, body: bytes = b"") -> None:
        self._channel.sendall(serial.encode(replace(reply, size=len(body))) + b"\n")
        if body:  # With none, the caller may have gone by now.
            self._channel.sendall(body)

    def tell_progress(self, progress: PageProgress) -> None:
        if time.monotonic() - self._told_at > _QUIET_SECONDS:
            self._told_at = time.monotonic()
            self.send(Reply(is_last=False, progress=progress))

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        """pikepdf asks, though it never seeks."""
        return True

    def tell(self) -> int:
        return self._position

    def write(self, piece: Any) -> int:
        self.send(Reply(is_last=False), sent := bytes(piece[:PIECE_BYTES]))
        self._position += len(sent)
        return len(sent)

    def without_file(self, result: Any) -> tuple[Any, str | None]:
        """A record's large file is sent by itself, since JSON would take several copies of it. Also gives its name."""
        for each in fields(result) if is_dataclass(result) else ():
            value = getattr(result, each.name)
            if value is _SENT or (isinstance(value, bytes) and len(value) > MAX_IN_MEMORY):
                for piece in () if value is _SENT else pieces_of(value):
                    self.write(piece)
                return replace(result, **{each.name: b""}), each.name
        return result, None


_sender: ContextVar[Sender | None] = ContextVar("sender", default=None)


@contextmanager
def sending(sender: Sender) -> Iterator[None]:
    token = _sender.set(sender)
    try:
        with watching(sender.tell_progress):
            yield
    finally:
        _sender.reset(token)


def saved(save: Callable[[IO[bytes]], object]) -> bytes:
    """For a member of the record that a function returns, once in a call.

    In the sandbox the file goes to the caller as it is written, and what this gives only stands for it.
    """
    if (sender := _sender.get()) is None:
        save(whole := io.BytesIO())
        return whole.getvalue()
    save(buffered := io.BufferedWriter(sender, PIECE_BYTES))
    buffered.detach()
    return _SENT
