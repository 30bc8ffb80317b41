"""From no connection to a published file and back."""

import re

import pytest
from playwright.sync_api import expect

from preflight.console.app import ROUTES
from tests.console.people import COOKIE, Person, text_of
from tests.console.test_browser import Pointer, browser, open_as, page  # noqa: F401
from tests.console.test_roles import PUBLISHING
from tests.publishing.town import FAULTY, Town, give_location, published_in


@pytest.mark.slow
def test_a_folder_is_connected_published_to_and_restored(service, tenant, owner, page, tmp_path):  # noqa: F811
    (file := tmp_path / "guide.pdf").write_bytes(FAULTY)
    give_location(service, tenant, tmp_path)
    town, user = Town(service, tenant), Pointer(page)
    open_as(owner, page, "publications")
    user.press("link", "Add a connection")
    user.write("Folder in it", "missing")
    user.press("button", "Connect the folder")
    expect(page.get_by_role("alert")).to_contain_text("There is no such folder")
    user.write("Folder in it", "")
    user.press("button", "Connect the folder")
    user.press("button", "Check it now")
    tenant.poll("/v1/monitors", lambda found: found["data"] and found["data"][0]["last_run"])
    fixed = town.answer(town.fix("guide.pdf"))

    open_as(owner, page, "one_item", item_id=town.item("guide.pdf").id)
    page.get_by_label("Also put its web version").check()
    user.press("button", "Publish it")
    expect(page.get_by_text("It is in its folder.")).to_be_visible()
    assert (file.read_bytes(), len(list(tmp_path.iterdir()))) == (fixed, 2)
    user.press("button", "Undo")
    expect(page.get_by_text("All is as it was before.")).to_be_visible()
    assert (file.read_bytes(), len(list(tmp_path.iterdir()))) == (FAULTY, 1)

    open_as(owner, page, "overview")
    user.press("link", "Choose what to publish")
    expect(page.get_by_role("button", name="Publish the ticked documents")).to_be_visible()
    user.press("link", re.compile("^Publish$"))
    user.press("button", "Publish the ticked documents")
    expect(page.get_by_text("It is in its folder.")).to_be_visible()
    assert file.read_bytes() == fixed


def test_only_owners_and_admins_of_the_organization_connect_and_publish(service, tenant):
    ids = published_in(service, tenant)
    ids["item_id"] = ids["published_id"]
    form = {"root": "files", "name": "Files", "ids": ids["item_id"], "even_if_open": "yes"}

    def attempt(person, route):
        person.ids["project_id"] = tenant.project_id
        return person.open(route, **ids) if ROUTES[route].method == "GET" else person.send(route, form, **ids)

    other = service.tenant()
    refused = [(Person.joined(service, tenant, role), 403) for role in ("developer", "viewer", "billing")]
    for person, status in (*refused, (outsider := Person.joined(service, other, "owner"), 404)):
        assert {attempt(person, route).status_code for route in PUBLISHING} == {status}
    outsider.pinned = {"project_id": other.project_id}
    assert {attempt(outsider, it).status_code for it in PUBLISHING if ROUTES[it].path.count("_id}") > 1} == {404}

    admin = Person.joined(service, tenant, "admin")
    for route in sorted(PUBLISHING):
        answer = attempt(admin, route)
        assert answer.status_code == {"delete_connection": 409, "connect_wordpress": 422}.get(route, 200), (
            route,
            text_of(answer),
        )


def test_a_refusal_and_a_refused_undo_say_why(service, tenant, owner, tmp_path):
    (file := tmp_path / "guide.pdf").write_bytes(FAULTY)
    (town := Town(service, tenant)).connect(tmp_path)
    town.fix("guide.pdf")
    publication = town.publish("guide.pdf", even_if_open=True)
    file.write_bytes(b"Theirs")
    town.undo(publication)
    town.publish("guide.pdf", even_if_open=True, web_version=True)
    for shown in (owner.open("publications"), owner.open("one_item", item_id=publication.item_id)):
        assert "It could not be undone. Someone has changed" in text_of(shown)
        assert "Not published Someone has changed" in text_of(shown)


@pytest.mark.slow
@pytest.mark.parametrize("viewport", ["mobile", "desktop"])
def test_no_page_about_publishing_fails_wcag(service, tenant, owner, tmp_path, viewport):
    (tmp_path / "guide.pdf").write_bytes(FAULTY)
    (town := Town(service, tenant)).connect(tmp_path, base_url="https://town.example/files")
    town.answer(town.fix("guide.pdf"))
    service.configure(egress_allow=(service.url.removeprefix("http://"),))
    ids = {"item_id": town.item("guide.pdf").id, "connection_id": town.connection.id}
    auditor, cookies = service.tenant(), {COOKIE: owner.http.cookies[COOKIE]}

    def check(*routes):
        for route in routes:
            asset = {"type": "url", "url": owner.url + owner.path(route, **ids), "viewport": viewport}
            scan = auditor.scan(asset | {"cookies": cookies})
            assert [(route, each["message"]) for each in auditor.findings(scan, outcome="failed")] == []
            assert scan["result"] in ("no_detected_failures", "review_required")

    check("connections", "one_connection", "publications", "one_item")
    assert town.publish("guide.pdf", web_version=True).live == "unreachable"
    check("publications", "one_item")
