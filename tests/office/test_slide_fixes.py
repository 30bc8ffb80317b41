import io

import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.engines.ooxml.package import Package
from preflight.engines.pptx.reader import read_deck
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import Comparison, FixOptions
from preflight.repair.office.pptx.harm_check import compare
from tests.docx.builder import PROSE
from tests.docx.cases import LABELS, ROWS
from tests.office.fixing import answered, any_answers, as_strict, fix, found, outcomes
from tests.office.slides import (
    MASTER,
    chart,
    content,
    deck,
    group,
    link,
    picture,
    run,
    shape,
    slide,
    solid,
    table,
    title,
)

MAIN = "ppt/presentation.xml"
HEADLINE = shape(run("Our parks", attributes='sz="3600"'), box=(40, 20, 600, 60))
UPPER, LOWER = shape("First", box=(60, 150, 300, 40)), shape("Second", box=(60, 300, 300, 40))
PANEL = shape(fill=solid("EEEEEE"), box=(0, 100, 720, 400), alt="A panel")


def texts(data):
    return [
        each.text_frame.text for each in pptx.Presentation(io.BytesIO(data)).slides[0].shapes if each.has_text_frame
    ]


def left(data):
    return {each.rule_id.removeprefix("pptx.") for each in found(data)} - {"inferred-changes", "contrast-enhanced"}


def test_the_text_box_that_plays_the_title_becomes_it_and_keeps_its_look():
    fixed = fix(deck(slide(title(""), shape(PROSE), HEADLINE), edits=[("docProps/core.xml", "Parks report", "")])).data
    opened = pptx.Presentation(io.BytesIO(fixed))
    assert (opened.slides[0].shapes.title.text, opened.core_properties.title) == ("Our parks", "Our parks")
    assert (texts(fixed), left(fixed), outcomes(fixed, "inferred-changes")) == (
        ["Our parks", PROSE],
        set(),
        ["needs_review"],
    )
    (paragraph,) = read_deck(Package(fixed)).slides[0].title.paragraphs
    assert (paragraph.alignment, paragraph.runs[0].format.size) == ("l", 36)


def test_an_answered_title_stands_off_the_slide_and_is_read_first():
    fixed = answered(deck(slide(shape(PROSE))), title="Opening hours").data
    first = pptx.Presentation(io.BytesIO(fixed)).slides[0].shapes[0]
    assert (first.text_frame.text, first.top + first.height < 0, found(fixed)) == ("Opening hours", True, [])


def test_shapes_are_put_in_reading_order_above_what_lies_behind_them():
    assert texts(fix(deck(slide(PANEL, LOWER, UPPER, title(box=(0, 0, 720, 90))))).data) == [
        "Parks",
        "",
        "First",
        "Second",
    ]


def test_the_order_stays_where_it_would_change_what_covers_what():
    assert fix(deck(slide(shape(PROSE, box=(0, 0, 720, 300), fill=solid("EEEEEE")), title()))).data is None


def test_a_header_row_is_marked_and_the_table_keeps_its_colours():
    source = deck(slide(title(), table(LABELS, *ROWS, header=False)))
    before, after = (read_deck(Package(data)).written[1].table for data in (source, fix(source).data))
    assert after.has_header
    assert [[cell.fill for cell in row] for row in after.rows] == [[cell.fill for cell in row] for row in before.rows]


def test_loose_shapes_share_one_question():
    source = deck(slide(title(), *[shape(fill=solid("000080"))] * 3))
    assert len(fix(source).questions) == 1
    assert found(answered(source, alt_text="Three steps").data) == []


def test_language_links_and_contrast():
    source = deck(
        slide(
            title(),
            content(PROSE, link("click ") + link("here")),
            shape(link("The map"), fill=solid("000080"), box=(0, 500, 300, 40)),
        ),
        edits=[(part, ' lang="en-US"', "") for part in (MAIN, MASTER)],
    )
    assert left(source) == {"language", "link-text", "contrast"}
    assert left(fix(source, any_answers(fix(source).questions), fix_contrast=True).data) == set()


def test_a_password_to_modify_refuses_the_fix():
    with pytest.raises(ScanFailure, match="forbid changes"):
        fix(deck(slide(picture()), edits=[(MAIN, "</p:presentation>", "<p:modifyVerifier/></p:presentation>")]))


@pytest.mark.parametrize("changed", [(UPPER, PANEL), (PANEL, UPPER.replace("First", "Last")), (PANEL,)], ids=range(3))
def test_the_comparison_notices_harm(changed):
    def fixed_ids(*shapes):
        return deck(slide(*(each.replace('"ID"', '"7"') for each in shapes)))

    assert compare(fixed_ids(PANEL, UPPER), Comparison(fixed_ids(*changed), FixOptions(), []))


SHAPES = [
    title(),
    title(""),
    HEADLINE,
    UPPER,
    LOWER,
    PANEL,
    picture(),
    chart(),
    group(picture(), LOWER),
    shape(link("here")),
    shape(fill=solid("000080")),
    table(LABELS, *ROWS, header=False),
]


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.sampled_from(SHAPES), max_size=6, unique=True), st.booleans())
def test_any_damaged_slide_is_fixed_without_harm_and_once(shapes, strict):
    source = as_strict(deck(slide(*shapes))) if strict else deck(slide(*shapes))
    plain = fix(source)
    full = fix(source, any_answers(plain.questions), fix_contrast=True)
    for fixed in filter(None, (plain.data, full.data)):
        assert fix(fixed).data is None
    assert not left(full.data or source) & {"slide-title", "image-alt", "object-alt", "table-header"}
