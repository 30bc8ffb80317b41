"""The files of questions and answers."""

from pathlib import Path

from preflight.cli.fixing.flags import Flags
from preflight.cli.terminal import UsageError, note
from preflight.cli.writing import require_writable, write_whole
from preflight.fixes.answers import Answer, UnusableAnswers, merge_answers, read_answers
from preflight.fixes.questions import Questionnaire, as_csv, as_workbook

_WRITERS = {".xlsx": as_workbook, ".csv": as_csv}
_MOST_IDS_NAMED = 5


def _read(path: Path) -> list[Answer]:
    try:
        return read_answers(path.read_bytes(), str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


class Sheets:
    """Reads and checks all that it can before any file is fixed."""

    def __init__(self, flags: Flags) -> None:
        self._path = flags.questions
        try:
            self.answers = merge_answers(answer for path in flags.answers or () for answer in _read(path))
        except UnusableAnswers as error:
            raise UsageError(str(error)) from None
        self._kept = self._answers_in_place(flags.questions) if flags.questions else []

    def _answers_in_place(self, path: Path) -> list[Answer]:
        """Those that the file of questions already holds. They are written again with the new questions."""
        if path.suffix.lower() not in _WRITERS:
            raise UsageError(f"--questions takes a name that ends in {' or '.join(_WRITERS)}.")
        require_writable(path.parent)
        try:
            held = _read(path) if path.exists() and path.stat().st_size else []
        except UnusableAnswers as error:
            raise UsageError(f"--questions would write over a file that it cannot read. {error}") from None
        if any(answer.id not in self.answers for answer in held):
            raise UsageError(
                f"{path} holds answers. Add --answers {path} to use and keep them, or choose another name."
            )
        return held

    def write(self, questionnaire: Questionnaire) -> None:
        if self._path:
            rows = questionnaire.rows({answer.id: answer.cells for answer in self._kept})
            try:
                write_whole(self._path, _WRITERS[self._path.suffix.lower()](rows))
            except OSError as error:
                raise UsageError(f"Cannot write {self._path}: {error.strerror}.") from None

    def report_unknown(self, used: set[str]) -> None:
        """One sheet serves many runs, so an answer for a file outside this one is no error."""
        if unknown := [answer for answer in self.answers.values() if answer.id not in used]:
            named = "; ".join(f"{answer.id[:40]} ({answer.place})" for answer in unknown[:_MOST_IDS_NAMED])
            more = f"; and {len(unknown) - _MOST_IDS_NAMED} more" if len(unknown) > _MOST_IDS_NAMED else ""
            note(
                f"Answers with an unknown id were not used: {named}{more}. No file here has that question: the id "
                "is mistyped, or its file has changed, is already fixed or is not in this run."
            )
