"""Admits a scan: checks it, reserves its credits and queues it, all in the caller's transaction."""

import hashlib
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import func, select

from preflight.assessment.plan import Plan
from preflight.assessment.risk import SITE_RISK_METHOD
from preflight.platform import clock, serial
from preflight.platform.errors import Refusal, conflict, invalid
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.policy.registry import resolve_profiles
from preflight.policy.rule_packs import RulePackRecord, find_rule_pack
from preflight.reports.model import Counters, Options, RulePackPin, ScanRecord, SiteProgress, Transition
from preflight.scans.baselines import require_comparable
from preflight.scans.inputs import CreateScan
from preflight.scans.jobs import SCAN_PAGE
from preflight.scans.reading import find_scan
from preflight.scans.sightings import item_of_scan
from preflight.scans.subjects import Subject, subject_of
from preflight.scans.tables import Asset, Scan, Target
from preflight.standards.kinds import document_named
from preflight.standards.legal import LegalAssessment, LegalContextError, assess_legal
from preflight.standards.profiles import Profile
from preflight.standards.rules import AssetType
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.organizations import find_organization
from preflight.tenants.tables import Organization, Project
from preflight.uploads.intents import require_subscription
from preflight.usage.ledger import reserve
from preflight.usage.prices import price

SITE_WINDOW = timedelta(days=7)
MAX_PROFILES = 20


class Vetted(NamedTuple):
    pack: RulePackRecord | None
    profiles: list[Profile]
    options: Options
    subject: Subject
    legal: list[LegalAssessment]


def create_scan(
    db: Db,
    actor: Actor,
    request: CreateScan,
    monitor_id: str | None = None,
    connection_id: str | None = None,
    *,
    crawls: bool = True,
) -> ScanRecord:
    actor.require("scans:write", request.project_id, request.environment)
    project = db.lock_one(Project, actor.project_id)
    if project.deleting:
        raise conflict("deletion_in_progress", "This project is being deleted.")
    organization = find_organization(db, actor.organization_id)
    require_subscription(organization)
    db.runtime.store.require_room()
    pack, profiles, options, subject, legal = vet(db, actor, request, crawls=crawls)
    project.last_scan_number += 1
    asset = asset_named(db, project.id, request.asset_key or subject.default_key)
    record = _first_record(request, project, asset, subject, profiles, pack, options)
    if options.compare_to_baseline:
        require_comparable(record, find_scan(db, actor, options.compare_to_baseline, "baseline scan").record)
    charges = price(db.settings, subject.summary["type"], subject.pages, screenshot=options.include_screenshots)
    reserve(db, organization.id, record.id, sum(charges.values()))
    _require_free_place(db, organization.id)
    samples = monitor_id is not None and request.asset.type == "site" and request.options.depth is None
    target = subject.target and replace(subject.target, connection_id=connection_id, crawls=crawls)
    scan = Scan(
        id=record.id,
        organization_id=organization.id,
        project_id=project.id,
        environment=request.environment,
        asset_id=asset.id,
        upload_id=subject.summary.get("upload_id"),
        plan=Plan(
            tuple(record.resolved_profiles),
            pack.rules if pack else {},
            request.quality_gate.policy() if request.quality_gate else pack.quality_gate if pack else None,
            options.depth,
            options.include_repair_plan,
            options.include_excerpts,
            options.explore,
            tuple(options.explore_fetches),
        ),
        target=target and replace(target, monitor_id=monitor_id, samples_templates=samples),
        legal=legal,
        private_input=db.vault.seal(serial.encode(subject.private)) if subject.private else None,
    )
    scan.publish(record)
    db.create(scan)
    if record.kind == "single":
        item_of_scan(db, scan)
    db.enqueue(subject.job, scan.id, turn=organization.id)
    audit(db, actor, "scan.created", scan.id)
    return record


def vet(db: Db, actor: Actor, request: CreateScan, *, crawls: bool = True) -> Vetted:
    """Refuses a request that could never run."""
    pack = find_rule_pack(db, actor, request.rule_pack_id) if request.rule_pack_id else None
    profiles = resolve_profiles(db.settings, [*request.profiles, *(pack.profiles if pack else ())])
    options = _options(request, find_organization(db, actor.organization_id))
    subject = subject_of(db, actor, request.asset, crawls=crawls)
    if subject.environment == "production" and request.environment != "production":
        # Test keys may read the reports of other environments.
        raise invalid("This file was uploaded to production. Scan it there, or upload it again.", field="environment")
    _require_fit(profiles, subject, crawls=crawls)
    return Vetted(pack, profiles, options, subject, _legal(request, profiles, _likely_type(subject)))


