"""What a request asks to have scanned, once it is known to be there and allowed."""

import hashlib
from dataclasses import dataclass

from preflight.platform import clock
from preflight.platform.egress.policy import EgressBlocked
from preflight.platform.errors import Refusal, conflict, invalid
from preflight.platform.jobs import Job
from preflight.platform.runtime import Db
from preflight.platform.urls import normalize_url
from preflight.reports.assembly import file_summary, url_summary
from preflight.reports.model import AssetSummary
from preflight.scans.inputs import HtmlAsset, SignIn, SiteAsset, UploadAsset, UrlAsset
from preflight.scans.jobs import DISCOVER_SITE, SCAN_DOCUMENT, SCAN_PAGE
from preflight.scans.tables import PrivateInput, Target
from preflight.tenants.access import Actor
from preflight.uploads.intents import status_of
from preflight.uploads.tables import Upload

UNNAMED = "inline"


@dataclass(frozen=True, slots=True)
class Subject:
    summary: AssetSummary
    default_key: str
    job: Job
    # A document's pages, or a bundle's HTML documents.
    pages: int = 1
    target: Target | None = None
    private: PrivateInput | None = None
    # That of an upload.
    environment: str | None = None


def subject_of(
    db: Db, actor: Actor, asset: UploadAsset | UrlAsset | HtmlAsset | SiteAsset, *, crawls: bool = True
) -> Subject:
    if isinstance(asset, UrlAsset | SiteAsset):
        if crawls:
            _require_reachable(db, asset)
        return _on_the_web(asset)
    if isinstance(asset, HtmlAsset) and asset.html is not None:
        summary: AssetSummary = {"type": "html", "sha256": hashlib.sha256(asset.html.encode()).hexdigest()}
        if asset.viewport != "desktop":
            summary["viewport"] = asset.viewport
        return Subject(summary, UNNAMED, SCAN_PAGE, private=PrivateInput(html=asset.html))
    subject = _uploaded(actor.find(db, Upload, asset.upload_id or "", "upload", lock=True), asset)
    if asset.type == "html" and subject.summary["type"] != "html":
        raise Refusal(422, "unsupported_media_type", 'This upload is not HTML. Scan it with the asset type "upload".')
    return subject


def _uploaded(upload: Upload, asset: UploadAsset | HtmlAsset) -> Subject:
    status, intake = status_of(upload), upload.intake
    if status == "rejected":
        raise conflict("asset_not_ready", "This upload was rejected. Its record says why, and what to do.")
    if status in ("expired", "deleting", "deleted") or (status == "ready" and upload.expires_at <= clock.now()):
        raise conflict("source_expired", "This upload's content is no longer kept. Upload the file again.")
    if intake is None:
        raise conflict("upload_not_ready", f"This upload is {status}. Complete it, and wait until it is ready.")
    summary = file_summary(intake, upload.sha256, upload.file_name) | {"upload_id": upload.id}
    pages = list(dict.fromkeys(asset.pages)) if isinstance(asset, UploadAsset) else []
    if unknown := [each for each in pages if each not in intake.html_files]:
        raise invalid(f"The upload holds no HTML file named {unknown[0][:200]}. Give its path inside the ZIP.")
    if pages:
        summary["pages"] = pages
    if intake.asset_type == "html" and asset.viewport != "desktop":
        summary["viewport"] = asset.viewport
    return Subject(
        summary,
        upload.file_name,
        SCAN_PAGE if intake.asset_type == "html" else SCAN_DOCUMENT,
        intake.page_count or len(pages or intake.html_files) or 1,
        private=_private_of(asset),
        environment=upload.environment,
    )


def _private_of(asset: UploadAsset | HtmlAsset) -> PrivateInput | None:
    if isinstance(asset, HtmlAsset) or not (asset.app or asset.script()):
        return None
    return PrivateInput(script=asset.script(), app=asset.app.app() if asset.app else None)


def _require_reachable(db: Db, asset: UrlAsset | SiteAsset) -> None:
    try:
        db.settings.scan_egress().check_url(asset.url, resolve=False)
    except EgressBlocked as error:
        raise Refusal(422, "fetch_target_blocked", f"{error} The list is PREFLIGHT_EGRESS_ALLOW.") from error


def _on_the_web(asset: UrlAsset | SiteAsset) -> Subject:
    url = normalize_url(asset.url) if asset.type == "site" else asset.url
    script = asset.script()
    has_login = bool(asset.headers or asset.cookies or (script and script.signs_in))
    site_options = asset.model_dump(
        include={"max_pages", "include", "exclude", "include_documents", "follow_links", "document_origins"}
    )
    return Subject(
        url_summary(url, asset.viewport),
        url,
        DISCOVER_SITE if asset.type == "site" else SCAN_PAGE,
        target=Target(
            url,
            asset.viewport,
            asset.wait.wait() if asset.wait else None,
            had_login=has_login,
            has_journeys=bool(asset.journeys),
            **site_options,
        ),
        private=private_input_of(asset),
    )


def private_input_of(given: SignIn) -> PrivateInput | None:
    script = given.script()
    return (
        PrivateInput(None, given.headers, given.cookies, script) if given.headers or given.cookies or script else None
    )
