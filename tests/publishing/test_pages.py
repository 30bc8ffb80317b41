"""From the faults that editors made in a real WordPress to their fixed pages, and back."""

import io

import httpx
import pytest
from PIL import Image

from preflight.connections.wordpress import saving
from tests.publishing.posts import PROSE, block, image, invalid_blocks, paragraph, post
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


def edit(wordpress, page, content):
    wordpress.ask("POST", f"/wp/v2/pages/{page['id']}", json={"content": content})


def revisions_of(wordpress, page):
    found = wordpress.ask("GET", f"/wp/v2/pages/{page['id']}/revisions", params={"context": "edit", "orderby": "id"})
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
    page = publish_page(wordpress, "Hall", content, featured_media=park["id"])
    town.watch(connect(service, town, wordpress))
    before = issues_of(town, "/hall/")
    assert {("web.frame-title", "content"), ("web.image-hidden", "media_library")} <= before

    fix = answered(town, "/hall/")
    assert (fix.before.summary.failures, fix.after.summary.failures, town.item("/hall/").stage) == (1, 0, "ready")
    assert ("Paragraph: Hours", "Heading level 2: Hours") in [(each.before, each.after) for each in fix.changes]
    assert wordpress.markup_of(page) == content

    [started] = town.publications.publish_all().data
    publication = town.publications.wait(started, timeout=120)
    assert (publication.failure, publication.live, publication.notes) == (None, "confirmed", [])
    assert httpx.get(page["link"]).text.count('alt="The town hall"') == 2
    assert revisions_of(wordpress, page) == [wordpress.markup_of(page), content]
    assert invalid_blocks([wordpress.markup_of(page)]) == [[]]
    assert not {origin for _, origin in issues_of(town, "/hall/")} & {"content", "media_library"}
    assert (town.item("/hall/").fix_id, town.publications.publish(town.item("/hall/")).id) == (fix.id, publication.id)

    assert town.undo(publication).status == "undone"
    assert (wordpress.markup_of(page), wordpress.ask("GET", f"/wp/v2/media/{park['id']}")["alt_text"]) == (content, "")
    assert (issues_of(town, "/hall/"), town.item("/hall/").stage) == (before, "ready")
    assert wordpress.ask("GET", "/wp/v2/pages", params={"status": "draft", "search": "Preflight"}) == []


@pytest.mark.slow
def test_an_edit_meanwhile_is_kept_and_so_are_the_answers(service, town, wordpress):
    page = publish_page(wordpress, "Hall", FRAME)
    town.watch(connect(service, town, wordpress))
    answered(town, "/hall/")
    edit(wordpress, page, newer := post(paragraph(PROSE), FRAME))
    assert (town.publish("/hall/").failure.code, wordpress.markup_of(page)) == ("source_changed", newer)

    town.run()
    assert code(town.publish, "/hall/") == "not_ready"
    assert town.fix("/hall/").open_questions == 0
    publication = town.publish("/hall/")
    assert wordpress.markup_of(page) == newer.replace("></iframe>", ' title="Map of the hall"></iframe>')
    edit(wordpress, page, newest := wordpress.markup_of(page) + paragraph("More"))
    assert (town.undo(publication).failure.code, wordpress.markup_of(page)) == ("source_changed", newest)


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
    page, save = publish_page(wordpress, "Hall", "Old"), saving._save

    def racing(rest, path, **fields):
        if fields == {"content": "Ours"}:
            edit(wordpress, page, "Theirs")
        return save(rest, path, **fields)

    monkeypatch.setattr(saving, "_save", racing)
    assert refusal(source_of(wordpress).replace, f"pages/{page['id']}", sha(b"Old"), b"Ours") == "source_changed"
    assert wordpress.markup_of(page) == "Theirs"
