"""Requests a minute for each key, counted across all API processes."""

import math
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta

from preflight.platform import clock
from preflight.platform.errors import Refusal
from preflight.platform.runtime import Runtime
from preflight.tenants.tables import RateWindow

WINDOW = timedelta(minutes=1)


@dataclass(slots=True)
class _Share:
    ends_at: datetime
    left: int
    window_is_spent: bool


class RateLimiter:
    """A process takes a hundredth of the limit at a time, so that most requests write nothing.
    The limit is never passed, and each further process may leave up to a hundredth of it unused."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._limit = runtime.settings.rate_limit
        self._shares: dict[str, _Share] = {}
        self._locks: dict[str, threading.Lock] = {}

    def admit(self, key_id: str) -> None:
        if not self._limit:
            return
        with self._locks.setdefault(key_id, threading.Lock()):
            now, share = clock.now(), self._shares.get(key_id)
            if share is None or share.ends_at <= now or not (share.left or share.window_is_spent):
                share = self._shares[key_id] = self._take_share(key_id, now)
            if not share.left:
                raise Refusal(
                    429,
                    "rate_limited",
                    f"This key has made its {self._limit} requests for this minute. Wait as Retry-After says.",
                    retry_after=max(math.ceil((share.ends_at - now).total_seconds()), 1),
                )
            share.left -= 1

    def _take_share(self, key_id: str, now: datetime) -> _Share:
        with self._runtime.write() as db:
            db.create_missing(RateWindow, [{"key_id": key_id, "ends_at": now, "taken": 0}])
            window = db.lock_one(RateWindow, key_id)
            if window.ends_at <= now:
                window.ends_at, window.taken = now + WINDOW, 0
            size = max(min(max(self._limit // 100, 1), self._limit - window.taken), 0)
            window.taken += size
        return _Share(window.ends_at, size, window.taken >= self._limit)
