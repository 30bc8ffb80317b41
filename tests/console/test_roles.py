"""Every route, tried by every role, by a stranger and by another organization's owner."""

from contextlib import contextmanager

import pytest
from sqlalchemy import func, select

from preflight.console.app import ROUTES
from preflight.fixes.tables import PageRow
from preflight.inventory.tables import ItemChange
from preflight.repair.outline import outline_of
from preflight.tenants.tables import AuditEntry
from tests.console.furnishing import SITE, furnish
from tests.console.people import PASSWORD, Person
from tests.harness.tenant import WCAG
from tests.harness.web import page

ROLES = {"owner", "admin", "developer", "viewer", "billing"}
READERS, WRITERS, MANAGERS = ROLES - {"billing"}, {"owner", "admin", "developer"}, {"owner", "admin"}
SLOW_ROLES = [pytest.param(each, marks=pytest.mark.slow) for each in sorted(ROLES - {"owner", "viewer"})]
OPEN = {"sign_in_form", "sign_in", "join_form", "join", "static_file"}
# `test_sign_on.py` and `test_second_factor.py` try these.
ENTRY = {"start_sign_on", "finish_sign_on", "code_form", "give_code"}
ENTRY |= {"turn_on_second_factor", "change_second_factor", "remove_second_factor"}
PAGES = {
    **dict.fromkeys(("home", "account", "second_factor"), ROLES),
    **dict.fromkeys(("projects", "overview", "items", "one_item", "scan_summary", "scan_coverage"), READERS),
    **dict.fromkeys(("scan_comparison", "scan_findings", "one_finding", "page_picture", "scan_checklist"), READERS),
    **dict.fromkeys(("site_pages", "site_groups", "suppressions", "rule_packs", "rule_pack"), READERS),
    **dict.fromkeys(("scan_downloads", "download_report", "download_reviewed_acr", "download_screenshot"), READERS),
    **dict.fromkeys(("download_page_report", "scan_view", "view_picture", "scan_embeds"), READERS),
    **dict.fromkeys(("monitors", "monitor_progress", "item_history", "issues", "open_issue"), READERS),
    **dict.fromkeys(("download_export", "download_items", "download_issues", "download_answers"), READERS),
    **dict.fromkeys(("waiting", "answers", "one_answer", "all_batches"), READERS),
    **dict.fromkeys((name for name in ROUTES if name.startswith("moved_")), READERS),
    "monitor_settings": WRITERS,
    **dict.fromkeys(("review_tags", "fix_series", "question_picture", "fix_page_picture"), READERS),
    **dict.fromkeys(("download_fixed", "download_all_fixed", "download_fix_evidence"), READERS),
    "download_web_version": READERS,
    "await_archive": READERS,
    **dict.fromkeys(("new_site_fix", "questions"), WRITERS),
    **dict.fromkeys(("new_scan", "new_suppression", "suppress_finding_form", "new_rule_pack"), WRITERS),
    **dict.fromkeys(("edit_rule_pack", "webhooks", "edit_webhook"), WRITERS),
    **dict.fromkeys(("project_settings", "api_keys", "members", "one_member", "audit_trail"), MANAGERS),
    "usage": {"owner", "viewer", "billing"},
    "organization_settings": {"owner"},
}
# They need a project with a batch, and `test_batches.py` tries them.
BATCHES = {"draw_batch", "one_batch", "judge_sampled", "confirm_batch", "take_back_batch"}
# These need a series, and `test_series.py` tries them.
SERIES = {"apply_to_series", "withdraw_from_series", "drop_guess"}
# These need a connection, and `test_publishing.py` tries them.
PUBLISHING = {name for name, route in ROUTES.items() if route.audience == "publish:write"}
# In an order in which all can succeed.
ACTIONS = {
    "start_scan": (WRITERS, {"kind": "html", "html": page(), "profiles": "wcag-2.2-a@latest", "depth": "standard"}),
    "cancel_scan": (WRITERS, {}),
    "decide_finding": (WRITERS, {"decision": "confirm"}),
    "save_verdicts": (WRITERS, {"verdict-0": "supports"}),
    "acknowledge_checklist": (WRITERS, {}),
    "suppress_finding": (WRITERS, {"reach": "finding", "reason": "Known"}),
    "suppress_rule": (WRITERS, {"rule_id": "pdf.language", "reason": "Known"}),
    "revoke_suppression": (WRITERS, {}),
    "create_rule_pack": (WRITERS, {"name": "Strict"}),
    "save_rule_pack": (WRITERS, {"name": "Strict", "version": "1"}),
    "create_webhook": (WRITERS, {"events": "webhook.test"}),
    "save_webhook": (WRITERS, {"events": "webhook.test"}),
    "test_webhook": (WRITERS, {}),
    "replay_delivery": (WRITERS, {}),
    "rotate_webhook_secret": (WRITERS, {}),
    "switch_webhook": (WRITERS, {}),
    "fix_item": (WRITERS, {}),
    "undo_fixes": (WRITERS, {"since": "2000-01-01", "until": "2999-01-01"}),
    "start_site_fix": (WRITERS, {}),
    "change_answer": (WRITERS, {"answer": "Peas"}),
    "save_answer": (WRITERS, {"answer": "Beans"}),
    "edit_tags": (WRITERS, {"page": "1", "action": "role", "value": "H2"}),
    "undo_tag_edit": (WRITERS, {}),
    "redo_tag_edit": (WRITERS, {}),
    "add_fix_option": (WRITERS, {"option": "fix_contrast"}),
    "delete_fix": (WRITERS, {}),
    "change_items": (WRITERS, {"decision": "fix"}),
    "save_plan": (WRITERS, {"note": "Ask the vendor"}),
    "undo_change": (WRITERS, {}),
    "decide_group": (WRITERS, {"decision": "dismiss"}),
    "decide_issue": (WRITERS, {"decision": "confirm"}),
    "save_monitor": (WRITERS, {"name": "Site", "repeat": "1 * *", "time": "03:00", "paused": "yes", "profiles": WCAG}),
    "save_monitor_login": (WRITERS, {"cookies": "a=b"}),
    "check_item": (WRITERS, {}),
    "run_monitor": (WRITERS, {}),
    "delete_monitor": (WRITERS, {}),
    "delete_source": (WRITERS, {}),
    "delete_scan": (WRITERS, {}),
    "delete_item": (WRITERS, {}),
    "create_key": (MANAGERS, {"name": "Pipeline", "scopes": "scans:read"}),
    "revoke_key": (MANAGERS, {}),
    "invite_member": (MANAGERS, {"email": "new@example.org", "role": "viewer"}),
    "revoke_invitation": (MANAGERS, {}),
    "change_role": (MANAGERS, {"role": "developer"}),
    "offer_password_reset": (MANAGERS, {}),
    "remove_member": (MANAGERS, {}),
    "create_project": (MANAGERS, {"name": "Second"}),
    "rename_project": (MANAGERS, {"name": "Renamed"}),
    "delete_project": (MANAGERS, {"confirmation": "Renamed"}),
    "rename_self": (ROLES, {"name": "Renamed"}),
    "change_password": (ROLES, {"current_password": PASSWORD, "password": PASSWORD * 2}),
    "sign_out": (ROLES, {}),
    "save_organization": ({"owner"}, {"name": "Renamed", "allowed_retentions": "7d"}),
    "delete_organization": ({"owner"}, {"confirmation": "Renamed"}),
}


