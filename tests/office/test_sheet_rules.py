"""For each rule for sheets, workbooks that break it and near misses that do not."""

import pytest

from preflight.engines.xlsx.catalog import RULES
from tests.docx.builder import _relationships
from tests.docx.cases import ALT, FAILED, REVIEW
from tests.office.fixing import outcomes
from tests.office.sheets import ROWS, SHEET, call, chart, condition, merge, picture, rows, table, workbook, write

CASES = []
SITE, STYLES = "https://example.org/parks", "xl/styles.xml"
NOTE = write("A1", "Walks")
OVER_FIVE = {"type": "cell", "criteria": ">", "value": 5}


def about(rule):
    def add(outcome, situation, *steps, **options):
        CASES.append(pytest.param(rule, outcome, steps or [NOTE], options, id=f"{rule}, {situation}"))

    return add


def old_drawing(kind, attributes="", inside="", listed=""):
    shape = f'<v:shape id="_x0000_s1025" {attributes}>{inside}<x:ClientData ObjectType="{kind}"/></v:shape>'
    namespaces = 'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel"'
    return {
        "edits": [(SHEET, "</worksheet>", f'<legacyDrawing r:id="old"/>{listed}</worksheet>')],
        "files": {
            "xl/drawings/old.vml": f"<xml {namespaces}>{shape}</xml>",
            "xl/worksheets/_rels/sheet1.xml.rels": _relationships({"old": ("vmlDrawing", "../drawings/old.vml")}),
        },
    }


def hidden_sheet(book, sheet):
    other = book.add_worksheet("Sheet9")
    other.write("A1", "Pale", book.add_format({"font_color": "#DDDDDD"}))
    other.hide()


def recoloured(colour):
    """With the font of A1 in this colour."""
    return {"edits": [(STYLES, '<color rgb="FF123456"/>', f"<color {colour}/>")]}


case = about("title")
case(FAILED, "none", title="")
case(None, "given")
case = about("title-placeholder")
case(REVIEW, "a file name", title="fees.xlsx")
case(None, "a real one")
case = about("inferred-changes")
case(REVIEW, "a fix left its record", lambda book, _: book.set_custom_property("Preflight unconfirmed changes", "a=1"))
case(None, "no record")
case = about("sheet-name")
case(REVIEW, "Sheet1", name="Sheet1")
case(REVIEW, "in German, copied", name="Tabelle1 (2)")
case(None, "empty", call("set_row", 0, 30), name="Sheet1")
case(None, "hidden", NOTE, hidden_sheet)
case = about("empty-sheet")
case(FAILED, "only styles", write("A1", None, bg_color="yellow"), write("A2", " "))
case(None, "only a chart", chart())
case = about("distant-start")
case(FAILED, "at H20", write("H20", "Walks"))
case(None, "at B2", write("B2", "Walks"))
case = about("header-footer-only")
case(REVIEW, "a notice", NOTE, call("set_footer", '&L&"Arial,Bold"Draft&RPage &P'))
case(None, "page numbers and the sheet's words", NOTE, call("set_header", "&LWalks&RPage &P of &N"))
case = about("link-name")
case(FAILED, "an empty cell", NOTE, call("write_url", "A2", SITE, None, " "))
case(FAILED, "a linked picture", picture(url=SITE))
case(None, "named", call("write_url", "A1", SITE, None, "The map"))
case = about("link-text")
case(REVIEW, "an address", call("write_url", "A1", SITE))
case(REVIEW, "a formula's vague label", call("write_formula", "A1", f'=HYPERLINK("{SITE}","click here")'))
case(REVIEW, "a formula's result", call("write_formula", "A1", "=HYPERLINK(B1,C1)", None, "here"))
case(None, "a formula's good label", call("write_formula", "A1", f'=HYPERLINK("{SITE}","The map")'))
case = about("small-text")
case(FAILED, "7 pt", write("A1", "Walks", font_size=7))
case(None, "11 pt")

