"""What a customer declares about themselves and their content. Apart from `legal`, since pydantic is slow to import."""

import re
from datetime import date

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, field_validator


class LegalContext(BaseModel):
    """Declarations that frame the technical evidence. They decide nothing and remove no finding."""

    model_config = ConfigDict(extra="forbid", frozen=True, title="LegalContextInput")

    profile: str | None = Field(
        None,
        max_length=200,
        description="The legal-context profile to assess. Needed when several of the scan's match the jurisdiction.",
    )
    jurisdiction: str = Field(pattern=r"^[A-Z]{2}$", description="ISO 3166-1 code; also UK, EL and EU.")
    consumer_facing: StrictBool | None = None
    service_category: str | None = Field(None, max_length=100)
    microenterprise_service_provider: StrictBool | None = None
    publication_date: date | None = None
    public_sector: StrictBool | None = None
    archive_content: StrictBool | None = None
    third_party_control: StrictBool | None = Field(
        None, description="True when a third party controls the content and the publisher does not."
    )
    administrative_service: StrictBool | None = Field(
        None, description="True when the content is needed now for a public service or administrative process."
    )
    entity_population: StrictInt | None = Field(None, ge=0, le=2**63 - 1)
    special_district: StrictBool | None = None
    claimed_exemption: str | None = Field(None, max_length=500, description="Recorded, never evaluated.")

    @field_validator("publication_date", mode="before")
    @classmethod
    def _calendar_date(cls, value: object) -> object:
        # Left alone, pydantic would read a number as a Unix time.
        if value is None or isinstance(value, date) or re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
            return value
        raise ValueError("write the date as YYYY-MM-DD")
