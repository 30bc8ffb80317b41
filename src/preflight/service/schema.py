"""Brings a database to this version's schema."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from dbos import DBOS
from sqlalchemy import MetaData, func, select

from preflight.platform.errors import Outage, SetupError
from preflight.platform.runtime import Runtime
from preflight.platform.settings import Settings
from preflight.platform.tables import Table
from preflight.scans.signing_keys import ensure_signing_key
from preflight.service.filling import FIRST_WITH_ITEMS, fill_inventory

FEATURES = (
    "tenants",
    "webhooks",
    "connections",
    "usage",
    "uploads",
    "policy",
    "inventory",
    "scans",
    "sites",
    "fixes",
    "retention",
    "monitors",
    "service",
)
_MIGRATION_LOCK = 0x70726566


def all_tables() -> MetaData:
    for feature in FEATURES:
        import_module(f"preflight.{feature}.tables")
    return Table.metadata


def open_runtime(settings: Settings) -> Runtime:
    """Ready for use: migrated, with a signing key that the secret key opens. Raises SetupError."""
    runtime = Runtime(settings)
    try:
        migrate(runtime)
    except Outage as outage:
        runtime.close()
        cause = str(getattr(outage.__cause__, "orig", "")).partition("\n")[0]
        raise SetupError(f"Cannot use the database ({cause}). Check PREFLIGHT_DATABASE_URL and the disk.") from outage
    return runtime


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def schema_version(runtime: Runtime) -> str | None:
    with runtime.read() as db:
        return MigrationContext.configure(db.connection()).get_current_revision()


def migrate(runtime: Runtime) -> None:
    """Safe to run from many processes at once."""
    all_tables()
    config = alembic_config()
    with _alone(runtime):
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        if (version := schema_version(runtime)) not in (None, *known):
            raise SetupError(f"This database was written by a newer Preflight (schema {version}). Upgrade this one.")
        DBOS.migrate(runtime.engine.url.render_as_string(hide_password=False))
        with runtime.write() as db:
            if version != known[0]:
                config.attributes["connection"] = db.connection()
                command.upgrade(config, "head")
                if version and version < FIRST_WITH_ITEMS:
                    fill_inventory(db)
            ensure_signing_key(db)


@contextmanager
def _alone(runtime: Runtime) -> Iterator[None]:
    if runtime.on_sqlite:
        lock = Path(f"{runtime.engine.url.database}.lock")
        lock.touch(mode=0o600)
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    with runtime.read() as db:
        # Outside a transaction, or an index that DBOS builds concurrently would wait for this one.
        connection = db.connection(execution_options={"isolation_level": "AUTOCOMMIT"})
        while not connection.scalar(select(func.pg_try_advisory_lock(_MIGRATION_LOCK))):
            connection.scalar(select(func.pg_sleep(0.2)))
        try:
            yield
        finally:
            connection.scalar(select(func.pg_advisory_unlock(_MIGRATION_LOCK)))
