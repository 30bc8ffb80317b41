"""The Python client of a Preflight service. The names below are the public API."""

from preflight.assessment.records import Coverage, Diff, Finding
from preflight.client.client import Client, Identity, Upload
from preflight.client.errors import (
    ApiError,
    Conflict,
    Forbidden,
    InvalidRequest,
    LimitReached,
    NotFound,
    PreflightError,
    Unauthenticated,
    Unavailable,
    Unreachable,
    UploadRejected,
    VerificationError,
    WaitTimeout,
)
from preflight.client.verification import verify_evidence, verify_webhook
from preflight.reports.model import IssueGroup
from preflight.reports.model import PageRecord as Page
from preflight.reports.model import ScanRecord as Scan

__all__ = [
    "ApiError",
    "Client",
    "Conflict",
    "Coverage",
    "Diff",
    "Finding",
    "Forbidden",
    "Identity",
    "InvalidRequest",
    "IssueGroup",
    "LimitReached",
    "NotFound",
    "Page",
    "PreflightError",
    "Scan",
    "Unauthenticated",
    "Unavailable",
    "Unreachable",
    "Upload",
    "UploadRejected",
    "VerificationError",
    "WaitTimeout",
    "verify_evidence",
    "verify_webhook",
]
