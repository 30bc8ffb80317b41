"""A baseline or a suppression accepts the faults that it saw, and no others."""

import json
import shutil

import pytest

from preflight.assessment.baseline import Baseline, Mark
from preflight.assessment.extent import Extent
from preflight.assessment.plan import GatePolicy, Plan
from preflight.engines.contract import Check, EngineResult, Observation
from preflight.pipeline.examined import Examined
from preflight.pipeline.examining import Examiner
from preflight.pipeline.judging import judge
from preflight.pipeline.sources import File
from preflight.platform import serial
from tests.cli.test_scan import QUICK, scan_json
from tests.harness.processes import preflight
from tests.harness.web import WebServer, page
from tests.pipeline.cases import FIELD, PALE, SIGN_IN

CAROUSEL = '<div class="carousel"><h2>New seeds</h2><p>Beans</p><button class="next">{}</button></div>'
PAY = '<form><h2>Your order</h2><p>Total</p><button class="pay"></button></form>'
STANDARD = {"options": {"depth": "standard"}}


def inline(body):
    return {"type": "html", "html": page(body)}


def buttons(tenant, scan):
    found = tenant.findings(scan, rule_id="web.button-name")
    return [(each["baseline_state"], each["suppression"] is not None) for each in found]


def test_a_nameless_twin_inherits_neither_suppression_nor_baseline(tenant):
    before = tenant.scan(inline(CAROUSEL.format("")), **STANDARD)
    [first] = tenant.findings(before, rule_id="web.button-name")
    tenant.create(
        "/v1/suppressions", reason="Vendor", match={"fingerprint": first["fingerprint"], "asset_key": "inline"}
    )
    options = {"options": {"depth": "standard", "compare_to_baseline": before["id"]}}
    swapped = tenant.scan(inline(CAROUSEL.format("Next") + PAY), **options)
    assert (buttons(tenant, swapped), swapped["baseline"]["resolved"]) == ([("new", False)], 1)
    edited = f"<p>News</p>{PAY}<div>{CAROUSEL.format('').replace('Beans', 'Peas')}</div>"
    assert buttons(tenant, tenant.scan(inline(edited), **options)) == [("new", False), ("recurring", True)]


@pytest.mark.parametrize(("places", "state", "gate"), [(201, "recurring", "passed"), (2000, "new", "failed")])
def test_a_merged_finding_that_spreads_is_new(places, state, gate):
    plan = Plan(("wcag-2.2-aa@1.2.0",), gate=GatePolicy(("major",), block_on_new_only=True))

    def judged(count, baseline=None):
        seen = Observation("pdf.contrast", "failed", "Too pale.", "grey", occurrences=count, severity="major")
        result = EngineResult([seen], dict.fromkeys(plan.request("pdf").rule_ids, Check("ran")))
        return judge(Examined("pdf", {"": result}), plan, baseline=baseline)

    before = judged(200)
    after = judged(places, Baseline("", Extent.of(before.verdict.coverage), [Mark.of(before.findings[0], "")]))
    assert (after.findings[0].baseline_state, after.verdict.gate.status) == (state, gate)


def gated(folder, baseline, status):
    reports = scan_json(folder, *QUICK, "--baseline", baseline, "--new-only", status=status)
    return {each["scan"]["asset_key"]: each["scan"] for each in reports}


