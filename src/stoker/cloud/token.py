"""A Keystone token: its user, project, lifetime and catalog."""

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
    """Seconds from the time of issue, so that the local clock need not agree with Keystone's."""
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
        """The catalog's regions. One that has only Keystone counts only if there is no other."""
        regional = [endpoint for endpoint in self.endpoints if endpoint.region]
        usable = [endpoint for endpoint in regional if endpoint.type != "identity"] or regional
        return sorted({str(endpoint.region) for endpoint in usable})

    def endpoint(self, service: ServiceInfo, interface: str, region: str) -> str | None:
        offered = [
            endpoint
            for service_type in service.types
            for endpoint in self.endpoints
            if (endpoint.type, endpoint.interface) == (service_type, interface)
        ]
        local = [endpoint for endpoint in offered if endpoint.region == region]
        # One Keystone serves every region, wherever it is listed.
        common = [
            endpoint for endpoint in offered if not endpoint.region or service.type == "identity"
        ]
        return next((endpoint.url for endpoint in local + common), None)


def _lifetime(token: Mapping[str, Any]) -> float:
    try:
        issued, expires = (datetime.fromisoformat(token[k]) for k in ("issued_at", "expires_at"))
        return (expires - issued).total_seconds()
    except (KeyError, TypeError, ValueError):
        return math.inf
