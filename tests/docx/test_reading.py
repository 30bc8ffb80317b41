"""The same document must give the same findings, however its producer wrote it down."""

import re

import pytest

from preflight.engines.docx.engine import scan
from tests.docx.builder import (
    MICROSOFT,
    OOXML,
    PROSE,
    control,
    docx,
    field,
    heading,
    link,
    p,
    parts,
    picture,
    row,
    run,
    table,
    text_box,
    val,
    zipped,
)
from tests.docx.cases import FAILED, LABELS, REVIEW, ROWS, coloured
from tests.docx.scanning import EVERY_RULE, observations, outcomes

BODY = (
    heading("Café"),
    heading("Walks", 3),
    p(picture()),
    table(LABELS, *ROWS, header=False),
    p(text_box(p(coloured("AAAAAA")))),
    p(link("here")),
)
WRAPPERS = [
    "<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>",
    *(f"<w:{name}>{{}}</w:{name}>" for name in ("ins", "moveTo", "smartTag", "customXml")),
]


def each_xml(change):
    return lambda files: {name: change(text) if isinstance(text, str) else text for name, text in files.items()}


def strict(text):
    pattern = rf"{OOXML}/(wordprocessingml|drawingml|officeDocument)/2006/"
    return re.sub(pattern, r"http://purl.oclc.org/ooxml/\1/", text)


def encoded(name, codec):
    def change(text):
        return (f'<?xml version="1.0" encoding="{name}"?>' + re.sub(r"<\?xml.*?>\n", "", text)).encode(codec)

    return each_xml(change)


