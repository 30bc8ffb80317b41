"""Records people's work as this version stores it: `python -m tests.release.freeze_work`."""

import tempfile
import time
from pathlib import Path

import lxml.html

from preflight import __version__
from tests.console.people import COOKIE, PASSWORD, Person
from tests.console.provider import CLIENT, SECRET, Provider
from tests.console.queuing import album, fix_all, ledger, minutes, written
from tests.console.test_batches import draw, look_at_all
from tests.console.test_second_factor import turn_on
from tests.console.test_series import correct, fixed
from tests.harness.backends import Postgres
from tests.harness.processes import Deployment
from tests.harness.tenant import Tenant, ok
from tests.harness.web import WebServer, page
from tests.inventory.clerk import answer, patch, question
from tests.publishing.test_pages import FRAME, answered, photo, publish_page
from tests.publishing.town import FAULTY, Town
from tests.publishing.wordpress import wordpress_in
from tests.release.freeze import FROZEN, OWNER, SECRET_KEY, answer_to, dump, write
from tests.repair.scanning import under_seal

# The connected folder, before anything is published.
FILES = {"guide.pdf": FAULTY, "queued.pdf": FAULTY + b"\n"}


def confirmed_together(tenant, owner):
    fix_all(tenant, {f"minutes-{number}.pdf": minutes(number) for number in range(5)})
    shown = look_at_all(owner, draw(owner))
    owner.press(shown, "Confirm 2 documents by sample").raise_for_status()
    return shown.url.path.rpartition("/")[2]


def corrected_in_series(tenant, owner):
    """The first also has a correction that is undone."""
    first, _ = (fixed(tenant, month) for month in (1, 2))
    correct(owner, first)
    owner.press(owner.open("fix_series"), "Apply the ticked").raise_for_status()
    key = lxml.html.fromstring(owner.open("review_tags").text).xpath("//@data-key")[1]
    owner.send("edit_tags", {"page": 1, "action": "role", "keys": key, "value": "BlockQuote"}).raise_for_status()
    owner.send("undo_tag_edit").raise_for_status()
    return first["id"]


def corrected_scan(tenant, owner):
    fix = fix_all(tenant, {"scan.pdf": under_seal(3)})["scan.pdf"]
    shown = lxml.html.fromstring(owner.open("review_tags", fix_id=fix["id"]).text)
    [key] = shown.xpath("//*[starts-with(@data-text, 'Harbour report')]/@data-key")
    edit = {"page": 1, "action": "text", "keys": key, "text": "Harbour accounts"}
    owner.send("edit_tags", edit, fix_id=fix["id"]).raise_for_status()
    return fix["id"]


def published_folder(deployment, town):
    (folder := deployment.folder / "files").mkdir()
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    deployment.admin("locations", "add", "files", folder)
    town.watch(town.client.connections.create("Files", "folder", location="files"))
    town.answer(town.fix("guide.pdf"))
    town.fix("queued.pdf")
    return town.publish("guide.pdf", web_version=True).id


def published_page(town, wordpress):
    publish_page(wordpress, "Hall", FRAME, featured_media=wordpress.upload("park.jpg", photo("green"))["id"])
    signing_in = {"url": wordpress.url, "username": "editor", "password": wordpress.passwords["editor"]}
    town.watch(town.client.connections.create("Site", "wordpress", **signing_in))
    fix = answered(town, "/hall/")
    assert town.publish("/hall/").live == "confirmed"
    return fix.id


def work(deployment, town, owner, wordpress):
    tenant = town.tenant
    ids = {"batch": confirmed_together(tenant, owner), "series": corrected_in_series(tenant, owner)}
    ids |= {"publication": published_folder(deployment, town), "page": published_page(town, wordpress)}
    ids["scan"] = corrected_scan(tenant, owner)
    fixes = fix_all(tenant, {"album.pdf": album(90), "ledger.pdf": ledger()})
    asked = question(tenant, fixes["album.pdf"])
    for text in ("A grey square", "A harbour at dusk"):
        answer(tenant, fixes["album.pdf"], asked, text)
    ok(patch(tenant, f"/v1/items/{fixes['album.pdf']['item_id']}", due="2040-01-01", note="Ask the harbour"))
    viewed = tenant.scan({"type": "html", "html": page("<a href=/talk.mp3>Our talk</a>")})
    paths = [f"/v1/{name}" for name in ("connections", "answers")] + [viewed["links"]["report_json"]]
    for each in tenant.all("/v1/publications"):
        paths += [f"/v1/publications/{each['id']}{part}" for part in ("", "/evidence")]
    for each in written(tenant).values():
        # Its publication is worked off after the upgrade.
        if not each["name"].endswith("queued.pdf"):
            paths += [each["links"][name] for name in ("self", "questions", "file", "evidence")]
            paths += [f"/v1/items/{each['item_id']}{part}" for part in ("", "/versions", "/changes")]
    return ids | {"doubted": fixes["ledger.pdf"]["id"]}, {path: answer_to(tenant, path) for path in paths}


def sample(wordpress, postgres=None):
    name = f"work-{__version__}{'-postgresql' if postgres else ''}"
    with tempfile.TemporaryDirectory() as folder, WebServer() as site:
        settings = {"secret_key": SECRET_KEY, "egress_allow": wordpress.host, "rate_limit": 0}
        settings |= {"database_url": postgres.new_database()} if postgres else {}
        with Deployment(Path(folder), **settings) as deployment:
            identity, provider = deployment.admin("bootstrap", "--name", "Tests", "--json"), Provider(site)
            sign_on = {"oidc_issuer": provider.url, "oidc_client_id": CLIENT, "oidc_client_secret": SECRET}
            server = deployment.serve("--no-worker", oidc_roles="parks=developer:Parks", **sign_on)
            tenant, worker = Tenant(server.url, **identity), deployment.worker()
            token = deployment.admin("users", "invite", OWNER, "--role", "owner")["link"].rpartition("/")[2]
            owner = Person(tenant.url, project_id=tenant.project_id, token=token)
            owner.send("join", {"name": "The owner", "password": PASSWORD})
            app, codes = turn_on(owner)
            provider.person = {"sub": "1", "email": "parks@example.org", "email_verified": True, "groups": ["parks"]}
            (member := Person(tenant.url)).open("start_sign_on").raise_for_status()
            town = Town(server, tenant)
            ids, answers = work(deployment, town, owner, wordpress)
            worker.terminate()
            worker.wait()
            ids["queued"] = town.publications.publish(town.item("queued.pdf"), even_if_open=True).id
            (archive := FROZEN / f"{name}.tar.gz").unlink(missing_ok=True)
            dump(postgres, deployment, archive) if postgres else deployment.admin("backup", archive)
    people = {"app": app.secret, "recovery_code": codes[0], "signed_on": member.http.cookies[COOKIE]}
    expected = {"tenant": identity, "answers": answers, "ids": ids, "people": people}
    write(f"{name}.json", expected | {"written_at": time.time()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, wordpress_in(Path(home)) as site, Postgres() as server:
        for database in (None, server):
            site.empty()
            sample(site, database)
