"""Batches of documents that are confirmed together, after a look at a sample."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("answers", sa.Column("batch_id", TEXT))
    op.create_index(op.f("ix_answers_batch_id"), "answers", ["batch_id"])
    op.create_table(
        "batches",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("drawn_by", TEXT, nullable=False),
        sa.Column("drawn_at", sa.DateTime(), nullable=False),
        sa.Column("confirmed_by", TEXT),
        sa.Column("confirmed_at", sa.DateTime()),
        sa.Column("sample", sa.Text()),
        sa.Column("project_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_batches_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_batches")),
    )
    op.create_index(op.f("ix_batches_project_id"), "batches", ["project_id"])
    op.create_table(
        "batch_members",
        sa.Column("batch_id", TEXT, nullable=False),
        sa.Column("fix_id", TEXT, nullable=False),
        sa.Column("question_id", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("is_sampled", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.String()),
        sa.Column("verdict_by", TEXT),
        sa.Column("verdict_at", sa.DateTime()),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["batches.id"], name=op.f("fk_batch_members_batch_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("batch_id", "fix_id", name=op.f("pk_batch_members")),
    )
