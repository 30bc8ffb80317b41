"""What tells copies, calendars, other sites' documents and unchanged content."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("sites", sa.Column("robots_read_at", sa.DateTime()))
    op.add_column("sites", sa.Column("listed_count", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("site_pages", sa.Column("external", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("site_pages", sa.Column("calendar", TEXT))
    op.add_column("site_pages", sa.Column("content_digest", TEXT))
    op.add_column("site_pages", sa.Column("gaps", sa.Text(), nullable=False, server_default="[]"))
    op.add_column("scan_outcomes", sa.Column("contents", sa.Text()))
