"""Traits: switches that make the sandbox behave like another kind of cloud.

Traits that hide or limit a part of an API apply only to clients. Calls between services, and
`Sandbox.call`, see the whole API.
"""

import re

from stoker.sandbox.core import Request, World

TRAITS = {
    "any_zone": "every availability zone exists",
    "ceph_gateway": "the object store is Ceph's gateway, version 16, with its default settings",
    "consoles": "servers have remote consoles",
    "down_cell": "Nova cannot read the cell that has the servers",
    "envoy": "an Envoy proxy is in front of every service",
    "few_extensions": "Neutron lacks the extensions that need a service plugin or a driver",
    "image_clones": "Glance cannot delete an image while a server or a volume is made from it",
    "many_hosts": "an anti-affinity group never runs out of hosts",
    "no_backups": "Cinder has no backup service, so a backup ends in error",
    "no_descriptions": "Neutron's objects have no description",
    "no_port_security": "Neutron has no port-security extension",
    "no_tags": "Neutron's objects have no tags",
    "no_temp_urls": "the object store has no temporary URLs",
    "no_web_download": "Glance imports no image from a URL",
    "one_network": "a server that names no network gets the newest, where Nova would refuse",
    "other_defaults": "the provider adds resolvers to subnets, and metadata to servers",
    "ovn": "OVN adds metadata and health check ports, and gives VIP ports no owner",
    "port_security_off": "a new network has port security off by default",
    "slow_detach": "a guest takes 160 seconds to release a volume",
    "soft_delete": "a deleted server keeps its ports and volumes for an hour",
    "strict_policy": "only an admin may read quotas and servers' actions",
    "tiny_pages": "a page of a listing has at most two items",
    "train": "microversions, extensions, imports, alarm types and ciphers are as in Train",
    "unnamed_store": "Glance's one store has no name, so a failed import lists no store",
}

_TINY_PAGE = 2
_ADMIN_READS = re.compile(r"/(limits|quotas|os-quota-sets|os-instance-actions)(/|$)")
_STRICT_SERVICES = ("compute", "block-storage", "network", "load-balancer")


def has_trait(world: World, trait: str) -> bool:
    return trait in world["_trait"]


def meets_trait(request: Request, trait: str) -> bool:
    """Whether the request is a client's, and the sandbox has the trait."""
    return request.from_client and has_trait(request.world, trait)


def page_size(request: Request, size: int) -> int:
    """The size that the cloud allows, where 0 means no limit."""
    return min(size or _TINY_PAGE, _TINY_PAGE) if meets_trait(request, "tiny_pages") else size


def page_url(request: Request) -> str:
    """A listing's URL for its links. A service behind a proxy knows only its own address."""
    root = "http://backend.sandbox.invalid" if meets_trait(request, "envoy") else request.root
    return root + request.path


def is_denied_by_policy(request: Request) -> bool:
    return (
        meets_trait(request, "strict_policy")
        and request.service in _STRICT_SERVICES
        and not request.caller.is_admin
        and _ADMIN_READS.search(request.path) is not None
    )
