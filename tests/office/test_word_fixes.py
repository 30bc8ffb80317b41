import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from preflight.engines.docx.reader import read_document
from preflight.engines.ooxml.package import Package
from preflight.engines.registry import rules_of
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import Comparison, FixOptions, FixRequest
from preflight.repair.fixers import remedy_of
from preflight.repair.office.docx.fixer import fix as fix_document
from preflight.repair.office.docx.harm_check import compare
from tests.docx.builder import (
    CHART,
    OOXML,
    PROSE,
    _relationships,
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
    style,
    table,
    text_box,
    val,
    vml,
    zipped,
)
from tests.docx.cases import ALT, JAPANESE, LABELS, ROWS, SPANISH, coloured
from tests.office.fixing import answered, any_answers, as_strict, fix, found, outcomes, parts_of

MAIN = "word/document.xml"
BOLD = p(run("Opening hours", "<w:b/>"))
FIELD = field(" FORMTEXT ", result="     ", data="<w:ffData><w:enabled/><w:textInput/></w:ffData>")
TRACKED = p(
    '<w:commentRangeStart w:id="1"/>',
    f'<w:ins w:id="2" w:author="A">{coloured("AAAAAA")}</w:ins>',
    '<w:del w:id="3" w:author="A"><w:r><w:delText>Gone</w:delText></w:r></w:del>',
    '<w:commentRangeEnd w:id="1"/>',
)
# From ECMA-376, for the elements that these documents hold.
SCHEMA = {
    "pPr": "pStyle keepNext numPr spacing ind jc outlineLvl rPr",
    "rPr": "rStyle rFonts b i color sz lang",
    "tr": "trPr tc",
    "p": "pPr r",
    "r": "rPr t",
    "sdtPr": "alias text",
    "ffData": "enabled statusText textInput",
    "numbering": "abstractNum num",
    "lvl": "start numFmt suff lvlText pPr rPr",
    "styles": "docDefaults style",
}


def read(data):
    return read_document(Package(data))


def looks(paragraph):
    shape = paragraph.format
    return [shape.gap, shape.indent, shape.justified, *((f.size, f.bold, f.colour) for _, f in paragraph.runs)]


def bases(result):
    return {change.rule_id.removeprefix("docx."): change.basis for change in result.changes}


def out_of_order(data):
    for name, part in parts_of(data).items():
        for element in etree.fromstring(part).iter() if re.fullmatch(r"word/\w+\.xml", name) else ():
            order = SCHEMA.get(etree.QName(element).localname, "").split()
            ranks = [order.index(tag) for each in element if (tag := etree.QName(each).localname) in order]
            if ranks != sorted(ranks):
                yield etree.tostring(element)


@pytest.mark.parametrize("kind", ["docx", "pptx", "xlsx"])
def test_every_rule_has_a_fix_a_question_or_a_reason(kind):
    assert [rule_id for rule_id in rules_of(kind) if remedy_of(rule_id) is None] == []


def test_a_sound_document_is_left_alone(examples):
    result = fix((examples / "mended.docx").read_bytes())
    assert (result.data, result.changes, result.questions) == (None, [], [])


def test_the_faulty_example_has_no_finding_at_level_aa_once_its_questions_are_answered(examples):
    data = (examples / "faulty.docx").read_bytes()
    fixed = fix(data, any_answers(fix(data).questions), fix_contrast=True).data
    assert {each.rule_id for each in found(fixed)} <= {"docx.contrast-enhanced"}


def test_a_guess_needs_review_until_it_is_confirmed():
    source = docx(p("Our parks", style="Title"), PROSE, title="")
    guessed = fix(source)
    assert (read(guessed.data).title, [each.kind for each in guessed.questions]) == ("Our parks", ["confirm"])
    assert outcomes(guessed.data, "inferred-changes") == ["needs_review"]
    assert fix(guessed.data).data is None
    for data in (source, guessed.data):
        assert found(answered(data, confirm="yes").data) == []


def test_a_yes_does_not_cover_a_heading_that_only_another_profile_moves():
    source = docx(p("Parks", style="Heading2"), PROSE, p("Trees", style="Heading4"), PROSE)
    yes = {each.id: "yes" for each in fix(source).questions}
    assert fix(source, yes).questions == []
    later = fix_document(source, FixRequest(frozenset(rules_of("docx")), answers=yes))
    assert [each.kind for each in later.questions] == ["confirm"]


