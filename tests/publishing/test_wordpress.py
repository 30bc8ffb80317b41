"""From a real WordPress to its fixed files and back."""

import io
import json
import zipfile

import httpx
import pytest
from playwright.sync_api import expect

from preflight.connections.wordpress import rest
from preflight.connections.wordpress.advice import _STEPS
from preflight.connections.wordpress.links import relinked
from preflight.connections.wordpress.rest import Rest
from preflight.connections.wordpress.site import WordPress
from preflight.engines.registry import find_rule
from preflight.platform.egress.policy import EgressPolicy
from tests.console.people import Person
from tests.console.test_browser import Pointer, browser, open_as, page  # noqa: F401
from tests.harness.web import Answer
from tests.publishing.test_folders import code
from tests.publishing.test_sources import NEW, OLD, refusal, sha, source_of
from tests.publishing.town import FAULTY

FILE_BLOCK = """<!-- wp:file {{"id":{id},"href":"{source_url}"}} -->
<div class="wp-block-file"><a href="{source_url}">Seed guide \\ é</a></div>
<!-- /wp:file -->

<!-- wp:html -->
<iframe title="Map" srcdoc="A map"></iframe>
<!-- /wp:html -->"""


def connect(service, town, wordpress, role="editor", **settings):
    service.configure(egress_allow=(wordpress.host,))
    settings = {"url": wordpress.url, "username": role, "password": wordpress.passwords[role]} | settings
    return town.client.connections.create("Site", "wordpress", **settings)


def test_an_unlinked_file_is_found_and_replaced_at_its_address(service, town, wordpress):
    media = wordpress.upload("Café guide.pdf", FAULTY)
    about = wordpress.ask("POST", "/wp/v2/pages", json={"title": "About", "content": "<p>Hi</p>", "status": "publish"})
    connection = connect(service, town, wordpress)
    assert connection.settings == {"url": f"{wordpress.url}/", "username": "editor"}
    town.watch(connection)
    assert town.item("/about/").editor_url == f"{wordpress.url}/wp-admin/post.php?post={about['id']}&action=edit"
    before, fixed = town.failures("guide.pdf"), town.copy_of(town.fix("guide.pdf"))

    publication = town.publish("guide.pdf", even_if_open=True)
    assert (publication.failure, publication.live, wordpress.file_of(media).read_bytes()) == (None, "confirmed", fixed)
    assert town.failures("guide.pdf") < before
    assert (town.undo(publication).status, wordpress.file_of(media).read_bytes()) == ("undone", FAULTY)
    assert town.failures("guide.pdf") == before


@pytest.mark.slow
def test_without_the_plugin_the_copy_is_uploaded_and_linked(service, town, wordpress, page):  # noqa: F811
    media = wordpress.upload("guide.pdf", FAULTY)
    markup = FILE_BLOCK.format(**media)
    linking = wordpress.ask("POST", "/wp/v2/pages", json={"title": "Seeds", "content": markup, "status": "publish"})
    wordpress.set_plugin("inactive")
    service.configure(egress_allow=(wordpress.host,))
    owner, user = Person.joined(service, town.tenant, "owner"), Pointer(page)
    open_as(owner, page, "connections")
    user.write("Site’s address", wordpress.url)
    user.write("User name", "editor")
    user.write("Application password", wordpress.passwords["editor"])
    user.press("button", "Connect WordPress")
    expect(page.get_by_text("The plugin is not active")).to_be_visible()
    user.press("button", "Check it now")
    town.tenant.poll("/v1/monitors", lambda found: found["data"] and found["data"][0]["last_run"])
    fixed = town.answer(town.fix("guide.pdf"))

    open_as(owner, page, "one_item", item_id=town.item("guide.pdf").id)
    user.press("button", "Publish it")
    user.press("button", "Upload it and change the links")
    expect(page.get_by_text("The public gets the fixed copy.")).to_be_visible()
    publication, refused = town.publications.all()
    assert refused.failure.code == "plugin_missing"
    new_url = publication.files[0].url
    assert wordpress.file_of({"source_url": new_url}).read_bytes() == fixed
    assert wordpress.markup_of(linking) == markup.replace(media["source_url"], new_url)
    revisions = wordpress.ask("GET", f"/wp/v2/pages/{linking['id']}/revisions", params={"context": "edit"})
    assert markup in [each["content"]["raw"] for each in revisions]

    # The copy stays for as long as a page that someone has edited may link to it.
    ours = wordpress.markup_of(linking)
    wordpress.ask("POST", f"/wp/v2/pages/{linking['id']}", json={"content": ours + "<p>More</p>"})
    assert town.undo(publication).failure.code == "source_changed"
    assert wordpress.file_of({"source_url": new_url}).exists()
    wordpress.ask("POST", f"/wp/v2/pages/{linking['id']}", json={"content": ours})
    assert town.undo(publication).status == "undone"
    assert (wordpress.markup_of(linking), len(wordpress.ask("GET", "/wp/v2/media"))) == (markup, 1)


