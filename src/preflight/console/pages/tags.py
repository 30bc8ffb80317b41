"""The review of a PDF's tags."""

from typing import Any
from urllib.parse import quote

from fastapi import Response

from preflight.console.forms import count_in
from preflight.console.routing import FIX, action, page
from preflight.console.visit import Visit
from preflight.console.wording import correction_of
from preflight.fixes import questions, reading, reviewing
from preflight.platform.errors import conflict
from preflight.repair.contract import TagEdit

_DONE = {
    "role": "The role is saved.",
    "before": "It is read earlier now.",
    "after": "It is read later now.",
    "move": "The block is moved.",
    "join": "The two blocks are joined.",
    "split": "The block is split.",
    "decoration": "It is decoration now, and a screen reader skips it.",
    "table": "The table is made, with its first row as the header row. Check its cells.",
    "headers": "The headers are saved.",
}
_MOST_HEADERS = 1000


@page(FIX + "/tags", "reports:read")
def review_tags(visit: Visit) -> Response:
    fix = visit.fetch(reading.get_fix, visit.path["fix_id"])
    review = visit.fetch(reviewing.open_review, fix.id, count_in(visit.form.text("on") or visit.query.get("page", "")))
    confirmation = visit.fetch(questions.open_confirmation, fix.id)
    return visit.show(
        "tags.html", fix=fix, review=review, confirmation=confirmation, roles=reviewing.ROLES, mark_of=_mark_of
    )


@action(FIX + "/tags", "scans:write", review_tags)
def edit_tags(visit: Visit) -> Response:
    form = visit.form
    kind: Any = form.choice("edit", _DONE)
    number, key = count_in(form.text("on")) or 1, form.text("key")
    rows, columns = (min(form.number(name) or 0, _MOST_HEADERS) for name in ("rows", "columns"))
    if kind == "move":
        review = visit.fetch(reviewing.open_review, visit.path["fix_id"], number)
        seen = reviewing.Numbering(form.number("first") or 1, form.text("seen").split(","))
        edit = reviewing.move_to(review, seen, key, form.number("move") or 0)
    else:
        edit = TagEdit(number, key, kind, form.text(kind), rows, columns)
    if edit is None:
        return visit.go(visit.url("review_tags", page=number) + f"#block-{quote(key)}", "The block is there already.")
    visit.change(reviewing.edit_tags, visit.path["fix_id"], edit)
    # The keyboard goes on from the block that was changed.
    focus = {"join": edit.value, "decoration": form.text("after") or form.text("before")}.get(kind, edit.key)
    return visit.go(visit.url("review_tags", page=edit.page_number) + (f"#block-{focus}" if focus else ""), _DONE[kind])


@action(FIX + "/tags/undo", "scans:write", review_tags)
def undo_tag_edit(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        undone = reviewing.undo_edit(db, visit.actor, visit.path["fix_id"])
        if "correction" in visit.form and visit.form.text("correction") != _mark_of(undone):
            raise conflict("conflict", "That is no longer your last correction, so nothing was undone.")
    return visit.go(visit.url("review_tags", page=undone.page_number), f"Undone: {correction_of(undone)}.")


def _mark_of(edit: TagEdit) -> str:
    return f"{edit.page_number} {edit.key} {edit.action} {edit.value} {edit.rows} {edit.columns}"


@page(FIX + "/pictures/{number}", "reports:read")
def fix_page_picture(visit: Visit) -> Response:
    number = count_in(visit.path["number"])
    picture = reviewing.draw_page(visit.runtime, visit.engines, visit.actor, visit.path["fix_id"], number)
    # Each edit loads the page again, and should not draw it again.
    return Response(picture, media_type="image/png", headers={"Cache-Control": "private, max-age=600"})
