"""The files of questions and answers."""

import itertools
import os
import re
from pathlib import Path

from preflight.cli.fixing.flags import Flags
from preflight.cli.fixing.written import Written
from preflight.cli.terminal import UsageError, note
from preflight.cli.writing import require_writable, write_whole
from preflight.engines.common.wording import counted
from preflight.fixes.answer_sheets import Answer, UnusableAnswers, digest_without_answers, merge_answers, read_answers
from preflight.fixes.question_sheets import Questionnaire, as_csv, as_workbook

_WRITERS = {".xlsx": as_workbook, ".csv": as_csv}
_MOST_IDS_NAMED = 5
_SET_ASIDE = re.compile(r"\.earlier-\d+$")


class _SavedAgain(Exception):
    """Someone saved the file while its next version was being made."""


def original_name(path: Path) -> Path:
    """That of the file of questions, for an earlier version that was set aside."""
    return path.with_stem(_SET_ASIDE.sub("", path.stem) or path.stem)


def _bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def _held(path: Path) -> bytes:
    return _bytes_of(path) if path.exists() else b""


def _answers_in(data: bytes, path: Path) -> dict[str, Answer]:
    return merge_answers(read_answers(data, str(path))) if data else {}


def _set_aside(path: Path, data: bytes) -> Path:
    names = (path.with_stem(f"{path.stem}.earlier-{number}") for number in itertools.count(1))
    free = next(name for name in names if not os.path.lexists(name))
    write_whole(free, data)
    return free


class Sheets:
    """Reads and checks all that it can before any file is fixed."""

    def __init__(self, flags: Flags, written: Written) -> None:
        self._path, self._written = flags.questions, written
        try:
            given = (read_answers(_bytes_of(path), str(path)) for path in flags.answers or ())
            self.answers = merge_answers(itertools.chain.from_iterable(given))
        except UnusableAnswers as error:
            raise UsageError(str(error)) from None
        if flags.questions:
            self._require_replaceable(flags.questions)

    def _require_replaceable(self, path: Path) -> None:
        if path.suffix.lower() not in _WRITERS:
            raise UsageError(f"--questions takes a name that ends in {' or '.join(_WRITERS)}.")
        require_writable(path.parent)
        try:
            held = _answers_in(_held(path), path)
        except UnusableAnswers as error:
            raise UsageError(f"--questions would write over a file that it cannot read. {error}") from None
        if held.keys() - self.answers.keys():
            raise UsageError(
                f"{path} holds answers. Add --answers {path} to use and keep them, or choose another name."
            )

    def write(self, questionnaire: Questionnaire) -> None:
        while self._path:
            try:
                with self._written.alone():
                    return self._rewrite(self._path, questionnaire)
            except _SavedAgain:
                continue
            except OSError as error:
                raise UsageError(f"Cannot write {self._path}: {error.strerror}.") from None
        return None

    def _rewrite(self, path: Path, questionnaire: Questionnaire) -> None:
        """With the answers that it holds now, since people go on answering during a long run."""
        before = _held(path)
        try:
            held = _answers_in(before, path)
            only_answered = not before or self._written.knows(path, digest_without_answers(before))
        except UnusableAnswers:
            held, only_answered = {}, False
        data = _WRITERS[path.suffix.lower()](questionnaire.rows({key: each.cells for key, each in held.items()}))
        self._written.add(path, digest_without_answers(data), path)
        if not only_answered:
            note(
                f"{path} was edited outside its answers, or Preflight has no record of writing it. It is kept as "
                f"{_set_aside(path, before)}."
            )

        def still_the_same() -> None:
            if _held(path) != before:
                raise _SavedAgain

        # A link to a shared workbook stays a link.
        write_whole(Path(os.path.realpath(path)), data, last_check=still_the_same)
        if late := sum(key not in self.answers or self.answers[key].text != each.text for key, each in held.items()):
            note(
                f"{path} keeps {counted(late, 'answer')} that this run did not use. Run it again with --answers {path}."
            )

    def report_unknown(self, used: set[str]) -> None:
        """One sheet serves many runs, so an answer for a file outside this one is no error."""
        if unknown := [answer for answer in self.answers.values() if answer.id not in used]:
            named = "; ".join(f"{answer.id[:40]} ({answer.place})" for answer in unknown[:_MOST_IDS_NAMED])
            more = f"; and {len(unknown) - _MOST_IDS_NAMED} more" if len(unknown) > _MOST_IDS_NAMED else ""
            note(
                f"Answers with an unknown id were not used: {named}{more}. No file here has that question: the id "
                "is mistyped, or its file has changed, is already fixed or is not in this run."
            )
