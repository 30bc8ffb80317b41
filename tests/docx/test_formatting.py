"""Effective formatting, as the contrast and heading rules see it."""

import re

import pytest

from tests.docx.builder import BULLET, PROSE, cell, docx, heading, p, run, shade, style, table, text_box, val
from tests.docx.cases import FAILED, LABELS, REVIEW, ROWS, coloured
from tests.docx.scanning import observations, outcomes

PALE = val("color", "AAAAAA")


def weak_colours(*blocks, **options):
    found = observations(docx(*blocks, **options), "contrast")
    assert {item.outcome for item in found} <= {FAILED}
    return [re.search(r"#\w+ on #\w+", item.message)[0] for item in found]


def region(name, text="", fill=""):
    return f'<w:tblStylePr w:type="{name}"><w:rPr>{text}</w:rPr><w:tcPr>{fill and shade(fill)}</w:tcPr></w:tblStylePr>'


def test_colour_comes_from_the_defaults():
    assert weak_colours(PROSE, language=val("lang", "en") + PALE) == ["#aaaaaa on #ffffff"]


def test_each_layer_overrides_the_one_before():
    styles = style("Pale", text=PALE) + style("Note", based_on="Pale")
    styles += style("Tint", kind="character", text=val("color", "BBBBBB"))
    blocks = [
        p("Inherited", style="Note"),
        p(run("Character", val("rStyle", "Tint")), style="Note"),
        p(coloured("000000", val("rStyle", "Tint")), style="Note"),
    ]
    assert weak_colours(*blocks, styles=styles) == ["#aaaaaa on #ffffff", "#bbbbbb on #ffffff"]


def test_styles_based_on_each_other_still_resolve():
    styles = style("A", based_on="B") + style("B", based_on="A", text=PALE)
    assert weak_colours(p(PROSE, style="A"), styles=styles) == ["#aaaaaa on #ffffff"]


def test_bold_in_both_styles_cancels_out():
    styles = style("Loud", text="<w:b/>" + val("sz", 28)) + style("Strong", kind="character", text="<w:b/>")
    assert weak_colours(p(coloured("949494"), style="Loud"), styles=styles) == []
    assert weak_colours(p(coloured("949494", val("rStyle", "Strong")), style="Loud"), styles=styles) != []


def test_right_to_left_text_has_its_own_size():
    sizes = val("sz", 20) + val("szCs", 40)
    assert weak_colours(p(coloured("949494", sizes + "<w:rtl/>", "مغلق"))) == []
    assert weak_colours(p(coloured("949494", sizes))) != []


@pytest.mark.parametrize(
    ("theme", "shown"),
    [
        ('w:themeColor="accent4"', "#ffc000"),
        ('w:themeColor="text1" w:themeTint="66"', "#999999"),
        ('w:themeColor="background1" w:themeShade="BF"', "#bfbfbf"),
    ],
)
def test_the_theme_wins_over_a_stale_value(theme, shown):
    assert weak_colours(p(run("Closed", f'<w:color w:val="000000" {theme}/>'))) == [f"{shown} on #ffffff"]


@pytest.mark.parametrize(
    ("look", "expected"),
    [
        ("0020", ["#ffffff on #ffc000"] * 3 + ["#000000 on #333333"] * 3),
        ("0220", ["#ffffff on #ffc000"] * 3),
        ("0200", []),
    ],
    ids=["header and bands", "header", "neither"],
)
def test_a_table_style_applies_by_region(look, expected):
    more = f"<w:tblPr>{val('tblStyleRowBandSize', 1)}</w:tblPr>"
    more += region("firstRow", val("color", "FFFFFF"), "FFC000") + region("band1Horz", fill="333333")
    styles = style("Grid", kind="table", text=val("color", "000000"), more=more)
    assert weak_colours(table(LABELS, *ROWS, look=look, properties=val("tblStyle", "Grid")), styles=styles) == expected


def test_a_nested_table_shows_the_fill_of_the_cell_around_it():
    inner = table([p(coloured("000000"))])
    assert weak_colours(table([cell(inner, p(), properties=shade("333333"))])) == ["#000000 on #333333"]


def test_a_list_number_has_its_own_colour():
    numbering = (
        f'<w:abstractNum w:abstractNumId="5"><w:lvl w:ilvl="0">{val("numFmt", "decimal")}<w:rPr>{PALE}</w:rPr></w:lvl>'
        f'</w:abstractNum><w:num w:numId="2">{val("abstractNumId", 5)}</w:num>'
    )
    item = p("Water", properties=BULLET.replace('"1"', '"2"'))
    assert weak_colours(item, numbering=numbering) == ["#aaaaaa on #ffffff"]


def test_a_shape_gives_its_text_a_background_and_a_colour():
    look = '<a:fillRef idx="1"><a:schemeClr val="accent4"/></a:fillRef>'
    look += '<a:fontRef idx="minor"><a:schemeClr val="lt1"/></a:fontRef>'
    assert weak_colours(p(text_box("Closed", fill="", look=look))) == ["#ffffff on #ffc000"]
    assert weak_colours(p(text_box(p(coloured("000000")), fill="", look=look))) == []


def test_the_page_colour_is_certain_only_where_word_shows_it():
    page = {"background": '<w:background w:color="333333"/>'}
    assert weak_colours(p(coloured("000000")), settings="<w:displayBackgroundShape/>", **page) == ["#000000 on #333333"]
    assert outcomes(docx(p(coloured("EEEEEE")), **page), "contrast") == [REVIEW]


@pytest.mark.parametrize(
    ("block", "skips"),
    [
        (p("Walks", properties=val("outlineLvl", 2)), True),
        (p("Walks", style="Topic"), True),
        (p("Walks", style="Heading3", properties=val("outlineLvl", 9)), False),
        (p("Walks", style="Heading33"), False),
    ],
    ids=["direct", "inherited", "level 9 is body text", "the id says nothing"],
)
def test_heading_levels(block, skips):
    styles = style("Topic", based_on="Heading3") + style("Heading33", "Sidebar")
    assert bool(outcomes(docx(heading("Parks"), block, styles=styles), "heading-skip")) == skips
