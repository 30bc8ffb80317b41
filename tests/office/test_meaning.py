"""Fixes that changed what a file means, results that were wrong, and the checks that catch them."""

import re

import pytest

from preflight.engines.ooxml.package import Package
from preflight.engines.pptx.reader import read_deck
from preflight.repair.contract import Comparison, FixOptions
from preflight.repair.office.docx import harm_check as word_check
from preflight.repair.office.pptx import harm_check as slide_check
from preflight.repair.office.xlsx import harm_check as sheet_check
from tests.docx import builder as word
from tests.office import sheets, slides
from tests.office.fixing import CASES, answered, fix, outcomes, parts_of

PALE = slides.solid("DDDDDD")
GRADIENT = "<a:gradFill><a:gsLst>{}</a:gsLst></a:gradFill>".format(
    '<a:gs pos="0"><a:srgbClr val="FFFFFF"/></a:gs><a:gs pos="100000"><a:srgbClr val="333333"/></a:gs>'
)


def case(name):
    return (CASES / name).read_bytes()


def edited(data, part, old, new):
    parts = parts_of(data)
    assert old.encode() in parts[part]
    return word.zipped(parts | {part: parts[part].replace(old.encode(), new.encode())})


def harms(check, source, fixed, **options):
    return [each.message for each in check.compare(source, Comparison(fixed, FixOptions(**options), []))]


def notes(result):
    return [note.code for note in result.notes]


def clauses(*instruction):
    cited = f'<w:bookmarkStart w:id="1" w:name="_Ref7"/>{word.run("b) Clean")}<w:bookmarkEnd w:id="1"/>'
    return word.docx(word.p("a) Pay"), word.p(cited), word.p("c) Lock up"), footer=word.p(word.field(*instruction)))


@pytest.mark.parametrize(
    "source", [case("clause-ref.docx"), clauses("RE", "F _ref7 \\h"), clauses("_Ref7")], ids=range(3)
)
def test_a_number_that_a_cross_reference_repeats_stays_text(source):
    result = fix(source)
    assert "list_kept" in notes(result)
    assert "docx.typed-list" not in {change.rule_id for change in result.changes}


def test_a_list_that_is_only_linked_to_becomes_real_and_the_check_tells_the_two_apart():
    fixed = fix(clauses("PAGEREF _Ref7")).data
    assert outcomes(fixed, "typed-list") == []
    cited = edited(fixed, "word/footer.xml", "PAGEREF", "REF")
    assert harms(word_check, clauses("REF _Ref7"), cited) == ["a cross-reference would read differently"]


def linked(formula, text="Fees"):
    return sheets.workbook(sheets.rows(), sheets.write("E1", text), sheets.write("E2", formula), name="Sheet1")


@pytest.mark.parametrize(
    "source",
    [
        case("contents-links.xlsx"),
        linked('=HYPERLINK(E1,"Go")', "#Sheet1!A1"),
        linked('=HYPERLINK("#"&ADDRESS(1,1,,,"Sheet"&1),"Go")'),
        linked('=HYPERLINK("[fees.xlsx]Sheet1!A1","Go")'),
    ],
    ids=range(4),
)
def test_a_sheet_keeps_its_name_where_links_are_built_from_text(source):
    result = fix(source)
    assert "sheet_names_kept" in notes(result) and "name" not in {each.kind for each in result.questions}


def test_links_to_the_web_do_not_keep_a_sheet_from_its_name():
    source = linked('=HYPERLINK("https://example.org/"&E1,"Go!")')
    assert b'name="Walks"' in parts_of(answered(source, name="Walks").data)["xl/workbook.xml"]


def naming(markup):
    return sheets.workbook(sheets.rows(), name="Sheet1", files={"xl/more.xml": f"<more>{markup}</more>"})


def test_a_rename_reaches_filtered_series_and_parameters():
    source = naming('<sqref>Sheet1!$A$1</sqref><parameter cell="Sheet1!$B$1"/>')
    assert parts_of(answered(source, name="Walks").data)["xl/more.xml"].count(b"'Walks'!") == 2


@pytest.mark.parametrize(
    "markup", ["<unheardOf>Sheet1!A1</unheardOf>", "<a b=\"'sheet1'!A1\"/>", '<a sheet="Sheet1"/>']
)
def test_the_check_finds_an_old_name_in_a_place_that_the_fix_does_not_know(markup):
    source = naming(markup)
    fixed = edited(source, "xl/workbook.xml", '"Sheet1"', '"Walks"')
    assert harms(sheet_check, source, fixed) == ["a formula or a link refers to something else"]


