"""Turns the forms about a monitor into the members that the API would be sent."""

import hashlib
import re
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from preflight.console.forms import Form
from preflight.console.scan_form import address_from, reach_from
from preflight.platform import serial
from preflight.platform.errors import invalid
from preflight.reports.monitor_model import MonitorRecord, Section

_DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
REPEATS = {"* * *": "Every day"} | {f"* * {n % 7}": f"Every {_DAYS[n % 7]}" for n in range(1, 8)}
REPEATS |= {"1 * *": "On the first of each month"}


def schedule_parts(schedule: str) -> tuple[str, str] | None:
    """The days and the time, where the form can show it so."""
    found = re.fullmatch(r"(\d+) (\d+) (.*)", schedule)
    return (found[3], f"{int(found[2]):02}:{int(found[1]):02}") if found and found[3] in REPEATS else None


def schedule_in_words(schedule: str) -> str:
    parts = schedule_parts(schedule)
    return f"{REPEATS[parts[0]]} at {parts[1]}" if parts else f"By the schedule {schedule}"


def monitor_members(form: Form) -> dict[str, Any]:
    if not (time := re.fullmatch(r"(\d\d?):(\d\d)", form.text("time"))):
        raise invalid("Give the time as hours and minutes, such as 03:00.", field="time")
    return {
        "name": form.text("name") or re.sub(r"^\w+://|/$", "", form.text("url"))[:200],
        "schedule": form.text("schedule") or f"{int(time[2])} {int(time[1])} {form.choice('repeat', REPEATS)}",
        "timezone": form.text("timezone") or "UTC",
        "target_date": form.text("target_date") or None,
        "sections": [_section(line) for line in form.lines("sections")],
    }


def section_lines(sections: list[Section]) -> str:
    return "\n".join(" | ".join(filter(None, (each.name, ", ".join(each.include), each.owner))) for each in sections)


@cache
def time_zones() -> list[str]:
    return sorted(each for each in available_timezones() if "/" in each and not each.startswith("Etc/"))


def _section(line: str) -> dict[str, Any]:
    parts = [each.strip() for each in line.split("|")]
    if len(parts) not in (2, 3) or not all(parts[:2]):
        raise invalid("Write each section on one line, as Name | paths | owner.", field="sections")
    paths = [each.strip() for each in parts[1].split(",") if each.strip()]
    return {"name": parts[0], "include": paths, "owner": (parts[2:] or [""])[0] or None}


def site_change(form: Form, monitor: MonitorRecord) -> dict[str, Any]:
    """What is checked, and against what."""
    asset = monitor.asset | {"url": address_from(form)}
    if asset["type"] == "site":
        asset |= reach_from(form)
    change = {"profiles": form.texts("profiles"), "rule_pack_id": form.text("rule_pack_id") or None}
    return change | {"asset": asset, "keep_sign_in": form.ticked("keep_sign_in")}


def mark_of(monitor: MonitorRecord) -> str:
    """It changes when someone saves other settings."""
    timing = (monitor.schedule, monitor.timezone, monitor.paused, monitor.target_date)
    checked = (monitor.asset, monitor.profiles, monitor.rule_pack_id, monitor.has_login)
    return hashlib.sha256(serial.encode([monitor.name, monitor.sections, *timing, *checked])).hexdigest()[:16]
