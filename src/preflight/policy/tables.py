from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from preflight.assessment.plan import GatePolicy, RuleSetting
from preflight.assessment.suppressions import Match
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Table
from preflight.tenants.tables import ProjectRow


class RulePack(ProjectRow):
    __tablename__ = "rule_packs"

    id: Mapped[PrimaryId]
    latest_version: Mapped[int]
    # False while only test keys have written it. Production may rely on a live one, so test keys cannot change it.
    live: Mapped[bool]


class RulePackVersion(Table):
    __tablename__ = "rule_pack_versions"

    rule_pack_id: Mapped[str] = mapped_column(ForeignKey("rule_packs.id", ondelete="CASCADE"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    profiles: Mapped[list[str]] = mapped_column(Record(list[str]))
    rules: Mapped[dict[str, RuleSetting]] = mapped_column(Record(dict[str, RuleSetting]))
    quality_gate: Mapped[GatePolicy | None] = mapped_column(Record(GatePolicy))
    sha256: Mapped[str]
    created_at: Mapped[CreatedAt]


class SuppressionRow(ProjectRow):
    __tablename__ = "suppressions"

    id: Mapped[PrimaryId]
    # False when a test key made it; it then leaves production scans alone.
    live: Mapped[bool]
    reason: Mapped[str]
    match: Mapped[Match] = mapped_column(Record(Match))
    # As in `Suppression`.
    seen_as: Mapped[str | None]
    expires_at: Mapped[datetime | None]
    created_by: Mapped[str]
    created_at: Mapped[CreatedAt]
    revoked_at: Mapped[datetime | None]
