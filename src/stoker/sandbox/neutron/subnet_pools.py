"""Subnet pools, which allocate prefixes, and address scopes, which prevent overlaps."""

import ipaddress
from collections.abc import Iterable
from typing import Any

from stoker.sandbox.core import Json, Refusal, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error, invalid
from stoker.sandbox.neutron.collection import NeutronCollection
from stoker.sandbox.neutron.fields import NAME, NAMED, REQUIRED, SHARED, Field, as_prefix, reference
from stoker.sandbox.neutron.rest import serve

_LENGTHS = {4: (8, 32), 6: (64, 128)}
PREFIX_LENGTH_FIELDS = ("default_prefixlen", "min_prefixlen", "max_prefixlen")
"""Neutron shows these numbers as strings."""


def _merged(prefixes: Iterable[str]) -> list[str]:
    networks: list[Any] = [as_prefix(prefix) for prefix in prefixes]
    return [str(network) for network in ipaddress.collapse_addresses(networks)]


def _span(prefix: str) -> range:
    network = as_prefix(prefix)
    return range(int(network.network_address), int(network.broadcast_address) + 1)


def _within(prefix: str, prefixes: Iterable[str]) -> bool:
    length = as_prefix(prefix).prefixlen
    return any(fields.overlap(prefix, p) and as_prefix(p).prefixlen <= length for p in prefixes)


class SubnetPools(NeutronCollection):
    kind = "subnetpool"
    path = "subnetpools"
    title = "SubnetPool"
    missing = "Subnet pool {id} could not be found."
    fields = {
        **NAMED,
        "name": Field(fields.text, REQUIRED),
        "prefixes": Field(fields.list_of(fields.cidr), REQUIRED),
        "default_prefixlen": Field(fields.between(0)),
        "min_prefixlen": Field(fields.between(0)),
        "max_prefixlen": Field(fields.between(0)),
        "default_quota": Field(fields.between(0), None),
        "address_scope_id": reference("address_scope"),
        "is_default": Field(fields.boolean, False, admin=True),
        "shared": Field(fields.boolean, False, admin=True, put=False),
    }
    derived = ("ip_version",)
    tagged = True

    def in_use(self, row: Row, kind: str, users: list[Row]) -> Refusal:
        message = "Unable to delete subnet pool: Subnet pool has existing allocations."
        return error(400, "SubnetPoolDeleteError", message)

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        shown |= {name: str(row[name]) for name in PREFIX_LENGTH_FIELDS}

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        versions = {as_prefix(prefix).version for prefix in new["prefixes"]}
        if not versions:
            raise error(400, "EmptySubnetPoolPrefixList", "Empty subnet pool prefix list.")
        if len(versions) > 1:
            message = "Cannot mix IPv4 and IPv6 prefixes in a subnet pool."
            raise error(400, "PrefixVersionMismatch", message)
        new |= {"ip_version": versions.pop(), "prefixes": _merged(new["prefixes"])}
        if old and not all(_within(prefix, new["prefixes"]) for prefix in old["prefixes"]):
            reason = "Existing prefixes must be a subset of the new prefixes."
            raise error(
                400, "IllegalSubnetPoolPrefixUpdate", f"Illegal update to prefixes: {reason}"
            )
        shortest, longest = _LENGTHS[new["ip_version"]]
        low, high = (
            new.setdefault("min_prefixlen", shortest),
            new.setdefault("max_prefixlen", longest),
        )
        if (
            not low
            <= (default_length := new.setdefault("default_prefixlen", low))
            <= high
            <= longest
        ):
            bounds = (
                f"min_prefixlen={low}, default_prefixlen={default_length}, max_prefixlen={high}"
            )
            raise error(400, "IllegalSubnetPoolPrefixBounds", f"Illegal prefix bounds: {bounds}.")
        default = self.default(request, new["ip_version"])
        if new["is_default"] and default and default["id"] != new["id"]:
            raise invalid("A default subnetpool for this IP family has already been set")
        if scope := request.world["address_scope"].get(new["address_scope_id"]):
            self._check_scope(request, new, scope)

    def _check_scope(self, request: Request, pool: Row, scope: Row) -> None:
        if scope["ip_version"] != pool["ip_version"] and "_assumed" not in scope:
            raise error(
                400,
                "IllegalSubnetPoolIpVersionAssociationToAddressScope",
                f"Illegal subnetpool association: subnetpool {pool['id']} cannot associate with"
                f" address scope {scope['id']} of IPv{scope['ip_version']}.",
            )
        others = request.world[self.kind].where(address_scope_id=scope["id"])
        taken = [prefix for o in others if o["id"] != pool["id"] for prefix in o["prefixes"]]
        if any(
            fields.overlap(new_prefix, other) for new_prefix in pool["prefixes"] for other in taken
        ):
            message = "Subnetpools within an address scope must have unique prefixes."
            raise error(409, "AddressScopePrefixConflict", message)

    def default(self, request: Request, ip_version: int) -> Row | None:
        return request.world[self.kind].first(is_default=True, ip_version=ip_version)

    def allocate(self, request: Request, pool: Row, cidr: str | None, length: int | None) -> str:
        """The requested prefix, or the first free prefix of the given length."""
        if cidr and "_assumed" in pool:
            return cidr
        length = as_prefix(cidr).prefixlen if cidr else length or pool["default_prefixlen"]
        for bound, word, beyond in (
            ("Min", "minimum", length < pool["min_prefixlen"]),
            ("Max", "maximum", length > pool["max_prefixlen"]),
        ):
            if beyond:
                allowed = f"{word} allowed prefix is {pool[f'{bound.lower()}_prefixlen']}"
                message = f"Unable to allocate subnet with prefix length {length}, {allowed}."
                raise error(400, f"{bound}PrefixSubnetAllocationError", message)
        taken = [s["cidr"] for s in request.world["subnet"].where(subnetpool_id=pool["id"])]
        if cidr is None:
            cidr = _first_free(pool, taken, length)
        free = cidr and not any(fields.overlap(cidr, other) for other in taken)
        if cidr and free and _within(cidr, pool["prefixes"]):
            return cidr
        message = "Failed to allocate subnet: Cannot allocate it from the available prefixes."
        raise error(500, "SubnetAllocationError", message)


def _first_free(pool: Row, taken: list[str], length: int) -> str | None:
    used = sorted(map(_span, taken), key=lambda span: span.start)
    for prefix in pool["prefixes"]:
        network, whole = as_prefix(prefix), _span(prefix)
        size, start = 2 ** (network.max_prefixlen - length), whole.start
        for span in used:
            if span.start < start + size and start < span.stop:
                start = -(-span.stop // size) * size
        if start + size <= whole.stop:
            return f"{type(network.network_address)(start)}/{length}"
    return None


POOLS = serve(SubnetPools())
serve(
    NeutronCollection(
        kind="address_scope",
        path="address-scopes",
        fields={**NAME, **SHARED, "ip_version": Field(fields.ip_version, REQUIRED, put=False)},
        revised=False,
    )
)
