from dataclasses import replace
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response

from preflight.api.call import Call, Caller, Cursor, Limit, json_response
from preflight.api.exports import send_issues, send_items
from preflight.engines.contract import Outcome
from preflight.fixes import admission, answers
from preflight.fixes.inputs import ChangeAnswer, FixAll
from preflight.fixes.records import AnswerRecord, FixRecord
from preflight.inventory import changes, issues, items, plans
from preflight.inventory.exports import ExportFormat
from preflight.inventory.inputs import ChangeItem, ChangeItems
from preflight.monitors.legal import with_indications
from preflight.monitors.page_checks import check_page
from preflight.monitors.recording import catch_up
from preflight.monitors.requests import stored_sign_in
from preflight.platform.inputs import Environment, Storable
from preflight.platform.paging import Page
from preflight.repair.contract import QuestionKind
from preflight.reports.item_model import (
    Changed,
    ChangeRecord,
    Decision,
    IssueGroupRecord,
    IssueRecord,
    IssueState,
    ItemRecord,
    Judgment,
    Stage,
    VersionRecord,
)
from preflight.retention import requests
from preflight.scans import deciding
from preflight.sites.item_history import Look, list_looks
from preflight.standards.rules import AssetType, Severity

router = APIRouter(prefix="/v1", tags=["Items"])
Text = Annotated[str, Query(max_length=2048), Storable]
Project = Annotated[str, Query(max_length=200, description="By default, the key's own.")]
_FILE: dict[int | str, dict[str, str]] = {200: {"description": "The file."}}


async def _item_filter(
    q: Annotated[str, Query(max_length=500, description="Part of its name."), Storable] = "",
    name: Text = "",
    url: Text = "",
    kind: items.ItemKind | None = None,
    asset_type: AssetType | None = None,
    stage: Annotated[Literal[Stage, "present"] | None, Query(description="`present` is all but `gone`.")] = None,
    environment: Environment | None = None,
    monitor_id: Text = "",
    fix_id: Text = "",
    section: Text = "",
    owner: Text = "",
    decision: Literal[Decision, "none"] | None = None,
    due: date | None = None,
    due_by: date | None = None,
    sha256: Text = "",
) -> items.ItemFilter:
    what = (q, name, url, kind, asset_type, stage, environment, monitor_id, fix_id)
    return items.ItemFilter(*what, section, owner, decision, due, due_by, sha256)


async def _issue_filter(
    state: IssueState | None = None,
    monitor_id: Text = "",
    section: Text = "",
    rule_id: Text = "",
    component: Text = "",
    severity: Severity | None = None,
    outcome: Outcome | None = None,
    review: Literal[Judgment, "waiting"] | None = None,
) -> issues.IssueFilter:
    return issues.IssueFilter(state, monitor_id, section, None, rule_id, component, severity, outcome, review)


Items = Annotated[items.ItemFilter, Depends(_item_filter)]
Issues = Annotated[issues.IssueFilter, Depends(_issue_filter)]


def _open(call: Call, project_id: str = "") -> None:
    call.actor.require_own(project_id or call.actor.project_id)
    catch_up(call.runtime, call.actor)