def _likely_type(subject: Subject) -> AssetType:
    named = document_named(subject.target.url) if subject.target and subject.job is SCAN_PAGE else None
    return named.type if named else subject.summary["type"]


def _options(request: CreateScan, organization: Organization) -> Options:
    if request.options.include_screenshots and request.asset.type != "url":
        raise invalid("include_screenshots is for URL assets only. Leave it out.")
    if request.options.include_screenshots and not organization.screenshots_allowed:
        message = "This organization does not keep screenshots. An owner or the operator can allow them."
        raise Refusal(422, "retention_policy_not_allowed", message)
    depth = request.options.depth or ("standard" if request.asset.type == "site" else "full")
    return Options(**request.options.model_dump(exclude={"depth"}), depth=depth)


def _require_fit(profiles: list[Profile], subject: Subject, *, crawls: bool) -> None:
    if len(profiles) > MAX_PROFILES:
        raise invalid(f"With the rule pack's, this scan has more than {MAX_PROFILES} profiles. Choose fewer.")
    own = subject.summary["type"]
    kinds = {own, _likely_type(subject)}
    misfits = [profile.id for profile in profiles if kinds.isdisjoint(profile.asset_types)]
    # A PDF profile is of use to a site whose documents are scanned, beside one for its pages.
    serve_documents = subject.target and subject.target.include_documents and len(misfits) < len(profiles)
    if misfits and crawls and not serve_documents:
        message = f"{misfits[0]} does not apply to {own} assets. GET /v1/profiles?asset_type={own} lists those that do."
        raise Refusal(422, "profile_not_supported", message, profiles=misfits)


def _legal(request: CreateScan, profiles: list[Profile], asset_type: AssetType) -> list[LegalAssessment]:
    try:
        return assess_legal(request.legal_context, profiles, asset_type, clock.now().date())
    except LegalContextError as error:
        raise invalid(error.message, missing=error.missing) from error


def asset_named(db: Db, project_id: str, key: str) -> Asset:
    """The project's lock keeps two requests from making the same one."""
    digest = hashlib.sha256(key.encode()).hexdigest()
    asset = db.scalar(select(Asset).where(Asset.project_id == project_id, Asset.key_sha256 == digest))
    if asset and asset.deleting:
        raise Refusal(409, "deletion_in_progress", "This asset is being deleted. Try again shortly.", retry_after=2)
    return asset or db.create(Asset(id=new_id("ast"), project_id=project_id, key=key, key_sha256=digest))


def _require_free_place(db: Db, organization_id: str) -> None:
    """Called under the lock of the organization's account, so the count holds across processes."""
    open_scans = select(func.count()).where(Scan.ended_at.is_(None), Scan.organization_id == organization_id)
    if db.scalars(open_scans).one() >= (limit := db.settings.max_open_scans):
        message = f"This organization has {limit} scans open, which is its limit. Wait for some to end."
        raise Refusal(429, "rate_limited", message, retry_after=2, max_open_scans=limit)


def _first_progress(target: Target, now: datetime) -> SiteProgress:
    deadline = now + SITE_WINDOW
    return SiteProgress(None, [], deadline, False, Counters(), SITE_RISK_METHOD, target.include, target.exclude)


def _first_record(
    request: CreateScan,
    project: Project,
    asset: Asset,
    subject: Subject,
    profiles: list[Profile],
    pack: RulePackRecord | None,
    options: Options,
) -> ScanRecord:
    scan_id, now, is_site = new_id("scn"), clock.now(), request.asset.type == "site"
    path = f"/v1/scans/{scan_id}"
    links = {"self": path, "findings": f"{path}/findings", "coverage": f"{path}/coverage"}
    return ScanRecord(
        id=scan_id,
        kind="site" if is_site else "single",
        project_id=project.id,
        sequence_number=project.last_scan_number,
        name=f"Scan {project.last_scan_number}",
        environment=request.environment,
        status="queued",
        asset=subject.summary,
        asset_id=asset.id,
        asset_key=asset.key,
        resolved_profiles=[profile.id for profile in profiles],
        rule_pack=RulePackPin(pack.id, pack.version, pack.sha256) if pack else None,
        options=options,
        metadata=request.metadata,
        site=_first_progress(subject.target, now) if is_site and subject.target else None,
        state_transitions=[Transition("created", now), Transition("queued", now)],
        created_at=now,
        updated_at=now,
        links=links | ({"pages": f"{path}/pages", "issue_groups": f"{path}/issue-groups"} if is_site else {}),
    )
