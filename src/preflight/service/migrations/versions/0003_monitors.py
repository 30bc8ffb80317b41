"""Monitors, and the examinations that they reuse."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "monitors",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("organization_id", TEXT, nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("schedule", TEXT, nullable=False),
        sa.Column("timezone", TEXT, nullable=False),
        sa.Column("sections", sa.Text(), nullable=False),
        sa.Column("target_date", sa.Date(), nullable=True),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("secrets", sa.LargeBinary(), nullable=True),
        sa.Column("next_run_at", sa.DateTime(), nullable=True),
        sa.Column("running_scan_id", TEXT, nullable=True),
        sa.Column("last_scan_id", TEXT, nullable=True),
        sa.Column("last_run", sa.Text(), nullable=True),
        sa.Column("deleting", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_monitors_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_monitors")),
    )
    op.create_index(op.f("ix_monitors_next_run_at"), "monitors", ["next_run_at"], unique=False)
    op.create_index(op.f("ix_monitors_project_id"), "monitors", ["project_id"], unique=False)
    op.create_table(
        "kept_examinations",
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("asset_id", TEXT, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["asset_id"], ["assets.id"], name=op.f("fk_kept_examinations_asset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", "key", name=op.f("pk_kept_examinations")),
    )
    op.create_index(op.f("ix_kept_examinations_asset_id"), "kept_examinations", ["asset_id"], unique=False)
    op.create_index(op.f("ix_kept_examinations_created_at"), "kept_examinations", ["created_at"], unique=False)
    op.create_table(
        "monitor_items",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("monitor_id", TEXT, nullable=False),
        sa.Column("scope", TEXT, nullable=False),
        sa.Column("scope_key", TEXT, nullable=False),
        sa.Column("url", TEXT, nullable=False),
        sa.Column("asset_type", sa.String(), nullable=False),
        sa.Column("is_document", sa.Boolean(), nullable=False),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("result", sa.String(), nullable=True),
        sa.Column("risk_score", sa.BigInteger(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("sha256", TEXT, nullable=True),
        sa.Column("content_digest", TEXT, nullable=True),
        sa.Column("linked_from", sa.Text(), nullable=False),
        sa.Column("first_seen_at", sa.DateTime(), nullable=False),
        sa.Column("changed_at", sa.DateTime(), nullable=True),
        sa.Column("checked_at", sa.DateTime(), nullable=True),
        sa.Column("met_in", TEXT, nullable=False),
        sa.Column("scan_id", TEXT, nullable=True),
        sa.Column("page_id", TEXT, nullable=True),
        sa.Column("section", TEXT, nullable=True),
        sa.Column("owner", TEXT, nullable=True),
        sa.Column("responsible", TEXT, nullable=True),
        sa.Column("decision", sa.String(), nullable=True),
        sa.Column("due", sa.Date(), nullable=True),
        sa.Column("note", TEXT, nullable=True),
        sa.Column("published", sa.Date(), nullable=True),
        sa.Column("in_use", sa.Boolean(), nullable=True),
        sa.Column("sort_url", TEXT, nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("age", sa.BigInteger(), nullable=False),
        sa.Column("due_order", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["monitor_id"], ["monitors.id"], name=op.f("fk_monitor_items_monitor_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_monitor_items")),
        sa.UniqueConstraint("monitor_id", "scope_key", name=op.f("uq_monitor_items_monitor_id_scope_key")),
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_age_id"),
        "monitor_items",
        ["monitor_id", "present", "age", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_asset_type_rank_id"),
        "monitor_items",
        ["monitor_id", "present", "asset_type", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_decision_rank_id"),
        "monitor_items",
        ["monitor_id", "present", "decision", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_due_order_id"),
        "monitor_items",
        ["monitor_id", "present", "due_order", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_is_document_rank_id"),
        "monitor_items",
        ["monitor_id", "present", "is_document", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_rank_id"),
        "monitor_items",
        ["monitor_id", "present", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_responsible_rank_id"),
        "monitor_items",
        ["monitor_id", "present", "responsible", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_section_rank_id"),
        "monitor_items",
        ["monitor_id", "present", "section", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_items_monitor_id_present_sort_url_id"),
        "monitor_items",
        ["monitor_id", "present", "sort_url", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_monitor_items_monitor_id_sha256"), "monitor_items", ["monitor_id", "sha256"], unique=False)
    op.create_table(
        "monitor_runs",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("monitor_id", TEXT, nullable=False),
        sa.Column("point", sa.Text(), nullable=False),
        sa.Column("scan_id", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["monitor_id"], ["monitors.id"], name=op.f("fk_monitor_runs_monitor_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_monitor_runs")),
    )
    op.create_index(op.f("ix_monitor_runs_monitor_id_id"), "monitor_runs", ["monitor_id", "id"], unique=False)
    op.create_table(
        "monitor_issues",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("monitor_id", TEXT, nullable=False),
        sa.Column("item_id", TEXT, nullable=False),
        sa.Column("section", TEXT, nullable=True),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("likeness", TEXT, nullable=True),
        sa.Column("way", TEXT, nullable=True),
        sa.Column("rule_id", TEXT, nullable=False),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("severity", sa.String(), nullable=False),
        sa.Column("outcome", TEXT, nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("place", TEXT, nullable=False),
        sa.Column("suppressed", sa.Boolean(), nullable=False),
        sa.Column("review", sa.String(), nullable=True),
        sa.Column("first_seen_at", sa.DateTime(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("returned_at", sa.DateTime(), nullable=True),
        sa.Column("times_returned", sa.BigInteger(), nullable=False),
        sa.Column("changed_in", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id"], ["monitor_items.id"], name=op.f("fk_monitor_issues_item_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["monitor_id"], ["monitors.id"], name=op.f("fk_monitor_issues_monitor_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_monitor_issues")),
    )
    op.create_index(op.f("ix_monitor_issues_item_id"), "monitor_issues", ["item_id"], unique=False)
    op.create_index(
        op.f("ix_monitor_issues_monitor_id_changed_in"), "monitor_issues", ["monitor_id", "changed_in"], unique=False
    )
    op.create_index(op.f("ix_monitor_issues_monitor_id_id"), "monitor_issues", ["monitor_id", "id"], unique=False)
    op.create_index(
        op.f("ix_monitor_issues_monitor_id_rank_id"), "monitor_issues", ["monitor_id", "rank", "id"], unique=False
    )
    op.create_index(
        op.f("ix_monitor_issues_monitor_id_rule_id_rank_id"),
        "monitor_issues",
        ["monitor_id", "rule_id", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_issues_monitor_id_section_rank_id"),
        "monitor_issues",
        ["monitor_id", "section", "rank", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_monitor_issues_monitor_id_state_rank_id"),
        "monitor_issues",
        ["monitor_id", "state", "rank", "id"],
        unique=False,
    )
    op.add_column("site_pages", sa.Column("reused_from", sa.DateTime(), nullable=True))
    op.add_column("site_pages", sa.Column("renamed_from", TEXT, nullable=True))
    op.add_column("site_pages", sa.Column("known_as", TEXT, nullable=True))
    op.create_index(op.f("ix_site_pages_scan_id_sha256"), "site_pages", ["scan_id", "sha256"], unique=False)
