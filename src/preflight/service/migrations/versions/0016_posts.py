"""The digest of the post behind a scanned page, and where each of its issues was written."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("site_pages", sa.Column("post_sha256", TEXT))
    op.add_column("issues", sa.Column("origin", sa.String()))
    op.create_index("ix_issues_by_origin", "issues", ["project_id", "origin", "state"])
