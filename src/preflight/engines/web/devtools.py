"""Chromium's DevTools protocol, over the pipe that the browser was started with."""

import contextlib
import itertools
import json
import queue
import threading
import time
from collections.abc import Callable
from typing import IO, Any

from preflight.platform.failures import ScanFailure, cancelled

Json = dict[str, Any]
_POLL_SECONDS = 0.05


class ProtocolError(Exception):
    """The browser refused a command, or a script of ours threw."""


class Overdue(Exception):
    """The deadline passed."""


def crashed(what: str) -> ScanFailure:
    return ScanFailure(
        "engine_failed",
        "engine_crashed",
        f"{what} stopped during the scan, most likely for lack of memory. Try again; if it recurs, the page may be "
        "too large or may allocate without end.",
    )


class Connection:
    """Routes each reply and event to the channel that it belongs to."""

    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self.alive = True
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._awaited: dict[int, Channel] = {}
        self._sessions: dict[str, Channel] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # A frozen browser stops reading, which must not block a caller that has a deadline.
        threading.Thread(target=self._write, args=(commands,), name="devtools-write", daemon=True).start()
        threading.Thread(target=self._read, args=(replies,), name="devtools-read", daemon=True).start()

    def send(self, method: str, params: Json, session_id: str | None = None, reply_to: "Channel | None" = None) -> int:
        with self._lock:
            message: Json = {"id": next(self._ids), "method": method, "params": params}
            if reply_to:
                self._awaited[message["id"]] = reply_to
        if session_id:
            message["sessionId"] = session_id
        self._outbox.put(json.dumps(message).encode() + b"\0")
        return int(message["id"])

    def subscribe(self, session_id: str, channel: "Channel") -> None:
        with self._lock:
            self._sessions[session_id] = channel

    def forget(self, channel: "Channel") -> None:
        with self._lock:
            self._sessions = {key: value for key, value in self._sessions.items() if value is not channel}
            self._awaited = {key: value for key, value in self._awaited.items() if value is not channel}

    def _write(self, commands: IO[bytes]) -> None:
        with contextlib.suppress(OSError), commands:
            while data := self._outbox.get():
                commands.write(data)
                commands.flush()

    def _read(self, replies: IO[bytes]) -> None:
        unfinished: list[bytes] = []
        try:
            while data := replies.read1(1 << 18):  # type: ignore[attr-defined]
                *ends, rest = data.split(b"\0")
                for end in ends:
                    self._route(json.loads(b"".join([*unfinished, end]).decode(errors="replace")))
                    unfinished.clear()
                unfinished.append(rest)
        finally:
            self.alive = False
            self._outbox.put(None)
            replies.close()

    def _route(self, message: Json) -> None:
        with self._lock:
            if "id" in message:
                channel = self._awaited.pop(message["id"], None)
            else:
                channel = self._sessions.get(message.get("sessionId", ""))
        if channel:
            channel.inbox.put(message)
        elif message.get("method") == "Target.targetCreated":
            target = message["params"]["targetInfo"]
            if target["type"] == "page" and target.get("openerId"):  # a popup
                self.send("Target.closeTarget", {"targetId": target["targetId"]})


class Channel:
    """One thread's view of the browser. Events are handled on that thread, whenever it waits."""

    def __init__(self, connection: Connection, seconds: float) -> None:
        self.inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self.handlers: dict[str, Callable[[Json], None]] = {}
        self.cancel: threading.Event | None = None
        self.deadline = time.monotonic() + seconds
        self._connection = connection
        self._session_id: str | None = None
        self._replies: dict[int, Json] = {}

    def attach(self, target_id: str) -> None:
        """Sends all further commands to this target."""
        session_id = self.call("Target.attachToTarget", targetId=target_id, flatten=True)["sessionId"]
        self._session_id = session_id
        self._connection.subscribe(session_id, self)

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def notify(self, method: str, **params: Any) -> None:
        """Sends a command whose answer does not matter."""
        self._connection.send(method, params, self._session_id)

    def call(self, method: str, **params: Any) -> Json:
        return self._result(method, self._connection.send(method, params, self._session_id, self))

    def call_browser(self, method: str, **params: Any) -> Json:
        return self._result(method, self._connection.send(method, params, None, self))

    def wait_until(self, condition: Callable[[], object], seconds: float = float("inf")) -> bool:
        """False once `seconds` have passed. Raises Overdue at the deadline."""
        end = time.monotonic() + seconds
        while not condition():
            now = time.monotonic()
            if self.cancel and self.cancel.is_set():
                raise cancelled()
            if now >= self.deadline:
                raise Overdue
            if now >= end:
                return False
            self._take_message(min(end - now, _POLL_SECONDS))
        return True

    def pause(self, seconds: float) -> None:
        self.wait_until(lambda: False, seconds)

    def _take_message(self, seconds: float) -> None:
        try:
            message = self.inbox.get(timeout=seconds)
        except queue.Empty:
            if not self._connection.alive:
                raise crashed("The browser") from None
            return
        if "id" in message:
            self._replies[message["id"]] = message
        elif message["method"] in ("Inspector.targetCrashed", "Inspector.detached"):
            raise crashed("The page's browser process")
        elif handler := self.handlers.get(message["method"]):
            handler(message["params"])

    def _result(self, method: str, message_id: int) -> Json:
        self.wait_until(lambda: message_id in self._replies)
        reply = self._replies.pop(message_id)
        if "error" in reply:
            raise ProtocolError(f"{method}: {reply['error'].get('message')}")
        result: Json = reply["result"]
        return result
