"""A run's sample, the finding that a suppression follows, and the address that a delivery went to."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("sites", sa.Column("sample", sa.Text()))
    op.add_column("suppressions", sa.Column("seen_as", TEXT))
    op.add_column("webhook_deliveries", sa.Column("url", TEXT))
    # No earlier address was kept, so that of a delivery from before its endpoint's last edit stays unknown.
    op.execute(
        """
        UPDATE webhook_deliveries
        SET url = (SELECT url FROM webhook_endpoints WHERE id = webhook_deliveries.endpoint_id)
        WHERE id NOT IN (
            SELECT delivery.id
            FROM audit_log JOIN webhook_deliveries AS delivery ON delivery.endpoint_id = audit_log.resource_id
            WHERE audit_log.action = 'webhook_endpoint.changed' AND audit_log.at > delivery.last_attempt_at
        )
        """
    )
