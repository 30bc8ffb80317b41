"""The web version has what the tags have, as a web page should, and nothing that the pages hide."""

import base64
import io

import pytest
from lxml import html
from pikepdf import Dictionary, Name
from PIL import Image

from preflight.platform.failures import ScanFailure
from preflight.repair.pdf.web_version.page import web_version
from tests.pdf.builder import ARTIFACT, LEFT, PROSE, Draft, attributes
from tests.repair.doubting import doubted
from tests.repair.pdf_fixing import fixed
from tests.repair.untagged import Untagged

MARKUP = '"><script>alert(1)</script>'


def shown(draft, name="notice.pdf", address=None):
    page = html.fromstring(web_version(draft if isinstance(draft, bytes) else draft.save(), name, address))
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {href[1:] for href in page.xpath("//@href") if href[0] == "#"} <= set(ids)
    return page


def texts(page, path):
    return [" ".join(each.text_content().split()) for each in page.xpath(path)]


def picture(page):
    return Image.open(io.BytesIO(base64.b64decode(page.xpath("//img/@src")[0].partition(",")[2]))).convert("RGB")


def cover(draft, left, width):
    draft.draw(ARTIFACT, f"0 g {left} {draft.y - 4} {width} 15 re f")


def test_headings_contents_pages_and_languages():
    draft = Draft()
    draft.heading("Hours")
    draft.heading("Weekdays", "H3")
    draft.block(draft.tag("P", Lang="es"), "La biblioteca abre a las nueve.")
    draft.new_page()
    draft.new_page()
    draft.heading("Fees")
    page = shown(draft, "in/my notice.pdf")
    assert [(each.tag, each.text_content()) for each in page.xpath("//h1|//h2|//h3|//h4")] == [
        ("h1", "Library notice"),
        ("h2", "Hours "),
        ("h3", "Weekdays "),
        ("h2", "Fees "),
    ]
    assert texts(page, "//nav/details[1]/ul/li/a") == ["Hours", "Fees"]
    assert texts(page, "//*[@id='page-3']/following-sibling::*[1]") == ["Fees"]
    assert (page.get("lang"), texts(page, "//main//*[@lang='es']")) == ("en-US", ["La biblioteca abre a las nueve."])
    assert page.xpath("//header//@href") == ["my%20notice.pdf"] and not page.xpath("//*[@class='notice']")


def test_lists_keep_their_numbers_and_tables_their_headers():
    draft = Draft()
    draft.listing([("•", "Books"), ("•", "Maps")])
    draft.listing([("7.", "Minutes"), ("7a.", "Bills")], "Decimal")
    table = draft.table([["Day", "Hours"], ["Monday", "9 to 5"]])
    table.K[0].K[1].ID, table.K[1].K[1].A = "hours", attributes("Table", Headers=["hours", "gone"])
    page = shown(draft)
    assert (texts(page, "//main/ul/li"), texts(page, "//main/ol/li")) == (
        ["Books", "Maps"],
        ["7. Minutes", "7a. Bills"],
    )
    assert page.xpath("//thead//th/@scope") == ["col", "col"] and texts(page, "//td") == ["Monday", "9 to 5"]
    assert page.xpath("//td/@headers") == page.xpath("//th/@id") != []


