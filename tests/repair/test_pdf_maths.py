import pytest
from pikepdf import Dictionary, Name

from preflight.repair.pdf.mathml import mathml_of
from tests.pdf.archives import as_pdfa
from tests.repair.pdf_fixing import case, fixed
from tests.repair.untagged import STORY, Untagged, texts


def spans(result):
    return [each.actual_text.strip() for each in result.document.with_role("Span")]


def suggestions(result):
    return [each.suggestion for each in result.result.questions if each.kind == "alt_text"]


@pytest.fixture(scope="module")
def latex():
    return case("latex-maths")


def test_a_display_is_one_formula_with_mathml_and_a_spoken_form():
    result = case("display-maths")
    assert result.outline == "H1 P Formula P(Span)" and spans(result) == ["⁶"]
    (formula,) = result.document.with_role("Formula")
    assert formula.node.nodes("/AF")[0].name("/AFRelationship") == "Supplement"
    assert (
        "<mfrac><mn>1</mn><mrow><mi>n</mi><mo>−</mo><mn>1</mn></mrow></mfrac><munderover><mo>∑</mo>"
        in mathml_of(formula).decode()
    )
    assert suggestions(result) == [
        "v equals the fraction 1, over n minus 1, end fraction, the sum from i equals 1 to n of "
        "open parenthesis x sub i minus mu close parenthesis squared"
    ]


def test_roots_matrices_cases_and_several_lines_are_rebuilt(latex):
    assert suggestions(latex)[:4] == [
        "x equals the fraction minus b plus or minus the square root of b squared minus 4 a c, end root, over 2 a, "
        "end fraction",
        "line 1: u equals the integral from 0 to 1 of e to the power minus t squared, end power, d t; line 2: is less "
        "than or equal to the limit as n goes to infinity of open parenthesis 1 over n, close parenthesis squared",
        "A equals the 3 by 2 matrix, row 1: 1, 2; row 2: 3, 4; row 3: a sub 1, minus b; end matrix",
        "the absolute value of x equals case 1: x, if x is greater than or equal to 0; case 2: minus x, otherwise; "
        "end cases",
    ]


def test_an_equations_number_and_the_prose_around_it_stay_text_in_their_order(latex):
    top = latex.document.structure.top[0].children
    assert [each.role for each in top] == ["P", "Formula", "P", *["P", "Formula"] * 4]
    assert texts(latex, "P")[1] == "(1)"


def test_a_formula_that_cannot_be_rebuilt_gets_no_mathml_and_no_suggestion(latex):
    assert mathml_of(latex.document.with_role("Formula")[-1]) is None and suggestions(latex)[4:] == [None]


def test_accents_indices_and_small_fractions_in_running_text_are_spelled_out(latex):
    assert spans(latex) == ["Émile", "Françoise", "_i", "(a+b)/2"]


def test_tex_accents_become_letters_in_the_text_and_the_title():
    result = case("tex-accents")
    assert {"société", "bâtiment", "élèves", "reçoivent", "l’été,"} <= set(spans(result))
    assert result.document.metadata.title == "Règles du jardin"


def test_an_accent_that_is_typed_for_an_apostrophe_is_left():
    page = Untagged()
    page.write(*STORY, "The board`s plan for l`abbaye stands.")
    assert spans(fixed(page)) == []


def test_a_footnote_mark_is_no_digit_of_the_amount_and_an_ordinal_is_left():
    page = Untagged()
    x = page.text(None, "The wall cost $4,500")
    for raised, rest in (("2", " by the 1"), ("st", " of May, as the board was told.")):
        page.y += 4
        x = page.text(None, raised, x, 7)
        page.y -= 4
        x = page.text(None, rest, x)
    assert spans(fixed(page)) == ["²"]


def with_formula():
    page = Untagged()
    page.write(*STORY)
    page.resources.Font.Math = page.pdf.make_indirect(Dictionary(page.resources.Font.Regular))
    page.resources.Font.Math.BaseFont = Name.CambriaMath
    page.write("y = 2 + b", x=250)
    page.content[-1] = page.content[-1].replace("/Regular", "/Math")
    page.write(*STORY)
    return page.save()


@pytest.mark.parametrize("flavour", ["1b", "2b", "4"])
def test_an_archive_gets_its_mathml_without_an_attached_file(flavour):
    result = fixed(as_pdfa(with_formula(), flavour))
    (formula,) = result.document.with_role("Formula")
    assert "/AF" not in formula.node and suggestions(result) == ["y equals 2 plus b"]
