"""The custom constraints that need no cloud."""

import ipaddress
import json
import re
from collections.abc import Callable
from datetime import UTC, datetime

_MAC_FORMS = re.compile(
    r"X{1,2}([:-])X{1,2}(\1X{1,2}){4}|X{1,4}([:.-])X{1,4}\3X{1,4}|X{5,6}[:-]X{5,6}|X{11,12}".replace(
        "X", "[0-9a-fA-F]"
    )
)
_DNS_LABEL = re.compile(r"(?!-)[a-z0-9-]{1,63}(?<!-)")


def _is_cidr(text: str) -> bool:
    return "/" in text and bool(ipaddress.ip_network(text, strict=False))


def _is_dns_name(text: str) -> bool:
    labels = text.removesuffix(".").split(".")
    numeric_top = text.endswith(".") and len(labels) > 1 and labels[-1].isdigit()
    fits = len(text.removesuffix(".")) <= 255 and all(map(_DNS_LABEL.fullmatch, labels))
    return fits and not numeric_top


def _is_cron(text: str) -> bool:
    from croniter import croniter

    return croniter.is_valid(text)


def _is_timezone(text: str) -> bool:
    import zoneinfo

    return bool(zoneinfo.ZoneInfo(text))


def _time(text: str) -> datetime:
    """A date alone may lack its day, its month and its leading zeros."""
    if date := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text.strip()):
        return datetime(int(date[1]), int(date[2] or 1), int(date[3] or 1))
    return datetime.fromisoformat(text.strip())


def has_passed(text: str) -> bool:
    time = _time(text)
    return time.replace(tzinfo=time.tzinfo or UTC) <= datetime.now(UTC)


def _is_json(text: str) -> bool:
    json.loads(text)
    return True


_FORMATS: dict[str, tuple[Callable[[str], object], str]] = {
    "ip_addr": (ipaddress.ip_address, "an IP address, such as 192.0.2.1"),
    "net_cidr": (_is_cidr, "a network, such as 192.0.2.0/24"),
    "ip_or_cidr": (
        lambda text: ipaddress.ip_network(text, strict=False),
        "an IP address or a network, such as 192.0.2.0/24",
    ),
    "mac_addr": (_MAC_FORMS.fullmatch, "a MAC address, such as fa:16:3e:00:00:01"),
    "iso_8601": (_time, "a time, such as 2030-01-31T12:00:00Z"),
}
_FORMATS_OR_EMPTY: dict[str, tuple[Callable[[str], object], str]] = {
    "dns_name": (_is_dns_name, "a DNS name in lower case"),
    "rel_dns_name": (
        lambda text: _is_dns_name(text) and not text.endswith(".") and len(text) <= 252,
        "a DNS name in lower case with no final dot",
    ),
    "dns_domain": (
        lambda text: _is_dns_name(text) and text.endswith("."),
        "a DNS name in lower case with a final dot",
    ),
    "cron_expression": (_is_cron, "a cron expression, such as 0 3 * * 1"),
    "timezone": (_is_timezone, "a time zone, such as Europe/Oslo"),
    "expiration": (_time, "a time, such as 2090-01-31T12:00:00Z"),
    "json_string": (_is_json, "JSON text"),
}

NAMES = [*_FORMATS, *_FORMATS_OR_EMPTY]


def expected_instead(name: str, text: str) -> str | None:
    """Describe the expected format. None if the text is valid, or if only a cloud can check it."""
    text_format = _FORMATS.get(name) or (_FORMATS_OR_EMPTY.get(name) if text else None)
    if text_format is None:
        return None
    test, description = text_format
    try:
        return None if test(text) else description
    except (ValueError, LookupError, OSError, RecursionError):
        return description
