"""The caller of a request, and the credentials that its job later signs in with."""

from dataclasses import dataclass, field
from datetime import datetime

from stoker.model.cloud import Json
from stoker.model.revision import Author


@dataclass(frozen=True, slots=True)
class Caller:
    """The holder of a token that Keystone has validated."""

    token: str = field(repr=False)
    body: Json = field(repr=False)
    """Keystone's description of the token."""
    member_roles: frozenset[str] = frozenset()
    """The cloud's own roles that count as `member`, in lower case."""
    reader_roles: frozenset[str] = frozenset()
    admin_roles: frozenset[str] = frozenset()
    delegated_roles: frozenset[str] = frozenset()

    @property
    def user_id(self) -> str:
        return str(self.body["user"]["id"])

    @property
    def user_name(self) -> str:
        return str(self.body["user"].get("name", ""))

    @property
    def author(self) -> Author:
        return Author(self.user_id, self.user_name)

    @property
    def project_id(self) -> str:
        """Empty if the token is not scoped to a project."""
        return str((self.body.get("project") or {}).get("id", ""))

    @property
    def roles(self) -> frozenset[str]:
        return frozenset(role["name"].lower() for role in self.body.get("roles", ()))

    @property
    def role_ids(self) -> list[str]:
        """The roles to put in a trust."""
        roles, delegated = self.body.get("roles", ()), self.delegated_roles or self.roles
        return sorted(role["id"] for role in roles if role["name"].lower() in delegated)

    @property
    def is_admin(self) -> bool:
        is_admin = not self.roles.isdisjoint({"admin", *self.admin_roles})
        return is_admin and bool(self.body.get("is_admin_project", True))

    @property
    def is_member(self) -> bool:
        return not self.roles.isdisjoint(
            {"admin", "manager", "member", "_member_", *self.member_roles, *self.admin_roles}
        )

    @property
    def is_reader(self) -> bool:
        return self.is_member or not self.roles.isdisjoint({"reader", *self.reader_roles})

    @property
    def expires_at(self) -> float:
        return datetime.fromisoformat(self.body["expires_at"]).timestamp()


@dataclass(frozen=True, slots=True)
class Trust:
    """A user's permission, recorded in Keystone, for the service account to act as that user."""

    id: str
    user_id: str
    role_ids: list[str]


@dataclass(frozen=True, slots=True)
class Credentials:
    """The trust is tried first, since it outlasts the token."""

    trust: Trust | None = None
    token: str | None = field(default=None, repr=False)
