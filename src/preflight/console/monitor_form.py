"""Turns the forms about a monitor into the members that the API would be sent."""

import re
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from preflight.console.forms import Form
from preflight.platform.errors import invalid
from preflight.reports.monitor_model import Section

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
        "name": form.text("name"),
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


def item_change(form: Form, *, keep_empty: bool) -> dict[str, Any]:
    """The form for many items leaves alone what is not filled in."""
    change: dict[str, Any] = {name: form.text(name) or None for name in ("decision", "due", "owner")}
    if keep_empty:
        change |= {name: form.text(name) or None for name in ("note", "published")}
        return change | {"in_use": {"yes": True, "no": False}.get(form.text("in_use"))}
    return {name: None if value == "none" and name == "decision" else value for name, value in change.items() if value}
