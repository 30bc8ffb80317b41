"""What each role may do. A role's scopes are those of an API key, so the same operations check both."""

from dataclasses import dataclass
from typing import Literal

from preflight.platform.errors import forbidden
from preflight.tenants.access import SCOPES, Actor, Scope
from preflight.tenants.tables import Role, User

# "manage" covers projects, keys, members and the audit trail; "own" covers owners and the organization itself.
Right = Literal[Scope, "manage", "own"]
# From the most to the least.
RIGHTS: dict[Role, frozenset[str]] = {
    "owner": SCOPES | {"manage", "own"},
    "admin": SCOPES - {"usage:read"} | {"manage"},
    "developer": SCOPES - {"usage:read", "publish:write"},
    "viewer": frozenset({"scans:read", "reports:read", "rule-packs:read", "usage:read"}),
    "billing": frozenset({"usage:read"}),
}
SECTION_ROLES: tuple[Role, ...] = ("developer", "viewer")
# Policy, webhooks and usage are about a whole project.
_WITHIN_SECTIONS = frozenset({"scans:read", "scans:write", "reports:read", "publish:write"})


@dataclass(frozen=True, slots=True)
class Grant:
    """What an admin, an invitation or a group gives."""

    role: Role
    sections: tuple[str, ...] = ()
    may_publish: bool = False

    def fitted(self) -> "Grant":
        """Without what its role cannot have."""
        sections = tuple(sorted(set(self.sections))) if self.role in SECTION_ROLES else ()
        return Grant(self.role, sections, self.may_publish and self.role == "developer")


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    organization_id: str
    role: Role
    name: str = ""
    email: str = ""
    sections: tuple[str, ...] = ()
    may_publish: bool = False

    @classmethod
    def of(cls, user: User) -> "Member":
        grant = Grant(user.role, tuple(user.group_sections or user.sections), user.may_publish).fitted()
        return cls(user.id, user.organization_id, user.role, user.name, user.email, grant.sections, grant.may_publish)

    @classmethod
    def operator(cls, organization_id: str) -> "Member":
        return cls("operator", organization_id, "owner")

    @property
    def rights(self) -> frozenset[str]:
        own = RIGHTS[self.role] | {"publish:write"} if self.may_publish else RIGHTS[self.role]
        return own & _WITHIN_SECTIONS if self.sections else own

    def actor(self, project_id: str = "") -> Actor:
        """The caller has checked that the project is this organization's."""
        return Actor(self.id, self.organization_id, project_id, self.rights & SCOPES, sections=self.sections)

    def can(self, right: Right) -> bool:
        return right in self.rights

    def require(self, right: Right) -> None:
        if not self.can(right):
            raise forbidden(f"The role {self.role} does not allow this. Ask an owner.")

    def governs(self, role: Role) -> bool:
        """Whether they may give this role, and change those who have it."""
        return self.can("own" if role == "owner" else "manage")

    def require_governing(self, role: Role) -> None:
        if not self.governs(role):
            raise forbidden(f"The role {self.role} cannot manage the role {role}. Ask an owner.")
