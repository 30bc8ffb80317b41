"""What the tagger makes of pages that have no tags."""

import io
import random
import shutil
import subprocess

import pikepdf
import pytest
from pikepdf import Dictionary, Name
from PIL import Image

from preflight.engines.pdf.semantic.building import from_tags
from preflight.engines.pdf.semantic.stops import stops_of
from preflight.repair.pdf.ocr.font import codes_of, unpainted_font
from tests.pdf.builder import LEFT, PROSE
from tests.repair.pdf_fixing import fixed
from tests.repair.untagged import STORY, Untagged, artifacts, texts

EDGES = (72, 200, 330, 460)


def test_headings_get_levels_and_paragraphs_stay_whole():
    page = Untagged()
    page.title("Harbour report", 24)
    page.write(*STORY)
    page.title("The sea wall", 15)
    page.write(*PROSE)
    page.write("Repairs", style="Bold", gap=3)
    page.write(*STORY)
    page.title("The paths", 15)
    page.write(*STORY)
    result = fixed(page)
    assert result.outline == "H1 P H2 P H3 P H2 P"
    assert texts(result, "P")[0] == " ".join(STORY)
    assert ("tagged", "inferred") in result.changes and "confirm" in result.asked


def test_numbers_and_bookmarks_give_levels_to_headings_that_look_alike():
    page = Untagged()
    for words in ("1. Scope", "1.1 Aims", "1.1.1 Cost", "2. Method", "Thanks", "Funders"):
        page.write(words, style="Bold", gap=4)
        page.write(*STORY)
    with page.pdf.open_outline() as outline:
        outline.root += [pikepdf.OutlineItem("Method", 0), pikepdf.OutlineItem("Thanks", 0)]
        outline.root[1].children.append(pikepdf.OutlineItem("Funders", 0))
    assert fixed(page).outline.replace(" P", "") == "H1 H2 H3 H1 H1 H2"


def test_lists_nest_and_have_labels():
    page = Untagged()
    page.write(*STORY)
    page.item("1.", *STORY)
    page.item("•", "Stone from the old quarry", indent=18)
    page.item("•", "Sand", indent=18)
    page.write("2. Paths, with the label in the same string", x=LEFT + 10)
    result = fixed(page)
    assert result.outline == "P L(LI(Lbl LBody(L(LI(Lbl LBody) LI(Lbl LBody)))) LI(Lbl LBody))"
    assert texts(result, "Lbl") == ["1.", "•", "•", "2."]
    assert [each.attribute("List", "/ListNumbering") for each in result.document.with_role("L")] == [
        "/Decimal",
        "/Disc",
    ]


COLUMNS = (
    ("The board met on Monday to agree on a", "plan for the old sea wall and the paths."),
    ("Residents asked for wider paths and for", "better lighting, and they would also like"),
    ("more places to sit along the north quay,", "where the ferry lands in the summer."),
    ("Costs have risen since the first estimate,", "mainly because steel is so much dearer."),
)


