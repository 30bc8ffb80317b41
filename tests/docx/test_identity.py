"""A finding's identity rests on what the element is, so edits elsewhere make no finding new."""

import re

from hypothesis import given
from hypothesis import strategies as st

from tests.docx.builder import (
    CHART,
    PROSE,
    control,
    docx,
    drawing,
    field,
    heading,
    link,
    p,
    parts,
    picture,
    run,
    table,
    zipped,
)
from tests.docx.cases import ALT, LABELS, ROWS, coloured
from tests.docx.scanning import identities

# Each has one fault, and the text after it keeps it from joining or introducing a neighbour.
FAULTS = [
    block + p(PROSE) * 3
    for block in (
        p(picture()),
        p(picture("heron.png")),
        p(drawing(CHART)),
        p(picture(ALT, floating=True)) + p(PROSE) * 50,
        table(LABELS, *ROWS, header=False),
        table(["Gate", "Opens", "Closes"], *ROWS, header=False, look="0020"),
        p(coloured("AAAAAA", text="The bridge is closed")),
        p(coloured("AAAAAA", text="The cafe is open")),
        p(run("Guided walks", "<w:b/>")),
        p(style="Heading2"),
        p("See ", link("here")),
        p("Name ", control(run("Enter text"), "<w:text/>")),
        p("1. Water") + p("2. A hat"),
        p("Figure 2: Visits by season"),
        p("Signature: __________"),
    )
]
HARMLESS = [
    p(PROSE),
    p("The next page follows.\f"),
    heading("More on parks", 2) + p(PROSE),
    p(picture(ALT)),
    table(LABELS, *ROWS) + p(PROSE),
    p(link("Park closures")),
]
faults = st.lists(st.sampled_from(FAULTS), min_size=1, max_size=8)


def files_of(blocks):
    return parts(heading("Parks"), *blocks)


def of(blocks):
    return identities(zipped(files_of(blocks)))


def rewritten(blocks, change):
    files = {name: change(text) if isinstance(text, str) else text for name, text in files_of(blocks).items()}
    return identities(zipped({change(name): content for name, content in files.items()}))


@given(faults, st.lists(st.sampled_from(HARMLESS), max_size=8), st.data())
def test_unrelated_content_and_reordering_change_nothing(blocks, harmless, data):
    before = of(blocks)
    assert before.total() == len(blocks)
    assert of(data.draw(st.permutations(blocks + harmless))) == before


@given(faults, st.data())
def test_wrappers_change_nothing(blocks, data):
    wrappers = st.sampled_from([str, control, "<w:customXml>{}</w:customXml>".format])
    assert of([data.draw(wrappers)(block) for block in blocks]) == of(blocks)


@given(faults, st.integers(2, 10**6))
def test_regenerated_ids_and_names_change_nothing(blocks, number):
    def regenerate(text):
        for old, new in {
            'docPr id="1" name="Picture 1"': f'docPr id="{number}" name="Grafik {number}"',
            '="picture"': f'="rId{number}"',
            '="site"': f'="rId{number + 1}"',
            "image1.png": f"image{number}.png",
            '"Heading': f'"Style{number}',
            "<w:p>": f'<w:p w:rsidR="{number:08X}">',
            "example.org/parks": "example.org/p%61rks",
        }.items():
            text = text.replace(old, new)
        return text

    assert rewritten(blocks, regenerate) == of(blocks)


@given(faults, st.integers(1, 6))
def test_runs_cut_at_other_places_change_nothing(blocks, length):
    one_run = re.compile(rf"(<w:r>(?:<w:rPr>(?:<[^>]*/>)*</w:rPr>)?<w:t [^>]*>)([^<]{{{length}}})(?=[^<])")
    assert rewritten(blocks, lambda text: one_run.sub(r"\1\2</w:t></w:r>\1", text)) == of(blocks)


@given(faults, st.sampled_from(FAULTS), st.data())
def test_one_added_fault_is_exactly_one_new_identity(blocks, added, data):
    position = data.draw(st.integers(0, len(blocks)))
    before, after = of(blocks), of([*blocks[:position], added, *blocks[position:]])
    assert (after - before).total() == 1
    assert not before - after


def test_twins_share_an_identity_and_different_faults_do_not():
    assert list(of([FAULTS[0]] * 3).values()) == [3]
    assert len(of(FAULTS)) == len(FAULTS)


def test_an_updated_field_and_an_added_row_change_nothing():
    def version(date, rows):
        printed = p(coloured("AAAAAA", text="Printed on "), field("DATE", result=date))
        return identities(docx(printed, table(LABELS, *rows, header=False)))

    assert version("3 May", ROWS).total() == 2
    assert version("3 May", ROWS) == version("14 June", ROWS * 2)
