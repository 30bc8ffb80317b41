"""Takes a form's files through upload and intake to their scans, by the steps that an API client takes."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ValidationError
from starlette.datastructures import UploadFile

from preflight.client.client import media_type_of
from preflight.console.scan_form import request_from, start
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES
from preflight.engines.intake.signatures import OPEN_MANIFEST, container_of
from preflight.platform.content import Content, content_of, pieces_of, sha256_of
from preflight.platform.errors import Refusal, invalid
from preflight.platform.ids import new_id
from preflight.standards.kinds import OLD_FORMATS, suffix_of
from preflight.uploads.content import ContentHeaders, begin_content
from preflight.uploads.intents import CreateLargeUpload, complete_upload, content_digest, create_upload, get_upload

# How long one request waits for intake. After that the form, or the script, asks again.
PATIENCE_SECONDS = 10.0
TOO_LARGE = f"This file is larger than {MAX_DOCUMENT_BYTES >> 20} MiB. Split it, or save it with smaller pictures."


@dataclass(slots=True)
class FileScan:
    name: str
    state: Literal["waiting", "started", "refused"] = "waiting"
    upload_id: str = ""
    message: str = "The file is stored, and is waiting to be checked."
    url: str = ""


def scan_files(visit: Visit) -> list[FileScan]:
    """Of the files sent now, and the uploads that the form names. One bad file does not stop the others."""
    files, upload_ids = visit.form.files("files"), visit.form.texts("upload_id")
    if not files and not upload_ids:
        upload_ids = visit.form.texts("kept_upload_id")
    if not files and not upload_ids:
        raise invalid("Choose one or more files.", field="files")
    # A mistake in the options is found before anything is stored.
    request_from(visit, _asset(new_id("upl")))
    scans = [FileScan(visit.fetch(get_upload, each).file_name, upload_id=each) for each in upload_ids]
    scans += [_store(visit, file) for file in files]
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.02
    while True:
        for each in scans:
            if each.state == "waiting":
                _advance(visit, each)
        if all(each.state != "waiting" for each in scans) or time.monotonic() > deadline:
            return scans
        time.sleep(pause := min(pause * 1.5, 0.5))


def _store(visit: Visit, file: UploadFile) -> FileScan:
    name, content = file.filename or "", content_of(file.file)
    if not 0 < len(content) <= MAX_DOCUMENT_BYTES:
        return FileScan(name, "refused", message=TOO_LARGE if content else "This file is empty. Save it again.")
    declared = {
        "project_id": visit.actor.project_id,
        "environment": visit.form.text("environment") or "production",
        "file_name": name,
        "declared_media_type": _old_media_type(content, name) or media_type_of(content, name),
        "size_bytes": len(content),
        "sha256": sha256_of(content),
        "retention": visit.form.text("retention"),
    }
    try:
        upload = visit.change(create_upload, CreateLargeUpload.model_validate(declared))
        headers = ContentHeaders(upload.declared_media_type, str(len(content)), content_digest(upload.sha256))
        if writer := begin_content(visit.runtime, visit.actor, upload.id, visit.request.state.request_id, headers):
            try:
                for piece in pieces_of(content):
                    writer.write(piece)
                writer.finish()
            finally:
                writer.close()
    except ValidationError as error:
        return FileScan(name, "refused", message=visit.form.refusal_for(error).message)
    except Refusal as refusal:
        return FileScan(name, "refused", message=refusal.message)
    return FileScan(name, upload_id=upload.id)


def _old_media_type(content: Content, name: str) -> str | None:
    """A first guess. Intake tells one old format from another."""
    container = container_of(content)
    if container not in ("ole", "rtf") and not (container == "zip" and OPEN_MANIFEST in content):
        return None
    return OLD_FORMATS.get(suffix_of(name)[1:], OLD_FORMATS["doc"]).media_type


def _advance(visit: Visit, each: FileScan) -> None:
    try:
        upload = visit.fetch(get_upload, each.upload_id)
        if upload.rejection:
            each.state, each.message = "refused", upload.rejection.message
        elif upload.status == "uploaded":
            visit.change(complete_upload, upload.id)
        elif upload.status != "validating":
            file_type = upload.intake.asset_type if upload.intake else None
            scan = start(visit, request_from(visit, _asset(upload.id)), file_type)
            each.state, each.message = "started", "It is being checked."
            each.url = home_of_scan(visit, scan.id).link or ""
    except Refusal as refusal:
        if refusal.code != "malware_scan_pending":
            each.state, each.message = "refused", refusal.message


def _asset(upload_id: str) -> dict[str, Any]:
    return {"type": "upload", "upload_id": upload_id}
