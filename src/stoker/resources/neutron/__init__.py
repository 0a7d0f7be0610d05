"""Networks, routers, addresses and security groups, in Neutron's spelling and in AWS's."""

from stoker.resources.family import Family

_LOOKUPS = (
    "address_scope",
    "floating_ip",
    "network",
    "port",
    "qos_policy",
    "router",
    "security_group",
    "segment",
    "subnet",
    "subnetpool",
)

FAMILY = Family(
    lookups={kind: f"lookups:{kind}" for kind in _LOOKUPS},
    quotas={"network": "lookups:headroom"},
)
