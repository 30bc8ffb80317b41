"""Turns the forms that start fixes into the request that the API would be sent."""

from collections.abc import Callable
from datetime import datetime

from fastapi import Response

from preflight.console.cookies import Undo
from preflight.console.forms import Form
from preflight.console.scan_form import sign_in_from
from preflight.console.visit import Visit
from preflight.engines.common.wording import counted
from preflight.fixes.inputs import FixAll, FixOptionsInput
from preflight.platform import clock


def fix_request(form: Form, *, of_one_site: bool) -> FixAll:
    """A sign-in must reach no site but its own."""
    given = sign_in_from(form) if of_one_site else {}
    options = {name: name in form.texts("options") for name in FixOptionsInput.model_fields}
    return FixAll.model_validate({"options": options, "sign_in": given if any(given.values()) else None})


def report_started(visit: Visit, start: Callable[[], int], back: str, noun: str = "document") -> Response:
    """`start` gives the number of fixes that it has started, or started again."""
    since = clock.now()
    if not (count := start()):
        why = (
            "Each has such a fix already, could not be checked, or is no longer kept. Its own page gives its next step."
        )
        return visit.go(back, f"No {noun} is left to fix. {why}")
    return visit.go(back, f"Fixing has started for {counted(count, noun)}.", undo=undo_since(visit, since, noun))


def undo_since(visit: Visit, since: datetime, noun: str = "document") -> Undo:
    return Undo(visit.url("undo_fixes"), {"since": since.isoformat(), "until": clock.now().isoformat(), "noun": noun})
