"""The comparison sees harm, and documents that are damaged at random are fixed without any."""

import io

import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Dictionary, Name
from PIL import Image

from preflight.repair.contract import Change, Comparison, FixOptions
from preflight.repair.pdf.harm_check import compare
from tests.pdf import typefaces
from tests.pdf.builder import ARTIFACT, PROSE, Draft
from tests.pdf.scanning import observe
from tests.repair.pdf_fixing import fixed

ROLES = "P H1 H3 H L LI Lbl LBody Table TR TH TD THead TFoot Caption TOC TOCI Span Div Note Form Link Custom".split()  # noqa: SIM905


def notice():
    draft = Draft()
    draft.heading("Late opening")
    draft.block("P", *PROSE)
    draft.listing([("1.", "Bring your card"), ("2.", "Book a room")], "Decimal")
    draft.table([("Day", "Opens", "Closes"), ("Monday", "9", "17"), ("Thursday", "9", "21")])
    draft.image(draft.tag("Figure", Alt="The crest"), Image.new("RGB", (8, 8), "navy"), 80, 40)
    draft.link("Opening hours")
    draft.y -= 30
    draft.field()
    draft.annotate("Text", Contents="Ask the clerk")
    draft.pdf.attachments["hours.csv"] = b"Monday,9"
    draft.catalog.PageLabels = Dictionary(Nums=[0, Dictionary(S=Name.r)])
    draft.pdf.docinfo.Author = "The library"
    draft.new_page()
    draft.heading("Contact", "H2", 14)
    draft.block("P", PROSE[2])
    with draft.pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Contact", 1))
    return draft


def edit_content(old, new):
    return lambda pdf: pdf.pages[0].Contents.write(pdf.pages[0].Contents.read_bytes().replace(old, new, 1))


def remap(pdf):
    pdf.pages[0].Resources.Font.Bold.ToUnicode = typefaces.to_unicode(pdf, {76: "M"})


@pytest.mark.parametrize(
    ("edit", "rule_id", "harm"),
    [
        (edit_content(b"72.00", b"74.00"), "", "page 1 looks different"),
        (edit_content(b"0.1 0.1 0.1", b"0.9 0 0"), "", "page 1 looks different"),
        (edit_content(b"0.1 0.1 0.1", b"0.9 0 0"), "pdf.contrast", None),
        (edit_content(b"/Im0 Do", b""), "pdf.contrast", "page 1 looks different"),
        (edit_content(b"0.1 0.1 0.1", b"0.8 0.8 0.8"), "pdf.contrast", "text on page 1 is then harder to read"),
        (lambda pdf: pdf.attachments["hours.csv"].obj.EF.F.write(b"Monday,8"), "", "its attachments differ"),
        (lambda pdf: pdf.pages[0].Annots[2].__setitem__("/Contents", "x"), "", "its links and annotations differ"),
        (lambda pdf: pdf.pages[0].Annots[0].__setitem__("/F", 2), "", "its links and annotations differ"),
        (lambda pdf: pdf.Root.__delitem__("/PageLabels"), "", "its settings differ"),
        (lambda pdf: pdf.docinfo.__delitem__("/Author"), "", "its properties differ"),
        (lambda pdf: pdf.Root.__delitem__("/Metadata"), "", "its properties differ"),
        (remap, "", "the text of page 1 differs"),
        (lambda pdf: pdf.pages[0].Annots[0].A.__setitem__("/URI", "x"), "", "its links and annotations differ"),
        (lambda pdf: pdf.Root.__delitem__("/AcroForm"), "", "its form fields differ"),
        (lambda pdf: pdf.Root.Outlines.First.Dest.__setitem__(0, pdf.pages[0].obj), "", "its bookmarks differ"),
        (lambda pdf: pdf.pages.remove(p=2), "", "the number of pages differs"),
    ],
)
def test_the_comparison_sees_what_a_reader_would(edit, rule_id, harm):
    source, edited = notice().save(), io.BytesIO()
    with pikepdf.open(io.BytesIO(source)) as pdf:
        edit(pdf)
        pdf.save(edited)
    found = compare(source, Comparison(edited.getvalue(), FixOptions(), [Change(rule_id, "certain", "")]))
    assert [each.message for each in found] == ([harm] if harm else [])


def tags_of(draft):
    return [each for each in draft.pdf.objects if isinstance(each, Dictionary) and each.get("/Type") == "/StructElem"]


def damage(draft, kind, first, second):
    tags = tags_of(draft)[1:]
    tag, other = tags[first % len(tags)], tags[second % len(tags)]
    holders = [draft.catalog, draft.pdf.pages[0].obj, *draft.pdf.pages[0].Annots, tag]
    if kind == "rename":
        tag.S = Name("/" + ROLES[second % len(ROLES)])
    elif kind == "span":
        tag.A = Dictionary(O=Name.Table, RowSpan=second % 4, ColSpan=second % 3)
    elif kind == "share":
        other.K.append(tag)
    elif kind in ("cut", "move") and "/P" in tag:
        tag.P.K = [kid for kid in tag.P.K if not (isinstance(kid, Dictionary) and kid.objgen == tag.objgen)]
        if kind == "move":
            other.K.append(tag)
    elif kind == "forget":
        holder = holders[first % len(holders)]
        keys = ["/Lang", "/MarkInfo", "/Metadata", "/ViewerPreferences", "/Tabs", "/StructParents", "/StructParent"]
        keys += ["/TU", "/Alt", "/P"] + ["/Contents"] * ("/Rect" in holder) + ["/A"] * ("/S" in holder)
        if held := [key for key in keys if key in holder]:
            del holder[held[second % len(held)]]


DAMAGES = st.tuples(
    st.sampled_from(["rename", "span", "share", "cut", "move", "forget"]), st.integers(0, 60), st.integers(0, 60)
)


@given(st.lists(DAMAGES, min_size=1, max_size=6))
def test_a_damaged_document_is_fixed_to_conform_and_loses_no_word(damages):
    draft = notice()
    for each in damages:
        damage(draft, *each)
    words = "Opening hours of the library"
    answers = dict.fromkeys(("alt_text", "title", "label", "link_text"), words) | {"language": "en", "confirm": "yes"}
    done = fixed(draft).answered({"declare_pdfua": True}, check="yes", **answers)
    assert (done.failures, done.asked) == ([], [])
    runs = [run for page in done.document.pages for run in page.runs if run.text.strip()]
    assert all(run.mark.piece and not run.mark.artifact for run in runs)


@pytest.mark.parametrize("mended", [True, False])
def test_text_on_a_gradient_gets_a_colour_that_passes_everywhere_or_keeps_its_own(mended):
    draft = Draft()
    greys = [0.62 + step / 200 for step in range(40)]
    greys[:3] = greys[:3] if mended else [0.2] * 3
    draft.draw(ARTIFACT, " ".join(f"{grey:.3f} g {70 + step * 10} 720 10 30 re f" for step, grey in enumerate(greys)))
    draft.block("P", PROSE[0][:78], colour="1 1 1")
    done = fixed(draft, fix_contrast=True)
    assert (done.result.data is not None) == mended
    assert [seen.outcome for seen in observe(done.data, "contrast")] == ["failed"] * (not mended)


def test_words_painted_twice_may_be_divided_once():
    def painted(*pieces):
        draft = Draft()
        for own in (["Tax credit from line 49"], pieces):
            x = 72
            for piece in own:
                x = draft.text(ARTIFACT, piece, x)
        return draft.save()

    assert (
        compare(
            painted("Tax credit from line 49"), Comparison(painted("Tax credit ", "from line 49"), FixOptions(), [])
        )
        == []
    )
