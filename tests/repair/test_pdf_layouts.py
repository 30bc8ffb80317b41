"""Pages as public bodies make them, and the author's tags on such pages."""

import pytest

from preflight.engines.pdf.layout.grid import grids
from tests.pdf.builder import ARTIFACT, LEFT, PROSE, Draft
from tests.repair.pdf_fixing import case, fixed
from tests.repair.untagged import STORY, Untagged, artifacts, texts

FUNDS = [("General", 1200, 1300), ("Roads", 450, 475), ("Library", 310, 320), ("Parks", 90, 95), ("Water", 700, 720)]


def rows_of(result):
    text_of = result.document.structure.text_of
    return [[[text_of(cell.element) for cell in row] for row in grid.rows] for grid in grids(result.document)]


def read(result):
    return " ".join(result.document.structure.text_of(each, 10**5) for each in result.document.structure.top)


def reasons(result):
    return [each.reason for each in result.result.questions if each.kind == "check"]


def ledger(page, rows, tag=lambda row, column: None, left=LEFT, step=80):
    """With its figures flush right."""
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            words = f"{value:,}.00" if isinstance(value, int) else value
            look = {"style": "Regular" if number else "Bold"}
            width = Untagged().text(None, words, 0, **look) if column else 0
            if words:
                page.text(tag(number, column), words, left + (40 + step * column if column else 0) - width, **look)
        page.y -= 15
    page.y -= 15


HEAD = ("Fund", "Budget", "Actual")
WRITTEN = [list(HEAD), *([name, f"{a:,}.00", f"{b:,}.00"] for name, a, b in FUNDS)]


def test_rows_at_the_foot_of_each_page_are_no_footer():
    result = case("rows-as-footer")
    assert sum(len(table) for table in rows_of(result)) >= 42
    assert not [text for text in artifacts(result) if ":" in text]


def test_years_over_the_columns_of_each_page_are_headers():
    result = case("headers-as-header")
    years = [text for text in texts(result, "TH") if text[:2] == "20"]
    assert len(years) >= 2


def test_close_columns_keep_their_empty_cells():
    (table,) = rows_of(case("close-columns"))
    assert (len(table), {len(row) for row in table}) == (7, {9})
    assert any("" in row for row in table)


def test_a_sunken_initial_starts_its_paragraph():
    assert "Members who" in read(case("drop-cap"))


def test_numbered_clauses_are_one_list():
    result = case("clause-numbers")
    assert result.outline == "H1 L(" + " ".join(["LI(Lbl LBody)"] * 5) + ")"


def test_line_numbers_cut_no_sentence():
    result = case("line-numbers")
    assert not result.document.with_role("Table", "L")
    assert {"1", "2", "3"} <= set(artifacts(result))


@pytest.mark.parametrize(("name", "count"), [("spaced-headings", 2), ("side-headings", 5), ("heading-over-table", 1)])
def test_headings_are_found(name, count):
    result = case(name)
    assert sum(each.is_heading for each in result.document.structure.elements) == count
    assert bool(result.document.with_role("Table")) == (name == "heading-over-table")


def test_struck_words_raise_a_doubt():
    assert ["struck out" in each for each in reasons(case("struck-text"))] == [True]


def test_a_plain_ledger_raises_no_doubt_and_its_twin_beside_it_is_another_table():
    page = Untagged()
    page.write(*STORY)
    top = page.y
    ledger(page, [HEAD, *FUNDS, ("Total", 2750, 2910)], step=70)
    assert reasons(result := fixed(page)) == []
    assert [each.role for each in result.document.with_role("Table")[0].children] == ["THead", "TBody"]
    page.y = top
    ledger(page, [("Office", "Staff"), *((name, a) for name, a, _ in FUNDS[::-1])], left=380)
    first, second = rows_of(fixed(page))
    assert first[:-1] == WRITTEN and second[1] == ["Water", "700.00"]


def test_a_total_that_does_not_add_up_raises_a_doubt():
    page = Untagged()
    page.write(*STORY)
    ledger(page, [HEAD, *FUNDS, ("Total", 2750, 2970)])
    assert ["not the sum" in each for each in reasons(fixed(page))] == [True]


def test_a_header_over_several_columns_spans_them():
    page = Untagged()
    page.write(*STORY)
    for x, words in ((182, "Residents"), (345, "Visitors")):
        page.text(None, words, x, style="Bold")
    page.y -= 15
    ledger(page, [("", "June", "July", "June", "July"), *((name, a, b, b, a) for name, a, b in FUNDS)])
    result = fixed(page)
    spans = {
        result.document.structure.text_of(c.element): (c.column, c.column_span)
        for c in grids(result.document)[0].rows[0]
    }
    assert (spans["Residents"], spans["Visitors"]) == ((1, 2), (3, 2))


def test_what_the_authors_header_artifact_says_is_read_once():
    result = case("date-in-artifact")
    assert not read(result).startswith("Agenda") and "Agenda" in read(result)
    assert ("tags-useless", "inferred") in result.changes


def test_a_paragraph_that_the_author_marked_as_decoration_is_read_in_its_place():
    draft = Draft()
    draft.heading("Library notice")
    draft.block("P", *PROSE)
    draft.text(ARTIFACT, "The reading room is closed on the fourth of May.")
    draft.y -= 24
    draft.block("P", *STORY)
    assert texts(fixed(draft), "P")[1] == "The reading room is closed on the fourth of May."


@pytest.mark.parametrize("tagging", ["a paragraph a row", "a cell a column"])
def test_a_table_that_the_authors_tags_break_is_tagged_anew_and_the_rest_stays(tagging):
    draft = Draft()
    draft.heading("Funds")
    draft.block("P", *PROSE).Lang = "en-GB"
    if tagging == "a paragraph a row":
        tags = [[draft.tag("P")] * 3 for _ in WRITTEN]
    else:
        row = draft.tag("TR", draft.tag("Table"))
        tags = [[draft.tag("TD", row) for _ in HEAD]] * len(WRITTEN)
    ledger(draft, [HEAD, *FUNDS], lambda row, column: tags[row][column])
    draft.block("P", *STORY)
    result = fixed(draft)
    assert rows_of(result) == [WRITTEN]
    assert [each.role for each in result.document.structure.top[0].children] == ["H1", "P", "Table", "P"]
    assert result.document.with_role("P")[0].language == "en-GB" and result.failures == []
    assert rows_of(result.answered(confirm="no")) != [WRITTEN]


def test_good_tags_are_left_as_they_are():
    draft = Draft()
    draft.heading("Funds")
    draft.block("P", *PROSE)
    draft.table(WRITTEN)
    assert fixed(draft).result.data is None


@pytest.mark.parametrize(("figures", "role"), [((3, 5, 8, 8, 12, 20), "TOC"), ((45, 12, 80, 31, 7, 60), "Table")])
def test_small_amounts_are_told_from_the_numbers_of_pages(figures, role):
    page = Untagged()
    for name, figure in zip(
        ("Postage", "Fuel", "Dog licences", "Hall hire", "Copies", "Permits"), figures, strict=True
    ):
        page.text(None, f"{name} {'.' * 50}")
        page.text(None, str(figure), 330 - 6.1 * len(str(figure)))
        page.y -= 16
    assert fixed(page).outline.startswith(role)
