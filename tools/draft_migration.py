"""Prints the operations that take the latest migration's schema to the tables in the code.

Paste them into a new file under src/preflight/service/migrations/versions, and read them before you trust them.
"""

from alembic import command
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.runtime.migration import MigrationContext
from sqlalchemy import String, TypeDecorator, create_engine

from preflight.service.schema import alembic_config, all_tables


def plain_type(kind, item, _context):
    """A migration must not import the application, which goes on changing."""
    if kind != "type":
        return False
    if isinstance(item, TypeDecorator):
        return f"sa.{type(item.impl).__name__}()"
    return "TEXT" if type(item) is String else False


with create_engine("sqlite://").begin() as connection:
    config = alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
    operations = produce_migrations(MigrationContext.configure(connection), all_tables()).upgrade_ops
    print(render_python_code(operations, render_item=plain_type))
