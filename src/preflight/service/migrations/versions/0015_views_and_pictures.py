"""A screen reader's views, the list of recordings and embeds, and what a running scan has read in pictures."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "page_views",
        sa.Column("scan_id", TEXT, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("page", TEXT, nullable=False),
        sa.Column("view", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_page_views_scan_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("scan_id", "number", name=op.f("pk_page_views")),
    )
    op.create_table(
        "picture_readings",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("scan_id", TEXT, nullable=False),
        sa.Column("reading", sa.LargeBinary()),
        sa.ForeignKeyConstraint(
            ["scan_id"], ["scans.id"], name=op.f("fk_picture_readings_scan_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_picture_readings")),
    )
    op.create_index(op.f("ix_picture_readings_scan_id"), "picture_readings", ["scan_id"])
    op.add_column("scan_outcomes", sa.Column("embeds", sa.Text()))
