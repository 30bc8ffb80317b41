"""Public identifiers: a prefix and a UUIDv7 (RFC 9562) in hex."""

import secrets
import threading
import time

_lock = threading.Lock()
_last_tick = 0


def new_id(prefix: str) -> str:
    """Ids made by one process sort in the order of their making."""
    global _last_tick
    with _lock:
        # Milliseconds and a 12-bit fraction: the RFC's method 3.
        tick = _last_tick = max(time.time_ns() * 4096 // 1_000_000, _last_tick + 1)
    return f"{prefix}_{tick >> 12:012x}7{tick & 0xFFF:03x}{1 << 63 | secrets.randbits(62):016x}"


def id_pattern(prefix: str) -> str:
    return f"^{prefix}_[a-f0-9]{{12}}7[a-f0-9]{{3}}[89ab][a-f0-9]{{15}}$"
