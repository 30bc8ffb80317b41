from datetime import datetime

from sqlalchemy.orm import Mapped

from preflight.platform.tables import PrimaryId, Table


class WorkerRow(Table):
    __tablename__ = "workers"

    id: Mapped[PrimaryId]
    takes: Mapped[str]
    seen_at: Mapped[datetime]