case = about("table-header")
case(FAILED, "switched off", table(header_row=False))
case(REVIEW, "one column", table([["Walk"], ["Birds"], ["Bats"]], header_row=False))
case(None, "on", table())
case = about("unmarked-data")
case(REVIEW, "plain rows", rows())
case(REVIEW, "under a title", merge("A1:C1", "Walks"), rows(top=1))
case(None, "a table", table())
case(None, "a name marks the headers", rows(), lambda book, _: book.define_name("ColumnTitle1", "=Walks!$A$1"))
case(None, "a form", rows([["Name:", "Riverside"], ["Opened:", "May"], ["Size:", "Large"]]))
case = about("column-name")
case(REVIEW, "Column1", table(columns=[]))
case(None, "named", table())
case = about("table-complex")
case(
    REVIEW,
    "merged in the data",
    merge("A3:A4", "Trees"),
    rows([row[1:] for row in ROWS], left=1),
    rows([["Walk"], ["Birds"]]),
)
case(None, "a merged title", merge("A1:C1", "Walks"), rows(top=1))
case = about("table-blank-cells")
case(REVIEW, "a row in a table", table([*ROWS[:2], [None] * 3, *ROWS[2:]]))
case(REVIEW, "a row in plain data", rows([*ROWS[:3], [], ROWS[3]]))
case(REVIEW, "a column", rows([[*row[:2], None, row[2]] for row in ROWS]))
case(None, "between two sets of data", rows([*ROWS, [], *ROWS]))
case(None, "rows that wait at a table's end", table([*ROWS, [None] * 3]))

case = about("image-alt")
case(FAILED, "no description", picture())
case(None, "described", picture(description=ALT))
case(None, "decorative", picture(decorative=True))
case = about("object-alt")
EMBEDDED = old_drawing("Pict", listed='<oleObjects><oleObject progId="Word.Document.12" shapeId="1025"/></oleObjects>')
case(FAILED, "a chart", chart())
case(FAILED, "an embedded object", **EMBEDDED)
case(None, "described", chart(description=ALT))
case = about("unread-content")
case(REVIEW, "an embedded document", **EMBEDDED)
case(None, "a comment", NOTE, call("write_comment", "A1", "Check this"))
case = about("alt-placeholder")
case(FAILED, "a file name", picture(description="map.png"))
case(None, "a description", picture(description=ALT))
case = about("alt-generated")
case(REVIEW, "with its notice", picture(description="A bird. AI-generated content may be incorrect."))
case(None, "a person's", picture(description=ALT))
case = about("image-of-text")
case(REVIEW, "large, and alone", picture(description=ALT, x_scale=100, y_scale=120))
case(None, "beside data", table(), picture(description=ALT, x_scale=100, y_scale=120))
case = about("chart-colour")
case(REVIEW, "two series", chart(2))
case(None, "labelled", chart(2, labelled=True))
case = about("moving-content")
case(REVIEW, "an animated GIF", picture(kind=("GIF", "red", "blue")))
case(None, "a still", picture())
case = about("text-box")
case(REVIEW, "its own words", NOTE, call("insert_textbox", "E2", "Fees rise in May"))
case(None, "the cells repeat them", NOTE, call("insert_textbox", "E2", "Walks"))
case = about("control-name")
case(FAILED, "a bare check box", **old_drawing("Checkbox"))
case(None, "a caption, partly in HTML", **old_drawing("Checkbox", inside="<v:textbox><div>Paid<br></div></v:textbox>"))
case(None, "alt text", **old_drawing("Drop", 'alt="Park"'))

