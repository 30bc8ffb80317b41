"""The client's calls about fixes."""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from preflight.client.errors import VerificationError, WaitTimeout
from preflight.client.session import Session
from preflight.client.transport import Transport
from preflight.fixes.records import OPEN, FixRecord, QuestionRecord
from preflight.standards.selectors import with_version

Fix = FixRecord | str
# The `headers`, `cookies`, `login` or `storage_state` of a site's scan.
SignIn = Mapping[str, Any] | None
_LONGEST_PAUSE_SECONDS = 5
_WEB_VERSION_SECONDS = 1800  # It is made when it is asked for.


class Fixes:
    """`Client.fixes`. Keyword arguments are a fix's options, such as `retag=True`."""

    def __init__(self, client: Session, transport: Transport) -> None:
        self._client = client
        self._transport = transport

    def create(
        self, source: Mapping[str, str], profiles: Sequence[str] = (), *, sign_in: SignIn = None, **options: bool
    ) -> FixRecord:
        """Returns at once. `source` has `upload_id`, or `scan_id` and `page_id`."""
        body = {"project_id": self._client.me.project_id, "environment": self._client.environment, **source}
        return msgspec.convert(
            self._client.request("POST", "/v1/fixes", body | how_to_fix(profiles, options, sign_in)), FixRecord
        )

    def create_all(
        self, scan_id: str, profiles: Sequence[str] = (), *, sign_in: SignIn = None, **options: bool
    ) -> list[FixRecord]:
        """For each document of a site's scan."""
        made = self._client.request(
            "POST", f"/v1/scans/{quote(scan_id, safe='')}/fixes", how_to_fix(profiles, options, sign_in)
        )
        return msgspec.convert(made["data"], list[FixRecord])

    def all(self, scan_id: str | None = None) -> Iterator[FixRecord]:
        return (msgspec.convert(each, FixRecord) for each in self._client.iterate("/v1/fixes", scan_id=scan_id))

    def get(self, fix: Fix) -> FixRecord:
        return msgspec.convert(self._client.request("GET", _path(fix)), FixRecord)

    def wait(
        self, fix: Fix, *, timeout: float | None = None, on_progress: Callable[[FixRecord], None] | None = None
    ) -> FixRecord:
        """Until it is fixed, unchanged or refused."""
        give_up_at, pause = time.monotonic() + (float("inf") if timeout is None else timeout), 0.1
        while (current := self.get(fix)).status in OPEN:
            if (left := give_up_at - time.monotonic()) <= 0:
                raise WaitTimeout(f"{current.id} is still {current.status} after {timeout:g} seconds.")
            if on_progress:
                on_progress(current)
            time.sleep(min(pause := min(pause * 1.4, _LONGEST_PAUSE_SECONDS), left))
        return current

    def questions(self, fix: Fix, *, answered: bool = False) -> Iterator[QuestionRecord]:
        rows = self._client.iterate(f"{_path(fix)}/questions", answered="true" if answered else None)
        return (msgspec.convert(each, QuestionRecord) for each in rows)

    def picture(self, question: QuestionRecord) -> bytes | None:
        return self._checked(question.picture_url) if question.picture_url else None

    def answer(self, fix: Fix, answers: Mapping[str, str]) -> FixRecord:
        """By question id. Returns at once, while the file is fixed again."""
        body = {"answers": [{"id": key, "answer": text} for key, text in answers.items()]}
        return msgspec.convert(self._client.request("POST", f"{_path(fix)}/answers", body), FixRecord)

    def file(self, fix: Fix) -> bytes:
        return self._checked(f"{_path(fix)}/file")

    def html(self, fix: Fix) -> bytes:
        """The web version of a PDF."""
        return self._checked(f"{_path(fix)}/html", timeout=_WEB_VERSION_SECONDS)

    def evidence(self, fix: Fix) -> bytes:
        return self._checked(f"{_path(fix)}/evidence")

    def archive(self, scan_id: str, *, timeout: float | None = None) -> bytes:
        """Waits for the files that are being written, each for up to `timeout` seconds."""
        for fix in [each for each in self.all(scan_id) if each.status in OPEN]:
            self.wait(fix, timeout=timeout)
        return self._transport.send("GET", f"/v1/scans/{quote(scan_id, safe='')}/fixes.zip").content

    def delete(self, fix: Fix) -> None:
        self._client.request("DELETE", _path(fix))

    def _checked(self, path: str, **arguments: Any) -> bytes:
        response = self._transport.send("GET", path, **arguments)
        if hashlib.sha256(response.content).hexdigest() not in response.headers.get("ETag", ""):
            raise VerificationError("The file was changed on its way here: it does not match its ETag.")
        return response.content


def how_to_fix(profiles: Sequence[str], options: Mapping[str, bool], sign_in: SignIn) -> dict[str, Any]:
    selectors = list(map(with_version, profiles))
    return {"profiles": selectors or None, "options": options, "sign_in": sign_in}


def _path(fix: Fix) -> str:
    return f"/v1/fixes/{quote(fix if isinstance(fix, str) else fix.id, safe='')}"
