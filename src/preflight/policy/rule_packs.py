"""Rule packs: a project's own policy, in versions that never change."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from preflight.assessment.plan import GatePolicy, RuleSetting
from preflight.platform import serial
from preflight.platform.errors import forbidden, not_found
from preflight.platform.ids import new_id
from preflight.platform.inputs import Distinct, Input, ProfileSelector, ProjectId, Storable
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.policy.inputs import QualityGatePolicy, RuleSettingInput
from preflight.policy.registry import require_known_rules, resolve_profiles
from preflight.policy.tables import RulePack, RulePackVersion
from preflight.reports.evidence import digest_of
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

_Name = Annotated[str, Field(min_length=1, max_length=200), Storable]


class _Content(Input):
    profiles: Annotated[Distinct[ProfileSelector], Field(max_length=20)] = Field(default_factory=list)
    rules: dict[str, RuleSettingInput] = Field(default_factory=dict, max_length=2000)
    quality_gate: QualityGatePolicy | None = None


class CreateRulePack(_Content):
    project_id: ProjectId
    name: _Name


class CreateRulePackVersion(_Content):
    """A whole new version. Only the name carries over when it is left out."""

    project_id: ProjectId | None = None
    name: _Name | None = None


@dataclass(frozen=True, slots=True)
class RulePackRecord:
    id: str
    project_id: str
    name: str
    version: int
    profiles: list[str]
    rules: dict[str, RuleSetting]
    quality_gate: GatePolicy | None
    sha256: str
    created_at: datetime


def create_rule_pack(db: Db, actor: Actor, request: CreateRulePack) -> RulePackRecord:
    actor.require("rule-packs:write", request.project_id)
    pack = db.create(RulePack(id=new_id("rpk"), project_id=actor.project_id, latest_version=0, live=actor.live))
    return _add_version(db, actor, pack, request.name, request)


def add_rule_pack_version(db: Db, actor: Actor, pack_id: str, request: CreateRulePackVersion) -> RulePackRecord:
    actor.require("rule-packs:write")
    pack = actor.find(db, RulePack, pack_id, "rule pack", lock=True)
    actor.require("rule-packs:write", request.project_id)
    if pack.live and not actor.live:
        raise forbidden("Production scans may use this rule pack, so an ap_test_ key cannot change it.")
    pack.live = actor.live
    name = request.name or db.get_one(RulePackVersion, (pack.id, pack.latest_version)).name
    return _add_version(db, actor, pack, name, request)


def get_rule_pack(db: Db, actor: Actor, pack_id: str, version: int | None = None) -> RulePackRecord:
    actor.require("rule-packs:read")
    return find_rule_pack(db, actor, pack_id, version)


def find_rule_pack(db: Db, actor: Actor, pack_id: str, version: int | None = None) -> RulePackRecord:
    """A scan may use a pack that its key could not read."""
    pack = actor.find(db, RulePack, pack_id, "rule pack")
    if version is not None and not 1 <= version <= pack.latest_version:
        raise not_found("rule pack version")
    return _present(pack.project_id, db.get_one(RulePackVersion, (pack.id, version or pack.latest_version)))


def list_rule_packs(db: Db, actor: Actor, project_id: str, page: PageRequest) -> Page[RulePackRecord]:
    actor.require_listing("rule-packs:read", project_id)
    query = select(RulePack.project_id, RulePackVersion).where(
        RulePack.project_id == project_id,
        RulePackVersion.rule_pack_id == RulePack.id,
        RulePackVersion.version == RulePack.latest_version,
    )
    return paginate(db, query, (RulePack.id,), page, _present, descending=True)


def _add_version(db: Db, actor: Actor, pack: RulePack, name: str, request: _Content) -> RulePackRecord:
    rules = {rule_id: each.setting() for rule_id, each in request.rules.items()}
    require_known_rules(rules)
    content = {
        "name": name,
        # Resolved now, or a new profile version would change what this version means.
        "profiles": [profile.id for profile in resolve_profiles(db.settings, request.profiles)],
        "rules": rules,
        "quality_gate": request.quality_gate.policy() if request.quality_gate else None,
    }
    pack.latest_version += 1
    digest = digest_of(serial.plain(content))
    version = db.create(RulePackVersion(rule_pack_id=pack.id, version=pack.latest_version, sha256=digest, **content))
    audit(db, actor, "rule_pack.version_created", pack.id, version=version.version, sha256=digest)
    return _present(pack.project_id, version)


def _present(project_id: str, row: RulePackVersion) -> RulePackRecord:
    return RulePackRecord(
        id=row.rule_pack_id,
        project_id=project_id,
        name=row.name,
        version=row.version,
        profiles=row.profiles,
        rules=row.rules,
        quality_gate=row.quality_gate,
        sha256=row.sha256,
        created_at=row.created_at,
    )
