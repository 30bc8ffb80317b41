import codecs
import io
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import openpyxl
import pytest

from tests.harness.processes import environment, preflight
from tests.harness.web import Answer, WebServer, page

QUICK = ("--depth", "standard")


def image(name):
    return f'<img src="{name}.png" width="90" height="90">'


def scan_json(*arguments, status, **settings):
    done = preflight("scan", *arguments, "--format", "json", **settings)
    assert done.returncode == status, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def rules(report):
    return {finding["rule_id"] for finding in report["findings"]}


def test_text_gives_the_worst_first_with_place_and_fix(examples):
    done = preflight("scan", examples / "faulty.docx")
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[1].split()[0], "docx.image-alt" in lines[1]) == (1, "critical", True)
    assert ("paragraph 3" in lines[3], lines[4].split()[0], "Gate failed" in done.stdout) == (True, "Fix:", True)


def test_the_mended_examples_pass_and_nothing_is_stored(examples, tmp_path):
    reports = scan_json(*sorted(examples.glob("mended.*")), cwd=tmp_path, status=0)
    assert [each["scan"]["result"] for each in reports] == ["no_detected_failures"] * 3
    assert list(tmp_path.iterdir()) == []


def test_a_refused_target_gets_its_line_and_the_others_go_on(examples, tmp_path):
    (tmp_path / "\x1b[2Jempty.pdf").touch()
    targets = [str(tmp_path / "\x1b[2Jempty.pdf"), "nothing.pdf", str(examples / "mended.pdf")]
    reports = scan_json(*targets, status=2)
    assert [each["target"] for each in reports] == targets
    assert [(each["scan"]["failure"] or {}).get("code") for each in reports] == ["empty_file", "fetch_failed", None]
    assert [each["scan"]["quality_gate"]["status"] for each in reports] == ["failed", "failed", "passed"]
    assert "\x1b" not in preflight("scan", *targets).stdout


def test_accented_names_are_the_same_in_an_ascii_locale(examples, tmp_path):
    file = shutil.copy(examples / "mended.pdf", tmp_path / "Façade été.pdf")
    [report] = scan_json(tmp_path, status=0, LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0)
    assert (report["target"], report["scan"]["asset_key"]) == (str(file), "Façade été.pdf")


def test_a_combined_plan_tells_a_pdf_s_fault_from_a_word_file_s(examples):
    report = preflight("scan", examples / "faulty.pdf", examples / "faulty.docx", "--format", "html").stdout
    assert "in 1 PDF" in report and "in 1 Word document" in report


def test_a_document_scan_loads_neither_browser_nor_server(examples):
    command = [sys.executable, "-X", "importtime", "-m", "preflight", "scan", examples / "faulty.pdf"]
    imported = {
        line.rpartition("|")[2].strip()
        for line in subprocess.run(command, capture_output=True, text=True, env=environment()).stderr.splitlines()
    }
    assert "preflight.engines.runner" in imported
    assert imported.isdisjoint({"fastapi", "sqlalchemy", "dbos", "playwright", "preflight.engines.web.engine"})


def test_without_a_browser_documents_scan_and_pages_say_what_to_install(examples):
    document, html = scan_json(examples / "mended.docx", examples / "mended.html", browser="no-such-browser", status=2)
    assert (document["scan"]["status"], html["scan"]["failure"]["code"]) == ("completed", "engine_unavailable")
    assert "Install Chromium" in html["scan"]["failure"]["message"]
    doctor = preflight("doctor", browser="no-such-browser")
    assert (doctor.returncode, doctor.stdout.split()[:2]) == (1, ["missing", "browser"])


def test_a_folder_is_one_site_with_its_documents(examples, tmp_path):
    folder = tmp_path / "mon dépôt"
    (folder / "deep").mkdir(parents=True)
    (folder / "site.css").write_text("p { color: #bbb }")
    (folder / "deep/é page.html").write_text(page('\n<link rel="stylesheet" href="/site.css">\n<p>Sow in spring.</p>'))
    shutil.copy(examples / "faulty.pdf", folder / "Notice.PDF")
    (folder / "~$notice.docx").write_text("Word's lock file")
    pdf, html = scan_json(folder, *QUICK, "--profile", "wcag-2.2-aa", "--profile", "pdfua-1@1.0.0", status=1)
    assert (pdf["scan"]["asset_key"], len(pdf["scan"]["resolved_profiles"])) == ("Notice.PDF", 2)
    assert (html["scan"]["asset_key"], html["scan"]["resolved_profiles"]) == ("deep/é page.html", ["wcag-2.2-aa@1.2.0"])
    [contrast] = html["findings"]
    assert (contrast["rule_id"], contrast["location"]["file"], contrast["location"]["line"]) == (
        "web.contrast",
        html["target"],
        3,
    )
    assert scan_json(folder, "--profile", "pdfua-1", status=2)[1]["scan"]["status"] == "unsupported"


