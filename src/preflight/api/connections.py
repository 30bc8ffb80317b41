"""Closes connections whose request never ends. uvicorn only times the silence between requests."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

STALL_SECONDS = 30.0
# A body earns one more second for this many bytes, so that a slow line gets through and a drip does not.
BYTES_PER_SECOND = 500


class TimedProtocol(HttpToolsProtocol):
    _timer: asyncio.TimerHandle | None = None
    _deadline = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # Any byte ends uvicorn's own wait, even one that begins no request.
        if self._timer is None and (self.cycle is None or self.cycle.response_complete):
            self._start_timer()
        super().data_received(data)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._start_timer()

    def on_body(self, body: bytes) -> None:
        self._deadline = min(self._deadline + len(body) / BYTES_PER_SECOND, self.loop.time() + STALL_SECONDS)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._stop_timer()
        super().on_message_complete()

    def _start_timer(self) -> None:
        self._stop_timer()
        self._deadline = self.loop.time() + STALL_SECONDS
        self._timer = self.loop.call_at(self._deadline, self._check)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _check(self) -> None:
        if self.flow.read_paused:  # It is we who are slow.
            self._start_timer()
        elif self.loop.time() < self._deadline:
            self._timer = self.loop.call_at(self._deadline, self._check)
        else:
            self.transport.close()