def test_guesses_that_are_turned_down_are_asked_instead():
    source = docx(p("Our parks", style="Title"), BOLD, PROSE, title="")
    result = answered(source, confirm="no")
    assert (result.data, [(each.kind, each.suggestion) for each in result.questions]) == (
        None,
        [("title", "Our parks")],
    )


def test_a_title_is_asked_for_where_nothing_marks_one_and_a_file_name_is_no_answer():
    source = docx(PROSE, title="")
    assert read(answered(source, title="Parks <&> \x00gardens").data).title == "Parks <&>  gardens"
    refused = answered(source, title="parks.docx")
    assert (refused.data, [note.code for note in refused.notes], len(refused.questions)) == (
        None,
        ["answer_unusable"],
        1,
    )


def test_missing_parts_are_made():
    files = parts(p("Our parks", style="Heading1"), PROSE, "- Birds", "- Trees")
    gone = ("docProps/core.xml", "word/styles.xml", "word/numbering.xml")
    fixed = fix(zipped({name: content for name, content in files.items() if name not in gone})).data
    assert [each.rule_id for each in found(fixed)] == ["docx.inferred-changes"]


@pytest.mark.parametrize(("text", "tag"), [(PROSE, "en"), (SPANISH, "es"), (JAPANESE, "ja")])
def test_the_language_comes_from_the_text(text, tag):
    assert read(fix(docx(text, language="")).data).default_language == tag


def test_a_stated_language_changes_only_by_an_answer():
    source = docx(*[PROSE] * 5, SPANISH)
    assert fix(source).data is None
    fixed = read(answered(source, language="es-MX").data)
    assert [paragraph.runs[0][1].language for paragraph in fixed.paragraphs[-2:]] == ["en-US", "es-MX"]


def test_one_picture_is_one_question_in_every_file_and_shows_itself():
    first, second = (
        fix(docx(text, p(picture()), p(picture("IMG_1.jpg"))), pictures=True).questions for text in (PROSE, "Welcome")
    )
    assert [each.id for each in first] == [each.id for each in second]
    assert [(each.kind, each.picture[:2], each.nearby_text) for each in second] == [
        ("alt_text", b"\xff\xd8", "Welcome")
    ]


@pytest.mark.parametrize("answer", [ALT, "decorative"])
def test_answers_describe_pictures_and_charts(answer):
    assert found(answered(docx(PROSE, p(picture()), p(drawing(CHART))), alt_text=answer).data) == []


def test_an_old_picture_is_described():
    assert found(answered(docx(PROSE, p(vml('<v:imagedata r:id="picture"/>'))), alt_text=ALT).data) == []


def test_both_branches_of_alternative_content_get_the_edit():
    source = docx(PROSE, p(text_box()), p(text_box(p(coloured("AAAAAA")), "- Birds", "- Trees")))
    markup = parts_of(fix(source, any_answers(fix(source).questions), fix_contrast=True).data)[MAIN].decode()
    assert [markup.count(each) for each in ("The river walk", "<w:numPr>", "AAAAAA", "- Birds")] == [2, 4, 0, 0]


def test_a_plain_header_row_is_marked_and_a_doubtful_one_is_not():
    result = fix(
        docx(table(LABELS, *ROWS, header=False), PROSE, table(["Name:", "Hill"], ["Size:", "Big"], header=False))
    )
    assert [each.rows[0].is_header for each in read(result.data).tables] == [True, False]
    assert bases(result) == {"table-header": "certain"}


def test_controls_are_named_after_their_labels_or_by_an_answer():
    source = docx(p("Town: ", FIELD), p("Date: ", control(run("Pick"), "<w:text/>")), p(), p(FIELD))
    assert [each.name for each in read(answered(source, label="Notes").data).controls] == ["Town", "Date", "Notes"]