def test_a_baseline_lets_old_faults_through_and_stops_new_ones(tmp_path):
    site, baseline = tmp_path / "dist", tmp_path / "baseline.json"
    site.mkdir()
    (site / "index.html").write_text(page(image("old")))
    assert preflight("scan", site, *QUICK, "-o", baseline).returncode == 1
    # As a formatter and PowerShell would leave it.
    baseline.write_text(json.dumps(json.loads(baseline.read_text()), indent=2), "utf-16", newline="\r\n")
    gated = (site, *QUICK, "--baseline", baseline, "--new-only")
    (site / "index.html").write_text(page(f"<p>News</p><div>{image('old')}</div>"))
    assert scan_json(*gated, status=0)[0]["scan"]["baseline"]["recurring"] == 1
    (site / "new.html").write_text(page(image("old")))
    assert [each["findings"][0]["baseline_state"] for each in scan_json(*gated, status=1)] == ["recurring", "new"]
    other = scan_json(*gated, "--viewport", "mobile", status=2)
    assert other[0]["scan"]["failure"]["code"] == "baseline_incompatible"


def test_a_url_pairs_with_its_baseline_on_another_port_and_keeps_to_the_allow_list(tmp_path):
    with WebServer({"/": page(image("a"))}) as one, WebServer({"/": page(image("a"))}) as two:
        assert scan_json(one.url, status=2)[0]["scan"]["failure"]["code"] == "fetch_target_blocked"
        assert not one.seen
        preflight(
            "scan", one.url, *QUICK, "--header", "X-Token: t", "-o", tmp_path / "before.json", egress_allow=one.host
        )
        assert one.seen[0].headers["X-Token"] == "t"
        scan_json(
            two.url, *QUICK, "--baseline", tmp_path / "before.json", "--new-only", egress_allow=two.host, status=0
        )


def test_a_typed_host_is_allowed_and_no_other_private_one():
    from preflight.cli.scanning.local import local_egress
    from preflight.platform.settings import Settings

    typed = ["http://localhost:3000/"]
    assert local_egress(Settings(egress_public=True), typed).allow == ("localhost",)
    assert local_egress(Settings(egress_public=False), typed).allow == ()


def test_a_site_is_scanned_with_no_server_under_the_files_policy(tmp_path):
    (tmp_path / "preflight.toml").write_text(
        '[[suppressions]]\nrule_id = "web.image-alt"\nurl_pattern = "/a"\nreason = "Known"'
    )
    with WebServer({"/": page(image("logo"), ["/a"]), "/a": page(image("logo"))}) as server:
        run = {"cwd": tmp_path, "egress_allow": server.host}
        preflight("scan", "--site", server.url, "-o", "before.json", **run)
        before = json.loads((tmp_path / "before.json").read_text())
        assert (before["scan"]["site"]["counters"]["completed"], before["scan"]["summary"]["suppressed"]) == (2, 1)
        server.routes |= {"/a": page(links=["/b"]), "/b": page(image("logo"))}
        done = preflight("scan", "--site", server.url, "--baseline", "before.json", "--new-only", **run)
    assert (done.returncode, "2 places on 2 pages" in done.stdout) == (1, True)
    assert "1 new, 1 recurring, 1 resolved" in done.stdout
    assert sorted(each.name for each in tmp_path.iterdir()) == ["before.json", "preflight.toml"]


CONFIG = """# Règles
profiles = ["wcag-2.1-aa"]
gate.block_on = ["critical"]
[rules.docx.title]
enabled = false
[rules."docx.language"]
severity = "info"
[[suppressions]]
rule_id = "docx.image-alt"
reason = "Décor"
[[suppressions]]
rule_id = "docx.contrast"
reason = "Until the new template"
expires_at = 2020-01-01
"""


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.encode(),
        codecs.BOM_UTF8 + CONFIG.replace("\n", "\r\n").encode(),
        CONFIG.encode("utf-16"),
    ],
    ids=["plain", "windows", "utf-16"],
)
def test_the_config_file_sets_profiles_rules_gate_and_suppressions(examples, tmp_path, saved):
    (tmp_path / "preflight.toml").write_bytes(saved)
    [report] = scan_json(examples / "faulty.docx", cwd=tmp_path, status=0)
    found = {each["rule_id"]: each for each in report["findings"]}
    assert (report["scan"]["resolved_profiles"], "docx.title" in found) == (["wcag-2.1-aa@1.2.0"], False)
    assert (found["docx.language"]["severity"], found["docx.image-alt"]["suppression"]["reason"]) == ("info", "Décor")
    assert found["docx.contrast"]["suppression"] is None


