"""Policy as users write it, in requests and in `preflight.toml`."""

import re
from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import AfterValidator, AwareDatetime, Field, StrictBool, StrictFloat, StrictInt, model_validator

from preflight.assessment import likeness as likenesses
from preflight.assessment.plan import GatePolicy, RuleSetting
from preflight.assessment.suppressions import Match
from preflight.platform.inputs import AssetKey, Distinct, Input, Sha256, Storable, Whole, Written
from preflight.standards.rules import Severity

_Text = Annotated[str, Field(max_length=2000)]


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError as error:
        raise ValueError("is out of range") from error


Moment = Annotated[AwareDatetime, Written, AfterValidator(_in_utc)]


class QualityGatePolicy(Input):
    block_on: Distinct[Severity] = Field(default_factory=list)
    block_on_new_only: StrictBool = False
    max_major_new: Annotated[int, Field(ge=0, le=2**53 - 1), Whole] | None = None
    require_manual_checklist_acknowledgement: StrictBool = False
    fail_on_incomplete: StrictBool = True

    def policy(self) -> GatePolicy:
        return GatePolicy(tuple(self.block_on), **self.model_dump(exclude={"block_on"}))


class RuleSettingInput(Input):
    enabled: StrictBool = True
    severity: Severity | None = None
    parameters: dict[str, StrictBool | StrictInt | StrictFloat | _Text | list[_Text]] = Field(default_factory=dict)

    def setting(self) -> RuleSetting:
        return RuleSetting(**self.model_dump())


def _is_likeness(text: str) -> str:
    if not re.fullmatch(likenesses.PATTERN, text):
        raise ValueError("This is not a likeness. Copy that of the finding, or leave it out.")
    return text


class MatchInput(Input):
    fingerprint: Sha256 | None = None
    rule_id: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    asset_key: AssetKey | None = None
    url_pattern: Annotated[str, Field(min_length=1, max_length=2048), Storable] | None = None
    likeness: Annotated[str, AfterValidator(_is_likeness)] | None = None

    def match(self) -> Match:
        return Match(**self.model_dump())

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if problem := self.match().problem():
            raise ValueError(problem)
        return self
