"""Connections to SQLite or PostgreSQL."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from preflight.platform.errors import SetupError
from preflight.platform.settings import Settings

DATABASE_FILE = "preflight.db"
# The first with RETURNING.
OLDEST_SQLITE = (3, 35)
BUSY_TIMEOUT = "busy_timeout=30000"
SQLITE_PRAGMAS = (
    BUSY_TIMEOUT,
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    # Deleted findings hold excerpts of documents, which must not stay in free pages.
    "secure_delete=ON",
    "journal_size_limit=16777216",
)
_SQLITE_OUTAGES = tuple(
    f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "IOERR", "FULL", "CANTOPEN", "NOMEM", "READONLY", "PROTOCOL")
)


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / DATABASE_FILE))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise SetupError("PREFLIGHT_DATABASE_URL must be postgresql://user:password@host/name or sqlite:////path/file.")


def open_engine(url: URL) -> Engine:
    # Errors are logged, and parameters hold users' text.
    options: dict[str, Any] = {"hide_parameters": True, "pool_timeout": 20, "pool_use_lifo": True}
    if url.get_backend_name() == "postgresql":
        url = url.update_query_dict({} if "connect_timeout" in url.query else {"connect_timeout": "3"})
        engine = create_engine(url, pool_size=6, max_overflow=10, pool_pre_ping=True, **options)
        event.listen(engine, "connect", _configure_postgresql)
        return engine
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise SetupError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and {'.'.join(map(str, OLDEST_SQLITE))} or later is "
            "needed. Use a newer Python or system, or set PREFLIGHT_DATABASE_URL to a PostgreSQL database."
        )
    Path(url.database or "").touch(mode=0o600)
    # DBOS shares the engine, and counts on the driver to begin its transactions this way.
    engine = create_engine(url, pool_size=16, max_overflow=-1, connect_args={"isolation_level": "IMMEDIATE"}, **options)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def may_pass(error: DBAPIError) -> bool:
    """Whether trying again can help. SQLite gives a wrong query the same class of error as a full disk."""
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorname", "").startswith(_SQLITE_OUTAGES)
    # Class 54 is a statement that exceeds one of PostgreSQL's fixed limits.
    exceeds_limit = (getattr(error.orig, "sqlstate", None) or "").startswith("54")
    return error.connection_invalidated or (isinstance(error, OperationalError | InterfaceError) and not exceeds_limit)


def _configure_postgresql(connection: Any, _record: object) -> None:
    """The idle limit frees the locks of a worker that froze inside a transaction. An operator's own limit stands.

    It is set by a statement, since PgBouncer refuses it as a startup option.
    """
    name = "idle_in_transaction_session_timeout"
    connection.execute("SELECT set_config(%s, '30s', false) WHERE current_setting(%s) = '0'", (name, name))
    connection.commit()


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
