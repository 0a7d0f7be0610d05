"""Extensions that a trait or a copied cloud lacks. Their paths get 404, and attributes 400."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from stoker.sandbox.core import Reply, Request, thaw
from stoker.sandbox.neutron.api import malformed, service
from stoker.sandbox.tags import TAG_FILTERS
from stoker.sandbox.traits import meets_trait

_REMOVED_BY_TRAIT = {
    "few_extensions": """
        dns-domain-ports dns-integration expose-port-forwarding-in-fip extraroute-atomic
        floating-ip-port-forwarding floating-ip-port-forwarding-description
        floating-ip-port-forwarding-port-ranges flow_classifier fwaas_v2 l2-gateway
        l2-gateway-connection metering qos qos-bw-limit-direction qos-bw-minimum-ingress
        qos-default qos-fip qos-gateway-ip qos-port-network-policy qos-pps qos-pps-minimum
        quota_details segment sfc stateful-security-group taas trunk trunk-details
        uplink-status-propagation vpn-endpoint-groups vpnaas
    """,
    "no_descriptions": "standard-attr-description",
    "no_port_security": "port-security",
    "no_tags": "standard-attr-tag tag-ports-during-bulk-creation",
    "train": """
        address-group floating-ip-port-forwarding-description
        floating-ip-port-forwarding-port-ranges metering_source_and_destination_fields qinq
        qos-port-network-policy qos-pps qos-pps-minimum quota-check-limit rbac-address-group
        rbac-address-scope rbac-subnetpool security-groups-normalized-cidr
        security-groups-remote-address-group stateful-security-group subnet-dns-publish-fixed-ip
        subnet-external-network tag-ports-during-bulk-creation
    """,
}


@dataclass(frozen=True)
class _Extension:
    paths: str = ""  # A regular expression for the paths that it adds.
    attributes: tuple[str, ...] = ()
    extends: str = ""  # A regular expression for the paths that have the attributes.


_STANDARD = "/(networks|subnets|subnetpools|ports|routers|floatingips|security-group-rules)"
_EXTENSIONS = {
    "address-group": _Extension("/address-groups"),
    "dns-integration": _Extension(attributes=("dns_name", "dns_domain", "dns_assignment")),
    "extraroute-atomic": _Extension("_extraroutes$"),
    "floating-ip-port-forwarding": _Extension("/port_forwardings", ("port_forwardings",)),
    "floating-ip-port-forwarding-description": _Extension(
        attributes=("description",), extends="/port_forwardings"
    ),
    "floating-ip-port-forwarding-port-ranges": _Extension(
        attributes=("external_port_range", "internal_port_range")
    ),
    "fwaas_v2": _Extension("/fwaas/"),
    "l2-gateway": _Extension("/l2-gateway"),
    "metering": _Extension("/metering/"),
    "port-security": _Extension(attributes=("port_security_enabled",)),
    "qinq": _Extension(attributes=("qinq",)),
    "qos": _Extension("/qos/", ("qos_policy_id",)),
    "qos-port-network-policy": _Extension(attributes=("qos_network_policy_id",)),
    "qos-pps-minimum": _Extension("/minimum.packet.rate.rules"),
    "quota_details": _Extension("/quotas/.*/details"),
    "security-groups-normalized-cidr": _Extension(attributes=("normalized_cidr",)),
    "security-groups-remote-address-group": _Extension(attributes=("remote_address_group_id",)),
    "segment": _Extension("/segments", ("segment_id",)),
    "sfc": _Extension("/sfc/"),
    "standard-attr-description": _Extension(attributes=("description",), extends=_STANDARD),
    "standard-attr-tag": _Extension("/tags(/|$)", tuple({"tags", *TAG_FILTERS})),
    "stateful-security-group": _Extension(attributes=("stateful",)),
    "subnet-dns-publish-fixed-ip": _Extension(attributes=("dns_publish_fixed_ip",)),
    "taas": _Extension("/taas/"),
    "trunk": _Extension("/trunks", ("trunk_details",)),
    "uplink-status-propagation": _Extension(attributes=("propagate_uplink_status",)),
    "vpnaas": _Extension("/vpn/"),
}


def missing_aliases(request: Request) -> set[str]:
    if request.from_client and (copied := request.world.copied("extensions")) is not None:
        return set(_EXTENSIONS).difference(copied)
    return {
        alias
        for trait, aliases in _REMOVED_BY_TRAIT.items()
        if meets_trait(request, trait)
        for alias in aliases.split()
    }


@service.middleware
def hide_missing_extensions(request: Request, proceed: Callable[[], Reply]) -> Reply:
    hidden: set[str] = set()
    for alias in missing_aliases(request) & _EXTENSIONS.keys():
        extension = _EXTENSIONS[alias]
        if extension.paths and re.search(extension.paths, request.path):
            raise service.error(404, "The resource could not be found.")
        if re.search(extension.extends, request.path):
            hidden.update(extension.attributes)
    if not hidden:
        return proceed()
    if unknown := sorted(hidden & request.query.keys()):
        raise malformed(f"{unknown} is invalid attribute for filtering")
    for item in _objects(request.json):
        if unknown := sorted(hidden & item.keys()):
            raise malformed(f"Unrecognized attribute(s) '{', '.join(unknown)}'")
    reply = proceed()
    reply.body = thaw(reply.body)
    for item in _objects(reply.body):
        for name in hidden & item.keys():
            del item[name]
    return reply


def _objects(body: Any) -> Iterator[Any]:
    """The objects in a body, which wraps one object or a list of them."""
    for value in body.values() if isinstance(body, Mapping) else ():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Mapping):
                yield item
