"""A Keystone token: its user, project, lifetime and catalog."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from stoker.cloud.settings import ServiceSettings
from stoker.model.clock import now
from stoker.model.errors import AuthenticationFailed


@dataclass(frozen=True, slots=True)
class CatalogEndpoint:
    type: str
    interface: str
    region: str | None
    url: str
    service_name: str | None = None


@dataclass(frozen=True, slots=True)
class Token:
    value: str = field(repr=False)
    user_id: str
    project_id: str
    project_name: str
    roles: frozenset[str]
    """In lower case, because the services' policies ignore case."""
    lifetime: float
    """Seconds left when it was received, so that the local clock need not agree with Keystone's."""
    endpoints: tuple[CatalogEndpoint, ...]
    expires_at: float = math.inf
    """By Keystone's clock."""
    age: float = 0.0
    """Seconds since its issue when it was received."""
    user_name: str = ""

    @classmethod
    def parse(cls, value: str, body: Mapping[str, Any]) -> "Token":
        token = body.get("token", body)
        if not token.get("project"):
            raise AuthenticationFailed(
                "The credentials name no project, and every stack belongs to one.",
                hint="Set `project_name` or `project_id` in clouds.yaml, or OS_PROJECT_NAME.",
                service="identity",
            )
        issued_at, expires_at = _validity(token)
        return cls(
            value,
            token["user"]["id"],
            token["project"]["id"],
            token["project"].get("name", ""),
            frozenset(role["name"].lower() for role in token.get("roles", ())),
            expires_at - issued_at,
            tuple(
                CatalogEndpoint(
                    service["type"],
                    endpoint["interface"],
                    endpoint.get("region_id") or endpoint.get("region"),
                    endpoint["url"],
                    service.get("name"),
                )
                for service in token.get("catalog", ())
                for endpoint in service.get("endpoints", ())
            ),
            expires_at,
            user_name=token["user"].get("name", ""),
        )

    def as_of(self, date: str | None) -> "Token":
        """The token with the lifetime that is left at the time of an HTTP `Date` header."""
        try:
            left = self.expires_at - parsedate_to_datetime(date or "").timestamp()
        except ValueError:
            left = self.expires_at - now()
        return replace(self, lifetime=left, age=self.lifetime - left) if left < math.inf else self

    def regions(self) -> list[str]:
        """The catalog's regions. One that has only Keystone counts only if there is no other."""
        regional = [endpoint for endpoint in self.endpoints if endpoint.region]
        usable = [endpoint for endpoint in regional if endpoint.type != "identity"] or regional
        return sorted({str(endpoint.region) for endpoint in usable})

    def endpoint(self, service: ServiceSettings, region: str) -> str | None:
        """The URL on the first of the service's interfaces that the catalog lists."""
        for interface in service.interfaces:
            offered = [
                endpoint
                for service_type in service.types
                for endpoint in self.endpoints
                if (endpoint.type, endpoint.interface) == (service_type, interface)
                and (not service.name or endpoint.service_name in (None, service.name))
            ]
            local = [each for each in offered if each.region == (service.region or region)]
            # One Keystone serves every region, wherever it is listed.
            common = [each for each in offered if not each.region or each.type == "identity"]
            if found := local + common:
                return found[0].url
        return None


def _validity(token: Mapping[str, Any]) -> tuple[float, float]:
    try:
        issued, expires = (datetime.fromisoformat(token[k]) for k in ("issued_at", "expires_at"))
        return issued.timestamp(), expires.timestamp()
    except (KeyError, TypeError, ValueError):
        return 0.0, math.inf
