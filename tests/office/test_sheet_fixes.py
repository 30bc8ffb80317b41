import io

import openpyxl
import pytest

from preflight.platform.failures import ScanFailure
from preflight.repair.contract import Comparison, FixOptions
from preflight.repair.office.xlsx.formulas import renamed
from preflight.repair.office.xlsx.harm_check import compare
from tests.docx.cases import ALT
from tests.office.fixing import answered, as_strict, fix, found, outcomes, parts_of
from tests.office.sheets import ROWS, SHEET, call, chart, picture, rows, table, workbook, write
from tests.office.test_sheet_rules import old_drawing


def opened(data):
    return openpyxl.load_workbook(io.BytesIO(data))


def summary(book, sheet):
    other = book.add_worksheet("Summary")
    other.write_formula("A1", '=SUM(Sheet1!C2:C4)&"Sheet1!"')
    other.write_url("A2", "internal:Sheet1!A1", string="The walks")
    other.data_validation("A3", {"validate": "list", "source": "=Sheet1!$A$2:$A$4"})
    other.conditional_format(
        "A4", {"type": "formula", "criteria": "=Sheet1!$C$2>1", "format": book.add_format({"bold": 1})}
    )
    other.add_sparkline("A5", {"range": "Sheet1!C2:C4"})
    other.insert_textbox("C1", "", {"textlink": "=Sheet1!$A$1", "url": "internal:Sheet1!A1", "description": "Back"})
    book.define_name("Fees", "=Sheet1!$C$2:$C$4")
    sheet.print_area("A1:C4")


@pytest.mark.filterwarnings("ignore:Sparkline")
def test_a_renamed_sheet_is_renamed_in_all_that_refers_to_it():
    fixed = answered(workbook(table(), chart(description=ALT), summary, name="Sheet1"), name="Tom's & Co").data
    assert opened(fixed).sheetnames == ["Tom's & Co", "Summary"]
    assert opened(fixed)["Summary"]["A1"].value == """=SUM('Tom''s & Co'!C2:C4)&"Sheet1!\""""
    assert b"".join(parts_of(fixed).values()).count(b"Sheet1") == 1


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sheet1!A1+'Sheet1'!B1", "'Fees'!A1+'Fees'!B1"),
        ("SUM(Sheet1:Sheet3!A1)", "SUM('Fees:Sheet3'!A1)"),
        ("Sheet1!A1:Sheet1!B2", "'Fees'!A1:'Fees'!B2"),
        ("Sheet1!A:Sheet1!B", "'Fees'!A:'Fees'!B"),
        ("""HYPERLINK("#Sheet1!A1","Sheet1!")""", """HYPERLINK("#'Fees'!A1","Sheet1!")"""),
        ("Sheet10!A1+MySheet1!A1+'Old Sheet1'!A1", None),
        ("[1]Sheet1!A1+'[2]Sheet1'!A1", None),
        ("Walks[Sheet1!]", None),
    ],
)
def test_only_references_to_the_sheet_change(formula, expected):
    assert renamed(formula, lambda name: "Fees" if name.lower() == "sheet1" else name) == (expected or formula)


@pytest.mark.parametrize("name", ["summary", "Fees/2026", "Sheet2", "x" * 32, "'Fees"])
def test_a_name_that_excel_would_refuse_is_asked_again(name):
    result = answered(workbook(table(), summary, name="Sheet1"), name=name)
    assert (result.data, [note.code for note in result.notes]) == (None, ["answer_unusable"])


def test_a_sheet_that_a_formula_names_as_text_keeps_its_name():
    result = fix(workbook(call("write_formula", "A1", '=INDIRECT("Sheet"&B1&"!A1")'), name="Sheet1"))
    assert (result.questions, [note.code for note in result.notes]) == ([], ["sheet_names_kept"])


@pytest.mark.parametrize("spelling", [bytes, as_strict])
def test_answers_give_the_title_alt_text_and_control_names(spelling):
    source = spelling(workbook(table(), picture(), chart(), title=""))
    assert found(answered(source, title="Walks and fees", alt_text=ALT).data) == []
    assert found(answered(spelling(workbook(write("A1", "Paid"), **old_drawing("Checkbox"))), label="Paid").data) == []


def test_plain_data_gets_a_name_that_marks_its_headers():
    source = workbook(rows(top=1, left=1))
    fixed = fix(source).data
    assert {name: each.value for name, each in opened(fixed).defined_names.items()} == {
        "ColumnTitleRegion1.B2.D5.1": "'Walks'!$B$2"
    }
    assert (outcomes(fixed, "unmarked-data"), parts_of(fixed)[SHEET]) == ([], parts_of(source)[SHEET])


@pytest.mark.parametrize("top", [0, 1], ids=["labels in its first row", "labels above it"])
def test_a_table_gets_its_header_row(top):
    fixed = fix(workbook(call("add_table", top, 0, 3, 2, {"header_row": False, "style": None}), rows())).data
    (marked,) = opened(fixed).active.tables.values()
    assert (marked.ref, marked.headerRowCount, marked.column_names) == ("A1:C4", 1, ROWS[0])


def test_a_table_that_a_formula_uses_is_left():
    result = fix(
        workbook(call("add_table", 0, 0, 3, 2, {"header_row": False}), rows(), write("E9", "=COUNTA(Table1[Column1])"))
    )
    assert (result.data, [note.code for note in result.notes]) == (None, ["table_kept"])


def test_pale_cells_get_a_style_of_their_own():
    source = workbook(
        write("A1", "Pale", font_color="#AAAAAA", italic=True),
        write("A2", "Fine", font_color="#AAAAAA", italic=True, bg_color="black"),
    )
    cells = opened(fix(source, fix_contrast=True).data).active["A"]
    assert [(cell.font.color.rgb, cell.font.italic) for cell in cells] == [("FF767676", True), ("FFAAAAAA", True)]


def test_protection_is_respected():
    result = fix(workbook(rows(), picture(), call("protect", "secret")))
    assert (result.data, result.questions, [note.code for note in result.notes]) == (None, [], ["part_protected"])
    with pytest.raises(ScanFailure, match="forbid changes"):
        fix(workbook(rows(), edits=[("xl/workbook.xml", "<workbookPr", '<fileSharing hashValue="a"/><workbookPr')]))


@pytest.mark.parametrize(("old", "new"), [("<v>4</v>", "<v>5</v>"), ("C2*2", "C3*2")])
def test_the_comparison_notices_harm(old, new):
    steps = (rows(), write("E1", "=C2*2"))
    assert compare(workbook(*steps), Comparison(workbook(*steps, edits=[(SHEET, old, new)]), FixOptions(), []))
