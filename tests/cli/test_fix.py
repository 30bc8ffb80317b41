import csv
import json
import resource
import shutil
import signal
import subprocess
import sys

import openpyxl
from pikepdf import Dictionary, Name

from preflight.cli.fixing.written import NAME
from tests.fixes.notice import notice as untagged_notice
from tests.harness.processes import COMMAND, environment, preflight
from tests.pdf.builder import PROSE, Draft
from tests.repair.doubting import REASON, doubted


def fix_json(*arguments, status, cwd):
    done = preflight("fix", *arguments, "--format", "json", cwd=cwd)
    assert done.returncode == status, done.stderr
    return {line["target"]: line for line in map(json.loads, done.stdout.splitlines())}, done.stderr


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file() and path.name != NAME
    )


def test_a_folder_is_fixed_asked_about_and_fixed_again_from_one_workbook(examples, tmp_path):
    for name in ("a/notice.pdf", "b/notice.pdf", "b/page.html", "sound.pdf"):
        (path := tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
        shutil.copy(examples / (f"faulty{path.suffix}" if "/" in name else "mended.pdf"), path)
    command = ("in", "--output-dir", "in/out", "--questions", "in/q.xlsx")
    lines, _ = fix_json(*command, status=1, cwd=tmp_path)
    notice = lines["in/a/notice.pdf"]
    assert [line["status"] for line in lines.values()] == ["unchanged", "fixed", "fixed"]
    assert files_in(tmp_path / "in/out") == ["a/notice.pdf", "b/notice.pdf"]
    assert notice["after"]["risk_score"] < notice["before"]["risk_score"]
    assert (tmp_path / "in/a/notice.pdf").read_bytes() == (examples / "faulty.pdf").read_bytes()

    book = openpyxl.load_workbook(tmp_path / "in/q.xlsx")
    rows = list(book.active.iter_rows(min_row=2))
    assert [row[0].value for row in rows] and {row[0].value for row in rows} == {q["id"] for q in notice["questions"]}
    for row in rows:
        row[4].value = {"confirm": "yes", "language": "en"}.get(row[1].value, "Opening hours of the library")
    book.save(tmp_path / "in/q.xlsx")
    assert "holds answers" in preflight("fix", *command, cwd=tmp_path).stderr
    flags = ("--answers", "in/q.xlsx", "--fix-contrast", "--embed-fonts", "--declare-pdfua")
    lines, _ = fix_json(*command, *flags, status=0, cwd=tmp_path)
    assert len(lines) == 3 and "answered" in {change["basis"] for change in lines["in/a/notice.pdf"]["changes"]}
    assert all(row[4] for row in openpyxl.load_workbook(tmp_path / "in/q.xlsx").active.values)
    assert preflight("scan", "in/out", "--profile", "pdfua-1", "--block-on", "minor", cwd=tmp_path).returncode == 0


def test_text_says_what_changed_and_what_is_left(examples, tmp_path):
    (tmp_path / "answers.csv").write_text("id,answer\nq_nothing,A crest\n")
    flags = ("--output-dir", "out", "--answers", "answers.csv", "--questions", "q.csv", "--reading-view")
    done = preflight("fix", examples / "faulty.pdf", *flags, cwd=tmp_path)
    assert done.returncode == 1
    for words in ("fixed as out/faulty.pdf", " before, ", "Changed:", "Add --fix-contrast.", "--answers q.csv"):
        assert words in done.stdout
    assert "unknown id were not used: q_nothing (answers.csv, row 2)" in done.stderr
    assert "alt_text" in {row["kind"] for row in csv.DictReader((tmp_path / "q.csv").open(encoding="utf-8-sig"))}
    assert files_in(tmp_path / "out") == ["faulty.pdf", "faulty.reading.html"]


def test_refused_files_get_their_reason_and_the_others_go_on(examples, tmp_path):
    signed = Draft()
    signed.field(FT=Name.Sig, V=Dictionary(ByteRange=[0, 1, 2, 3]))
    (tmp_path / "signed.pdf").write_bytes(signed.save())
    (tmp_path / "empty.pdf").touch()
    targets = ("signed.pdf", "empty.pdf", "nothing.pdf", examples / "faulty.html", examples / "faulty.pdf")
    lines, errors = fix_json(*targets, "--output-dir", "out", status=2, cwd=tmp_path)
    codes = [(line["failure"] or {}).get("code") for line in lines.values()]
    assert codes == ["signed_document", "empty_file", "fetch_failed", "not_fixable", None]
    assert "--break-signatures" in errors and files_in(tmp_path / "out") == ["faulty.pdf"]


def test_a_source_is_never_written_over(examples, tmp_path):
    shutil.copy(examples / "faulty.pdf", tmp_path)
    (tmp_path / "link").symlink_to(tmp_path)
    done = preflight("fix", "faulty.pdf", "--output-dir", "link", cwd=tmp_path)
    assert (done.returncode, "would replace the source" in done.stderr) == (2, True)


def test_pdfua_is_not_declared_where_a_check_still_fails_and_a_harmful_fix_is_left_out(tmp_path):
    draft = Draft()
    draft.show(Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.GillSans), "41")
    for _ in range(21):
        draft.heading("Late opening")
        draft.block("P", PROSE[0])
        draft.new_page()
    (tmp_path / "long.pdf").write_bytes(draft.save())
    # Under PDF/UA-2, a bookmark that leads to a page and not to a tag is a fault.
    lines, _ = fix_json(
        "long.pdf", "--output-dir", "out", "--declare-pdfua", "--profile", "pdfua-2", status=1, cwd=tmp_path
    )
    left_out, not_declared = (note["message"] for note in lines["long.pdf"]["notes"])
    assert "pdf.bookmarks was left out" in left_out and "still fail: pdf.font-embedded" in not_declared
    assert [change["summary"] for change in lines["long.pdf"]["changes"]] == [
        "Removed a claim of PDF/UA-1 that does not hold yet."
    ]


