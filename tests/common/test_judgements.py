import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preflight.engines.common import wording
from preflight.engines.common.contrast import contrast_ratio, format_colour, format_ratio, required_ratio
from preflight.engines.common.language import detect_language, differing_language, primary_subtag
from preflight.engines.common.language_second_opinion import differing_language_checked

ENGLISH = "The council keeps the parks open from dawn to dusk, and the rangers lead a free walk each week."
DANISH = "Parken er åben hver dag fra solopgang til solnedgang, og der er gratis ture langs åen hver uge."
WHITE = (255, 255, 255)
colours = st.tuples(*[st.integers(0, 255)] * 3)


@pytest.mark.parametrize(
    ("colour", "ratio"), [((0, 0, 0), "21:1"), ((118,) * 3, "4.54:1"), ((119,) * 3, "4.47:1"), ((0, 0, 255), "8.59:1")]
)
def test_known_ratios_on_white(colour, ratio):
    assert format_ratio(contrast_ratio(colour, WHITE)) == ratio


@given(colours, colours)
def test_contrast_is_symmetric_and_bounded(first, second):
    assert 1 <= contrast_ratio(first, second) == contrast_ratio(second, first) <= 21


def test_a_near_miss_never_reads_as_the_threshold():
    assert format_ratio(4.499) == "4.49:1"
    assert format_colour((0, 127.6, 255)) == "#0080ff"


@pytest.mark.parametrize(
    ("size", "bold", "ratios"),
    [(17.9, False, (4.5, 7)), (18, False, (3, 4.5)), (13.9, True, (4.5, 7)), (14, True, (3, 4.5))],
)
def test_large_text_needs_less(size, bold, ratios):
    assert (required_ratio(size, bold=bold), required_ratio(size, bold=bold, enhanced=True)) == ratios


@pytest.mark.parametrize(
    ("declared", "text", "detected"),
    [
        ("fr-CA", ENGLISH, "en"),
        ("en", DANISH, "da"),
        ("EN_gb", ENGLISH, None),
        ("nb", DANISH, None),
        ("fr", "Open daily", None),
        ("x-private", ENGLISH, None),
        ("fr", "https://example.org/the/parks/are/open/from/dawn/to/dusk/every/day/of/the/year", None),
    ],
    ids=["French", "Danish", "same", "neighbours", "short", "unknown tag", "address"],
)
def test_only_a_clear_difference_in_language_counts(declared, text, detected):
    assert differing_language(declared, text) == detected


def test_a_text_in_two_languages_is_given_neither():
    assert detect_language(f"{ENGLISH} " * 4 + f"{DANISH} " * 4) is None


def test_a_language_that_the_model_lacks_is_never_called_wrong():
    assert differing_language("nv", ENGLISH) is None


@pytest.mark.parametrize(
    "text",
    [
        "Numbered headings Heading level 2 Heading level 3 Heading level 4",
        '<xsd:element name="documentSettingsPart" type="CT_DocumentSettingsPart" />',
        "Wkh frxqflo nhhsv wkh sdunv rshq iurp gdzq wr gxvn, dqg wkh udqjhuv ohdg d iuhh zdon hdfk zhhn.",
        "Wkh frxqflo’v nhhsv wkh sdunv rshq iurp gdzq wr gxvn – dqg wkh udqjhuv ohdg d iuhh zdon hdfk zhhn.",
    ],
)
def test_repeats_code_and_garbled_text_are_not_another_language(text):
    assert differing_language("en", text) is None


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("请先用 Firefox 打开 PDF 文件，然后把 Word 文档发送给公园管理处。", "zh"),
        ("ପାର୍କଟି ପ୍ରତିଦିନ ସକାଳରୁ ସନ୍ଧ୍ୟା ପର୍ଯ୍ୟନ୍ତ ଖୋଲା ରହେ ଏବଂ ପ୍ରବେଶ ମାଗଣା ଅଟେ।", "or"),
        ("باغچا ھەر كۈنى ئەتىگەندىن كەچكىچە ئوچۇق بولۇپ، كىرىش ھەقسىز بولىدۇ.", "ug"),
    ],
    ids=["with Latin names", "a script that the model lacks", "letters of its own"],
)
def test_other_scripts_are_named(text, language):
    assert detect_language(text, min_letters=20) == language


@pytest.mark.parametrize(
    ("declared", "text", "detected"),
    [
        ("de", "Walks with our rangers", "en"),
        ("en", "Horaires des visites", "fr"),
        ("en", "Walks with our rangers", None),
        ("nl", "Wandelen met de boswachter", None),
        ("fr", "Open daily", None),
        ("nv", "Walks with our rangers", None),
        ("fr", ENGLISH * 3, "en"),
    ],
)
def test_a_few_words_get_a_second_opinion(declared, text, detected):
    assert differing_language_checked(declared, text, min_letters=15) == detected


def test_a_text_in_its_declared_language_loads_no_second_model():
    code = (
        "import sys; from preflight.engines.common.language_second_opinion import differing_language_checked as check;"
        f"check('en', {ENGLISH!r}, min_letters=15), check('da', {DANISH!r}, min_letters=15);"
        "sys.exit('py3langid' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_old_language_codes_are_modernized():
    assert primary_subtag("iw-IL") == "he"


@given(st.text(st.characters(), max_size=5))
def test_stray_characters_do_not_stop_the_detector(noise):
    assert detect_language(f"{ENGLISH} {noise} {ENGLISH}") == "en"


@pytest.mark.parametrize(
    ("test", "poor", "fine"),
    [
        (wording.is_machine_written, ["Un mapa\n\nDescripción generada automáticamente"], ["A generated map"]),
        (wording.is_file_name, ["a b.JPG", "a.png?v=2", r"C:\maps\a", "DSC_0042"], ["A PNG icon", "Route 66"]),
        (wording.is_placeholder_alternative, ["Picture 12.", "GRAFIK", "图片 1"], ["Picture of a heron", "2024", ""]),
        (wording.is_placeholder_title, ["Document1", "Microsoft Word - a", "a.docx"], ["Document retention"]),
        (wording.is_vague_link, ["Click here!", "Read  more…", "こちら"], ["More about parks", ""]),
        (wording.is_raw_url, [" https://example.org/a", "www.example.org"], ["See www.example.org"]),
    ],
)
def test_poor_wording_is_told_from_good(test, poor, fine):
    assert [text for text in poor + fine if test(text)] == poor


@given(st.text(st.characters(), max_size=400))
def test_an_excerpt_is_one_short_printable_line(text):
    line = wording.excerpt(text, 40)
    assert len(line) <= 40
    assert line.replace("\u200c", "").replace("\u200d", "").isprintable()


def test_an_excerpt_keeps_words_whole():
    assert (
        wording.excerpt("Biblio\u00adthek \u0645\u06cc\u200c\u0631\u0648\u062f")
        == "Bibliothek \u0645\u06cc\u200c\u0631\u0648\u062f"
    )
