"""Who is acting, and what they may touch. Every operation asks here, whichever door the request came by."""

from dataclasses import dataclass
from typing import Literal, TypeVar, get_args

from preflight.platform.errors import forbidden, not_found
from preflight.platform.inputs import Environment
from preflight.platform.runtime import Db
from preflight.tenants.tables import ProjectRow

Scope = Literal[
    "scans:write",
    "scans:read",
    "reports:read",
    "rule-packs:read",
    "rule-packs:write",
    "webhooks:read",
    "webhooks:write",
    "usage:read",
    "publish:write",
]
SCOPES: frozenset[str] = frozenset(get_args(Scope))
Row = TypeVar("Row", bound=ProjectRow)


@dataclass(frozen=True, slots=True)
class Actor:
    """`id` is a key's or user's id, or "operator"."""

    id: str
    organization_id: str
    project_id: str
    scopes: frozenset[str] = SCOPES
    # False for an `ap_test_` key, which keeps out of production.
    live: bool = True
    # With any, only the items in sections of these names exist for them.
    sections: tuple[str, ...] = ()

    @property
    def environments(self) -> tuple[Environment, ...]:
        return ("test", "staging", "production") if self.live else ("test", "staging")

    def require(self, scope: Scope, project_id: str | None = None, environment: Environment | None = None) -> None:
        if scope not in self.scopes:
            raise forbidden(f"This needs the scope {scope}. Ask an owner or admin for a key or role that has it.")
        if project_id not in (None, self.project_id):
            raise forbidden("This key belongs to another project. GET /v1/me gives its project_id.")
        if environment is not None and environment not in self.environments:
            raise forbidden("An ap_test_ key works in test and staging only. Use an ap_live_ key for production.")

    def require_listing(self, scope: Scope, project_id: str) -> None:
        """For the routes that answer 404 for another's project."""
        self.require(scope)
        self.require_own(project_id)

    def require_own(self, project_id: str) -> None:
        if project_id != self.project_id:
            raise not_found("project")

    def find(self, db: Db, table: type[Row], row_id: str, kind: str, *, lock: bool = False) -> Row:
        """Another's row looks like none at all."""
        row = None if "\0" in row_id else db.lock(table, row_id) if lock else db.get(table, row_id)
        if row is None or row.project_id != self.project_id:
            raise not_found(kind)
        if getattr(row, "environment", "test") not in self.environments:
            raise not_found(kind)
        if self.sections and not row.is_within(db, self.sections, self.id):
            raise not_found(kind)
        return row


def operator(organization_id: str, project_id: str = "") -> Actor:
    return Actor("operator", organization_id, project_id)
