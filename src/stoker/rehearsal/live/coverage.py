"""Says which kinds of object a copy has, and which resource types depend on those that it lacks."""

from collections.abc import Collection

from stoker.model.resource import ResourceType
from stoker.preview.kinds import CHILD_KINDS, KINDS

SERVICES = (
    *("network", "compute", "block-storage", "image", "load-balancer"),
    *("object-store", "dns", "key-manager"),
)
OPERATOR_SETTINGS = "host aggregates, volume QoS and encryption, profiles, metering and taps"

LOOKUPS = {
    **{kind: kind for kind in ("network", "subnet", "port", "router", "segment", "image")},
    **{kind: kind for kind in ("server", "flavor", "volume", "snapshot", "backup", "zone")},
    **{kind: kind for kind in ("listener", "pool")},
    "address_scope": "address scope",
    "floating_ip": "floating IP",
    "flow_classifier": "flow classifier",
    "keypair": "key pair",
    "l7policy": "L7 policy",
    "lb_flavor": "load balancer flavor",
    "lb_zone": "load balancer zone",
    "loadbalancer": "load balancer",
    "port_pair": "port pair",
    "port_pair_group": "port pair group",
    "qos_policy": "QoS policy",
    "security_group": "security group",
    "server_group": "server group",
    "subnetpool": "subnet pool",
    "volume_type": "volume type",
}
"""For each kind of name that the copy can resolve, the copied kind."""

_OPERATOR_TYPES = (
    *("OS::Nova::HostAggregate", "OS::Cinder::QoS", "OS::Cinder::EncryptedVolumeType"),
    *("OS::Octavia::Flavor", "OS::Octavia::AvailabilityZone"),
    *("OS::Neutron::Metering", "OS::Neutron::TaaS"),
    *(f"OS::{service}::Quota" for service in ("Nova", "Cinder", "Neutron", "Octavia")),
)
# A server and a volume each show their attachment, so neither is of use without the other.
_JOINED = {"server": {"compute", "block-storage"}, "volume": {"compute", "block-storage"}}
# No type creates these kinds, or only an operator's type does.
_ONLY_LOOKED_UP = ("load balancer flavor", "load balancer zone", "address group")


def is_copied(kind: str, roles: Collection[str]) -> bool:
    if kind == "segment":
        return "admin" in roles
    return kind != "metering label" and (
        kind not in KINDS or KINDS[kind].collection.service in SERVICES
    )


def missing_group(type: ResourceType, unread: Collection[str]) -> str | None:
    """If the copy lacks this type's objects, a key for the types that may refer to each other."""
    if type.service and (type.service not in SERVICES or type.name.startswith(_OPERATOR_TYPES)):
        return type.service
    path = getattr(getattr(type, "collection", None), "path", "")
    for kind in unread:
        if kind in _ONLY_LOOKED_UP:
            continue
        if kind == "key pair":
            is_affected = type.name == "OS::Nova::KeyPair"
        elif kind == "port forwarding":
            is_affected = path.endswith("/port_forwardings")
        else:
            listed = KINDS[CHILD_KINDS[kind].parent if kind in CHILD_KINDS else kind].collection
            is_affected = type.service in _JOINED.get(kind, {listed.service})
            if listed.service == "network":  # Each add-on has a path prefix of its own.
                is_affected &= path.startswith("/" + listed.path.split("/")[1])
        if is_affected:
            return kind
    return None
