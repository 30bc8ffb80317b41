"""Places, identities, limits, and the ways in which producers write the same thing."""

import gc
import io
import re
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.engines.intake.inspection import inspect
from preflight.engines.pptx import reader
from preflight.engines.xlsx import rows as row_reader
from preflight.engines.xlsx.spans import Spans
from preflight.platform.failures import ScanFailure
from preflight.standards.kinds import KINDS
from tests.docx.builder import PROSE, image, zipped
from tests.docx.cases import LABELS, ROWS
from tests.office import sheets, slides
from tests.office.fixing import as_strict, found, parts_of, scan

PALE = slides.run("Closed in winter", slides.solid("BBBBBB"))
FAULTY_SLIDE = slides.slide(
    slides.title("Walks"), slides.shape(PALE), slides.picture(), slides.table(LABELS, *ROWS, header=False)
)
DECK = slides.deck(slides.slide(slides.title(), slides.content(PROSE)), FAULTY_SLIDE)
STEPS = (sheets.rows(), *(sheets.write(at, "Pale", font_color="#BBBBBB") for at in ("B2", "B3", "C2", "C3", "A9")))
BOOK = sheets.workbook(*STEPS, sheets.picture())


def identities(data):
    return Counter((each.rule_id, each.outcome, each.identity) for each in found(data))


def edited(data, change):
    return zipped(
        {name: change(part) if name.endswith((".xml", ".rels")) else part for name, part in parts_of(data).items()}
    )


def refusal(data):
    with pytest.raises(ScanFailure) as raised:
        inspect(data, None)
        scan(data)
    return raised.value


def test_a_finding_on_a_slide_gives_its_number_title_shape_and_outline():
    result = scan(DECK)
    (picture,) = [each for each in result.observations if each.rule_id == "pptx.image-alt"]
    place = picture.location
    assert (place.slide, place.heading, place.name, place.bbox) == (2, "Walks", "Picture 3", (400, 300, 600, 400))
    assert picture.address == "slide/2/shape/4"
    (layout,) = result.layouts
    assert (layout.page_number, layout.width, layout.images) == (2, 720, [place.bbox])


def test_contrast_is_reported_once_for_a_style_with_its_ranges():
    (finding,) = found(BOOK, "contrast")
    assert (finding.location.sheet, finding.location.cells, finding.occurrences) == ("Walks", "B2:C3, A9", 5)


def test_messages_never_quote_the_source():
    for each in found(DECK) + found(BOOK):
        assert not re.search("Walk|Closed|Pale", each.message)


def test_findings_keep_their_identity_when_slides_and_rows_are_added():
    moved = slides.deck(FAULTY_SLIDE, slides.slide(slides.title("News"), slides.content(PROSE)))
    assert identities(moved) == identities(DECK)
    assert identities(sheets.workbook(*STEPS, sheets.rows(sheets.ROWS[1:2], 4), sheets.picture("G9"))) == identities(
        BOOK
    )


def test_a_late_title_on_many_slides_is_one_finding_that_lists_them():
    late = [slides.slide(slides.content(PROSE), slides.title(f"Walk {n}")) for n in range(6)]
    (finding,) = found(slides.deck(*late), "reading-order")
    assert (finding.occurrences, "1, 2, 3, 4, 5 and 6" in finding.message) == (6, True)


def prefixed(part):
    if b"spreadsheetml/2006/main" not in part:
        return part
    return re.sub(rb"<(/?)(\w+[ />])", rb"<\1x:\2", part).replace(b' xmlns="', b' xmlns:x="')


