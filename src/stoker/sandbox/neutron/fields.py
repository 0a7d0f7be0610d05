"""The attributes that a request may set, and the checks on their values.

A check returns the value as Neutron stores it, or raises ValueError with the reason.
"""

import ipaddress
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from stoker.sandbox.core import Json, is_uuid
from stoker.sandbox.neutron.api import invalid

Check = Callable[[Any], Any]
Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Prefix = ipaddress.IPv4Network | ipaddress.IPv6Network

REQUIRED: Any = object()
UNSET: Any = object()  # No default: the collection computes the value.


@dataclass(frozen=True)
class Field:
    check: Check
    default: Any = UNSET
    post: bool = True
    put: bool = True
    admin: bool = False  # Only an admin may set the field.
    hidden: bool = False  # Only an admin sees the field.
    refers: str | None = None  # The kind of object whose ID, or IDs, the field holds.
    on_delete: Literal["refuse", "cascade", "ignore"] = "refuse"  # When the target is deleted.


def reference(kind: str, *, required: bool = False, **options: Any) -> Field:
    """A field that holds another object's ID. A required reference cannot be changed."""
    if required:
        return Field(uuid, REQUIRED, put=False, refers=kind, **options)
    return Field(optional(uuid), None, refers=kind, **options)


@lru_cache(maxsize=4096)
def as_address(value: str) -> Address:
    return ipaddress.ip_address(value)


@lru_cache(maxsize=4096)
def as_prefix(value: str) -> Prefix:
    return ipaddress.ip_network(value, strict=False)


def overlap(first: str, second: str) -> bool:
    left, right = as_prefix(first), as_prefix(second)
    return left.version == right.version and left.overlaps(right)


def anything(value: Any) -> Any:
    return value


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"'{value}' is not a valid string")
    if len(value) > 255:
        raise ValueError(f"'{value}' exceeds maximum length of 255")
    return value


def boolean(value: Any) -> bool:
    spelling = str(value).lower()
    if spelling in ("true", "t", "yes", "y", "on", "1"):
        return True
    if spelling in ("false", "f", "no", "n", "off", "0"):
        return False
    raise invalid(f"'{value}' cannot be converted to boolean")


def integer(value: Any) -> int:
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise invalid(f"'{value}' is not an integer") from None


def between(low: int, high: int = 2**31 - 1) -> Check:
    def check(value: Any) -> int:
        number = integer(value)
        if number < low:
            raise ValueError(f"'{value}' is too small - must be at least '{low}'")
        if number > high:
            raise ValueError(f"'{value}' is too large - must be no larger than '{high}'")
        return number

    return check


def uuid(value: Any) -> Any:
    if not is_uuid(value):
        raise ValueError(f"'{value}' is not a valid UUID")
    return value


def address(value: Any) -> str:
    try:
        return str(as_address(text(value)))
    except ValueError:
        raise ValueError(f"'{value}' is not a valid IP address") from None


def prefix(value: Any) -> str:
    """An address or a CIDR, with its host bits cleared."""
    try:
        return str(as_prefix(text(value)))
    except ValueError:
        raise ValueError(f"'{value}' is not a valid IP subnet") from None


def cidr(value: Any) -> str:
    if "/" not in str(value):
        raise ValueError(f"'{value}' isn't a recognized IP subnet cidr")
    return prefix(value)


def mac(value: Any) -> str:
    if not re.fullmatch(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}", str(value).lower()):
        raise ValueError(f"'{value}' is not a valid MAC address")
    return str(value).lower().replace("-", ":")


def dns_name(value: Any) -> str:
    name = text(value).lower()
    for label in name.removesuffix(".").split(".") if name else ():
        if not re.fullmatch(r"(?!-)[a-z0-9-]{1,63}(?<!-)", label):
            raise ValueError(f"'{name}' not a valid PQDN or FQDN")
    return name


def dns_domain(value: Any) -> str:
    if text(value) and not value.endswith("."):
        raise ValueError(f"'{value}' is not a FQDN")
    return dns_name(value)


def mapping(value: Any) -> Json:
    if not isinstance(value, dict):
        raise ValueError(f"'{value}' is not a dictionary")
    return value


def optional(check: Check) -> Check:
    return lambda value: None if value is None else check(value)


def one_of(*allowed: Any, convert: Check = anything) -> Check:
    def check(value: Any) -> Any:
        if (value := convert(value)) not in allowed:
            raise ValueError(f"{value} is not in valid_values")
        return value

    return check


def list_of(check_item: Check, *, unique: bool = True) -> Check:
    def check(value: Any) -> list[Any]:
        if not isinstance(value, list | None):
            raise ValueError(f"'{value}' is not a list")
        items = [check_item(item) for item in value or ()]
        for position, item in enumerate(items if unique else ()):
            if item in items[:position]:
                raise ValueError(f"Duplicate items in the list: '{item}'")
        return items

    return check


def record(required: Collection[str] = (), /, **parts: Check) -> Check:
    def check(value: Any) -> Json:
        if not set(required) <= mapping(value).keys() <= parts.keys():
            raise ValueError(
                "Validation of dictionary's keys failed."
                f" Expected keys: {sorted(parts)} Provided keys: {sorted(value)}"
            )
        return {name: parts[name](part) for name, part in value.items()}

    return check


routes = list_of(record(("destination", "nexthop"), destination=cidr, nexthop=address))
fixed_ips = list_of(record(subnet_id=uuid, ip_address=address), unique=False)
ip_version = one_of(4, 6, convert=integer)

NAME = {"name": Field(text, "")}
NAMED = {**NAME, "description": Field(text, "")}
ADMIN_STATE = {"admin_state_up": Field(boolean, True)}
SHARED = {"shared": Field(boolean, False, admin=True)}
QOS = {"qos_policy_id": reference("qos_policy")}
