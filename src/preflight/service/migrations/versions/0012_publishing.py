"""Locations, connections and publications."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def _goes_with(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")


def upgrade() -> None:
    op.add_column("monitors", sa.Column("connection_id", TEXT))
    op.add_column("monitors", sa.Column("crawls", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("versions", sa.Column("published_at", sa.DateTime()))
    op.create_table(
        "locations",
        *(sa.Column(name, TEXT, nullable=False) for name in ("id", "organization_id", "name")),
        sa.Column("target", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _goes_with("locations", "organization_id", "organizations"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_locations")),
        sa.UniqueConstraint("organization_id", "name", name=op.f("uq_locations_organization_id_name")),
    )
    op.create_table(
        "connections",
        *(sa.Column(name, TEXT, nullable=False) for name in ("id", "project_id", "organization_id", "name")),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("environment", "type")),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("password", sa.LargeBinary()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _goes_with("connections", "project_id", "projects"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_connections")),
    )
    op.create_index(op.f("ix_connections_project_id"), "connections", ["project_id"])
    op.create_table(
        "publications",
        *(sa.Column(name, TEXT, nullable=False) for name in ("id", "project_id", "organization_id", "item_id", "url")),
        *(sa.Column(name, TEXT, nullable=False) for name in ("connection_id", "fix_id", "source_sha256", "created_by")),
        *(sa.Column(name, TEXT) for name in ("modern_name", "live_message", "undone_by")),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("environment", "status")),
        sa.Column("live", sa.String()),
        sa.Column("failure", sa.Text()),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("copy", "files", "kept", "notes")),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in ("with_web_version", "awaited", "undoing")),
        sa.Column("open_questions", sa.BigInteger(), nullable=False),
        sa.Column("evidence", sa.LargeBinary()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.DateTime()) for name in ("live_checked_at", "published_at", "undone_at")),
        _goes_with("publications", "project_id", "projects"),
        _goes_with("publications", "item_id", "items"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_publications")),
    )
    for column in ("project_id", "item_id", "connection_id"):
        op.create_index(op.f(f"ix_publications_{column}"), "publications", [column])