def test_links_get_their_new_text_and_keep_their_address():
    by_field = field(' HYPERLINK "https://example.org/map" ', result="here")
    source = docx(p("See", link(run(" click "), run("here", "<w:b/>")), "."), p(by_field), p(link()))
    fixed = read(answered(source, link_text="the map").data)
    assert [paragraph.text for paragraph in fixed.paragraphs] == ["See the map.", "the map", "the map"]
    assert [each.target for each in fixed.links] == [each.target for each in read(source).links]


def test_bold_lines_become_headings_that_look_as_they_did():
    large = p(
        run("Visiting", val("sz", 36)),
        run(" us", val("rStyle", "Strong") + val("sz", 36)),
        properties=val("jc", "both"),
    )
    source = docx(large, PROSE, BOLD, PROSE, styles=style("Strong", kind="character", text="<w:b/>"))
    before, after = read(source), read(fix(source).data)
    assert [(each.format.style_name, each.text) for each in after.headings] == [
        ("heading 1", "Visiting us"),
        ("heading 2", "Opening hours"),
    ]
    assert list(map(looks, after.paragraphs)) == list(map(looks, before.paragraphs))


def test_gaps_in_the_levels_close_and_empty_headings_go():
    source = docx(
        heading("Parks"), heading("Walks", 3), heading("Birds", 5), heading("", 2), heading("Trees", 3), PROSE
    )
    after = read(fix(source).data)
    assert [each.format.heading_level for each in after.headings] == [1, 2, 3, 2]
    assert list(map(looks, after.paragraphs)) == list(map(looks, read(source).paragraphs))


def test_headings_that_their_style_numbers_keep_their_levels():
    numbered = style("Clause", paragraph=f"<w:numPr>{val('numId', 1)}</w:numPr>{val('outlineLvl', 2)}")
    result = fix(docx(heading("Parks"), p("Walks", style="Clause"), styles=numbered))
    assert (result.data, [note.code for note in result.notes]) == (None, ["heading_levels_kept"])


@pytest.mark.parametrize(
    ("lines", "level"),
    [
        (["• Birds", "• Trees"], "1 bullet space •"),
        (["3.\tBirds", "4.\tTrees"], "3 decimal tab %1."),
        (["(i) Birds", "(ii) Trees"], "1 lowerRoman space (%1)"),
        (["h) Birds", "i) Trees"], "8 lowerLetter space %1)"),
    ],
)
def test_a_typed_list_becomes_a_real_one_with_the_same_markers(lines, level):
    fixed = fix(docx(PROSE, *lines)).data
    assert [(each.text, each.format.numbered) for each in read(fixed).paragraphs[1:]] == [
        ("Birds", True),
        ("Trees", True),
    ]
    added = parts_of(fixed)["word/numbering.xml"].decode().partition("singleLevel")[2].partition("</w:lvl>")[0]
    assert " ".join(re.findall(r'w:val="([^"]*)"', added)) == level


@pytest.mark.parametrize(
    "blocks", [["- Birds\n- Trees"], ["01. Birds", "02. Trees"], ["- Birds", p(f"<w:ins>{run('- Trees')}</w:ins>")]]
)
def test_a_list_that_would_not_stay_the_same_is_left(blocks):
    assert fix(docx(PROSE, *blocks)).data is None


def test_colours_change_only_when_asked_and_no_further_than_needed():
    source = docx(p(coloured("AAAAAA")), p(coloured("FF6600", "<w:shadow/>")))
    assert fix(source).data is None
    colours = [each.runs[0][1].colour.rgb for each in read(fix(source, fix_contrast=True).data).paragraphs]
    assert colours == [(118, 118, 118), (255, 102, 0)]


def test_all_that_is_not_touched_survives_byte_for_byte():
    source = docx(BOLD, PROSE, TRACKED, files={"customXml/item1.xml": "<a   b='c'/>"})
    before, after = parts_of(source), parts_of(fix(source, fix_contrast=True).data)
    assert {name for name in before if before[name] != after[name]} == {MAIN, "[Content_Types].xml", "_rels/.rels"}
    assert all(
        each in after[MAIN] for each in (b'<w:ins w:id="2"', b"<w:delText>Gone", b"<w:commentRangeEnd", b"xmlns:w14=")
    )


