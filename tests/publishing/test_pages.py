"""From the faults that editors made in a real WordPress to their fixed pages, and back."""

import io
from contextlib import contextmanager

import httpx
import pikepdf
import pytest
from PIL import Image

from preflight.connections.contract import ConnectionFailure
from preflight.connections.wordpress import saving
from tests.console.people import Person
from tests.console.test_browser import Pointer, browser, open_as, page  # noqa: F401
from tests.publishing.posts import PROSE, block, heading, image, invalid_blocks, paragraph, post
from tests.publishing.test_folders import code
from tests.publishing.test_sources import refusal, sha, source_of
from tests.publishing.test_wordpress import connect

FRAME = block("html", '<iframe srcdoc="A map"></iframe>')
ANSWERS = {"alt_text": "The town hall", "title": "Map of the hall", "link_text": "Fee list", "check": "yes"}


def photo(colour, size=(1200, 800)):
    Image.new("RGB", size, colour).save(data := io.BytesIO(), "JPEG")
    return data.getvalue()


def publish_page(wordpress, title, content, **more):
    return wordpress.ask("POST", "/wp/v2/pages", json={"title": title, "content": content, "status": "publish"} | more)


def edit(wordpress, hall, content):
    wordpress.ask("POST", f"/wp/v2/pages/{hall['id']}", json={"content": content})


def revisions_of(wordpress, hall):
    found = wordpress.ask("GET", f"/wp/v2/pages/{hall['id']}/revisions", params={"context": "edit", "orderby": "id"})
    return [each["content"]["raw"] for each in found]


def answered(town, name):
    fixes = town.client.fixes
    fix = fixes.wait(town.client.items.fix(town.item(name)), timeout=120)
    assert fix.failure is None
    if answers := {each.id: ANSWERS[each.kind] for each in fixes.questions(fix)}:
        fix = fixes.wait(fixes.answer(fix, answers), timeout=120)
    return fix


def issues_of(town, name):
    return {(each.rule_id, each.origin) for each in town.client.items.issues(town.item(name), state="open")}


def test_a_page_is_fixed_published_and_restored_to_the_byte(service, town, wordpress):
    hall, park = wordpress.upload("front.jpg", photo("red")), wordpress.upload("park.jpg", photo("green"))
    picture = image(hall["media_details"]["sizes"]["large"]["source_url"], "IMG_2041", hall["id"])
    content = post(paragraph("<strong>Hours</strong>"), paragraph(f"{PROSE} \\ é"), picture, FRAME)
    hall = publish_page(wordpress, "Hall", content, featured_media=park["id"])
    town.watch(connect(service, town, wordpress))
    before = issues_of(town, "/hall/")
    assert {("web.frame-title", "content"), ("web.image-hidden", "media_library")} <= before

    fix = answered(town, "/hall/")
    assert (fix.before.summary.failures, fix.after.summary.failures, town.item("/hall/").stage) == (1, 0, "ready")
    assert ("Paragraph: Hours", "Heading level 2: Hours") in [(each.before, each.after) for each in fix.changes]
    assert wordpress.markup_of(hall) == content

    [started] = town.publications.publish_all().data
    publication = town.publications.wait(started, timeout=120)
    assert (publication.failure, publication.live, publication.notes) == (None, "confirmed", [])
    assert httpx.get(hall["link"]).text.count('alt="The town hall"') == 2
    assert revisions_of(wordpress, hall) == [wordpress.markup_of(hall), content]
    assert invalid_blocks([wordpress.markup_of(hall)]) == [[]]
    assert not {origin for _, origin in issues_of(town, "/hall/")} & {"content", "media_library"}
    assert (town.item("/hall/").fix_id, town.publications.publish(town.item("/hall/")).id) == (fix.id, publication.id)

    assert town.undo(publication).status == "undone"
    assert (wordpress.markup_of(hall), wordpress.ask("GET", f"/wp/v2/media/{park['id']}")["alt_text"]) == (content, "")
    assert (issues_of(town, "/hall/"), town.item("/hall/").stage) == (before, "ready")
    assert wordpress.ask("GET", "/wp/v2/pages", params={"status": "draft", "search": "Preflight"}) == []


@pytest.mark.slow
def test_an_edit_meanwhile_is_kept_and_so_are_the_answers(service, town, wordpress):
    hall = publish_page(wordpress, "Hall", FRAME)
    town.watch(connect(service, town, wordpress))
    answered(town, "/hall/")
    edit(wordpress, hall, newer := post(paragraph(PROSE), FRAME))
    assert (town.publish("/hall/").failure.code, wordpress.markup_of(hall)) == ("source_changed", newer)

    town.run()
    assert code(town.publish, "/hall/") == "not_ready"
    assert town.fix("/hall/").open_questions == 0
    publication = town.publish("/hall/")
    assert wordpress.markup_of(hall) == newer.replace("></iframe>", ' title="Map of the hall"></iframe>')
    edit(wordpress, hall, newest := wordpress.markup_of(hall) + paragraph("More"))
    assert (town.undo(publication).failure.code, wordpress.markup_of(hall)) == ("source_changed", newest)


@pytest.mark.slow
def test_a_publication_that_breaks_off_after_its_save_ends_once_and_can_be_undone(
    service, town, wordpress, monkeypatch
):
    park = wordpress.upload("park.jpg", photo("green"))
    hall, save, saved = publish_page(wordpress, "Hall", FRAME, featured_media=park["id"]), saving._save, []
    town.watch(connect(service, town, wordpress))
    answered(town, "/hall/")

    def breaking(rest, path, **fields):
        answer = save(rest, path, **fields)
        if list(fields) in (["content"], ["alt_text"]):
            saved.append(path)
            raise ConnectionFailure("connection_failed", "It broke off.", uncertain=True)
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(saving, "_save", breaking)
        publication = town.publish("/hall/")
    assert (publication.live, saved) == ("confirmed", [f"pages/{hall['id']}", f"media/{park['id']}"])
    town.undo(publication)
    assert (wordpress.markup_of(hall), wordpress.ask("GET", f"/wp/v2/media/{park['id']}")["alt_text"]) == (FRAME, "")


