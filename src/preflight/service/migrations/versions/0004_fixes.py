"""Fixes, their questions, and the pages of their tags."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "fixes",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("organization_id", TEXT, nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("round", sa.BigInteger(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("asset_type", sa.String(), nullable=False),
        sa.Column("source_sha256", TEXT, nullable=False),
        sa.Column("upload_id", TEXT, nullable=True),
        sa.Column("source_scan_id", TEXT, nullable=True),
        sa.Column("page_id", TEXT, nullable=True),
        sa.Column("linked_from", sa.Text(), nullable=False),
        sa.Column("sign_in", sa.LargeBinary(), nullable=True),
        sa.Column("profiles", sa.Text(), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.Column("edits", sa.Text(), nullable=False),
        sa.Column("owed", sa.BigInteger(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("result_upload_id", TEXT, nullable=True),
        sa.Column("scan_ids", sa.Text(), nullable=False),
        sa.Column("scan_id", TEXT, nullable=True),
        sa.Column("evidence", sa.LargeBinary(), nullable=True),
        sa.Column("created_by", TEXT, nullable=False),
        sa.Column("deleting", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_fixes_project_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fixes")),
    )
    op.create_index(op.f("ix_fixes_project_id"), "fixes", ["project_id"], unique=False)
    op.create_index(op.f("ix_fixes_source_scan_id"), "fixes", ["source_scan_id"], unique=False)
    op.create_index(op.f("ix_fixes_upload_id"), "fixes", ["upload_id"], unique=False)
    op.create_table(
        "fix_questions",
        sa.Column("fix_id", TEXT, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("question", sa.Text(), nullable=True),
        sa.Column("picture", sa.LargeBinary(), nullable=True),
        sa.Column("has_picture", sa.Boolean(), nullable=False),
        sa.Column("draft", TEXT, nullable=True),
        sa.Column("answer", TEXT, nullable=True),
        sa.Column("answered_by", TEXT, nullable=True),
        sa.Column("answered_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["fix_id"], ["fixes.id"], name=op.f("fk_fix_questions_fix_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fix_id", "id", name=op.f("pk_fix_questions")),
    )
    op.create_index(op.f("ix_fix_questions_id"), "fix_questions", ["id"], unique=False)
    op.create_table(
        "fix_pages",
        sa.Column("fix_id", TEXT, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("doubts", sa.BigInteger(), nullable=False),
        sa.Column("outline", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["fix_id"], ["fixes.id"], name=op.f("fk_fix_pages_fix_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fix_id", "number", name=op.f("pk_fix_pages")),
    )