def test_a_write_that_runs_out_of_room_leaves_the_earlier_copy(examples, tmp_path):
    preflight("fix", examples / "faulty.pdf", "--output-dir", tmp_path, "--fix-contrast")
    earlier = (tmp_path / "faulty.pdf").read_bytes()
    done = subprocess.run(
        [*COMMAND, "fix", examples / "faulty.pdf", "--output-dir", tmp_path],
        env=environment(PYTHONDONTWRITEBYTECODE=1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Cannot write" in done.stdout) == (2, True)
    assert (files_in(tmp_path), (tmp_path / "faulty.pdf").read_bytes()) == (["faulty.pdf"], earlier)


def test_a_process_that_dies_in_the_middle_of_a_write_leaves_nothing(tmp_path):
    # The kernel ends it, with no chance to clean up, as soon as the file passes the limit.
    script = """if True:
        import pathlib, resource, signal, sys
        from preflight.cli.writing import write_whole
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        write_whole(pathlib.Path(sys.argv[1]), bytes(9000))"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "copy.pdf"]).returncode == -signal.SIGXFSZ
    assert files_in(tmp_path) == []


def test_doubts_are_answered_in_the_sheet_and_never_pass_under_an_older_profile(tmp_path):
    (tmp_path / "fees.pdf").write_bytes(doubted())
    older = preflight("scan", "fees.pdf", "--profile", "wcag-2.2-aa@1.1.0", cwd=tmp_path)
    assert older.returncode != 0 and "doubted how this file reads on page 1" in " ".join(older.stdout.split())
    command = ("fees.pdf", "--output-dir", "out", "--questions", "q.csv")
    assert f"Check page 1: {REASON}" in preflight("fix", *command, cwd=tmp_path).stdout
    amount, table = csv.DictReader((tmp_path / "q.csv").open(encoding="utf-8-sig"))
    assert (amount["kind"], amount["reading"]) == ("check", "527,000")
    (tmp_path / "a.csv").write_text(f"id,answer\n{amount['id']},2000\n{table['id']},Berth is a header\n")
    line = fix_json(*command, "--answers", "a.csv", status=1, cwd=tmp_path)[0]["fees.pdf"]
    assert [(each["id"], each["reading"]) for each in line["questions"]] == [(table["id"], table["reading"])]
    assert [each["code"] for each in line["notes"]] == ["answer_not_used"]


def test_a_file_is_tagged_under_a_profile_that_has_no_rule_for_guesses(tmp_path):
    (tmp_path / "notice.pdf").write_bytes(untagged_notice())
    lines, _ = fix_json("notice.pdf", "--output-dir", "out", "--profile", "wcag-2.2-aa@1.0.0", status=1, cwd=tmp_path)
    assert "pdf.tagged" in {change["rule_id"] for change in lines["notice.pdf"]["changes"]}
