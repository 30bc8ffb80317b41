"""What one process holds open, and the transactions in which features use it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

import structlog
from dbos import EnqueueOptions
from sqlalchemy import Executable, Select, SQLColumnExpression, exc, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from preflight.platform.database import BUSY_TIMEOUT, database_url, may_pass, open_engine
from preflight.platform.errors import Outage, SetupError
from preflight.platform.jobs import QUEUE_FORMAT, WAKE_CHANNEL, Job, Queue, open_queue_client
from preflight.platform.settings import Settings
from preflight.platform.storage import Store
from preflight.platform.tables import Table
from preflight.platform.vault import open_vault
from preflight.platform.write_turn import WriteTurn

log = structlog.get_logger()
Row = TypeVar("Row", bound=Table)


class Runtime:
    def __init__(self, settings: Settings) -> None:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.vault = open_vault(settings)
            self.store = Store(settings)
            self.engine = open_engine(database_url(settings))
        except OSError as error:
            raise SetupError(
                f"Cannot use {error.filename}: {error.strerror}. Set PREFLIGHT_DATA_DIR to a folder that you can write."
            ) from error
        self.settings = settings
        self.on_sqlite = self.engine.dialect.name == "sqlite"
        self.queue = open_queue_client(self.engine)
        # A worker in this process sets it, and so starts new work without waiting for a poll.
        self.wake: Callable[[Queue], None] = lambda queue: None
        self._write_turn: Callable[[], AbstractContextManager[None]] = (
            WriteTurn().take if self.on_sqlite else nullcontext
        )

    @contextmanager
    def read(self) -> Iterator["Db"]:
        with _as_outage(), Db(self) as db:
            yield db

    @contextmanager
    def write(self) -> Iterator["Db"]:
        """Commits at the end, or rolls all back. Never open one inside another."""
        with self._write_turn(), _as_outage(), Db(self) as db:
            if self.on_sqlite:
                db.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()
        for queue in db.queues_fed:
            self.wake(queue)

    def rows_in_batches(
        self, query: Select[*tuple[Any, ...]], key: SQLColumnExpression[Any], size: int
    ) -> Iterator[Any]:
        """Every row, in the order of `key`, which is the first column. No transaction outlasts a batch."""
        remaining = query
        while True:
            with self.read() as db:
                rows = db.execute(remaining.order_by(key).limit(size)).all()
            yield from rows
            if len(rows) < size:
                return
            remaining = query.where(key > rows[-1][0])

    def empty_journal(self) -> None:
        """SQLite's log holds copies of deleted rows until it is written over."""
        if self.on_sqlite:
            with self._write_turn(), _as_outage(), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout=1000")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                connection.exec_driver_sql(f"PRAGMA {BUSY_TIMEOUT}")

    def close(self) -> None:
        self.queue.destroy()
        self.engine.dispose()


class Db(Session):
    """One transaction. Rows stay readable after it ends."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.engine, expire_on_commit=False)
        self.runtime = runtime
        self.settings = runtime.settings
        self.vault = runtime.vault
        self.queues_fed: set[Queue] = set()

    def lock(self, table: type[Row], key: Any) -> Row | None:
        """The row as it is now, held until the commit. On SQLite the transaction already holds everything."""
        self.flush()
        return self.get(table, key, with_for_update={"key_share": True}, populate_existing=True)

    def lock_one(self, table: type[Row], key: Any) -> Row:
        row = self.lock(table, key)
        if row is None:
            raise exc.NoResultFound(table.__name__)
        return row

    def create(self, row: Row) -> Row:
        self.add(row)
        self.flush()
        return row

    def create_missing(self, table: type[Table], rows: Sequence[dict[str, Any]]) -> int:
        """Inserts the rows that break no unique constraint, and counts them."""
        if not rows:
            return 0
        insert = (sqlite if self.runtime.on_sqlite else postgresql).insert(table)
        statement = insert.on_conflict_do_nothing().returning(*table.__table__.primary_key)
        return len(self.connection().execute(statement, rows).all())

    def change(self, statement: Executable) -> int:
        """Runs an UPDATE or DELETE, and counts its rows."""
        self.flush()
        return self.connection().execute(statement).rowcount

    def enqueue(self, job: Job, *arguments: str | int, turn: str, delay: float = 0, once: str | None = None) -> None:
        """The job exists only if this transaction commits. Jobs of different `turn`s share the workers fairly.
        Of jobs with the same `once`, only the first is kept."""
        options: EnqueueOptions = {
            "workflow_name": job.name,
            "queue_name": job.queue,
            "queue_partition_key": turn,
            "app_version": QUEUE_FORMAT,
        }
        if delay > 0:
            options["delay_seconds"] = delay
        if once:
            options["workflow_id"] = once
        self.runtime.queue.enqueue_in_transaction(self.connection(), options, *arguments)
        if job.queue not in self.queues_fed and not self.runtime.on_sqlite:
            self.execute(select(func.pg_notify(WAKE_CHANNEL, job.queue)))
        self.queues_fed.add(job.queue)


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError) as error:
        if isinstance(error, exc.DBAPIError) and not may_pass(error):
            raise
        log.warning("database_unavailable", cause=str(error).splitlines()[0][:300])
        raise Outage(
            "service_unavailable", "The database cannot be reached, is busy, or has a full disk. Try again shortly."
        ) from error
