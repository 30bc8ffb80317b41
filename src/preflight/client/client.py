"""The operations."""

import hashlib
import itertools
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from preflight.assessment.records import Coverage, Diff, Finding
from preflight.client.errors import UploadRejected, VerificationError, WaitTimeout
from preflight.client.fixes import Fixes
from preflight.client.items import Items
from preflight.client.monitors import Monitors
from preflight.client.publishing import Connections, Publications
from preflight.client.session import Session
from preflight.engines.intake.contract import DOCX, HTML, MAX_BYTES, PDF, ZIP
from preflight.engines.intake.signatures import container_of
from preflight.platform.content import Content
from preflight.platform.serial import well_formed
from preflight.reports.formats import FormatName
from preflight.reports.model import Failure, IssueGroup, PageRecord, ScanRecord
from preflight.standards.kinds import KINDS, kind_named
from preflight.standards.selectors import DEFAULT_PROFILE

T = TypeVar("T")
POLLING_SECONDS = (2, 3, 5, 8, 10)
# Intake takes a fraction of what a scan does.
UPLOAD_POLLING_SECONDS = (0.1, 0.3, 1, *POLLING_SECONDS)
DEFAULT_PROFILES = (DEFAULT_PROFILE,)


@dataclass(frozen=True, slots=True)
class Upload:
    id: str
    status: str
    sha256: str
    detected_media_type: str | None = None
    page_count: int | None = None
    rejection: Failure | None = None


