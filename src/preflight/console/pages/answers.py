"""The queue of questions, and all the answers that have been given."""

from typing import Any
from urllib.parse import urlsplit

from fastapi import Response

from preflight.api.exports import send_answers
from preflight.console.cookies import Undo
from preflight.console.filters import export_format, listed, scope_of
from preflight.console.forms import count_in
from preflight.console.routing import FIX, PROJECT, action, page
from preflight.console.visit import Visit
from preflight.console.wording import QUESTION_KINDS
from preflight.engines.common.wording import counted
from preflight.fixes import answers as given
from preflight.fixes import questions as asking
from preflight.fixes import reviewing
from preflight.fixes.inputs import Answers, ChangeAnswer
from preflight.fixes.reading import find_fix
from preflight.inventory.items import get_item
from preflight.monitors.legal import with_indications
from preflight.platform.errors import invalid

ANSWER = PROJECT + "/answers/{answer_id}"
# The earlier text travels in a cookie.
_MOST_BYTES_UNDONE = 1000


@page(PROJECT + "/questions", "scans:write")
def questions(visit: Visit) -> Response:
    """After a refusal, it shows the question that the form named."""
    (only, skip), scope = _position(visit), scope_of(visit)
    named = visit.form.text("question") or visit.query.get("question")
    fix_id = visit.path.get("fix_id") or only
    turn = visit.fetch(asking.next_question, fix_id, 0 if named else skip, named, scope.items)
    fix_id = turn.question.fix_id if turn else only
    return visit.show(
        "questions.html",
        turn=turn,
        only=only,
        skip=skip,
        scope=scope,
        item_id=visit.fetch(find_fix, fix_id).item_id if fix_id else None,
        waiting=visit.fetch(asking.count_open, only, scope.items),
        has_tags=turn is not None and visit.fetch(reviewing.has_tags, turn.question.fix_id),
        model_host=urlsplit(visit.runtime.settings.vision_url or "").netloc,
    )


@action(FIX + "/answers", "scans:write", questions)
def save_answer(visit: Visit) -> Response:
    form, fix_id, scope = visit.form, visit.path["fix_id"], scope_of(visit)
    if not (text := form.text("chosen") or form.text("answer")):
        raise invalid("Write an answer, or skip the question.", field="answer")
    if form.ticked("doubt") and form.text("chosen") and form.text("answer") not in ("", form.text("was")):
        raise invalid("You have written the right text. Choose “Save the text”, or empty the field.", field="answer")
    request = Answers.model_validate(
        {"answers": [{"id": form.text("question"), "answer": text}], "seen_at": form.text("seen_at") or None}
    )
    fix = visit.change(given.answer_questions, fix_id, request, delay=reviewing.WRITING_DELAY_SECONDS)
    only, skip = _position(visit)
    if only and not fix.open_questions:
        return visit.go(visit.url("one_item", item_id=fix.item_id))
    saved = {"saved": form.text("question"), "saved_in": fix_id}
    return visit.go(visit.url("questions", only=only, skip=skip, **saved, **scope.query))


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


def _position(visit: Visit) -> tuple[str | None, int]:
    """The one fix whose questions are wanted, and how many have been skipped."""
    only, skip = (visit.form.text(name) or visit.query.get(name, "") for name in ("only", "skip"))
    return only or None, count_in(skip)