@pytest.mark.slow
def test_a_page_has_the_editors_advice_and_is_checked_again_alone(service, town, wordpress):
    picture = '<!-- wp:image --><figure><img src="/a.png" width="90" height="90"{}></figure><!-- /wp:image -->'
    made = wordpress.ask(
        "POST", "/wp/v2/pages", json={"title": "Hall", "content": picture.format(""), "status": "publish"}
    )
    scan = town.watch(connect(service, town, wordpress))
    [finding] = town.tenant.all(scan.links["findings"], rule_id="web.image-alt")
    assert "Alternative text" in finding["repair"]["summary"]

    owner = Person.joined(service, town.tenant, "owner")

    def checked():
        item = town.item("/hall/")
        assert owner.press(owner.open("one_item", item_id=item.id), "Check this page again").is_success
        item = town.tenant.poll(f"/v1/items/{item.id}", lambda now: not now["checking"])
        [issue] = town.client.items.issues(item["id"], rule_id="web.image-alt")
        return issue.state, item["failure"] is not None

    used = town.tenant.usage()["used"]
    wordpress.ask("POST", f"/wp/v2/pages/{made['id']}", json={"status": "draft"})
    assert checked() == ("open", True)
    wordpress.ask(
        "POST", f"/wp/v2/pages/{made['id']}", json={"status": "publish", "content": picture.format(' alt="The hall"')}
    )
    assert checked() == ("fixed", False)
    assert (town.tenant.usage()["used"], town.tenant.usage()["reserved"]) == (used + 1, 0)
    assert town.client.items.check(town.item("/hall/")).checking


def test_the_plugin_is_served_without_a_key(service):
    archive = zipfile.ZipFile(io.BytesIO(httpx.get(f"{service.url}/wordpress-plugin.zip").content))
    assert b"Plugin Name: Preflight" in archive.read("preflight/preflight.php")


def test_advice_names_only_rules_that_exist():
    assert all(map(find_rule, _STEPS))


def test_a_wrong_password_and_a_missing_right_are_named(service, town, wordpress):
    assert code(connect, service, town, wordpress, password="not it") == "wrong_password"
    assert code(connect, service, town, wordpress, "subscriber") == "permission_denied"
    assert code(connect, service, town, wordpress, url="http://town.example") == "invalid_request"
    connection = connect(service, town, wordpress)
    # The stored password never goes to another address.
    assert code(town.client.connections.change, connection, url=f"{wordpress.url}/other") == "invalid_request"
    assert town.client.connections.change(connection, "Town", username="editor").name == "Town"

    media, author = wordpress.upload("a.pdf", OLD), source_of(wordpress, "author")
    assert refusal(author.replace, f"media/{media['id']}", sha(OLD), NEW) == "permission_denied"
    assert refusal(author.require_editing) == "permission_denied"
    other = wordpress.upload("a.txt", b"Text")
    assert refusal(source_of(wordpress).replace, f"media/{other['id']}", sha(b"Text"), NEW) == "permission_denied"
    wordpress.set_plugin("inactive")
    assert refusal(source_of(wordpress).replace, f"media/{media['id']}", sha(OLD), NEW) == "plugin_missing"
    assert wordpress.file_of(media).read_bytes() == OLD


def test_every_page_of_a_list_is_read(wordpress, monkeypatch):
    monkeypatch.setattr(rest, "PAGE_SIZE", 2)
    urls = [wordpress.upload(f"{number}.pdf", OLD)["source_url"] for number in range(4)]
    assert [each.url for each in source_of(wordpress).entries()] == urls


def test_a_firewall_is_named_and_a_rate_limit_is_waited_for(web_server):
    allowed = json.dumps({"capabilities": {"upload_files": True}}).encode()
    answers = [
        Answer(b"<h1>Blocked</h1>", status=403),
        Answer(status=429, headers={"Retry-After": "0"}),
        Answer(allowed),
    ]
    server = web_server()
    server.answer = lambda _request: answers.pop(0)
    site = WordPress(Rest(f"{server.url}/", "editor", "secret", EgressPolicy([server.host], public=False)))
    assert refusal(site.check) == "blocked_by_firewall"
    site.check()
    assert answers == []


def test_only_links_to_the_file_itself_are_changed():
    old, new = "https://town.example/up/caf%C3%A9.pdf", "https://town.example/up/new.pdf"
    changed = """<a href="https://town.example/up/{0}.pdf#page=2"> <a href='/up/{0}.pdf'>"""
    kept = """<a href="https://other.example/up/café.pdf"> <a href="/old/up/café.pdf"> <a href="/up/café.pdf.zip">"""
    assert relinked(changed.format("café") + kept, old, new) == changed.format("new") + kept
