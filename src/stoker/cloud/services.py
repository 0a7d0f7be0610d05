"""The table of OpenStack services: catalog types, root URLs and microversion headers."""

import re
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import urlsplit

Microversion: TypeAlias = tuple[int, int]

_VERSION_SEGMENT = re.compile(r"/v\d+(\.\d+)?(?=/|$)")
_VERSION = re.compile(r"v?(\d+)\.(\d+)")


@dataclass(frozen=True, slots=True)
class ServiceInfo:
    type: str
    title: str
    version: str | None = None
    """The path segment of the API that Stoker speaks. None: the catalog's URL is used as it is."""
    aliases: tuple[str, ...] = ()
    """Other catalog types for the service, in order of preference."""
    microversion_name: str | None = None
    """The service's name in the OpenStack-API-Version header."""
    microversion_header: str | None = None
    """A service-specific header, which older releases read instead."""
    names_client: bool = False
    """Every request needs a Client-ID header."""
    creates_trusts: bool = False
    """It may create a Keystone trust from the request's token, to act for the user later."""

    @property
    def types(self) -> tuple[str, ...]:
        return (self.type, *self.aliases)

    def root(self, endpoint: str) -> str:
        """The URL that paths are relative to."""
        if self.version is None:
            return endpoint.rstrip("/")
        base, project = _around_version(endpoint)
        return f"{base}/{self.version}{project}"

    def version_documents(self, endpoint: str) -> tuple[str, ...]:
        """Where the range of microversions is published. Proxies sometimes hide one of the two."""
        base, _ = _around_version(endpoint)
        return (f"{base}/", f"{base}/{self.version}/") if self.version else (f"{base}/",)

    def version_range(self, document: Any) -> tuple[Microversion, Microversion] | None:
        """The oldest and newest microversion in a version document."""
        if not isinstance(document, dict):
            return None
        entries = document.get("versions") or [document.get("version")]
        if isinstance(entries, dict):
            entries = entries.get("values", [])
        major = self.version.removeprefix("v").partition(".")[0] if self.version else None
        ranges = []
        for entry in filter(lambda entry: isinstance(entry, dict), entries):
            newest = parse_version(
                entry.get("max_version") or entry.get("version") or entry.get("id")
            )
            if newest and major in (None, str(newest[0])):
                ranges.append((parse_version(entry.get("min_version")) or (newest[0], 0), newest))
        return max(ranges, key=lambda bounds: bounds[1], default=None)

    def microversion_headers(self, version: Microversion) -> dict[str, str]:
        text = f"{version[0]}.{version[1]}"
        headers = {"openstack-api-version": f"{self.microversion_name} {text}"}
        if self.microversion_header:
            headers[self.microversion_header] = text
        return headers


_SERVICES = (
    ServiceInfo("identity", "Keystone", "v3"),
    ServiceInfo("network", "Neutron", "v2.0"),
    ServiceInfo("compute", "Nova", "v2.1", (), "compute", "x-openstack-nova-api-version"),
    ServiceInfo(
        "block-storage", "Cinder", "v3", ("volumev3", "volumev2", "volume", "block-store"), "volume"
    ),
    ServiceInfo("image", "Glance", "v2"),
    ServiceInfo("load-balancer", "Octavia", "v2"),
    ServiceInfo("object-store", "Swift"),
    ServiceInfo("dns", "Designate", "v2"),
    ServiceInfo("key-manager", "Barbican", "v1", (), "key-manager"),
    ServiceInfo("orchestration", "the orchestration service"),
    ServiceInfo("cloudformation", "the CloudFormation service"),
    ServiceInfo("alarming", "Aodh", "v2", ("alarm",), creates_trusts=True),
    ServiceInfo("workflow", "Mistral", "v2", ("workflowv2",), creates_trusts=True),
    ServiceInfo("message", "Zaqar", "v2", ("messaging",), names_client=True, creates_trusts=True),
    ServiceInfo(
        "container-infrastructure-management",
        "Magnum",
        "v1",
        ("container-infrastructure", "container-infra"),
        "container-infra",
        creates_trusts=True,
    ),
    ServiceInfo(
        "shared-file-system",
        "Manila",
        "v2",
        ("sharev2", "share"),
        "shared-file-system",
        "x-openstack-manila-api-version",
    ),
    ServiceInfo("database", "Trove", "v1.0"),
    ServiceInfo("reservation", "Blazar", "v1", creates_trusts=True),
    ServiceInfo("application-container", "Zun", "v1", ("container",), "container"),
    ServiceInfo(
        "baremetal", "Ironic", "v1", ("bare-metal",), "baremetal", "x-openstack-ironic-api-version"
    ),
)
_BY_TYPE = {name: service for service in _SERVICES for name in service.types}


def service_of(service_type: str) -> ServiceInfo:
    return _BY_TYPE.get(service_type) or ServiceInfo(service_type, f"the {service_type} service")


def parse_version(text: object) -> Microversion | None:
    match = _VERSION.fullmatch(text) if isinstance(text, str) else None
    return (int(match[1]), int(match[2])) if match else None


def _around_version(endpoint: str) -> tuple[str, str]:
    """Split a URL around its version segment. The second part may hold a project ID."""
    parts = urlsplit(endpoint)
    origin, path = f"{parts.scheme}://{parts.netloc}", parts.path.rstrip("/")
    if matches := list(_VERSION_SEGMENT.finditer(path)):
        return origin + path[: matches[-1].start()], path[matches[-1].end() :]
    return origin + path, ""
