"""Cron schedules in a time zone. As in Debian's cron, summer time neither skips nor doubles a daily run."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from preflight.platform import clock

_NAMED = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def next_time(schedule: str, timezone: str, after: datetime) -> datetime:
    times = CronSim(_NAMED.get(schedule, schedule), after.astimezone(ZoneInfo(timezone)))
    # Within the hour that comes twice, the library offers times of its first round.
    return next(each for time in times if (each := time.astimezone(UTC)) > after)


def checked_schedule(schedule: str) -> str:
    schedule = " ".join(schedule.split())
    try:
        if schedule in _NAMED or schedule.count(" ") == 4:
            next_time(schedule, "UTC", clock.now())
            return schedule
    except (CronSimError, StopIteration, ValueError):
        pass
    raise ValueError("must be the five fields of cron for a time that comes, such as 0 3 * * 1 for Mondays at 03:00")


def checked_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("must be the name of a time zone, such as Europe/Berlin or America/Chicago") from None
    return name
