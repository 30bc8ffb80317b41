from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from preflight.api.call import Caller, json_response
from preflight.platform.inputs import Environment
from preflight.tenants.organizations import find_organization
from preflight.tenants.tables import UNTIL_DELETED
from preflight.usage import statement

router = APIRouter(prefix="/v1", tags=["Account"])


@dataclass(frozen=True, slots=True)
class Me:
    key_id: str
    organization_id: str
    project_id: str
    scopes: list[str]
    environments: list[Environment]
    allowed_retentions: list[str]
    # Whether an upload may also ask for `until_deleted`.
    keeps_files: bool


@router.get("/me", response_model=Me)
def get_me(call: Caller) -> Response:
    """What this key is, and may do. Any key."""
    actor = call.actor
    organization = call.fetch(lambda db, _: find_organization(db, actor.organization_id))
    retentions = organization.allowed_retentions, UNTIL_DELETED in organization.retentions
    ids = (actor.id, actor.organization_id, actor.project_id)
    return json_response(Me(*ids, sorted(actor.scopes), list(actor.environments), *retentions))


@router.get("/usage", response_model=statement.Usage)
def get_usage(
    call: Caller,
    organization_id: Annotated[str, Query(max_length=200)],
    period: Annotated[str | None, Query(pattern="^[0-9]{4}-(0[1-9]|1[0-2])$")] = None,
) -> Response:
    """Credits in one calendar month in UTC, by default this one. Scope `usage:read`."""
    return call.read(statement.get_usage, organization_id, period)
