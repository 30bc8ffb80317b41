"""Why a scan ended without a verdict."""

import traceback
from typing import Literal

FailureStatus = Literal["rejected", "fetch_failed", "unsupported", "timed_out", "engine_failed", "cancelled"]


class ScanFailure(Exception):
    """`code` is stable. `message` (500 characters at most) names the cause and the remedy."""

    def __init__(self, status: FailureStatus, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message[:500]


class FetchFailure(ScanFailure):
    """A URL gave no page. The details tell a crawl whether to skip it, retry it or take it as a document."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        transient: bool = False,
        http_status: int | None = None,
        retry_after: float | None = None,
        media_type: str | None = None,
        final_url: str | None = None,
    ) -> None:
        super().__init__("fetch_failed", code, message)
        self.transient = transient
        self.http_status = http_status
        self.retry_after = retry_after
        self.media_type = media_type
        self.final_url = final_url


class BrokenTransfer(FetchFailure):
    def __init__(self, url: str) -> None:
        message = "The server's answer broke off before its end. Check that the URL loads in full in a browser."
        super().__init__("fetch_failed", message, transient=True, final_url=url)


def frames_of(error: BaseException) -> str:
    """A traceback that is safe to log. The exception's own text is left out, since it may quote a document."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__


def rejected(code: str, message: str) -> ScanFailure:
    return ScanFailure("rejected", code, message)


def cancelled() -> ScanFailure:
    return ScanFailure("cancelled", "cancelled", "The scan was cancelled.")
