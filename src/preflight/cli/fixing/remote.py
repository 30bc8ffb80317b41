"""Fixes through a server."""

import threading
from itertools import islice
from pathlib import Path
from typing import cast

from preflight.cli.fixing.downloads import content_of
from preflight.cli.fixing.flags import Flags
from preflight.cli.scanning.options import Options
from preflight.cli.scanning.remote import connect
from preflight.cli.scanning.targets import Target, for_upload
from preflight.cli.terminal import UsageError
from preflight.client import ApiError, PreflightError, UploadRejected
from preflight.fixes.records import FixRecord
from preflight.fixes.report import FixReport
from preflight.platform.failures import ScanFailure, cancelled, rejected
from preflight.platform.progress import report_pages
from preflight.repair.checks import UnfitAnswer
from preflight.repair.contract import NO_WEB_VERSION, Note, Question
from preflight.repair.fixers import FIXERS
from preflight.repair.objections import objection_to
from preflight.standards.rules import AssetType

_OPTIONS = ("retag", "embed_fonts", "fix_contrast", "break_signatures", "declare_pdfua")
_ANSWERS_AT_ONCE = 100


class RemoteFixer:
    def __init__(self, flags: Flags, options: Options, answers: dict[str, str]) -> None:
        if flags.reading_view:
            raise UsageError("--reading-view works without --server only. The server's console shows the tags.")
        self._flags, self._profiles, self._answers = flags, options.policy.profiles, answers
        self._client = connect(options.flags)

    def close(self) -> None:
        self._client.close()

    def fix(self, target: Target, stop: threading.Event) -> FixReport:
        try:
            unfit: dict[str, Note] = {}
            return self._outcome(self._answered(target, stop, unfit), unfit)
        except (UploadRejected, ApiError) as error:
            raise rejected(error.code, str(error)) from error
        except PreflightError as error:
            raise ScanFailure("engine_failed", "service_unavailable", str(error)) from error

    def _answered(self, target: Target, stop: threading.Event, unfit: dict[str, Note]) -> FixRecord:
        """An answer may bring up new questions, which the sheet may answer too."""
        fixes, unsent = self._client.fixes, dict(self._answers)

        def follow(record: FixRecord) -> None:
            if stop.is_set():
                fixes.delete(record)
                raise cancelled()
            if pages := record.progress:
                report_pages(pages.activity, pages.pages_done, pages.pages)

        upload = self._client.upload(for_upload(content_of(target, stop), target.path), Path(target.path).name)
        options = {name: getattr(self._flags, name) for name in _OPTIONS}
        record = fixes.create({"upload_id": upload.id}, self._profiles, **options)
        while not (record := fixes.wait(record, on_progress=follow)).failure:
            questions = list(fixes.questions(record))
            for each in [*questions, *(fixes.questions(record, answered=True) if unsent else ())]:
                # The server would refuse the other answers with it.
                asked_as = Question(each.id, each.kind, "", rule_id=each.rule_id, takes_text=each.takes_text)
                if each.id in unsent and (reason := objection_to(asked_as, unsent[each.id])):
                    unfit[each.id] = UnfitAnswer(reason).note(each.id, each.location.page_number)
                    del unsent[each.id]
            asked = dict.fromkeys([*(each.id for each in questions), *record.answered])
            if not (due := [key for key in asked if key in unsent]):
                return record
            keys = iter(due)
            while batch := {key: unsent.pop(key) for key in islice(keys, _ANSWERS_AT_ONCE)}:
                fixes.answer(record, batch)
        raise rejected(record.failure.code, record.failure.message)

    def _outcome(self, record: FixRecord, unfit: dict[str, Note]) -> FixReport:
        fixes, is_fixed = self._client.fixes, record.status == "fixed"
        questions = [
            Question(
                each.id,
                each.kind,
                each.prompt,
                each.location,
                each.suggestion,
                each.rule_id,
                each.nearby_text,
                fixes.picture(each) if self._flags.pictures else None,
                each.reason,
                each.reading,
                each.takes_text,
                each.other_places,
                each.why_no_picture,
                each.guesses,
            )
            for each in fixes.questions(record)
        ]
        web_version, notes = None, [*record.notes, *unfit.values()]
        try:
            web_version = fixes.html(record) if self._flags.html and FIXERS[record.asset_type].web_version else None
        except ApiError as error:
            notes.append(Note(NO_WEB_VERSION, f"No web version was written. {error.message}"))
        return FixReport(
            "fixed" if is_fixed else "unchanged",
            fixes.file(record) if is_fixed else None,
            changes=record.changes,
            questions=questions,
            notes=notes,
            answered=[*record.answered, *unfit],
            before=record.before,
            after=record.after,
            asset_type=cast("AssetType", record.asset_type),
            web_version=web_version,
        )
