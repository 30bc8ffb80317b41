import time
from typing import Annotated

from fastapi import APIRouter, Query, Response

from preflight.api.call import Caller, Cursor, Limit, json_response
from preflight.api.downloads import send_bytes, send_stored
from preflight.api.exports import send_archive
from preflight.api.routes.shapes import Listing, file_responses
from preflight.fixes import admission, answers, questions, reading, web_versions
from preflight.fixes.archive import count_being_written
from preflight.fixes.inputs import Answers, CreateFix, FixAll
from preflight.fixes.records import FixRecord, QuestionRecord
from preflight.monitors.requests import stored_sign_in
from preflight.platform.inputs import Storable
from preflight.platform.paging import Page
from preflight.repair.fixers import FIXERS
from preflight.retention import requests
from preflight.standards.kinds import KINDS

router = APIRouter(prefix="/v1", tags=["Fixes"])
Text = Annotated[str, Query(max_length=200), Storable]
_DOCUMENTS = file_responses(*(kind.media_type for kind in KINDS.values() if kind.type in FIXERS), "application/json")


@router.post("/fixes", status_code=202, response_model=FixRecord)
def create_fix(call: Caller, body: CreateFix) -> Response:
    """Fixes an upload, or a document that a site's scan found. Scope `scans:write`."""
    return call.once(admission.create_fix, body, stored_sign_in)


@router.get("/fixes", response_model=Page[FixRecord])
def list_fixes(
    call: Caller, project_id: Text = "", scan_id: Text = "", cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """Newest first. With `scan_id`, those of that site's documents. Scope `scans:read`."""
    return call.read(reading.list_fixes, project_id or call.actor.project_id, call.page(cursor, limit), scan_id)


@router.get("/fixes/{fix_id}", response_model=FixRecord)
def get_fix(call: Caller, fix_id: str) -> Response:
    """Scope `scans:read`."""
    return call.read(reading.get_fix, fix_id)


@router.delete("/fixes/{fix_id}", status_code=202, response_model=requests.Deletion)
def delete_fix(call: Caller, fix_id: str) -> Response:
    """Erases its fixed file, the answers that no other fix has, and the scans of its results. Scope `scans:write`."""
    return json_response(call.change(requests.delete_fix, fix_id), 202)


@router.get("/fixes/{fix_id}/questions", response_model=Page[QuestionRecord])
def list_fix_questions(
    call: Caller, fix_id: str, answered: bool = False, cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """Those that are open, or with `answered` the others. Scope `scans:read`."""
    return call.read(questions.list_questions, fix_id, call.page(cursor, limit), answered)


@router.get(
    "/fixes/{fix_id}/questions/{question_id}/picture", response_class=Response, responses=file_responses("image/jpeg")
)
def get_question_picture(call: Caller, fix_id: str, question_id: str) -> Response:
    """Scope `reports:read`."""
    return send_bytes(call.request, call.fetch(questions.get_picture, fix_id, question_id), "image/jpeg", "picture.jpg")


@router.post("/fixes/{fix_id}/answers", status_code=202, response_model=FixRecord)
def answer_fix_questions(call: Caller, fix_id: str, body: Answers) -> Response:
    """Saves all of them or none, and fixes the file again at no charge. Scope `scans:write`."""
    return call.once(answers.answer_questions, fix_id, body)


@router.get("/fixes/{fix_id}/file", response_class=Response, responses=_DOCUMENTS)
def get_fixed_file(call: Caller, fix_id: str) -> Response:
    """Scope `reports:read`."""
    return send_stored(call.request, call.runtime.store, call.fetch(reading.get_file, fix_id))


@router.get("/fixes/{fix_id}/html", response_class=Response, responses=file_responses("text/html"))
def get_web_version(call: Caller, fix_id: str) -> Response:
    """Of a PDF, with the answers and corrections so far: one page for the public. Scope `reports:read`."""
    page, name = web_versions.get_web_version(call.runtime, call.request.app.state.engines, call.actor, fix_id)
    return send_bytes(call.request, page, "text/html", name)


@router.get("/fixes/{fix_id}/evidence", response_class=Response, responses=file_responses("application/json"))
def get_fix_evidence(call: Caller, fix_id: str) -> Response:
    """Signed: the digests of source and result, the changes, and who answered. Scope `reports:read`."""
    return send_bytes(call.request, call.fetch(reading.get_evidence, fix_id), "application/json", "evidence.json")


@router.post("/scans/{scan_id}/fixes", status_code=202, response_model=Listing[FixRecord])
def fix_site_documents(call: Caller, scan_id: str, body: FixAll) -> Response:
    """Fixes each scanned document of a site. One that has a fix gains these options. Scope `scans:write`."""
    return call.once(lambda db, actor: Listing(admission.fix_all(db, actor, scan_id, body, stored_sign_in)))


@router.get(
    "/scans/{scan_id}/fixes.zip",
    response_class=Response,
    responses={200: {"description": "The file.", "content": {"application/zip": {}}}},
)
def get_fixed_documents(call: Caller, scan_id: str, wait: Annotated[int, Query(ge=0, le=50)] = 20) -> Response:
    """The fixed files by their paths on the site, with the pages that link each. It waits up to `wait` seconds for
    those that are being written; `X-Files-Being-Written` counts those that it still lacks. Scope `reports:read`."""
    give_up_at = time.monotonic() + wait
    while (writing := call.fetch(count_being_written, scan_id)) and time.monotonic() < give_up_at:
        time.sleep(0.25)
    response = send_archive(call.runtime, call.actor, scan_id)
    response.headers["X-Files-Being-Written"] = str(writing)
    return response
