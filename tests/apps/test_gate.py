"""The gate as the manual sets it up: it stays quiet for harmless changes, and blocks for real ones."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from tests.apps import shop
from tests.cli.test_scan import QUICK, scan_json
from tests.harness.processes import preflight
from tests.harness.recipes import login_config, scan_arguments

BASELINE = "preflight-baseline.json"
PAGE = """<!doctype html><html lang="en"><title>{title} - Seed library</title>
<header><a href="/index.html"><img src="/logo.3fa85f64.png" width="90" height="90"></a></header>
<main><h1>{title}</h1><p>All about {title}.</p>{own}</main>
<footer><p style="color:#aaa">Last updated 3 March 2026, version 1.4.2</p></footer></html>"""
OWN = '<p style="color:#999">12 packets left</p><button id="btn-r4x81" class="css-1q2w3e"></button><input name="plot">'
HARMLESS = (
    ("3 March 2026", "17 November 2027"),
    ("1.4.2", "1.10.0"),
    ("12 packets", "7 packets"),
    ("3fa85f64", "9b1deb4d"),
    ("btn-r4x81", "btn-k9z27"),
    ("css-1q2w3e", "css-8u7y6t"),
    ("<h1>", "<p>We open on Saturday.</p><h1>"),
    ('<input name="plot">', '<div>\n  <input   name="plot">\n</div>'),
)


@pytest.fixture
def site(tmp_path, examples):
    """With its baseline."""
    (site := tmp_path / "dist").mkdir()
    (site / "index.html").write_text(PAGE.format(title="Seeds", own=OWN))
    (site / "beans.html").write_text(PAGE.format(title="Beans", own=""))
    shutil.copy(examples / "faulty.pdf", site / "guide.pdf")
    (tmp_path / "preflight.toml").write_text('depth = "standard"')
    assert preflight("baseline", "dist", "--output", BASELINE, cwd=tmp_path).returncode == 0
    return site


@pytest.mark.slow
def test_a_baseline_is_the_same_when_written_again(tmp_path, site):
    assert preflight("baseline", "dist", "--output", "again.json", cwd=tmp_path).returncode == 0
    assert (tmp_path / "again.json").read_text() == (tmp_path / BASELINE).read_text()


def test_ten_harmless_changes_pass_and_a_real_fault_blocks(tmp_path, site):
    written = (tmp_path / BASELINE).read_text()
    assert written.count('"fingerprint"') == len(json.loads(written)["findings"]) < len(written.splitlines())

    (site / "guide.pdf").rename(site / "guide-2027.pdf")
    (site / "post.html").write_text(PAGE.format(title="A new post", own=""))
    for file in site.glob("*.html"):
        text = file.read_text()
        for before, after in HARMLESS:
            text = text.replace(before, after)
        file.write_text(text)
    passed = preflight(*scan_arguments("gitlab-static.yml"), cwd=tmp_path)
    assert passed.returncode == 0, (tmp_path / "preflight.xml").read_text()
    gates = ElementTree.parse(tmp_path / "preflight.xml").findall(".//testcase[@name='Quality gate']")
    assert [len(each) for each in gates] == [0] * 4

    (site / "post.html").write_text(PAGE.format(title="A new post", own='<img src="bed.png" width="90" height="90">'))
    assert preflight(*scan_arguments("github-static.yml"), cwd=tmp_path).returncode == 1
    results = json.loads((tmp_path / "preflight.sarif").read_text())["runs"][0]["results"]
    assert [each["ruleId"] for each in results if each["baselineState"] == "new"] == ["web.image-alt"]


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", shop.PASSWORD)
    (tmp_path / "preflight.toml").write_text(f'depth = "standard"\n{login_config("/shop/login")}')
    shop.build(tmp_path / "dist", faulty=True)
    return tmp_path


def test_the_recipe_for_an_app_catches_its_five_regressions(app):
    recipe = scan_arguments("github-app.yml")[1:-2]
    assert recipe == scan_arguments("gitlab-app.yml")[1:-2]
    shop.build(app / "dist", faulty=False)
    assert preflight("baseline", "dist", "--explore", "--output", BASELINE, cwd=app).returncode == 0
    shop.build(app / "dist", faulty=True)
    [report] = scan_json(*recipe, cwd=app, status=1)
    new = [each for each in report["findings"] if each["baseline_state"] == "new"]
    assert (shop.regressions_in(new), len(new)) == (shop.REGRESSIONS, 5)
    assert "Go to /shop/contact, then press “Send” with the form empty" in {each["location"]["state"] for each in new}
    assert {each["code"] for each in report["limitations"]} == {"base_path", "single_page_app"}


def test_a_server_signs_in_explores_and_leaves_out_routes(app, service, tenant):
    with (app / "preflight.toml").open("a") as config:
        config.write('\n[app]\nexclude = ["/shop/contact", "/shop/search"]')
    [report] = scan_json("dist", "--explore", "--server", service.url, api_key=tenant.api_key, cwd=app, status=1)
    assert shop.regressions_in(report["findings"]) == {"behind-login", "modal-close", "menu-item"}


def test_a_saved_login_opens_the_app(app):
    stored = {"origin": "http://localhost:5173", "localStorage": [{"name": "token", "value": "yes"}]}
    (app / "state.json").write_text(json.dumps({"cookies": [], "origins": [stored]}))
    (app / "preflight.toml").unlink()
    [report] = scan_json("dist", *QUICK, "--storage-state", "state.json", cwd=app, status=1)
    assert shop.regressions_in(report["findings"]) == {"behind-login", "plain-field"}


@pytest.mark.parametrize(
    ("config", "arguments", "words"),
    [
        ('[login]\nsteps = [{ fill = "A", value = "${NO_SUCH_NAME}" }]', (), "variable NO_SUCH_NAME"),
        ('[login]\nsteps = [{ fill = "A" }]', (), "need a value"),
        ("", ("--storage-state", "preflight.toml"), "not a storage state"),
    ],
)
def test_bad_steps_are_named_at_once(app, config, arguments, words):
    (app / "preflight.toml").write_text(config or "explore = true")
    done = preflight("scan", "dist", *arguments, cwd=app)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_signed_in_app_with_a_network_opens_no_route_that_could_act(tmp_path, web_server):
    links = "".join(f'<a href="#{each}">{each}</a> ' for each in ("/orders", "/orders/7", "/orders/7/drop"))
    view = "<p id=view></p><script>view.textContent = location.hash</script>"
    (tmp_path / "index.html").write_text(f"<!doctype html><html lang=en><title>Orders</title>{links}{view}")
    cookie = {"name": "sid", "value": "1", "domain": "localhost", "path": "/"}
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    flags = (*QUICK, "--storage-state", "state.json", "--allow-network")
    [report] = scan_json(".", *flags, cwd=tmp_path, egress_allow=web_server({}).host, status=1)
    named = {each["code"]: each["names"] for each in report["limitations"]}
    assert (named["links_held_back"], named["single_page_app"]) == (["/#/orders/7/drop"], ["/#/orders", "/#/orders/7"])