case = about("contrast")
ODD = write("A1", "Walks", font_color="#123456")
case(FAILED, "many pale cells", *(write(f"A{row}", "Walks", font_color="#BBBBBB") for row in range(1, 9)))
case(FAILED, "black on navy", write("A1", "Walks", bg_color="navy"))
case(FAILED, "a theme colour, tinted", ODD, **recoloured('theme="1" tint="0.6"'))
case(FAILED, "theme 2 is a light colour", ODD, **recoloured('theme="2"'))
case(FAILED, "an indexed colour", ODD, **recoloured('indexed="22"'))
PALETTE = "<colors><indexedColors>{}</indexedColors></colors></styleSheet>".format('<rgbColor rgb="00EEEEEE"/>' * 9)
case(FAILED, "a replaced palette", ODD, edits=[*recoloured('indexed="8"')["edits"], (STYLES, "</styleSheet>", PALETTE)])
case(FAILED, "a number format's colour", write("A1", -4, num_format="0;[Yellow]-0"))
case(
    FAILED,
    "one run of a cell",
    lambda book, sheet: sheet.write_rich_string("A1", "Walks ", book.add_format({"font_color": "#BBBBBB"}), "closed"),
)
case(REVIEW, "a table style of Excel's", table(style="Table Style Medium 7"))
case(REVIEW, "when a condition holds", table(), condition("C2:C4", {"font_color": "#CCCCCC"}, **OVER_FIVE))
NEWER = (
    '<extLst><ext><y:conditionalFormatting xmlns:y="urn:newer"><y:cfRule><y:dxf><font><color rgb="FFCCCCCC"/></font>'
    "</y:dxf></y:cfRule><y:sqref>A1</y:sqref></y:conditionalFormatting></ext></extLst></worksheet>"
)
case(REVIEW, "a newer kind of condition", edits=[(SHEET, "</worksheet>", NEWER)])
case(REVIEW, "on a pattern", write("A1", "Walks", pattern=9, fg_color="gray"))
case(
    REVIEW,
    "the column's style",
    NOTE,
    ODD,
    write("B1", "Pale", font_color="#CCCCCC"),
    call("write", "C1", "Bare"),
    edits=[
        (SHEET, "<sheetData>", '<cols><col min="3" max="3" style="2"/></cols><sheetData>'),
        (SHEET, 'r="B1" s="2"', 'r="B1"'),
    ],
)
case(None, "theme 1 is dark", ODD, **recoloured('theme="1"'))
case(None, "a colour for negatives, and none of them", write("A1", 4, num_format="0;[Yellow]-0"))
case(None, "empty cells", NOTE, write("A2", None, font_color="#BBBBBB"))
case(
    None, "a hidden row", NOTE, write("A2", "Pale", font_color="#BBBBBB"), call("set_row", 1, None, None, {"hidden": 1})
)
case(None, "a hidden sheet", NOTE, hidden_sheet)
case(
    None, "white on a table's dark header", table(style="Table Style Medium 1"), write("A1", "Walk", font_color="white")
)
case = about("contrast-enhanced")
case(FAILED, "grey", write("A1", "Walks", font_color="#707070"))
case(None, "black")
case = about("red-negative")
case(FAILED, "no sign", write("A1", -4, num_format="#,##0.00_);[Red]#,##0.00"))
case(FAILED, "with a currency", write("A1", -4, num_format='[$€-407] 0 "net";[Red][$€-407] 0 "net"'))
case(None, "a minus", write("A1", -4, num_format="0;[Red]\\-0"))
case(None, "brackets", write("A1", -4, num_format="0_);[Red](0)"))
case(None, "no negative number", write("A1", 4, num_format="0;[Red]0"))
case = about("colour-only")
case(REVIEW, "a rule that only fills", table(), condition("C2:C4", {"bg_color": "#FFC7CE"}, **OVER_FIVE))
case(REVIEW, "figures in two fills", rows(), write("C2", 4, bg_color="#FFC7CE"), write("C3", 6, bg_color="#C6EFCE"))
case(
    None, "a rule that also emboldens", table(), condition("C2:C4", {"bg_color": "#FFC7CE", "bold": True}, **OVER_FIVE)
)
case(
    None,
    "a word for each fill",
    rows(),
    write("B2", "Shut", bg_color="#FFC7CE"),
    write("B3", "Open", bg_color="#C6EFCE"),
)


@pytest.mark.parametrize(("rule", "outcome", "steps", "options"), CASES)
def test_rule(rule, outcome, steps, options):
    assert outcomes(workbook(*steps, **options), rule) == ([outcome] if outcome else [])


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_every_rule_has_a_failing_and_a_passing_case_and_a_repair_in_excel(rule):
    covered = {case.values[1] for case in CASES if f"xlsx.{case.values[0]}" == rule.id}
    assert {None, FAILED if rule.automation == "automated" else REVIEW} <= covered
    assert rule.repair.steps[0].startswith("Excel: ")