@router.get("/items", response_model=Page[ItemRecord])
def list_items(
    call: Caller,
    wanted: Items,
    project_id: Project = "",
    sort: items.ItemOrder = "failures",
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """Every page and document of the project, however it arrived. Scope `scans:read`."""
    _open(call, project_id)
    return call.read(items.list_items, call.page(cursor, limit), wanted, sort, with_indications)


@router.get("/items.{format}", response_class=Response, responses=_FILE)
def export_items(
    call: Caller, format: ExportFormat, wanted: Items, project_id: Project = "", sort: items.ItemOrder = "failures"
) -> Response:
    """The list as it is filtered and sorted. An export is not signed. Scope `reports:read`."""
    _open(call, project_id)
    return send_items(call.runtime, call.actor, wanted, sort, format)


@router.patch("/items", response_model=Changed)
def change_items(call: Caller, body: ChangeItems) -> Response:
    """Makes one change to the plans of up to 1,000 items: to all, or to none. Scope `scans:write`."""
    return json_response(call.change(plans.change_plans, body.ids, items.ItemFilter(), body.change))


@router.get("/items/{item_id}", response_model=ItemRecord)
def get_item(call: Caller, item_id: str) -> Response:
    """Scope `scans:read`."""
    _open(call)
    return call.read(items.get_item, item_id, with_indications)


@router.patch("/items/{item_id}", response_model=ItemRecord)
def change_item(call: Caller, item_id: str, body: ChangeItem) -> Response:
    """Sets the members of its plan that are given. Null clears one. Scope `scans:write`."""
    return json_response(
        call.change(plans.change_and_present, [item_id], items.ItemFilter(), body, with_indications)[0]
    )


@router.delete("/items/{item_id}", status_code=202, response_model=requests.Deletion)
def delete_item(call: Caller, item_id: str) -> Response:
    """Erases it with its versions, fixes, answers and the scans of it alone. Scope `scans:write`."""
    return json_response(call.change(requests.delete_item, item_id), 202)


@router.get("/items/{item_id}/versions", response_model=Page[VersionRecord])
def list_item_versions(call: Caller, item_id: str, cursor: Cursor = None, limit: Limit = 25) -> Response:
    """Its originals and fixed copies, newest first. Scope `scans:read`."""
    return call.read(items.list_versions, item_id, call.page(cursor, limit))


@router.get("/items/{item_id}/issues", response_model=Page[IssueRecord])
def list_item_issues(call: Caller, item_id: str, wanted: Issues, cursor: Cursor = None, limit: Limit = 25) -> Response:
    """Open, fixed and removed ones, the worst first. Scope `scans:read`."""
    of_item = replace(wanted, item_id=call.fetch(items.find_item, item_id).id)
    return call.read(issues.list_issues, call.page(cursor, limit), of_item)


@router.get("/items/{item_id}/scans", response_model=Page[Look])
def list_item_scans(call: Caller, item_id: str, cursor: Cursor = None, limit: Limit = 25) -> Response:
    """The scans that looked at it and are still kept, newest first. Scope `scans:read`."""
    return call.read(list_looks, item_id, call.page(cursor, limit))


@router.get("/items/{item_id}/changes", response_model=Page[ChangeRecord])
def list_item_changes(call: Caller, item_id: str, cursor: Cursor = None, limit: Limit = 25) -> Response:
    """Who changed its plan and decided its findings, newest first. Scope `scans:read`."""
    return call.read(changes.list_changes, item_id, call.page(cursor, limit))


@router.post("/items/{item_id}/check", status_code=202, response_model=ItemRecord)
def check_item(call: Caller, item_id: str) -> Response:
    """Checks one page of a monitor again. Its `checking` is true until that has ended. Scope `scans:write`."""
    return call.once(check_page, item_id)


@router.post("/items/{item_id}/fixes", status_code=202, response_model=FixRecord)
def fix_item(call: Caller, item_id: str, body: FixAll | None = None) -> Response:
    """Its fix. One is started, with these options, if it has none or that one's files are gone. Scope `scans:write`."""
    return call.once(admission.fix_item, item_id, body or FixAll(), stored_sign_in)


@router.get("/issues", response_model=Page[IssueRecord])
def list_issues(
    call: Caller, wanted: Issues, project_id: Project = "", cursor: Cursor = None, limit: Limit = 25
) -> Response:
    """Those of all items, the worst first. Scope `scans:read`."""
    _open(call, project_id)
    return call.read(issues.list_issues, call.page(cursor, limit), wanted)


@router.get("/issues.{format}", response_class=Response, responses=_FILE)
def export_issues(call: Caller, format: ExportFormat, wanted: Issues, project_id: Project = "") -> Response:
    """The list as it is filtered. Scope `reports:read`."""
    _open(call, project_id)
    return send_issues(call.runtime, call.actor, wanted, format)


@router.get("/issue-groups", response_model=Page[IssueGroupRecord])
def list_waiting_groups(
    call: Caller,
    project_id: Project = "",
    by: issues.Grouping = "component",
    rule_id: Text = "",
    monitor_id: Text = "",
    section: Text = "",
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """The findings that wait for a decision, in groups of like ones. Scope `scans:read`."""
    _open(call, project_id)
    wanted = issues.IssueFilter(monitor_id=monitor_id, section=section, rule_id=rule_id)
    return call.read(issues.list_groups, call.page(cursor, limit), wanted, by)


@router.post("/issues/decisions", response_model=Changed)
def decide_issues(call: Caller, body: deciding.DecideIssues) -> Response:
    """Confirms, dismisses or reopens findings for review: some by id, or a group. Scope `scans:write`."""
    return call.once(deciding.decide_issues, body)


@router.post("/changes/{change_id}/undo", response_model=Changed)
def undo_change(call: Caller, change_id: str) -> Response:
    """Takes back one's own change of plans or decisions, where nobody has changed them since. Scope `scans:write`."""
    return call.once(deciding.undo_change, change_id)


@router.get("/answers", response_model=Page[AnswerRecord])
def list_answers(
    call: Caller,
    project_id: Project = "",
    q: Text = "",
    kind: QuestionKind | None = None,
    author: Text = "",
    item_id: Text = "",
    cursor: Cursor = None,
    limit: Limit = 25,
) -> Response:
    """Every answer, newest first, with its author and the items that use it. Scope `scans:read`."""
    _open(call, project_id)
    return call.read(answers.list_answers, call.page(cursor, limit), answers.AnswerFilter(q, kind, author, item_id))


@router.get("/answers/{answer_id}", response_model=AnswerRecord)
def get_answer(call: Caller, answer_id: str) -> Response:
    """Scope `scans:read`."""
    return call.read(answers.get_answer, answer_id)


@router.patch("/answers/{answer_id}", response_model=AnswerRecord)
def change_answer(call: Caller, answer_id: str, body: ChangeAnswer) -> Response:
    """Changes it in every item that uses it, and fixes those again at no charge. Scope `scans:write`."""
    return json_response(call.change(answers.change_answer, answer_id, body))