@pytest.mark.parametrize("painting", ["by column", "by line", "shuffled"])
def test_columns_are_read_downward_however_they_are_painted(painting):
    page = Untagged()
    page.title("Harbour news from the board and its two committees", 18)
    lines = [
        (72 + 240 * (index // 2), 680 - 40 * (index % 2) - 14 * number, line)
        for index, paragraph in enumerate(COLUMNS)
        for number, line in enumerate(paragraph)
    ]
    if painting == "by line":
        lines.sort(key=lambda line: -line[1])
    elif painting == "shuffled":
        random.Random(1).shuffle(lines)
    for x, page.y, line in lines:
        page.text(None, line, x)
    first, second, third, fourth = map(" ".join, COLUMNS)
    assert texts(fixed(page), "P") == [first, f"{second} {third}", fourth]


def test_a_running_head_is_read_once_and_a_paragraph_goes_on_past_them():
    page = Untagged()
    endings = ("wall", "quay", "ferry")
    for number, ending in enumerate(endings, 1):
        page.y = 760
        page.text(None, "Harbour board, annual report", size=9)
        page.y = 640 - 20 * number
        page.write(
            f"{'and then' if number > 1 else 'First'} they spoke for most of the long evening about the {ending}",
            *[f"with {ending} as the main concern of all those who had come to the town hall"] * 2,
        )
        page.y = 30
        page.text(None, f"Page {number}", 290, size=9)
        if number < 3:
            page.new_page()
    result = fixed(page)
    assert result.outline == "P P" and texts(result, "P")[0] == "Harbour board, annual report"
    assert artifacts(result)[:2] == ["Page 1", "Harbour board, annual report"] and len(artifacts(result)) == 5
    assert all(run.mark.pagination for run in result.document.pages[1].runs if run.mark.artifact)


def test_text_at_the_edge_of_one_page_is_still_read():
    page = Untagged()
    page.write(*STORY)
    page.y = 30
    page.write("Call 555 0100 for a copy in large print.", size=8)
    assert artifacts(fixed(page)) == []


def test_a_ruled_table_has_spans_and_headers_with_scope():
    page = Untagged()
    page.write("Table 1: Visitors", gap=8)
    page.row(["Beach", "Visitors", None], EDGES, style="Bold")
    page.row(["Name", "June", "July"], EDGES, style="Bold")
    page.row(["North", "120", "340"], EDGES)
    page.row(["South", "80", ""], EDGES)
    result = fixed(page)
    assert result.outline == "Table(Caption TR(TH TH) TR(TH TH TH) TR(TH TD TD) TR(TH TD TD))"
    headers = result.document.with_role("TH")
    assert [each.attribute("Table", "/Scope") for each in headers] == ["/Column"] * 5 + ["/Row"] * 2
    assert headers[1].attribute("Table", "/ColSpan") == 2


def test_one_string_is_cut_between_two_cells():
    page = Untagged()
    page.row(["Item", "Price"], (72, 105, 200), style="Bold")
    page.row(["", ""], (72, 105, 200))
    page.draw(None, f"BT /Regular 11 Tf 76 {page.y + 20} Td [(Rope) -600 (Twelve)] TJ ET")
    assert texts(fixed(page), "TD") == ["Rope", "Twelve"]


def test_a_table_needs_no_rules():
    page = Untagged()
    page.write(*STORY)
    page.row(["Beach", "June", "July"], EDGES, ruled=False, style="Bold")
    for name in ("North", "South", "West"):
        page.row([name, "120", "340"], EDGES, ruled=False)
    page.write(*PROSE)
    assert fixed(page).outline == "P Table(TR(TH TH TH) TR(TH TD TD) TR(TH TD TD) TR(TH TD TD)) P"


def test_a_table_goes_on_over_pages_and_its_header_is_read_once():
    page = Untagged()
    for names in (("North", "South"), ("East", "West")):
        page.y = 600
        page.row(["Beach", "June", "July"], EDGES, style="Bold")
        for name in names:
            page.row([name, "120", "340"], EDGES)
        if "North" in names:
            page.new_page()
    result = fixed(page)
    assert result.outline == "Table(TR(TH TH TH)" + " TR(TH TD TD)" * 4 + ")"
    assert artifacts(result) == ["Beach", "June", "July"]


@pytest.mark.parametrize(("line", "tables"), [("Visitors (continued)", 1), ("Visitors in the next year", 2)])
def test_a_table_goes_on_under_a_line_that_says_so(line, tables):
    page = Untagged()
    for names in (("North", "South"), ("East", "West")):
        page.row(["Beach", "June", "July"], EDGES, style="Bold")
        for name in names:
            page.row([name, "120", "340"], EDGES)
        if "North" in names:
            page.new_page()
            page.write(line)
    result = fixed(page)
    assert len(result.document.with_role("Table")) == tables
    assert texts(result, "P") == [line]


def test_terms_head_their_rows_where_the_first_row_is_one_of_them():
    page = Untagged()
    for term, meaning in zip(("Groyne", "Quay", "Slip"), (*STORY, STORY[0]), strict=True):
        page.row([term, meaning], (72, 140, 560))
    assert fixed(page).outline == "Table(TR(TH TD) TR(TH TD) TR(TH TD))"


def test_lines_that_pass_behind_words_make_no_table():
    page = Untagged()
    page.write(*STORY)
    for word in ("Harbourmaster", "Lighthousekeeper"):
        page.text(None, word, 175)
        page.row(["", ""], (160, 200, 290))
    assert not fixed(page).document.with_role("Table")


def test_images_and_charts_are_figures_and_a_rule_is_not():
    page = Untagged()
    page.write(*STORY)
    page.image(None, Image.effect_mandelbrot((40, 30), (-2, -1, 1, 1), 20), 160, 120)
    page.write("Figure 1: The sea wall", size=9)
    page.draw(None, f"72 {page.y} 400 0.5 re f")
    page.y -= 20
    page.write(*PROSE)
    for index, height in enumerate((30, 55, 80, 42)):
        page.draw(None, f"0 0 0.6 rg {80 + 25 * index} {page.y - 90} 20 {height} re f")
    result = fixed(page)
    assert result.outline == "P Div(Figure Caption) P Figure"
    assert result.asked.count("alt_text") == 2


def test_a_footnote_follows_the_paragraph_that_refers_to_it():
    page = Untagged()
    page.text(None, STORY[0])
    page.y -= 14
    end = page.text(None, STORY[1])
    page.y += 4
    page.text(None, "1", end, size=7)
    page.y -= 30
    page.write(*PROSE)
    page.y = 90
    page.write("1 The storms of January and February.", size=8)
    assert fixed(page).outline == "P(Span) Note(Lbl) P"


def test_contents_links_and_fields():
    page = Untagged()
    for entry in ("The sea wall", "The paths", "Costs"):
        page.write(f"{entry} {'.' * 60} 4", gap=2)
    page.y -= 20
    address = Dictionary(S=Name.URI, URI="https://www.example.org/")
    page.annotate("Link", None, Rect=[112, page.y - 3, 160, page.y + 10], A=address, Contents=None)
    page.write("See the timetable for more.")
    page.text(None, "Family name:")
    page.field(holder=None, Rect=[150, page.y - 3, 300, page.y + 12])
    result = fixed(page)
    assert result.outline == "TOC(TOCI(P) TOCI(P) TOCI(P)) P(Link) P(Form)"
    assert texts(result, "Link") == ["timetable"]


def test_a_formula_is_asked_about():
    page = Untagged()
    page.write(*STORY)
    font = page.pdf.make_indirect(Dictionary(page.resources.Font.Regular))
    font.BaseFont = Name.CambriaMath
    page.resources.Font.Math = font
    page.write("y = a x + b", x=250, style="Regular")
    page.content[-1] = page.content[-1].replace("/Regular", "/Math")
    page.write(*PROSE)
    result = fixed(page)
    assert result.outline == "P Formula P" and "alt_text" in result.asked


def test_a_passage_in_another_language_says_so():
    page = Untagged()
    page.write(*PROSE)
    page.write("Die meisten Arbeiten übernehmen Betriebe aus der Gegend, und der Markt bleibt geöffnet.")
    assert [each.language for each in fixed(page).document.with_role("P")] == [None, "de"]


def test_each_slide_starts_with_its_title():
    page = Untagged()
    for number, title in enumerate(("Harbour plan", "Costs", "Next steps")):
        if number:
            page.new_page()
        page.page.MediaBox = [0, 0, 960, 540]
        page.y = 380
        page.write(f"Everyone agrees about {title.lower()}", size=24, style="Bold")
        page.y = 470
        page.write(title, size=36)
    assert fixed(page).outline == "H1 P H2 P H2 P"


@pytest.mark.parametrize(("rotate", "matrix"), [(90, "0 1 -1 0 792 0"), (0, "0 1 -1 0 792 0"), (180, "1 0 0 1 0 0")])
def test_a_page_is_read_whichever_way_it_is_turned(rotate, matrix):
    page = Untagged()
    page.page.Rotate, page.page.MediaBox = rotate, [0, 0, 792, 792]
    page.draw(None, f"{matrix} cm")
    page.title("Visitors")
    page.write(*STORY)
    page.row(["Beach", "June", "July"], EDGES, style="Bold")
    page.row(["North", "120", "340"], EDGES)
    assert fixed(page).outline == "H1 P Table(TR(TH TH TH) TR(TH TD TD))"


def test_right_to_left_columns_start_on_the_right():
    page = Untagged()
    columns = [
        [f"{word} שלום עולם ספר בית ילד מים" for word in words]
        for words in (("אחד", "שני", "עוד"), ("סוף", "כאן", "זהו"))
    ]
    codes = codes_of(set("".join(columns[0] + columns[1])))
    page.resources.Font.Hebrew = unpainted_font(page.pdf, "Hebrew", codes)
    for x, lines in ((72, columns[1]), (330, columns[0])):
        for number, line in enumerate(lines):
            shown = "".join(f"{codes[letter]:04x}" for letter in line[::-1])
            page.draw(None, f"BT /Hebrew 14 Tf {x} {700 - 17 * number} Td <{shown}> Tj ET")
    heard = " ".join(
        phrase.text for stop in stops_of(from_tags(fixed(page).document).model()) for phrase in stop.phrases
    )
    assert heard == " ".join(columns[0] + columns[1])


@pytest.mark.skipif(not shutil.which("pdfinfo"), reason="Poppler is not installed")
@pytest.mark.parametrize("glyph_by_glyph", [False, True])
def test_words_keep_their_spaces_for_a_reader_that_only_joins_strings(tmp_path, glyph_by_glyph):
    page = Untagged()
    for number, line in enumerate(STORY):
        words = " -300 ".join(f"({word})" for word in line.split())
        if glyph_by_glyph:
            words = "] TJ [-300 ".join("] TJ [".join(f"({letter})" for letter in word) for word in line.split())
        page.draw(None, f"BT /Regular 11 Tf 0.1 Tc 72 {700 - 14 * number} Td [{words}] TJ ET")
    (file := tmp_path / "fixed.pdf").write_bytes(fixed(page).data)
    tree = subprocess.run(["pdfinfo", "-struct-text", file], capture_output=True, text=True, check=True)
    assert f'"{" ".join(STORY)}"' in tree.stdout and not tree.stderr


def test_text_that_nobody_sees_is_not_read():
    page = Untagged()
    page.write("Click to edit the title")
    page.draw(None, "1 g 60 700 400 60 re f")
    page.y = 600
    page.text(None, "Shadowed", 72.6, colour="0.7 0.7 0.7")
    page.write("Shadowed")
    page.write("Off the page", x=700)
    assert texts(fixed(page), "Document") == ["Shadowed"]


def test_a_file_with_an_unreadable_page_gets_no_tags_that_would_look_whole():
    page = Untagged()
    page.write(*STORY)
    page.new_page()
    with pikepdf.open(io.BytesIO(page.save())) as pdf:
        pdf.pages[1].Contents.write(b"not deflated", filter=Name.FlateDecode)
        pdf.save(damaged := io.BytesIO(), stream_decode_level=pikepdf.StreamDecodeLevel.none)
    result = fixed(damaged.getvalue())
    assert not result.document.tagged and "not_tagged" in result.notes
