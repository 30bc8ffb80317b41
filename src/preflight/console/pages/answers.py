"""All the answers that have been given."""

from typing import Any

from fastapi import Response

from preflight.api.exports import send_answers
from preflight.console.cookies import Undo
from preflight.console.filters import export_format, listed
from preflight.console.routing import FIX, PROJECT, action, page
from preflight.console.visit import Visit
from preflight.console.wording import QUESTION_KINDS
from preflight.engines.common.wording import counted
from preflight.fixes import answers as given
from preflight.fixes import questions as asking
from preflight.fixes.inputs import ChangeAnswer
from preflight.inventory.items import get_item
from preflight.monitors.legal import with_indications

ANSWER = PROJECT + "/answers/{answer_id}"
# The earlier text travels in a cookie.
_MOST_BYTES_UNDONE = 1000


@page(FIX + "/questions/{question_id}/picture", "reports:read")
def question_picture(visit: Visit) -> Response:
    picture = visit.fetch(asking.get_picture, visit.path["fix_id"], visit.path["question_id"])
    return Response(picture, media_type="image/jpeg")


@page(PROJECT + "/answers", "scans:read")
def answers(visit: Visit) -> Response:
    wanted = _filter(visit)
    item = visit.fetch(get_item, wanted.item_id, with_indications) if wanted.item_id else None
    found = visit.fetch(given.list_answers, visit.paging(25), wanted)
    return visit.show("answers.html", found=found, entry=item, query=listed(visit))


@page(PROJECT + "/answers.{table}", "reports:read")
def download_answers(visit: Visit) -> Response:
    return send_answers(visit.runtime, visit.actor, _filter(visit), export_format(visit))


@page(ANSWER, "scans:read")
def one_answer(visit: Visit) -> Response:
    return visit.show("answer.html", answer=visit.fetch(given.get_answer, visit.path["answer_id"]))


@action(ANSWER, "scans:write", one_answer)
def change_answer(visit: Visit) -> Response:
    form = visit.form
    change = {"answer": form.text("chosen") or form.text("answer"), "seen_at": form.text("seen_at") or None}
    with visit.runtime.write() as db:
        before = given.get_answer(db, visit.actor, visit.path["answer_id"])
        after = given.change_answer(db, visit.actor, before.id, ChangeAnswer.model_validate(change))
    here = visit.url("one_answer")
    if after.answer == before.answer:
        return visit.go(here, "The answer had not changed.")
    undo = Undo(here, {"answer": before.answer, "seen_at": after.answered_at.isoformat()})
    done = f"The answer is changed, and goes into {counted(after.item_count, 'document')}."
    return visit.go(here, done, undo=undo if len(before.answer.encode()) <= _MOST_BYTES_UNDONE else None)


def _filter(visit: Visit) -> given.AnswerFilter:
    author = visit.member.id if visit.query.get("mine") else None
    kind: Any = visit.chosen("kind", QUESTION_KINDS)
    return given.AnswerFilter(visit.query.get("search", "").strip(), kind, author, visit.query.get("item"))