@contextmanager
def trying(service, site, tenant, ids, others):
    site.routes["/slow"] = site.hang
    others["cancel_scan"] = {"scan_id": tenant.start({"type": "url", "url": f"{site.url}/slow"})["id"]}

    with service.runtime.read() as db:
        block = outline_of(db.get(PageRow, (ids["fix_id"], 1)).model).blocks[0]
    fields = {"url": f"{site.url}/other", "question": ids["question_id"], "keys": block.key, "ids": ids["item_id"]}
    fields |= {"issue": ids["issue_id"], "rule_id": ids["rule"], "fix": ids["fix_id"]}

    def attempt(person, route):
        """Gives the answer, and whether the person changed anything."""
        count = select(func.count()).where(AuditEntry.actor == getattr(person, "id", "nobody"))
        with service.runtime.read() as db:
            before = db.scalar(count)
        own = ids | others.get(route, {})
        if route == "undo_change":
            # Only one's own can be undone.
            with service.runtime.read() as db:
                made = db.scalar(
                    select(func.max(ItemChange.id)).where(ItemChange.by == getattr(person, "id", "nobody"))
                )
            own["change_id"] = made or own["change_id"]
        if route in PAGES:
            response = person.open(route, **own)
        else:
            response = person.send(route, fields | ACTIONS[route][1], **own)
        with service.runtime.read() as db:
            return response, db.scalar(count) != before

    yield attempt
    tenant.send("POST", f"/v1/scans/{others['cancel_scan']['scan_id']}/cancel")


