"""A fix's source, fetched again where it is a site's."""

from contextlib import closing
from dataclasses import replace

from preflight.connections.reading import ConnectedFiles
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES
from preflight.engines.intake.signatures import container_of
from preflight.fixes.posts import read_post
from preflight.fixes.reading import source_file
from preflight.fixes.tables import Fix
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Version
from preflight.pipeline.converting import convert
from preflight.pipeline.examining import Examiner
from preflight.pipeline.sign_in import names_sign_in
from preflight.platform import serial
from preflight.platform.content import Content, reader, sha256_of
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.storage import DamagedBlob
from preflight.platform.urls import file_name_in
from preflight.scans.examiners import access_to
from preflight.scans.tables import PrivateInput, Target
from preflight.tenants.organizations import find_organization
from preflight.uploads.intents import end_of
from preflight.uploads.malware import require_clean
from preflight.usage.ledger import resize
from preflight.usage.prices import price
from preflight.workbench import Workbench

_NEEDS_SIGN_IN = (
    "The site gives this document only to those who sign in. Fix it again with a sign-in, or upload the file."
)
_SIGN_IN_FAILED = "The site did not accept the sign-in. Fix the document again with a new one, or upload the file."


def source_of(bench: Workbench, fix: Fix) -> tuple[Version, Content]:
    with bench.runtime.read() as db:
        file = source_file(db, fix)
    if file is None and fix.site and fix.copy_id is None:
        _fetch(bench, fix, fix.site)
    with bench.runtime.read() as db:
        version, file = db.get(Version, fix.version_id), source_file(db, fix)
    if version is None or file is None:
        raise ScanFailure("fetch_failed", "source_expired", "The source is no longer kept. Start a new fix.")
    try:
        return version, bench.runtime.store.content(file.blob)
    except DamagedBlob as damage:
        raise ScanFailure("fetch_failed", "source_artifact_state_conflict", damage.message) from damage


def _download(bench: Workbench, fix: Fix, site: Target) -> Content:
    runtime = bench.runtime
    private = serial.decode(runtime.vault.unseal(fix.sign_in), PrivateInput) if fix.sign_in else PrivateInput()
    files = ConnectedFiles(runtime, site.connection_id, not site.crawls, lists=False) if site.connection_id else None
    access = replace(access_to(runtime.settings, site, private), files=files)
    with closing(Examiner(bench.engines, access)) as examiner:
        locked = ScanFailure("fetch_failed", "login_required", _SIGN_IN_FAILED if fix.sign_in else _NEEDS_SIGN_IN)
        if not examiner.sign_in(site.url):
            raise locked
        try:
            fetched = examiner.fetcher.get_patiently(fix.name, MAX_DOCUMENT_BYTES)
        except FetchFailure as failure:
            if failure.http_status == 401 or (failure.http_status == 403 and site.had_login):
                raise locked from failure
            raise
    if sha256_of(fetched.body) == fix.source_sha256:
        return fetched.body
    if container_of(fetched.body) == "html" and (site.had_login or names_sign_in(fetched.url)):
        raise locked
    message = "The document has changed since it was scanned. Scan the site again, or upload the file."
    raise ScanFailure("fetch_failed", "source_changed", message)


def _fetch(bench: Workbench, fix: Fix, site: Target) -> None:
    if fix.is_of_page:
        _keep(bench, fix, read_post(bench, fix), "post.json", None)
        return
    runtime, data = bench.runtime, _download(bench, fix, site)
    require_clean(runtime.settings, reader(data))
    intake = bench.engines.inspect(data, None)
    intake = convert(bench.engines, data, intake.old).intake if intake.old else intake
    name = "".join(filter(str.isprintable, file_name_in(fix.name)))[-200:] or "document"
    name += (
        "" if name.lower().endswith(suffix := f".{intake.old.suffix if intake.old else intake.asset_type}") else suffix
    )
    _keep(bench, fix, data, name, intake.page_count)


def _keep(bench: Workbench, fix: Fix, data: Content, name: str, page_count: int | None) -> None:
    """For as long as the organization allows."""
    runtime = bench.runtime
    cost = sum(price(runtime.settings, fix.asset_type, page_count or 1).values())
    with runtime.read() as db:
        if (version := db.get(Version, fix.version_id)) is None:
            return
    runtime.store.put(folder := version.folder, reader(data))
    with runtime.write() as db:
        lock_inventory(db, fix.project_id)
        current, version = db.lock(Fix, fix.id), db.get(Version, fix.version_id)
        if version is None:
            runtime.store.delete_folder(folder)
        if version is None or current is None or current.deleting or current.owed is None:
            return
        if not version.is_paid:
            if not resize(db, fix.id, cost):
                raise ScanFailure("rejected", "quota_exceeded", "Too few credits are left. Ask the operator for more.")
            current.owed = cost
        if not any(key == version.blob.key for key, _ in runtime.store.listing(folder)):
            runtime.store.put(folder, reader(data))  # An earlier fix's deletion has just emptied the folder.
        version.file_name, version.size_bytes, version.page_count = name, len(data), page_count
        version.is_stored, version.lives_by_source = True, False
        version.expires_at = end_of(find_organization(db, fix.organization_id).retentions[-1])
        current.sign_in = None