def test_a_folders_baseline_hides_nothing_and_loses_nothing(examples, tmp_path):
    folder, baseline = tmp_path / "site", tmp_path / "baseline.json"
    folder.mkdir()
    whole = (examples / "faulty.pdf").read_bytes()
    for name, content in {"mended.pdf": b"%PDF-1.7", "cut.pdf": whole, "old name.pdf": whole + b"\n"}.items():
        (folder / name).write_bytes(content)
    shutil.copy(examples / "faulty.docx", folder / "gone.docx")
    (folder / "old release.html").write_text(page(CAROUSEL.format("")))
    before = {each["scan"]["asset_key"]: each for each in scan_json(folder, *QUICK, status=2)}
    for finding in before["old release.html"]["findings"]:
        del finding["likeness"]
    baseline.write_text("\n".join(map(json.dumps, before.values())))

    (folder / "mended.pdf").write_bytes(whole)
    (folder / "cut.pdf").write_bytes(whole[: len(whole) // 2])
    (folder / "old name.pdf").rename(folder / "new name.pdf")
    (folder / "gone.docx").unlink()
    after = gated(folder, baseline, 2)
    in_pdf = len(before["cut.pdf"]["findings"])
    counts = {
        key: {name: n for name, n in scan["baseline"].items() if n and name != "scan_id"} for key, scan in after.items()
    }
    assert counts == {
        "cut.pdf": {"unchecked": in_pdf},
        "mended.pdf": {"new": in_pdf},
        "new name.pdf": {"recurring": in_pdf},
        "old release.html": {"recurring": 1},
        "gone.docx": {"removed": len(before["gone.docx"]["findings"])},
    }
    assert after["cut.pdf"]["failure"]["code"] == "malformed_document"
    assert [key for key, scan in after.items() if (scan["quality_gate"] or {}).get("status") == "passed"] == [
        "new name.pdf",
        "old release.html",
    ]


def test_a_sign_in_form_or_a_dead_script_resolves_nothing(tmp_path):
    with WebServer({"/a": page(FIELD), "/b": page(FIELD)}) as server:
        run = (f"{server.url}/a", f"{server.url}/b", *QUICK)
        preflight("scan", *run, "-o", tmp_path / "before.json", egress_allow=server.host)
        server.routes |= {"/a": page(SIGN_IN), "/b": page("<script src=/app.js></script>")}
        after = scan_json(
            *run, "--baseline", tmp_path / "before.json", "--new-only", egress_allow=server.host, status=1
        )
    for scan in (each["scan"] for each in after):
        assert (scan["result"], scan["baseline"]["resolved"], scan["baseline"]["unchecked"]) == ("incomplete", 0, 1)


def test_the_gate_fails_and_says_how_many_failures_a_blocked_sheet_lowered(tmp_path):
    (tmp_path / "a.html").write_text(page(f'<link rel=stylesheet href="https://cdn.invalid/theme.css">{PALE}'))
    done = preflight("scan", tmp_path, *QUICK)
    assert (done.returncode, "1 possible failure was marked" in done.stdout) == (1, True)


@pytest.mark.parametrize("name", ["text", "json", "html", "sarif", "junit"])
def test_documents_that_cannot_be_scanned_are_named_and_fail_no_gate(examples, tmp_path, name):
    shutil.copy(examples / "mended.pdf", tmp_path)
    for each in ("minutes.doc", "macros.docm", "book.epub"):
        (tmp_path / each).write_text("anything")
    done = preflight("scan", tmp_path, "--format", name)
    assert done.returncode == 0
    assert all(each in done.stdout for each in ("minutes.doc", "macros.docm", "book.epub"))


@pytest.mark.parametrize("name", ["report.html", "report.xlsx"])
def test_a_report_in_the_scanned_folder_replaces_only_a_report(examples, tmp_path, name):
    shutil.copy(examples / "mended.pdf", tmp_path)
    (tmp_path / name).write_text("The user's own")
    done = preflight("scan", tmp_path, "-o", tmp_path / name)
    assert (done.returncode, "not a report" in done.stderr, (tmp_path / name).read_text()) == (
        2,
        True,
        "The user's own",
    )
    (tmp_path / name).unlink()
    assert [preflight("scan", tmp_path, "-o", tmp_path / name).returncode for _ in range(2)] == [0, 0]


def test_what_was_examined_can_be_stored_and_judged_again(service, examples):
    plan = Plan(("wcag-2.2-aa@1.2.0",))
    examined = Examiner(service.bench.engines).examine(File((examples / "faulty.pdf").read_bytes()), plan)
    stored = serial.decode(serial.encode(examined), Examined)
    assert judge(stored, plan).verdict == judge(examined, plan).verdict
    assert judge(stored, Plan(plan.profile_ids, gate=GatePolicy(("critical",)))).verdict.gate.status == "failed"


def test_a_broken_rules_traceback_is_logged_and_not_stored(service, examples, monkeypatch, caplog):
    engines, plan = service.bench.engines, Plan(("wcag-2.2-aa@1.2.0",))
    scan_document = engines.scan_document

    def breaks(*arguments):
        result = scan_document(*arguments)
        try:
            int("the document's " + "text")
        except ValueError as error:
            result.checks["pdf.title"] = Check.crashed(error)
        return result

    monkeypatch.setattr(engines, "scan_document", breaks)
    examined = Examiner(engines).examine(File((examples / "mended.pdf").read_bytes()), plan)
    assert ("in breaks" in caplog.text, "document's text" in caplog.text) == (True, False)
    assert (b"in breaks" in serial.encode(examined), judge(examined, plan).verdict.result) == (False, "incomplete")


def test_a_wrong_query_is_a_bug_and_no_outage(service):
    from sqlalchemy import exc, text

    with pytest.raises(exc.DBAPIError), service.runtime.read() as db:
        db.execute(text("SELECT 1 FROM no_such_table"))
