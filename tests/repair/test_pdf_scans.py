"""Scans, through the command, the sandbox and the readers themselves."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pikepdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.rules.pictures import scanned_page
from preflight.repair.pdf.ocr import languages, tesseract
from preflight.repair.pdf.ocr.records import TextLine, Word
from preflight.repair.pdf.ocr.separators import settle_separators
from tests.conftest import ROOT, unavailable
from tests.pdf.builder import Draft
from tests.repair.scanning import as_pdf, printed, tilted, under_seal
from tests.repair.untagged import STORY, Untagged

GERMAN = (
    "Die meisten Arbeiten übernehmen Betriebe aus der Gegend, und die Fähre",
    "fährt während der Bauzeit öfter über den Fluss als früher.",
)
FORM = (
    "This deed is made on the ____________ day of ______________ between the",
    "township and the buyer who is named below.",
)
TICKS = ("• Say which of these is true", "☐ I own the property", "☒ I rent the property", "☒ I agree to the terms")
RUSSIAN = (
    "Совет города собрался в понедельник, чтобы обсудить",
    "план ремонта старой набережной и дорожек вдоль неё.",
    "Большую часть работ выполнят местные предприятия,",
    "а паром будет ходить чаще, чем раньше, до конца года.",
)


@dataclass
class Fixed:
    source: bytes
    report: dict
    data: bytes

    def __post_init__(self):
        self.notes = {note["code"]: note["message"] for note in self.report["notes"]}
        self.structure = read_document(pikepdf.open(io.BytesIO(self.data)), self.data).structure
        self.tags = [(each.role, self.structure.text_of(each, 1000)) for each in self.structure.top[0].children]
        self.text = " ".join(text for _, text in self.tags)

    def questions(self, kind):
        return [question for question in self.report["questions"] if question["kind"] == kind]


def fix(folder, sources, *options, **environment):
    for name, data in sources.items():
        (folder / f"{name}.pdf").write_bytes(data)
    command = [Path(sys.executable).with_name("preflight"), "fix", *(f"{name}.pdf" for name in sources), *options]
    environment = os.environ | {"PREFLIGHT_CACHE_DIR": folder / "cache", "XDG_CACHE_HOME": folder / "xdg"} | environment
    done = subprocess.run(
        [*command, "--output-dir", "out", "--format", "json"], cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode < 2, done.stderr
    reports = zip(sources.items(), map(json.loads, done.stdout.splitlines()), strict=True)
    return {name: Fixed(data, each, (folder / f"out/{name}.pdf").read_bytes()) for (name, data), each in reports}


def findings(data):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        return [fault.message for fault in scanned_page.judge(read_document(pdf, data))]


def pasted():
    page = Untagged()
    page.title("Letters received")
    page.write("The clerk read out the following letter from the harbour master, which came in March.")
    page.y = 440
    page.write("The board thanked him, and agreed to answer within the month.")
    with pikepdf.open(io.BytesIO(page.save())) as pdf, pikepdf.open(io.BytesIO(as_pdf(tilted(printed(), 2)))) as scan:
        pdf.pages[0].add_overlay(scan.pages[0], pikepdf.Rectangle(70, 470, 520, 670))
        pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def with_copiers_text():
    page = Untagged()
    page.page.MediaBox = [50, 580, 500, 770]
    page.title("Harbour rep0rt")
    for _ in range(2):
        page.write(*(line.replace("a", "~") for line in STORY))
    with pikepdf.open(io.BytesIO(page.save())) as pdf, pikepdf.open(io.BytesIO(as_pdf(printed()))) as scan:
        pdf.pages[0].contents_add(b"3 Tr\n", prepend=True)
        pdf.pages[0].add_underlay(scan.pages[0])
        pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def appended():
    page = Draft()
    page.block("H1", "Minutes", size=18, style="Bold")
    with pikepdf.open(io.BytesIO(page.save())) as pdf, pikepdf.open(io.BytesIO(as_pdf(tilted(printed(), 3)))) as scan:
        pdf.pages.extend(scan.pages)
        pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def form():
    picture = printed(FORM, STORY, title="Paying for gravel")
    ImageDraw.Draw(picture).line((60, 134, 470, 134), fill=0, width=3)
    return as_pdf(picture)


def ticked():
    picture, font = Image.new("L", (900, 330), 255), ImageFont.truetype("DejaVuSans.ttf", 30)
    pen = ImageDraw.Draw(picture)
    for row, line in enumerate(TICKS):
        pen.text((90, 40 + 60 * row), line[0], font=font)
        pen.text((140, 40 + 60 * row), line[2:], font=font)
    return as_pdf(picture)


def specked():
    picture, font = Image.new("L", (900, 520), 255), ImageFont.truetype("DejaVuSans.ttf", 30)
    pen, names = ImageDraw.Draw(picture), ("Fund", "General", "Roads", "Library", "Parks", "Water", "Sewer")
    for row, amount in enumerate(("Balance", "1,204.50", "452.75", "15:86", "90.20", "7,031.64", "318.09")):
        pen.text((90, 70 + 60 * row), names[row], font=font, anchor="ls")
        pen.text((800, 70 + 60 * row), amount, font=font, anchor="rs")
    return as_pdf(picture)


def smudged():
    picture = printed(STORY, ["The fee is $1,386.50 a year."])
    box = (215, 275, 325, 325)
    picture.paste(picture.crop(box).filter(ImageFilter.GaussianBlur(3.6)), box)
    return as_pdf(picture)


def scrawled():
    picture, random = Image.new("L", (1000, 500), 255), Random(1)
    pen = ImageDraw.Draw(picture)
    for y in range(60, 460, 55):
        for x in range(60, 900, 13):
            points = [(x + random.randrange(12), y + random.randrange(22)) for _ in range(5)]
            pen.line(points, fill=0 if x % 7 else 255, width=2)
    return as_pdf(picture)


def russian(language=None):
    picture, font = Image.new("L", (1150, 480), 255), ImageFont.truetype("DejaVuSans.ttf", 32)
    ImageDraw.Draw(picture).multiline_text((60, 50), "\n".join(RUSSIAN * 2), font=font, spacing=14)
    return as_pdf(picture, language)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("scans")


@pytest.fixture(scope="module")
def fixed(folder):
    """With no Tesseract, as a new user has it."""
    cases = ("skewed-scan", "stamped-scan", "outlined-text", "scan-blacked-out")
    sources = {name: (ROOT / f"tests/cases/{name}.pdf").read_bytes() for name in cases} | {
        "sideways": as_pdf(tilted(printed(), 93)),
        "upside-down": as_pdf(tilted(printed(GERMAN, title="Bericht"), 180)),
        "pasted": pasted(),
        "copied": with_copiers_text(),
        "appended": appended(),
        "form": form(),
        "ticked": ticked(),
        "smudged": smudged(),
        "specked": specked(),
        "scrawled": scrawled(),
        "russian": russian("ru"),
        "blank": as_pdf(Image.new("L", (400, 400), 250)),
        "seal": under_seal(3),
        "seal-again": under_seal(3, 1.5),
        "other-seal": under_seal(4),
    }
    return fix(folder, sources, PATH=folder)


def test_amounts_stay_in_their_rows_on_a_tilted_page(fixed):
    scan = fixed["skewed-scan"]
    rows = [[scan.structure.text_of(cell) for cell in row.children] for row in scan.structure.by_role["TR"]]
    assert [len(row) for row in rows] == [3] * 8
    assert rows[1] == ["General Fund at Fernwick Savings Bank", "11,111.25", "1.15"]


def test_the_invisible_words_lie_on_their_tilted_pictures_and_the_page_looks_the_same(fixed):
    scan = fixed["skewed-scan"]
    before, after = (pypdfium2.PdfDocument(data)[0] for data in (scan.source, scan.data))
    picture, text = before.render(grayscale=True).to_numpy(), after.get_textpage()
    assert (picture == after.render(grayscale=True).to_numpy()).all()
    for left, bottom, right, top in map(text.get_rect, range(text.count_rects())):
        picture[max(792 - round(top) - 2, 0) : 792 - round(bottom) + 2, round(left) - 2 : round(right) + 2] = 255
    assert picture.min() > 128


def test_a_scan_on_its_side_or_upside_down_is_turned(fixed):
    assert fixed["sideways"].tags == [("H1", "Harbour report"), *[("P", " ".join(STORY))] * 2]
    assert fixed["upside-down"].tags[1] == ("P", " ".join(GERMAN))


@pytest.mark.parametrize(
    ("name", "finding", "words"),
    [
        ("stamped-scan", "with no text layer", "meets on the first Monday"),
        ("outlined-text", "Shapes draw", "meets on the first Monday"),
        ("pasted", "A picture shows", f"came in March. Harbour report {STORY[0]}"),
        ("copied", "look misread", f"Harbour report {STORY[0]}"),
    ],
)
def test_writing_that_is_no_good_text_is_reported_and_recognized(fixed, name, finding, words):
    [message] = findings(fixed[name].source)
    assert finding in message and findings(fixed[name].data) == []
    assert words in fixed[name].text and "~" not in fixed[name].text and not fixed[name].structure.by_role["Figure"]


def test_a_copiers_text_that_is_superseded_is_not_found_as_well(fixed):
    text = subprocess.run(["pdftotext", "-", "-"], input=fixed["copied"].data, capture_output=True, check=True).stdout
    assert " ".join(text.decode().split()) == " ".join(["Harbour report", *STORY * 2])


def test_a_scan_in_a_file_that_has_tags_joins_them(fixed):
    assert [text for _, text in fixed["appended"].tags] == ["Minutes", "Harbour report", *[" ".join(STORY)] * 2]


def test_a_sentence_goes_on_after_a_blank_and_underlined_letters_keep_their_tails(fixed):
    assert "made on the day of between the township" in fixed["form"].text
    assert fixed["form"].tags[0] == ("H1", "Paying for gravel")


def test_bullets_and_ticked_boxes_are_read(fixed):
    assert fixed["ticked"].text == " ".join(TICKS)


def test_a_typed_stamp_is_not_recognized_as_well(fixed):
    text = pypdfium2.PdfDocument(fixed["stamped-scan"].data)[0].get_textpage().get_text_range()
    assert text.count("Filed") == 1


def test_nothing_under_a_black_annotation_is_recognized(fixed):
    scan = fixed["scan-blacked-out"]
    with pikepdf.open(io.BytesIO(scan.source)) as pdf:
        covered = [float(edge) for edge in pdf.pages[0].Annots[0].Rect]
    text = pypdfium2.PdfDocument(scan.data)[0].get_textpage()
    assert "first Monday" in text.get_text_range() and not text.get_text_bounded(*covered).strip()


def test_a_seal_is_a_figure_that_is_asked_about_once_though_its_scans_differ(fixed):
    assert [role for role, _ in fixed["seal"].tags] == ["Figure", "H1", "P"]
    [first], [again], [other] = (fixed[name].questions("alt_text") for name in ("seal", "seal-again", "other-seal"))
    assert first["id"] == again["id"] != other["id"]


def test_clean_and_blank_scans_raise_no_doubt(fixed):
    assert not [each for name in ("skewed-scan", "sideways", "blank") for each in fixed[name].questions("check")]
    assert fixed["blank"].tags == []


def test_doubts_take_the_right_figure_and_a_transcript_and_nothing_is_recognized_twice(fixed, folder):
    [figure], [page] = fixed["smudged"].questions("check"), fixed["scrawled"].questions("check")
    assert "could not be read" in page["reason"] and fixed["scrawled"].tags == [("Figure", "")]
    assert not fixed["scrawled"].questions("alt_text")
    with (folder / "answers.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "answer"), (figure["id"], "$1,386.50"), (page["id"], "Dear clerk, no.")])
    # A reader that cannot be imported shows that none is needed.
    (folder / "broken").mkdir()
    (folder / "broken/onnxruntime.py").write_text("raise ImportError")
    sources = {name: fixed[name].source for name in ("smudged", "scrawled")}
    again = fix(folder, sources, "--answers", "answers.csv", PATH=folder, PYTHONPATH=folder / "broken")
    assert [each.actual_text for each in again["smudged"].structure.by_role["Span"]] == ["$1,386.50"]
    assert [each.alt for each in again["scrawled"].structure.by_role["Figure"]] == ["Dear clerk, no."]
    assert not again["smudged"].questions("check") + again["scrawled"].questions("check")


def test_an_amount_that_is_unlike_its_column_is_asked_about(fixed):
    doubts = fixed["specked"].questions("check")
    assert [each["reading"] for each in doubts if each["takes_text"]] == ["15:86"]


@pytest.mark.parametrize(
    ("column", "read", "settled", "is_doubted"),
    [
        ("12,400", "15.347", "15,347", True),
        ("12,400", "5.633,313", "5,633,313", False),
        ("8,060.94", "$1,065:73", "$1,065.73", False),
        ("8.060,94", "1.065,73", "1.065,73", False),
        ("445", ".445", ".445", True),
        ("1.250", "1.609", "1.609", False),
        ("10:30", "11:45", "11:45", False),
    ],
)
def test_its_column_tells_an_amounts_commas_from_its_full_stops(column, read, settled, is_doubted):
    words = [Word(text, 100, 150, 1.0) for text in (read, *[column] * 5)]
    settle_separators([TextLine([word], 20 * row, 10) for row, word in enumerate(words)])
    assert (words[0].text, words[0].doubtful) == (settled, is_doubted)


def test_the_reader_keeps_no_record_of_its_use_for_its_maker(fixed, folder):
    assert not (folder / "xdg").exists()


def test_a_script_that_needs_tesseract_gets_no_gibberish_without_it(fixed):
    assert "tesseract-ocr-rus" in fixed["russian"].notes["ocr_language_missing"]
    assert fixed["russian"].tags == [("Figure", "")] and fixed["russian"].questions("check")


def test_another_script_is_read_by_tesseract_though_the_file_names_no_language(tmp_path):
    if "rus" not in tesseract.installed_data():
        unavailable("Tesseract's Russian data is not installed.")
    assert RUSSIAN[0] in fix(tmp_path, {"russian": russian()})["russian"].text


def test_a_broken_tesseract_is_not_taken_for_a_blank_page(tmp_path):
    (tmp_path / "tesseract").write_text(f'#!{shutil.which("sh")}\n[ "$1" = --list-langs ] && printf "List\\nrus\\n"\n')
    (tmp_path / "tesseract").chmod(0o755)
    scan = fix(tmp_path, {"russian": russian("ru")}, PATH=tmp_path)["russian"]
    assert "ended with status 1" in scan.notes["ocr_failed"] and scan.tags == [("Figure", "")]


@pytest.mark.parametrize(
    ("language", "data"), [("mr", "mar"), ("sr", "srp"), ("sr-Latn-RS", None), ("uz-Cyrl", "uzb_cyrl"), ("de", None)]
)
def test_a_language_gets_the_reader_of_its_script(language, data):
    assert languages.data_for(language) == data


@pytest.mark.parametrize("reader", ["repair.pdf.ocr.reading", "pipeline.pictures.recognizing"])
def test_opencvs_threads_are_off_before_anything_is_read(reader):
    """Turning them off while a page is being read can end the whole process."""
    program = f"import cv2; cv2.setNumThreads(4); import preflight.{reader}; print(cv2.getNumThreads())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
