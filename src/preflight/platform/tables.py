"""The base of every table, and column types that behave alike on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Annotated, Any

from sqlalchemy import BigInteger, DateTime, Dialect, LargeBinary, MetaData, String, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, mapped_column

from preflight.platform import clock, serial


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Record(TypeDecorator[Any]):
    """A typed record as JSON text. Changes inside it are not noticed: assign a new one."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else serial.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else serial.decode(value, self.shape)


class Sealed(TypeDecorator[bytes]):
    """Bytes from `Vault.seal`. Rotating the secret key finds its work by this type."""

    impl = LargeBinary
    cache_ok = True


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        datetime: UtcTime,
        int: BigInteger,
        # Byte order, as on SQLite, so that ids and cursors sort the same under every locale.
        str: String().with_variant(String(collation="C"), "postgresql"),
    }


PrimaryId = Annotated[str, mapped_column(primary_key=True)]
CreatedAt = Annotated[datetime, mapped_column(default=clock.now)]
