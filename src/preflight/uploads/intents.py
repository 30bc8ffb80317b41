"""Creating, reading and completing uploads."""

import base64
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from preflight.engines.intake.contract import MAX_BYTES, MAX_DOCUMENT_BYTES, MAX_DOCUMENT_PAGES, ZIP
from preflight.platform import clock
from preflight.platform.errors import Outage, Refusal, conflict
from preflight.platform.ids import new_id
from preflight.platform.inputs import Environment, Input, ProjectId, Sha256, Storable, Whole
from preflight.platform.jobs import Job
from preflight.platform.runtime import Db
from preflight.reports.model import Failure
from preflight.standards.kinds import KINDS
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.organizations import Retention, find_organization
from preflight.tenants.tables import Organization
from preflight.uploads.tables import MalwareScan, Upload, UploadStatus

INTENT_LIFETIME = timedelta(hours=1)
# "0h" ends sooner, with the source's first scan.
_RETAINED_FOR = {
    "0h": timedelta(hours=1),
    "24h": timedelta(hours=24),
    "7d": timedelta(days=7),
    "30d": timedelta(days=30),
}
NEVER = datetime(9999, 1, 1, tzinfo=UTC)
CHECK_MALWARE = Job("uploads.check-malware", "documents")
VALIDATE = Job("uploads.validate", "documents")
PURGE_SOURCE = Job("uploads.purge-source", "chores")

MEDIA_TYPES = (*dict.fromkeys(kind.media_type for kind in KINDS.values()), ZIP)
if TYPE_CHECKING:
    MediaType = str
else:
    MediaType = Literal[MEDIA_TYPES]


class CreateUpload(Input):
    project_id: ProjectId
    environment: Environment
    file_name: Annotated[str, Field(min_length=1, max_length=255), Storable]
    declared_media_type: MediaType
    size_bytes: Annotated[int, Field(ge=1, le=MAX_BYTES), Whole]
    sha256: Sha256
    retention: Retention


class CreateLargeUpload(CreateUpload):
    """The console's."""

    size_bytes: Annotated[int, Field(ge=1, le=MAX_DOCUMENT_BYTES), Whole]
    max_pages: int = MAX_DOCUMENT_PAGES
    # An old format's too.
    declared_media_type: str


@dataclass(frozen=True, slots=True)
class UploadTarget:
    method: Literal["PUT"]
    url: str
    expires_at: datetime
    required_headers: dict[str, str]


@dataclass(frozen=True, slots=True)
class UploadRecord:
    id: str
    project_id: str
    environment: Environment
    status: UploadStatus
    file_name: str
    declared_media_type: str
    detected_media_type: str | None
    size_bytes: int
    sha256: str
    page_count: int | None
    page_count_basis: str | None
    upload: UploadTarget | None
    rejection: Failure | None
    malware_scan: MalwareScan
    retention: Retention
    source_retained_until: datetime | None
    created_at: datetime


def create_upload(db: Db, actor: Actor, request: CreateUpload) -> Upload:
    actor.require("scans:write", request.project_id, request.environment)
    organization = find_organization(db, actor.organization_id)
    require_subscription(organization)
    if request.retention not in organization.retentions:
        allowed = ", ".join(organization.retentions)
        raise Refusal(
            422, "retention_policy_not_allowed", f"This organization allows only these retentions: {allowed}."
        )
    db.runtime.store.require_room()
    upload = db.create(
        Upload(
            **request.model_dump(),
            id=new_id("upl"),
            organization_id=organization.id,
            status="awaiting_upload",
            expires_at=clock.now() + INTENT_LIFETIME,
            malware_scan="pending" if db.settings.clamd else "not_configured",
        )
    )
    audit(db, actor, "upload.created", upload.id)
    return upload


def require_subscription(organization: Organization) -> None:
    if not organization.subscription_active:
        raise Refusal(403, "subscription_inactive", "This organization is suspended. Ask the operator to resume it.")


def get_upload(db: Db, actor: Actor, upload_id: str) -> Upload:
    # A key that may only write still has to follow its uploads until they are ready.
    actor.require("scans:write" if "scans:write" in actor.scopes else "scans:read")
    return actor.find(db, Upload, upload_id, "upload")


def complete_upload(db: Db, actor: Actor, upload_id: str) -> Upload:
    actor.require("scans:write")
    upload = actor.find(db, Upload, upload_id, "upload", lock=True)
    status = status_of(upload)
    if status in ("validating", "ready"):
        return upload
    if status in ("awaiting_upload", "uploading"):
        raise conflict("upload_incomplete", "The content has not been stored. PUT it first, and wait for the 204.")
    if upload.rejection and upload.rejection.phase == "malware_scan":
        raise Refusal(422, upload.rejection.code, upload.rejection.message)
    if status != "uploaded":
        raise conflict("upload_not_completable", f"This upload is {status}. Create a new one.")
    if upload.malware_scan == "unavailable":
        raise Outage("malware_scanner_unavailable", "The malware scanner cannot be reached. Try again shortly.")
    if upload.malware_scan == "pending":
        raise Refusal(
            409, "malware_scan_pending", "The malware scan is running. Repeat this with the same key.", retry_after=1
        )
    upload.status = "validating"
    db.enqueue(VALIDATE, upload.id, turn=f"{upload.organization_id}/intake")
    audit(db, actor, "upload.completed", upload.id)
    return upload


def status_of(upload: Upload) -> UploadStatus:
    """An intent expires on time, whenever the sweep comes to it."""
    unfinished = upload.status in ("awaiting_upload", "uploading", "uploaded")
    return "expired" if unfinished and upload.expires_at <= clock.now() else upload.status


def end_of(retention: str) -> datetime | None:
    """From now on. None is when it is deleted."""
    return clock.now() + _RETAINED_FOR[retention] if retention in _RETAINED_FOR else None


def retained_until(upload: Upload) -> datetime | None:
    return None if upload.expires_at == NEVER else upload.expires_at


def kept_upload(db: Db, upload_id: str | None) -> Upload | None:
    upload = db.get(Upload, upload_id) if upload_id else None
    return upload if upload and upload.status == "ready" and upload.expires_at > clock.now() else None


def content_digest(sha256: str) -> str:
    return f"sha-256=:{base64.b64encode(bytes.fromhex(sha256)).decode()}:"


def present_upload(upload: Upload, base_url: str) -> UploadRecord:
    status, intake = status_of(upload), upload.intake
    headers = {
        "Content-Type": upload.declared_media_type,
        "Content-Length": str(upload.size_bytes),
        "Content-Digest": content_digest(upload.sha256),
    }
    target = UploadTarget("PUT", f"{base_url}/v1/uploads/{upload.id}/content", upload.expires_at, headers)
    return UploadRecord(
        id=upload.id,
        project_id=upload.project_id,
        environment=upload.environment,
        status=status,
        file_name=upload.file_name,
        declared_media_type=upload.declared_media_type,
        detected_media_type=intake.media_type if intake else None,
        size_bytes=upload.size_bytes,
        sha256=upload.sha256,
        page_count=intake.page_count if intake else None,
        page_count_basis=intake.page_count_basis if intake else None,
        upload=target if status in ("awaiting_upload", "uploading") else None,
        rejection=upload.rejection,
        malware_scan=upload.malware_scan,
        retention=upload.retention,
        source_retained_until=retained_until(upload) if status == "ready" else None,
        created_at=upload.created_at,
    )
