"""Addresses and traffic as a query sees them. A planned address is known only by its subnet."""

from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_network

from stoker.model.values import Value
from stoker.resources.compare import Range, as_range
from stoker.resources.neutron.rules import PROTOCOLS

STAND_IN = "planned:"
"""Starts each ID, address or CIDR that the cloud has yet to choose."""

EVERYWHERE = {4: ip_network("0.0.0.0/0"), 6: ip_network("::/0")}
ALL_PORTS = (1, 65535)
PROTOCOLS_WITH_PORTS = ("tcp", "udp", "sctp", "dccp", "udplite")

# `is_private` of the standard library also has the ranges that examples use as public addresses.
_PRIVATE = [
    ip_network(cidr)
    for cidr in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"),
        *("169.254.0.0/16", "127.0.0.0/8", "fc00::/7", "fe80::/10"),
    )
]
_PROTOCOL_NAMES = {number: name for name, number in PROTOCOLS.items()} | {58: "icmp"}


def is_stand_in(value: Value) -> bool:
    return isinstance(value, str) and value.startswith(STAND_IN)


@lru_cache(maxsize=16384)
def parse_range(text: str | None) -> Range | None:
    return as_range(text)


def contains(outer: Range, inner: Range) -> bool:
    if outer.version != inner.version or outer.prefixlen > inner.prefixlen:
        return False
    host_bits = outer.max_prefixlen - outer.prefixlen
    return int(outer.network_address) >> host_bits == int(inner.network_address) >> host_bits


def is_private(addresses: Range) -> bool:
    return any(contains(private, addresses) for private in _PRIVATE)


def with_normal_forms(secrets: set[str]) -> set[str]:
    """A hidden address or CIDR is shown in its normal form, which may differ from its text."""
    ranges = [one for text in secrets if ("." in text or ":" in text) and (one := as_range(text))]
    return secrets | {Address.every(one).text for one in ranges if one.prefixlen}


def protocol_called(number: int | None) -> str | None:
    """One name for each protocol, and `icmp` for both versions. None means every protocol."""
    return _PROTOCOL_NAMES.get(number, str(number)) if number else None


@dataclass(frozen=True, slots=True)
class Address:
    text: str
    """The address, or a stand-in. Equal texts on one network are the same address."""
    range: Range
    """The values that the address may have."""
    subnet_id: str | None = None
    cidr: str | None = None
    """The subnet's CIDR, which may be a stand-in."""
    is_every: bool = False
    """The question is about every address in the range, and not about one unknown address."""

    @classmethod
    def every(cls, addresses: Range) -> "Address":
        if addresses.num_addresses == 1:
            return cls(str(addresses.network_address), addresses)
        return cls(str(addresses), addresses, is_every=True)

    @classmethod
    def of(cls, text: str, version: int = 4) -> "Address":
        exact = parse_range(text)
        return cls(str(exact.network_address), exact) if exact else cls(text, EVERYWHERE[version])

    @property
    def version(self) -> int:
        return self.range.version

    @property
    def is_private(self) -> bool:
        return is_private(self.range)

    def within(self, prefix: Value) -> bool | None:
        """None if the answer depends on a value that is not known yet."""
        if is_stand_in(prefix):
            return prefix in (self.text, self.cidr)
        if not isinstance(prefix, str) or (outer := parse_range(prefix)) is None:
            return None
        if contains(outer, self.range):
            return True
        return None if contains(self.range, outer) and not self.is_every else False

    def __str__(self) -> str:
        if not is_stand_in(self.text):
            return self.text
        if self.is_every or self.range.num_addresses == 1:
            return Address.every(self.range).text
        return f"an address in {self.range}" if self.range.prefixlen else "a new address"


@dataclass(frozen=True, slots=True)
class Traffic:
    """The first packet of a connection. For `icmp` that is an echo request."""

    protocol: str
    port: int | None = None

    def __str__(self) -> str:
        return self.protocol if self.port is None else f"{self.protocol}/{self.port}"


@dataclass(frozen=True, slots=True)
class Packet:
    source: Address
    target: Address
    traffic: Traffic
