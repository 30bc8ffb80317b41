"""Fixes: starting them, their results and files, and the queue of questions."""

from urllib.parse import urlsplit

from fastapi import Response

from preflight.api.downloads import send_bytes, send_stored
from preflight.api.exports import send_archive
from preflight.console.forms import count_in
from preflight.console.routing import PROJECT, SCAN, action, page
from preflight.console.scan_form import sign_in_from
from preflight.console.visit import Visit
from preflight.fixes import admission, answering, reading, reviewing
from preflight.fixes.inputs import Answers, CreateFix, FixAll, FixOptionsInput
from preflight.monitors.requests import stored_sign_in
from preflight.platform.errors import invalid
from preflight.repair.fixers import remedy_of
from preflight.retention import requests
from preflight.scans.reading import get_scan
from preflight.scans.sources import kept
from preflight.sites.pages import get_page

FIX = PROJECT + "/fixes/{fix_id}"
# These change no tag and no profile, so a fix that is under way can take them on.
LATER_OPTIONS = ("embed_fonts", "fix_contrast")


@page(PROJECT + "/fixes", "scans:read")
def fixes(visit: Visit) -> Response:
    scan_id = visit.query.get("scan")
    found = visit.fetch(reading.list_fixes, visit.actor.project_id, visit.paging(), scan_id)
    counts, waiting = visit.fetch(reading.count_fixes, scan_id), visit.fetch(answering.count_open)
    return visit.show("fixes.html", fixes=found, counts=counts, waiting=waiting, of_scan=scan_id)


@page(SCAN + "/fix", "scans:write")
def new_fix(visit: Visit) -> Response:
    scan, page_id = visit.fetch(get_scan, visit.path["scan_id"]), visit.query.get("page") or visit.form.text("page")
    document = visit.fetch(get_page, scan.id, page_id) if page_id else None
    is_kept = scan.record.site or visit.fetch(lambda db, _: kept(db, scan.upload_id))
    asks_sign_in = scan.target and scan.target.had_login and not visit.fetch(lambda db, _: stored_sign_in(db, scan))
    return visit.show("new_fix.html", scan=scan.record, document=document, is_kept=is_kept, asks_sign_in=asks_sign_in)


@action(SCAN + "/fix", "scans:write", new_fix)
def start_fix(visit: Visit) -> Response:
    scan, page_id = visit.fetch(get_scan, visit.path["scan_id"]), visit.form.text("page")
    given = sign_in_from(visit.form)
    how = {"options": _options(visit), "sign_in": given if any(given.values()) else None}
    if scan.record.site and not page_id:
        started = visit.change(admission.fix_all, scan.id, FixAll.model_validate(how), stored_sign_in)
        return visit.go(visit.url("fixes", scan=scan.id), _started(len(started)))
    if not (page_id or scan.upload_id):
        raise invalid("Only documents can be fixed. The scan's findings say what to change in a web page.")
    source = {"scan_id": scan.id, "page_id": page_id} if page_id else {"upload_id": scan.upload_id}
    request = {"project_id": scan.project_id, "environment": scan.environment} | how | source
    profiles = {} if page_id else {"profiles": scan.record.resolved_profiles}
    fix = visit.change(admission.create_fix, CreateFix.model_validate(request | profiles), stored_sign_in)
    return visit.go(visit.url("one_fix", fix_id=fix.id))


@page(PROJECT + "/inventory/fix", "scans:write")
def new_inventory_fix(visit: Visit) -> Response:
    return visit.show("new_fix.html", scan=None, document=None, is_kept=True, asks_sign_in=False)


@action(PROJECT + "/inventory/fix", "scans:write", new_inventory_fix)
def start_inventory_fix(visit: Visit) -> Response:
    count = visit.change(admission.fix_inventory, FixAll.model_validate({"options": _options(visit)}), stored_sign_in)
    return visit.go(visit.url("fixes"), _started(count))


def _options(visit: Visit) -> dict[str, bool]:
    return {name: name in visit.form.texts("options") for name in FixOptionsInput.model_fields}


