"""The bodies of requests about monitors."""

from typing import Annotated

from pydantic import AfterValidator, Field, StrictBool
from pydantic.json_schema import SkipJsonSchema

from preflight.inventory.inputs import Change, Day, Id, Name
from preflight.monitors.schedules import checked_schedule, checked_timezone
from preflight.platform.inputs import Distinct, Input, ProfileSelector, RulePackId, Storable
from preflight.policy.inputs import QualityGatePolicy
from preflight.reports.monitor_model import Section
from preflight.scans.inputs import CreateScan, ScanOptions, SiteAsset, UrlAsset
from preflight.standards.legal_context import LegalContext

_Schedule = Annotated[str, Field(max_length=200), AfterValidator(checked_schedule)]
_Timezone = Annotated[str, Field(max_length=100), AfterValidator(checked_timezone)]
_Asset = Annotated[UrlAsset | SiteAsset, Field(discriminator="type")]


class SectionInput(Input):
    name: Name
    include: Annotated[
        list[Annotated[str, Field(min_length=1, max_length=500), Storable]], Field(min_length=1, max_length=100)
    ]
    owner: Name | None = Field(None, description="An email address gets the digests.")

    def section(self) -> Section:
        return Section(self.name, self.include, self.owner)


def _distinct_names(sections: list[SectionInput]) -> list[SectionInput]:
    if len({each.name for each in sections}) < len(sections):
        raise ValueError("two sections have the same name")
    return sections


_Sections = Annotated[list[SectionInput], Field(max_length=200), AfterValidator(_distinct_names)]


class CreateMonitor(CreateScan):
    asset: _Asset | SkipJsonSchema[None] = Field(None, description="Optional with a connection.")  # type: ignore[assignment]
    connection_id: Id | None = Field(None, description="Its files are checked too. Needs the scope `publish:write`.")
    name: Name
    schedule: _Schedule
    timezone: _Timezone = "UTC"
    sections: _Sections = Field(default_factory=list, description="An item belongs to the first that matches it.")
    target_date: Day | None = Field(None, description="By when no failure should be left.")


class ChangeMonitor(Change):
    name: Name | None = None
    schedule: _Schedule | None = None
    timezone: _Timezone | None = None
    sections: _Sections | None = None
    target_date: Day | None = None
    paused: StrictBool | None = None
    asset: _Asset | None = Field(None, description="Replaces the asset, with its sign-in.")
    keep_sign_in: StrictBool = Field(False, description="With `asset`: keeps the stored sign-in, on the same origin.")
    profiles: Annotated[Distinct[ProfileSelector], Field(min_length=1, max_length=20)] | None = None
    rule_pack_id: RulePackId | None = None
    options: ScanOptions | None = None
    quality_gate: QualityGatePolicy | None = None
    legal_context: LegalContext | None = None
