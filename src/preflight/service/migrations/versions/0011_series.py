"""What the editor needs to undo and redo, and the series of documents that follow each other's corrections."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("fix_pages", sa.Column("uncorrected", sa.Text()))
    op.add_column("fixes", sa.Column("undone", sa.Text()))
    op.add_column("fixes", sa.Column("design", sa.Text()))
    op.add_column("fixes", sa.Column("series_id", TEXT))
    op.create_index(op.f("ix_fixes_series_id"), "fixes", ["series_id"])
    op.create_table(
        "fix_patterns",
        sa.Column("fix_id", TEXT, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("step", TEXT, nullable=False),
        sa.Column("pattern", sa.Text(), nullable=False),
        sa.Column("acceptance_id", TEXT),
        sa.Column("accepted_by", TEXT),
        sa.Column("accepted_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["fix_id"], ["fixes.id"], name=op.f("fk_fix_patterns_fix_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fix_id", "id", name=op.f("pk_fix_patterns")),
    )
    op.create_index(op.f("ix_fix_patterns_acceptance_id"), "fix_patterns", ["acceptance_id"])
