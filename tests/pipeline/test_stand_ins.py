"""A page that only stands in for the real one never looks like a pass."""

import pytest

from preflight.engines.contract import ShortPage
from preflight.pipeline.stand_ins import STAND_IN, stands_in
from tests.cli.test_scan import QUICK, scan_json
from tests.harness.web import page, redirect
from tests.monitors.estate import NO_ALT, run, watch

DOWN = (
    "<!doctype html><html lang=en><title>Springfield</title><main><h1>Springfield</h1>"
    "<p>Our website is <b>down</b> for maintenance.<p>Please check back soon.</main></html>"
)
MENU = 30


@pytest.mark.parametrize(
    ("title", "heading", "text", "links"),
    [
        ("Site Maintenance", "We’ll be back soon!", "Sorry, we’re performing some maintenance at the moment.", 1),
        ("Maintenance", "Briefly unavailable for scheduled maintenance. Check back in a minute.", "", 0),
        ("Maintenance", "Maintenance", "", 0),
        ("Maintenance", "Scheduled maintenance", "The site will be down until noon. Please try again then.", 0),
        ("Down for maintenance | Springfield", "Springfield", "Call 555 0100 in an emergency.", MENU),
        ("Library", "Library", "This page is temporarily unavailable. Please try again later.", MENU),
        ("Account Suspended", "", "Contact your hosting provider for more information.", 1),
        ("Just a moment...", "example.org", "Verifying you are human. This may take a few seconds.", 2),
        ("503 Service Temporarily Unavailable", "", "nginx", 0),
        ("Coming soon", "Coming soon", "", 0),
        ("Stadt Aue", "Wartungsarbeiten", "Unsere Webseite ist vorübergehend nicht erreichbar.", 0),
        ("Mairie", "Site en maintenance", "Merci de votre compréhension.", 0),
        ("Ayuntamiento", "Estamos en mantenimiento", "Volveremos pronto.", 0),
        ("Comune", "Il sito è in manutenzione", "", 0),
        ("Город", "Сайт временно недоступен", "", 0),
        ("市役所", "ただいまメンテナンス中です", "", 0),
    ],
)
def test_a_stand_in_is_known(title, heading, text, links):
    assert stands_in(ShortPage(title, heading, text, links))


@pytest.mark.parametrize(
    ("title", "heading", "text", "links"),
    [
        ("Road maintenance", "Road maintenance", "Elm Street is closed for maintenance. Check back for dates.", 0),
        ("Maintenance | Springfield", "Maintenance", "Report a pothole to Public Works.", 0),
        ("Roads", "Roads", "We are performing maintenance on Elm Street.", 0),
        ("Pool", "Pool closed for maintenance", "Sorry for the inconvenience.", 0),
        ("Buses", "Bus service suspended", "Route 4 does not run while the bridge is shut.", MENU),
        ("Buses", "Service suspended", "Route 4 does not run today.", MENU),
        ("Buses", "Route 4", "The bus service is suspended.", MENU),
        ("News", "Website down for maintenance", "The website will be unavailable on Saturday. Try again later.", MENU),
        ("Scheduled maintenance", "Scheduled maintenance", "This site will be down on Saturday from 2 to 4.", 0),
        ("Hours", "Hours", "Our site is undergoing maintenance.\nThe library opens at nine from Monday to Friday.", 0),
        ("New park", "Coming soon", "", MENU),
        ("Straßen", "Wartungsarbeiten", "Die Brücke ist bis Mai gesperrt.", 0),
    ],
)
def test_a_real_page_is_not_taken_for_one(title, heading, text, links):
    assert not stands_in(ShortPage(title, heading, text, links))


def codes(tenant, scan):
    return [each["code"] for each in tenant.report(scan)["limitations"]]


def test_an_outage_is_incomplete_resolves_nothing_and_is_not_reused(tenant, web_server):
    shown = [page(NO_ALT)]
    site = web_server({"/": lambda request: shown[-1]})
    monitor = watch(tenant, site)
    assert STAND_IN not in codes(tenant, run(tenant, monitor))
    shown.append(DOWN)
    first, second = run(tenant, monitor), run(tenant, monitor)
    assert (first["baseline"]["resolved"], second["site"]["counters"]["unchanged"]) == (0, 0)
    for scan in (first, second, tenant.scan({"type": "url", "url": site.url}, options={"depth": "standard"})):
        assert (scan["result"], STAND_IN in codes(tenant, scan)) == ("incomplete", True)


def test_a_page_that_leads_to_a_hosts_holding_page_is_not_just_skipped(tenant, web_server):
    host = web_server({"/": DOWN})
    site = web_server({"/": page(links=["/pay"]), "/pay": redirect(f"{host.url}/")})
    scan = tenant.scan({"type": "site", "url": site.url})
    _, pay = tenant.all(scan["links"]["pages"])
    assert (scan["result"], pay["status"], pay["failure"]["code"]) == ("incomplete", "failed", STAND_IN)


def test_a_build_may_hold_its_own_page_for_outages(tmp_path):
    for name in ("index.html", "maintenance.html"):
        (tmp_path / name).write_text(DOWN)
    reports = scan_json(tmp_path, *QUICK, status=1)
    results = {each["scan"]["asset_key"]: each["scan"]["result"] for each in reports}
    assert results == {"index.html": "incomplete", "maintenance.html": "no_detected_failures"}
