"""The bodies of requests about monitors."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StrictBool, StringConstraints

from preflight.monitors.schedules import checked_schedule, checked_timezone
from preflight.platform.inputs import Distinct, Input, ProfileSelector, RulePackId, Storable, Written
from preflight.policy.inputs import QualityGatePolicy
from preflight.reports.monitor_model import Decision, Section
from preflight.scans.inputs import CreateScan, Note, ScanOptions, SiteAsset, UrlAsset
from preflight.standards.legal_context import LegalContext

MAX_BULK = 1000
_Name = Annotated[str, StringConstraints(min_length=1, max_length=200, strip_whitespace=True), Storable]
_Schedule = Annotated[str, Field(max_length=200), AfterValidator(checked_schedule)]
_Timezone = Annotated[str, Field(max_length=100), AfterValidator(checked_timezone)]
_Day = Annotated[date, Written]
_Asset = Annotated[UrlAsset | SiteAsset, Field(discriminator="type")]


class SectionInput(Input):
    name: _Name
    include: Annotated[
        list[Annotated[str, Field(min_length=1, max_length=500), Storable]], Field(min_length=1, max_length=100)
    ]
    owner: _Name | None = Field(None, description="An email address gets the digests.")

    def section(self) -> Section:
        return Section(self.name, self.include, self.owner)


def _distinct_names(sections: list[SectionInput]) -> list[SectionInput]:
    if len({each.name for each in sections}) < len(sections):
        raise ValueError("two sections have the same name")
    return sections


_Sections = Annotated[list[SectionInput], Field(max_length=200), AfterValidator(_distinct_names)]


class CreateMonitor(CreateScan):
    asset: _Asset
    name: _Name
    schedule: _Schedule
    timezone: _Timezone = "UTC"
    sections: _Sections = Field(default_factory=list, description="An item belongs to the first that matches it.")
    target_date: _Day | None = Field(None, description="By when no failure should be left.")


class _Change(Input):
    def given(self) -> dict[str, Any]:
        """A member that is left out stays as it is, and null clears one."""
        return {name: getattr(self, name) for name in self.model_fields_set}


class ChangeMonitor(_Change):
    name: _Name | None = None
    schedule: _Schedule | None = None
    timezone: _Timezone | None = None
    sections: _Sections | None = None
    target_date: _Day | None = None
    paused: StrictBool | None = None
    asset: _Asset | None = Field(None, description="Replaces the asset, with its sign-in.")
    profiles: Annotated[Distinct[ProfileSelector], Field(min_length=1, max_length=20)] | None = None
    rule_pack_id: RulePackId | None = None
    options: ScanOptions | None = None
    quality_gate: QualityGatePolicy | None = None
    legal_context: LegalContext | None = None


class ChangeItem(_Change):
    owner: _Name | None = None
    decision: Decision | None = None
    due: _Day | None = None
    note: Note | None = None
    published: _Day | None = Field(None, description="For the legal indications.")
    in_use: StrictBool | None = Field(
        None, description="Whether people need it now to use a service. The legal indications depend on it."
    )


class ChangeItems(Input):
    ids: Annotated[list[Annotated[str, Field(max_length=100), Storable]], Field(min_length=1, max_length=MAX_BULK)]
    change: ChangeItem
