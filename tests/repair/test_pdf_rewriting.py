"""However content is spelt, tagging it loses nothing and leaves every pixel as it was."""

import io
import shutil
import subprocess
from collections import Counter

import pikepdf
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.reading.tracing import Trace
from preflight.repair.pdf.content import Rewriter
from tests.repair.pdf_fixing import fixed
from tests.repair.untagged import Untagged, texts

WORDS = st.lists(
    st.sampled_from(["1.", "a.", "\x95", "Wall", "quay", "12", "(sic)", "Total:", "   "]), min_size=1, max_size=6
)
SPELLINGS = (
    lambda words: f"({' '.join(words)}) Tj",
    lambda words: "[" + " -400 ".join(f"({word})" for word in words) + "] TJ",
    lambda words: "[120 " + " -3000 ".join(f"<{word.encode('latin-1').hex()}>" for word in words) + " 40] TJ",
    lambda words: f"({' '.join(words)}) '",
    lambda words: f'2 0.5 ({" ".join(words)}) "',
    lambda words: f"/Span <</Lang (en)>> BDC ({' '.join(words)}) Tj EMC % note\n",
    lambda words: f"90 Tz 0.3 Tc ({words[0]}) Tj 30 0 Td ({' '.join(words[1:])}) Tj () Tj",
)
AROUND = (
    "{}",
    "q 1 0 0 1 20 0 cm {} Q",
    "/Artifact BMC {} EMC",
    "q /P <</MCID 3>> BDC Q {} EMC",
    "q 9 0 0 9 300 300 cm BI /W 4 /H 1 /BPC 8 /CS /G ID abcd EI\nQ {}",
    "70 500 200 30 re S 170 500 m 170 530 l S {}",
    "form",
    "form twice",
)
BLOCKS = st.lists(
    st.tuples(
        st.sampled_from(AROUND),
        st.integers(480, 560),
        st.lists(st.tuples(st.sampled_from(SPELLINGS), WORDS), min_size=1, max_size=3),
    ),
    min_size=1,
    max_size=5,
)


def pixels(data):
    """Poppler's, since the fixer's own check uses PDFium."""
    return subprocess.run(["pdftoppm", "-r", "100", "-gray", "-"], input=data, capture_output=True, check=True).stdout


def letters(data):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        return Counter("".join("".join(run.text for run in read_document(pdf, data).pages[0].runs).split()))


def nests(stream):
    opened = []
    for instruction in pikepdf.parse_content_stream(stream):
        operator = str(instruction.operator)
        if operator in ("q", "BT", "BDC", "BMC"):
            opened.append({"q": "Q", "BT": "ET"}.get(operator, "EMC"))
        elif operator in ("Q", "ET", "EMC") and opened.pop() != operator:
            return False
    return not opened


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="Poppler is not installed")
@settings(max_examples=30, phases=[Phase.generate], deadline=None, derandomize=True)
@given(BLOCKS)
def test_every_character_is_in_one_tag_or_an_artifact(blocks):
    page = Untagged()
    for index, (around, y, lines) in enumerate(blocks):
        shown = " T* ".join(spelling(words) for spelling, words in lines)
        text = f"BT /Regular 10 Tf 13 TL 72.3 {y} Td {shown} ET"
        if around.startswith("form"):
            form = page.resources.XObject[f"/Fm{index}"] = page.form("")
            form.write(f"0 0 9 9 re f {text}".encode("latin-1"))
            page.draw(None, f"/Fm{index} Do" + f" q 1 0 0 1 0 -200 cm /Fm{index} Do Q" * (around == "form twice"))
        else:
            page.draw(None, around.format(text))
    source = page.save()
    result = fixed(source)
    assert letters(result.data) == letters(source)
    assert pixels(result.data) == pixels(source)
    (read,) = result.document.pages
    assert all(bool(item.mark.piece) != item.mark.artifact for item in (*read.runs, *read.graphics))
    assert not read.repeated_marks and nests(result.pdf.pages[0])
    assert not {"untagged-text", "untagged-graphics", "parent-tree", "xobjects", "artifact-nesting"} & {
        *result.failures
    }


def test_pages_that_share_a_stream_get_tags_of_their_own():
    page = Untagged()
    page.y = 400
    page.write("The same words on each page.")
    with pikepdf.open(io.BytesIO(page.save())) as pdf:
        pdf.pages.append(pdf.pages[0])
        pdf.save(shared := io.BytesIO())
    assert texts(fixed(shared.getvalue()), "P") == ["The same words on each page."] * 2


def test_layers_and_replacement_text_survive():
    page = Untagged()
    layer = page.pdf.make_indirect(pikepdf.Dictionary(Type=pikepdf.Name.OCG, Name="Notes"))
    page.catalog.OCProperties = pikepdf.Dictionary(OCGs=[layer], D=pikepdf.Dictionary(Name="All"))
    page.resources.Properties = pikepdf.Dictionary(Notes=layer)
    page.draw(None, "/OC /Notes BDC BT /Regular 11 Tf 72 500 Td (Of) Tj")
    page.draw(None, "/Span <</MCID 7 /ActualText (fi)>> BDC (#) Tj EMC (ce hours) Tj ET EMC")
    result = fixed(page)
    assert texts(result, "P") == ["Office hours"]
    assert b"/OC /Notes BDC" in result.pdf.pages[0].Contents.read_bytes()


def test_recolouring_one_run_leaves_the_colour_of_the_next():
    page = Untagged()
    page.draw(None, "BT /DeviceRGB cs 0.7 0.7 0.7 sc /Regular 11 Tf 72 500 Td [(pale) -9000 (rest)] TJ ET")
    with pikepdf.open(io.BytesIO(data := page.save())) as pdf:
        rewriter = Rewriter(pdf, Trace(pdf, data))
        before = rewriter.document.pages[0].runs
        assert rewriter.recolour(before[0], (51, 51, 51))
        rewriter.write()
        after = read_document(pdf, data).pages[0].runs
    assert [float(run.ink.fill[1].split()[0]) for run in after] == [0.2, 0.7]
    assert [run.box for run in after] == [run.box for run in before]
