"""The questions go out as a sheet, and come back as spreadsheets save it."""

import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from preflight.fixes.answer_sheets import UnusableAnswers, merge_answers, read_answers
from preflight.fixes.question_sheets import Questionnaire, as_csv, as_workbook
from preflight.repair.contract import Question
from preflight.repair.thumbnails import thumbnail

FIRST, SECOND = "q_0123456789abcdef", "q_fedcba9876543210"
TEXT = "Café “Süd”; open 9–5, €3"


def answers(data):
    return {key: answer.text for key, answer in merge_answers(read_answers(data, "sheet")).items()}


def workbook(*rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes for the team"])
    sheet = book.create_sheet("Mine")
    for row in rows:
        sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv_as_it_is_exported(encoding, delimiter):
    out = io.StringIO()
    rows = [[f"sep={delimiter}"], [], ["Answer ", "kind", " ID"], [TEXT, "title", FIRST.upper()], ["", "title", SECOND]]
    csv.writer(out, delimiter=delimiter).writerows(rows)
    assert answers(out.getvalue().encode(encoding)) == {FIRST: TEXT}


def test_a_workbook_as_it_is_edited():
    rows = [("Our answers",), ("id", "answer"), (FIRST, 2027), (), (SECOND, " Decorative. "), (FIRST, "2027")]
    assert answers(workbook(*rows)) == {FIRST: "2027", SECOND: "decorative"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"id,answer\n{FIRST},A crest\n{FIRST},A shield\n".encode(), "conflicting answers.*row 2.*row 3"),
        (f"id,text\n{FIRST},A crest\n".encode(), "“id” and “answer”"),
        (b"id,answer\n,A crest\n", "row 2.* has no id"),
        (f"id,answer\n{FIRST},A crest, in blue\n".encode(), "quotes around it"),
        (f'id,answer\n{FIRST},"A crest\n{SECOND},A map\n'.encode(), "never closed"),
        (f"id,answer\n{FIRST},#NAME?\n".encode(), "date or a formula"),
        (workbook(("id", "answer"), (FIRST, datetime.date(2027, 3, 1))), "sheet Mine, row 2 for a date"),
        (workbook(("id", "answer"))[:300], "not a workbook that can be read"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 old", "Save it as .xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_place(data, message):
    with pytest.raises(UnusableAnswers, match=message):
        answers(data)


@given(
    st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=20), st.sampled_from(["", "=", "-"])
)
def test_any_answer_survives_both_formats(text, start):
    text = f"{start}x{text}"
    rows = Questionnaire().rows({FIRST: {"id": FIRST, "answer": text}})
    assert answers(as_csv(rows)) == answers(as_workbook(rows)) == {FIRST: text}


def test_a_picture_is_asked_once_and_shown_in_its_row_and_text_stays_text():
    logo = Question(SECOND, "alt_text", "What is it?", picture=thumbnail(Image.new("RGB", (900, 300))))
    questionnaire = Questionnaire()
    questionnaire.add("first.pdf", [Question(FIRST, "title", "Which title?", suggestion="=HYPERLINK(1)")])
    for number in range(400):
        questionnaire.add(f"{number}.pdf", [logo])
    sheet = openpyxl.load_workbook(io.BytesIO(as_workbook(questionnaire.rows({})))).active
    names, *rows = sheet.iter_rows(values_only=True)
    shared, own = (dict(zip(names, row, strict=True)) for row in rows)
    assert (shared["id"], shared["files"], own["answer"]) == (SECOND, "400", None)
    assert [image.anchor._from.row for image in sheet._images] == [1]
    assert sheet.cell(3, names.index("suggestion") + 1).data_type == "s"
    assert b",'=HYPERLINK(1)," in as_csv(questionnaire.rows({}))


def saved(answer, encoding):
    return f"id;prompt;answer\r\nq_0123456789abcdef;What does the picture show?;{answer}\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("answer", "encoding"),
    [
        ("Χάρτης της πόλης με το δημαρχείο", "cp1253"),
        ("año", "cp1252"),
        ("Café", "mac_roman"),
        ("A portrait of Dvořák", "cp1250"),
        ("Карта города с отмеченной ратушей", "cp1251"),
        ("市役所の場所を示す地図です", "cp932"),
    ],
)
def test_a_code_page_is_never_guessed(answer, encoding):
    with pytest.raises(UnusableAnswers, match=r"a.csv is not in UTF-8 \(line 2\).*workbook.*CSV UTF-8"):
        read_answers(saved(answer, encoding), "a.csv")
    assert [each.text for each in read_answers(saved(answer, "utf-8-sig"), "a.csv")] == [answer]
