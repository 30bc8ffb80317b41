from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from preflight.platform.tables import CreatedAt, PrimaryId, Table


class Account(Table):
    """One organization's month: the ledger's totals, and the row that admissions lock."""

    __tablename__ = "credit_accounts"

    organization_id: Mapped[str] = mapped_column(ForeignKey("organizations.id", ondelete="CASCADE"), primary_key=True)
    period: Mapped[PrimaryId]
    used: Mapped[int] = mapped_column(default=0)
    reserved: Mapped[int] = mapped_column(default=0)
    granted: Mapped[int] = mapped_column(default=0)


class Reservation(Table):
    """What an open scan holds. It stays in the month that admitted the scan."""

    __tablename__ = "credit_reservations"

    scan_id: Mapped[PrimaryId]
    organization_id: Mapped[str] = mapped_column(ForeignKey("organizations.id", ondelete="CASCADE"), index=True)
    period: Mapped[str]
    credits: Mapped[int]


class LedgerEntry(Table):
    """Triggers keep it append-only. It holds ids and numbers alone, so it outlives what it counts."""

    __tablename__ = "credit_ledger"
    __table_args__ = (Index(None, "organization_id", "period"),)

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    period: Mapped[str]
    # "reserve", "release", "settle" or "grant"
    kind: Mapped[str]
    credits: Mapped[int]
    component: Mapped[str | None]
    scan_id: Mapped[str | None]
    at: Mapped[CreatedAt]
