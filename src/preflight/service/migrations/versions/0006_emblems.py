"""The seals and letterheads that fixes have found in scans."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "fix_emblems",
        sa.Column("fix_id", TEXT, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("look", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["fix_id"], ["fixes.id"], name=op.f("fk_fix_emblems_fix_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fix_id", "id", name=op.f("pk_fix_emblems")),
    )
