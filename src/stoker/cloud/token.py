"""A Keystone token: who it stands for, how long it lasts, and its catalog."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from stoker.cloud.services import ServiceInfo
from stoker.model.errors import AuthenticationFailed


@dataclass(frozen=True, slots=True)
class CatalogEndpoint:
    type: str
    interface: str
    region: str | None
    url: str


@dataclass(frozen=True, slots=True)
class Token:
    value: str = field(repr=False)
    user_id: str
    project_id: str
    project_name: str
    roles: frozenset[str]
    lifetime: float
    """In seconds from its issue, so that it does not matter whether our clock agrees."""
    endpoints: tuple[CatalogEndpoint, ...]

    @classmethod
    def parse(cls, value: str, body: Mapping[str, Any]) -> "Token":
        token = body.get("token", body)
        if not token.get("project"):
            raise AuthenticationFailed(
                "The credentials name no project, and every stack belongs to one.",
                hint="Set `project_name` or `project_id` in clouds.yaml, or OS_PROJECT_NAME.",
                service="identity",
            )
        return cls(
            value,
            token["user"]["id"],
            token["project"]["id"],
            token["project"].get("name", ""),
            frozenset(role["name"] for role in token.get("roles", ())),
            _lifetime(token),
            tuple(
                CatalogEndpoint(
                    service["type"],
                    endpoint["interface"],
                    endpoint.get("region_id") or endpoint.get("region"),
                    endpoint["url"],
                )
                for service in token.get("catalog", ())
                for endpoint in service.get("endpoints", ())
            ),
        )

    def regions(self) -> list[str]:
        """The regions that offer something. One with only Keystone counts if there is no other."""
        placed = [each for each in self.endpoints if each.region]
        offering = [each for each in placed if each.type != "identity"] or placed
        return sorted({str(each.region) for each in offering})

    def endpoint(self, service: ServiceInfo, interface: str, region: str) -> str | None:
        offered = [
            each
            for service_type in service.types
            for each in self.endpoints
            if (each.type, each.interface) == (service_type, interface)
        ]
        local = [each for each in offered if each.region == region]
        # One Keystone serves every region, wherever it is listed.
        common = [each for each in offered if not each.region or service.type == "identity"]
        return next((each.url for each in local + common), None)


def _lifetime(token: Mapping[str, Any]) -> float:
    try:
        issued, expires = (datetime.fromisoformat(token[k]) for k in ("issued_at", "expires_at"))
        return (expires - issued).total_seconds()
    except (KeyError, TypeError, ValueError):
        return math.inf
