"""A plain path names a page and all below it, wherever it chooses a part of a site."""

import pytest

from preflight.assessment.globs import is_chosen
from tests.harness.web import page
from tests.monitors.estate import NO_ALT, items_of, run, watch


@pytest.mark.parametrize("pattern", ["/library", "/library/", "library"])
def test_a_plain_path_takes_in_what_lies_below_it(pattern):
    paths = ["/library", "/library/", "/library?page=2", "/library/hours", "/library-board", "/old/library", "/"]
    assert [each for each in paths if is_chosen(f"https://example.org{each}", [pattern], ())] == paths[:4]


@pytest.mark.parametrize("pattern", ["/", "https://example.org/library"])
def test_the_root_and_a_whole_address_are_one_page(pattern):
    assert not is_chosen("https://example.org/library/hours", [pattern], ())


def test_sections_and_exclusions_widen_and_suppressions_do_not(tenant, web_server):
    paths = ["/library/hours", "/library-board", "/old/news"]
    site = web_server({"/": page(links=paths)} | {each: page(each + NO_ALT) for each in paths})
    tenant.create("/v1/suppressions", reason="Known.", match={"rule_id": "web.image-alt", "url_pattern": "/library"})
    monitor = watch(tenant, site, asset={"exclude": ["/old"]}, sections=[{"name": "Library", "include": ["/library"]}])
    assert run(tenant, monitor)["summary"]["suppressed"] == 0
    sections = {path: each["section"] for path, each in items_of(tenant, monitor).items()}
    assert sections == {"/": None, "/library/hours": "Library", "/library-board": None}
