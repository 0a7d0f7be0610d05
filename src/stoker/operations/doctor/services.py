"""Checks each service that a resource type needs: its version, its latency and its extensions."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from stoker.cloud import Connection
from stoker.cloud.services import parse_version, service_of
from stoker.model.diagnosis import Finding, Status
from stoker.model.errors import CloudError, StokerError, TimedOut
from stoker.model.resource import TypeCatalogue
from stoker.operations.doctor.findings import failure, origin
from stoker.resources.neutron import extensions

_CORE = ("network", "compute", "block-storage", "image")
_SMALL_READS = {
    "network": "/networks",
    "compute": "/flavors",
    "block-storage": "/volumes",
    "image": "/images",
    "load-balancer": "/lbaas/loadbalancers",
    "object-store": "",
    "dns": "/zones",
    "key-manager": "/secrets",
}
"""Listings that show whether the token is accepted. Other services only give their version."""
_UNVERSIONED_READS = {
    "alarming": "/alarms",
    "database": "/instances",
    "message": "/queues",
    "reservation": "/leases",
    "workflow": "/workflows",
}
"""The same, for services whose version document Stoker never needs."""
_NEEDS_MICROVERSION = (
    ("compute", "2.64", "OS::Nova::ServerGroup.rules"),
    ("compute", "2.85", "replacing a server but keeping a volume that has delete_on_termination"),
    ("block-storage", "3.47", "OS::Cinder::Volume.backup_id"),
)
_SLOW_SECONDS = 5.0
_REPLY_SECONDS = 10.0
_AVOID = "Leave these out of templates, or ask the cloud's operator"


async def check_services(
    cloud: Connection, catalogue: TypeCatalogue, ready_timeout: float
) -> list[Finding]:
    types: dict[str, list[str]] = defaultdict(list)
    for name in catalogue.names():
        if (type := catalogue.get(name)) and type.service:
            types[type.service].append(name)
    services = [*_CORE, *sorted(types.keys() - set(_CORE))]
    limit = ready_timeout + _REPLY_SECONDS
    present = await asyncio.gather(
        *(_check(cloud, service, limit) for service in services if cloud.endpoint(service))
    )
    absent = [_absent(name, types[name]) for name in services if not cloud.endpoint(name)]
    return [*present, *absent, *_too_old(present)]


def is_usable(findings: list[Finding], service: str) -> bool:
    return any(each.subject == service and "latency_ms" in each.details for each in findings)


async def check_extensions(cloud: Connection, catalogue: TypeCatalogue) -> list[Finding]:
    try:
        return [
            _rules_out("extensions", extension, "missing", users, f"{_AVOID} to enable it.")
            for extension, users in extensions.needed_by(catalogue).items()
            if not await cloud.supports("network", extension)
        ]
    except CloudError as error:
        return [failure("extensions", "network", error)]


async def _check(cloud: Connection, service: str, limit: float) -> Finding:
    address = origin(cloud.endpoint(service) or "")
    severity: Status = "error" if service in _CORE else "warning"
    try:
        async with asyncio.timeout(limit):
            version, seconds = await _measure(cloud, service)
    except TimeoutError:
        hint = "Check the route to that address, and `interface` in clouds.yaml."
        silence = TimedOut(f"{address} did not answer within {limit:g} s", hint=hint)
        return failure("services", service, silence, severity)
    except StokerError as error:
        return failure("services", service, error, severity)
    details = {"url": address, "version": version, "latency_ms": round(seconds * 1000)}
    message = f"version {version or 'unknown'} at {address}, {seconds * 1000:.0f} ms"
    if seconds > _SLOW_SECONDS:
        remedy = "The service is slow. Allow more time with --timeout and --ready-timeout."
        return Finding("services", service, "warning", message, remedy, details)
    return Finding("services", service, "ok", message, details=details)


async def _measure(cloud: Connection, service: str) -> tuple[str | None, float]:
    clock = asyncio.get_running_loop().time
    started, path = clock(), (_SMALL_READS | _UNVERSIONED_READS).get(service)
    if path is None:
        return await cloud.version(service), clock() - started
    await cloud.request(service, "GET", path, query={"limit": 1})
    seconds, version = clock() - started, None
    if service in ("compute", "block-storage"):  # Stoker cannot use these without microversions.
        return await cloud.version(service), seconds
    if service in _SMALL_READS:
        with suppress(CloudError):
            version = await cloud.version(service)
    return version or (service_of(service).version or "").removeprefix("v") or None, seconds


def _absent(service: str, types: list[str]) -> Finding:
    return _rules_out("services", service, "not in the catalog", types, f"{_AVOID} to add it.")


def _too_old(present: list[Finding]) -> Iterator[Finding]:
    versions = {each.subject: parse_version(each.details.get("version")) for each in present}
    for service, needed, feature in _NEEDS_MICROVERSION:
        newest, least = versions.get(service), parse_version(needed)
        if newest and least and newest < least:
            remedy = f"{_AVOID} for an upgrade."
            yield _rules_out("services", service, f"older than {needed}", [feature], remedy)


def _rules_out(section: str, subject: str, message: str, names: list[str], remedy: str) -> Finding:
    return Finding(section, subject, "note", message, remedy, {"rules_out": names})
