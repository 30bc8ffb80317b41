"""The bodies of requests about fixes."""

from typing import Annotated, Self

from pydantic import Field, StrictBool, StringConstraints, model_validator

from preflight.fixes.answer_sheets import MAX_ANSWER
from preflight.inventory.inputs import Id, SeenAt
from preflight.platform.inputs import (
    Distinct,
    Environment,
    Input,
    ProfileSelector,
    ProjectId,
    ScanId,
    Storable,
    UploadId,
)
from preflight.scans.inputs import SignIn
from preflight.standards.selectors import DEFAULT_PROFILE


class FixOptionsInput(Input):
    retag: StrictBool = False
    embed_fonts: StrictBool = False
    fix_contrast: StrictBool = False
    break_signatures: StrictBool = False
    declare_pdfua: StrictBool = False


class FixAll(Input):
    profiles: Annotated[Distinct[ProfileSelector], Field(min_length=1, max_length=19)] | None = Field(
        None, description=f"By default those of the scan, or `{DEFAULT_PROFILE}`."
    )
    options: FixOptionsInput = FixOptionsInput()
    sign_in: SignIn | None = Field(
        None,
        repr=False,
        description="For a site's documents, as a scan takes it. A monitor's run uses the monitor's by default.",
    )


class CreateFix(FixAll):
    project_id: ProjectId
    environment: Environment
    upload_id: UploadId | None = None
    scan_id: ScanId | None = None
    page_id: Annotated[str, Field(max_length=100), Storable] | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.upload_id is None) == (self.scan_id is None) or (self.scan_id is None) != (self.page_id is None):
            raise ValueError("give either upload_id, or scan_id and page_id")
        if self.upload_id and self.sign_in:
            raise ValueError("sign_in is for a site's document, and an upload needs none")
        return self


_Text = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ANSWER, strip_whitespace=True), Storable]


class AnswerInput(Input):
    id: Id
    answer: _Text


class Answers(Input):
    answers: Annotated[list[AnswerInput], Field(min_length=1, max_length=1000)]
    seen_at: SeenAt = None


class ChangeAnswer(Input):
    answer: _Text
    seen_at: SeenAt = None
