"""Batches of documents that are confirmed together, skipped questions, and answers that can be taken back."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("answers", sa.Column("batch_id", TEXT))
    op.create_index(op.f("ix_answers_batch_id"), "answers", ["batch_id"])
    op.add_column("answers", sa.Column("replaced", sa.Text(), nullable=False, server_default="[]"))
    op.create_index(
        op.f("ix_answers_answered_by_project_id_answered_at"), "answers", ["answered_by", "project_id", "answered_at"]
    )
    op.create_table(
        "fix_skips",
        sa.Column("fix_id", TEXT, nullable=False),
        sa.Column("question_id", TEXT, nullable=False),
        sa.Column("skipped_by", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["fix_id"], ["fixes.id"], name=op.f("fk_fix_skips_fix_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fix_id", "question_id", "skipped_by", name=op.f("pk_fix_skips")),
    )
    op.create_index(op.f("ix_fix_skips_skipped_by"), "fix_skips", ["skipped_by"])
    op.create_table(
        "batches",
        sa.Column("id", TEXT, nullable=False),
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
        sa.Column("whole_digest", TEXT, nullable=False),
        sa.Column("is_sampled", sa.Boolean(), nullable=False),
        sa.Column("found_wrong_by", TEXT),
        sa.Column("found_wrong_at", sa.DateTime()),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["batches.id"], name=op.f("fk_batch_members_batch_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("batch_id", "fix_id", name=op.f("pk_batch_members")),
    )
    op.create_index(op.f("ix_batch_members_fix_id"), "batch_members", ["fix_id"])
