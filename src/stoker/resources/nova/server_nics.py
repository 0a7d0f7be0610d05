"""Pure functions that read the entries of a server's `networks` and match them to ports."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import ITSELF, Claim, Peer, Peers
from stoker.model.schema import Property
from stoker.model.values import Properties, Secret, Unknown, Value, has_secret, reveal, select
from stoker.resources import ordering
from stoker.resources.compare import canonical
from stoker.resources.neutron import binding_claims, value_specs

EXTRAS = "port_extra_properties"
UNPLUGGED = [{"allocate_network": "none"}]

_SUBNETS = (ordering.SUBNET, ordering.EC2_SUBNET)
_ROUTING = ("Router", "RouterInterface", "RouterGateway", "VPCGatewayAttachment")


def nics(properties: Properties) -> list[Properties]:
    listed = ordering.entries(properties.get("networks"))
    return [entry for entry in listed if not entry.get("allocate_network")]


def is_automatic(properties: Properties) -> bool:
    """Whether Nova is left to choose the network."""
    listed = ordering.entries(properties.get("networks"))
    return all(entry.get("allocate_network") == "auto" for entry in listed)


def keeps_addresses(before: Properties, after: Properties, peers: Peers) -> bool:
    """A port resource has its own change in the plan, which says if its address is new."""

    def address_source(nic: Properties) -> Value:
        if not (port := nic.get("port")):
            return canonical(nic.get("fixed_ip"))
        if isinstance(port, Unknown):
            return port.source
        return peer.path if (peer := peers.get(port)) else port

    kept = [address_source(nic) for nic in nics(after)]
    sources = [address_source(nic) for nic in nics(before)]
    return not is_automatic(before) and all(source and source in kept for source in sources)


def needs_own_port(nic: Properties) -> bool:
    """Nova creates the port for an entry with only a network. Otherwise Stoker creates it."""
    exact = any(nic.get(key) for key in ("subnet", "fixed_ip", "floating_ip", EXTRAS))
    return exact and not nic.get("port")


def signature(nic: Properties) -> str:
    said = [nic.get(key) or None for key in ("network", "subnet", "fixed_ip", EXTRAS)]
    return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:6]


def extra_fields(nic: Properties) -> Json:
    """The port fields for an entry's `port_extra_properties`."""
    extras = {key: value for key, value in (nic.get(EXTRAS) or {}).items() if value is not None}
    specs, bare = extras.pop("value_specs", {}), extras.pop("no_fixed_ips", False)
    if policy := extras.pop("qos_policy", None):
        extras["qos_policy_id"] = policy
    if "allowed_address_pairs" in extras:
        pairs = extras["allowed_address_pairs"]
        extras["allowed_address_pairs"] = [{k: v for k, v in p.items() if v} for p in pairs]
    if extras.get("port_security_enabled") is False:
        extras["security_groups"] = []
    return {**specs, **extras, **({"fixed_ips": []} if bare else {})}


def overridden(properties: Properties, schema: Property) -> Properties:
    """`networks` and `security_groups`, with what each port's `value_specs` adds or replaces."""
    if not isinstance(properties.get("networks"), list):
        return {}
    assert schema.items and schema.items.keys
    entries, groups = [], properties.get("security_groups")
    for nic in properties["networks"]:
        specs = select(nic, [EXTRAS, "value_specs"])
        entries.append(_with_specs(nic, specs, schema.items.keys) if reveal(specs) else nic)
        if reveal(added := select(specs, ["security_groups"])):
            both = [reveal(groups) or [], reveal(added)]
            unknown = next((each for each in both if not isinstance(each, list)), None)
            joined = unknown or [*both[0], *both[1]]
            groups = Secret(joined) if has_secret([groups, added]) else joined
    return {"networks": entries, "security_groups": groups}


def _with_specs(nic: Value, specs: Value, schemas: Mapping[str, Property]) -> Value:
    if isinstance(nic, Secret):
        return Secret(_with_specs(reveal(nic), reveal(specs), schemas))
    if isinstance(nic, Unknown):
        return nic
    extra_schemas = schemas[EXTRAS].keys or {}

    def own(fields: Json) -> Properties:
        found = {"network": fields.get("network_id")}
        found |= {"subnet": select(fields, ["fixed_ips", 0, "subnet_id"])}
        found |= {"fixed_ip": select(fields, ["fixed_ips", 0, "ip_address"])}
        return {name: value for name, value in found.items() if value}

    def unset_extras(fields: Json) -> Properties:
        named = fields | {"qos_policy": fields.get("qos_policy_id")}
        unset = (name for name in extra_schemas if reveal(select(nic, [EXTRAS, name])) is None)
        return {name: named[name] for name in unset if named.get(name) is not None}

    extras = {name: select(nic, [EXTRAS, name]) for name in extra_schemas}
    extras |= value_specs.as_properties(specs, extra_schemas, unset_extras)
    return nic | value_specs.as_properties(specs, schemas, own) | {EXTRAS: extras}


def fits(nic: Properties, port: Json) -> bool:
    """Whether a port matches an entry in every field that cannot change while it is attached."""
    if nic.get("port"):
        return bool(nic["port"] == port["id"])
    extras = extra_fields(nic)
    lasting = {key: extras[key] for key in ("mac_address", "binding:vnic_type") if key in extras}
    if any(canonical(port.get(key, value)) != canonical(value) for key, value in lasting.items()):
        return False
    if nic.get("network") and nic["network"] != port["network_id"]:
        return False
    if extras.get("fixed_ips") == []:
        return not port["fixed_ips"]
    return not (nic.get("subnet") or nic.get("fixed_ip")) or any(
        nic.get("subnet") in (None, "", held["subnet_id"])
        and canonical(nic.get("fixed_ip") or held["ip_address"]) == canonical(held["ip_address"])
        for held in port["fixed_ips"]
    )


