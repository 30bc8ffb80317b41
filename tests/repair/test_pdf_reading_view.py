"""The reading view shows what a screen reader gets, and what it does not."""

from lxml import html
from PIL import Image

from preflight.repair.pdf.reading_view.page import reading_view
from tests.pdf.builder import ARTIFACT, PROSE, Draft
from tests.repair.doubting import REASON, doubted
from tests.repair.untagged import Untagged


def view(data, name="notice.pdf"):
    return html.fromstring(reading_view(data, name))


def words(element):
    return " ".join(element.text_content().split())


def test_each_stop_has_its_role_its_words_and_a_numbered_box():
    draft = Draft()
    draft.heading("Library notice")
    draft.listing([("•", "Books")])
    draft.table([["Day", "Hours"], ["Monday", "9 to 5"]])
    draft.image(draft.tag("Figure", Alt="The front door"), Image.new("L", (4, 4)), 40, 40)
    draft.image(draft.tag("Figure"), Image.new("L", (4, 4)), 40, 40)
    draft.link("Opening hours")
    draft.y -= 30
    draft.text(ARTIFACT, "Draft copy")
    page = view(draft.save())
    assert [words(stop) for stop in page.xpath("//ol[@class='stops']/li")] == [
        "Heading level 1 Library notice",
        "List item • Books",
        "Table Day Hours Monday 9 to 5",
        "Figure The front door",
        "Figure has no alt text",
        "Paragraph Link Opening hours",
    ]
    assert page.xpath("//svg//text/text()") == list("123456") and len(page.xpath("//svg/image")) == 1
    assert page.xpath("//th/@scope") == ["col", "col"]
    assert [words(each) for each in page.xpath("//h3/following-sibling::ul/li")] == ["Draft copy"]


def test_a_group_with_alt_text_is_read_by_that():
    draft = Draft()
    draft.block("P", "9 to 5", parent=draft.tag("Div", Alt="Open all day"))
    assert [words(stop) for stop in view(draft.save()).xpath("//ol/li")] == ["Paragraph Open all day"]


def test_doubts_are_listed_first_and_marked_at_their_places():
    shown = view(doubted())
    assert words(shown.xpath("//ol[@class='doubts']/li")[0]) == f"{REASON} Page 1."
    assert ["Check this" in words(each) for each in shown.xpath("//ol[@class='stops']/li")] == [False, True, True]


def test_the_documents_words_stay_words():
    draft, markup = Draft(), '"><script>alert(1)</script>'
    draft.block(draft.tag("P", Lang=markup), markup)
    page = view(draft.save(), markup)
    assert not page.xpath("//script") and markup in words(page.xpath("//ol/li")[0])


def test_a_file_with_no_tags_says_so():
    page = Untagged()
    page.write(*PROSE)
    assert "has no tags" in words(view(page.save()))
