"""An upload's own limit of pages, and how far a scan or fix has come."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("uploads", sa.Column("max_pages", sa.BigInteger(), nullable=False, server_default="500"))
    for table in ("fixes", "scans"):
        op.add_column(table, sa.Column("progress", sa.Text()))
