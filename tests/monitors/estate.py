"""A small site to watch."""

from tests.conftest import ROOT
from tests.harness.tenant import PDF, ok
from tests.harness.web import Answer, page

NO_ALT = '<img src="data:," width="90" height="90">'
FAULTY, MENDED = (Answer((ROOT / f"examples/{each}.pdf").read_bytes(), media_type=PDF) for each in ("faulty", "mended"))
RARELY = "0 0 29 2 *"


def watch(tenant, site, kind="site", **members):
    asset = {"type": kind, "url": site.url} | ({"include_documents": True} if kind == "site" else {})
    asset |= members.pop("asset", {})
    defaults = {"name": "Seed library", "schedule": RARELY, "options": {"depth": "standard"}}
    return tenant.create("/v1/monitors", **tenant.scan_body(asset, **defaults | members))


def run(tenant, monitor):
    return tenant.wait(ok(tenant.post(monitor["links"]["runs"]), 202))


def items_of(tenant, monitor, **filters):
    return {"/" + each["url"].split("/", 3)[3]: each for each in tenant.all(monitor["links"]["items"], **filters)}


def home(*links):
    return page(links=links)