def test_a_strict_document_stays_strict():
    source = as_strict(docx(BOLD, PROSE, p(picture()), title=""))
    fixed = answered(source, alt_text="decorative", title="Our parks").data
    assert [each.rule_id for each in found(fixed)] == ["docx.inferred-changes"]
    assert not re.search(rb"openxmlformats\.org/(\w+ml|officeDocument)/", b"".join(parts_of(fixed).values()))


def test_a_signed_document_is_refused_unless_its_signature_may_go():
    files = parts(BOLD, PROSE)
    kind = f"{OOXML}/package/2006/relationships/digital-signature/origin"
    origin = f'<Relationship Id="s" Type="{kind}" Target="_xmlsignatures/origin.sigs"/>'
    files["_rels/.rels"] = files["_rels/.rels"].replace("</Rel", origin + "</Rel")
    files |= {"_xmlsignatures/origin.sigs": "", "_xmlsignatures/sig1.xml": "<Signature/>"}
    files["_xmlsignatures/_rels/origin.sigs.rels"] = _relationships({"one": ("signature", "sig1.xml")})
    with pytest.raises(ScanFailure, match="is signed"):
        fix(zipped(files))
    result = fix(zipped(files), break_signatures=True)
    assert [note.code for note in result.notes] == ["signature_removed"]
    assert not any(b"_xmlsignatures" in name.encode() + part for name, part in parts_of(result.data).items())


@pytest.mark.parametrize(
    ("setting", "refused"),
    [
        ('<w:writeProtection w:hashValue="abc"/>', True),
        ('<w:documentProtection w:edit="readOnly" w:enforcement="1"/>', True),
        ('<w:documentProtection w:edit="forms" w:enforcement="1" w:hash="abc"/>', True),
        ('<w:documentProtection w:edit="forms" w:enforcement="1"/>', False),
        ('<w:documentProtection w:edit="readOnly" w:enforcement="0"/>', False),
        ('<w:writeProtection w:recommended="1"/>', False),
    ],
)
def test_a_protected_document_is_refused(setting, refused):
    source = docx(BOLD, PROSE, settings=setting)
    if refused:
        with pytest.raises(ScanFailure, match="forbid changes"):
            fix(source)
    else:
        assert fix(source).data


@pytest.mark.parametrize(
    ("old", "new", "harm"),
    [
        (b"dawn", b"noon", "text"),
        (b"<w:b/>", b"", "looks"),
        (b'<w:commentRangeEnd w:id="1"/>', b"", "missing"),
        (b"</w:body>", b"", "open"),
    ],
)
def test_the_comparison_notices_harm(old, new, harm):
    source = docx(BOLD, PROSE, TRACKED)
    damaged = zipped(parts_of(source) | {MAIN: parts_of(source)[MAIN].replace(old, new)})
    (noticed,) = compare(source, Comparison(damaged, FixOptions(), []))
    assert harm in noticed.message


BLOCKS = [
    PROSE,
    SPANISH,
    BOLD,
    TRACKED,
    p(),
    "- Birds",
    "1. Walk",
    "2. Rest",
    p(run("1. Fees", "<w:b/>")),
    p(run("NEWS", val("sz", 40))),
    *(heading(text, level) for text in ("", "Walks") for level in (1, 2, 4)),
    p(picture()),
    p(drawing(CHART)),
    p(link("here")),
    p("Town: ", FIELD),
    p(control(run("Pick"), "<w:text/>")),
    table(LABELS, *ROWS, header=False),
    p(text_box("- One", "- Two")),
]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.sampled_from(BLOCKS), max_size=12), st.sampled_from(["", "Parks"]), st.sampled_from(["", "en-GB"]))
def test_any_damaged_document_is_fixed_without_harm_in_schema_order_and_once(blocks, title, language):
    source = docx(PROSE, *blocks, title=title, language=language)
    plain = fix(source)
    full = fix(source, any_answers(plain.questions), fix_contrast=True)
    for fixed in filter(None, (plain.data, full.data)):
        assert list(out_of_order(fixed)) == []
        assert fix(fixed).data is None
    left = {each.rule_id for each in found(full.data or source) if each.outcome == "failed"}
    assert left <= {"docx.blank-spacing", "docx.heading-first-level", "docx.contrast-enhanced"}
