"""Adding a site, a page or files, and checking one again."""

from typing import Any

from fastapi import Response

from preflight.api.call import json_response
from preflight.assessment.plan import GatePolicy
from preflight.console import monitor_form
from preflight.console.file_scans import TOO_LARGE, FileScan, scan_files
from preflight.console.routing import PROJECT, action, page
from preflight.console.scan_form import earlier_scan, request_from, start, web_asset
from preflight.console.subjects import home_of_scan
from preflight.console.visit import Visit
from preflight.engines.common.wording import counted
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES
from preflight.inventory.items import find_item
from preflight.monitors.inputs import CreateMonitor
from preflight.monitors.managing import create_monitor
from preflight.monitors.running import start_run
from preflight.platform.errors import invalid
from preflight.platform.paging import PageRequest
from preflight.platform.runtime import Db
from preflight.policy.registry import catalog_of
from preflight.policy.rule_packs import get_rule_pack, list_rule_packs
from preflight.scans.inputs import MAX_SITE_PAGES, CreateScan
from preflight.scans.tables import Scan
from preflight.standards.indications import EAA_SERVICES
from preflight.standards.kinds import KINDS, OLD_FORMATS, OTHER_DOCUMENTS, document_titles
from preflight.standards.selectors import DEFAULT_PROFILE
from preflight.tenants.access import Actor
from preflight.tenants.organizations import find_organization
from preflight.uploads.intents import kept_upload
from preflight.uploads.tables import Upload

SOURCES = {"files": "Files", "site": "A site", "url": "One web page", "html": "Pasted HTML"}
# For a browser without script, which sends all files in one request.
MAX_FORM_BYTES = MAX_DOCUMENT_BYTES + (20 << 20)


@page(PROJECT + "/new-scan", "scans:write")
def new_scan(visit: Visit) -> Response:
    return _show_form(visit, [])


@action(PROJECT + "/new-scan", "scans:write", new_scan, MAX_FORM_BYTES)
def start_scan(visit: Visit) -> Response:
    kind = visit.form.choice("kind", SOURCES)
    if kind == "files":
        return _start_files(visit)
    asset = {"type": "html", "html": visit.form.raw("html")} if kind == "html" else web_asset(visit.form, kind)
    if _needs_login(visit) and not (
        any(map(asset.get, ("cookies", "headers", "login"))) or visit.form.ticked("no_login")
    ):
        raise invalid(
            "The last check was signed in. Give the sign-in again, or choose to go without signing in.",
            field="cookies",
        )
    request = request_from(visit, asset)
    if visit.form.ticked("watch") and kind != "html":
        return _start_monitor(visit, request)
    scan = start(visit, request)
    return visit.go(
        visit.url("scan_summary", scan_id=scan.id) if kind == "site" else home_of_scan(visit, scan.id).link or ""
    )


def _start_monitor(visit: Visit, scan: CreateScan) -> Response:
    request = CreateMonitor.model_validate(dict(scan) | monitor_form.monitor_members(visit.form))
    with visit.runtime.write() as db:
        monitor = create_monitor(db, visit.actor, request)
        start_run(db, visit.actor, monitor.id)
    return visit.go(
        visit.url("monitor_progress", monitor_id=monitor.id), "It is added, and is being checked for the first time."
    )


def _needs_login(visit: Visit) -> bool:
    earlier = earlier_scan(visit)
    return bool(earlier and earlier.target and earlier.target.had_login)


def _start_files(visit: Visit) -> Response:
    files = scan_files(visit)
    if visit.wants_json:
        return json_response(files)
    if refused := sum(each.state == "refused" for each in files):
        visit.problem = invalid(f"{counted(refused, 'file')} could not be added. The list below says why.")
    if any(each.state != "started" for each in files):
        return _show_form(visit, files)
    if len(files) == 1:
        return visit.go(files[0].url)
    return visit.go(visit.url("items", sort="newest"), f"{len(files):,} files are added, and are being checked.")