def test_a_name_is_as_long_as_excel_counts_it():
    source, name = naming(""), "a" * 30 + "🌳"
    assert notes(answered(source, name=name)) == ["answer_unusable"]
    assert notes(answered(source, name=name[1:])) == []
    fixed = edited(source, "xl/workbook.xml", '"Sheet1"', f'"{name}"')
    assert harms(sheet_check, source, fixed) == ["Excel would not take a sheet's new name"]


def order(data):
    return [shape.text or shape.graphic.kind for shape in read_deck(Package(fix(data).data)).slides[0].shapes]


def test_pictures_keep_their_place_when_text_moves_forward():
    title, _, picture = order(case("picture-first.pptx"))
    assert (title, picture) == ("The new pond", "picture")
    lower, upper = slides.shape("Lower", box=(60, 250, 300, 40)), slides.shape("Upper", box=(60, 150, 300, 40))
    deck = slides.deck(slides.slide(slides.title(), lower, slides.picture("A pond"), upper))
    assert order(deck) == ["Parks", "Upper", "Lower", "picture"]


def graphic_in(kind, uri, content, files):
    """`files` are related by their own names."""
    related = "".join(f'<Relationship Id="{name}" Type="x/{name}" Target="/{name}.xml"/>' for name in files)
    files = {f"{name}.xml": markup for name, markup in files.items()}
    data = f'<a:graphicData uri="{word.OOXML}/drawingml/2006/{uri}">{content}</a:graphicData>'
    if kind == "docx":
        source, part = word.docx(word.p(word.drawing("x")), files=files), "word/document.xml"
    elif kind == "pptx":
        source, part = slides.deck(slides.slide(slides.frame("x", "")), files=files), "ppt/slides/slide1.xml"
    else:
        source, part = sheets.workbook(sheets.chart(), files=files), "xl/drawings/drawing1.xml"
    old = re.search("<a:graphicData.*</a:graphicData>", parts_of(source)[part].decode())[0]
    folder, _, name = part.rpartition("/")
    source = edited(source, f"{folder}/_rels/{name}.rels", "</Relationships>", f"{related}</Relationships>")
    return edited(source, part, old, data)


def chart_in(kind, inside, ink=PALE):
    look = f"<c:txPr><a:p><a:pPr><a:defRPr>{ink}</a:defRPr></a:pPr></a:p></c:txPr>"
    part = (
        f"<c:chartSpace {slides.NAMESPACES}><c:chart><c:plotArea>{inside}</c:plotArea></c:chart>{look}</c:chartSpace>"
    )
    return graphic_in(kind, "chart", f'<c:chart {slides.NAMESPACES} r:id="graph"/>', {"graph": part})


def smart_art_in(kind, fill):
    shape = slides.shape(slides.run("Apply", PALE), fill=fill)
    files = {
        "data": '<data><dataModelExt relId="drawn"/></data>',
        "drawn": f"<drawing {slides.NAMESPACES}>{shape}</drawing>",
    }
    return graphic_in(kind, "diagram", f'<relIds {slides.NAMESPACES} r:dm="data"/>', files)


@pytest.mark.parametrize("kind", ["docx", "pptx", "xlsx"])
def test_text_in_charts_and_smart_art_is_checked(kind):
    axis = '<c:catAx><c:delete val="{}"/></c:catAx>'
    labels = '<c:dLbls><c:dLblPos val="ctr"/><c:showVal/></c:dLbls>'
    on_bars = "<c:barChart><c:ser><c:spPr>{}</c:spPr>" + labels + "</c:ser></c:barChart>"
    assert outcomes(chart_in(kind, axis.format(0)), "contrast") == ["failed"]
    assert outcomes(chart_in(kind, axis.format(1)), "contrast") == []
    assert outcomes(chart_in(kind, axis.format(0), slides.solid("333333")), "contrast") == []
    assert outcomes(chart_in(kind, on_bars.format(slides.solid("000066"))), "contrast") == []
    assert outcomes(chart_in(kind, on_bars.format(slides.solid("AAAAAA"))), "contrast") == ["needs_review"]
    assert outcomes(smart_art_in(kind, slides.solid("AAAAAA")), "contrast") == ["failed"]
    assert outcomes(smart_art_in(kind, slides.solid("000066")), "contrast") == []
    assert "colour_kept" in notes(fix(chart_in(kind, axis.format(0)), fix_contrast=True))


def test_pale_labels_fail_and_so_does_a_pale_text_box_of_a_sheet():
    def box(fill):
        return sheets.workbook(
            sheets.call("insert_textbox", "B2", "Closed", {"font": {"color": "#CCCCCC"}, "fill": fill})
        )

    assert outcomes(case("pale-chart.pptx"), "contrast") == ["failed"]
    assert [outcomes(box({"color": fill}), "contrast") for fill in ("white", "navy")] == [["failed"], []]


