"""Networks, with their provider attributes and who may see them."""

from stoker.sandbox.core import Json, Refusal, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error, invalid
from stoker.sandbox.neutron.collection import (
    NeutronCollection,
    elevated,
    fabric_is_assumed,
    granted,
    is_shared,
    owns,
)
from stoker.sandbox.neutron.fields import ADMIN_STATE, NAMED, QOS, SHARED, Field, optional
from stoker.sandbox.neutron.rest import serve
from stoker.sandbox.neutron.security_groups import GROUPS
from stoker.sandbox.neutron.segments import MTU, SEGMENTS

_PROVIDER = {
    "provider:network_type": fields.text,
    "provider:physical_network": optional(fields.text),
    "provider:segmentation_id": optional(fields.integer),
}


def is_external(request: Request, network: Row) -> bool:
    if network["router:external"] or granted(request, network, "access_as_external"):
        return True
    policies = request.world["rbac_policy"]
    return owns(request, network) and bool(
        policies.where(object_id=network["id"], action="access_as_external")
    )


def usable_as_external(request: Request, network: Row) -> bool:
    return "_assumed" in network or is_external(request, network)


def check_zones(request: Request, given: Row) -> None:
    """Without agents there are no availability zones."""
    hints = given.get("availability_zone_hints", [])
    known = request.world.copied("network zones", hints if fabric_is_assumed(request) else ())
    for zone in (hint for hint in hints if hint not in known):
        raise error(404, "AvailabilityZoneNotFound", f"AvailabilityZone {zone} could not be found.")


class Networks(NeutronCollection):
    kind = "network"
    path = "networks"
    fields = {
        **NAMED,
        **ADMIN_STATE,
        **SHARED,
        **QOS,
        **{name: Field(check, admin=True) for name, check in _PROVIDER.items()},
        "segments": Field(fields.list_of(fields.record(**_PROVIDER), unique=False), admin=True),
        "router:external": Field(fields.boolean, False, admin=True),
        "is_default": Field(fields.boolean, False, admin=True),
        "mtu": Field(fields.between(0), 0),
        "port_security_enabled": Field(fields.boolean, True),
        "dns_domain": Field(fields.dns_domain, ""),
        "availability_zone_hints": Field(fields.list_of(fields.text), [], put=False),
        "vlan_transparent": Field(fields.boolean, False, put=False),
        "qinq": Field(fields.boolean, False, put=False),
    }
    initial = {"status": "ACTIVE", "availability_zones": []}
    derived = ("subnets", "ipv4_address_scope", "ipv6_address_scope", "l2_adjacency")
    tagged = True
    can_fail = True

    def visible(self, request: Request, row: Row) -> bool:
        return owns(request, row) or is_shared(request, row) or is_external(request, row)

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        check_zones(request, given)
        provider = {name: new.pop(name) for name in _PROVIDER if name in new}
        wanted = new.pop("segments", None) or [provider or {"provider:network_type": "vxlan"}]
        if old is None:
            GROUPS.default(request, new["project_id"])
            new["_segments"] = wanted
            types = [segment.get("provider:network_type") for segment in wanted]
        else:
            self._check_update(request, old, new, provider)
            segments = request.world["segment"].where(network_id=old["id"])
            types = [segment["network_type"] for segment in segments]
        largest = min((MTU.get(type, 1500) for type in types), default=1500)
        new["mtu"] = new["mtu"] or largest
        if new["mtu"] > largest and not fabric_is_assumed(request):
            raise invalid(f"Requested MTU is too big, maximum is {largest}")

    def _check_update(self, request: Request, old: Row, new: Row, provider: Json) -> None:
        ports = request.world["port"].where(network_id=old["id"])
        shown = self.show(request, old)
        if any(shown.get(name) != value for name, value in provider.items()):
            raise invalid("Plugin does not support updating the provider network attributes")
        other_projects = {port["project_id"] for port in ports} - {old["project_id"], ""}
        if old["shared"] and not new["shared"] and other_projects:
            message = f"Unable to reconfigure sharing settings for network {old['name']}."
            raise error(409, "InvalidSharedSetting", f"{message} Multiple projects are using it.")
        has_gateway = any(port["device_owner"] == "network:router_gateway" for port in ports)
        if old["router:external"] and not new["router:external"] and has_gateway:
            message = f"External network {old['id']} cannot be updated to be made non-external"
            raise error(409, "ExternalNetworkInUse", f"{message}, since it has gateway ports.")

    def finish(self, request: Request, old: Row | None, new: Row) -> None:
        for wanted in () if old else new["_segments"]:
            segment = {name.removeprefix("provider:"): wanted.get(name) for name in _PROVIDER}
            SEGMENTS.create(
                elevated(request),
                segment | {"network_id": new["id"], "project_id": "", "description": None},
            )

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        world = request.world
        subnets = world["subnet"].where(network_id=row["id"])
        shown |= {
            "subnets": [subnet["id"] for subnet in subnets],
            "router:external": is_external(request, row),
            "l2_adjacency": not any(subnet["segment_id"] for subnet in subnets),
            "ipv4_address_scope": None,
            "ipv6_address_scope": None,
        }
        for subnet in subnets:
            if pool := world["subnetpool"].get(subnet["subnetpool_id"]):
                shown[f"ipv{subnet['ip_version']}_address_scope"] = pool["address_scope_id"]
        if request.caller.is_admin:
            segments = [
                {name: segment[name.removeprefix("provider:")] for name in _PROVIDER}
                for segment in world["segment"].where(network_id=row["id"])
            ]
            shown |= segments[0] if len(segments) == 1 else {"segments": segments}

    def in_use(self, row: Row, kind: str, users: list[Row]) -> Refusal:
        return error(
            409,
            "NetworkInUse",
            f"Unable to complete operation on network {row['id']}. There are one or more {kind}s"
            f" still in use on the network, id for these {kind}s is:"
            f" {','.join(user['id'] for user in users)}.",
        )


NETWORKS = serve(Networks())