def _show_form(visit: Visit, files: list[FileScan]) -> Response:
    earlier = earlier_scan(visit)
    kind = _kind_of(earlier) if earlier else visit.chosen("kind", SOURCES) or "files"
    repeats = not earlier and (
        not visit.query.get("once") if kind == "site" else kind == "url" and "monitor" in visit.query
    )
    # One with no scan left to repeat.
    item = visit.fetch(find_item, visit.query["item"]) if visit.query.get("item") else None
    with visit.runtime.read() as db:
        organization = find_organization(db, visit.member.organization_id)
        kept = kept_upload(db, earlier.upload_id) if earlier else None
        upload = db.get(Upload, earlier.upload_id) if earlier and earlier.upload_id else None
        packs = list_rule_packs(db, visit.actor, visit.actor.project_id, PageRequest("new scan", limit=1000)).data
        gate = _own_gate(db, visit.actor, earlier) if earlier else None
    catalog = catalog_of(visit.runtime.settings)
    offered = catalog.selectable("url" if kind in ("url", "html") else None)
    used = [each.partition("@")[0] for each in (earlier.record.resolved_profiles if earlier else [DEFAULT_PROFILE])]
    return visit.show(
        "new_scan.html",
        forms_of=monitor_form,
        kinds=SOURCES,
        kind=kind,
        repeats=repeats,
        entry=item,
        home=home_of_scan(visit, earlier.id) if earlier else None,
        earlier=earlier,
        kept=kept,
        retention=_retention(organization.retentions, None if visit.query.get("keep") else earlier, upload),
        accepted=_accepted(earlier),
        documents=document_titles,
        files=files,
        organization=organization,
        profiles=[each for each in offered if catalog.resolve(each.name) == each],
        used=used,
        declared=_declarations(earlier),
        earlier_gate=gate,
        packs={"": "None"} | {each.id: each.name for each in packs} if packs else {},
        services={"": "Not stated"} | {each: _service_name(each) for each in [*sorted(EAA_SERVICES), "other"]},
        limits={"bytes": MAX_DOCUMENT_BYTES, "too_large": TOO_LARGE, "pages": MAX_SITE_PAGES},
    )


def _retention(allowed: list[str], earlier: Scan | None, upload: Upload | None) -> str:
    """The longest, unless the file that is replaced was kept for less."""
    if earlier is None:
        return allowed[-1]
    return upload.retention if upload and upload.retention in allowed else allowed[0]


def _accepted(earlier: Scan | None) -> str:
    """Documents that cannot be scanned are let through too, so that the answer can say what to do with them."""
    kinds = [KINDS[earlier.record.asset_type]] if earlier else list(KINDS.values())
    bundles = [".zip"] * any(kind.type == "html" for kind in kinds)
    old = [f".{suffix}" for suffix, each in OLD_FORMATS.items() if KINDS[each.modern] in kinds]
    return ",".join(
        [*(each for kind in kinds for each in kind.suffixes), *old, *bundles, *(() if earlier else OTHER_DOCUMENTS)]
    )


def _kind_of(scan: Scan) -> str:
    if scan.target:
        return "site" if scan.record.site else "url"
    return "files" if scan.upload_id else "html"


def _own_gate(db: Db, actor: Actor, scan: Scan) -> GatePolicy | None:
    """None where it was the rule pack's, so that the pack's latest applies."""
    pin = scan.record.rule_pack
    inherited = get_rule_pack(db, actor, pin.id, pin.version).quality_gate if pin else None
    return None if scan.plan.gate == inherited else scan.plan.gate


def _service_name(category: str) -> str:
    return category.capitalize().replace("E_", "E-").replace("_", " ")


def _declarations(earlier: Scan | None) -> dict[str, Any]:
    """As far as the earlier scan's indications quote them."""
    declared: dict[str, Any] = {}
    for each in earlier.legal if earlier else ():
        if each.status == "declared":
            declared["law"] = each.profile
            for indication in each.indications:
                declared |= indication.declarations
    return {name: ("yes" if value else "no") if isinstance(value, bool) else value for name, value in declared.items()}