def test_a_config_file_in_a_code_page_is_refused_with_its_remedy(examples, tmp_path):
    (tmp_path / "preflight.toml").write_bytes(CONFIG.encode("cp1252"))
    done = preflight("scan", examples / "faulty.docx", cwd=tmp_path)
    assert (done.returncode, "Save it as UTF-8" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "config", "advice"),
    [
        (["--profile", "wcag"], "", "preflight profiles"),
        (["--block-on", "fatal"], "", "blocker, critical"),
        (["--site"], "", "takes URLs"),
        (["--max-pages", "5"], "", "need --site"),
        (["--format", "openacr"], "", "--profile us-section-508-ict"),
        (["--baseline", "preflight.toml"], "", "--format json"),
        (["--server", "http://127.0.0.1:1"], "", "PREFLIGHT_API_KEY"),
        (["--output", "preflight.toml/x"], "", "Cannot write"),
        ([], "profile = 1", "profile: Extra inputs"),
        ([], "profiles = [", "preflight.toml"),
        ([], "[rules.web.nothing]", "no rule 'web.nothing'"),
    ],
)
def test_wrong_usage_says_what_to_do(examples, tmp_path, arguments, config, advice):
    (tmp_path / "preflight.toml").write_text(config)
    done = preflight("scan", examples / "mended.pdf", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, advice in done.stderr) == (2, "", True), done.stderr


def test_several_targets_give_one_report_in_each_format(examples, tmp_path):
    for name in ("all.html", "all.xlsx", "all.sarif", "all.xml"):
        assert (
            preflight("scan", examples / "mended.pdf", examples / "faulty.docx", "-o", tmp_path / name).returncode == 1
        )
    html = (tmp_path / "all.html").read_text()
    assert html.index("faulty.docx") < html.index("mended.pdf")
    assert openpyxl.load_workbook(io.BytesIO((tmp_path / "all.xlsx").read_bytes())).sheetnames
    assert json.loads((tmp_path / "all.sarif").read_text())["runs"][0]["results"]
    assert int(ElementTree.parse(tmp_path / "all.xml").getroot().get("failures")) > 0


def test_a_server_gives_the_findings_of_a_local_scan(service, tenant, examples, tmp_path):
    (tmp_path / "site.css").write_text('@import "more.css";')
    (tmp_path / "more.css").write_text("p { color: #bbb }")
    (tmp_path / "private.png").write_text("used by no page")
    (tmp_path / "page.html").write_text(page('<link rel="stylesheet" href="site.css"><p>Sow in spring.</p>'))
    (tmp_path / "broken.pdf").write_text("%PDF-1.7 and no more")
    targets = (*sorted(examples.glob("faulty.*")), tmp_path / "page.html", tmp_path / "broken.pdf", *QUICK)
    local = scan_json(*targets, status=2)
    remote = scan_json(*targets, "--server", service.url, api_key=tenant.api_key, status=2)
    assert [rules(each) for each in remote] == [rules(each) for each in local]
    for there, here in zip(remote[:3], local, strict=False):
        assert [each["fingerprint"] for each in there["findings"]] == [each["fingerprint"] for each in here["findings"]]
    assert (rules(remote[3]), remote[4]["scan"]["failure"]["code"]) == ({"web.contrast"}, "malformed_document")
    again = (targets[0], "--server", service.url, "--baseline", remote[0]["scan"]["id"], "--new-only")
    scan_json(*again, api_key=tenant.api_key, status=0)


def test_a_page_is_packed_with_what_it_uses_and_nothing_else(tmp_path):
    import zipfile

    from preflight.cli.scanning.page_bundle import bundle_of
    from preflight.engines.web.journeys import App

    root = tmp_path / "site"
    (root / "img").mkdir(parents=True)
    for name in ("site/img/a b.png", "site/img/c.png", "site/unused.png", "outside.png"):
        (tmp_path / name).write_bytes(b"picture")
    html = b'<img src="/img/a%20b.png?v=2" srcset="img/x.png 1x, img/c.png 2x"><img src="../outside.png">'
    assert sorted(zipfile.ZipFile(io.BytesIO(bundle_of(root, "index.html", html, App()))).namelist()) == [
        "img/a b.png",
        "img/c.png",
        "index.html",
    ]


def test_a_server_that_is_not_preflight_is_named_as_such(examples):
    with WebServer({"*": Answer("Welcome")}) as server:
        done = preflight("scan", examples / "mended.pdf", "--server", server.url, api_key="ap_live_x")
    assert (done.returncode, "address" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", ["scan", "baseline"])
def test_a_folder_that_no_profile_covers_is_no_pass(tmp_path, command):
    (tmp_path / "decks").mkdir()
    (tmp_path / "decks/talk.pptx").write_bytes(b"never opened")
    done = preflight(command, tmp_path / "decks", "--profile", "pdfua-1", "--output", tmp_path / "out.json")
    assert (done.returncode, "Nothing was scanned" in done.stderr) == (2, True)


def test_a_fixs_guess_is_no_pass_under_a_profile_without_its_rule(examples, tmp_path):
    preflight("fix", examples / "faulty.docx", "--output-dir", tmp_path)
    (config := tmp_path / "a.toml").write_text('[rules."docx.inferred-changes"]\nenabled = false')
    choices = (("--profile", "wcag-2.2-aa@1.0.0"), ("--config", config))
    scans = [scan_json(tmp_path / "faulty.docx", *each, status=1)[0]["scan"] for each in choices]
    assert [each["result"] for each in scans] == ["incomplete", "detected_failures"]