SPELLINGS = {
    "UTF-16": lambda part: part.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    "a byte order mark": lambda part: b"\xef\xbb\xbf" + part,
    "indented": lambda part: part.replace(b"><", b">\r\n  <"),
    "prefixed": prefixed,
    "cells that do not say where they are": lambda part: re.sub(rb'<c r="\w+"', b"<c", part),
    "a wrong dimension": lambda part: re.sub(rb'<dimension ref="[\w:]+"', b'<dimension ref="A1"', part),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("data", [DECK, BOOK], ids=["slides", "sheets"])
def test_another_spelling_gives_the_same_findings(data, spelling):
    assert found(edited(data, SPELLINGS[spelling])) == found(data)


@pytest.mark.parametrize("data", [DECK, BOOK], ids=["slides", "sheets"])
def test_strict_gives_the_same_findings(data):
    assert found(as_strict(data)) == found(data)


def test_inline_strings_give_the_same_findings():
    steps = (sheets.rows(), sheets.write("A9", "Pale", font_color="#BBBBBB"))
    assert found(sheets.workbook(*steps, options={"constant_memory": True})) == found(sheets.workbook(*steps))


def test_hidden_slides_and_sheets_are_listed():
    deck = slides.deck(slides.slide(slides.title()), slides.slide(slides.picture(), attributes='show="0"'))
    book = sheets.workbook(sheets.table(), lambda book, _: book.add_worksheet().hide())
    assert [
        (each.code, each.incomplete, " 2." in each.message) for data in (deck, book) for each in scan(data).limitations
    ] == [
        ("pptx_hidden_slide", False, True),
        ("xlsx_hidden_sheet", False, True),
    ]
    assert [inspect(data, None).page_count for data in (deck, book)] == [2, 1]


@pytest.mark.parametrize(
    ("data", "part"),
    [(DECK, "ppt/slides/slide2.xml"), (BOOK, sheets.SHEET), (DECK, slides.LAYOUT), (BOOK, "xl/sharedStrings.xml")],
    ids=range(4),
)
def test_a_missing_part_is_never_a_pass(data, part):
    lost = zipped({name: content for name, content in parts_of(data).items() if name != part})
    assert [each.incomplete for each in scan(lost).limitations] == [True]


@pytest.mark.parametrize(
    ("data", "old", "new", "code", "words"),
    [
        (
            DECK,
            b"presentationml.presentation.main",
            b"ms-powerpoint.presentation.macroEnabled.main",
            "macro_enabled_document",
            ".pptx",
        ),
        (BOOK, b"spreadsheetml.sheet.main", b"ms-excel.sheet.macroEnabled.main", "macro_enabled_document", ".xlsx"),
        (
            BOOK,
            b"spreadsheetml.sheet.main",
            b"ms-excel.sheet.binary.macroEnabled.main",
            "unsupported_media_type",
            ".xlsb",
        ),
        (BOOK, b"<worksheet ", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet ', "xml_bomb", "DTD"),
        (DECK, b"<p:sld ", b'<!DOCTYPE a [<!ENTITY b "c">]><p:sld ', "xml_bomb", "DTD"),
        (BOOK, b"</sheetData>", b"", "malformed_document", "In Excel"),
        (DECK, b"</p:sld>", b"", "malformed_document", "In PowerPoint"),
        (DECK, b"</p:sldIdLst>", b"<p:sldId/>" * 2999 + b"</p:sldIdLst>", "page_limit_exceeded", "3,001 slides"),
        (BOOK, b"</sheets>", b"<sheet/>" * 3000 + b"</sheets>", "page_limit_exceeded", "3,001 visible sheets"),
    ],
    ids=range(9),
)
def test_each_refusal_has_its_code_and_says_why(data, old, new, code, words):
    failure = refusal(edited(data, lambda part: part.replace(old, new)))
    assert (failure.code, words in failure.message) == (code, True)


@pytest.mark.parametrize(
    ("data", "module", "limit"),
    [(DECK, reader, "MAX_SHAPES_ON_A_SLIDE"), (BOOK, row_reader, "MAX_CELLS")],
    ids=range(2),
)
def test_too_many_shapes_or_cells_are_refused(data, module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 3)
    assert refusal(data).code == "page_limit_exceeded"


def test_pictures_in_cells_are_named_as_not_checked():
    book = sheets.workbook(sheets.call("embed_image", "A1", "map.png", {"image_data": io.BytesIO(image())}))
    assert inspect(book, None).asset_type == "xlsx"
    assert [(each.code, each.incomplete) for each in scan(book).limitations] == [("xlsx_cell_picture", True)]


def test_only_an_office_package_may_have_a_slash_before_its_folder():
    assert (
        refusal(zipped({"index.html": "<p>Parks</p>", "/xl/page.html": "<p>Walks</p>"})).code == "unsafe_archive_path"
    )


def test_the_declared_type_must_be_the_real_one():
    assert inspect(DECK, KINDS["pptx"].media_type).page_count_basis == "pptx_slides"
    with pytest.raises(ScanFailure, match="is an Excel workbook, but was declared as a PowerPoint presentation"):
        inspect(BOOK, KINDS["pptx"].media_type)


ROW_SETS = st.sets(st.integers(1, 30))


@settings(derandomize=True, deadline=None)
@given(ROW_SETS, ROW_SETS, st.integers(0, 31), st.integers(0, 31))
def test_spans_agree_with_sets(first, second, top, bottom):
    one, other = (Spans.of(1, ((row, row) for row in rows)) for rows in (first, second))
    assert list(one.outside(other).rows()) == sorted(first - second)
    assert list(one.between(top, bottom).rows()) == sorted(row for row in first if top <= row <= bottom)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.sampled_from([DECK, BOOK]), st.data())
def test_any_value_in_any_attribute_is_read_or_refused(data, draw):
    parts = parts_of(data)
    name = draw.draw(st.sampled_from([name for name in parts if re.search(r"slide2|Layout2|Master1|xl/.*xml$", name)]))
    first, *rest = re.split(rb'(?<==")[^"<:]*(?=")', parts[name])
    values = re.findall(rb'(?<==")[^"<:]*(?=")', parts[name])
    odd = st.sampled_from(["", "-1", "0", "99999999999999999999", "1e9", "nan", "x", "²", "50%", "A0:ZZZ9999999"])
    for index in draw.draw(st.lists(st.integers(2, len(values) - 1), max_size=12)) if len(values) > 2 else ():
        values[index] = draw.draw(odd).encode()
    with suppress(ScanFailure):
        scan(zipped(parts | {name: first + b"".join(value + piece for value, piece in zip(values, rest, strict=True))}))


def test_a_number_with_a_broken_address_stops_no_rule():
    broken = sheets.workbook(sheets.write("A1", 4), edits=[(sheets.SHEET, 'r="A1"', 'r="1e4"')])
    assert scan(broken).checks["xlsx.unmarked-data"].status != "error"


@pytest.mark.parametrize("kind", ["docx", "pptx"])
def test_a_scan_frees_its_model_without_a_search_for_garbage(examples, kind):
    """The collector does not see how large the XML is, so it would let many files' worth pile up."""

    def paragraphs():
        return sum(type(each).__name__ == "Paragraph" for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = paragraphs()
        assert found(DECK if kind == "pptx" else (examples / "faulty.docx").read_bytes())
        assert paragraphs() == before
    finally:
        gc.enable()
