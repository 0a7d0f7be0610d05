"""The Neutron extensions that types and properties need."""

from collections import defaultdict

from stoker.model.resource import TypeCatalogue
from stoker.resources.neutron.base import Networking

_NEEDED_BY_PROPERTIES = {
    "address-scope": ["SubnetPool.address_scope"],
    "allowed-address-pairs": ["Port.allowed_address_pairs"],
    "binding": ["Port.binding:vnic_type"],
    "dhcp_agent_scheduler": ["Net.dhcp_agent_ids"],
    "dns-integration": [
        "FloatingIP.dns_domain",
        "FloatingIP.dns_name",
        "Net.dns_domain",
        "Port.dns_name",
        "ProviderNet.dns_domain",
    ],
    "dvr": ["Router.distributed"],
    "l3-ha": ["Router.ha"],
    "l3_agent_scheduler": ["Router.l3_agent_ids"],
    "network_availability_zone": [
        "Net.availability_zone_hints",
        "ProviderNet.availability_zone_hints",
    ],
    "port-security": [f"{kind}.port_security_enabled" for kind in ("Net", "Port", "ProviderNet")],
    "qos": ["Net.qos_policy", "Port.qos_policy"],
    "router_availability_zone": ["Router.availability_zone_hints"],
    "segment": ["Subnet.segment"],
    "standard-attr-tag": [
        f"{kind}.tags" for kind in ("Net", "Port", "ProviderNet", "Router", "Subnet", "SubnetPool")
    ],
    "stateful-security-group": ["SecurityGroup.stateful"],
    "subnet_allocation": ["Subnet.subnetpool"],
    "uplink-status-propagation": ["Port.propagate_uplink_status"],
}


def needed_by(catalogue: TypeCatalogue) -> dict[str, list[str]]:
    """By extension: the types that need it, and then the properties, as `TYPE.property`."""
    users: dict[str, list[str]] = defaultdict(list)
    for name in catalogue.names():
        type = catalogue.get(name)
        if isinstance(type, Networking) and type.extension:
            users[type.extension].append(name)
    for extension, properties in _NEEDED_BY_PROPERTIES.items():
        users[extension] += [f"OS::Neutron::{name}" for name in properties]
    return dict(sorted(users.items()))
