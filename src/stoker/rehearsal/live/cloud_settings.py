"""Reads a cloud's quotas, versions, extensions and zones, as the fields of a `CloudCopy`."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from stoker.cloud import Connection
from stoker.cloud.services import service_of
from stoker.engine.plan.quota_check import is_quota_check_skipped
from stoker.model.cloud import Json
from stoker.model.errors import Forbidden

OptionalRead = Callable[[str, Awaitable[Any]], Awaitable[Any]]
"""Awaits a read. If the cloud refuses it, notes the failure under a subject and returns None."""

_WITH_QUOTAS = ("network", "compute", "block-storage", "load-balancer", "dns", "key-manager")
_WITH_MICROVERSIONS = ("compute", "block-storage")
_WITH_ZONES = ("compute", "block-storage", "network")
_USUAL_PROVIDER = "amphora"


async def read(cloud: Connection, optional: OptionalRead) -> dict[str, Any]:
    async def of(service: str, subject: str, reader: Callable[..., Awaitable[Any]]) -> Any:
        if not cloud.endpoint(service):
            return None
        return await optional(f"{service_of(service).title}'s {subject}", reader(cloud, service))

    async def by_service(services: tuple[str, ...], subject: str, reader: Any) -> Json:
        values = await asyncio.gather(*(of(service, subject, reader) for service in services))
        pairs = zip(services, values, strict=True)
        return {service: value for service, value in pairs if value is not None}

    readings = {
        "quotas": by_service(() if is_quota_check_skipped() else _WITH_QUOTAS, "quotas", _quotas),
        "versions": by_service(_WITH_MICROVERSIONS, "microversions", Connection.version),
        "zones": by_service(_WITH_ZONES, "availability zones", _zones),
        "extensions": of("network", "extensions", _extensions),
        "default_volume_type": of("block-storage", "default volume type", _default_type),
        "providers": of("load-balancer", "providers", _providers),
        "image traits": of("image", "import methods", _image_traits),
        "swift traits": of("object-store", "features", _swift_traits),
    }
    settings = dict(zip(readings, await asyncio.gather(*readings.values()), strict=True))
    traits = [settings.pop(name) or [] for name in ("image traits", "swift traits")]
    return settings | {"traits": [*traits[0], *traits[1]]}


async def _get(cloud: Connection, service: str, path: str, **query: object) -> Any:
    return (await cloud.request(service, "GET", path, query=query)).json


async def _quotas(cloud: Connection, service: str) -> Any:
    project = cloud.project_id
    match service:
        case "network":
            if await cloud.supports(service, "quota_details"):
                with suppress(Forbidden):  # Some clouds show the usage only to an admin.
                    return (await _get(cloud, service, f"/quotas/{project}/details"))["quota"]
            return (await _get(cloud, service, f"/quotas/{project}"))["quota"]
        case "compute":
            return (await _get(cloud, service, "/limits"))["limits"]["absolute"]
        case "block-storage":
            return (await _get(cloud, service, f"/os-quota-sets/{project}", usage=True))[
                "quota_set"
            ]
        case "load-balancer":
            return (await _get(cloud, service, f"/lbaas/quotas/{project}"))["quota"]
        case "dns":
            return await _get(cloud, service, f"/quotas/{project}")
    return (await _get(cloud, service, "/quotas"))["quotas"]


async def _zones(cloud: Connection, service: str) -> list[str] | None:
    if service != "network":
        listed = (await _get(cloud, service, "/os-availability-zone"))["availabilityZoneInfo"]
        return [zone["zoneName"] for zone in listed]
    if not await cloud.supports(service, "availability_zone"):
        return None
    listed = (await _get(cloud, service, "/availability_zones"))["availability_zones"]
    return [zone["name"] for zone in listed]


async def _extensions(cloud: Connection, service: str) -> list[str]:
    listed = (await _get(cloud, service, "/extensions"))["extensions"]
    return [extension["alias"] for extension in listed]


async def _default_type(cloud: Connection, service: str) -> Any:
    return (await _get(cloud, service, "/types/default"))["volume_type"]["name"]


async def _providers(cloud: Connection, service: str) -> list[str]:
    """Octavia does not say which provider is the default. The sandbox takes the first."""
    listed = (await _get(cloud, service, "/lbaas/providers"))["providers"]
    return sorted((provider["name"] for provider in listed), key=_USUAL_PROVIDER.__ne__)


async def _image_traits(cloud: Connection, service: str) -> list[str]:
    methods = (await _get(cloud, service, "/info/import"))["import-methods"]["value"]
    return [] if "web-download" in methods else ["no_web_download"]


async def _swift_traits(cloud: Connection, service: str) -> list[str]:
    return [] if await cloud.supports(service, "tempurl") else ["no_temp_urls"]
