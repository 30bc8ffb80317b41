"""Receives an upload's bytes. No transaction stays open while they arrive; a lease keeps other writers out."""

import base64
import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from preflight.engines.intake.contract import MAX_BYTES
from preflight.platform import clock
from preflight.platform.errors import Outage, Refusal, conflict
from preflight.platform.runtime import Db, Runtime
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.idempotency import key_reused
from preflight.uploads.intents import CHECK_MALWARE, status_of
from preflight.uploads.tables import Upload

LEASE = timedelta(seconds=30)
_DIGEST = re.compile(r"sha-256=:([A-Za-z0-9+/]{43}=):")


@dataclass(frozen=True, slots=True)
class ContentHeaders:
    media_type: str | None
    length: str | None
    digest: str | None


def parse_digest(header: str | None) -> str:
    if not (match := _DIGEST.fullmatch(header or "")):
        raise Refusal(400, "invalid_request", "Send one Content-Digest header of the form sha-256=:<base64>:.")
    return base64.b64decode(match[1]).hex()


def begin_content(
    runtime: Runtime, actor: Actor, upload_id: str, writer: str, headers: ContentHeaders
) -> "ContentWriter | None":
    """None when this very request has already stored the content."""
    actor.require("scans:write")
    with runtime.write() as db:
        upload = actor.find(db, Upload, upload_id, "upload", lock=True)
        digest = parse_digest(headers.digest)
        written = upload.writer is not None and upload.write_lease_ends_at is None
        is_replay = written and upload.writer == writer
        if is_replay and (digest != upload.sha256 or headers.length not in (None, str(upload.size_bytes))):
            raise key_reused()
        _check_headers(upload, headers, digest)
        if is_replay:
            return None
        _check_writable(upload, writer, written)
        runtime.store.require_room()
        upload.status, upload.writer, upload.write_lease_ends_at = "uploading", writer, clock.now() + LEASE
    return ContentWriter(runtime, actor, upload)


class ContentWriter:
    """Call `write` for each piece, then `finish`, and `close` in any case."""

    def __init__(self, runtime: Runtime, actor: Actor, upload: Upload) -> None:
        self._runtime = runtime
        self._actor = actor
        self._upload = upload
        self._lease: datetime | None = upload.write_lease_ends_at
        self._file = runtime.store.scratch_file()
        self._digest = hashlib.sha256()

    @property
    def lease_runs_out(self) -> bool:
        """`write` renews it, however small the piece."""
        return self._lease is not None and self._lease - clock.now() < LEASE / 2

    def write(self, piece: bytes) -> None:
        if self._file.tell() + len(piece) > self._upload.size_bytes:
            raise _too_large(self._upload)
        self._digest.update(piece)
        try:
            self._file.write(piece)
        except OSError as error:
            raise Outage("storage_unavailable", "The service's disk is full. Try again later.") from error
        if self.lease_runs_out:
            with self._runtime.write() as db:
                upload = self._held(db)
                upload.write_lease_ends_at = clock.now() + LEASE
            self._lease = upload.write_lease_ends_at

    def finish(self) -> None:
        if self._file.tell() != self._upload.size_bytes:
            raise _size_mismatch(self._upload)
        if self._digest.hexdigest() != self._upload.sha256:
            raise Refusal(
                422,
                "checksum_mismatch",
                "The bytes received do not have the declared SHA-256. Send the same file again.",
            )
        self._runtime.store.put(self._upload.folder, self._file)
        with self._runtime.write() as db:
            upload = self._held(db)
            upload.status, upload.write_lease_ends_at = "uploaded", None
            upload.malware_scan = "pending" if db.settings.clamd else "not_configured"
            if db.settings.clamd:
                db.enqueue(CHECK_MALWARE, upload.id, turn=f"{upload.organization_id}/intake")
            audit(db, self._actor, "upload.content_stored", upload.id)
        self._lease = None

    def close(self) -> None:
        """After a failure, lets the client send the content again at once."""
        self._file.close()
        if self._lease:
            with self._runtime.write() as db:
                upload = db.lock(Upload, self._upload.id)
                if upload and self._holds(upload):
                    upload.status, upload.writer, upload.write_lease_ends_at = "awaiting_upload", None, None

    def _holds(self, upload: Upload) -> bool:
        return upload.status == "uploading" and upload.write_lease_ends_at == self._lease

    def _held(self, db: Db) -> Upload:
        upload = db.lock(Upload, self._upload.id)
        if upload is None or not self._holds(upload):
            raise conflict("upload_changed", "The upload was deleted or taken over while its content arrived.")
        return upload


def _check_headers(upload: Upload, headers: ContentHeaders, digest: str) -> None:
    if headers.length is None or not headers.length.isdecimal():
        raise Refusal(411, "content_length_required", "Send a Content-Length header; chunked bodies are not taken.")
    if (headers.media_type or "").partition(";")[0].strip().lower() != upload.declared_media_type:
        raise Refusal(415, "unsupported_media_type", f"Content-Type must be {upload.declared_media_type}, as declared.")
    if len(headers.length) > 18 or int(headers.length) > upload.size_bytes:
        raise _too_large(upload)
    if int(headers.length) < upload.size_bytes:
        raise _size_mismatch(upload)
    if digest != upload.sha256:
        raise Refusal(422, "content_digest_mismatch", "Content-Digest differs from the upload's declared sha256.")


def _check_writable(upload: Upload, writer: str, written: bool) -> None:
    status = status_of(upload)
    if status in ("rejected", "expired", "deleting", "deleted"):
        raise conflict("upload_not_writable", f"This upload is {status}. Create a new one.")
    if written:
        raise conflict("upload_content_already_stored", "The content is already stored. Complete the upload.")
    if upload.write_lease_ends_at and upload.write_lease_ends_at > clock.now():
        code = "idempotency_in_progress" if upload.writer == writer else "upload_state_conflict"
        raise Refusal(409, code, "Another request is sending this content. Wait for it to end.", retry_after=2)


def _too_large(upload: Upload) -> Refusal:
    return Refusal(
        413,
        "asset_too_large",
        f"The content is larger than the {upload.size_bytes} bytes declared. Create an upload with its true size, "
        f"which may be up to {MAX_BYTES} bytes.",
    )


def _size_mismatch(upload: Upload) -> Refusal:
    return Refusal(422, "asset_size_mismatch", f"The content is shorter than the {upload.size_bytes} bytes declared.")
