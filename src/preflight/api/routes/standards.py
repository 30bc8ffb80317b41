from typing import Any

import rfc8785
from fastapi import APIRouter, Response

from preflight.api.call import Call, Caller, json_response
from preflight.api.downloads import send_bytes
from preflight.api.routes.shapes import Listing, file_responses
from preflight.platform.errors import Refusal
from preflight.platform.paging import Page
from preflight.policy.registry import RuleRecord, catalog_of, list_rules
from preflight.reports.formats import WORKBOOK
from preflight.reports.mapping_workbook import mapping_workbook
from preflight.standards.profiles import Catalog, Profile
from preflight.standards.rules import AssetType

router = APIRouter(prefix="/v1", tags=["Profiles and rules"])


@router.get("/profiles", response_model=Listing[dict[str, Any]])
def list_profiles(call: Caller, asset_type: AssetType | None = None) -> Response:
    """The profile versions that this service offers. Any key."""
    return json_response(Listing([profile.summary() for profile in _catalog(call).selectable(asset_type)]))


@router.get("/profiles/{profile_id}", response_model=dict[str, Any])
def get_profile(call: Caller, profile_id: str) -> Response:
    """With its sources and denominators. Any key."""
    return json_response(_profile(call, profile_id).summary())


@router.get("/profiles/{profile_id}/mapping", response_class=Response, responses=file_responses("application/json"))
def get_mapping(call: Caller, profile_id: str) -> Response:
    """Each requirement with its rules, automation and manual procedure. Any key."""
    profile = _profile(call, profile_id)
    return send_bytes(call.request, rfc8785.dumps(profile.mapping()), "application/json", f"{profile.id}.json")


@router.get("/profiles/{profile_id}/mapping.xlsx", response_class=Response, responses=file_responses(WORKBOOK))
def get_mapping_workbook(call: Caller, profile_id: str) -> Response:
    """The mapping as a workbook. Any key."""
    profile = _profile(call, profile_id)
    return send_bytes(call.request, mapping_workbook(profile), WORKBOOK, f"{profile.id}.xlsx")


@router.get("/rules", response_model=Page[RuleRecord])
def get_rules(call: Caller, asset_type: AssetType | None = None) -> Response:
    """Every rule, on one page. Any key."""
    return json_response(Page(list_rules(_catalog(call), asset_type), None))


def _catalog(call: Call) -> Catalog:
    _ = call.actor
    return catalog_of(call.runtime.settings)


def _profile(call: Call, profile_id: str) -> Profile:
    if profile := _catalog(call).get(profile_id):
        return profile
    raise Refusal(404, "not_found", "No such profile. Give a concrete version, as GET /v1/profiles lists them.")