class Client(Session):
    """Safe to share between threads.

    A request that meets a rate limit, an outage or a broken connection is repeated for up to `patience` seconds.
    Scans go to `environment`: by default production with a live key, and test with a test key.
    """

    @cached_property
    def fixes(self) -> Fixes:
        return Fixes(self, self._transport)

    @cached_property
    def items(self) -> Items:
        return Items(self, self._transport)

    @cached_property
    def monitors(self) -> Monitors:
        return Monitors(self, self._transport)

    @cached_property
    def connections(self) -> Connections:
        return Connections(self)

    @cached_property
    def publications(self) -> Publications:
        return Publications(self, self._transport)

    def scan_file(
        self, path: str | os.PathLike[str], profiles: Sequence[str] = DEFAULT_PROFILES, **fields: Any
    ) -> ScanRecord:
        """Uploads, scans and waits. `fields` are further members of the request, such as `quality_gate`."""
        upload = self.upload(Path(path).read_bytes(), Path(path).name)
        return self.wait(self.create_scan({"type": "upload", "upload_id": upload.id}, profiles, **fields))

    def scan_url(self, url: str, profiles: Sequence[str] = DEFAULT_PROFILES, **fields: Any) -> ScanRecord:
        return self.wait(self.create_scan({"type": "url", "url": url}, profiles, **fields))

    def scan_html(self, html: str, profiles: Sequence[str] = DEFAULT_PROFILES, **fields: Any) -> ScanRecord:
        return self.wait(self.create_scan({"type": "html", "html": html}, profiles, **fields))

    def upload(self, content: bytes, file_name: str, *, retention: str | None = None) -> Upload:
        """Returns once it is ready, or raises UploadRejected. By default it is kept as briefly as is allowed."""
        if not content or len(content) > MAX_BYTES:
            code, fault = ("asset_too_large", "larger than 50 MB") if content else ("empty_file", "empty")
            raise UploadRejected(code, f"The file is {fault}, so it cannot be scanned.")
        shortest = min(self.me.allowed_retentions, key=("0h", "24h", "7d", "30d").index)
        declaration = {
            "project_id": self.me.project_id,
            "environment": self.environment,
            "file_name": well_formed(file_name)[-255:],
            "declared_media_type": media_type_of(content, file_name),
            "size_bytes": len(content),
            "sha256": hashlib.sha256(content).hexdigest(),
            "retention": retention or shortest,
        }
        intent = self.request("POST", "/v1/uploads", declaration)
        path = f"/v1/uploads/{intent['id']}"
        self._transport.send("PUT", f"{path}/content", intent["upload"]["required_headers"], content=content)
        upload = msgspec.convert(self.request("POST", f"{path}/complete"), Upload)
        for pause in _pauses(UPLOAD_POLLING_SECONDS):
            if upload.status != "validating":
                break
            time.sleep(pause)
            upload = msgspec.convert(self.request("GET", path), Upload)
        if upload.status != "ready":
            failure = upload.rejection or Failure("source_expired", f"The upload is {upload.status}.", "intake")
            raise UploadRejected(failure.code, failure.message)
        return upload

    def create_scan(
        self,
        asset: Mapping[str, Any],
        profiles: Sequence[str] = DEFAULT_PROFILES,
        *,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> ScanRecord:
        """Returns at once. A profile without a version means its latest."""
        body = self.scan_request(asset, profiles) | fields
        return msgspec.convert(self.request("POST", "/v1/scans", body, idempotency_key=idempotency_key), ScanRecord)

    def get_scan(self, scan: ScanRecord | str) -> ScanRecord:
        return msgspec.convert(self.request("GET", _path(scan)), ScanRecord)

    def wait(
        self,
        scan: ScanRecord | str,
        *,
        timeout: float | None = None,
        on_progress: Callable[[ScanRecord], None] | None = None,
    ) -> ScanRecord:
        """Until any terminal status, so check `status` before you trust `result`."""
        current = self.get_scan(scan) if isinstance(scan, str) else scan
        give_up_at = time.monotonic() + (float("inf") if timeout is None else timeout)
        for pause in _pauses(POLLING_SECONDS):
            if current.completed_at:
                break
            if (left := give_up_at - time.monotonic()) <= 0:
                raise WaitTimeout(f"{current.id} is still {current.status} after {timeout:g} seconds.")
            time.sleep(min(pause, left))
            current = self.get_scan(current)
            if on_progress:
                on_progress(current)
        return current

    def cancel(self, scan: ScanRecord | str, reason: str | None = None) -> ScanRecord:
        return msgspec.convert(self.request("POST", f"{_path(scan)}/cancel", {"reason": reason}), ScanRecord)

    def scans(self, **filters: str) -> Iterator[ScanRecord]:
        return _typed(self.iterate("/v1/scans", project_id=self.me.project_id, **filters), ScanRecord)

    def findings(self, scan: ScanRecord | str, **filters: str) -> Iterator[Finding]:
        return _typed(self.iterate(f"{_path(scan)}/findings", **filters), Finding)

    def pages(self, scan: ScanRecord | str, **filters: str) -> Iterator[PageRecord]:
        return _typed(self.iterate(f"{_path(scan)}/pages", **filters), PageRecord)

    def issue_groups(self, scan: ScanRecord | str) -> Iterator[IssueGroup]:
        return _typed(self.iterate(f"{_path(scan)}/issue-groups"), IssueGroup)

    def coverage(self, scan: ScanRecord | str) -> Coverage:
        return msgspec.convert(self.request("GET", f"{_path(scan)}/coverage"), Coverage)

    def diff(self, scan: ScanRecord | str, baseline: ScanRecord | str) -> Diff:
        return msgspec.convert(self.request("GET", f"{_path(scan)}/diff", baseline=_id(baseline)), Diff)

    def report(self, scan: ScanRecord | str, format: FormatName = "json") -> bytes:
        """The sealed bytes, checked against their ETag."""
        response = self._transport.send("GET", f"{_path(scan)}/reports/{format}")
        if hashlib.sha256(response.content).hexdigest() not in response.headers.get("ETag", ""):
            raise VerificationError("The report was changed on its way here: it does not match its ETag.")
        return response.content

    def evidence_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = self.request("GET", "/.well-known/service-evidence-keys.json")
        return keys


def media_type_of(content: Content, file_name: str) -> str:
    """A first guess by content. The service's intake decides."""
    container, named = container_of(content), kind_named(file_name)
    if container == "zip":
        return _package_type(content)
    if container == "ole":
        return named.media_type if named and named.package_folder else DOCX
    by_name = named.media_type if named else ZIP if file_name.lower().endswith(".zip") else HTML
    return {"pdf": PDF, "html": HTML}.get(container or "", by_name)


def _package_type(content: Content) -> str:
    """By the names in the archive's directory, which are never compressed. Nothing is unpacked here."""
    if b"[Content_Types].xml" not in content or b"_rels/.rels" not in content:
        return ZIP
    packaged = [kind for kind in KINDS.values() if kind.package_folder]
    return max(packaged, key=lambda kind: content.rfind(f"{kind.package_folder}/_rels/".encode())).media_type


def _pauses(schedule: Sequence[float]) -> Iterator[float]:
    return (each * random.uniform(0.85, 1.15) for each in itertools.chain(schedule, itertools.repeat(schedule[-1])))


def _id(scan: ScanRecord | str) -> str:
    return scan if isinstance(scan, str) else scan.id


def _path(scan: ScanRecord | str) -> str:
    return f"/v1/scans/{quote(_id(scan), safe='')}"


def _typed(items: Iterable[dict[str, Any]], shape: type[T]) -> Iterator[T]:
    return (msgspec.convert(item, shape) for item in items)