def test_an_exporters_code_is_no_alt_text():
    code = "Google Shape;54;p13"
    twins = slides.deck(slides.slide(slides.picture(code))), sheets.workbook(sheets.picture(description=code))
    for data in (case("alt-token.docx"), *twins):
        assert outcomes(data, "alt-placeholder") == ["needs_review"]
        assert outcomes(answered(data, alt_text="The harbour at dawn").data, "alt-placeholder") == []


def test_text_on_a_thick_line_is_not_measured_against_the_page():
    assert outcomes(case("text-on-line.pptx"), "contrast") == []
    line = f'<a:prstGeom prst="line"/><a:ln w="762000">{slides.solid("00003C")}</a:ln>'
    behind = word.drawing(word.SHAPE, f"<wps:wsp><wps:spPr>{line}</wps:spPr></wps:wsp>", floating=True, size=(400, 0))
    document = word.docx(word.p(behind, word.run("Open every day", word.val("color", "F0F0C0"))))
    assert outcomes(document, "contrast") == ["needs_review"]


def test_a_formula_that_may_show_nothing_does_not_fail():
    def formula(result):
        return sheets.workbook(
            lambda book, sheet: sheet.write_formula("A1", "=B1", book.add_format({"color": "silver"}), result)
        )

    assert outcomes(case("empty-formula.xlsx"), "contrast") == ["needs_review"]
    assert [outcomes(formula(result), "contrast") for result in ("", "Due")] == [["needs_review"], ["failed"]]


def test_text_on_a_gradient_keeps_its_colour_and_is_reported():
    source = slides.deck(slides.slide(slides.shape(slides.run("Open", slides.solid("999999")), fill=GRADIENT)))
    result = fix(source, fix_contrast=True)
    assert ("colour_kept" in notes(result), outcomes(result.data or source, "contrast")) == (True, ["needs_review"])
    fixed = edited(source, "ppt/slides/slide1.xml", "999999", "595959")
    assert "may not suit" in harms(slide_check, source, fixed, fix_contrast=True)[0]


def test_text_of_a_layout_is_not_darkened_for_one_slide_at_the_cost_of_another():
    inherited = slides.shape(slides.run("Town of Eastwick", slides.solid("AAAAAA"))).replace('"ID"', '"99"')
    dark = slides.slide(behind=slides.background(slides.solid("000033")))
    source = slides.deck(slides.slide(), dark, edits=[(slides.LAYOUT, "</p:spTree>", f"{inherited}</p:spTree>")])
    result = fix(source, fix_contrast=True)
    assert "colour_kept" in notes(result) and b"AAAAAA" in parts_of(result.data or source)[slides.LAYOUT]
    fixed = edited(source, slides.LAYOUT, "AAAAAA", "767676")
    assert "slide 2 may not suit" in harms(slide_check, source, fixed, fix_contrast=True)[0]


def test_the_check_refuses_a_colour_on_a_pattern_and_one_that_brings_hidden_text_out():
    for look in (word.val("color", "999999") + '<w:shd w:val="diagStripe"/>', word.val("color", "FEFEFE")):
        source = word.docx(word.p(word.run("Open", look)))
        assert "docx.contrast" not in {change.rule_id for change in fix(source, fix_contrast=True).changes}
        fixed = edited(source, "word/document.xml", look[:24], word.val("color", "595959")[:24])
        assert "may not suit" in harms(word_check, source, fixed, fix_contrast=True)[0]
    source = sheets.workbook(sheets.write("A1", "Open", color="#999999", pattern=4))
    fixed = edited(source, "xl/styles.xml", "999999", "595959")
    assert "may not suit" in harms(sheet_check, source, fixed, fix_contrast=True)[0]


def test_dark_highlights_ink_and_links_in_text_boxes_do_not_pass_unread():
    dark = word.docx(word.p(word.run("Closed on Friday", word.val("highlight", "darkBlue"))))
    assert outcomes(dark, "contrast") == ["needs_review"]
    ink = '<Relationship Id="pen" Type="x/customXml" Target="../ink/ink1.xml"/></Relationships>'
    deck = edited(slides.deck(slides.slide()), "ppt/slides/_rels/slide1.xml.rels", "</Relationships>", ink)
    assert outcomes(deck, "unread-content") == ["needs_review"]
    book = sheets.workbook(sheets.call("insert_textbox", "B2", "here", {"url": "https://example.org/"}))
    drawing = parts_of(book)["xl/drawings/drawing1.xml"].decode()
    click = re.search("<a:hlinkClick[^>]*/>", drawing)[0]
    book = edited(
        edited(book, "xl/drawings/drawing1.xml", click, ""),
        "xl/drawings/drawing1.xml",
        "/><a:t>",
        f">{click}</a:rPr><a:t>",
    )
    assert outcomes(book, "link-text") == ["needs_review"]
