"""The one source of the time, so that tests can move it."""

from datetime import UTC, datetime, timedelta

offset = timedelta()


def now() -> datetime:
    return datetime.now(UTC) + offset
