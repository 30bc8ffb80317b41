import hashlib

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from preflight.api.call import REPLAYED, Call, Caller, json_response
from preflight.retention.requests import Deletion, delete_upload
from preflight.tenants.idempotency import key_reused
from preflight.uploads import intents
from preflight.uploads.content import ContentHeaders, ContentWriter, begin_content, parse_digest
from preflight.uploads.intents import CreateUpload, UploadRecord, present_upload

router = APIRouter(prefix="/v1/uploads", tags=["Uploads"])
PIECE_BYTES = 256 << 10
_CONTENT = {
    "parameters": [
        {
            "name": "Content-Digest",
            "in": "header",
            "required": True,
            "description": "The SHA-256 of the body, as `upload.required_headers` gives it.",
            "schema": {"type": "string", "pattern": "^sha-256=:[A-Za-z0-9+/]{43}=:$"},
        }
    ],
    "requestBody": {
        "required": True,
        "content": {each: {"schema": {"type": "string", "format": "binary"}} for each in intents.MEDIA_TYPES},
    },
}


@router.post("", status_code=201, response_model=UploadRecord)
def create_upload(call: Caller, body: CreateUpload) -> Response:
    """Declares a file. Send its bytes within an hour. Scope `scans:write`."""
    return call.once(lambda db, actor: present_upload(intents.create_upload(db, actor, body), call.base_url))


@router.get("/{upload_id}", response_model=UploadRecord)
def get_upload(call: Caller, upload_id: str) -> Response:
    """Poll this until the upload is `ready` or `rejected`. Scope `scans:read` or `scans:write`."""
    return json_response(present_upload(call.fetch(intents.get_upload, upload_id), call.base_url))


@router.delete("/{upload_id}", status_code=202, response_model=Deletion)
def remove_upload(call: Caller, upload_id: str) -> Response:
    """Deletes the file. Its scans' findings and reports stay. Scope `scans:write`."""
    return json_response(call.change(delete_upload, upload_id), 202)


@router.put("/{upload_id}/content", status_code=204, openapi_extra=_CONTENT)
async def put_upload_content(call: Caller, upload_id: str) -> Response:
    """Stores the file's raw bytes, with the headers that the upload names. Scope `scans:write`."""
    writer = await run_in_threadpool(_begin, call, upload_id)
    if writer is None:
        await _require_same_content(call.request)
        return Response(status_code=204, headers=REPLAYED)
    try:
        await _receive(call.request, writer)
        await run_in_threadpool(writer.finish)
    finally:
        await run_in_threadpool(writer.close)
    return Response(status_code=204)


@router.post("/{upload_id}/complete", status_code=202, response_model=UploadRecord)
def complete_upload(call: Caller, upload_id: str) -> Response:
    """Queues intake. On `malware_scan_pending`, repeat it with the same key. Scope `scans:write`."""
    return call.once(lambda db, actor: present_upload(intents.complete_upload(db, actor, upload_id), call.base_url))


def _begin(call: Call, upload_id: str) -> ContentWriter | None:
    sent = call.request.headers
    digest = ",".join(sent.getlist("content-digest"))
    headers = ContentHeaders(sent.get("content-type"), sent.get("content-length"), digest)
    return begin_content(call.runtime, call.actor, upload_id, call.identity(), headers)


async def _require_same_content(request: Request) -> None:
    """Of a replay, whose headers are known to be those of the first request."""
    digest = hashlib.sha256()
    async for chunk in request.stream():
        digest.update(chunk)
    if digest.hexdigest() != parse_digest(request.headers["content-digest"]):
        raise key_reused()


async def _receive(request: Request, writer: ContentWriter) -> None:
    piece = bytearray()
    async for chunk in request.stream():
        piece += chunk
        if len(piece) >= PIECE_BYTES or writer.lease_runs_out:
            await run_in_threadpool(writer.write, bytes(piece))
            piece.clear()
    await run_in_threadpool(writer.write, bytes(piece))
