"""The address at which a page is edited, checks of one page, and publications that change links."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("items", sa.Column("editor_url", TEXT))
    op.add_column("items", sa.Column("checking", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("site_pages", sa.Column("editor_url", TEXT))
    op.add_column("publications", sa.Column("changes_links", sa.Boolean(), nullable=False, server_default=sa.false()))
