"""Offers a document's corrections to the like places in it, and in the documents that look like it."""

from fastapi import Response

from preflight.console import corrections
from preflight.console.cookies import Undo
from preflight.console.routing import FIX, action, page
from preflight.console.visit import Visit
from preflight.fixes import reading, series


def _places(count: int) -> str:
    return f"{count:,} place{'s' * (count != 1)}"


@page(FIX + "/series", "reports:read")
def fix_series(visit: Visit) -> Response:
    fix = visit.fetch(reading.get_fix, visit.path["fix_id"])
    acceptance, after = (visit.form.text(name) or visit.query.get(name, "") for name in ("acceptance", "after"))
    accepted = visit.fetch(series.acceptances, fix.id)
    return visit.show(
        "series.html",
        fix=fix,
        offer=visit.fetch(series.offer, fix.id, acceptance or None, after),
        members=visit.fetch(series.members_of, fix.id),
        accepted=accepted,
        names=visit.names({each.by for each in accepted}),
        acceptance=acceptance,
        after=after,
        corrections=corrections,
    )


@action(FIX + "/series", "scans:write", fix_series)
def apply_to_series(visit: Visit) -> Response:
    form, fix_id = visit.form, visit.path["fix_id"]
    steps, places = set(form.texts("step")), set(form.texts("place"))
    key, count = series.accept(visit.runtime, visit.actor, fix_id, steps, places, form.text("acceptance") or None)
    undo = Undo(visit.url("withdraw_from_series"), {"accepted": key})
    if last := form.text("more_after"):
        onward = visit.url("fix_series", acceptance=key, after=last)
        return visit.go(onward, f"Corrected {_places(count)}. These are the next documents.", undo=undo)
    message = f"Corrected {_places(count)}. Later documents of this design get the same corrections, as guesses."
    return visit.go(visit.url("fix_series"), message, undo=undo)


@action(FIX + "/series/withdraw", "scans:write", fix_series)
def withdraw_from_series(visit: Visit) -> Response:
    count = visit.change(series.withdraw, visit.path["fix_id"], visit.form.text("accepted"))
    return visit.go(visit.url("fix_series"), f"The corrections are taken back in {_places(count)}.")
