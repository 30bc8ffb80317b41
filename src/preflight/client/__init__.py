"""The Python client of a Preflight service. The names below are the public API."""

from preflight.assessment.records import Coverage, Diff, Finding
from preflight.client.client import Client, Upload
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
from preflight.client.session import Identity
from preflight.client.verification import verify_evidence, verify_webhook
from preflight.connections.records import ConnectionRecord as Connection
from preflight.connections.records import PublicationRecord as Publication
from preflight.fixes.records import AnswerRecord as Answer
from preflight.fixes.records import FixRecord as Fix
from preflight.fixes.records import QuestionRecord as Question
from preflight.reports.item_model import Changed
from preflight.reports.item_model import IssueRecord as Issue
from preflight.reports.item_model import ItemRecord as Item
from preflight.reports.item_model import VersionRecord as Version
from preflight.reports.model import IssueGroup
from preflight.reports.model import PageRecord as Page
from preflight.reports.model import ScanRecord as Scan
from preflight.reports.monitor_model import MonitorRecord as Monitor
from preflight.reports.monitor_model import Point, Progress

__all__ = [
    "Answer",
    "ApiError",
    "Changed",
    "Client",
    "Conflict",
    "Connection",
    "Coverage",
    "Diff",
    "Finding",
    "Fix",
    "Forbidden",
    "Identity",
    "InvalidRequest",
    "Issue",
    "IssueGroup",
    "Item",
    "LimitReached",
    "Monitor",
    "NotFound",
    "Page",
    "Point",
    "PreflightError",
    "Progress",
    "Publication",
    "Question",
    "Scan",
    "Unauthenticated",
    "Unavailable",
    "Unreachable",
    "Upload",
    "UploadRejected",
    "VerificationError",
    "Version",
    "WaitTimeout",
    "verify_evidence",
    "verify_webhook",
]