def match(
    wanted: Sequence[Properties],
    ports: Sequence[Json],
    made_for: Mapping[str, str],
    allowed: Callable[[Properties, Json], bool] = lambda _nic, _port: True,
) -> list[Json | None]:
    """The port for each entry. Specific entries choose first, and prefer the port created for them.

    `made_for` maps each port that Stoker created to the signature of its entry.
    """

    def missing_keys(index: int) -> list[bool]:
        return [not wanted[index].get(key) for key in ("port", "fixed_ip", EXTRAS, "subnet")]

    free, found = list(ports), list[Json | None]([None] * len(wanted))
    for index in sorted(range(len(wanted)), key=missing_keys):
        nic = wanted[index]
        if fitting := [port for port in free if fits(nic, port) and allowed(nic, port)]:
            own = signature(nic)
            ranks = [(made_for.get(p["id"]) != own, p["id"] in made_for) for p in fitting]
            found[index] = port = fitting[ranks.index(min(ranks))]
            free.remove(port)
    return found


def check(properties: Properties) -> Iterator[PropertyIssue]:
    listed = ordering.entries(properties.get("networks"))
    for nic in filter(None, listed):
        said = {key for key, value in nic.items() if value}
        certain = {
            key for key in said if not isinstance(nic[key], Unknown) or nic[key].is_reference
        }
        if "allocate_network" in certain and (len(certain) > 1 or len(listed) > 1):
            yield PropertyIssue("allocate_network has to be the only thing in networks", "networks")
        elif not said & {"network", "subnet", "port", "allocate_network"}:
            yield PropertyIssue(
                "each entry of networks needs a network, a subnet or a port", "networks"
            )
        elif {"port", "fixed_ip"} <= certain:
            advice = "put the address in the port's fixed_ips"
            yield PropertyIssue("an entry cannot have both port and fixed_ip", "networks", advice)
        elif {"port", EXTRAS} <= certain:
            message = f"{EXTRAS} has no effect on a port that exists already"
            yield PropertyIssue(message, "networks", "set these on the port", "warning")
        if (
            "port" in certain
            and isinstance(groups := properties.get("security_groups"), list)
            and groups
        ):
            message = "Nova does not put security_groups on a port that it is given"
            yield PropertyIssue(message, "security_groups", "set security_groups on the port")


def claims_of(nic: Properties, peers: Peers) -> Iterator[Claim]:
    if nic.get("port"):
        yield ordering.port_claim(nic["port"])
    if nic.get("fixed_ip"):
        network = ordering.location(peers, nic.get("network"), nic.get("subnet")).network
        yield ordering.address_claim(network or nic.get("subnet"), nic["fixed_ip"])
    if nic.get("floating_ip"):
        yield from binding_claims.of_binding(nic["floating_ip"], nic.get("port") or ITSELF, peers)


def claims_to_free(nic: Properties, peers: Peers) -> list[Claim]:
    if not nic.get("floating_ip"):
        return []
    return binding_claims.of_forwarding(nic["floating_ip"], nic.get("port") or ITSELF, peers)


def give_up(properties: Properties, claim: Claim) -> Properties:
    def holds(nic: Properties) -> bool:
        if nic.get("port"):
            return claim == ordering.port_claim(nic["port"])
        network = nic.get("network") or claim.within
        return bool(nic.get("fixed_ip")) and claim == ordering.address_claim(
            network, nic["fixed_ip"]
        )

    if claim.kind == binding_claims.BINDING:
        return _unbound(properties, lambda nic: nic["floating_ip"] == claim.within)
    if claim.kind == binding_claims.TARGET:
        is_port = any(nic.get("port") == claim.within for nic in nics(properties))
        return _unbound(properties, lambda nic: not is_port or nic.get("port") == claim.within)
    if any(map(holds, nics(properties))):
        return _without(properties, holds)

    def may_hold(nic: Properties) -> bool:
        """Whether the cloud may have assigned the claimed address to this entry."""
        exact = nic.get("port") or nic.get("fixed_ip")
        return not exact and nic.get("network") in (None, "", claim.within)

    return _without(properties, may_hold)


def let_go(properties: Properties, other: Peer) -> Properties:
    """Remove the entries that use a port, subnet or network that must be deleted."""
    gone, kind = other.reference, other.kind.rpartition("::")[2]
    if kind in _ROUTING:
        return _unbound(properties, lambda _: True)
    if kind == "Trunk":
        gone = other.properties.get("port")
    network: Value = None
    if other.kind in _SUBNETS:
        network = other.properties.get("network") or other.properties.get("VpcId")
        if is_automatic(properties):
            return properties | {"networks": UNPLUGGED}

    def sits_on(nic: Properties) -> bool:
        if nic.get("port"):
            return bool(nic["port"] == gone)
        anywhere = network and not nic.get("subnet") and nic.get("network") == network
        return bool(anywhere) or (
            gone is not None and gone in (nic.get("subnet"), nic.get("network"))
        )

    return _without(properties, sits_on)


def _without(properties: Properties, unwanted: Callable[[Properties], bool]) -> Properties:
    kept = [nic for nic in nics(properties) if not unwanted(nic)]
    if len(kept) == len(nics(properties)):
        return properties
    return properties | {"networks": kept or UNPLUGGED}


def _unbound(properties: Properties, unwanted: Callable[[Properties], bool]) -> Properties:
    old = nics(properties)
    new = [n | {"floating_ip": None} if n.get("floating_ip") and unwanted(n) else n for n in old]
    return properties if new == old else properties | {"networks": new}
