import gzip

import pytest

from preflight.pipeline.fetching import gunzipped
from preflight.sites.sitemaps import parse_sitemap
from tests.harness.web import page, sitemap

URLS = ["https://example.org/é", "https://example.org/?a=1&b=2"]
ESCAPED = [url.replace("&", "&amp;") for url in URLS]
XML = sitemap(ESCAPED)
ITEMS = "".join(f"<item><link>{url}</link></item>" for url in ESCAPED)
PICTURE = '<i:image xmlns:i="urn:image"><i:loc>https://example.org/a.png</i:loc></i:image></url>'


@pytest.mark.parametrize(
    "data",
    [
        XML.encode(),
        XML.encode("utf-16"),
        XML.replace("?>", ' encoding="ISO-8859-1"?>', 1).encode("latin-1"),
        f"\ufeff\r\n\r\n{XML}\n<!-- cached -->served in 2 ms".encode(),
        XML.replace("</url>", PICTURE).replace("<loc>", "<!-- x --><loc>\r\n  ").encode(),
        sitemap(URLS).encode(),
        sitemap(f"<![CDATA[{url}]]>" for url in URLS).encode(),
        "\r\n".join(["", *URLS, ""]).encode("utf-8-sig"),
        "\r".join(URLS).encode(),
        f"\ufeff{XML}".encode("utf-16-be"),
        f"<rss><channel><link>https://example.org/</link>{ITEMS}</channel></rss>".encode(),
        gzip.compress(XML[:90].encode()) + gzip.compress(XML[90:].encode()),
    ],
    ids=lambda _: "",
)
def test_each_way_of_saving_a_sitemap_gives_the_same_pages(data):
    found = parse_sitemap(gunzipped(data, 1 << 20))
    assert (found.pages, found.whole) == (URLS, True)


@pytest.mark.parametrize("data", [b"", page().encode(), b"Not found", b"<", b"\x89PNG\0"])
def test_other_things_are_not_sitemaps(data):
    assert parse_sitemap(data) is None


@pytest.mark.parametrize("text", [sitemap(ESCAPED[::-1]), "\n".join(URLS[::-1])])
def test_an_address_in_an_undeclared_encoding_is_not_guessed_at(text):
    found = parse_sitemap(text.encode("cp1252"))
    assert (found.pages, found.whole) == (URLS[1:], False)


def test_a_sitemap_that_declares_a_wrong_encoding_says_that_it_was_not_read():
    assert parse_sitemap(XML.replace("?>", ' encoding="UTF-16"?>', 1).encode()).whole is False


def test_a_sitemap_that_breaks_off_says_so():
    found = parse_sitemap(XML[:-30].encode())
    assert (found.pages, found.whole) == (URLS[:1], False)


def test_entities_and_bombs_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("secret")
    declared = f'<!DOCTYPE u [<!ENTITY x SYSTEM "file://{tmp_path}/secret">]><urlset><url><loc>&x;</loc></url></urlset>'
    assert "secret" not in str(parse_sitemap(declared.encode()))
    assert len(gunzipped(gzip.compress(bytes(10 << 20)), 1000)) == 1001


def test_entries_across_many_pieces_are_all_read_up_to_the_bound_on_tags(monkeypatch):
    urls = [f"https://example.org/{n}" for n in range(20_000)]
    feed = "".join(f"<item><title>A</title><link>{url}</link></item>" for url in urls)
    for text in (sitemap(urls), f"<rss><channel><title>News</title>{feed}</channel></rss>"):
        found = parse_sitemap(text.encode())
        assert (found.pages, found.whole) == (urls, True)
    monkeypatch.setattr("preflight.sites.sitemaps.MAX_SITEMAP_TAGS", 10_000)
    cut = parse_sitemap(sitemap(urls).encode())
    assert not cut.whole and 0 < len(cut.pages) < len(urls)
