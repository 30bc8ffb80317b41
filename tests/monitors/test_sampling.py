"""A monitor probes a steady sample of each template."""

from tests.harness.web import Answer, page
from tests.monitors.estate import run, watch

RULE = "web.reflow"
WIDE = (
    '<p style="width:900px">Beans, peas and kale are sown in spring, and lent to any gardener who brings some back.</p>'
)


def shop(body):
    return page(body, title="The seed shop").replace("<main>", "<main class=shop>")


def probed(tenant, scan):
    pages = (each for each in tenant.all(scan["links"]["pages"]) if each["status"] == "completed")
    return {"/" + each["url"].split("/", 3)[3] for each in pages if RULE not in each["unchecked_rules"]}


def test_the_sample_is_steady_charged_once_and_stated(tenant, web_server):
    routes = {"/a": page("A"), "/b": page("B"), "/shop": shop(WIDE)}
    routes["/"] = page(links=list(routes))
    site = web_server({path: lambda request: routes[request.path] for path in routes})
    monitor = watch(tenant, site, options={})
    first = run(tenant, monitor)
    sample = probed(tenant, first)
    [left_out] = set(routes) - sample
    assert left_out in ("/a", "/b")
    assert tenant.usage()["components"]["web_pages"] == 4
    [rule] = (each for each in tenant.report(first)["coverage"]["rules"] if each["rule_id"] == RULE)
    assert (rule["status"], "sample" in rule["note"]) == ("partial", True)
    assert len(tenant.findings(first, rule_id=RULE)) == 1
    standing = tenant.get(monitor["links"]["progress"]).json()["standing"]
    # Those that need exploring are still run nowhere.
    assert 0 < standing["criteria_not_run"] < standing["criteria_sampled"]

    routes["/shop"] = Answer(status=403)
    second = run(tenant, monitor)
    assert (probed(tenant, second), second["site"]["counters"]["unchanged"]) == (sample - {"/shop"}, 3)

    routes["/shop"] = shop("Beans")
    assert probed(tenant, run(tenant, monitor)) == sample
    assert [each["state"] for each in tenant.all(monitor["links"]["issues"], rule_id=RULE)] == ["fixed"]


def test_a_chosen_depth_is_kept(tenant, web_server):
    scan = run(tenant, watch(tenant, web_server({"/": page(WIDE)}), options={"depth": "standard"}))
    assert [each["status"] for each in tenant.report(scan)["coverage"]["rules"] if each["rule_id"] == RULE] == [
        "skipped"
    ]