@contextmanager
def plugin(wordpress, code):
    (folder := wordpress.root / "wp-content/mu-plugins").mkdir(exist_ok=True)
    (file := folder / f"{sha(code.encode())}.php").write_text(f"<?php {code}")
    try:
        yield
    finally:
        file.unlink()


@pytest.mark.slow
def test_a_stale_cache_is_named_and_closes_no_issue(service, town, wordpress):
    hall = publish_page(wordpress, "Hall", FRAME)
    town.watch(connect(service, town, wordpress))
    answered(town, "/hall/")
    (wordpress.root / "cached.html").write_bytes(httpx.get(hall["link"]).content)
    with plugin(wordpress, "if ($_SERVER['REQUEST_URI'] == '/hall/') { readfile(ABSPATH . 'cached.html'); exit; }"):
        publication = town.publish("/hall/")
        assert (publication.live, town.failures("/hall/")) == ("stale_cache", 1)
    assert (town.publications.wait(town.publications.check(publication)).live, town.failures("/hall/")) == (
        "confirmed",
        0,
    )


@pytest.mark.slow
def test_a_page_builders_data_is_named_and_left_alone(service, town, wordpress):
    hall = publish_page(wordpress, "Hall", FRAME)
    shown = f"""'<div data-elementor-id="{hall["id"]}"><iframe srcdoc="A map"></iframe></div>'"""
    with plugin(wordpress, f"add_filter('the_content', fn() => {shown});"):
        town.watch(connect(service, town, wordpress))
        fix = answered(town, "/hall/")
    assert ("web.frame-title", "page_builder") in issues_of(town, "/hall/")
    assert (fix.status, [each.code for each in fix.notes]) == ("unchanged", ["page_builder"])


@pytest.mark.slow
def test_what_is_altered_only_in_the_real_save_is_taken_back(wordpress):
    hall = publish_page(wordpress, "Hall", "Old")
    altering = "$it['post_status'] == 'publish' ? str_replace('Ours', 'Other', $it) : $it"
    with plugin(wordpress, f"add_filter('wp_insert_post_data', fn($it) => {altering});"):
        assert refusal(source_of(wordpress).replace, f"pages/{hall['id']}", sha(b"Old"), b"Ours") == "save_filtered"
    assert wordpress.markup_of(hall) == "Old"


@pytest.mark.slow
def test_in_the_console_with_a_picture_that_a_document_has_too(service, town, wordpress, page):  # noqa: F811
    Image.new("RGB", (1200, 800), "red").save(flyer := io.BytesIO(), "PDF")
    with pikepdf.open(flyer) as pdf:
        front = wordpress.upload("front.jpg", next(iter(pdf.pages[0].get_images().values())).read_raw_bytes())
    wordpress.upload("flyer.pdf", flyer.getvalue())
    picture = image(front["media_details"]["sizes"]["large"]["source_url"], "", front["id"])
    made = publish_page(
        wordpress, "Hall", post(heading(2, "Visit"), paragraph("<b>Hours</b>"), paragraph(PROSE), picture)
    )
    town.watch(connect(service, town, wordpress))
    fix = town.fix("flyer.pdf")
    [asked] = [each for each in town.client.fixes.questions(fix) if each.kind == "alt_text"]
    town.client.fixes.answer(fix, {asked.id: "The town hall"})

    owner, user = Person.joined(service, town.tenant, "owner"), Pointer(page)
    page.set_default_timeout(120_000)
    open_as(owner, page, "overview")
    user.press("button", "Fix the pages")
    open_as(owner, page, "one_item", item_id=town.item("/hall/").id)
    user.press("link", "Answer 1 question")
    user.press("button", "Make it level 2")
    page.get_by_role("cell", name="Heading level 2: Hours").wait_for()
    user.press("button", "Publish it")
    page.get_by_text("The public gets the fixed copy.").wait_for()
    assert heading(2, "<b>Hours</b>") in wordpress.markup_of(made)
    assert 'alt="The town hall"' in wordpress.markup_of(made)


def test_a_save_that_wordpress_would_filter_is_refused(wordpress):
    [author] = wordpress.ask("GET", "/wp/v2/users", params={"slug": "author"})
    site = source_of(wordpress, "author")
    for content, expected in ((FRAME, "save_filtered"), (paragraph("Hi"), None)):
        made = wordpress.ask(
            "POST", "/wp/v2/posts", json={"content": content, "status": "publish", "author": author["id"]}
        )
        change = f"posts/{made['id']}", sha(content.encode()), (new := post(content, paragraph("More"))).encode()
        assert (refusal(site.replace, *change) if expected else site.replace(*change)) == expected
        assert site.read(change[0]).decode() == (content if expected else new)


def test_a_save_between_the_look_and_the_write_is_put_back(wordpress, monkeypatch):
    hall, save = publish_page(wordpress, "Hall", "Old"), saving._save

    def racing(rest, path, **fields):
        if fields == {"content": "Ours"}:
            edit(wordpress, hall, "Theirs")
        return save(rest, path, **fields)

    monkeypatch.setattr(saving, "_save", racing)
    assert refusal(source_of(wordpress).replace, f"pages/{hall['id']}", sha(b"Old"), b"Ours") == "source_changed"
    assert wordpress.markup_of(hall) == "Theirs"
