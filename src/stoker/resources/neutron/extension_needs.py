"""Refuses, before any write, the properties and objects that need a missing Neutron extension."""

from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, ResourceType
from stoker.model.values import Unknown
from stoker.resources.neutron import api

DESCRIPTIONS = "standard-attr-description"
TAGS = "standard-attr-tag"

OF_CREATION = {
    # A floating IP has no name, so only its description can identify it after a lost reply.
    "AWS::EC2::EIP": DESCRIPTIONS,
    "OS::Neutron::FloatingIP": DESCRIPTIONS,
    "OS::Nova::FloatingIP": DESCRIPTIONS,
    "AWS::EC2::RouteTable": TAGS,
}
"""By type: an extension that Stoker itself uses to create the object."""

OF_PROPERTIES = {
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
    DESCRIPTIONS: ["SecurityGroupRule.description"],
    TAGS: [
        f"{kind}.tags" for kind in ("Net", "Port", "ProviderNet", "Router", "Subnet", "SubnetPool")
    ],
    "stateful-security-group": ["SecurityGroup.stateful"],
    "subnet_allocation": ["Subnet.subnetpool"],
    "uplink-status-propagation": ["Port.propagate_uplink_status"],
}

_EXTENSION_OF = {
    f"OS::Neutron::{name}": extension
    for extension, names in OF_PROPERTIES.items()
    for name in names
}
_TRUE_WITHOUT_EXTENSION = frozenset({"stateful"})


async def issues(type: ResourceType, ctx: Context) -> list[PropertyIssue]:
    needs: dict[str | None, str] = {}
    if type.name in OF_CREATION and not ctx.physical_id:
        needs[None] = OF_CREATION[type.name]
    for name, value in ctx.properties.items():
        extension = _EXTENSION_OF.get(f"{type.name}.{name}")
        if not extension or isinstance(value, Unknown):
            continue
        is_unset = value in (None, [], type.schema.properties[name].default)
        if not (is_unset or (value is True and name in _TRUE_WITHOUT_EXTENSION)):
            needs[name] = extension
    return [
        PropertyIssue(
            f"{name or type.name} needs Neutron's extension {extension}, "
            "which this cloud does not have",
            name,
            "take it out, or ask the cloud's operator to enable the extension",
        )
        for name, extension in needs.items()
        if not await ctx.cloud.supports(api.NETWORK, extension)
    ]
