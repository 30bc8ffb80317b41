"""Single sign-on, second factors, and members who are kept to sections."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())


def upgrade() -> None:
    op.add_column("answers", sa.Column("section", TEXT))
    op.add_column("fix_patterns", sa.Column("sections", sa.Text()))
    op.add_column("organizations", _flag("requires_second_factor"))
    op.add_column("user_sessions", sa.Column("way", sa.String(), nullable=False, server_default="password"))
    for table in ("invitations", "users"):
        op.add_column(table, sa.Column("sections", sa.Text(), nullable=False, server_default="[]"))
        op.add_column(table, _flag("may_publish"))
    op.add_column("users", sa.Column("group_sections", sa.Text()))
    op.add_column("users", sa.Column("issuer", TEXT))
    op.add_column("users", sa.Column("subject", TEXT))
    op.add_column("users", sa.Column("totp_key", sa.LargeBinary()))
    op.add_column("users", sa.Column("totp_period", sa.BigInteger()))
    op.add_column("users", sa.Column("recovery_codes", sa.Text()))
    op.create_index("ix_users_issuer_subject", "users", ["issuer", "subject"], unique=True)