SPELLINGS = {
    "Strict": each_xml(strict),
    "UTF-16": encoded("UTF-16", "utf-16"),
    "byte order mark": encoded("UTF-8", "utf-8-sig"),
    "Windows-1252": encoded("windows-1252", "cp1252"),
    "indented": each_xml(lambda text: re.sub(r"(?<=>)(?=<[^/])", "\r\n  ", text)),
    "another prefix": each_xml(lambda text: re.sub(r"\bw(?=:)|(?<=xmlns:)w(?==)", "ns0", text)),
    "localized style ids": each_xml(lambda text: text.replace('"Heading', '"berschrift')),
    "headings by name alone": each_xml(lambda text: re.sub(r"<w:outlineLvl[^>]*>", "", text)),
    "bookmark before the properties": each_xml(lambda text: text.replace("<w:p>", '<w:p><w:bookmarkEnd w:id="1"/>')),
    "upper-case part names": lambda files: {name.upper(): content for name, content in files.items()},
    "backslashes": lambda files: {name.replace("/", "\\"): content for name, content in files.items()},
    "absolute targets": each_xml(lambda text: text.replace('Target="styles', 'Target="/word/styles')),
    "relationship to nothing": lambda files: {name: files[name] for name in files if "settings" not in name},
    "main part renamed": lambda _: parts(*BODY, main="word/document2.xml"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_same_findings(spelling):
    expected = observations(docx(*BODY))
    assert len(expected) == 5
    assert observations(zipped(SPELLINGS[spelling](parts(*BODY)))) == expected


def test_a_picture_in_a_strict_text_box_counts_once():
    box = f'<x:txbxContent xmlns:x="{MICROSOFT}/word/2006/wordml">'
    body = p(text_box(p("See ", picture()))).replace("<w:txbxContent>", box).replace("</w:txbx", "</x:txbx")
    assert outcomes(zipped(each_xml(strict)(parts(body))), "image-alt") == [FAILED]


def test_a_file_with_no_styles_keeps_its_built_in_headings():
    files = parts(heading("Parks"), heading("Walks", 3))
    del files["word/styles.xml"]
    assert [found.rule_id for found in observations(zipped(files))] == ["docx.language", "docx.heading-skip"]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_wrappers_are_looked_through_at_every_level(wrapper):
    grid = table(LABELS, wrapper.format(row(p(picture()), "a", "b")), row("c", "d", "e"))
    grid = re.sub(
        r"<w:tc>(?:(?!<w:tc>).)*?>c<.*?</w:tc>", lambda m: wrapper.format(m[0].replace(run("c"), picture())), grid
    )
    data = docx(wrapper.format(p(picture())), p(wrapper.format(picture())), grid)
    assert [found.rule_id for found in observations(data)] == ["docx.image-alt"] * 4


@pytest.mark.parametrize(
    "block",
    [
        p(f"<w:del>{picture()}</w:del>"),
        p(f"<w:moveFrom>{picture()}</w:moveFrom>"),
        p(run("Open", f"<w:rPrChange><w:rPr>{val('color', 'EEEEEE')}</w:rPr></w:rPrChange>")),
        p("Open", properties=f"<w:pPrChange><w:pPr>{val('pStyle', 'Heading7')}</w:pPr></w:pPrChange>"),
        p(style="Heading1", properties="<w:rPr><w:del/></w:rPr>"),
        table(LABELS, *ROWS, row(p(picture()), properties="<w:del/>")),
        p(coloured("EEEEEE", "<w:vanish/>")),
        p(field("IF 1 = 2 ", result="no").replace("</w:instrText></w:r>", f"</w:instrText></w:r>{picture()}")),
    ],
    ids=["deleted", "moved", "old run", "old paragraph", "deleted mark", "deleted row", "hidden", "instruction"],
)
def test_what_no_reader_meets_has_no_finding(block):
    assert observations(docx(PROSE, block)) == []


def test_a_field_that_never_ends_hides_nothing():
    unclosed = '<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>'
    data = docx(p(unclosed, coloured("AAAAAA")), p(picture()))
    assert [found.rule_id for found in observations(data)] == ["docx.contrast", "docx.image-alt"]


def test_the_fallback_is_read_where_the_choice_is_unknown():
    content = (
        f'<mc:AlternateContent xmlns:x="urn:other"><mc:Choice Requires="x">{picture(name="Choice")}</mc:Choice>'
        f"<mc:Fallback>{picture(name='Fallback')}</mc:Fallback></mc:AlternateContent>"
    )
    assert [found.location.name for found in observations(docx(p(content)))] == ["Fallback"]


@pytest.mark.parametrize(
    ("part", "label"),
    [("header", "header"), ("footer", "footer"), ("footnote", "footnote 1"), ("endnote", "endnote 1")],
)
def test_margins_and_notes_are_checked(part, label):
    body = p(PROSE, '<w:r><w:footnoteReference w:id="1"/><w:endnoteReference w:id="1"/></w:r>')
    (found,) = observations(docx(body, **{part: control(p(picture()))}))
    assert (found.rule_id, found.outcome, found.location.part) == ("docx.image-alt", FAILED, label)


@pytest.mark.parametrize(("option", "outcome"), [("<w:titlePg/>", FAILED), ("", REVIEW)])
def test_a_fault_in_a_header_that_no_page_shows_is_not_certain(option, outcome):
    section = f'<w:headerReference w:type="first" r:id="header"/>{option}'
    assert outcomes(docx(PROSE, header=p(picture()), section=section), "image-alt") == [outcome]


def pages(*blocks, **options):
    return scan(docx(*blocks, **options), EVERY_RULE).page_count


def test_pages_follow_breaks_and_ignore_the_stated_count():
    assert pages(files={"docProps/app.xml": "<Properties><Pages>90</Pages></Properties>"}) == 1
    assert pages("One\f", "Two\f", "Three") == 3
    assert pages("One", p("Two", properties="<w:pageBreakBefore/>")) == 2
    assert pages(p("One", properties="<w:sectPr/>"), "Two") == 2
    assert pages(p("One", properties="<w:sectPr/>"), "Two", section=val("type", "continuous")) == 1


def test_pages_grow_with_text_type_size_rows_and_pictures():
    # Two lines of 11 pt and 8 pt of space take about 34 of a page's 648 points.
    assert pages(*[PROSE] * 185) == 10
    assert pages(*[p(run(PROSE, val("sz", 44)))] * 185) > 20
    assert pages(table(LABELS, *ROWS * 100)) in range(6, 9)
    assert pages(*[p(picture(size=(400, 600)))] * 10) == 10
