"""What each role may do. A role's scopes are those of an API key, so the same operations check both."""

from dataclasses import dataclass
from typing import Literal

from preflight.platform.errors import forbidden
from preflight.tenants.access import SCOPES, Actor, Scope
from preflight.tenants.tables import Role, User

# "manage" covers projects, keys, members and the audit trail; "own" covers owners and the organization itself.
Right = Literal[Scope, "manage", "own"]
RIGHTS: dict[Role, frozenset[str]] = {
    "owner": SCOPES | {"manage", "own"},
    "admin": SCOPES - {"usage:read"} | {"manage"},
    "developer": SCOPES - {"usage:read", "publish:write"},
    "viewer": frozenset({"scans:read", "reports:read", "rule-packs:read", "usage:read"}),
    "billing": frozenset({"usage:read"}),
}


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    organization_id: str
    role: Role
    name: str = ""
    email: str = ""

    @classmethod
    def of(cls, user: User) -> "Member":
        return cls(user.id, user.organization_id, user.role, user.name, user.email)

    @classmethod
    def operator(cls, organization_id: str) -> "Member":
        return cls("operator", organization_id, "owner")

    def actor(self, project_id: str = "") -> Actor:
        """The caller has checked that the project is this organization's."""
        return Actor(self.id, self.organization_id, project_id, RIGHTS[self.role] & SCOPES)

    def can(self, right: Right) -> bool:
        return right in RIGHTS[self.role]

    def require(self, right: Right) -> None:
        if not self.can(right):
            raise forbidden(f"The role {self.role} does not allow this. Ask an owner.")

    def governs(self, role: Role) -> bool:
        """Whether they may give this role, and change those who have it."""
        return self.can("own" if role == "owner" else "manage")

    def require_governing(self, role: Role) -> None:
        if not self.governs(role):
            raise forbidden(f"The role {self.role} cannot manage the role {role}. Ask an owner.")