def test_no_route_is_left_out():
    assert set(ROUTES) == OPEN | ENTRY | BATCHES | SERIES | PUBLISHING | set(PAGES) | set(ACTIONS)


@pytest.mark.parametrize("role", ["owner", "viewer", *SLOW_ROLES])
def test_a_role_can_do_its_own_and_no_more(request, service, tenant, web_server, role):
    site = web_server(dict(SITE))
    own = (tenant, *furnish(service, tenant, site)) if role in WRITERS else request.getfixturevalue("furnished")
    with trying(service, site, *own) as project:
        check_role(project, Person.joined(service, own[0], role), role)


def check_role(project, person, role):
    for route, allowed in PAGES.items():
        assert (route, project(person, route)[0].status_code) == (route, 200 if role in allowed else 403)
    for route, (allowed, _) in ACTIONS.items():
        response, changed = project(person, route)
        assert (route, response.status_code, changed) == (
            (route, 200, True) if role in allowed else (route, 403, False)
        )
        if route == "sign_out":
            person.sign_in(person.email, PASSWORD * 2)


@pytest.fixture
def project(service, web_server, furnished):
    with trying(service, web_server(), *furnished) as attempt:
        yield attempt


def test_strangers_and_other_organizations_get_nothing(service, furnished, project):
    tenant, other = furnished[0], service.tenant()
    stranger, outsider = Person(service.url), Person.joined(service, other, "owner")
    for route in (*PAGES, *ACTIONS):
        assert (route, project(stranger, route)[0].url.path) == (route, "/")
        if "{" in ROUTES[route].path:
            response, changed = project(outsider, route)
            assert (route, response.status_code, changed) == (route, 404, False)
        elif route in PAGES:
            shown = project(outsider, route)[0].text
            assert tenant.project_id not in shown and tenant.organization_id not in shown, route
    # Nor through a project of their own.
    outsider.pinned = {"project_id": other.project_id}
    for route in (each for each in (*PAGES, *ACTIONS) if ROUTES[each].path.count("_id}") > 1):
        response, changed = project(outsider, route)
        assert (route, response.status_code, changed) == (route, 404, False)


def test_an_admin_cannot_make_or_touch_an_owner(service, tenant, owner):
    admin = Person.joined(service, tenant, "admin")
    tried = [
        admin.send("invite_member", {"email": "new@example.org", "role": "owner"}),
        admin.send("change_role", {"role": "owner"}, user_id=admin.id),
        admin.send("change_role", {"role": "viewer"}, user_id=owner.id),
        admin.send("offer_password_reset", user_id=owner.id),
        admin.send("remove_member", user_id=owner.id),
    ]
    assert [each.status_code for each in tried] == [403] * 5


def test_the_last_owner_stays(owner):
    tried = [owner.send(route, {"role": "admin"}, user_id=owner.id) for route in ("change_role", "remove_member")]
    assert [each.status_code for each in tried] == [409, 409]
