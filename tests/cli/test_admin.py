import json

from tests.conftest import ROOT
from tests.harness.processes import Deployment, preflight


def test_an_operator_manages_tenants_and_leaves_a_trail(tmp_path):
    service = Deployment(tmp_path)
    assert "PREFLIGHT_DATA_DIR" in service.run("admin", "keys", "list").stderr
    made = service.admin("bootstrap", "--name", "City", "--json")
    assert (list(made), made["api_key"][:8]) == (["organization_id", "project_id", "api_key"], "ap_live_")
    changed = service.admin("organizations", "set", "--allowance", 100, "--retentions", "0h,7d", "--screenshots")
    assert (changed["name"], changed["allowed_retentions"], changed["screenshots_allowed"]) == (
        "City",
        ["0h", "7d"],
        True,
    )
    assert service.admin("credits", "grant", 20, "--reason", "Audit")["id"].startswith("cgr_")
    assert service.admin("credits", "show")["allowance"] == 120
    key = service.admin("keys", "create", "--test", "--scope", "scans:read")
    assert (key["api_key"][:8], key["scopes"]) == ("ap_test_", ["scans:read"])
    project = service.admin("projects", "create", "--name", "Parks")
    assert "--project" in service.run("admin", "keys", "list").stderr
    assert service.admin("keys", "revoke", key["id"])["revoked_at"]
    assert service.admin("projects", "delete", project["id"], "--yes")["status"] == "pending"
    trail = [json.loads(line) for line in service.run("admin", "audit", "--limit", 5).stdout.splitlines()]
    assert [(each["actor"], each["action"]) for each in trail] == [
        ("operator", action)
        for action in ("project.deleted", "key.revoked", "project.created", "key.created", "credits.granted")
    ]
    doctor = service.run("doctor")
    assert (doctor.returncode, "sqlite, schema" in doctor.stdout) == (0, True), doctor.stdout


def test_a_wrong_setting_is_named_without_its_value():
    done = preflight("serve", secret_key="too-short")
    assert (done.returncode, "PREFLIGHT_SECRET_KEY" in done.stderr, "too-short" in done.stderr) == (2, True, False)


def test_the_rule_reference_is_that_of_the_registry():
    assert preflight("rules", "--format", "markdown").stdout == (ROOT / "docs/reference/rules.md").read_text(), (
        "Run: make docs"
    )