@pytest.mark.parametrize(
    ("first", "second", "read"),
    [
        ("the cata-", "logue is", "the catalogue is"),
        ("a well-", "known fact", "a well-known fact"),
        ("both pre-", "and post-war", "both pre- and post-war"),
        ("the Smith-", "Jones plan", "the Smith-Jones plan"),
        ("pages 10-", "12 only", "pages 10-12 only"),
        ("see example.org/li-", "brary now", "see example.org/li-brary now"),
        ("see example.org/", "or ask", "see example.org/ or ask"),
        ("see example.org/", "fees.html", "see example.org/fees.html"),
        ("to re-sign, or to re-", "sign it", "to re-sign, or to re-sign it"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(first, second, read):
    draft = Draft()
    draft.text(paragraph := draft.tag("P"), first)
    draft.y -= 15
    draft.text(paragraph, second)
    assert texts(shown(draft), "//main/p") == [read]


def raised(draft, tag, words, x):
    draft.y += 4
    end = draft.text(tag, words, x, size=7)
    draft.y -= 4
    return end


def test_a_footnote_links_both_ways_and_a_power_is_none():
    draft = Draft()
    paragraph = draft.tag("P")
    x = raised(draft, paragraph, "2", draft.text(paragraph, "It has 90 m"))
    x = raised(draft, paragraph, "1", draft.text(paragraph, " of floor.", x))
    raised(draft, paragraph, "2", draft.text(paragraph, " It is heated.", x))
    draft.y -= 200
    both = draft.tag("Note", paragraph)
    draft.block("P", "1 Without the stairs.", parent=both)
    draft.block("P", "2 In winter.", parent=both)
    page = shown(draft)
    assert [(each.text_content(), each.xpath("a/@href")) for each in page.xpath("//sup")] == [
        ("2", []),
        ("1", ["#note-1"]),
        ("2", ["#note-2"]),
    ]
    assert page.xpath("//main/*[@id='note-2']//a/@href") == ["#call-2"] == [f"#{page.xpath('//sup/a/@id')[1]}"]


def test_an_answer_and_a_long_description_reach_the_picture():
    draft = Draft()
    draft.image(draft.tag("Figure"), Image.new("RGB", (4, 4), "red"), 80, 80)
    assert "One picture has no description" in texts(shown(draft), "//header")[0]
    page = shown(fixed(draft).answered(alt_text="Visits by month\n\nMay had most.\n\nJune had least.").data)
    assert page.xpath("//img/@alt") == ["Visits by month"] and picture(page).getpixel((50, 50))[0] > 240
    assert texts(page, "//*[@class='description']/p") == ["May had most.", "June had least."]


def test_a_persons_text_is_shown_and_doubts_are_named_until_they_are_settled():
    page = shown(data := doubted())
    assert "may be wrong" in texts(page, "//*[@class='notice']")[0]
    assert page.xpath("//*[@class='notice']/a/@href") == ["#page-1"]
    answers = {each.id: "$27,000" if each.takes_text else "yes" for each in fixed(data).result.questions}
    page = shown(fixed(data, answers).data)
    assert texts(page, "//main/p") == ["A mooring costs $27,000 a year."] and not page.xpath("//*[@class='notice']")


def test_mathml_keeps_only_what_draws_a_formula():
    def with_formula(inner):
        draft = Draft()
        formula = attributes(
            "MSFT_Office", MSFT_MathML=f'<math xmlns="http://www.w3.org/1998/Math/MathML">{inner}</math>'
        )
        draft.block(draft.tag("Formula", Alt="x squared", A=formula), "x2")
        return shown(draft)

    page = with_formula('<msup href="javascript:x" onclick="x"><mi>x</mi><mn><img src="x"/>2</mn></msup>')
    assert html.tostring(page.find(".//math")) == b'<math alttext="x squared"><msup><mi>x</mi><mn>2</mn></msup></math>'
    page = with_formula("<script>alert(1)</script>")
    assert page.xpath("//img/@alt") == ["x squared"] and not page.xpath("//math|//script")


def test_mathml_may_be_tags():
    draft = Draft(part=2)
    maths = draft.pdf.make_indirect(Dictionary(Type=Name.Namespace, NS="http://www.w3.org/1998/Math/MathML"))
    power = draft.tag("msup", draft.tag("math", draft.tag("Formula"), NS=maths), NS=maths)
    raised(draft, draft.tag("mn", power, NS=maths), "2", draft.text(base := draft.tag("mi", power, NS=maths), "x"))
    power.K = [base, power.K[0]]
    assert html.tostring(shown(draft).find(".//math")) == b"<math><msup><mi>x</mi><mn>2</mn></msup></math>"


def test_text_stays_text_and_only_ordinary_links_survive():
    draft = Draft(title=MARKUP.replace("<", "&lt;"))
    draft.block(draft.tag("P", Lang=MARKUP), MARKUP)
    for address in (
        "https://example.org/a?b=c",
        " JavaScript:alert(1)",
        "data:text/html,x",
        "file:///a",
        "mailto:a@b.c",
    ):
        draft.link("The hours", address)
        draft.y -= 20
    draft.link("The top", A=None, Dest=[draft.page, Name.Fit])
    page = shown(draft, "javascript:a.pdf", "javascript:alert(1)")
    assert texts(page, "//title") == texts(page, "//main/p[1]") == [MARKUP] and not page.xpath("//script")
    assert page.xpath("//@href") == ["javascript%3Aa.pdf", "https://example.org/a?b=c", "mailto:a@b.c", "#page-1"]
    assert texts(page, "//main/p").count("The hours") == 5


def test_a_form_is_there_to_be_read():
    draft = Draft()
    draft.field(V="Okafor")
    draft.field("pin", TU="PIN", V="secret1", Ff=1 << 13)
    draft.field("inner", TU="Inner", V="secret2", F=2)
    draft.field("dark", TU="Dark", V="secret3", MK=Dictionary(BG=[0]))
    draft.field("agreed", TU="Agreed", FT=Name.Btn, AS=Name.Yes)
    page = shown(draft)
    assert texts(page, "//main/p") == ["Family name: Okafor", "PIN: blank", "Dark: blank", "Agreed: ☒ticked"]
    assert not page.xpath("//form|//input") and "use the PDF" in texts(page, "//header")[0]


@pytest.mark.parametrize("is_fixed", [False, True])
def test_hidden_words_reach_it_by_no_way(is_fixed):
    draft = Draft(title="About Zebulon")
    paragraph = draft.tag("P", ActualText="Paid to Zebulon 4411 on Monday")
    start = draft.text(paragraph, "Paid to ")
    end = draft.text(paragraph, "Zebulon 4411", start)
    draft.text(paragraph, " on Monday", end)
    cover(draft, start, end - start)
    draft.y -= 30
    draft.link("4411", "https://example.org/4411", Contents="4411")
    cover(draft, LEFT, 60)
    draft.y -= 30
    draft.block("P", "Zebulon in white", colour="1 1 1")
    draft.tag("P", ActualText="Number 4411 is on no page")
    draft.block("P", "Marked 4411")
    draft.annotate("Redact", Rect=[LEFT, draft.y + 18, LEFT + 90, draft.y + 36], Contents="Take out 4411")
    draft.image(draft.tag("Figure", Alt="Zebulon at home"), Image.new("L", (4, 4), 128), 40, 40)
    page = shown(fixed(draft).data if is_fixed else draft)
    for image in page.xpath("//img"):
        del image.attrib["src"]
    written = html.tostring(page, encoding="unicode")
    assert "Zebulon" not in written and "4411" not in written and "█" not in written
    assert texts(page, "//main/p")[0].startswith("Paid to [blacked out] on Monday")


def test_a_picture_has_nothing_that_is_cropped_or_covered():
    draft, stripes = Draft(), Image.new("RGB", (300, 10), "red")
    stripes.paste("blue", (90, 0, 300, 10))
    stripes.paste("lime", (210, 0, 300, 10))
    draft.content.append(f"q {LEFT} 0 200 792 re W n")
    draft.image(draft.tag("Figure", Alt="Stripes"), stripes, 300, 60)
    draft.content.append("Q")
    draft.draw(ARTIFACT, f"0 g {LEFT} 0 100 792 re f")
    red, green, blue = (high for _, high in picture(shown(draft)).getextrema())
    assert red < 90 and green < 90 and blue > 240


def test_struck_words_stay_struck():
    draft = Draft()
    start = draft.text(paragraph := draft.tag("P"), "The fee is ")
    end = draft.text(paragraph, "twenty", start)
    draft.text(paragraph, " thirty dollars.", end)
    draft.draw(ARTIFACT, f"0 g {start} {draft.y + 3} {end - start} 0.5 re f")
    page = shown(draft)
    assert (texts(page, "//del"), texts(page, "//main/p")) == (["twenty"], ["The fee is twenty thirty dollars."])


@pytest.mark.parametrize("kind", ["Div", "Span", "L", "TD"])
def test_tags_may_nest_without_end(kind):
    draft, tag = Draft(), None
    for depth in range(1500):
        tag = draft.tag(kind, tag)
        if depth % 500 == 499:
            draft.text(tag, f"Depth {depth}")
            draft.y -= 20
    assert texts(shown(draft), "//main")[0].endswith(" Depth 499 Depth 999 Depth 1499")


def test_it_says_that_guesses_are_unconfirmed_until_they_are():
    draft = Untagged()
    draft.write(*PROSE)
    assert "nobody has confirmed" in texts(shown((guessed := fixed(draft)).data), "//*[@class='notice']")[0]
    assert not shown(guessed.answered(confirm="yes").data).xpath("//*[@class='notice']")


@pytest.mark.parametrize("inner", ["Sect(P)", "L(LI(LBody))"])
def test_a_link_around_blocks_stays_a_link(inner):
    draft = Draft()
    draft.tree(inner, link := draft.tag("Link"))
    draft.annotate("Link", link, A=Dictionary(S=Name.URI, URI="https://example.org/"))
    assert shown(draft).xpath("//main//@href") == ["https://example.org/"]


def test_a_file_with_no_tags_has_none():
    page = Untagged()
    page.write(*PROSE)
    with pytest.raises(ScanFailure, match="no tags"):
        shown(page)
