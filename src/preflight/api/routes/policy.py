from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from preflight.api.call import Caller, Cursor, Limit
from preflight.api.routes.shapes import ProjectQuery
from preflight.platform.paging import Page
from preflight.policy import rule_packs, suppressions
from preflight.policy.rule_packs import RulePackRecord
from preflight.policy.suppressions import SuppressionRecord
from preflight.scans.suppressing import suppress

router = APIRouter(prefix="/v1", tags=["Policy"])


@router.post("/rule-packs", status_code=201, response_model=RulePackRecord)
def create_rule_pack(call: Caller, body: rule_packs.CreateRulePack) -> Response:
    """Scope `rule-packs:write`."""
    return call.once(rule_packs.create_rule_pack, body)


@router.get("/rule-packs", response_model=Page[RulePackRecord])
def list_rule_packs(call: Caller, project_id: ProjectQuery, cursor: Cursor = None, limit: Limit = 100) -> Response:
    """The latest version of each. With no `limit`, up to 1,000 at once. Scope `rule-packs:read`."""
    page = call.page(cursor, limit if "limit" in call.request.query_params else 1000)
    return call.read(rule_packs.list_rule_packs, project_id, page)


@router.get("/rule-packs/{rule_pack_id}", response_model=RulePackRecord)
def get_rule_pack(call: Caller, rule_pack_id: str, version: Annotated[int | None, Query(ge=1)] = None) -> Response:
    """The latest version, unless one is named. Scope `rule-packs:read`."""
    return call.read(rule_packs.get_rule_pack, rule_pack_id, version)


@router.post("/rule-packs/{rule_pack_id}/versions", status_code=201, response_model=RulePackRecord)
def add_rule_pack_version(call: Caller, rule_pack_id: str, body: rule_packs.CreateRulePackVersion) -> Response:
    """Earlier versions never change. Scope `rule-packs:write`."""
    return call.once(rule_packs.add_rule_pack_version, rule_pack_id, body)


@router.post("/suppressions", status_code=201, response_model=SuppressionRecord)
def create_suppression(call: Caller, body: suppressions.CreateSuppression) -> Response:
    """It applies to scans that finish while it is active. Scope `rule-packs:write`."""
    return call.once(suppress, body)


@router.get("/suppressions", response_model=Page[SuppressionRecord])
def list_suppressions(
    call: Caller,
    project_id: ProjectQuery,
    state: Literal["active", "expired", "revoked", "all"] = "active",
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """Newest first. Scope `rule-packs:read`."""
    return call.read(suppressions.list_suppressions, project_id, state, call.page(cursor, limit))


@router.post("/suppressions/{suppression_id}/revoke", response_model=SuppressionRecord)
def revoke_suppression(
    call: Caller, suppression_id: str, body: suppressions.RevokeSuppression | None = None
) -> Response:
    """Scope `rule-packs:write`."""
    return call.once(suppressions.revoke_suppression, suppression_id, body.reason if body else None)
