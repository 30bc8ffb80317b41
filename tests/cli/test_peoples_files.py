"""`preflight fix` replaces and removes only what it wrote, and loses nothing that a person wrote."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import openpyxl
import pytest

from preflight.cli.fixing import copies, sheets
from preflight.cli.fixing.paths import Task
from preflight.cli.fixing.written import NAME, Written
from preflight.fixes.answer_sheets import read_answers
from preflight.fixes.question_sheets import Questionnaire
from preflight.fixes.report import FixReport
from preflight.platform.failures import rejected
from preflight.repair.contract import Question
from tests.cli.test_fix import files_in, fix_json
from tests.docx.builder import PROSE, docx, p

FIRST, SECOND = "q_0123456789abcdef", "q_fedcba9876543210"


def test_an_original_in_the_output_folder_is_kept_and_named(examples, tmp_path):
    (tmp_path / "docs/2025").mkdir(parents=True)
    shutil.copy(examples / "faulty.docx", tmp_path / "docs/report.docx")
    original = shutil.copy(examples / "mended.docx", tmp_path / "docs/2025/report.docx")
    lines, errors = fix_json("docs", "--output-dir", "docs/2025", status=2, cwd=tmp_path)
    assert lines["docs/report.docx"]["failure"]["code"] == "output_exists"
    assert "Skipped docs/2025/report.docx" in errors
    assert original.read_bytes() == (examples / "mended.docx").read_bytes()


def test_a_no_takes_the_copy_with_the_guesses_away(tmp_path):
    (tmp_path / "a.docx").write_bytes(docx(p("1.\tPay"), p("2.\tClean"), p("3.\tLock up"), p(PROSE)))
    lines, _ = fix_json("a.docx", "--output-dir", "out", status=1, cwd=tmp_path)
    assert files_in(tmp_path / "out") == ["a.docx"]
    (tmp_path / "no.csv").write_text(f"id,answer\n{lines['a.docx']['questions'][0]['id']},no\n")
    lines, _ = fix_json("a.docx", "--output-dir", "out", "--answers", "no.csv", status=0, cwd=tmp_path)
    assert ([note["code"] for note in lines["a.docx"]["notes"]], files_in(tmp_path / "out")) == (
        ["old_copy_removed"],
        [],
    )


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def run(out, data, view=None, source="in", failure=None):
    """One run's delivery. Returns the codes of its failure and its notes."""
    task = Task(SimpleNamespace(root=out.parent / source, path="a.pdf", problem=None), out / "a.pdf")
    outcome = FixReport("fixed" if data else "unchanged", data, failure, reading_view=view)
    outcome = copies.deliver(task, outcome, Written(out))
    return [each.code for each in (outcome.failure, *outcome.notes) if each]


@pytest.mark.parametrize("name", ["a.pdf", "a.reading.html"])
def test_what_a_person_edited_is_neither_replaced_nor_removed(out, name):
    assert run(out, b"one", b"view") == run(out, b"two", b"view two") == []
    (out / name).write_bytes(b"edited")
    assert run(out, b"three", b"view three") == ["output_exists"]
    assert sorted(run(out, None)) == ["old_copy_left", "old_copy_removed"]
    assert (files_in(out), (out / name).read_bytes()) == ([name], b"edited")


def test_a_copy_with_no_record_is_taken_on_only_if_it_is_the_same(out):
    (out / "a.pdf").write_bytes(b"one")
    assert run(out, b"two") == ["output_exists"]
    assert run(out, b"one") == run(out, b"two") == []


def test_a_refusal_or_another_source_removes_nothing(out):
    run(out, b"one")
    assert run(out, None, failure=rejected("empty_file", "")) == ["empty_file", "old_copy_left"]
    assert run(out, None, source="elsewhere") == ["old_copy_left"]
    assert run(out, b"two", source="elsewhere") == ["copy_replaced"]


def test_a_run_that_was_interrupted_or_ran_beside_others_blocks_no_later_one(out, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    run(out, b"one")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(copies, "write_whole", interrupted)
        run(out, b"two")
    with (out / NAME).open("a") as record:
        record.write("\n12ab")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: run(out, b"run %d" % n), range(12))) == [[]] * 12


def start(out, path):
    return sheets.Sheets(SimpleNamespace(questions=path, answers=[path] * path.exists()), Written(out))


def finish(started):
    questionnaire = Questionnaire()
    questionnaire.add("a.pdf", [Question(key, "title", "Which title?") for key in (FIRST, SECOND)])
    started.write(questionnaire)


def type_in(path, cell, text):
    book = openpyxl.load_workbook(path)
    book.active[cell] = text
    book.save(path)


def test_an_answer_that_is_saved_during_a_run_is_kept(out, capsys):
    finish(start(out, path := out / "q.xlsx"))
    type_in(path, "E2", "Fees")
    running = start(out, path)
    type_in(path, "E3", "Opening hours")
    finish(running)
    assert [each.text for each in read_answers(path.read_bytes(), "")] == ["Fees", "Opening hours"]
    assert ("keeps 1 answer" in capsys.readouterr().err, files_in(out)) == (True, ["q.xlsx"])


@pytest.mark.parametrize(("cell", "text"), [("L2", "Ask the clerk"), ("F2", "Nearly this"), ("E9", "It has no id")])
def test_a_workbook_that_holds_more_than_answers_is_set_aside(out, cell, text):
    finish(start(out, path := out / "q.xlsx"))
    running = start(out, path)
    type_in(path, cell, text)
    finish(running)
    assert openpyxl.load_workbook(out / "q.earlier-1.xlsx").active[cell].value == text
