"""One cloud's settings, as openstacksdk resolved them. `settings_loader.py` reads them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from stoker.cloud.plugins import choose_plugin
from stoker.cloud.services import ServiceInfo
from stoker.cloud.transport import Tls
from stoker.model.errors import StokerError

_GENERAL_KEYS = {"name", "auth", "auth_type", "region_name"}
_COMPLETE_PASSWORD = {
    "auth_url",
    "username",
    "user_domain_name",
    "password",
    "project_name",
    "project_domain_name",
}


@dataclass(frozen=True, slots=True)
class ServiceSettings:
    """How to find one service in the catalog."""

    types: tuple[str, ...]
    """Catalog types, in order of preference. Empty if the settings turn the service off."""
    interfaces: tuple[str, ...] = ("public",)
    name: str | None = None
    region: str | None = None
    """Set only if the service has a region of its own."""
    endpoint_override: str | None = None


@dataclass(frozen=True)
class CloudSettings:
    """A clouds.yaml entry, whose `auth` holds exactly the options of its `auth_type`."""

    name: str
    entry: Mapping[str, Any] = field(repr=False)
    interactive: bool = False
    """Whether a sign-in may ask on the terminal, and use the token cache."""
    cache_tokens: bool | None = None
    """`cache.auth` in clouds.yaml."""
    _services: dict[str, ServiceSettings] = field(default_factory=dict, init=False, repr=False)

    @property
    def auth(self) -> Mapping[str, Any]:
        return self.entry.get("auth") or {}

    @property
    def auth_type(self) -> str:
        return choose_plugin(self.entry.get("auth_type"), self.auth)

    @property
    def method(self) -> str:
        """The authentication plugin's name, without the version."""
        return self.auth_type.removeprefix("v3")

    @property
    def is_plain(self) -> bool:
        """Whether this is a complete password entry, with nothing for the libraries to resolve.

        The sandbox's entry is one, so the sandbox starts without importing them.
        """
        return (
            self.entry.keys() <= _GENERAL_KEYS
            and isinstance(self.auth, Mapping)
            and self.method == "password"
            and self.auth.keys() == _COMPLETE_PASSWORD
            and all(value and isinstance(value, str) for value in self.auth.values())
        )

    @property
    def region(self) -> str | None:
        return self.entry.get("region_name") or None

    @property
    def timeout(self) -> float | None:
        seconds = self.entry.get("api_timeout") or self.entry.get("timeout")
        try:
            return float(seconds) if seconds else None
        except (TypeError, ValueError):
            raise StokerError(
                f"The timeout of cloud '{self.name}' is not a number: {seconds}",
                hint="Give `api_timeout` in seconds.",
            ) from None

    @property
    def tls(self) -> Tls:
        def path(key: str) -> str | None:
            return os.path.expanduser(self.entry[key]) if self.entry.get(key) else None

        verify = str(self.entry.get("verify")).lower()
        distrusted = verify in ("false", "no", "0")
        names_bundle = not distrusted and verify not in ("true", "yes", "1", "none")
        bundle = path("cacert") or (path("verify") if names_bundle else None)
        insecure = str(self.entry.get("insecure")).lower() in ("true", "yes", "1")
        return Tls(not (distrusted or insecure), bundle, path("cert"), path("key"))

    def service(self, service: ServiceInfo) -> ServiceSettings:
        if self.entry.keys() <= _GENERAL_KEYS:
            return ServiceSettings(service.types)
        if service.type not in self._services:
            self._services[service.type] = self._resolve(service)
        return self._services[service.type]

    def _resolve(self, service: ServiceInfo) -> ServiceSettings:
        sdk = self._cloud_region
        switches = (self.entry.get(f"has_{name.replace('-', '_')}") for name in service.types)
        if any(str(switch).lower() == "false" for switch in switches):
            return ServiceSettings(())
        types, chosen = service.types, sdk.get_service_type(service.type)
        if any(k.endswith("_service_type") and v == chosen for k, v in self.entry.items()):
            types = (chosen, *types) if chosen in types else (chosen,)
        interfaces = sdk.get_interface(service.type) or "public"
        if isinstance(interfaces, str):
            interfaces = interfaces.split(",")
        region = sdk.get_region_name(service.type)
        return ServiceSettings(
            types,
            tuple(interface.strip().removesuffix("URL") for interface in interfaces if interface),
            sdk.get_service_name(service.type),
            region if region and region != self.region else None,
            sdk.get_endpoint(service.type),
        )

    @cached_property
    def _cloud_region(self) -> Any:
        from openstack.config.cloud_region import CloudRegion  # Slow to import.

        # With no project, openstacksdk would take `auth_url` for an override of Keystone's URL.
        auth = {"project_id": self.auth.get("project_id", "")}
        return CloudRegion(self.name, config={**self.entry, "auth": auth})
