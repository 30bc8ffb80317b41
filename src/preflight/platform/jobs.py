"""Durable background work, as features declare it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dbos import DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy import Engine

Queue = Literal["documents", "web", "site-pages", "webhooks", "chores"]

APPLICATION = "preflight"
# DBOS runs only work of its own version, so a change here would strand what older code queued.
QUEUE_FORMAT = "1"
WAKE_CHANNEL = "preflight_work"


@dataclass(frozen=True, slots=True)
class Job:
    """Stored with queued work, so a name and its arguments never change.

    A job runs at least once, and may run twice at the same time when a worker freezes and wakes.
    Its handler checks the state under a lock before it writes.
    """

    name: str
    queue: Queue


@dataclass(frozen=True, slots=True)
class Handler:
    """Both functions take the worker's context, then the job's arguments."""

    job: Job
    run: Callable[..., None]
    # Called when `run` keeps throwing, so that nothing waits for ever on it.
    give_up: Callable[..., None] | None = None


def open_queue_client(engine: Engine) -> DBOSClient:
    return DBOSClient(
        system_database_engine=engine,
        serializer=DBOSPortableJSONSerializer(),
        application_name=APPLICATION,
        lazy=True,
        retry_connection_errors=False,
    )
