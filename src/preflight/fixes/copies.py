"""A round's result as a version of its item, with the scan that the round made of it."""

from dataclasses import dataclass, replace

from sqlalchemy import select

from preflight.assessment.extent import Extent
from preflight.assessment.plan import Plan
from preflight.fixes.reading import file_name_of
from preflight.fixes.tables import Fix
from preflight.inventory.following import Follower, Sighting
from preflight.inventory.identity import Origin
from preflight.inventory.tables import Item, Version
from preflight.inventory.versions import add_version, file_of, versions_of
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge
from preflight.platform import clock
from preflight.platform.content import Content, reader
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db, Runtime
from preflight.platform.storage import Blob
from preflight.policy.suppressions import active_suppressor
from preflight.reports.assembly import completed_report
from preflight.reports.model import AssetSummary, Options, ScanRecord, Transition
from preflight.scans.admission import asset_named
from preflight.scans.findings import store_findings
from preflight.scans.sealing import Ending, end_with, write_reports
from preflight.scans.sightings import criteria_not_run, has_fields
from preflight.scans.tables import Scan
from preflight.standards.legal import assess_legal
from preflight.tenants.tables import Project
from preflight.uploads.intents import NEVER
from preflight.usage.ledger import reserve


@dataclass(frozen=True, slots=True)
class Copy:
    """What is in the store, and in no table yet."""

    # None where nothing changed.
    file: Blob | None
    scan: Scan
    ending: Ending
    reports: dict[str, Blob]

    def discard(self, runtime: Runtime) -> None:
        runtime.store.delete_folder(self.scan.folder)
        if self.file:
            runtime.store.delete(self.file.key)


def store_copy(runtime: Runtime, fix: Fix, data: Content | None, examined: Examined) -> Copy:
    """The fix's own examination of its result is judged and sealed as any scan's is."""
    with runtime.write() as db:
        scan = _new_scan(db, fix, examined)
        suppressor = active_suppressor(db, fix.project_id, fix.environment, scan.record.asset_key)
    judgement = judge(examined, scan.plan, suppressor=suppressor, url=fix.name if fix.site else None)
    ending = Ending(
        completed_report(scan.record, examined, judgement, scan.legal),
        *(Extent.of(judgement.verdict.coverage), judgement.verdict.suppressions, {}, {"": examined.sha256}),
        store_more=lambda db: store_findings(db, scan.id, judgement.findings),
    )
    file = runtime.store.put(f"{fix.project_id}/{new_id('ver')}", reader(data)) if data else None
    return Copy(file, scan, ending, write_reports(runtime, scan, ending))


def adopt_copy(db: Db, fix: Fix, copy: Copy) -> tuple[Version, list[str]]:
    """Makes it the fix's result. Also gives the keys of the files that nothing needs once this is committed."""
    source, surplus = db.get_one(Version, fix.version_id), []
    version, item = source, db.get_one(Item, fix.item_id)
    if copy.file:
        folder_name, known = copy.file.key.split("/")[1], versions_of(db, item.id)
        same = next((each for each in known if each.sha256 == copy.file.sha256), None)
        version = same or add_version(db, item, copy.file.sha256, known, folder_name)
        if version.is_stored:
            surplus.append(copy.file.key)
        else:
            version.folder_name, version.is_stored, version.lives_by_source = folder_name, True, True
        if version.id != source.made_from and _outlasts(db, source, version.made_from):
            version.kind, version.made_from, version.made_by = "fixed", source.id, fix.id
        version.size_bytes, version.file_name = copy.file.size_bytes, file_name_of(db, fix)
        version.page_count = source.page_count
    earlier, fix.copy_id, fix.scan_id = fix.copy_id, version.id, copy.scan.id
    if earlier and (replaced := let_go_of(db, db.get(Version, earlier))):
        surplus.append(replaced.blob.key)
    reserve(db, fix.organization_id, copy.scan.id, 0)
    end_with(db, db.create(copy.scan), copy.ending, copy.reports)
    return version, surplus


def _outlasts(db: Db, source: Version, other_id: str | None) -> bool:
    """Two sources may give the same copy, which then lives by the one that is kept longer."""
    ours, theirs = file_of(db, source), file_of(db, db.get(Version, other_id or ""))
    return theirs is None or (ours is not None and (ours.until or NEVER) > (theirs.until or NEVER))


def let_go_of(db: Db, version: Version | None) -> Version | None:
    """Gives it if no fix needs its file any more. Its digest stays, in case someone has published that copy."""
    if version is None or not version.is_stored:
        return None
    needs = (Fix.copy_id == version.id) | (Fix.version_id == version.id)
    if db.scalar(select(Fix.id).where(Fix.item_id == version.item_id, needs, ~Fix.deleting).limit(1)):
        return None
    version.is_stored, version.expires_at = False, None
    return version


def record_source(db: Db, fix: Fix, examined: Examined) -> None:
    """Gives a file that was fixed without a scan the result of the fix's own look at it."""
    item, plan = db.get_one(Item, fix.item_id), Plan(tuple(fix.profiles))
    if item.version_id != fix.version_id or item.summary:
        return
    judgement = judge(examined, plan, suppressor=active_suppressor(db, fix.project_id, fix.environment, item.name))
    verdict, origin = judgement.verdict, Origin(fix.project_id, fix.environment, None)
    seen = Sighting(
        *(fix.asset_type, fix.source_sha256, verdict.result, verdict.risk_score, verdict.summary, judgement.findings),
        is_form=has_fields({each.rule_id: each.status for each in verdict.coverage.rules}),
        criteria_not_run=criteria_not_run(verdict.coverage),
    )
    # Dated early, so that a scan which is under way still counts as the later look.
    at = item.checked_at or item.first_seen_at
    Follower(origin, None, at, plan, Extent.of(verdict.coverage)).see(db, item, seen)


def _new_scan(db: Db, fix: Fix, examined: Examined) -> Scan:
    project = db.lock_one(Project, fix.project_id)
    project.last_scan_number += 1
    asset, plan = asset_named(db, project.id, db.get_one(Item, fix.item_id).name), Plan(tuple(fix.profiles))
    scan_id, now = new_id("scn"), clock.now()
    path = f"/v1/scans/{scan_id}"
    summary: AssetSummary = {"type": fix.asset_type, "sha256": examined.sha256, "file_name": file_name_of(db, fix)}
    record = ScanRecord(
        id=scan_id,
        project_id=project.id,
        sequence_number=project.last_scan_number,
        name=f"Scan {project.last_scan_number}",
        environment=fix.environment,
        status="reporting",
        asset=summary | {"page_count": examined.pages},
        asset_key=asset.key,
        resolved_profiles=fix.profiles,
        options=Options(),
        metadata={"fix_id": fix.id},
        state_transitions=[Transition("created", now), Transition("reporting", now)],
        created_at=now,
        updated_at=now,
        links={"self": path, "findings": f"{path}/findings", "coverage": f"{path}/coverage"},
    )
    scan = Scan(id=scan_id, organization_id=fix.organization_id, project_id=project.id, environment=fix.environment)
    scan.asset_id, scan.fix_id, scan.plan = asset.id, fix.id, plan
    scan.legal = assess_legal(None, plan.profiles, fix.asset_type, now.date())
    scan.publish(replace(record, asset_id=asset.id))
    return scan
