"""The bodies of requests about items."""

from datetime import date
from typing import Annotated, Any

from pydantic import AwareDatetime, Field, StrictBool, StringConstraints

from preflight.platform.inputs import Input, Note, Storable, Written
from preflight.reports.item_model import Decision

MAX_BULK = 1000

Name = Annotated[str, StringConstraints(min_length=1, max_length=200, strip_whitespace=True), Storable]
Day = Annotated[date, Written]
Id = Annotated[str, Field(max_length=100), Storable]
Ids = Annotated[list[Id], Field(min_length=1, max_length=MAX_BULK)]
SeenAt = Annotated[
    Annotated[AwareDatetime, Written] | None,
    Field(description="When you last read it. A change that would replace a later one is then refused with 409."),
]


class Change(Input):
    def given(self) -> dict[str, Any]:
        """A member that is left out stays as it is, and null clears one."""
        return {name: getattr(self, name) for name in self.model_fields_set}


class ChangeItem(Change):
    owner: Name | None = None
    decision: Decision | None = None
    due: Day | None = None
    note: Note | None = None
    published: Day | None = Field(None, description="For the legal indications.")
    in_use: StrictBool | None = Field(
        None, description="Whether people need it now to use a service. The legal indications depend on it."
    )
    seen_at: SeenAt = None


class ChangeItems(Input):
    ids: Ids
    change: ChangeItem
