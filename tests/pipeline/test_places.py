"""A merged finding lists its places, in every kind of file."""

import re
from dataclasses import replace

from preflight.assessment.plan import Plan
from preflight.engines.contract import EngineResult, Location, Observation
from preflight.engines.xlsx.markup import Area, listed, unlisted
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge
from preflight.pipeline.states import add_state
from tests.harness.processes import preflight
from tests.harness.web import page
from tests.office.fixing import found
from tests.office.slides import deck, slide, title

VAGUE = ("Click here", "Read more", "More", "Here")


def test_each_vague_link_is_listed_and_only_quoted_with_excerpts(tenant, web_server):
    server = web_server({"/": page("".join(f"<div><a href=/{n}>{text}</a></div>\n" for n, text in enumerate(VAGUE)))})
    for quotes in (True, False):
        scan = tenant.scan(
            {"type": "url", "url": server.url}, options={"depth": "standard", "include_excerpts": quotes}
        )
        [merged] = [each for each in tenant.report(scan)["findings"] if each["occurrences"] == len(VAGUE)]
        places = [merged["location"], *merged["other_places"]]
        assert [each.get("excerpt") for each in places] == [text if quotes else None for text in VAGUE]
        for name in ("html", "csv", "sarif", "junit"):
            assert (name, "Read more" in tenant.get(scan["links"][f"report_{name}"]).text) == (name, quotes)


def test_each_cramped_link_of_a_list_is_listed_in_a_comment(tmp_path):
    links = "".join(f"<li><a href=/{name}>{name}</a>\n" for name in ("Beans", "Peas", "Kale"))
    (tmp_path / "a.html").write_text(f"<html lang=en><title>Crops</title><ul style='font:12px/1 serif'>\n{links}</ul>")
    comment = preflight("scan", tmp_path / "a.html", "--depth", "standard", "--format", "markdown").stdout
    assert re.findall(r"Also at line (\d).*?“(\w+)”", comment) == [("3", "Peas"), ("4", "Kale")]


def test_the_places_that_a_state_adds_to_a_merged_finding_are_kept():
    def vague(text):
        place = Location(selector="a", snippet="<a>", excerpt=text)
        return EngineResult([Observation("web.link-vague", "needs_review", "Vague.", "group", place, address="a")])

    whole = vague("More")
    for text in ("Here", "More", "Here"):
        add_state(whole, vague(text), "Open “Help”", "explore")
    [merged] = whole.observations
    assert merged.occurrences == 2
    assert [(each.excerpt, each.state) for each in merged.other_places] == [("Here", "Open “Help”")]


def test_the_cells_that_a_location_only_counts_are_listed():
    areas = [Area(row, 1, row, 1) for row in range(1, 91, 2)]
    assert listed(areas).endswith("A39 and 25 more")
    assert ", ".join(unlisted(areas)) == ", ".join(f"A{row}" for row in range(41, 91, 2))


def test_a_deck_names_each_slide():
    [merged] = found(deck(*[slide(title("Parks"))] * 4), "slide-title-duplicate")
    assert [each.slide for each in (merged.location, *merged.other_places)] == [2, 3, 4]


def test_in_a_bundle_only_what_recurs_is_the_templates():
    def page_with(photo):
        crest = Observation("web.image-alt", "failed", "No alt text.", "crest", Location())
        return EngineResult([crest, replace(crest, identity=photo, in_shared_part=True)])

    bundle = Examined("html", {f"{name}.html": page_with(name) for name in "abc"})
    findings = judge(bundle, Plan(("wcag-2.2-aa@1.2.0",))).findings
    assert [each.in_template for each in findings] == [True, False] * 3
