"""Alembic's entry. `service.schema.migrate` hands it a connection inside a transaction."""

from alembic import context
from sqlalchemy import MetaData

from preflight.platform.tables import Table

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=MetaData(naming_convention=Table.metadata.naming_convention),
)
context.run_migrations()
