"""The editor of a PDF's tags. Its script sends each change, and is answered with the page as it is then."""

from math import isfinite
from typing import Any, get_args

from fastapi import Response
from fastapi.responses import JSONResponse

from preflight.console import corrections
from preflight.console.forms import Form, count_in
from preflight.console.rendering import render_template
from preflight.console.routing import FIX, action, page
from preflight.console.visit import Visit
from preflight.engines.pdf.geometry import area, holds_centre, union
from preflight.fixes import editing, questions, reading, reviewing, series
from preflight.platform.errors import invalid
from preflight.repair.contract import Action, TagEdit
from preflight.repair.edit_requests import Request
from preflight.repair.outline import OutlinePage

_ACTIONS = (*(each for each in get_args(Action) if each != "table"), "earlier", "later")
_MOST_HEADERS, _FARTHEST = 1000, 1e6


def _context(visit: Visit, number: int, table: str) -> dict[str, Any]:
    with visit.runtime.read() as db:
        fix = reading.get_fix(db, visit.actor, visit.path["fix_id"])
        review = reviewing.open_review(db, visit.actor, fix.id, number)
        block = review.page.block(table)
        return {
            "fix": fix,
            "review": review,
            "table": block if block and block.lines else None,
            "confirmation": questions.open_confirmation(db, visit.actor, fix.id),
            "members": len(series.members_of(db, visit.actor, fix.id)),
            "has_offer": series.has_offer(db, visit.actor, fix.id),
            "corrections": corrections,
            "step_of": reviewing.step_of,
        }


def _shown(visit: Visit, context: dict[str, Any], message: str = "", chosen: list[str] | None = None) -> Response:
    html = render_template("editor.html", visit=visit, url=visit.url, can=visit.can, **context)
    return JSONResponse({"html": html, "message": message, "chosen": chosen or []})


@page(FIX + "/tags", "reports:read")
def review_tags(visit: Visit) -> Response:
    context = _context(visit, count_in(visit.query.get("page", "")), visit.query.get("table", ""))
    return _shown(visit, context) if visit.wants_json else visit.show("tags.html", **context)


def _numbers(form: Form, name: str, counts: tuple[int, ...]) -> list[float]:
    try:
        numbers = [round(float(each), 2) for each in form.text(name).split()]
    except ValueError:
        numbers = [_FARTHEST]
    if len(numbers) not in counts or not all(isfinite(each) and abs(each) < _FARTHEST for each in numbers):
        raise invalid("That is no place on the page. Load the page again.")
    return numbers


def _request(form: Form) -> Request:
    kind: Any = form.choice("action", _ACTIONS)
    rows, columns = (min(form.number(name) or 0, _MOST_HEADERS) for name in ("rows", "columns"))
    edges, line = _numbers(form, "box", (0, 4)), tuple(_numbers(form, "line", (0, 1, 2)))
    box = (min(edges[::2]), min(edges[1::2]), max(edges[::2]), max(edges[1::2])) if edges else None
    keys, number = tuple(form.text("keys").split()), count_in(form.text("page")) or 1
    return Request(number, kind, keys, form.text("value"), box, line, form.text("text"), rows, columns)


def _touched(shown: OutlinePage, edit: TagEdit) -> list[str]:
    """The blocks that the person goes on from. After one was hidden, the script takes the next."""
    keys = [edit.value] if edit.action == "split" else [edit.key, *edit.others]
    blocks = [block for key in keys if (block := shown.block(key))]
    if edit.box and not edit.key:
        box = edit.box
        blocks = [each for each in shown.blocks if holds_centre(box, each.box) and edit.action != "decoration"]
        blocks = sorted(blocks, key=lambda each: area(union([box, each.box])) - area(each.box) / 2)[:1]
    return [each.key for each in blocks if each in shown.blocks]


def _after(visit: Visit, edits: list[TagEdit], verb: str) -> Response:
    stays = edits[0].page_number == count_in(visit.form.text("page"))
    context = _context(visit, edits[0].page_number, visit.form.text("table") * stays)
    message = f"{verb}: {corrections.step_doing(edits)}."
    return _shown(visit, context, message, _touched(context["review"].page, edits[0]))


@action(FIX + "/tags", "scans:write")
def edit_tags(visit: Visit) -> Response:
    revision = visit.form.text("revision") or None
    return _after(
        visit, [visit.change(editing.edit_tags, visit.path["fix_id"], _request(visit.form), revision)], "Saved"
    )


@action(FIX + "/tags/undo", "scans:write")
def undo_tag_edit(visit: Visit) -> Response:
    return _after(
        visit, visit.change(editing.undo_edit, visit.path["fix_id"], visit.form.text("step") or None), "Undone"
    )


@action(FIX + "/tags/redo", "scans:write")
def redo_tag_edit(visit: Visit) -> Response:
    return _after(
        visit, visit.change(editing.redo_edit, visit.path["fix_id"], visit.form.text("step") or None), "Redone"
    )


@action(FIX + "/tags/guesses/drop", "scans:write")
def drop_guess(visit: Visit) -> Response:
    return _after(visit, visit.change(editing.drop_guess, visit.path["fix_id"], visit.form.text("step")), "Taken back")


@page(FIX + "/pictures/{number}", "reports:read")
def fix_page_picture(visit: Visit) -> Response:
    number = count_in(visit.path["number"])
    picture = reviewing.draw_page(visit.runtime, visit.engines, visit.actor, visit.path["fix_id"], number)
    # Each edit shows the page anew, and should not draw it again.
    return Response(picture, media_type="image/png", headers={"Cache-Control": "private, max-age=600"})