def _started(count: int) -> str:
    if count == 0:
        return "No document is left to fix."
    return "1 document is being fixed." if count == 1 else f"{count:,} documents are being fixed."


@page(FIX, "scans:read")
def one_fix(visit: Visit) -> Response:
    fix = visit.fetch(reading.get_fix, visit.path["fix_id"])
    answered = visit.fetch(answering.list_questions, fix.id, visit.paging(), answered=True)
    has_tags = visit.fetch(reviewing.has_tags, fix.id)
    context = {"waiting": visit.fetch(answering.count_open), "remedy_of": remedy_of, "later_options": LATER_OPTIONS}
    return visit.show("fix.html", fix=fix, answered=answered, has_tags=has_tags, **context)


@action(FIX + "/options", "scans:write", one_fix)
def add_fix_option(visit: Visit) -> Response:
    visit.change(admission.add_option, visit.path["fix_id"], visit.form.choice("option", LATER_OPTIONS))
    return visit.go(visit.url("one_fix"))


@action(FIX + "/delete", "scans:write", one_fix)
def delete_fix(visit: Visit) -> Response:
    visit.change(requests.delete_fix, visit.path["fix_id"])
    return visit.go(visit.url("fixes"), "The fix is deleted.")


@page(FIX + "/file", "reports:read")
def download_fixed(visit: Visit) -> Response:
    return send_stored(visit.request, visit.runtime.store, visit.fetch(reading.get_file, visit.path["fix_id"]))


@page(FIX + "/evidence", "reports:read")
def download_fix_evidence(visit: Visit) -> Response:
    evidence = visit.fetch(reading.get_evidence, visit.path["fix_id"])
    return send_bytes(visit.request, evidence, "application/json", "evidence.json")


@page(PROJECT + "/fixes.zip", "reports:read")
def download_all_fixed(visit: Visit) -> Response:
    return send_archive(visit.runtime, visit.actor, visit.query.get("scan"))


@page(FIX + "/questions/{question_id}/picture", "reports:read")
def question_picture(visit: Visit) -> Response:
    picture = visit.fetch(answering.get_picture, visit.path["fix_id"], visit.path["question_id"])
    return Response(picture, media_type="image/jpeg")


@page(PROJECT + "/questions", "scans:write")
def questions(visit: Visit) -> Response:
    """After a refusal, it shows the question that the form named."""
    only, skip = _position(visit)
    named = visit.form.text("question") or visit.query.get("question")
    turn = visit.fetch(answering.next_question, visit.path.get("fix_id") or only, 0 if named else skip, named)
    has_tags = turn is not None and visit.fetch(reviewing.has_tags, turn.question.fix_id)
    waiting, model_host = (
        visit.fetch(answering.count_open, only),
        urlsplit(visit.runtime.settings.vision_url or "").netloc,
    )
    return visit.show(
        "questions.html", turn=turn, only=only, skip=skip, waiting=waiting, has_tags=has_tags, model_host=model_host
    )


@action(FIX + "/answers", "scans:write", questions)
def save_answer(visit: Visit) -> Response:
    form, fix_id = visit.form, visit.path["fix_id"]
    if not (text := form.text("chosen") or form.text("answer")):
        raise invalid("Write an answer, or skip the question.", field="answer")
    answers = Answers.model_validate({"answers": [{"id": form.text("question"), "answer": text}]})
    delay, replaces = reviewing.WRITING_DELAY_SECONDS, form.ticked("replaces")
    fix = visit.change(answering.answer_questions, fix_id, answers, delay=delay, replaces=replaces)
    only, skip = _position(visit)
    if only and not fix.open_questions:
        return visit.go(visit.url("one_fix"))
    return visit.go(visit.url("questions", only=only, skip=skip, saved=form.text("question"), saved_in=fix_id))


def _position(visit: Visit) -> tuple[str | None, int]:
    """The one fix whose questions are wanted, and how many have been skipped."""
    only, skip = (visit.form.text(name) or visit.query.get(name, "") for name in ("only", "skip"))
    return only or None, count_in(skip)
